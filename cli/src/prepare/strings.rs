//! The text of the strings in a package's Rust files.

use super::unit::{Unit, read_text};
use crate::package::Package;
use launch_config_arch::check::similar;
use launch_config_kernel_info::internal::{PACKAGE_DIR, Piece, RustString, split_source, strings_of};
use std::sync::Arc;

pub fn of(package: &Package, file: &str) -> Result<Arc<Vec<RustString>>, String> {
    strings_of(&package.dir.join(file)).map_err(|error| format!("cannot read `{file}`: {error}"))
}

/// The string constants of these files, each with its file.
pub fn constants<'a>(
    package: &Package,
    files: impl IntoIterator<Item = &'a String>,
) -> Result<Vec<(String, RustString)>, String> {
    let mut all = Vec::new();
    for file in files {
        let strings = of(package, file)?;
        all.extend(strings.iter().filter(|it| it.is_constant()).map(|it| (file.clone(), it.clone())));
    }
    Ok(all)
}

/// The constant that a `prelude` of `source` names. One in the source's own file comes before others of `all`.
pub fn find(
    package: &Package,
    all: &[(String, RustString)],
    written: &str,
    source: &str,
) -> Result<(String, RustString), String> {
    let (all, name) = match split_source(written) {
        (file, Some(name)) => (&constants(package, [&file.into()])?[..], name),
        (name, None) => (all, name),
    };
    let found = Vec::from_iter(all.iter().filter(|(_, string)| string.name == name));
    match (found.iter().find(|(file, _)| file == split_source(source).0), found.as_slice()) {
        (Some(&only), _) | (_, &[only]) => Ok(only.clone()),
        (_, [(first, _), (second, _), ..]) => Err(format!(
            "both `{first}` and `{second}` have a constant `{name}`; write one in `prelude` as \"{first}::{name}\""
        )),
        (_, []) => {
            let near = similar::nearest(name, all.iter().map(|(_, string)| string.name.as_str()));
            let near = near.map(|near| format!("; did you mean `{near}`?")).unwrap_or_default();
            Err(format!("`{written}` in `prelude` is no string constant of the package{near}"))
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
                text.push(&read(package, &path)?, &path, 1..);
                unit.files.insert(path.clone(), package.hash(&path)?);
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
        None => file.with_file_name("").join(written),
    })
}

pub fn read(package: &Package, path: &str) -> Result<String, String> {
    read_text(&package.dir.join(path)).map_err(|error| format!("cannot read `{path}`: {error}"))
}
