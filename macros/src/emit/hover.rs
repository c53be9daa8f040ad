//! The docs that an editor shows for a launcher, a plan or a checked function.

use crate::resolve::{Entry, Setup, spec};
use launch_config_arch::check::{Dims, Key, Planned};
use proc_macro2::TokenStream;

/// The block, the occupancy on each target, how it was worked out and what was assumed.
pub fn report(setup: &Setup) -> String {
    let is_stale = setup.facts.as_ref().is_some_and(|facts| facts.is_stale);
    let stale = is_stale.then(|| "the lock is stale, so its figures are left out".into());
    let cases = setup.targeted_cases().into_iter().map(|case| of_entries(case, &case.entries));
    Vec::from_iter(stale.into_iter().chain(cases)).join("\n")
}

fn of_entries(setup: &Setup, entries: &[Entry]) -> String {
    if setup.targets.is_empty() {
        return "not checked: the attribute names no valid target".into();
    }
    let spec = spec(entries);
    if spec.knows_kernel() {
        return Planned::new(&setup.targets, spec).to_string();
    }
    let block = spec.dims(Key::Block).map(|block| format!("block {}, ", Dims(block)));
    let targets = Vec::from_iter(setup.targets.iter().map(|target| target.cc.to_string()));
    let mut text = format!("{}for cc {}", block.unwrap_or_default(), targets.join(", "));
    for entry in entries.iter().filter(|entry| entry.key != Key::Work && !spec.knows(entry.key)) {
        let reason = match entry.leaves().is_empty() {
            true => "decided at run time",
            false => "a named constant, which the compiler checks",
        };
        text += &format!("\n`{}` is {reason}", entry.key.name());
    }
    text + "\nso the occupancy cannot be shown here; a printed `Plan` has it"
}

/// The same for each distinct launch of a function, from the fields of its sites, and for its `PLAN`.
pub fn launches(setup: &Setup, sites: &[[Entry; 3]], shows_plan: bool) -> String {
    let mut reports = Vec::new();
    let replaced = [Key::Block, Key::BlockRange, Key::Smem, Key::SmemRange, Key::SmemPerThread];
    for [block, smem, _] in sites {
        for case in setup.targeted_cases() {
            let kept = case.entries.iter().filter(|entry| !replaced.contains(&entry.key)).cloned();
            let own = [(Key::Block, block), (Key::Smem, smem)].map(|(key, own)| Entry { key, ..own.clone() });
            let report = of_entries(case, &Vec::from_iter(kept.chain(own)));
            if !reports.contains(&report) {
                reports.push(report);
            }
        }
    }
    if shows_plan || reports.is_empty() {
        reports.push(format!("PLAN: {}", report(setup)));
    }
    reports.join("\n\n")
}

/// A doc attribute to follow the user's own.
pub fn docs(heading: &str, text: &str) -> TokenStream {
    let docs = format!("\n\n{heading}\n\n```text\n{text}\n```");
    quote::quote!(#[doc = #docs])
}
