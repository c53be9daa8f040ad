//! From tokens to a model that keeps their spans. Nothing here looks beyond the tokens that it is given.

mod argument;
pub mod arms;
mod attr;
mod call;
mod diagnostics;
pub mod keys;
pub mod shape;
mod signature;
pub mod step;
mod syntax;
pub mod tokens;

// What later folders use.
pub use argument::{Argument, Part, written_type};
pub use attr::{Attr, Setting, each_name, name_list, type_list};
pub use call::{Call, FORM};
pub use diagnostics::{At, Diagnostic, Diagnostics, Input, how_to_allow, with_how_to_allow};
pub use signature::{Kernel, Kind, Param};
pub use step::{IntType, Step, is_comparison, step};
pub(crate) use syntax::only_expressions;
pub use syntax::{
    Node, binders, elements, ident, initializer, last_segment, literal, peeled, peeled_type, valueless,
};
pub use tokens::{conditions, idents, is_cfg, is_in_capitals, last_name, letters, mentions};
pub use tokens::{rebased, regrouped, replace_roots, roots, substituted, variables};
