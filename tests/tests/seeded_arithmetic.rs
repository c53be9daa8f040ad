//! Seeded expressions in `work` and `requires` give what 128-bit arithmetic gives.

#![cfg(target_os = "linux")]

use fastrand::Rng;
use launch_config_tests::{UserCrate, root};

const EXPRESSIONS: usize = 40;
const INPUTS: usize = 12;

/// Ways to reach the three `u32`s of an input.
const LEAVES: [[&str; 3]; 3] = [["a", "b", "c"], ["s.0", "s.1", "s.2"], ["v[0]", "v[1]", "v[2]"]];

/// An expression, and its value for each input: `None` after an overflow of 128 bits or a division by zero.
struct Seeded(String, Vec<Option<i128>>);

type Arithmetic = fn(i128, i128) -> Option<i128>;

/// `L` and `R` stand for the operands.
const FORMS: &[(&str, Arithmetic)] = &[
    ("(L + R)", i128::checked_add),
    ("(L - R)", i128::checked_sub),
    ("(L * R)", i128::checked_mul),
    ("(L / R)", i128::checked_div),
    ("(L % R)", i128::checked_rem),
    ("(L ^ R)", |l, r| Some(l ^ r)),
    ("(L << 7).max(R)", |l, r| Some(l.checked_mul(128)?.max(r))),
    ("(L * R)", i128::checked_mul),
    ("((L - L + R * R) as Alias)", |_, r| r.checked_mul(r)),
    ("(L.pow(2) + R)", |l, r| l.checked_pow(2)?.checked_add(r)),
    ("(if a >= a / 2 { L * R } else { 0 })", i128::checked_mul),
    ("(match c { 7 => 0, _ => L + R })", i128::checked_add),
    ("({ let product = L * R; product - 1 })", |l, r| l.checked_mul(r)?.checked_sub(1)),
];

fn seeded(rng: &mut Rng, depth: u32, inputs: &[[u32; 3]]) -> Seeded {
    if depth == 0 {
        let place = rng.usize(..3);
        return Seeded(
            LEAVES[rng.usize(..3)][place].into(),
            inputs.iter().map(|input| Some(input[place].into())).collect(),
        );
    }
    let ((form, arithmetic), depths) = (FORMS[rng.usize(..FORMS.len())], [depth - 1, rng.u32(..depth)]);
    let [left, right] = depths.map(|depth| seeded(rng, depth, inputs));
    let values = left.1.iter().zip(&right.1).map(|(&left, &right)| arithmetic(left?, right?)).collect();
    Seeded(form.replace('L', &left.0).replace('R', &right.0), values)
}

const PROGRAM: &str = "
    #![allow(unused)]
    use launch_config::{Error, launch_config};

    type Alias = u32;
    #[derive(Clone, Copy)]
    #[repr(C)]
    struct Sides(u32, u32, u32);
    unsafe impl cudarc::driver::DeviceRepr for Sides {}

    macro_rules! print_outcomes {
        ($rig:ident, |$a:ident, $b:ident, $c:ident, $s:ident, $v:ident| $($expr:tt)*) => {{
            #[launch_config(cc = \"8.6\", name = \"k\", block = 256, per_block = 1, work = $($expr)*)]
            unsafe fn work($a: u32, $b: Alias, $c: u32, $s: Sides, $v: [u32; 3]);
            #[launch_config(cc = \"8.6\", name = \"k\", work = 1, requires = $($expr)* + 0 == 1 << 100)]
            unsafe fn requires($a: u32, $b: Alias, $c: u32, $s: Sides, $v: [u32; 3]);

            let (work, requires) = (Work::load(&$rig.module).unwrap(), Requires::load(&$rig.module).unwrap());
            for v @ [a, b, c] in INPUTS {
                let items = match $rig.calls(|| unsafe { work.launch(&$rig.stream, a, b, c, Sides(a, b, c), v) }) {
                    (Ok(()), mut calls) => Some(calls.pop().map_or(0, |call| call.launch.unwrap().grid[0].into())),
                    (Err(Error::GridTooLarge { size, .. }), _) => Some(size.into()),
                    (Err(Error::NegativeWork { size, .. }), _) => Some(size),
                    (Err(_), _) => None,
                };
                let unmet = unsafe { requires.launch(&$rig.stream, a, b, c, Sides(a, b, c), v) };
                let Err(Error::Requirement { values, .. }) = unmet else { panic!(\"{unmet:?}\") };
                println!(\"{items:?} {:?}\", values[0].1.parse::<i128>().ok());
            }
        }};
    }

    fn main() {
        let rig = launch_config_tests::Rig::with_kernel(\"8.6\", |k| k.param_sizes = vec![4, 4, 4, 12, 12]);
";

#[test]
fn work_and_requires_equal_128_bit_arithmetic() {
    let mut rng = Rng::with_seed(19);
    let edges = [0, 1, 3, 1000, 65536, 65537, 1 << 31, u32::MAX];
    let inputs = Vec::from_iter((0..INPUTS).map(|_| [(); 3].map(|()| edges[rng.usize(..edges.len())])));
    let expressions =
        Vec::from_iter((0..EXPRESSIONS).map(|index| seeded(&mut rng, 1 + index as u32 % 3, &inputs)));

    let calls =
        expressions.iter().map(|Seeded(text, _)| format!("print_outcomes!(rig, |a, b, c, s, v| {text});\n"));
    let source =
        format!("{PROGRAM}{}}}\nconst INPUTS: [[u32; 3]; {INPUTS}] = {inputs:?};", String::from_iter(calls));
    let dependencies = format!(
        "launch-config.path = {:?}\nlaunch-config-tests.path = {:?}",
        root().join("runtime"),
        root().join("tests")
    );
    let printed = UserCrate::with_dependencies("seeded_arithmetic", "", &dependencies).run(&source);

    let mut lines = printed.lines();
    for Seeded(text, values) in &expressions {
        for (input, value) in inputs.iter().zip(values) {
            let (work, condition) = lines.next().unwrap().split_once(' ').unwrap();
            assert_eq!(
                work,
                format!("{:?}", value.filter(|&items| items <= u64::MAX.into())),
                "{text} for {input:?}"
            );
            assert_eq!(condition, format!("{value:?}"), "{text} for {input:?}");
        }
    }
    let values = Vec::from_iter(expressions.iter().flat_map(|expression| &expression.1));
    assert!(values.iter().filter(|value| value.is_some_and(|value| value > u32::MAX.into())).count() > 50);
    assert!(values.contains(&&None));
}
