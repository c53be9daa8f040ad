//! `diff`: what has changed for each kernel between two files, and whether that is for the worse.

use crate::answer::Answer;
use crate::style::{ERROR, cell, paint};
use crate::summary::{Summary, open, printable, unreadable};
use launch_config_arch::check::Dims;
use launch_config_kernel_info::internal::{CType, Param};
use serde_json::{Value, json};
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

pub fn run(old: &Path, new: &Path, as_markdown: bool) -> Result<Answer, String> {
    let files = [open(old)?, open(new)?];
    let old = Summary::all(&files[0]).map_err(|error| unreadable(old, error))?;
    let new = Summary::all(&files[1]).map_err(|error| unreadable(new, error))?;
    let changes = compare(&old, &new);
    let passes = changes.iter().all(|change| change.regressions.is_empty());
    let text = match changes.as_slice() {
        [] => "No kernel has changed.\n".into(),
        changes if as_markdown => markdown(changes),
        changes => changes.iter().map(Change::line).collect(),
    };
    let json = json!({ "passes": passes, "changes": Vec::from_iter(changes.iter().map(Change::json)) });
    Ok(Answer { text, json, passes })
}

pub struct Change<'a> {
    row: &'a Summary<'a>,
    /// "added", "removed" or "changed".
    status: &'static str,
    /// Each figure that differs, with its old and its new value.
    figures: Vec<(&'static str, String, String)>,
    regressions: Vec<&'static str>,
}

