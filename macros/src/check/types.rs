//! Compares one parameter of a signature with the kernel's own, by type and by name.

use crate::parse::diagnostics::{At, Diagnostics};
use crate::parse::shape::{self, spelled};
use crate::parse::signature::{Kind, Param};
use crate::resolve::facts::{Member, Typed};
use launch_config_arch::check::types::{Fit, Given, Shape, Taken, fit};
use launch_config_arch::check::{Level, Levels, Lint, Place};
use syn::Type;
use syn::ext::IdentExt;

pub struct Mismatch {
    /// `None` where it is about the count of the parameters.
    pub index: Option<usize>,
    pub at: At,
    /// `None` for what is always an error.
    pub lint: Option<Lint>,
    pub message: String,
    /// The lines that follow any note about a family.
    pub help: String,
}

impl Mismatch {
    pub fn report(self, levels: &Levels, out: &mut Diagnostics) {
        match (self.lint, self.message + &self.help) {
            (Some(lint), message) => out.lint(levels, lint, self.at, message),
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

/// What a kernel takes as its parameter of this index, as far as the file tells.
pub fn taken(member: &Member, index: usize) -> Option<Taken> {
    match &member.params {
        Some(params) => Some(params.get(index)?.taken),
        None => Some(Taken::Value(Shape::other(*member.param_sizes.as_ref()?.get(index)? as usize))),
    }
}

fn both_sides(index: usize, param: &Param, typed: &Typed) -> String {
    format!("parameter {} is `{}`, but the kernel takes `{}`", index + 1, spelled(&param.ty), typed.declared)
}

/// The error is the check to leave to the compiler.
pub fn compare(index: usize, param: &Param, typed: &Typed) -> Result<Option<Mismatch>, Box<TypeCheck>> {
    let words = || (both_sides(index, param, typed), format!("\n  = help: write `{}`", typed.rust));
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
        Fit::OtherSign => Some(Lint::ArgSign),
        Fit::OtherKind => Some(Lint::ArgType),
        Fit::OtherSize => None,
    };
    let (message, help) = words();
    Ok(Some(Mismatch { index: Some(index), at: param.at, lint, message, help }))
}

pub fn mutability(index: usize, param: &Param, typed: &Typed) -> Option<Mismatch> {
    let Kind::Buffer { element, is_mut: false, .. } = &param.kind else { return None };
    typed.is_writable.then(|| Mismatch {
        index: Some(index),
        at: param.at,
        lint: Some(Lint::ArgMut),
        message: both_sides(index, param, typed)
            + "\n  = note: it may write there, and streams are ordered for a write only by `&mut`",
        help: format!(
            "\n  = help: write `&mut [{}]`, or make the kernel's pointer `const`",
            spelled(element)
        ),
    })
}

/// Finds parameters that bear the kernel's own names in each other's places. Returns those that an error covers.
pub fn order(params: &[Param], typed: &[Typed], levels: &Levels, found: &mut Vec<Mismatch>) -> Vec<usize> {
    let is_named = |param: &Param, typed: &Typed| {
        let own = param.name.unraw().to_string();
        let letters = |name: &str| {
            Vec::from_iter(name.bytes().filter(|&byte| byte != b'_').map(|byte| byte.to_ascii_lowercase()))
        };
        own == typed.name || letters(&own) == letters(&typed.name)
    };
    let is_at_home = Vec::from_iter(params.iter().zip(typed).map(|(param, typed)| is_named(param, typed)));
    let home_of = |index: usize| {
        (0..typed.len()).find(|&other| {
            !is_at_home[index] && !is_at_home[other] && is_named(&params[index], &typed[other])
        })
    };
    // One name in another's place may be chance. It counts once the parameter that it displaces has moved too.
    let Some((index, home)) = (0..params.len())
        .find_map(|index| Some((index, home_of(index).filter(|&home| home_of(home).is_some())?)))
    else {
        return Vec::new();
    };
    let names =
        Vec::from_iter(typed.iter().map(|typed| if typed.name.is_empty() { "_" } else { &typed.name }));
    found.push(Mismatch {
        index: Some(index),
        at: params[index].name.span().into(),
        lint: Some(Lint::ArgOrder),
        message: format!(
            "parameter {} is `{}: {}`, but the kernel takes `{}` there, and `{}` as parameter {}",
            index + 1,
            params[index].name,
            spelled(&params[index].ty),
            typed[index].declared,
            typed[home].declared,
            home + 1
        ),
        help: format!("\n  = help: the kernel's order is `{}`", names.join(", ")),
    });
    let is_an_error = levels.of(Lint::ArgOrder, Place::Straight) == Level::Deny;
    (0..params.len()).filter(|&index| is_an_error && home_of(index).is_some()).collect()
}
