//! The notes that say whose figures a message is about: which member's of a family, and which compiler's.

use crate::resolve::{Member, Setup};
use launch_config_arch::check::{Finding, Target, Verdict};

/// For a finding of the compiler's, whose numbers the macro does not know. Either may be empty.
pub fn about_the_kernel(setup: &Setup) -> [String; 2] {
    let regs = |member: &&Member| member.targets.iter().filter_map(|target| target.compiled?.regs).max();
    let all = setup.members();
    let family = all.iter().rev().max_by_key(regs).filter(|_| all.len() > 1).map(|hungriest| {
        let (count, name) = (all.len(), &hungriest.name);
        format!("these are the worst figures of {count} kernels, of which `{name}` has the most registers")
    });
    let compiler = setup.facts.as_ref().and_then(|facts| facts.compiler.as_ref()).filter(|_| !all.is_empty());
    [family, compiler.map(|compiler| format!("the figures are from {compiler}"))]
        .map(Option::unwrap_or_default)
}

/// Names the member that a finding about a whole family comes from. `judge` gives the verdict for one member.
pub fn worst_member(setup: &Setup, finding: &Finding, judge: &dyn Fn(&[Target]) -> Verdict) -> String {
    let all = setup.members();
    if all.len() < 2 || !finding.is_about_the_kernel() {
        return String::new();
    }
    let own_finding = |member: &Member| {
        let is_judged = |target: &&Target| setup.targets.iter().any(|judged| judged.cc == target.cc);
        let targets = Some(Vec::from_iter(member.targets.iter().filter(is_judged).copied()))
            .filter(|targets| !targets.is_empty())?;
        judge(&targets).findings().iter().find(|own| own.is_like(finding)).copied()
    };
    let failing = Vec::from_iter(all.iter().filter_map(|member| Some((member, own_finding(member)?))));
    let worst = failing.iter().find(|(_, own)| own.cause == finding.cause).or(failing.first());
    let none = format!("each of the {} kernels would pass alone, but no one block suits them all", all.len());
    worst.map_or(none, |(worst, _)| among(worst, failing.len(), all.len()))
}

/// Names one of `failing` members, and counts the rest.
fn among(worst: &Member, failing: usize, all: usize) -> String {
    match failing {
        ..=1 => format!("this is `{}`, the only one of the {all} kernels that fails", worst.name),
        _ => format!("this is `{}`, and {} more of the {all} kernels fail too", worst.name, failing - 1),
    }
}

/// The same as a line of a message. Empty unless there is a family.
pub fn member(worst: &Member, failing: usize, all: usize) -> String {
    if all > 1 { format!("\n  = note: {}", among(worst, failing, all)) } else { String::new() }
}
