//! A `#[repr(C)]` struct stays as it is, and is compared with the kernel's.

use super::shared::Job;
use crate::check::record;
use crate::emit::types;
use crate::parse::At;
use crate::resolve::{from, setup};
use launch_config_arch::check::Lint;
use syn::ItemStruct;

pub fn expand(item: &ItemStruct, from: At, Job { context, mut found, shared }: Job<'_>) {
    let attr = &context.attr;
    for own in attr.settings.iter().filter(|own| own.depth == 0 && own.key.number.is_some()) {
        let name = own.key.name;
        found.error(own.span, format_args!("`{name}` is about a launch, and means nothing on a struct"));
    }
    let (lc, levels) = (attr.runtime(&mut found), setup::levels(attr, &mut found));
    let layout = from::layout(attr, &item.ident, &mut found);
    let stale = |(weight, why)| found.weighed(&levels, Lint::StaleLock, weight, from, why);
    let layout = layout.and_then(|layout| layout.map_err(stale).ok());
    let comparison = layout.as_ref().and_then(|layout| {
        let pairs = record::pairs(item, layout, &mut found)?;
        Some(types::record(&item.ident, pairs, layout.size as usize, &levels, &lc))
    });
    let mut checks = shared.checks(&context.conditions, found, &[]);
    checks.items.extend(comparison);
    shared.after.extend(checks.under(&context.conditions));
}
