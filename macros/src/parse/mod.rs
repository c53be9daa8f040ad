//! From tokens to a model that keeps their spans. Nothing here looks beyond the tokens that it is given.

mod argument;
pub mod arms;
mod attr;
mod call;
mod diagnostics;
pub mod keys;
pub mod node;
pub mod pattern;
mod peel;
pub mod primitive;
pub mod shape;
mod signature;
pub mod step;
pub mod tokens;

// What later folders use.
pub use argument::{Argument, Part, written_type};
pub use attr::{Attr, Setting, each_name, name_list, type_list};
pub use call::{Call, FORM};
pub use diagnostics::{At, Diagnostic, Diagnostics, Input, how_to_allow, with_how_to_allow};
pub(crate) use node::{Node, initializer, only_expressions, valueless};
pub use peel::{elements, ident, last_segment, literal, peeled, peeled_type};
pub use signature::{Kernel, Kind, Param};
pub use step::{IntType, Step, is_comparison, step};
pub use tokens::{conditions, idents, is_cfg, is_in_capitals, last_name, letters, mentions};
pub use tokens::{rebased, regrouped, replace_roots, roots, substituted, variables};
