//! What a dry run has checked, what it has not, and why.

use super::fault::{Fault, Memory};
use std::fmt::{self, Display, Formatter};
use std::ops::Range;

/// The whole outcome of a dry run. Its `Display` has a line for each buffer and array, and leaves out the fault.
///
/// The [module's example](super) shows one.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Report {
    /// Why the launch is refused, if it is.
    pub fault: Option<Fault>,
    /// How many threads were run.
    pub threads: u64,
    /// One for each buffer that the kernel may use, and then for each shared array that it may write.
    pub reaches: Vec<Reach>,
    /// What was not checked, and belongs to no one buffer.
    pub doubts: Vec<Doubt>,
}

/// How far a launch reaches into a buffer or an array.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Reach {
    /// The buffer or the array.
    pub memory: Memory,
    /// From the first to the last byte that a thread surely touches. For a shared array, only writes count.
    pub bytes: Option<Range<i64>>,
    /// Why some of its accesses were not checked.
    pub doubts: Vec<Doubt>,
}

/// Why something was not checked.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Doubt {
    /// An index comes from memory, or from an instruction that is not modelled.
    UnknownIndex,
    /// Whether an access happens depends on memory.
    UnknownBranch,
    /// A pointer is made from the bits of an address, so it may leave its buffer on purpose.
    MaskedPointer,
    /// It is not known which bytes an instruction touches, as for `wmma`.
    UnknownSize,
    /// The argument is a raw address, and so has no length.
    RawAddress,
    /// A pointer is loaded from memory, or a test of memory chooses it.
    UnknownPointer,
    /// A thread was followed only up to this instruction or call.
    Stopped(String),
    /// A thread ran past the limit on steps.
    TooLong,
}

impl Report {
    /// Gives the kernel's parameters their names, which PTX does not have.
    pub fn name_arguments(&mut self, names: &[&str]) {
        self.fault.iter_mut().for_each(|fault| fault.name_arguments(names));
        self.reaches.iter_mut().for_each(|reach| reach.memory.name_arguments(names));
    }
}

impl Display for Doubt {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Doubt::UnknownIndex => "an index from memory",
            Doubt::UnknownBranch => "an access behind a test of memory",
            Doubt::MaskedPointer => "a masked pointer",
            Doubt::UnknownSize => "an instruction whose bytes are not modelled",
            Doubt::RawAddress => "the ends of a raw address",
            Doubt::UnknownPointer => "a pointer that depends on memory",
            Doubt::Stopped(name) => return write!(f, "what follows `{name}`"),
            Doubt::TooLong => "what follows the limit on steps",
        })
    }
}

impl Display for Report {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let list = |doubts: &[Doubt]| Vec::from_iter(doubts.iter().map(Doubt::to_string)).join(", ");
        let line = |Reach { memory, bytes, doubts }: &Reach| {
            let reach = match (bytes, memory.bytes()) {
                (Some(bytes), Some(len)) => format!("{memory}: reaches bytes {bytes:?} of {len}"),
                (Some(bytes), None) => format!("{memory}: reaches bytes {bytes:?}"),
                (None, _) => format!("{memory}: no known access"),
            };
            if doubts.is_empty() { reach } else { format!("{reach}; not checked: {}", list(doubts)) }
        };
        let rest = (!self.doubts.is_empty()).then(|| format!("not checked: {}", list(&self.doubts)));
        f.write_str(&Vec::from_iter(self.reaches.iter().map(line).chain(rest)).join("\n"))
    }
}
