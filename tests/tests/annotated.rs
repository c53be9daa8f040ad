//! Compiles each file in `annotated/`, and compares all that the compiler says with its comments.
//!
//! ``//~ error `span` words`` expects one diagnostic on its line, which underlines `span` and has those
//! words. `//~^` is about the line above. A diagnostic without a comment fails the test, so these files
//! also show what is no error.

use launch_config_tests::{UserCrate, fixture, root};

fn agrees(name: &str, subcommand: &str) {
    let source = std::fs::read_to_string(root().join(format!("tests/annotated/{name}.rs"))).unwrap();
    let mut user = UserCrate::new(name, &source);
    user.env.push(("FIXTURES", fixture("").display().to_string()));
    let (mut found, mut missing, mut line) = (user.cargo(subcommand), Vec::new(), 0);
    for (index, text) in source.lines().enumerate() {
        let Some((_, comment)) = text.split_once("//~") else {
            line = index + 1;
            continue;
        };
        line = if comment.starts_with('^') { line } else { index + 1 };
        let (level, rest) = comment.trim_start_matches('^').trim().split_once(" `").unwrap();
        let (span, words) = rest.split_once("` ").unwrap();
        match found
            .iter()
            .position(|d| (d.line, &*d.level, &*d.span) == (line, level, span) && d.message.contains(words))
        {
            Some(position) => drop(found.remove(position)),
            None => missing.push(format!("line {line}:{comment}\n")),
        }
    }
    let unexpected = String::from_iter(found.iter().map(|diagnostic| diagnostic.rendered.as_str()));
    assert!(
        missing.is_empty() && found.is_empty(),
        "missing:\n{}\nunexpected:\n{unexpected}",
        missing.concat()
    );
}

#[test]
fn values_are_followed_as_a_reader_would() {
    agrees("values", "check");
}

#[test]
fn branches_are_errors_only_when_no_target_can_run_them() {
    agrees("branches", "check");
}

#[test]
fn run_time_values_must_reach_a_check() {
    agrees("run_time", "check");
}

#[test]
fn members_inherit_and_refine_an_attribute() {
    agrees("members", "check");
}

#[test]
fn cargo_check_judges_free_constants() {
    agrees("constants", "check");
}

#[test]
fn cargo_build_judges_generics() {
    agrees("generics", "build");
}

#[test]
fn generated_code_passes_strict_lints() {
    agrees("strict", "clippy");
}

#[test]
fn a_config_is_judged_where_it_is_used() {
    agrees("uses", "check");
}

#[test]
fn a_guard_turns_what_it_may_be_about_into_a_warning() {
    agrees("guards", "check");
}

#[test]
fn names_that_cannot_be_resolved_break_nothing() {
    agrees("names", "check");
}

#[test]
fn bounds_prove_a_run_time_value_or_say_how_far_it_reaches() {
    agrees("bounds", "check");
}

#[test]
fn a_file_tells_what_its_kernel_needs() {
    agrees("compiled", "check");
}

#[test]
fn signatures_and_structs_have_the_kernels_types() {
    agrees("types", "check");
}

#[test]
fn every_member_of_a_family_must_pass() {
    agrees("families", "check");
}

#[test]
fn a_builders_arguments_have_the_kernels_types() {
    agrees("chains", "check");
}

#[test]
fn every_launch_is_checked_or_gets_a_warning() {
    agrees("verdicts", "check");
}

#[test]
fn args_checks_any_builder_against_its_kernel() {
    agrees("args", "check");
}

#[test]
fn cargo_build_judges_an_unknown_type_by_its_size() {
    agrees("sizes_at_build", "build");
}

#[test]
fn a_number_can_depend_on_the_target_or_on_the_arguments() {
    agrees("per_target", "check");
}

#[test]
fn a_launch_must_be_one_that_its_kernel_is_written_for() {
    agrees("assumptions", "check");
}

#[test]
fn a_launcher_that_is_known_to_be_wrong_does_not_compile() {
    agrees("launchers", "check");
}

#[test]
fn a_block_stays_inside_the_kernels_shared_arrays() {
    agrees("blocks", "check");
}

#[test]
fn a_body_gets_no_false_error_and_no_silence() {
    agrees("functions", "build");
}
