//! What `const fn` lacks: loops, text, and arithmetic that cannot panic. Nothing here knows about GPUs.

#[macro_use]
mod const_macros;

mod dims;
mod message;
pub mod number;
pub mod pattern;
pub mod similar;
pub mod text;

// What later folders use.
pub use self::{dims::*, message::*, text::*};
