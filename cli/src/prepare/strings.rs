//! The text of the strings in a package's Rust files.

use super::unit::Unit;
use crate::package::Package;
use launch_config_arch::check::similar;
use launch_config_kernel_info::internal::{
    PACKAGE_DIR, Piece, RustString, hash_file, read_strings, split_source,
};
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

/// The strings of each Rust file that has been read.
pub struct Constants<'a> {
    package: &'a Package,
    by_file: BTreeMap<String, Vec<RustString>>,
    has_the_whole_package: bool,
}

impl<'a> Constants<'a> {
    pub fn new(package: &'a Package, files: &BTreeSet<String>) -> Result<Constants<'a>, String> {
        let mut constants = Constants { package, by_file: BTreeMap::new(), has_the_whole_package: false };
        files.iter().try_for_each(|file| constants.of(file).map(drop))?;
        Ok(constants)
    }

    pub fn of(&mut self, file: &str) -> Result<Vec<RustString>, String> {
        if !self.by_file.contains_key(file) {
            let strings = read_strings(&self.package.dir.join(file));
            self.by_file
                .insert(file.into(), strings.map_err(|error| format!("cannot read `{file}`: {error}"))?);
        }
        Ok(self.by_file[file].clone())
    }

    /// The constant that a `prelude` of `source` names, with its file. One in the source's own file comes first.
    pub fn find(&mut self, written: &str, source: &str) -> Result<(String, RustString), String> {
        let (file, name) = match split_source(written) {
            (file, Some(name)) => (Some(file), name),
            (name, None) => (None, name),
        };
        if let Some(file) = file {
            self.of(file)?;
        } else if !std::mem::replace(&mut self.has_the_whole_package, true) {
            self.package.files_of_kind("rs")?.iter().try_for_each(|file| self.of(file).map(drop))?;
        }
        let files = self.by_file.iter().filter(|(own, _)| file.is_none_or(|file| file == *own));
        let all = files.flat_map(|(file, strings)| strings.iter().map(move |string| (file, string)));
        let found = Vec::from_iter(all.clone().filter(|(_, string)| string.name == name));
        match (found.iter().find(|(file, _)| *file == split_source(source).0), found.as_slice()) {
            (Some((file, string)), _) | (_, [(file, string)]) => Ok(((*file).clone(), (*string).clone())),
            (_, [(first, _), (second, _), ..]) => Err(format!(
                "both `{first}` and `{second}` have a constant `{name}`; write one in `prelude` as \"{first}::{name}\""
            )),
            (_, []) => {
                let near = similar::nearest(name, all.map(|(_, string)| string.name.as_str()));
                let near = near.map(|near| format!("; did you mean `{near}`?")).unwrap_or_default();
                Err(format!("`{written}` in `prelude` is no string constant of the package{near}"))
            }
        }
    }
}

/// Adds a string of `file` to the unit's text, and what it is made of to the unit's files.
pub fn append(package: &Package, file: &str, string: &RustString, unit: &mut Unit) -> Result<(), String> {
    unit.files.insert(format!("{file}::{}", string.name), string.hash.clone());
    let text = unit.text.get_or_insert_default();
    for piece in &string.pieces {
        match piece {
            Piece::Text(code, lines) => text.push(code, file, lines.iter().copied()),
            Piece::File(written) => {
                let path = included_path(package, file, written)?;
                let hash = hash_file(&package.dir.join(&path))
                    .map_err(|error| format!("cannot read `{path}`: {error}"))?;
                text.push(&read(package, &path)?, &path, 1..);
                unit.files.insert(path, hash);
            }
        }
    }
    Ok(())
}

/// The file that `include_str!(written)` reads in `file`, as the lock has it.
pub fn included_path(package: &Package, file: &str, written: &str) -> Result<String, String> {
    let file = package.dir.join(file);
    package.relative(&match written.strip_prefix(PACKAGE_DIR) {
        Some(rest) => {
            let own_package = file.ancestors().find(|dir| dir.join("Cargo.toml").is_file());
            own_package.unwrap_or(&package.dir).join(rest.trim_start_matches(['/', '\\']))
        }
        None => file.with_file_name("").join(Path::new(written)),
    })
}

/// Without a byte order mark.
pub fn read(package: &Package, path: &str) -> Result<String, String> {
    let bytes =
        std::fs::read(package.dir.join(path)).map_err(|error| format!("cannot read `{path}`: {error}"))?;
    Ok(String::from_utf8_lossy(&bytes).trim_start_matches('\u{feff}').into())
}
