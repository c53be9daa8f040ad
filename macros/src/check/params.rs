//! Checks a signature's parameters against each kernel's own, and against the limit on their size.

use super::notes;
use super::types::{self, Mismatch, TypeCheck};
use crate::parse::shape::spelled;
use crate::parse::{At, Diagnostics, Kernel, Param, peeled_type};
use crate::resolve::{Around, Member, Setup};
use launch_config_arch::check::params;
use syn::Type;

/// A check that the compiler must finish, since only it knows a type that is not a number.
pub enum DeferredParam {
    Type(Box<TypeCheck>),
    /// All parameters together must fit.
    Total,
}

pub fn check(
    kernel: &Kernel,
    setup: &Setup,
    listed: &[Vec<(String, Type)>],
    around: &Around,
    out: &mut Diagnostics,
) -> Vec<DeferredParam> {
    let (members, name_at) = (setup.members(), At::from(kernel.ident.span()));
    // In a family, a generic type stands for another type in each member. It is then left to `bind`.
    let taken = |member: &Member, index: usize| member.params().get(index).map(|typed| typed.taken);
    let varies = |index| members.iter().any(|member| taken(member, index) != taken(&members[0], index));
    // `found` has each mistake once, with the first kernel that has it and the number of kernels that do.
    let (mut found, mut deferred) = (Vec::<(&Member, Mismatch, usize)>::new(), Vec::new());
    for member in members {
        let types = listed.get(member.asked).map_or(&[][..], Vec::as_slice);
        let params = Vec::from_iter(kernel.params.iter().map(|param| param.with(types)));
        let skips = |index: usize| around.is_generic(&params[index].ty) && varies(index);
        let (mismatches, open) = against(&params, member, name_at, &skips, setup);
        for mismatch in mismatches {
            let is_alike = |other: &Mismatch| (other.index, other.lint) == (mismatch.index, mismatch.lint);
            match found.iter_mut().find(|(_, other, _)| is_alike(other)) {
                Some((_, _, count)) => *count += 1,
                None => found.push((member, mismatch, 1)),
            }
        }
        for (index, mut check) in open {
            if let (DeferredParam::Type(check), [_, _, ..]) = (&mut check, members) {
                check.message +=
                    &format!("\n  = note: this is `{}`, one of {} kernels", member.name, members.len());
            }
            let key = (index, spelled(&params[index].ty), taken(member, index));
            if deferred.iter().all(|(other, _)| *other != key) {
                deferred.push((key, check));
            }
        }
    }
    let has_wrong_count = found.iter().any(|(_, mismatch, _)| mismatch.index.is_none());
    found.retain(|(_, mismatch, _)| !has_wrong_count || mismatch.index.is_none());
    for (member, mismatch, count) in found {
        mismatch.report(&notes::member(member, count, members.len()), &setup.levels, out);
    }
    if has_wrong_count {
        return Vec::new();
    }
    let mut deferred = Vec::from_iter(deferred.into_iter().map(|(_, check)| check));
    match kernel.params.iter().map(Param::known_layout).collect::<Option<Vec<_>>>() {
        Some(layouts) => params::total_fault(&setup.targets, &layouts)
            .into_iter()
            .for_each(|fault| out.error(name_at, fault)),
        // The kernel has compiled, so parameters of its own sizes are within the limit.
        None if members.iter().any(|member| member.params.is_some()) => {}
        None => deferred.push(DeferredParam::Total),
    }
    deferred
}

/// What is wrong with the parameters for one kernel, and what only the compiler can tell, by the parameter's index.
fn against(
    params: &[Param],
    member: &Member,
    name_at: At,
    skips: &dyn Fn(usize) -> bool,
    setup: &Setup,
) -> (Vec<Mismatch>, Vec<(usize, DeferredParam)>) {
    let (mut mismatches, mut deferred) = (Vec::new(), Vec::new());
    let Some(all) = &member.params else { return (mismatches, deferred) };
    if let Some(fault) = params::count_fault(params.len(), all.len()) {
        let (message, help) = (fault.to_string(), types::all_of(member));
        return (vec![Mismatch { index: None, at: name_at, lint: None, message, help }], deferred);
    }
    let misplaced = types::order(params, all, &setup.levels, &mut mismatches);
    for (index, param) in params.iter().enumerate().filter(|(index, _)| !misplaced.contains(index)) {
        mismatches.extend(types::mutability(index, param, &all[index]));
        match types::compare(index, param, &all[index]) {
            _ if skips(index) => {}
            Ok(mismatch) => mismatches.extend(mismatch),
            Err(check) => deferred.push((index, DeferredParam::Type(check))),
        }
    }
    (mismatches, deferred)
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
