//! Checks a signature's parameters against each kernel's own, and against the limit on their size.

use super::notes;
use super::types::{self, TypeCheck};
use crate::parse::shape::{self, spelled};
use crate::parse::{At, Diagnostics, Kernel, Kind, Param, peeled_type};
use crate::resolve::{Around, Member, Setup, Typed};
use launch_config_arch::check::types::{Fit, Given, Taken, fit, sizes};
use launch_config_arch::check::{Level, Lint, Weight, params};
use syn::Type;

/// What is wrong with one parameter, for one kernel.
struct Mismatch {
    at: At,
    /// `None` for what is always an error.
    lint: Option<Lint>,
    weight: Weight,
    message: String,
    /// The lines that follow any note about a family.
    help: String,
}

/// Returns the comparisons that are left to the compiler.
pub fn check(
    kernel: &Kernel,
    setup: &Setup,
    listed: &[Vec<(String, Type)>],
    around: &Around,
    out: &mut Diagnostics,
) -> Vec<TypeCheck> {
    let members = setup.members();
    let count = |member: &Member| params::count_fault(kernel.params.len(), member.params.as_ref()?.len());
    let miscounted = Vec::from_iter(members.iter().filter_map(|member| Some((member, count(member)?))));
    if let Some((member, fault)) = miscounted.first() {
        let note = notes::member(member, miscounted.len(), members.len());
        out.error(kernel.ident.span(), format_args!("{fault}{note}{}", types::all_of(member)));
        return Vec::new();
    }
    let taken = |member: &Member, index: usize| member.params().get(index).map(|typed| typed.taken);
    let varies = |index| members.windows(2).any(|pair| taken(&pair[0], index) != taken(&pair[1], index));
    let varies = Vec::from_iter((0..kernel.params.len()).map(varies));
    let (mut found, mut deferred) = (Vec::new(), Vec::new());
    for member in members {
        let (types, all) = (listed.get(member.asked).map_or(&[][..], Vec::as_slice), member.params());
        let params = Vec::from_iter(kernel.params.iter().map(|param| param.with(types)));
        let homes = types::homes(&Vec::from_iter(params.iter().map(|param| Some(&param.name))), all);
        let swap = types::first_swap(&homes);
        found.extend(swap.map(|(index, home)| (index, member, order(&params[index], all, index, home))));
        // An error about the order covers each parameter that has moved.
        let is_refused = swap.is_some() && setup.levels.of(Lint::ArgOrder, Weight::Usual) == Level::Deny;
        for index in (0..all.len()).filter(|&index| !is_refused || homes[index].is_none()) {
            let (param, typed) = (&params[index], &all[index]);
            found.extend(mutability(index, param, typed).map(|mismatch| (index, member, mismatch)));
            // In a family, a generic type may stand for another type in each member. It is then left to `bind`.
            match compare(index, param, typed) {
                _ if varies[index] && around.is_generic(&param.ty) => {}
                Ok(mismatch) => found.extend(mismatch.map(|mismatch| (index, member, mismatch))),
                Err(check) => deferred.push(((index, spelled(&param.ty), typed.taken), member, check)),
            }
        }
    }
    // Each mistake is reported once, for the first kernel that has it.
    while !found.is_empty() {
        let (index, member, Mismatch { at, lint, weight, message, help }) = found.remove(0);
        let alike = found.extract_if(.., |(at, _, own)| (*at, own.lint, own.weight) == (index, lint, weight));
        let message = message + &notes::member(member, alike.count() + 1, members.len()) + &help;
        match lint {
            Some(lint) => out.weighed(&setup.levels, lint, weight, at, message),
            None => out.error(at, message),
        }
    }
    let mut checks = Vec::new();
    while !deferred.is_empty() {
        let (key, member, mut check) = deferred.remove(0);
        deferred.retain(|other| other.0 != key);
        if members.len() > 1 {
            check.message +=
                &format!("\n  = note: this is `{}`, one of {} kernels", member.name, members.len());
        }
        checks.push(*check);
    }
    checks
}

/// Checks the size of all parameters together. Returns whether that is left to the compiler.
pub fn total(kernel: &Kernel, setup: &Setup, out: &mut Diagnostics) -> bool {
    let Some(layouts) = kernel.params.iter().map(Param::known_layout).collect::<Option<Vec<_>>>() else {
        // The kernel has compiled, so parameters of its own sizes are within the limit.
        return setup.members().iter().all(|member| member.params.is_none());
    };
    if let Some(fault) = params::total_fault(&setup.targets, &layouts) {
        out.error(kernel.ident.span(), fault);
    }
    false
}

