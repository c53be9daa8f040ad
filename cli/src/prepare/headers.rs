//! Follows `#include` lines. NVRTC does not tell which headers it has read, and neither compiler tells where it has
//! looked in vain.

use super::flags;
use super::unit::{Unit, read_text};
use crate::package::resolved;
use std::collections::BTreeSet;
use std::fs::Metadata;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

#[derive(Default)]
pub struct Included {
    /// Under any `#if`, and at any depth. Each path is as the compiler would put it together.
    pub headers: Vec<PathBuf>,
    /// Whether an `#include` takes its name from a macro, and so could not be followed.
    pub has_a_computed_name: bool,
}

/// Looks beside the file that has the line, and in the folders that the flags name.
pub fn included(unit: &Unit) -> Included {
    let (mut folders, mut to_read): (Vec<_>, Vec<_>) =
        flags::paths(unit).into_iter().partition(|path| path.is_dir());
    folders.extend(unit.folder());
    let (mut included, mut seen) = (Included::default(), BTreeSet::from_iter(unit.file().map(resolved)));
    let (mut text, mut beside) = (unit.code(), unit.folder());
    loop {
        for (name, is_quoted) in names(&text, &mut included.has_a_computed_name) {
            let places = beside.iter().filter(|_| is_quoted).chain(&folders).map(|folder| folder.join(name));
            let absolute = Some(PathBuf::from(name)).filter(|name| name.is_absolute());
            to_read.extend(places.chain(absolute).find(|path| path.is_file()));
        }
        let mut unseen = std::iter::from_fn(|| to_read.pop()).filter(|file| seen.insert(resolved(file)));
        let Some(next) = unseen.find_map(|file| Some((read_text(&file).ok()?, file))) else {
            return included;
        };
        (text, beside) = (next.0, Some(next.1.with_file_name("")));
        included.headers.push(next.1);
    }
}

/// The name in each `#include` and `__has_include`, with whether it is in quotes.
fn names<'a>(text: &'a str, has_a_computed_name: &mut bool) -> Vec<(&'a str, bool)> {
    let mut names = Vec::new();
    for directive in text.lines().filter_map(|line| line.trim_start().strip_prefix('#')) {
        let own = directive.trim_start().strip_prefix("include").map(|rest| rest.trim_start_matches("_next"));
        for rest in own.into_iter().chain(directive.split("__has_include").skip(1)) {
            let rest = rest.trim_start_matches([' ', '\t', '(']);
            match rest.strip_prefix(['"', '<']).and_then(|name| name.split(['"', '>']).next()) {
                Some(name) => names.push((name, rest.starts_with('"'))),
                None => *has_a_computed_name |= own.is_some(),
            }
        }
    }
    names
}

/// When a file was last written, and on Unix when it was last changed in any way, such as by a rename.
fn times(file: &Metadata) -> [Option<SystemTime>; 2] {
    #[cfg(unix)]
    let changed = {
        use std::os::unix::fs::MetadataExt;
        let since_epoch = std::time::Duration::new(file.ctime() as u64, file.ctime_nsec() as u32);
        SystemTime::UNIX_EPOCH.checked_add(since_epoch)
    };
    #[cfg(not(unix))]
    let changed = None;
    [file.modified().ok(), changed]
}

/// Whether the file, or the link to it, has been written between `start` and now.
pub fn is_written_since(start: SystemTime, file: &Path) -> bool {
    let all = [file.metadata(), file.symlink_metadata()].into_iter().flatten().flat_map(|data| times(&data));
    all.flatten().any(|time| (start..=SystemTime::now()).contains(&time))
}
