//! The GPUs that an attribute names: by `cc`, else by `gpu`, else by the environment.

use super::num::Entry;
use super::string;
use crate::parse::{At, Attr, Diagnostics, elements, ident, literal};
use launch_config_arch::Cc;
use launch_config_arch::check::number::UNKNOWN;
use launch_config_arch::check::{CC_VARIABLE, Key, Problem, Target, Wanted};
use proc_macro2::Span;
use syn::{Expr, Lit};

const EXPECTED: &str =
    "`cc` takes a compute capability such as `\"8.6\"`, a list of them, or `env!(\"NAME\")`";

/// Empty where a kernel's file is to give the targets. The SMs of a `gpu` are added to `entries`.
pub fn resolve(attr: &Attr, entries: &mut Vec<Entry>, out: &mut Diagnostics) -> Vec<Target> {
    let mut lists = Vec::new();
    attr.value("cc").into_iter().for_each(|cc| read_lists(cc, &mut lists, out));
    let gpu = attr
        .value("gpu")
        .and_then(|gpu| string::read(gpu, "`gpu` takes one product name, such as `\"RTX 4090\"`", out));
    let sms = entries.iter().find(|entry| entry.key == Key::Sms);
    let sms = sms.and_then(|entry| Some(entry.nums.first()?.number()));
    let is_given = ["cc", "gpu", "from"].into_iter().any(|name| attr.get(name).is_some());
    let variable = (!is_given).then(|| std::env::var_os(CC_VARIABLE)).flatten().unwrap_or_default();
    // With an error in the attribute, a misspelt key may be the one that was meant to give the targets.
    if !is_given && variable.is_empty() && !attr.is_broken {
        let help = format!("write `cc = \"8.6\"` or `gpu = \"RTX 4090\"`, or set `{CC_VARIABLE}`");
        out.error(Span::call_site(), format_args!("no GPU to check against; {help}"));
    }

    let at = |name| attr.value(name).map_or(Span::call_site().into(), At::of);
    let wanted = Wanted {
        cc: &Vec::from_iter(lists.iter().map(|(list, _)| list.as_str())),
        gpu: gpu.as_deref(),
        sms: sms.filter(|&sms| sms != UNKNOWN),
        needs_sms: entries.iter().any(|entry| entry.key.needs_sms()),
        variable: &variable.to_string_lossy(),
    };
    let mut ccs = Vec::new();
    let gpu_sms = wanted.resolve(&mut ccs, &mut |problem, message| {
        let at = match problem {
            Problem::CcItem(index) => lists[index].1,
            Problem::Cc => at("cc"),
            Problem::Gpu => at("gpu"),
            Problem::Sms => at("sms"),
            Problem::Variable => Span::call_site().into(),
        };
        out.error(at, message);
    });
    if let (None, Some(sms)) = (sms, gpu_sms) {
        entries.push(Entry::known(Key::Sms, at("gpu"), sms.into()));
    }
    ccs.into_iter().map(Target::new).collect()
}

/// Adds each item of `cc` as a string.
fn read_lists(expr: &Expr, lists: &mut Vec<(String, At)>, out: &mut Diagnostics) {
    let list = match (elements(expr), literal(expr), ident(expr)) {
        (Some(elements), ..) if !elements.is_empty() => {
            return elements.into_iter().for_each(|cc| read_lists(cc, lists, out));
        }
        (Some(_), ..) => Some(String::new()),
        (_, Some(Lit::Int(int)), _) => Some(int.to_string()),
        (_, Some(Lit::Float(float)), _) => Some(float.to_string()),
        (.., Some(name)) if Cc::parse(&name.to_string()).is_some() => Some(name.to_string()),
        _ => string::read(expr, EXPECTED, out),
    };
    lists.extend(list.map(|list| (list, At::of(expr))));
}
