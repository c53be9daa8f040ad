//! Pins each diagnostic whole: its words, its span, its arithmetic and its fixes.

#[test]
fn diagnostics_are_as_recorded() {
    // SAFETY: this is the only test of its process.
    unsafe { std::env::set_var("FIXTURES", launch_config_tests::fixture("")) };
    let cases = trybuild::TestCases::new();
    cases.pass("ui/pass/*.rs");
    cases.compile_fail("ui/fail/*.rs");
}
