//! What `prepare` says about the strings that it has left out of a lock.

use super::compile::A_TEMPLATE;
use super::strings;
use crate::package::Package;
use crate::style::and_more;
use launch_config_kernel_info::internal::{Piece, RustString};
use std::collections::{BTreeMap, BTreeSet};

/// The commonest reasons are enough to act on.
const MAX_LINES: usize = 3;

/// A few lines, however many sources there are. `reasons` has their paths by the reason.
pub fn summary(package: &Package, reasons: &BTreeMap<String, Vec<&str>>) -> String {
    let mut reasons = Vec::from_iter(reasons);
    reasons.sort_by_key(|(_, paths)| std::cmp::Reverse(paths.len()));
    let count = |reasons: &[(_, &Vec<_>)]| reasons.iter().map(|(_, paths)| paths.len()).sum::<usize>();
    let (shown, others) = reasons.split_at(reasons.len().min(MAX_LINES));
    let mut text = format!("the lock lacks the kernels of {} of the sources", count(&reasons));
    for (why, paths) in shown {
        text += &format!("\n  = note: skipped `{}`{}, since {why}", paths[0], and_more(paths.len()));
    }
    if !others.is_empty() {
        text += &format!("\n  = note: skipped {} more, for other reasons", count(others));
    }

    let files = package.files_of_kind("rs").unwrap_or_default();
    let constants = strings::constants(package, &files).unwrap_or_default();
    let mut suggested = BTreeSet::new();
    let suggestion = |(why, paths): &(&String, &Vec<&str>)| {
        let (name, _) = why.split_once("identifier \"")?.1.split_once("\" is undefined")?;
        let defining = constants.iter().filter(|(_, string)| defines(string, name));
        let defining = defining.map(|(file, it)| (it.has_a_kernel(), format!("{file}::{}", it.name)));
        let (_, constant) = defining.filter(|(_, path)| !paths.contains(&path.as_str())).min()?;
        let help = format!("if your program puts that first, add \"{constant}\" to `prelude`");
        suggested
            .insert(constant)
            .then(|| format!("\n  = help: `{name}` is defined in another string; {help}"))
    };
    text.extend(reasons.iter().filter_map(suggestion).take(MAX_LINES));
    if reasons.iter().any(|(why, _)| *why == A_TEMPLATE) {
        text += "\n  = help: text in which nothing is filled in at run time can move into a `const`";
    }
    text + "\n  = help: `--verbose` names each, with what the compiler printed"
}

/// Whether the first line that mentions `name` looks like its definition.
fn defines(string: &RustString, name: &str) -> bool {
    const MARKS: &str = "define typedef using struct class union enum constexpr __device__ __constant__";
    let texts = string.pieces.iter().map(|(Piece::Text(text, _) | Piece::File(text))| text);
    let mut lines =
        texts.flat_map(|text| text.lines()).map(|line| line.split("//").next().unwrap_or_default());
    let defined_in = |line: &str| {
        // What follows one of these signs is a use, as in `__device__ float f(Item x)`.
        let head = line.split(['(', '=']).next().unwrap_or_default();
        let words = |text| str::split(text, |sign: char| !sign.is_alphanumeric() && sign != '_');
        let is_marked =
            words(head).any(|word| MARKS.split(' ').any(|mark| mark == word)) || head.starts_with('}');
        words(line).any(|word| word == name).then(|| is_marked && words(head).any(|word| word == name))
    };
    lines.find_map(defined_in).unwrap_or(false)
}
