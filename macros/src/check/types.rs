//! Compares one parameter of a signature with the kernel's own, by type and by name.

use crate::parse::shape::spelled;
use crate::parse::{At, Diagnostics, Kind, Param, letters, shape};
use crate::resolve::{Member, Typed};
use launch_config_arch::check::types::{Fit, Given, Taken, fit, sizes};
use launch_config_arch::check::{Level, Levels, Lint, Weight};
use syn::ext::IdentExt;
use syn::{Ident, Type};

pub struct Mismatch {
    /// `None` if the mistake is in the count of the parameters.
    pub index: Option<usize>,
    pub at: At,
    /// `None` for what is always an error.
    pub lint: Option<(Lint, Weight)>,
    pub message: String,
    /// The lines that follow any note about a family.
    pub help: String,
}

impl Mismatch {
    /// `note` says which member of a family has it.
    pub fn report(self, note: &str, levels: &Levels, out: &mut Diagnostics) {
        match (self.lint, self.message + note + &self.help) {
            (Some((lint, weight)), message) => out.weighed(levels, lint, weight, self.at, message),
            (None, message) => out.error(self.at, message),
        }
    }
}

/// A comparison of a type that only the compiler can classify.
pub struct TypeCheck {
    /// The type of a value, or of a buffer's elements.
    pub ty: Type,
    pub is_buffer: bool,
    pub taken: Taken,
    pub at: At,
    pub message: String,
    pub help: String,
}

fn both_sides(index: usize, param: &Param, typed: &Typed) -> String {
    format!("parameter {} is `{}`, but the kernel takes {}", index + 1, spelled(&param.ty), typed.shown())
}

/// An `Err` is a check that is left to the compiler.
pub fn compare(index: usize, param: &Param, typed: &Typed) -> Result<Option<Mismatch>, Box<TypeCheck>> {
    let words = || (both_sides(index, param, typed), format!("\n  = help: write {}", typed.advice("")));
    let classify = |ty: &Type, is_buffer| {
        shape::of(ty).ok_or_else(|| {
            let (message, help) = words();
            Box::new(TypeCheck { ty: ty.clone(), is_buffer, taken: typed.taken, at: param.at, message, help })
        })
    };
    let given = match (&param.kind, typed.taken) {
        (Kind::Value(ty), _) => Given::Value(classify(ty, false)?),
        (Kind::Buffer { element, .. }, Taken::Pointer(_)) => Given::Buffer(classify(element, true)?),
        // Where the kernel takes no pointer, a buffer's elements make no difference.
        _ => Given::RawPointer,
    };
    let lint = match fit(given, typed.taken) {
        Fit::Yes => return Ok(None),
        Fit::OtherSign => Some((Lint::ArgSign, Weight::Usual)),
        Fit::OtherKind => Some((Lint::ArgType, Weight::Usual)),
        Fit::OtherSize => None,
    };
    let (mut message, help) = words();
    message += sizes(given, typed.taken).as_str();
    Ok(Some(Mismatch { index: Some(index), at: param.at, lint, message, help }))
}

pub fn mutability(index: usize, param: &Param, typed: &Typed) -> Option<Mismatch> {
    let Kind::Buffer { element, is_mut: false, .. } = &param.kind else { return None };
    let (verb, other_way) = match typed.is_stored {
        true => ("writes", ""),
        false => ("may write", ", or make the kernel's pointer `const`"),
    };
    let note = format!("\n  = note: it {verb} there, and streams are ordered for a write only by `&mut`");
    (typed.is_writable || typed.is_stored).then(|| Mismatch {
        index: Some(index),
        at: param.at,
        lint: Some((Lint::ArgMut, Weight::wrong_if(typed.is_stored))),
        message: both_sides(index, param, typed) + &note,
        help: format!("\n  = help: write `&mut [{}]`{other_way}", spelled(element)),
    })
}

/// Whether a Rust name is the kernel's own, apart from case and underscores.
pub fn is_named(name: &Ident, typed: &Typed) -> bool {
    letters(&name.unraw().to_string()) == letters(&typed.name)
}

/// For each name that the kernel has at another position, that position.
pub fn homes(names: &[Option<&Ident>], typed: &[Typed]) -> Vec<Option<usize>> {
    let has = |index: usize, place: usize| names[index].is_some_and(|name| is_named(name, &typed[place]));
    let moved = Vec::from_iter((0..typed.len()).filter(|&index| !has(index, index)));
    let home = |index| moved.iter().copied().find(|&place| moved.contains(&index) && has(index, place));
    (0..typed.len()).map(home).collect()
}

/// Finds the first swap. A single name at another's position may be chance, so it counts only if the displaced name
/// has moved too.
pub fn first_swap(homes: &[Option<usize>]) -> Option<(usize, usize)> {
    (0..homes.len()).find_map(|index| Some((index, homes[index].filter(|&home| homes[home].is_some())?)))
}

/// The words for a swap. `what` is an argument or a parameter, and `start` the number of the first in `typed`.
pub fn swapped(what: &str, start: usize, own: &str, typed: &[Typed], index: usize, home: usize) -> String {
    let [(here, theirs), (there, moved)] = [index, home].map(|at| (start + at, &typed[at].declared));
    format!(
        "{what} {here} is `{own}`, but the kernel takes `{theirs}` there, and `{moved}` as {what} {there}"
    )
}

pub fn their_order(typed: &[Typed]) -> String {
    let names = typed.iter().map(|typed| if typed.name.is_empty() { "_" } else { &typed.name });
    format!("\n  = help: the kernel's order is `{}`", Vec::from_iter(names).join(", "))
}

/// The note with all of a kernel's parameters.
pub fn all_of(member: &Member) -> String {
    let declared = Vec::from_iter(member.params().iter().map(|param| &*param.declared));
    format!("\n  = note: it takes `({})`", declared.join(", "))
}

/// Finds parameters that bear the kernel's own names in each other's places. Returns those that an error covers.
pub fn order(params: &[Param], typed: &[Typed], levels: &Levels, found: &mut Vec<Mismatch>) -> Vec<usize> {
    let homes = homes(&Vec::from_iter(params.iter().map(|param| Some(&param.name))), typed);
    let Some((index, home)) = first_swap(&homes) else { return Vec::new() };
    let Param { name, ty, .. } = &params[index];
    found.push(Mismatch {
        index: Some(index),
        at: name.span().into(),
        lint: Some((Lint::ArgOrder, Weight::Usual)),
        message: swapped("parameter", 1, &format!("{name}: {}", spelled(ty)), typed, index, home),
        help: their_order(typed),
    });
    let is_an_error = levels.of(Lint::ArgOrder, Weight::Usual) == Level::Deny;
    (0..params.len()).filter(|&index| is_an_error && homes[index].is_some()).collect()
}
