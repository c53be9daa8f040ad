//! What signatures, argument lists and structs share when they are compared with a kernel, by type and by name.

use crate::parse::{At, letters};
use crate::resolve::{Member, Typed};
use launch_config_arch::check::Lint;
use launch_config_arch::check::types::{Fit, Taken};
use syn::ext::IdentExt;
use syn::{Ident, Type};

/// A comparison for the compiler to make, since only it can classify the type.
pub struct TypeCheck {
    /// The type of a value, or of a buffer's elements.
    pub ty: Type,
    pub is_buffer: bool,
    pub taken: Taken,
    /// The outcomes to report.
    pub misfits: &'static [Fit],
    pub at: At,
    pub message: String,
    pub help: String,
}

/// `None` for a size, which is always an error.
pub fn lint_of(misfit: Fit) -> Option<Lint> {
    match misfit {
        Fit::OtherSign => Some(Lint::ArgSign),
        Fit::OtherKind => Some(Lint::ArgType),
        Fit::Yes | Fit::OtherSize => None,
    }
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
