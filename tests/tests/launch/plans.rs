//! Plans, before there is a device.

use crate::*;
use launch_config::{Error, Plan};

macro_rules! plan {
    ($($keys:tt)*) => {{
        #[launch_config($($keys)*)]
        const PLAN: Plan;
        PLAN
    }};
}

fn targets(plan: Plan) -> Vec<String> {
    plan.to_string()
        .lines()
        .filter_map(|line| Some(line.strip_prefix("cc ")?.split_once(':')?.0.into()))
        .collect()
}

#[test]
fn cc_takes_every_spelling() {
    for plan in [
        plan!(cc = "8.6"),
        plan!(cc = 8.6),
        plan!(cc = 86),
        plan!(cc = "sm_86"),
        plan!(cc = sm_86),
        plan!(cc = "compute_86"),
        plan!(gpu = "NVIDIA GeForce RTX 3090"),
    ] {
        assert_eq!(targets(plan), ["8.6"]);
    }
    for plan in [
        plan!(cc = [8.0, "sm_90a", 120]),
        plan!(cc = "80-real;90a;120"),
        plan!(cc = "8.0 9.0a 12.0+PTX"),
        plan!(cc = [8.0, 9.0a, 12.0, 80]),
    ] {
        assert_eq!(targets(plan), ["8.0", "9.0a", "12.0"]);
    }
}

#[test]
fn the_chosen_block_is_the_best_power_of_two_nearest_to_256() {
    assert_eq!(plan!(cc = "8.6", regs = 32).block().0, 256);
    assert_eq!(plan!(cc = "8.6", regs = 65).block().0, 128);
    assert_eq!(plan!(cc = "8.6", regs = 32, smem = 30_000).block().0, 512);
    assert_eq!(plan!(cc = "8.6", smem = 30_000).block().0, 256, "without `regs`, a larger one might not fit");
    assert_eq!(plan!(cc = "8.6", max_threads = 200).block().0, 128);
}

#[test]
fn unbound_grid_stride_uses_the_written_sms() {
    let grid = |plan: Plan| plan.config(1_u64 << 50).unwrap().grid_dim.0;
    assert_eq!(grid(plan!(cc = "8.6", sms = 82, regs = 32, block = 256, grid_stride)), 492);
    assert_eq!(grid(plan!(gpu = "RTX 3090", regs = 32, block = 256, grid_stride)), 492);
    assert_eq!(grid(plan!(cc = "8.6", grid_stride)), i32::MAX as u32);
    assert!(plan!(cc = "8.6", grid_stride = false).config(1_u64 << 50).is_err());
}

#[test]
fn a_range_is_narrowed_at_run_time() {
    let plan = plan!(cc = "8.6", regs = 32, block = 64..1025, smem = 16..=4096, smem_per_thread = 2);
    let config = plan.with_block((16, 4)).unwrap().with_smem(16).unwrap().config((160, 8)).unwrap();
    assert_eq!((config.grid_dim, config.block_dim, config.shared_mem_bytes), ((10, 2, 1), (16, 4, 1), 144));
    assert_eq!(plan.config(1).unwrap().shared_mem_bytes, 4096 + 2 * 256);
    assert!(plan.with_block(1024).is_ok() && plan.with_smem(4096).is_ok());
    for threads in [63, 1025, 0, -64, i64::MAX] {
        assert!(matches!(plan.with_block(threads), Err(Error::BlockOutOfRange { .. })), "{threads}");
    }
    assert!(plan.with_block((-8, -8)).is_err());
    for bytes in [15, 4097, usize::MAX] {
        assert!(matches!(plan.with_smem(bytes), Err(Error::SmemOutOfRange { .. })), "{bytes}");
    }
}

#[test]
fn a_checked_body_keeps_its_meaning() {
    struct Tiles<const SIDE: u32>;

    impl<const SIDE: u32> Tiles<SIDE> {
        #[launch_config(cc = "8.6", block = (SIDE, SIDE))]
        fn describe(width: u32) -> Result<(String, u32), Error> {
            #![allow(unused_mut)]
            let mut blocks = move || PLAN.config((width, 1));
            if width == 7 {
                return Ok(("early".into(), line!()));
            }
            Ok((format!("{} of {PLAN}", blocks()?.grid_dim.0), line!()))
        }
    }
    let (text, line) = Tiles::<16>::describe(33).unwrap();
    assert!(text.starts_with("3 of block (16, 16)"), "{text}");
    assert_eq!(line, line!() - 5);
    assert_eq!(Tiles::<16>::describe(7).unwrap().0, "early");
    assert!(matches!(Tiles::<16>::describe(0), Err(Error::EmptyWork { .. })));
}
