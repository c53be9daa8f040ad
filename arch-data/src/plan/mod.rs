//! What a launch asks for: keys and their values, targets, and launch sites. Nothing here judges them.

mod assumed;
pub mod case;
mod compiled;
mod extent;
mod key;
mod planned;
pub mod site;
mod spec;
mod target;
mod unknown_cc;
pub mod wanted;

// What later folders use.
pub use assumed::{BlockUse, FEWEST_FAST_THREADS, Overrun, Share, SmemNeed};
pub use case::{Case, Usage};
pub use compiled::Compiled;
pub use extent::Extent;
pub use key::{Form, Key};
pub use planned::{Planned, SAFE_THREADS};
pub use site::{Field, Place};
pub use spec::{Entry, Spec};
pub use target::Target;
