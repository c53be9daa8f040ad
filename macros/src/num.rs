//! A number as the macro knows it: by its value, as code for the compiler to evaluate, or not at all.
//!
//! In that code `__lc` stands for the runtime's `__private` module.

use crate::output::At;
use launch_config_arch::check::number::{self, INVALID, Number, Op, UNKNOWN};
use proc_macro2::{Ident, Literal, Span, TokenStream};
use quote::quote;
use std::fmt::Debug;
use std::rc::Rc;

/// A `let` that uses another twice doubles the code, so there has to be an end.
const MAX_LEAVES: usize = 256;

#[derive(Clone)]
pub struct Num {
    /// Where it comes from, and so where to change it.
    pub at: At,
    pub source: Source,
}

#[derive(Clone)]
pub enum Source {
    Known(Number),
    Named(Rc<Named>),
    RunTime,
}

/// When the compiler evaluates code.
#[derive(Clone, Copy, PartialEq)]
pub enum Stage {
    /// In a `const` item, which `cargo check` evaluates but which sees no generic parameter.
    Early,
    /// In an inline `const` or an associated one.
    Late,
}

/// Code that depends on named constants.
#[derive(Clone)]
pub struct Named {
    pub late: TokenStream,
    /// `None` where a `const` item is sure not to see the value.
    pub early: Option<TokenStream>,
    /// Whether a `const` item may not see it.
    pub needs_late: bool,
    /// The names that it starts from, each with the scope in the function that declares it, or 0.
    pub roots: Vec<(String, usize)>,
    /// Whether it may be a `static mut` or a `LazyLock`, which the compiler cannot evaluate.
    pub may_be_static: bool,
}

impl Named {
    pub fn code(&self, stage: Stage) -> Option<&TokenStream> {
        if stage == Stage::Late { Some(&self.late) } else { self.early.as_ref() }
    }
}

impl Num {
    pub fn known(number: Number, at: At) -> Num {
        Num { at, source: Source::Known(number) }
    }

    pub fn run_time(at: At) -> Num {
        Num { at, source: Source::RunTime }
    }

    pub fn from_named(named: Named, at: At) -> Num {
        Num { at, source: Source::Named(Rc::new(named)) }
    }

    pub fn number(&self) -> Number {
        if let Source::Known(number) = self.source { number } else { UNKNOWN }
    }

    pub fn named(&self) -> Option<&Named> {
        if let Source::Named(named) = &self.source { Some(named) } else { None }
    }

    pub fn is_run_time(&self) -> bool {
        matches!(self.source, Source::RunTime)
    }

    pub fn apply(&self, op: Op, other: &Num, at: At) -> Num {
        let named = || [self, other].into_iter().filter_map(Num::named);
        let roots = Vec::from_iter(named().flat_map(|named| named.roots.clone()));
        if self.is_run_time() || other.is_run_time() || roots.len() > MAX_LEAVES {
            return Num::run_time(at);
        } else if named().next().is_none() {
            return Num::known(number::apply(op, self.number(), other.number()), at);
        }
        let code = |stage| applied(op, self.code(stage), other.code(stage));
        let named = Named {
            late: code(Stage::Late),
            early: named().all(|named| named.early.is_some()).then(|| code(Stage::Early)),
            needs_late: named().any(|named| named.needs_late),
            may_be_static: named().any(|named| named.may_be_static),
            roots,
        };
        Num::from_named(named, at)
    }

    /// An expression of type `i128`.
    pub fn code(&self, stage: Stage) -> TokenStream {
        match (self.named().and_then(|named| named.code(stage)), self.number()) {
            (Some(code), _) => code.clone(),
            (None, UNKNOWN) => quote!(__lc::UNKNOWN),
            (None, INVALID) => quote!(__lc::INVALID),
            (None, number) => {
                let (sign, digits) =
                    ((number < 0).then(|| quote!(-)), Literal::u128_unsuffixed(number.unsigned_abs()));
                quote!(#sign #digits)
            }
        }
    }
}

pub fn applied(op: Op, left: TokenStream, right: TokenStream) -> TokenStream {
    let op = variant(op);
    quote!(__lc::apply(__lc::Op::#op, #left, #right))
}

/// The name of a variant without fields.
pub fn variant(value: impl Debug) -> Ident {
    Ident::new(&format!("{value:?}"), Span::call_site())
}
