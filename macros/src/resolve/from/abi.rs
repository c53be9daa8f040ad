//! A C `long` has 4 bytes on Windows and 8 elsewhere, and a lock is used on both.

use launch_config_kernel_info::internal::{CType, Lock, Source};
use std::sync::LazyLock;

/// The bytes of a `long` where the program will run. A macro runs inside the compiler, whose arguments are the only
/// sign of a cross build.
pub static LONG_BYTES: LazyLock<u32> = LazyLock::new(|| {
    let mut args = std::env::args_os().skip_while(|arg| arg != "--target");
    let is_for_windows =
        args.nth(1).map_or(cfg!(windows), |target| target.to_string_lossy().contains("windows"));
    if is_for_windows { 4 } else { 8 }
});

/// The message of `stale_lock`, if a `long` gives one of the structs in `names` another layout than the lock has.
pub fn other_layout(lock: &Lock, source: &Source, names: &[String]) -> Option<String> {
    // Nearly no source has one, and this spares parsing its structs.
    if names.is_empty() || !lock.text_of(source).contains(if *LONG_BYTES == 4 { "long64" } else { "long32" })
    {
        return None;
    }
    let (structs, mut names, mut next) = (lock.structs(source).ok()?, Vec::from(names), 0);
    while let Some(name) = names.get(next).cloned() {
        let record = structs.iter().find(|record| record.name == name);
        for (_, field) in record.iter().flat_map(|record| &record.fields) {
            match field.ty.innermost() {
                _ if matches!(field.ty, CType::Pointer { .. }) => {}
                CType::Long(_, bytes) if *bytes != *LONG_BYTES => {
                    return Some(format!(
                        "the lock was written where a `long` has {bytes} bytes, and here it has {}, so what uses the struct `{name}` is not checked\n  = help: give its field `{}` a type of one size, such as `long long` or `int`",
                        *LONG_BYTES, field.name
                    ));
                }
                CType::Struct(inner, _) if !names.contains(inner) => names.push(inner.clone()),
                _ => {}
            }
        }
        next += 1;
    }
    None
}
