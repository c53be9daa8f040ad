//! Turns what the compiler made of a source into the tables of a lock.

use super::params::params;
use super::settings::{Options, Ptx};
use super::source::{END, HEADER, Skipped, VERSION};
use crate::assumptions::read::{Reading, read_assumptions};
use crate::c_type::{CType, Param};
use crate::debug_info::DebugInfo;
use crate::kernel::own_name;
use crate::{Error, Kernel, cubin, ptx, text};
use launch_config_arch::Cc;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use toml_writer::{ToTomlValue, TomlStringBuilder};

/// The kernels of a source on one target.
#[derive(Debug)]
pub struct Build {
    pub cc: Cc,
    /// The target of the PTX that it was assembled from.
    pub ptx_cc: Cc,
    kernels: Vec<(Kernel, Reading)>,
}

impl Build {
    /// A build for each cubin. The machine code has the figures, and the PTX that it was made from tells what else
    /// a launch needs.
    pub fn each(cubins: &[Vec<u8>], ptx: &[u8]) -> Result<Vec<Build>, Error> {
        let ptx = text::decode(ptx);
        let ptx = ptx.trim_end_matches('\0');
        let ((ptx_cc, in_ptx), readings) = (ptx::read(ptx)?, read_assumptions(ptx));
        let in_ptx = HashMap::<_, _>::from_iter(in_ptx.iter().map(|kernel| (kernel.name(), kernel)));
        let with_reading = |mut kernel: Kernel| {
            if let Some(in_ptx) = in_ptx.get(kernel.name()) {
                (kernel.has_extern_smem, kernel.syncs_grid) = (in_ptx.has_extern_smem, in_ptx.syncs_grid);
            }
            let reading = readings.get(kernel.name()).cloned().unwrap_or_default();
            (Kernel { name: portable(kernel.name()), waits: reading.waits, ..kernel }, reading)
        };
        let build = |(cc, kernels): (Cc, Vec<Kernel>)| Build {
            cc,
            ptx_cc,
            kernels: kernels.into_iter().map(with_reading).collect(),
        };
        cubins.iter().map(|cubin| cubin::read(cubin).map(build)).collect()
    }

    pub fn is_empty(&self) -> bool {
        self.kernels.is_empty()
    }
}

/// All that is known about one source.
#[derive(Debug)]
pub struct Prepared<'a> {
    pub path: &'a str,
    pub compiler: &'a str,
    pub options: &'a Options,
    pub is_included: bool,
    pub skipped: Option<Skipped>,
    /// The source, its prelude and its headers, each with its hash.
    pub files: BTreeMap<String, String>,
    /// In the order of the targets.
    pub builds: Vec<Build>,
    /// From the builds with debug information.
    pub types: BTreeMap<Cc, DebugInfo>,
}

/// A whole lock, from the tables of its sources in the order of their paths.
pub fn lock_text(sources: &[String]) -> String {
    format!("{HEADER} Commit it, and do not edit it.\nversion = {VERSION}\n\n{}{END}\n", sources.concat())
}

