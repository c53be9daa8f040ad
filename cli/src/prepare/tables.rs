//! Turns what the compiler made of a source into the tables of a lock. `docs/lock.md` has the format.

use super::assumed;
use super::build::{Build, Built, portable};
use super::job::Failure;
use super::params::params;
use super::unit::Unit;
use crate::spelled::{self, Entries, entries, list, quoted};
use launch_config_arch::Cc;
use launch_config_kernel_info::internal::{CType, DebugInfo, Param, Ptx, cc_name, kernel_names};
use std::collections::{BTreeMap, BTreeSet, HashMap};

/// What the compiler has made of one source.
#[derive(Default)]
pub struct Made {
    /// In the order of the targets.
    pub builds: Vec<Build>,
    /// From the builds with debug information.
    pub types: BTreeMap<Cc, Result<DebugInfo, Failure>>,
}

impl Made {
    /// Each kernel on each target, with the target to take its types from. That is the newest where its parameters have
    /// the same sizes, unless its own target has been built with debug information too.
    pub fn kernels(&self) -> impl Iterator<Item = (&Built, Cc)> {
        let all = || self.builds.iter().flat_map(|build| &build.kernels);
        let newest = HashMap::<_, _>::from_iter(all().map(|it| ((it.kernel.name(), &it.sizes), it.cc)));
        all().map(move |built| match self.types.contains_key(&built.cc) {
            true => (built, built.cc),
            false => (built, newest[&(built.kernel.name(), &built.sizes)]),
        })
    }

    /// The table `[[source]]`. `files` has the source, its prelude and its headers, each with its hash.
    pub fn head(
        &self,
        unit: &Unit,
        compiler: &str,
        files: &BTreeMap<String, String>,
        skipped: Option<&str>,
    ) -> String {
        let has_one_ptx = matches!(unit.options.ptx, Ptx::For(_) | Ptx::ForTheDefault) || unit.is_ptx();
        let head = entries([
            ("path", Some(quoted(&unit.path))),
            ("included", unit.is_included.then(|| "true".into())),
            ("compiler", Some(quoted(compiler))),
            ("cc", Some(list(unit.options.ccs.iter().map(Cc::to_string)))),
            ("ptx", self.builds.first().filter(|_| has_one_ptx).map(|it| quoted(&it.ptx_cc.to_string()))),
            ("settings", Some(quoted(&unit.options.hash()))),
            ("skipped", skipped.map(quoted)),
            ("kernels", skipped.map(|_| list(kernel_names(&unit.code())))),
            ("files", Some(rows(files.iter().map(|(path, hash)| list([path, hash]))))),
        ]);
        format!("[[source]]\n{}\n", lines(&head))
    }

    /// The tables of its structs and kernels, and the kernels that have a parameter of which only the size is known.
    pub fn tables(&self) -> (String, BTreeSet<String>) {
        let (mut text, structs) =
            (String::new(), self.types.values().flatten().flat_map(|types| &types.structs));
        for (name, record) in BTreeMap::from_iter(structs.map(|record| (&record.name, record))) {
            let fields =
                rows(record.fields.iter().map(|(offset, field)| format!("[{offset}, {}", &row(field)[1..])));
            let (name, size) = (quoted(name), record.size);
            text += &format!("[[source.struct]]\nname = {name}\nsize = {size}\nfields = {fields}\n\n");
        }
        let types = HashMap::<_, _>::from_iter(self.types.iter().flat_map(|(&cc, types)| {
            let kernels =
                types.iter().flat_map(|types| types.kernels.iter().map(move |kernel| (types, kernel)));
            kernels.map(move |(types, (symbol, params))| ((portable(symbol), cc), (params, types)))
        }));
        let (mut forms, mut untyped) = (BTreeMap::<_, Vec<_>>::new(), BTreeSet::new());
        for (built @ Built { kernel, sizes, .. }, typed_on) in self.kernels() {
            let own = types.get(&(kernel.name().into(), typed_on));
            let params = own.and_then(|(own, types)| params(kernel, sizes, own, types));
            let is_only_a_size = |param: &Param| matches!(param.ty, CType::Bytes(_));
            if params.as_ref().map_or(!sizes.is_empty(), |all| all.iter().any(is_only_a_size)) {
                untyped.insert(kernel.short_name());
            }
            let structs = own.map_or(&[][..], |(_, types)| &types.structs);
            let assumptions = assumed::of(built, params.as_deref().unwrap_or_default(), structs);
            let params = params.map_or(format!("sizes = {sizes:?}"), |all| {
                format!("params = {}", rows(all.iter().map(row)))
            });
            forms.entry((kernel.name(), params)).or_default().push((built.cc, kernel, assumptions));
        }
        for ((symbol, params), on_targets) in forms {
            let names =
                [("name", Some(quoted(symbol))), ("cpp", on_targets[0].1.demangled().as_deref().map(quoted))];
            let shared = on_targets.iter().fold(on_targets[0].2.clone(), |shared, (.., own)| shared.and(own));
            let (names, shared) = (lines(&entries(names)), lines(&spelled::assumptions(&shared)));
            text += &format!("[[source.kernel]]\n{names}{params}\n{shared}");
            for (cc, kernel, _) in on_targets {
                let figures = lines(&spelled::figures(&kernel.compiled(cc))).trim_end().replace('\n', ", ");
                text += &format!("{} = {{ {figures} }}\n", cc_name("sm", cc));
            }
            text += "\n";
        }
        (text, untyped)
    }
}

fn lines(entries: &Entries) -> String {
    entries.iter().map(|(key, value)| format!("{key} = {value}\n")).collect()
}

fn row(Param { name, spelled, ty }: &Param) -> String {
    list([name, spelled, &ty.to_string()])
}

/// An array with a line for each element.
fn rows(rows: impl Iterator<Item = String>) -> String {
    match String::from_iter(rows.map(|row| format!("  {row},\n"))) {
        lines if lines.is_empty() => "[]".into(),
        lines => format!("[\n{lines}]"),
    }
}
