//! What the judge needs to know about a fault or a lint, beyond its words.

use crate::model::{Axis, Cc};
use crate::plan::Key;

/// A kind of change that may remove a finding. The judge works out its numbers, and offers it only if it works.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Remedy {
    /// The power of two with the best occupancy.
    BestBlock,
    /// The same, with a word on the largest block that fits.
    SmallerBlock,
    /// The block rounded up to whole warps.
    WholeWarps,
    /// Compiling the kernel with fewer registers.
    FewerRegs,
    /// The largest value of the blamed key that passes.
    Lower,
    /// A larger carveout, or else less shared memory.
    LessSmem,
    /// A value of the blamed key that gives the block this many dynamic bytes.
    MoreSmem(u64),
    /// The value that the kernel or the attribute asks of the blamed key.
    Set([u32; 3]),
    /// A flag, with the words that lead up to it.
    Add(Key, &'static str),
    /// A `min_occupancy` that the launch reaches, in thousandths of a percent.
    Accept(u32),
}

/// How much one finding of a lint weighs. `Levels` makes a level of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Weight {
    /// It is known to be wrong, so it is an error unless the user has written a level.
    Wrong,
    /// It has the lint's own level.
    Usual,
    /// It may be deliberate, so it is a warning unless the user has written a level.
    Mild,
    /// It rests on a guess, or the user cannot mend it, so it never fails a build.
    Hint,
}

impl Weight {
    pub const fn wrong_if(is_wrong: bool) -> Weight {
        if is_wrong { Weight::Wrong } else { Weight::Usual }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Details {
    /// What the user should change.
    pub key: Key,
    /// How far past its limit it is. Of several failing targets, the worst is shown.
    pub overshoot: u64,
    /// The axis to blame, where it is only one.
    pub axis: Option<usize>,
    /// The target that its words name.
    pub cc: Option<Cc>,
    /// The likeliest first.
    pub remedies: [Option<Remedy>; 3],
    /// `Remedy::Accept`, which goes before or after the others.
    pub accept: Option<Remedy>,
    /// A fault is always an error, so only a lint sets this.
    pub weight: Weight,
}

impl Details {
    pub const NONE: Details = Details {
        key: Key::Targets,
        overshoot: 0,
        axis: None,
        cc: None,
        remedies: [None; 3],
        accept: None,
        weight: Weight::Usual,
    };

    pub const fn at(key: Key) -> Details {
        Details { key, ..Details::NONE }
    }

    pub const fn over_by(self, overshoot: u64) -> Details {
        Details { overshoot, ..self }
    }

    pub const fn axis(self, axis: Axis) -> Details {
        Details { axis: Some(axis as usize), ..self }
    }

    pub const fn on(self, cc: Cc) -> Details {
        Details { cc: Some(cc), ..self }
    }

    pub const fn remedy(mut self, remedy: Remedy) -> Details {
        let mut free = 0;
        while self.remedies[free].is_some() {
            free += 1;
        }
        self.remedies[free] = Some(remedy);
        self
    }

    pub const fn weight(self, weight: Weight) -> Details {
        Details { weight, ..self }
    }
}
