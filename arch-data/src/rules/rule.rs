//! What rules and lints are made of.

use crate::model::cc::Cc;
use crate::model::limits::Axis;
use crate::plan::case::Token;
use crate::plan::key::Key;
use crate::plan::target::{Target, TargetSet};

/// Something that a rule or a lint has found.
#[derive(Clone, Copy, Debug)]
pub struct Hit<T> {
    pub what: T,
    /// The targets that it holds for. Empty where targets play no part.
    pub targets: TargetSet,
    /// What the user should change.
    pub token: Token,
}

impl<T: Copy> Hit<T> {
    /// Something that does not depend on the target.
    pub const fn at(token: Token, what: T) -> Option<Hit<T>> {
        Some(Hit { what, targets: TargetSet::NONE, token })
    }

    /// A fault that every target has.
    pub const fn everywhere(targets: &[Target], what: Option<T>) -> Option<Hit<T>> {
        Some(Hit { what: some!(what), targets: TargetSet::all(targets), token: Token::Targets })
    }

    pub const fn blame(hit: Option<Hit<T>>, token: Token) -> Option<Hit<T>> {
        Some(Hit { token, ..some!(hit) })
    }
}

/// Asks each target for its fault. The `Hit` has the worst of them.
macro_rules! on_each_target {
    ($targets:expr, |$target:ident| $fault:expr) => {{
        use $crate::plan::{case::Token, target::TargetSet};
        let mut hit = None;
        each!((index, $target) in $targets => {
            if let Some(what) = $fault {
                let worst = or!(hit, Hit { what, targets: TargetSet::NONE, token: Token::Targets });
                let is_worse = what.details().overshoot > worst.what.details().overshoot;
                let what = if is_worse { what } else { worst.what };
                hit = Some(Hit { what, targets: worst.targets.with(index), ..worst });
            }
        });
        hit
    }};
}

/// A kind of change that may remove a finding. The judge works out its numbers, and offers it only if it works.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Remedy {
    /// The power of two with the best occupancy.
    BestBlock,
    /// The same, with a word on the largest block that fits.
    SmallerBlock,
    /// `SmallerBlock`, but only where the shared memory grows with the block.
    SmallerBlockForSmem,
    /// The block rounded up to whole warps.
    WholeWarps,
    /// The block that the kernel requires.
    KernelsBlock([u32; 3]),
    /// The block that the attribute has.
    PlansBlock([u32; 3]),
    /// Compiling the kernel with fewer registers.
    FewerRegs,
    /// The largest value of the blamed token that passes.
    Lower,
    /// A larger carveout, or else less shared memory.
    LessSmem,
    /// A value of the blamed token that gives the block this many dynamic bytes.
    MoreSmem(u64),
    Set(Key, [u32; 3]),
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

/// What the judge needs to know about a fault or a lint, beyond its words.
#[derive(Clone, Copy, Debug)]
pub struct Details {
    /// How far past its limit it is. Of several failing targets, the worst is shown.
    pub overshoot: u64,
    /// The axis to blame, where it is only one.
    pub axis: Option<usize>,
    /// The target that its words name.
    pub cc: Option<Cc>,
    /// The likeliest first.
    pub remedies: [Option<Remedy>; 4],
    /// Help that has no numbers in it.
    pub advice: Option<&'static str>,
    /// A fault is always an error, so only a lint sets this.
    pub weight: Weight,
}

impl Details {
    pub const NONE: Details = Details {
        overshoot: 0,
        axis: None,
        cc: None,
        remedies: [None; 4],
        advice: None,
        weight: Weight::Usual,
    };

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

    pub const fn advice(self, advice: &'static str) -> Details {
        Details { advice: Some(advice), ..self }
    }
}

/// Declares the faults of one subject, each as `Name { fields } => (its words);`.
///
/// Each also becomes a variant of the runtime's `Error`, with these docs. For that, this defines a macro that
/// adds the faults to the list of `with_faults!`. A macro can only write a `$` that it is given, hence `$d`.
macro_rules! faults {
    ($d:tt $subject:ident, $macro:ident; $(
        $(#[$doc:meta])* $name:ident { $($(#[$field_doc:meta])* $field:ident: $type:ty,)* } => ($($words:expr),+);
    )*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum $subject {
            $($name { $($field: $type),* }),*
        }

        impl $subject {
            /// The first line of its message: the same at compile time, at run time and in the command.
            #[allow(unused_variables)]
            pub(crate) const fn describe(&self, text: &mut $crate::util::text::Text) {
                match *self {
                    $($subject::$name { $($field),* } => say!(text, $($words),+),)*
                }
            }
        }

        #[doc(hidden)]
        #[macro_export]
        macro_rules! $macro {
            ($d ($d so_far:tt)*) => {
                $crate::with_faults! {
                    $d ($d so_far)* $($(#[$doc])* $name { $($(#[$field_doc])* $field: $type,)* })*
                }
            };
        }
    };
}
