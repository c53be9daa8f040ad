//! Whether launches get a dry run.

use std::io::Write;
use std::sync::LazyLock;

const VARIABLE: &str = "LAUNCH_CONFIG_DRY_RUN";

/// What the environment says. It is read once.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Setting {
    Off,
    On,
    Report,
}

pub(crate) static SETTING: LazyLock<Setting> = LazyLock::new(|| {
    match &*std::env::var_os(VARIABLE).unwrap_or_default().to_string_lossy() {
        "0" => return Setting::Off,
        "report" => return Setting::Report,
        "" | "1" => {}
        other => print(&format!(
            "`{VARIABLE}` is {other:?}, but it can only be 0, 1 or report; the dry run stays on"
        )),
    }
    Setting::On
});

/// Unlike `eprintln!`, this does not panic where stderr is closed.
pub(crate) fn print(text: &str) {
    _ = std::io::stderr().write_all(format!("launch-config: {text}\n").as_bytes());
}

/// How much of the dry run the user wants for one launch.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Scope {
    /// All of it.
    Whole,
    /// All but the search for work that is left out.
    Partial,
    /// None of it.
    Nothing,
}
