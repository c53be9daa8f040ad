//! What a launch asks for: keys and their values, targets, and launch sites. Nothing here judges them.

mod case;
mod compiled;
mod key;
mod planned;
mod site;
mod spec;
mod target;
mod wanted;

// What later folders use.
pub use self::{case::*, compiled::*, key::*, planned::*, site::*, spec::*, target::*, wanted::*};