impl Prepared<'_> {
    /// The targets that need a build with debug information, beside those that have had one. A kernel has the types
    /// of the newest target where its parameters have the same sizes, unless its own target has been built too.
    pub fn untyped_targets(&self) -> BTreeSet<Cc> {
        BTreeSet::from_iter(
            self.kernels().map(|(.., typed_on)| typed_on).filter(|cc| !self.types.contains_key(cc)),
        )
    }

    /// Each kernel on each target, with the target to take its types from.
    fn kernels(&self) -> impl Iterator<Item = (Cc, &(Kernel, Reading), Cc)> {
        let all =
            || self.builds.iter().flat_map(|build| build.kernels.iter().map(|kernel| (build.cc, kernel)));
        let newest = HashMap::<_, _>::from_iter(
            all().map(|(cc, (kernel, _))| ((kernel.name(), kernel.param_sizes()), cc)),
        );
        all().map(move |(cc, each @ (kernel, _))| {
            (
                cc,
                each,
                if self.types.contains_key(&cc) {
                    cc
                } else {
                    newest[&(kernel.name(), kernel.param_sizes())]
                },
            )
        })
    }

    /// Its tables, and the kernels that have a parameter of which only the size is known.
    pub fn tables(&self) -> (String, BTreeSet<String>) {
        let mut text = self.head();
        let structs = self.types.values().flat_map(|types| &types.structs);
        for record in BTreeMap::from_iter(structs.map(|record| (&record.name, record))).values() {
            let fields =
                rows(record.fields.iter().map(|(offset, field)| format!("{offset}, {}", row(field))));
            text += &format!(
                "[[source.struct]]\nname = {}\nsize = {}\nfields = {fields}\n\n",
                quoted(&record.name),
                record.size
            );
        }
        let types = HashMap::<_, _>::from_iter(self.types.iter().flat_map(|(&cc, types)| {
            types.kernels.iter().map(move |(symbol, params)| ((portable(symbol), cc), params))
        }));
        let (mut forms, mut untyped) = (BTreeMap::<_, Vec<_>>::new(), BTreeSet::new());
        for (cc, (kernel, reading), typed_on) in self.kernels() {
            let instances = || self.instances(kernel, typed_on);
            let params = types
                .get(&(kernel.name.clone(), typed_on))
                .and_then(|types| params(kernel, types, &instances));
            let sizes = kernel.param_sizes().unwrap_or_default();
            if params
                .as_ref()
                .map_or(!sizes.is_empty(), |all| all.iter().any(|param| matches!(param.ty, CType::Bytes(_))))
            {
                untyped.insert(kernel.short_name());
            }
            let structs = self.types.get(&typed_on).map_or(&[][..], |types| &types.structs);
            let assumptions = reading.named(params.as_deref().unwrap_or_default(), structs);
            let params = params.map_or(format!("sizes = {sizes:?}"), |params| {
                format!("params = {}", rows(params.iter().map(row)))
            });
            forms.entry((kernel.name(), params)).or_default().push((cc, kernel, assumptions));
        }
        for ((symbol, params), on_targets) in forms {
            text += &format!("[[source.kernel]]\nname = {}\n", quoted(symbol));
            text.extend(on_targets[0].1.demangled().map(|name| format!("cpp = {}\n", quoted(&name))));
            text += &format!("{params}\n");
            let shared = on_targets.iter().fold(on_targets[0].2.clone(), |shared, (.., own)| shared.and(own));
            text.extend(shared.entries().iter().map(|(key, value)| format!("{key} = {value}\n")));
            for (cc, kernel, _) in on_targets {
                text += &format!("sm_{} = {{ {} }}\n", cc.to_string().replace('.', ""), figures(kernel));
            }
            text += "\n";
        }
        (text, untyped)
    }

    fn head(&self) -> String {
        let list = |items: Vec<String>| {
            format!("[{}]", Vec::from_iter(items.iter().map(|item| quoted(item))).join(", "))
        };
        let has_one_ptx =
            matches!(self.options.ptx, Ptx::For(_) | Ptx::ForTheDefault) || self.path.ends_with(".ptx");
        let entries = [
            ("path", Some(quoted(self.path))),
            ("included", self.is_included.then(|| "true".into())),
            ("compiler", Some(quoted(self.compiler))),
            ("cc", Some(list(self.options.ccs.iter().map(Cc::to_string).collect()))),
            (
                "ptx",
                self.builds.first().filter(|_| has_one_ptx).map(|build| quoted(&build.ptx_cc.to_string())),
            ),
            ("settings", Some(quoted(&self.options.hash()))),
            ("skipped", self.skipped.as_ref().map(|skipped| quoted(&skipped.why))),
            ("kernels", self.skipped.as_ref().map(|skipped| list(skipped.kernels.clone()))),
            (
                "files",
                Some(rows(
                    self.files.iter().map(|(path, hash)| format!("{}, {}", quoted(path), quoted(hash))),
                )),
            ),
        ];
        let lines = entries.into_iter().filter_map(|(key, value)| Some(format!("{key} = {}\n", value?)));
        format!("[[source]]\n{}\n", String::from_iter(lines))
    }

    /// The parameters of each instance of the template that this kernel is one of.
    fn instances(&self, kernel: &Kernel, cc: Cc) -> Vec<&[Param]> {
        let name = kernel.short_name();
        let (Some((template, _)), Some(types)) = (name.split_once('<'), self.types.get(&cc)) else {
            return Vec::new();
        };
        let own_name = own_name(template);
        let is_one = |symbol: &String| {
            symbol.contains(&own_name)
                && Kernel::named(symbol).short_name().split('<').next() == Some(template)
        };
        types
            .kernels
            .iter()
            .filter(|(symbol, _)| is_one(symbol))
            .map(|(_, params)| params.as_slice())
            .collect()
    }
}

