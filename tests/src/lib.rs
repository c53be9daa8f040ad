//! What the tests and benchmarks share: a device of the driver double, and crates built as a user would.

mod allocations;
mod rig;
mod timing;
mod user_crate;

pub use allocations::{CountingAllocator, allocations, live_bytes};
pub use rig::{Rig, double_path, load_double, load_double_without};
pub use timing::{race, race_programs, report, run_chosen};
pub use user_crate::{Diagnostic, UserCrate};

use std::path::{Path, PathBuf};

/// The root of the repository.
pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("this crate is in the workspace")
}

/// A file that `scripts/fixtures.sh` has made.
pub fn fixture(name: &str) -> PathBuf {
    root().join("tests/fixtures").join(name)
}

/// `target/debug` or `target/release`.
pub fn profile_dir() -> PathBuf {
    let program = std::env::current_exe().expect("the path of this program");
    program.ancestors().skip(1).find(|dir| !dir.ends_with("deps")).expect("a folder").into()
}
