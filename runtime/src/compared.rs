//! One side of a comparison in `requires`.

use launch_config_arch::check::number::{Number, is_marker};
use std::cmp::Ordering;
use std::fmt;

/// After a division by zero, no comparison with it holds: not even `!=`.
#[doc(hidden)]
pub struct Compared(pub Number);

impl PartialOrd for Compared {
    #[inline]
    fn partial_cmp(&self, other: &Compared) -> Option<Ordering> {
        (!is_marker(self.0) && !is_marker(other.0)).then(|| self.0.cmp(&other.0))
    }
}

#[allow(clippy::partialeq_ne_impl)]
impl PartialEq for Compared {
    #[inline]
    fn eq(&self, other: &Compared) -> bool {
        self.partial_cmp(other).is_some_and(Ordering::is_eq)
    }

    #[inline]
    fn ne(&self, other: &Compared) -> bool {
        self.partial_cmp(other).is_some_and(Ordering::is_ne)
    }
}

impl fmt::Debug for Compared {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if is_marker(self.0) { f.write_str("undefined") } else { self.0.fmt(f) }
    }
}
