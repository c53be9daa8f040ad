//! Seeded properties of grids and of suggested fixes.

use fastrand::Rng;
use launch_config_arch::Arch;
use launch_config_arch::check::number::UNKNOWN;
use launch_config_arch::check::{
    Attribute, Entry, Extent, Fault, Key, Level, Levels, Lint, Place, Planned, Review, Spec, Target, Usage,
    Verdict, volume,
};

const GRID_LIMITS: [u128; 3] = [(1 << 31) - 1, 65535, 65535];

/// A number of any magnitude up to `bits` bits, often at an edge.
fn magnitude(rng: &mut Rng, bits: u32) -> u64 {
    let ceiling = u64::MAX >> (64 - rng.u32(1..=bits));
    [ceiling, ceiling / 2 + 1, rng.u64(1..=ceiling)][rng.usize(..3)]
}

#[test]
fn a_grid_covers_the_work_with_less_than_a_block_to_spare() {
    let mut rng = Rng::with_seed(1);
    let targets = [Target::parse("8.6").unwrap()];
    let (mut covered, mut refused) = (0, 0);
    for _ in 0..30_000 {
        let block = [rng.i128(1..=16), rng.i128(1..=8), rng.i128(1..=8)];
        let per_thread = [32, 32, 8].map(|bits| magnitude(&mut rng, bits) as i128);
        let work = [64, 64, 24].map(|bits| magnitude(&mut rng, bits) as i128);
        let entries: [Entry; 2] = [(Key::Block, &block), (Key::PerThread, &per_thread)];
        let tile = |axis: usize| (block[axis] * per_thread[axis]) as u128;
        let too_large = (0..3).find(|&axis| work[axis] as u128 > GRID_LIMITS[axis] * tile(axis));
        match (Planned::new(&targets, Spec::new(&entries)).own_tiling().grid(Extent::new(&work)), too_large) {
            (Ok(grid), None) => {
                covered += 1;
                for axis in 0..3 {
                    let spare = (grid[axis] as u128 * tile(axis)).checked_sub(work[axis] as u128);
                    assert!(spare.is_some_and(|spare| spare < tile(axis)), "{work:?} {grid:?}");
                }
            }
            (Err(Fault::GridTooLarge { axis, .. }), Some(expected)) if axis as usize == expected => {
                refused += 1
            }
            (other, _) => panic!("{work:?} in {block:?} x {per_thread:?} gave {other:?}"),
        }
    }
    assert!(covered > 3000 && refused > 3000, "{covered} {refused}");
}

#[test]
fn a_striding_grid_is_resident_whole_clusters_and_never_more_than_the_work_needs() {
    let mut rng = Rng::with_seed(2);
    let targets = [Target::parse("9.0").unwrap()];
    for _ in 0..10_000 {
        let (sms, cluster) = ([rng.i128(1..200)], [rng.i128(1..=4), rng.i128(1..=2)]);
        let work = [64, 20].map(|bits| magnitude(&mut rng, bits) as i128);
        let entries: [Entry; 4] =
            [(Key::Block, &[16, 16]), (Key::Sms, &sms), (Key::Cluster, &cluster), (Key::GridStride, &[1])];
        let grid = Planned::new(&targets, Spec::new(&entries)).own_tiling().grid(Extent::new(&work)).unwrap();
        // An SM of 2048 threads holds 8 of these blocks.
        assert!(volume(grid) as i128 <= sms[0] * 8);
        let needed =
            [0, 1].map(|axis| (work[axis] as u128).div_ceil(16).next_multiple_of(cluster[axis] as u128));
        if needed[0] * needed[1] <= sms[0] as u128 * 8 {
            assert_eq!([grid[0], grid[1]].map(u128::from), needed, "a grid that is resident is not cut");
        }
        for axis in 0..2 {
            assert_eq!(grid[axis] as i128 % cluster[axis], 0);
            assert!((grid[axis] as i128 - cluster[axis]) * 16 < work[axis]);
        }
    }
}

type Written = Vec<(Key, Vec<i128>)>;

fn random_case(rng: &mut Rng) -> (Vec<Target>, Written) {
    let mut archs: Vec<_> = Arch::all().iter().collect();
    rng.shuffle(&mut archs);
    let targets = archs[..rng.usize(1..4)].iter().map(|arch| Target::new(arch.cc())).collect();
    let threads = [32 << rng.u32(..7), rng.i128(1..1100)][rng.usize(..2)];
    let block = [vec![threads], vec![rng.i128(1..50), rng.i128(1..40)], vec![4, 2, rng.i128(1..90)]]
        [rng.usize(..3)]
    .clone();
    let bytes = magnitude(rng, 18) as i128;
    let mut written = match rng.u32(..6) {
        0 => vec![(Key::Smem, vec![bytes])],
        1 => vec![(Key::BlockRange, vec![threads.min(32), threads]), (Key::SmemRange, vec![0, bytes])],
        2 | 3 => {
            vec![(Key::BlockDim, block), (Key::SharedMemBytes, vec![bytes]), (Key::GridDim, vec![UNKNOWN])]
        }
        _ => vec![(Key::Block, block), (Key::Smem, vec![bytes])],
    };
    for (key, odds, most) in [
        (Key::Regs, 0.8, 255),
        (Key::StaticSmem, 0.2, 49_152),
        (Key::SmemPerThread, 0.2, 300),
        (Key::Barriers, 0.1, 16),
        (Key::Carveout, 0.1, 100),
        (Key::MaxThreads, 0.1, 1024),
    ] {
        if rng.f64() < odds {
            written.push((key, vec![rng.i128(1..=most)]));
        }
    }
    (targets, written)
}