fn both_sides(index: usize, param: &Param, typed: &Typed) -> String {
    format!("parameter {} is `{}`, but the kernel takes {}", index + 1, spelled(&param.ty), typed.shown())
}

/// An `Err` is a check that is left to the compiler.
fn compare(index: usize, param: &Param, typed: &Typed) -> Result<Option<Mismatch>, Box<TypeCheck>> {
    let (at, taken) = (param.at, typed.taken);
    let (message, help) =
        (both_sides(index, param, typed), format!("\n  = help: write {}", typed.advice("")));
    let (ty, is_buffer, misfits): (_, _, &[Fit]) = match (&param.kind, taken) {
        (Kind::Value(ty), _) => (Some(ty), false, &[Fit::OtherSize, Fit::OtherKind, Fit::OtherSign]),
        // A buffer is always one pointer, and the sign of its elements does not count.
        (Kind::Buffer { element, .. }, Taken::Pointer(_)) => (Some(element), true, &[Fit::OtherKind]),
        // Where the kernel takes no pointer, a buffer's elements make no difference.
        _ => (None, false, &[]),
    };
    let given = match ty.map(|ty| shape::of(ty).ok_or(ty)) {
        Some(Err(ty)) => {
            return Err(TypeCheck { ty: ty.clone(), is_buffer, taken, misfits, at, message, help }.into());
        }
        Some(Ok(element)) if is_buffer => Given::Buffer(element),
        Some(Ok(value)) => Given::Value(value),
        None => Given::RawPointer,
    };
    let (fit, message) = (fit(given, taken), message + sizes(given, taken).as_str());
    let (lint, weight) = (types::lint_of(fit), Weight::Usual);
    Ok((fit != Fit::Yes).then_some(Mismatch { at, lint, weight, message, help }))
}

fn mutability(index: usize, param: &Param, typed: &Typed) -> Option<Mismatch> {
    let Kind::Buffer { element, is_mut: false, .. } = &param.kind else { return None };
    let (verb, other_way) = match typed.is_stored {
        true => ("writes", ""),
        false => ("may write", ", or make the kernel's pointer `const`"),
    };
    let note = format!("\n  = note: it {verb} there, and streams are ordered for a write only by `&mut`");
    let message = both_sides(index, param, typed) + &note;
    let help = format!("\n  = help: write `&mut [{}]`{other_way}", spelled(element));
    let (at, lint, weight) = (param.at, Some(Lint::ArgMut), Weight::wrong_if(typed.is_stored));
    (typed.is_writable || typed.is_stored).then_some(Mismatch { at, lint, weight, message, help })
}

/// The parameter at `index` has the name that the kernel gives the one at `home`.
fn order(Param { name, ty, .. }: &Param, all: &[Typed], index: usize, home: usize) -> Mismatch {
    let message = types::swapped("parameter", 1, &format!("{name}: {}", spelled(ty)), all, index, home);
    let (at, help) = (name.span().into(), types::their_order(all));
    Mismatch { at, lint: Some(Lint::ArgOrder), weight: Weight::Usual, message, help }
}

/// For each entry of a list in `name`, the type that it gives each generic parameter.
pub fn listed_types(kernel: &Kernel, setup: &Setup, out: &mut Diagnostics) -> Vec<Vec<(String, Type)>> {
    let generics = Vec::from_iter(kernel.generics.type_params().map(|param| param.ident.to_string()));
    let mut seen = Vec::new();
    let mut entry = |(ty, _): &(Type, _)| {
        let types = match (peeled_type(ty), generics.len()) {
            (Type::Tuple(tuple), 2..) => tuple.elems.iter().cloned().collect(),
            _ => vec![ty.clone()],
        };
        let fault = match generics.len() {
            0 => "a name for each type needs a generic signature, as in `fn add<T: DeviceRepr>(…)`".into(),
            count if count != types.len() => {
                format!("the signature has {count} generic types, so write a tuple of {count}")
            }
            _ if seen.contains(&spelled(ty)) => format!("`{}` is listed twice", spelled(ty)),
            _ => {
                seen.push(spelled(ty));
                return generics.iter().cloned().zip(types).collect();
            }
        };
        out.error(At::of(ty), fault);
        Vec::new()
    };
    setup.name.list.iter().map(&mut entry).collect()
}
