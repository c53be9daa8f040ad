//! Turns what the compiler made of a source into the tables of a lock.

use super::settings::Options;
use super::source::{END, HEADER, VERSION, hash_options};
use crate::c_type::Param;
use crate::debug_info::DebugInfo;
use crate::{Error, Kernel, cubin, ptx, text};
use launch_config_arch::Cc;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use toml_writer::{ToTomlValue, TomlStringBuilder};

/// The kernels of a source on one target.
#[derive(Debug)]
pub struct Build {
    pub cc: Cc,
    kernels: Vec<Kernel>,
}

impl Build {
    /// The machine code has the figures. Only the PTX that it was made from tells what else a launch needs.
    pub fn new(cubin: &[u8], ptx: &[u8]) -> Result<Build, Error> {
        let ((cc, mut kernels), in_ptx) =
            (cubin::read(cubin)?, ptx::read(text::decode(ptx).trim_end_matches('\0'))?.1);
        let in_ptx = HashMap::<_, _>::from_iter(in_ptx.iter().map(|kernel| (kernel.name(), kernel)));
        for kernel in &mut kernels {
            if let Some(in_ptx) = in_ptx.get(kernel.name()) {
                (kernel.has_extern_smem, kernel.syncs_grid) = (in_ptx.has_extern_smem, in_ptx.syncs_grid);
            }
        }
        Ok(Build { cc, kernels })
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
    /// The source and its headers, each with its hash.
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
    fn kernels(&self) -> impl Iterator<Item = (Cc, &Kernel, Cc)> {
        let all =
            || self.builds.iter().flat_map(|build| build.kernels.iter().map(|kernel| (build.cc, kernel)));
        let form = |kernel: &Kernel| (portable(kernel.name()), kernel.param_sizes.clone());
        let newest = HashMap::<_, _>::from_iter(all().map(|(cc, kernel)| (form(kernel), cc)));
        all().map(move |(cc, kernel)| {
            (cc, kernel, if self.types.contains_key(&cc) { cc } else { newest[&form(kernel)] })
        })
    }

    pub fn tables(&self) -> String {
        let ccs = Vec::from_iter(self.options.ccs.iter().map(|cc| quoted(&cc.to_string()))).join(", ");
        let mut text = format!(
            "[[source]]\npath = {}\ncompiler = {}\ncc = [{ccs}]\nsettings = {}\nfiles = {}\n\n",
            quoted(self.path),
            quoted(self.compiler),
            quoted(&hash_options(self.options)),
            rows(self.files.iter().map(|(path, hash)| format!("{}, {}", quoted(path), quoted(hash)))),
        );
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
        let mut forms = BTreeMap::<_, Vec<_>>::new();
        for (cc, kernel, typed_on) in self.kernels() {
            let symbol = portable(kernel.name());
            let params = params(
                types.get(&(symbol.clone(), typed_on)).copied(),
                kernel.param_sizes().unwrap_or_default(),
            );
            forms.entry((symbol, params)).or_default().push((cc, kernel));
        }
        for ((symbol, params), on_targets) in forms {
            text += &format!("[[source.kernel]]\nname = {}\n{params}\n", quoted(&symbol));
            text.extend(on_targets.iter().map(|(cc, kernel)| {
                format!("sm_{} = {{ {} }}\n", cc.to_string().replace('.', ""), figures(kernel))
            }));
            text += "\n";
        }
        text
    }
}

/// The machine code has the last word on sizes. A type that disagrees with it is recorded by its size.
fn params(types: Option<&Vec<Param>>, sizes: &[u32]) -> String {
    let Some(types) = types.filter(|types| types.len() == sizes.len()) else {
        return format!("sizes = {sizes:?}");
    };
    let sized = |(param, &size): (&Param, _)| match param.ty.size() == size {
        true => row(param),
        false => row(&Param { ty: crate::c_type::CType::Bytes(size), ..param.clone() }),
    };
    format!("params = {}", rows(types.iter().zip(sizes).map(sized)))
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
    text
}

/// nvcc names an anonymous namespace after hashes of the source's absolute path. They are zeroed, so that a lock
/// is the same in every folder.
fn portable(symbol: &str) -> String {
    let Some((before, after)) = symbol.split_once("_GLOBAL__N__").or(symbol.split_once("_INTERNAL_")) else {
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