pub fn compare<'a>(old: &'a [Summary<'a>], new: &'a [Summary<'a>]) -> Vec<Change<'a>> {
    // A kernel is told from others by as little as will do, so that it is still paired with its old self after it
    // has moved to another source, or a new parameter has changed its symbol.
    let mut sides = [old, new].map(Vec::from_iter);
    let keys: [fn(&Summary<'_>) -> String; 3] = [
        |row| format!("{}\0{:?}", row.kernel.name(), row.image.source()),
        |row| row.kernel.name().into(),
        |row| row.kernel.short_name(),
    ];
    let mut changes = Vec::new();
    for key in keys {
        let mut groups = BTreeMap::<_, [Vec<_>; 2]>::new();
        for (side, rows) in sides.iter_mut().enumerate() {
            rows.drain(..)
                .for_each(|row| groups.entry((key(row), row.image.to_string())).or_default()[side].push(row));
        }
        for [old, new] in groups.into_values() {
            if old.len() == new.len() {
                changes.extend(old.into_iter().zip(new).filter_map(|(old, new)| changed(old, new)));
            } else {
                sides[0].extend(old);
                sides[1].extend(new);
            }
        }
    }
    for (rows, status) in sides.into_iter().zip(["removed", "added"]) {
        let change = |row| Change { row, status, figures: Vec::new(), regressions: Vec::new() };
        changes.extend(rows.into_iter().map(change));
    }
    changes.sort_by_cached_key(|it| (it.regressions.is_empty(), &it.row.name, it.row.image.to_string()));
    changes
}

/// Each figure in its parts, of which most have one. A figure that the file does not tell has none.
fn figures(row: &Summary<'_>) -> Vec<(&'static str, Vec<String>)> {
    let (kernel, compiled) = (row.kernel, row.kernel.compiled(row.image.cc()));
    let number = |number: Option<u32>| number.map(|number| number.to_string());
    let yes_or_no = |flag: bool| String::from(if flag { "yes" } else { "no" });
    let types = |params: &[Param]| Vec::from_iter(params.iter().map(|param| plain(&param.ty))).join(", ");
    let in_lock = |flag| row.image.source().map(|_| yes_or_no(flag));
    let single = [
        ("regs", number(kernel.regs())),
        ("smem", number(Some(kernel.static_smem()))),
        ("barriers", number(kernel.barriers())),
        ("stack", number(kernel.stack_bytes())),
        ("spills", kernel.spills().map(yes_or_no)),
        ("occupancy", row.best.map(|(_, occupancy)| format!("{}%", occupancy.printed()))),
        // A log tells neither parameters nor launch bounds.
        ("largest_block", kernel.param_sizes().and_then(|_| number(row.largest_block))),
        ("required_block", kernel.param_sizes().map(|_| cell(kernel.required_block().map(Dims)))),
        ("cluster", kernel.param_sizes().map(|_| cell(kernel.required_cluster().map(Dims)))),
        ("extern_smem", in_lock(compiled.has_extern_smem)),
        ("syncs_grid", in_lock(compiled.syncs_grid)),
        ("param_sizes", kernel.param_sizes().map(|sizes| format!("{sizes:?}"))),
        ("signature", kernel.signature()),
        ("param_types", kernel.params().map(types)),
    ];
    let many = [("structs", struct_parts(row)), ("assumptions", row.assumed())];
    single.into_iter().map(|(name, figure)| (name, Vec::from_iter(figure))).chain(many).collect()
}

/// A type as a lock of any version spells it.
fn plain(ty: &CType) -> String {
    let mut ty = ty.clone();
    ty.replace_long(&CType::Number);
    if let CType::Pointer { align, .. } = &mut ty {
        *align = 1;
    }
    ty.to_string()
}

/// The size and each field of the structs that the kernel takes or points to, at any depth.
fn struct_parts(row: &Summary<'_>) -> Vec<String> {
    let mut types = Vec::from_iter(row.kernel.params().unwrap_or_default().iter().map(|param| &param.ty));
    let (mut parts, mut seen) = (Vec::new(), BTreeSet::new());
    while let Some(ty) = types.pop() {
        let CType::Struct(name, size) = ty.innermost() else { continue };
        let record = row.image.structs().iter().find(|record| record.name == *name);
        if seen.insert(name) {
            parts.push(format!("{name} of {size} bytes"));
            for (offset, field) in record.iter().flat_map(|record| &record.fields) {
                parts.push(format!("{name}.{}: {} at {offset}", field.name, plain(&field.ty)));
                types.push(&field.ty);
            }
        }
    }
    parts
}

fn changed<'a>(old: &Summary<'_>, new: &'a Summary<'a>) -> Option<Change<'a>> {
    let only_in = |own: &[String], other: &[String]| {
        let parts = Vec::from_iter(own.iter().filter(|part| !other.contains(part)).cloned());
        if parts.is_empty() { "-".into() } else { parts.join("; ") }
    };
    let pairs = figures(old).into_iter().zip(figures(new));
    let known = pairs.filter(|((_, old), (_, new))| !old.is_empty() && !new.is_empty());
    let parts = known.map(|((name, old), (_, new))| (name, only_in(&old, &new), only_in(&new, &old)));
    let mut figures = Vec::from_iter(parts.filter(|(_, old, new)| old != new));
    let names = BTreeSet::from_iter(figures.iter().map(|(name, ..)| *name));
    // Of the three figures about the parameters, the first that has changed says enough.
    let about_params = ["signature", "param_types", "param_sizes"];
    let first = about_params.into_iter().find(|name| names.contains(name));
    figures.retain(|(name, ..)| !about_params.contains(name) || Some(*name) == first);
    let percent = |row: &Summary<'_>| row.best.map(|(_, occupancy)| occupancy.percent());
    let regressions = [
        (names.contains("occupancy") && percent(new) < percent(old), "lost occupancy"),
        (names.contains("largest_block") && new.largest_block < old.largest_block, "fits a smaller block"),
        (names.contains("spills") && new.kernel.spills() == Some(true), "began to spill"),
    ];
    let regressions = regressions.into_iter().filter_map(|(holds, words)| holds.then_some(words)).collect();
    (!figures.is_empty()).then_some(Change { row: new, status: "changed", figures, regressions })
}

impl Change<'_> {
    fn details(&self, show: fn(&str) -> String) -> String {
        let figures =
            self.figures.iter().map(|(name, old, new)| (name.replace('_', " "), show(old), show(new)));
        let figures = Vec::from_iter(figures.map(|(name, old, new)| format!("{name} {old} → {new}")));
        if figures.is_empty() { self.status.into() } else { figures.join(", ") }
    }

    pub fn line(&self) -> String {
        let verdict = match self.regressions.as_slice() {
            [] => String::new(),
            all => format!(" {}", paint(ERROR, format_args!("({})", all.join(", ")))),
        };
        let (kernel, target) = (printable(&self.row.label()), self.row.image);
        format!("{kernel} on {target}: {}{verdict}\n", self.details(printable))
    }

    pub fn json(&self) -> Value {
        let figures = self.figures.iter().map(|(name, old, new)| (*name, json!({ "old": old, "new": new })));
        let (kernel, target, figures) =
            (&self.row.name, self.row.image.to_string(), Value::from_iter(figures));
        json!({ "kernel": kernel, "source": self.row.image.source(), "target": target, "status": self.status, "figures": figures, "regressions": self.regressions })
    }
}

fn markdown(changes: &[Change<'_>]) -> String {
    /// In a code span only a backtick means something, and in a table a `|` does.
    fn code(text: &str) -> String {
        format!("`{}`", printable(text).replace('`', "'").replace('\\', "\u{fffd}").replace('|', "\\|"))
    }
    let row = |change: &Change<'_>| {
        let bold = if change.regressions.is_empty() { "" } else { "**" };
        let (kernel, target, worse) =
            (code(&change.row.label()), change.row.image, change.regressions.join(", "));
        format!("| {kernel} | {target} | {} | {bold}{worse}{bold} |\n", change.details(code))
    };
    let rows = String::from_iter(changes.iter().map(row));
    format!("| kernel | target | change | worse |\n|---|---|---|---|\n{rows}")
}
