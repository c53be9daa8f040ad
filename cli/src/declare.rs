//! `declare`: a signature for each kernel of a source, and its structs, laid out as rustfmt would.

mod names;
mod structs;

use crate::Answer;
use crate::attribute::Attribute;
use crate::package::{Manifest, Package};
use crate::summary::unreadable;
use launch_config_arch::Cc;
use launch_config_arch::check::types::Kind;
use launch_config_arch::check::{DEFAULT_SMEM, Dims, Key, Level, Lint, Target, volume};
use launch_config_kernel_info::internal::{CType, Param};
use launch_config_kernel_info::{Error, Kernel, KernelFile};
use names::{Names, attribute};
use serde_json::json;
use std::collections::BTreeMap;
use std::path::Path;

/// rustfmt's default.
const MAX_WIDTH: usize = 100;

pub fn run(manifest: &Manifest, path: &Path) -> Result<Answer, String> {
    let (package, lock, indexes) = crate::locked::find(manifest, path)?;
    let (mut items, mut names) = (vec!["use launch_config::launch_config;\n".to_owned()], Names::default());
    for source in indexes.into_iter().map(|index| &lock.sources()[index]) {
        let read =
            KernelFile::of_lock(&lock, &[source], None).and_then(|file| Ok((file, lock.structs(source)?)));
        let (file, structs) = read.map_err(|error| unreadable(&package.lock_path(), error))?;

        let from = format!("from = {:?}", source.path);
        let mut printer = Printer { package: &package, file: &file, from, names, structs: BTreeMap::new() };
        printer.structs = structs
            .iter()
            .map(|record| (record.name.clone(), printer.names.of_struct(&record.name)))
            .collect();
        items.extend(structs.iter().map(|record| {
            structs::declaration(record, &structs, &printer.from, &|ty| printer.named(ty, false))
        }));
        for symbol in file.symbols().map_err(|error| error.to_string())? {
            items.push(printer.signature(symbol, &source.ccs).map_err(|error| error.to_string())?);
        }
        names = printer.names;
    }
    let text = items.join("\n");
    Ok(Answer { json: json!({ "code": text }), text, passes: true })
}

struct Printer<'a> {
    package: &'a Package,
    file: &'a KernelFile,
    from: String,
    names: Names,
    /// The Rust name of each struct.
    structs: BTreeMap<String, String>,
}

