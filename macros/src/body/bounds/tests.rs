//! The bounds of seeded expressions, against every value that Rust's own arithmetic gives them.

use crate::body;
use crate::resolve::Around;
use launch_config_arch::check::Field;

/// An expression over `n: u32`, as source and as a function. `None` is a panic.
type Expression = (String, Box<dyn Fn(u32) -> Option<u32>>);
type Operation = fn(u32, u32) -> Option<u32>;

const OPERATIONS: [(&str, Operation); 17] = [
    ("A.min(B)", |a, b| Some(a.min(b))),
    ("A.max(B)", |a, b| Some(a.max(b))),
    ("A.clamp(3, B)", |a, b| (b >= 3).then(|| a.clamp(3, b))),
    ("A.next_power_of_two()", |a, _| a.checked_next_power_of_two()),
    ("A.next_multiple_of(B)", u32::checked_next_multiple_of),
    ("A.div_ceil(B)", |a, b| (b > 0).then(|| a.div_ceil(b))),
    ("(A % B)", u32::checked_rem),
    ("(A / B)", u32::checked_div),
    ("(A + B)", u32::checked_add),
    ("(A * B)", u32::checked_mul),
    ("(A - B)", |a, b| Some(a.wrapping_sub(b))),
    ("(A & B)", |a, b| Some(a & b)),
    ("(A & !B)", |a, b| Some(a & !b)),
    ("(A >> 2)", |a, _| Some(a >> 2)),
    ("(A as u8 as u32)", |a, _| Some(a as u8 as u32)),
    ("(A as i8 as u32)", |a, _| Some(a as i8 as u32)),
    ("((A as i8).min(9) as u32)", |a, _| Some((a as i8).min(9) as u32)),
];

fn expression(random: &mut fastrand::Rng, depth: u32) -> Expression {
    if depth == 0 {
        return match random.choice([0, 0, 0, 1, 7, 31, 32, 100, 256]).unwrap() {
            0 => ("n".into(), Box::new(Some)),
            number => (format!("{number}u32"), Box::new(move |_| Some(number))),
        };
    }
    let (form, operation) = random.choice(OPERATIONS).unwrap();
    let right_depth = random.u32(..depth);
    let ((left, a), (right, b)) = (expression(random, depth - 1), expression(random, right_depth));
    let is_binary = form.contains('B');
    let function = move |n| operation(a(n)?, if is_binary { b(n)? } else { 0 });
    (form.replace('A', &left).replace('B', &right), Box::new(function))
}

/// What the macro takes for the most of `source`, if it is a run-time value that has a bound.
fn bounds(source: &str) -> Option<i128> {
    let function: syn::ItemFn = syn::parse_str(&format!(
        "fn f(n: u32) -> LaunchConfig {{ LaunchConfig {{ grid_dim: (1, 1, 1), block_dim: (1, 1, 1), shared_mem_bytes: {source} }} }}"
    ))
    .unwrap();
    let site = body::read(Some(&function.sig), &function.block, &Around::default()).sites.remove(0);
    let [exact, most] =
        [false, true].map(|at_most| site.variants(Field::Smem, at_most).remove(0).nums.remove(0));
    (exact.is_run_time() && !most.is_run_time()).then(|| most.number())
}

fn values(function: &dyn Fn(u32) -> Option<u32>) -> impl Iterator<Item = i128> {
    (0..1100).chain([65535, 1 << 20, 1 << 31, u32::MAX]).filter_map(function).map(i128::from)
}

#[test]
fn no_value_is_outside_the_bounds() {
    let (mut random, mut bounded) = (fastrand::Rng::with_seed(13), 0);
    for round in 0..3000 {
        let (source, function) = expression(&mut random, 1 + round % 3);
        let Some(most) = bounds(&source) else { continue };
        assert_eq!(values(&function).find(|&value| value > most), None, "{source} is at most {most}");
        bounded += 1;
    }
    assert!(bounded > 300, "only {bounded} expressions had bounds");
}

#[test]
fn the_usual_ways_to_size_a_block_get_their_exact_bounds() {
    type Size = fn(u32) -> Option<u32>;
    let cases: [(&str, Size); 6] = [
        ("n.min(1024)", |n| Some(n.min(1024))),
        ("n.next_power_of_two().clamp(32, 1024)", |n| Some(n.checked_next_power_of_two()?.clamp(32, 1024))),
        ("n.min(1000).next_power_of_two()", |n| Some(n.min(1000).next_power_of_two())),
        ("n.min(1000).next_multiple_of(32).max(32)", |n| Some(n.min(1000).next_multiple_of(32).max(32))),
        ("(n % 700).div_ceil(32).max(1) * 32", |n| Some((n % 700).div_ceil(32).max(1) * 32)),
        ("(n.clamp(1, 500) + 31) / 32 * 32", |n| Some(n.clamp(1, 500).next_multiple_of(32))),
    ];
    for (source, function) in cases {
        assert_eq!(bounds(source), values(&function).max(), "{source}");
    }
}
