//! What a rule gives.

use super::fault::Fault;
use crate::plan::TargetSet;

/// A fault, with the targets that have it.
#[derive(Clone, Copy, Debug)]
pub struct Hit {
    pub fault: Fault,
    pub targets: TargetSet,
}

impl Hit {
    pub const fn everywhere(fault: Option<Fault>) -> Option<Hit> {
        Some(Hit { fault: some!(fault), targets: TargetSet::ALL })
    }

    /// `hit` with the fault of one more target. The worse of the two faults is kept.
    #[cold]
    pub const fn and(hit: Option<Hit>, fault: Fault, target: usize) -> Hit {
        let worst = or!(hit, Hit { fault, targets: TargetSet::NONE });
        let is_worse = fault.details().overshoot > worst.fault.details().overshoot;
        Hit { fault: if is_worse { fault } else { worst.fault }, targets: worst.targets.with(target) }
    }
}

/// Asks each target for its fault.
macro_rules! on_each_target {
    ($targets:expr, |$target:ident| $fault:expr) => {{
        let mut hit = None;
        each!((index, $target) in $targets => {
            if let Some(fault) = $fault {
                hit = Some(Hit::and(hit, fault, index));
            }
        });
        hit
    }};
}
