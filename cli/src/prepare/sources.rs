//! From a package's settings to its sources.

use super::strings;
use super::unit::{Text, Unit};
use crate::package::Package;
use launch_config_kernel_info::internal::{Piece, Ptx, RustString, TABLE};
use std::collections::{BTreeMap, BTreeSet};

/// In the order of the lock.
pub fn of(package: &Package) -> Result<Vec<Unit>, String> {
    let mut files = BTreeSet::new();
    match &package.settings.sources {
        Some(globs) => globs.iter().try_for_each(|glob| add_matches(package, glob, &mut files))?,
        None => files = package.files_of_kind("cu")?,
    }
    let rust_files = BTreeSet::from_iter(files.iter().filter(|file| file.ends_with(".rs")).cloned());
    let mut reader = Reader { package, constants: Vec::new(), units: BTreeMap::new() };
    if package.settings.has_a_prelude() {
        reader.constants = strings::constants(package, package.files_of_kind("rs")?.union(&rust_files))?;
    }
    files.difference(&rust_files).try_for_each(|file| reader.add_file(file.clone(), false))?;
    rust_files.iter().try_for_each(|file| reader.add_strings(file))?;

    let units = Vec::from_iter(reader.units.into_values());
    let paths = Vec::from_iter(units.iter().map(|unit| unit.path.as_str()));
    if let Some(glob) = package.settings.unused_glob(&paths) {
        return Err(format!("`{glob}` has settings of its own, but is not among the `sources`"));
    } else if units.is_empty() && rust_files.is_empty() {
        return Err(format!(
            "`{}` has no `.cu` file; list the files as `sources` under `{TABLE}`, with \"src/**/*.rs\" for kernels in strings",
            package.dir.display()
        ));
    } else if units.is_empty() {
        return Err("no string in the `.rs` files of `sources` holds `__global__`".into());
    }
    Ok(units)
}

fn add_matches(package: &Package, glob: &str, files: &mut BTreeSet<String>) -> Result<(), String> {
    // A file's own name may have brackets in it.
    let pattern = if package.dir.join(glob).is_file() { glob::Pattern::escape(glob) } else { glob.into() };
    let pattern = format!("{}/{pattern}", glob::Pattern::escape(&package.dir.to_string_lossy()));
    let paths =
        glob::glob(&pattern).map_err(|error| format!("`{glob}` in `sources` is no glob: {}", error.msg))?;
    let mut paths = paths.collect::<Result<Vec<_>, _>>().map_err(|error| error.to_string())?;
    let kinds: &[_] = if glob.ends_with(".rs") { &["rs"] } else { &["cu", "ptx"] };
    paths.retain(|path| path.is_file() && kinds.iter().any(|kind| path.extension() == Some(kind.as_ref())));
    if paths.is_empty() {
        return Err(format!("`{glob}` in `sources` matches no `.{}` file", kinds.join("` or `.")));
    }
    paths.iter().try_for_each(|path| package.relative(path).map(|path| _ = files.insert(path)))
}

struct Reader<'a> {
    package: &'a Package,
    /// Those that a `prelude` can name without their file.
    constants: Vec<(String, RustString)>,
    units: BTreeMap<String, Unit>,
}

impl Reader<'_> {
    /// A source with its options, and with the text of its prelude if it has one.
    fn start(&mut self, path: String, is_included: bool) -> Result<Unit, String> {
        let options = self.package.settings.options(&path, is_included)?;
        if options.ccs.is_empty() {
            return Err(format!("`{path}` has no target; add `cc = [\"8.6\"]` under `{TABLE}`"));
        } else if let Ptx::For(ptx) = options.ptx
            && let Some(cc) = options.ccs.iter().find(|&&cc| !ptx.ptx_loads_on(cc))
        {
            return Err(format!("`{path}` has `ptx = \"{ptx}\"`, and that does not load on cc {cc}"));
        }
        let mut unit =
            Unit { path, options, is_included, text: None, files: BTreeMap::new(), is_a_template: false };
        for name in if unit.is_ptx() { Vec::new() } else { unit.options.prelude.clone() } {
            let (file, string) = strings::find(self.package, &self.constants, &name, &unit.path)?;
            // A constant of the prelude that has a kernel is a source too, and gets only what comes before it.
            if unit.path == format!("{file}::{}", string.name) {
                break;
            }
            strings::append(self.package, &file, &string, &mut unit)?;
            unit.text.iter_mut().for_each(Text::end_line);
        }
        Ok(unit)
    }

    fn add_file(&mut self, path: String, is_included: bool) -> Result<(), String> {
        let mut unit = self.start(path.clone(), is_included)?;
        // The file may be part of the prelude itself.
        let is_in_the_prelude = unit.files.insert(path.clone(), self.package.hash(&path)?).is_some();
        if let Some(text) = unit.text.as_mut().filter(|_| !is_in_the_prelude) {
            text.push(&strings::read(self.package, &path)?, &path, 1..);
        }
        self.units.insert(path, unit);
        Ok(())
    }

    fn add_strings(&mut self, file: &str) -> Result<(), String> {
        for string in strings::of(self.package, file)?.iter() {
            let included = string.pieces.iter().filter_map(|piece| match piece {
                Piece::File(written) => strings::included_path(self.package, file, written).ok(),
                Piece::Text(..) => None,
            });
            let has_a_kernel =
                |path: &str| strings::read(self.package, path).is_ok_and(|it| it.contains("__global__"));
            let mut cuda = included.filter(|path| path.ends_with(".cu") || path.ends_with(".cuh"));
            match (string.pieces.as_slice(), cuda.find(|path| has_a_kernel(path))) {
                ([Piece::File(_)], Some(path)) if !self.units.contains_key(&path) => {
                    self.add_file(path, true)?
                }
                ([Piece::File(_)], _) => {}
                (_, None) if !string.has_a_kernel() => {}
                _ => {
                    let mut unit = self.start(format!("{file}::{}", string.name), false)?;
                    strings::append(self.package, file, string, &mut unit)?;
                    unit.is_a_template = !string.is_constant();
                    self.units.insert(unit.path.clone(), unit);
                }
            }
        }
        Ok(())
    }
}
