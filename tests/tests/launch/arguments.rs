//! What the kernel receives for each kind of parameter.

use crate::*;
use cudarc::driver::{DevicePtr, DeviceRepr};

fn address<T>(buffer: &impl DevicePtr<T>, rig: &Rig) -> Vec<u8> {
    buffer.device_ptr(&rig.stream).0.to_le_bytes().into()
}

#[test]
fn a_million_items_are_3907_blocks_of_256() {
    let rig = Rig::new("8.6", [saxpy_function()]);
    let (saxpy, x, mut y) = (Saxpy::load(&rig.module).unwrap(), buffer(&rig), buffer(&rig));
    let launch = rig.launch(|| unsafe { saxpy.launch(&rig.stream, 1_000_000, 2.0, &x, &mut y, 1_000_000) });
    assert_eq!((launch.grid, launch.block, launch.smem), ([3907, 1, 1], [256, 1, 1], 2048));
    assert_eq!(
        launch.args,
        [vec![0, 0, 0, 0x40], address(&x, &rig), address(&y, &rig), vec![0x40, 0x42, 0x0F, 0]]
    );
}

#[test]
fn a_view_is_passed_as_its_own_address() {
    let rig = Rig::new("8.6", [saxpy_function()]);
    let (saxpy, x, mut y) = (Saxpy::load(&rig.module).unwrap(), buffer(&rig), buffer(&rig));
    let launch =
        rig.launch(|| unsafe { saxpy.launch(&rig.stream, 1, 0.0, &x.slice(3..), &mut y.slice_mut(..2), 1) });
    assert_eq!(launch.args[1], (x.device_ptr(&rig.stream).0 + 12).to_le_bytes());
    assert_eq!(launch.args[2], address(&y, &rig));
}

#[test]
fn options_pointers_and_structs_arrive_as_their_bytes() {
    #[derive(Clone, Copy)]
    #[repr(C)]
    struct Pair(u16, u16);
    unsafe impl DeviceRepr for Pair {}

    #[launch_config(cc = "8.6")]
    unsafe fn mixed(
        bias: Option<&[f32]>,
        out: Option<&mut [f32]>,
        raw: *const u8,
        _: *mut f32,
        pair: Pair,
        flag: bool,
    );

    let rig = Rig::new("8.6", [Function::new("mixed", &[8, 8, 8, 8, 4, 1])]);
    let (mixed, x, mut y) = (Mixed::load(&rig.module).unwrap(), buffer(&rig), buffer(&rig));
    let launch =
        rig.launch(|| unsafe { mixed.launch(&rig.stream, 1, None, None, 0x0102, 0, Pair(1, 2), true) });
    assert_eq!(
        launch.args,
        [vec![0; 8], vec![0; 8], vec![2, 1, 0, 0, 0, 0, 0, 0], vec![0; 8], vec![1, 0, 2, 0], vec![1]]
    );
    let launch = rig
        .launch(|| unsafe { mixed.launch(&rig.stream, 1, Some(&x), Some(&mut y), 0, 0, Pair(0, 0), false) });
    assert_eq!(launch.args[..2], [address(&x, &rig), address(&y, &rig)]);
}

#[test]
fn each_type_of_a_generic_launcher_loads_its_own_kernel() {
    trait Element {
        const KERNEL: &str;
    }
    impl Element for u8 {
        const KERNEL: &str = "fill_u8";
    }
    impl Element for f64 {
        const KERNEL: &str = "fill_f64";
    }

    #[launch_config(cc = "8.6", name = T::KERNEL, block = WARPS * 32, smem_per_thread = size_of::<T>(), work = out.len())]
    unsafe fn fill<T, const WARPS: usize>(out: &mut [T], value: T)
    where
        T: Element;

    let rig = Rig::new("8.6", [Function::new("fill_u8", &[8, 1]), Function::new("fill_f64", &[8, 8])]);
    let (mut bytes, mut floats) =
        (rig.stream.alloc_zeros(1000).unwrap(), rig.stream.alloc_zeros(1000).unwrap());
    let launch =
        rig.launch(|| unsafe { Fill::<u8, 4>::load(&rig.module)?.launch(&rig.stream, &mut bytes, 7) });
    assert_eq!(
        (&*launch.kernel, launch.grid[0], launch.smem, &launch.args[1]),
        ("fill_u8", 8, 128, &vec![7])
    );
    let launch =
        rig.launch(|| unsafe { Fill::<f64, 8>::load(&rig.module)?.launch(&rig.stream, &mut floats, 1.0) });
    assert_eq!((&*launch.kernel, launch.grid[0], launch.smem), ("fill_f64", 4, 2048));
}

#[test]
fn a_launcher_is_clone_debug_send_and_sync_whatever_its_types() {
    #[launch_config(cc = "8.6")]
    unsafe fn copy<T>(from: &[T]);

    fn shared<T: Clone + std::fmt::Debug + Send + Sync>(launcher: T) -> String {
        format!("{:?}", launcher.clone())
    }
    struct Nothing(#[allow(dead_code)] *const u8);
    let rig = Rig::new("8.6", [Function::new("copy", &[8])]);
    assert!(
        shared(Copy::<Nothing>::new(rig.function("copy")).unwrap())
            .starts_with("Copy(Kernel { name: \"copy\"")
    );
}

#[test]
fn a_macro_can_stamp_out_signatures() {
    macro_rules! unary {
        ($name:ident, $type:ty, $buffer:ty, $cc:expr, $block:expr) => {
            #[launch_config(cc = $cc, block = $block, work = n)]
            unsafe fn $name(x: $buffer, scale: $type, n: usize);
        };
    }
    unary!(scale_f32, f32, &mut [f32], ["8.0", "8.6"], 64 + 64);

    let rig = Rig::new("8.6", [Function::new("scale_f32", &[8, 4, 8])]);
    let mut x = buffer(&rig);
    let launch = rig.launch(|| unsafe { ScaleF32::load(&rig.module)?.launch(&rig.stream, &mut x, 1.0, 129) });
    assert_eq!((launch.grid, launch.block), ([2, 1, 1], [128, 1, 1]));
}

#[test]
fn a_pointer_must_be_aligned_for_the_kernels_type() {
    #[launch_config(from = "fixtures/locked/types.cu", work = 1)]
    unsafe fn saxpy(a: f32, x: *const f32, y: Option<&mut [f32]>, n: i32);

    let rig = Rig::new("8.6", [saxpy_function()]);
    let k = Saxpy::load(&rig.module).unwrap();
    rig.launch(|| unsafe { k.launch(&rig.stream, 1.0, 0x104, None, 1) });
    assert_eq!(
        rig.refusal(|| unsafe { k.launch(&rig.stream, 1.0, 0x102, None, 1) }),
        "parameter 2 is at 0x102, but the kernel needs an address that is a multiple of 4"
    );
}