fn with_review<T>(targets: &[Target], written: &Written, f: impl FnOnce(Review) -> T) -> T {
    let entries: Vec<Entry> = written.iter().map(|(key, numbers)| (*key, &numbers[..])).collect();
    f(Attribute::new(targets, &entries, Levels::new(&[], Level::Deny), Usage::default()).review())
}

/// Types the `key = value` and `field: value` pairs of a help line back in, as a user would.
fn follow(help: &str, mut written: Written) -> Written {
    for code in help.split('`').skip(1).step_by(2) {
        let Some((name, value)) = code.split_once(" = ").or(code.split_once(": ")) else { continue };
        let key = Key::ALL.iter().find(|key| key.name() == name && key.is_range() == value.contains(".."));
        let key = *key.unwrap();
        let scale = if key == Key::MinOccupancy { 1000 } else { 1 };
        let value = if value.starts_with("..") { format!("0{value}") } else { value.to_owned() };
        let numbers =
            value.split(|c: char| !c.is_ascii_digit()).filter_map(|digits| digits.parse::<i128>().ok());
        written.retain(|(other, _)| other.name() != name);
        written.push((key, numbers.map(|number| number * scale).collect()));
    }
    written
}

#[test]
fn every_printed_fix_passes_the_checks() {
    let mut rng = Rng::with_seed(3);
    let mut followed = 0;
    for _ in 0..4000 {
        let (targets, written) = random_case(&mut rng);
        let before: Verdict = with_review(&targets, &written, |review| review.verdict());
        for finding in before.findings() {
            let message = with_review(&targets, &written, |review| review.message(finding).to_string());
            for help in message
                .lines()
                .filter(|line| line.contains("= help") && line.contains(|c: char| c.is_ascii_digit()))
            {
                followed += 1;
                let after = with_review(&targets, &follow(help, written.clone()), |review| review.verdict());
                let context = format!("{written:?}\n{message}\n{help}\n{:?}", after.findings());
                assert!(!after.has_one_like(finding), "{context}");
                for left in after.findings() {
                    // These two are about something that the fix did not touch.
                    let unrelated = matches!(left.lint, Some(Lint::PartialWarp | Lint::NeedsOptIn));
                    assert!(before.has_one_like(left) || unrelated, "{context}");
                }
            }
        }
    }
    assert!(followed > 4000, "{followed}");
}

#[test]
fn a_single_fault_always_comes_with_a_fix() {
    let (mut rng, mut single) = (Rng::with_seed(4), 0);
    for _ in 0..4000 {
        let (targets, mut written) = random_case(&mut rng);
        written.retain(|(key, _)| !matches!(key, Key::SmemPerThread | Key::MaxThreads));
        with_review(&targets, &written, |review| {
            if let [finding] = review.verdict().findings()
                && finding.is_error()
            {
                single += 1;
                assert!(
                    review.fixes(finding).iter().any(Option::is_some),
                    "{written:?}\n{}",
                    review.message(finding)
                );
            }
        });
    }
    assert!(single > 400, "{single}");
}

#[test]
fn a_case_fails_exactly_when_the_model_has_no_room_for_it() {
    let (mut rng, mut failed) = (Rng::with_seed(5), 0);
    for _ in 0..4000 {
        let (targets, mut written) = random_case(&mut rng);
        written.retain(|(key, numbers)| {
            matches!(key, Key::Regs | Key::Smem | Key::StaticSmem)
                || (*key == Key::Block && numbers.len() == 1)
        });
        with_review(&targets, &written, |review| {
            let impossible = review.verdict().findings().iter().any(|finding| finding.lint.is_none());
            assert_eq!(impossible, review.case.planned().occupancy().blocks() == 0, "{written:?}");
            failed += usize::from(impossible);
        });
    }
    assert!((200..3800).contains(&failed), "{failed}");
}

#[test]
fn under_a_branch_a_site_is_an_error_if_each_target_has_some_fault() {
    // A block has 64 KiB on cc 7.5, and 99 KiB on cc 8.6.
    let targets = [Target::parse("7.5").unwrap(), Target::parse("8.6").unwrap()];
    for (allowed, is_error) in [(80_000, false), (60_000, true)] {
        let entries: [Entry; 4] = [
            (Key::SmemRange, &[0, allowed]),
            (Key::BlockDim, &[256]),
            (Key::SharedMemBytes, &[70_000]),
            (Key::GridDim, &[UNKNOWN]),
        ];
        let attribute = Attribute::new(&targets, &entries, Levels::new(&[], Level::Deny), Usage::default());
        let verdict = Attribute { place: Place::Branch, ..attribute }.review().verdict();
        assert_eq!(verdict.findings()[0].is_error(), is_error);
    }
}
