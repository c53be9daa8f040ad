//! What nearly every lint is written with.

pub use crate::plan::case::{Case, Token};
pub use crate::plan::compiled::Compiled;
pub use crate::plan::key::Key;
pub use crate::plan::site::Field;
pub use crate::plan::target::TargetSet;
pub use crate::rules::details::{Details, Remedy, Weight};
pub use crate::util::dims::volume;
pub use crate::util::message::Message;
pub(crate) use crate::util::text::Count;