impl Printer<'_> {
    fn signature(&mut self, symbol: &str, ccs: &[Cc]) -> Result<String, Error> {
        let found = self.file.find_for(symbol, &[])?;
        let Some(&(Target { cc, .. }, kernel)) = found.last() else { return Ok(String::new()) };
        let (function, targets) = (
            self.names.of_kernel(&kernel.short_name()),
            Vec::from_iter(found.iter().map(|&(target, _)| target)),
        );

        let mut keys = vec![self.from.clone()];
        let finds_it = |name: &String| self.file.find(name, cc).is_ok_and(|found| found.name() == symbol);
        let name = [Some(kernel.short_name()), kernel.demangled()]
            .into_iter()
            .flatten()
            .find(finds_it)
            .unwrap_or(symbol.into());
        keys.extend((name != function.trim_start_matches("r#")).then(|| format!("name = {name:?}")));
        let own_ccs = Vec::from_iter(targets.iter().map(|target| target.cc.to_string()));
        keys.extend((own_ccs.len() < ccs.len()).then(|| format!("cc = {:?}", own_ccs.join(" "))));
        let remarks = add_what_it_needs(targets, &mut keys);

        let (start, params) = (format!("pub unsafe fn {function}("), self.params(kernel));
        let signature = match format!("{start}{});", params.join(", ")) {
            line if line.chars().count() <= MAX_WIDTH || params.is_empty() => line,
            _ => format!(
                "{start}\n{});",
                String::from_iter(params.iter().map(|param| format!("    {param},\n")))
            ),
        };
        Ok(format!("{remarks}{}\n{signature}\n", attribute(&keys)))
    }

    fn params(&self, kernel: &Kernel) -> Vec<String> {
        // PTX gives only sizes.
        let by_size = |&size: &u32| Param {
            name: String::new(),
            spelled: String::new(),
            ty: CType::number(Kind::Unsigned, size),
        };
        let params = kernel.params().map_or_else(
            || kernel.param_sizes().unwrap_or_default().iter().map(by_size).collect(),
            Vec::from,
        );
        let names = names::of_members(params.iter().map(|param| param.name.as_str()), "arg");
        let declared = |(name, param): (String, &Param)| {
            format!("{name}: {}", param.ty.rust_param(&|ty, by_value| self.named(ty, by_value)))
        };
        names.into_iter().zip(&params).map(declared).collect()
    }

    /// A small float gets its own type only where the package can name that, and cudarc can pass it.
    fn named(&self, ty: &CType, is_passed: bool) -> Option<String> {
        if let CType::Struct(name, _) = ty {
            return self.structs.get(name).cloned();
        }
        let path = ty.small_float()?;
        let (krate, feature) = if path.starts_with("half") { ("half", "f16") } else { ("float8", "f8") };
        let dependency = |name| {
            self.package
                .dependencies
                .iter()
                .find(|each| each.name == name && each.rename.is_none() && !each.optional)
        };
        let can_pass =
            || dependency("cudarc").is_some_and(|cudarc| cudarc.features.iter().any(|each| each == feature));
        (dependency(krate).is_some() && (!is_passed || can_pass())).then(|| path.into())
    }
}

/// Adds the keys without which the attribute would object. Returns comments on those that are a guess.
fn add_what_it_needs(targets: Vec<Target>, keys: &mut Vec<String>) -> String {
    let (all, mut remarks) =
        (Vec::from_iter(targets.iter().filter_map(|target| target.compiled)), String::new());
    let mut attribute = Attribute {
        targets,
        entries: Vec::new(),
        levels: Vec::new(),
        cap: Level::Deny,
        strings: Vec::new(),
        implies_sms: false,
    };
    if all.iter().any(|compiled| compiled.has_extern_smem) {
        let room = DEFAULT_SMEM
            .saturating_sub(all.iter().map(|compiled| compiled.static_smem).max().unwrap_or(0))
            .max(1);
        remarks +=
            "// The kernel uses `extern __shared__` memory. Write the bytes that it needs as `smem`.\n";
        keys.push(format!("smem = ..={room}"));
        attribute.entries.push((Key::SmemRange, vec![0, room.into()]));
    }
    if all.iter().any(|compiled| compiled.syncs_grid) {
        keys.push("cooperative".into());
        attribute.entries.push((Key::Cooperative, vec![1]));
    }
    if all.iter().any(|compiled| compiled.needs_cluster && compiled.required_cluster.is_none()) {
        let [x, y, z] = attribute.with_review(|review| review.case.planned().block());
        remarks += "// The kernel runs in clusters. Write their size as `cluster`.\n";
        keys.extend([format!("block = {}", Dims([x, y, z])), "cluster = 1".into()]);
        attribute.entries.extend([(Key::Block, vec![x.into(), y.into(), z.into()]), (Key::Cluster, vec![1])]);
    }
    attribute.with_review(|review| {
        let (verdict, plan) = (review.verdict(), review.case.planned());
        let (low, others): (Vec<_>, Vec<_>) = verdict
            .findings()
            .iter()
            .filter_map(|finding| finding.lint)
            .partition(|&lint| lint == Lint::LowOccupancy);
        let threads = volume(plan.block());
        keys.extend(
            low.first().map(|_| format!("min_occupancy = {}", plan.worst(threads, 0).1.percent().floor())),
        );
        keys.extend(others.iter().map(|lint| format!("allow({})", lint.name())));
    });
    remarks
}
