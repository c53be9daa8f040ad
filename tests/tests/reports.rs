//! Each launch bug in `data/failures.csv` ends as the file says, and its corrected form passes.

#![cfg(target_os = "linux")]

use launch_config_tests::{UserCrate, root};

struct Row {
    attribute: String,
    work: String,
    /// As the file says it; or for a corrected form, "launches".
    expect: String,
}

fn rows() -> Vec<Row> {
    let mut rows = Vec::new();
    for record in csv::Reader::from_path(root().join("tests/data/failures.csv")).unwrap().records() {
        let record = record.unwrap();
        let row = |attribute: usize, work: usize, expect: &str| Row {
            attribute: record[attribute].into(),
            work: record[work].into(),
            expect: expect.into(),
        };
        rows.push(row(0, 1, &record[2]));
        rows.extend((!record[4].is_empty()).then(|| row(4, 5, "launches")));
    }
    assert_eq!(rows.iter().filter(|row| row.expect != "launches").count(), 21);
    rows
}

fn signature(row: &Row, name: &str) -> String {
    format!(
        "#[launch_config::launch_config({}, allow(low_occupancy, better_block, partial_warp))] pub unsafe fn {name}();",
        row.attribute
    )
}

/// The first value of a key, without quotes or brackets.
fn value<'a>(row: &'a Row, key: &str) -> Option<&'a str> {
    let rest = row.attribute.split(", ").find_map(|pair| pair.strip_prefix(key)?.strip_prefix(" = "))?;
    Some(rest.trim_matches(['"', '[', ']']))
}

#[test]
fn impossible_launches_are_one_compile_error_each() {
    let rows = Vec::from_iter(rows().into_iter().filter(|row| row.expect == "compile error"));
    let source = String::from_iter(
        rows.iter().enumerate().map(|(index, row)| signature(row, &format!("k{index}")) + "\n"),
    );
    let found = UserCrate::new("reported_errors", &source).cargo("check");
    assert_eq!(Vec::from_iter(found.iter().map(|error| error.line)), Vec::from_iter(1..=12));
    let causes = [
        "registers",
        "registers",
        "cc 6.2",
        "registers",
        "2048 threads",
        "4096 threads",
        "block z",
        "launch_bounds",
        "shared",
        "shared",
        "cc 12.0",
        "101632",
    ];
    for (error, cause) in found.iter().zip(causes) {
        assert!(error.level == "error" && error.headline().contains(cause), "{}", error.rendered);
    }
}

#[test]
fn the_other_rows_launch_or_are_refused_as_the_file_says() {
    let rows = Vec::from_iter(rows().into_iter().filter(|row| row.expect != "compile error"));
    let mut source = String::from("fn main() {\n");
    for row in &rows {
        let (cc, regs, static_smem) = (
            value(row, "cc").unwrap(),
            value(row, "regs").unwrap_or("32"),
            value(row, "static_smem").unwrap_or("0"),
        );
        let work = if row.work.is_empty() { "(1, 1, 1)" } else { &row.work };
        source += &format!(
            "{{ {} let rig = launch_config_tests::Rig::with_kernel({cc:?}, |k| (k.regs, k.static_smem) = ({regs}, {static_smem}));
                let k = K::load(&rig.module).unwrap();
                match rig.calls(|| unsafe {{ k.launch(&rig.stream, {work}) }}) {{
                    (Err(_), calls) if calls.is_empty() => println!(\"launch error\"),
                    (Ok(()), calls) if calls.is_empty() => println!(\"no launch\"),
                    (result, mut calls) => {{ result.unwrap(); let [x, y, z] = calls.pop().unwrap().launch.unwrap().grid; println!(\"grid {{x}} {{y}} {{z}}\") }}
                }} }}\n",
            signature(row, "k")
        );
    }
    let dependencies = format!(
        "launch-config.path = {:?}\nlaunch-config-tests.path = {:?}",
        root().join("runtime"),
        root().join("tests")
    );
    let outcomes = UserCrate::with_dependencies("reported_launches", "", &dependencies).run(&(source + "}"));
    assert_eq!(outcomes.lines().count(), rows.len());
    for (row, outcome) in rows.iter().zip(outcomes.lines()) {
        assert!(
            outcome == row.expect || (row.expect == "launches" && outcome.starts_with("grid")),
            "{}: {outcome}",
            row.attribute
        );
    }
}
