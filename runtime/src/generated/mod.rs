//! What only generated code uses.

pub(crate) mod exact;
pub(crate) mod load;
pub(crate) mod operand;
pub(crate) mod probe;
