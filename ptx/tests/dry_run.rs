//! The dry run, on kernels that are checked in.

mod common;

use launch_config_ptx::dry_run::Kernel;
use launch_config_ptx::syntax::Module;

#[test]
fn each_tricky_launch_gets_its_verdict() {
    let module = Module::parse(include_str!("data/tricky.ptx")).unwrap();
    let cases = common::cases("tests/data/tricky.csv".as_ref());
    assert_eq!(cases.len(), 44);
    for case in cases {
        assert_eq!(case.source, "tricky");
        let verdict = Kernel::new(&module, &case.kernel).unwrap().check(&case.launch());
        assert_eq!(verdict.is_ok(), case.is_right, "{}: {verdict:?}", case.name);
    }
}
