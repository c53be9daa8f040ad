//! For a parameter that is a number or points to one, `args!` has the runtime's trait impls judge an argument. They
//! must agree with the rule that judges every other.

use launch_config::arch::check::types::{Fit, Given, Kind, Shape, Taken, fit};
use launch_config_tests::UserCrate;

fn shape(name: &str) -> Shape {
    let kind = match &name[..1] {
        "i" => Kind::Signed,
        "u" => Kind::Unsigned,
        "f" => Kind::Float,
        _ => return Shape::number(Kind::Bool, 1),
    };
    Shape::number(kind, name[1..].parse().unwrap_or(64) / 8)
}

#[test]
fn the_impls_refuse_what_the_rule_refuses() {
    let numbers = "u8 i8 u16 i16 u32 i32 u64 i64 u128 i128 usize isize f32 f64 bool".split(' ');
    let given = numbers.flat_map(|name| {
        let buffer = format!("&cudarc::driver::CudaSlice<{name}>");
        [(format!("&{name}"), Given::Value(shape(name))), (buffer, Given::Buffer(shape(name)))]
    });
    let taken = "i32 u32 i64 u64 f32 f64".split(' ').flat_map(|name| {
        [(name.into(), Taken::Value(shape(name))), (format!("&[{name}]"), Taken::Pointer(shape(name)))]
    });
    let pairs =
        Vec::from_iter(given.flat_map(|given| taken.clone().map(move |taken| (given.clone(), taken))));
    let lines = Vec::from_iter(pairs.iter().map(|((own, _), (takes, _))| {
        format!(
            "const _: fn({own}) = |x| _ = launch_config::__private::Plain::<{takes}, 1>::argument(x, 0, 0);"
        )
    }));

    let found = UserCrate::new("plain_parameters", &lines.join("\n")).cargo("check");
    for (index, ((_, given), (_, taken))) in pairs.into_iter().enumerate() {
        let error = found.iter().find(|error| error.line == index + 1);
        assert_eq!(error.is_some(), fit(given, taken) > Fit::OtherSign, "{}", lines[index]);
        assert!(error.is_none_or(|error| error.message.starts_with("argument 1 is")), "{error:?}");
    }
}