/// What is 0 or false is left out.
fn figures(kernel: &Kernel) -> String {
    let numbers = [
        ("smem", Some(kernel.static_smem)),
        ("barriers", kernel.barriers),
        ("stack", kernel.stack_bytes),
        ("max_threads", kernel.max_threads),
        ("max_cluster", kernel.max_cluster),
    ];
    let dims = [("block", kernel.required_block), ("cluster", kernel.required_cluster)];
    let flags = [
        ("spills", kernel.spills == Some(true)),
        ("unlinked", kernel.is_unlinked),
        ("needs_cluster", kernel.needs_cluster),
        ("counts_clusters", kernel.counts_clusters),
        ("extern_smem", kernel.has_extern_smem),
        ("syncs_grid", kernel.syncs_grid),
    ];
    let mut text = format!("regs = {}", kernel.regs.unwrap_or(0));
    text.extend(
        numbers
            .iter()
            .filter_map(|(key, number)| Some(format!(", {key} = {}", number.filter(|&number| number > 0)?))),
    );
    text.extend(dims.iter().filter_map(|(key, dims)| Some(format!(", {key} = {:?}", (*dims)?))));
    text.extend(flags.iter().filter(|(_, is_set)| *is_set).map(|(key, _)| format!(", {key} = true")));
    text.extend(kernel.waits.map(|waits| format!(", waits = {waits}")));
    text
}

/// nvcc names an anonymous namespace, and with `-rdc` a `static` kernel, after hashes of the source's absolute path.
/// They are zeroed, so that a lock is the same in every folder.
fn portable(symbol: &str) -> String {
    let marks = ["__nv_static_", "_GLOBAL__N__", "_INTERNAL_"];
    let Some((before, after)) = marks.iter().find_map(|mark| symbol.split_once(mark)) else {
        return symbol.into();
    };
    let zeroed = |part: &str| match part.split_at_checked(8) {
        Some((hash, rest)) if hash.bytes().all(|byte| byte.is_ascii_hexdigit()) => format!("00000000{rest}"),
        _ => part.into(),
    };
    let mark = &symbol[before.len()..symbol.len() - after.len()];
    format!("{before}{mark}{}", Vec::from_iter(after.split('_').map(zeroed)).join("_"))
}

fn row(Param { name, spelled, ty }: &Param) -> String {
    [quoted(name), quoted(spelled), quoted(&ty.to_string())].join(", ")
}

/// An array of arrays, a line each.
fn rows(rows: impl Iterator<Item = String>) -> String {
    match String::from_iter(rows.map(|row| format!("  [{row}],\n"))) {
        lines if lines.is_empty() => "[]".into(),
        lines => format!("[\n{lines}]"),
    }
}

fn quoted(text: &str) -> String {
    TomlStringBuilder::new(text).as_basic().to_toml_value()
}
