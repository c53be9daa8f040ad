//! The same seeded launches as literals, as named constants and as run-time values get the same verdict.

use launch_config_tests::UserCrate;
use std::collections::BTreeMap;

const CASES: usize = 150;

struct Case {
    cc: &'static str,
    /// `regs`, `static_smem`, the block, the bytes and the grid.
    numbers: [u32; 9],
}

fn cases() -> Vec<Case> {
    let mut random = fastrand::Rng::with_seed(3);
    let case = |_| {
        let cc = random.choice(["6.2", "7.5", "8.0", "8.6", "8.6;9.0", "7.0;12.0"]).unwrap();
        // Mostly a usual value, or else one at a limit or just past it.
        let mut pick = |usual: u32, others: &[u32]| {
            if random.u8(..4) == 0 { *random.choice(others).unwrap() } else { usual }
        };
        let numbers = [
            pick(40, &[32, 64, 65, 128, 255]),
            pick(0, &[512, 49152]),
            pick(128, &[0, 1, 33, 896, 897, 1024, 1025]),
            pick(1, &[0, 2, 4, 8, 9]),
            pick(1, &[2, 64, 65]),
            pick(1024, &[0, 49152, 65536, 65537, 101376, 101377, 166913]),
            pick(100, &[0, i32::MAX as u32, 1 << 31]),
            pick(1, &[65535, 65536]),
            pick(1, &[65535, 65536]),
        ];
        Case { cc, numbers }
    };
    (0..CASES).map(case).collect()
}

/// One line for each case. `form` gives the code from the declarations, the attribute and the config.
fn source(is_named: bool, form: impl Fn(usize, String, String) -> String) -> String {
    let line = |(index, case): (usize, &Case)| {
        let name = |place: usize| format!("N{index}_{place}");
        let [regs, static_smem, x, y, z, smem, gx, gy, gz] =
            std::array::from_fn(|place| if is_named { name(place) } else { case.numbers[place].to_string() });
        let constants = String::from_iter(
            (0..9)
                .filter(|_| is_named)
                .map(|place| format!("const {}: u32 = {};", name(place), case.numbers[place])),
        );
        let lints = "deny(better_block, partial_warp, needs_opt_in)";
        let attribute = format!(
            "#[launch_config::launch_config(cc = {:?}, regs = {regs}, static_smem = {static_smem}, {lints})]",
            case.cc
        );
        let config = format!(
            "cudarc::driver::LaunchConfig {{ grid_dim: ({gx}, {gy}, {gz}), block_dim: ({x}, {y}, {z}), shared_mem_bytes: {smem} }}"
        );
        constants + &form(index, attribute, config) + "\n"
    };
    cases().iter().enumerate().map(line).collect()
}

fn compile_errors(name: &str, is_named: bool) -> BTreeMap<usize, Vec<String>> {
    let source = source(is_named, |index, attribute, config| {
        format!("{attribute} pub fn site{index}() {{ _ = {config}; }}")
    });
    let mut errors = BTreeMap::<_, Vec<_>>::new();
    for error in UserCrate::new(name, &source).cargo("check") {
        errors.entry(error.line - 1).or_default().push(error.message);
    }
    errors.values_mut().for_each(|messages| messages.sort());
    errors
}

#[test]
fn literals_constants_and_plan_check_agree() {
    let literals = compile_errors("as_literals", false);
    let constants = compile_errors("as_constants", true);
    // The whole messages, fixes included.
    (0..CASES).for_each(|index| assert_eq!(constants.get(&index), literals.get(&index), "case {index}"));

    let checks = source(false, |_, attribute, config| {
        let attribute = attribute.replace("deny(", "allow(low_occupancy, ");
        format!(
            "{{ {attribute} const P: launch_config::Plan; println!(\"{{}}\", P.check({config}).err().map_or(String::new(), |e| e.to_string())); }}"
        )
    });
    let verdicts = UserCrate::new("at_run_time", "").run(&format!("fn main() {{\n{checks}}}"));
    let mut counts = [0; 3];
    for (index, verdict) in verdicts.lines().enumerate() {
        // Run time has no lints, and stops at the first fault.
        let messages = literals.get(&index).map_or(&[][..], Vec::as_slice);
        let is_lint = |text: &str| text.starts_with("occupancy on") || text.contains("if this is deliberate");
        let faults = Vec::from_iter(messages.iter().filter(|message| !is_lint(message)));
        assert_eq!(faults.is_empty(), verdict.is_empty(), "case {index}: {verdict} against {messages:?}");
        assert!(
            faults.is_empty() || faults.iter().any(|fault| fault.starts_with(verdict)),
            "case {index}: {verdict} against {faults:?}"
        );
        counts[usize::from(!messages.is_empty()) + usize::from(!faults.is_empty())] += 1;
    }
    assert!(
        counts.iter().sum::<usize>() == CASES && counts.iter().all(|&count| count >= 10),
        "good, poor and impossible: {counts:?}"
    );
}
