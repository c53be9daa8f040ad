//! The GPUs to check against: from `cc`, else `gpu`, else the kernel's file, else the environment.

use super::{Entry, Setup, Subject, string};
use crate::attr::Attr;
use crate::output::{At, Output};
use crate::step::{elements, peeled};
use launch_config_arch::check::number::UNKNOWN;
use launch_config_arch::check::{Key, Target, gpu_conflict};
use launch_config_arch::{Cc, Gpu};
use proc_macro2::Span;
use syn::{Expr, Lit};

const VARIABLE: &str = "LAUNCH_CONFIG_CC";
const EXPECTED: &str =
    "`cc` takes a compute capability such as `\"8.6\"`, a list of them, or `env!(\"NAME\")`";

impl Setup {
    pub(super) fn find_targets(&mut self, attr: &Attr, subject: &Subject<'_>, out: &mut Output) {
        let errors = out.errors;
        if let Some(cc) = attr.value("cc") {
            self.add_written(cc, out);
        }
        if let Some(gpu) = attr.value("gpu") {
            self.add_gpu(gpu, attr, out);
        }
        let is_written = attr.get("cc").or(attr.get("gpu")).is_some();
        if let Some(path) = attr.value("from") {
            if !is_written || !self.targets.is_empty() {
                self.read_file(path, attr, subject, out);
            }
        } else if !is_written && attr.get("from").is_none() {
            match std::env::var_os(VARIABLE).filter(|list| !list.is_empty()) {
                Some(list) => self.add_list(&list.to_string_lossy(), Span::call_site().into(), &format!("in `{VARIABLE}`: "), out),
                // A misspelt key may have been the one that was meant to give them.
                None if attr.is_broken => {}
                None => out.error(Span::call_site(), format_args!("no GPU to check against; write `cc = \"8.6\"` or `gpu = \"RTX 4090\"`, or set `{VARIABLE}`")),
            }
        }
        if out.errors > errors {
            self.targets.clear();
        }
    }

    fn add_written(&mut self, expr: &Expr, out: &mut Output) {
        let at = At::of(expr);
        let list = match (elements(expr), peeled(expr)) {
            (Some(elements), _) if !elements.is_empty() => {
                return elements.into_iter().for_each(|cc| self.add_written(cc, out));
            }
            (Some(_), _) => Some(String::new()),
            (_, Expr::Lit(syn::ExprLit { lit: Lit::Int(int), .. })) => Some(int.to_string()),
            (_, Expr::Lit(syn::ExprLit { lit: Lit::Float(float), .. })) => Some(float.to_string()),
            (_, Expr::Path(path))
                if path.path.get_ident().is_some_and(|name| Cc::parse(&name.to_string()).is_some()) =>
            {
                path.path.get_ident().map(ToString::to_string)
            }
            _ => string::read(expr, EXPECTED, out),
        };
        list.into_iter().for_each(|list| self.add_list(&list, at, "", out));
    }

    fn add_list(&mut self, list: &str, at: At, origin: &str, out: &mut Output) {
        let mut targets = Target::parse_list(list).peekable();
        if targets.peek().is_none() {
            out.error(at, format_args!("{origin}the list of compute capabilities is empty"));
        }
        for target in targets {
            match target {
                Ok(target) if self.targets.contains(&target) => {}
                Ok(target) => self.targets.push(target),
                Err(unknown) => out.error(at, format_args!("{origin}{unknown}")),
            }
        }
    }

    fn add_gpu(&mut self, expr: &Expr, attr: &Attr, out: &mut Output) {
        let at = At::of(expr);
        let Some(name) = string::read(expr, "`gpu` takes one product name, such as `\"RTX 4090\"`", out)
        else {
            return;
        };
        let gpu = match Gpu::find(&name) {
            Ok(gpu) => gpu,
            Err(unknown) => return out.error(at, unknown),
        };
        let sms = self.entry(Key::Sms).and_then(|entry| entry.nums().first()).map(|num| num.number());
        if let Some((key, message)) = gpu_conflict(gpu, &self.targets, sms.filter(|&sms| sms != UNKNOWN)) {
            out.error(attr.value(key.name()).map_or(at, At::of), message);
        }
        if sms.is_none() {
            self.entries.push(Entry::known(Key::Sms, at, gpu.sms().into()));
        }
        if attr.get("cc").is_none() {
            self.targets.push(Target::new(gpu.arch().cc()));
        }
    }

    #[cfg(not(feature = "from-file"))]
    fn read_file(&mut self, path: &Expr, _: &Attr, _: &Subject<'_>, out: &mut Output) {
        out.error(At::of(path), "`from` needs the `from-file` feature of launch-config");
    }
}
