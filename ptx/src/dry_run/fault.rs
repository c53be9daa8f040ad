//! Why a launch is refused, and the words for it.

use std::fmt::{self, Display, Formatter};
use std::ops::Range;

/// A mistake in a launch, with one thread that runs into it whatever the buffers hold.
///
/// Its `Display` says what is wrong, and has a note on that thread. The [module's example](super) shows one.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Fault {
    /// The kernel's symbol.
    pub kernel: String,
    /// What goes wrong.
    pub kind: FaultKind,
    /// The thread's `threadIdx`.
    pub thread: [u32; 3],
    /// Its `blockIdx`.
    pub block: [u32; 3],
    /// What it reads or writes. An assertion has none.
    pub access: Option<Access>,
    /// The source file and the line, if the PTX was made with `-lineinfo` or `-G`.
    pub source: Option<(String, u32)>,
    /// The launch's block, and then its grid.
    pub(super) sizes: [u32; 6],
}

/// What a thread does wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FaultKind {
    /// It reads or writes outside the buffer that its pointer came from, or through a null pointer.
    OutOfBounds,
    /// It writes outside a shared array.
    SharedOutOfBounds,
    /// It makes an access that is not aligned to its size.
    MisalignedAccess,
    /// It reaches a failing `assert` or a `trap`.
    Assertion,
    /// It is not launched, but would have had work to do.
    WorkLeftOut,
}

/// A read or a write.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Access {
    /// What the pointer came from.
    pub memory: Memory,
    /// The bytes, counted from the start of `memory`.
    pub bytes: Range<i64>,
    /// Whether it writes. An atomic does.
    pub is_write: bool,
}

/// What a pointer came from.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Memory {
    /// A buffer or a raw address among the arguments.
    Argument {
        /// The argument's index, from 0.
        index: usize,
        /// Where in the argument the pointer is, for a field of a struct.
        offset: u32,
        /// The parameter's name, once `name_arguments` has given it.
        name: Option<String>,
        /// The buffer's length. A raw address has none, and a null pointer has 0.
        bytes: Option<u64>,
    },
    /// A `__shared__` array.
    Shared {
        /// Its name in the source.
        name: String,
        /// Its size. That of a dynamic array is what the launch gives.
        bytes: u64,
        /// Whether it is `extern`.
        is_dynamic: bool,
    },
    /// None of those, as for an address that is a plain number.
    Unknown,
}

impl Memory {
    /// Its length, if that is known.
    pub fn bytes(&self) -> Option<u64> {
        match *self {
            Memory::Argument { bytes, .. } => bytes,
            Memory::Shared { bytes, .. } => Some(bytes),
            Memory::Unknown => None,
        }
    }

    pub(super) fn name_arguments(&mut self, names: &[&str]) {
        if let Memory::Argument { index, name, .. } = self {
            *name = names.get(*index).filter(|name| !name.is_empty()).map(|&name| name.into());
        }
    }
}

impl Fault {
    /// Gives the kernel's parameters their names, which PTX does not have.
    pub fn name_arguments(&mut self, names: &[&str]) {
        self.access.iter_mut().for_each(|access| access.memory.name_arguments(names));
    }

    /// For a thread that is not launched: the size that it lies past.
    fn short_axis(&self) -> String {
        let ids = [self.thread, self.block].concat();
        let at = (0..6).find(|&at| ids[at] >= self.sizes[at]).unwrap_or_default();
        let (whole, part) = if at < 3 { ("a block", "thread") } else { ("the grid", "block") };
        let (size, axis) = (self.sizes[at], ["x", "y", "z"][at % 3]);
        format!("{whole} has {size} {part}{} on {axis}", if size == 1 { "" } else { "s" })
    }
}

impl Display for Memory {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Memory::Argument { index, offset, name, .. } => {
                if *offset != 0 {
                    write!(f, "the pointer at byte {offset} of ")?;
                }
                write!(f, "argument {}", index + 1)?;
                name.iter().try_for_each(|name| write!(f, " (`{name}`)"))
            }
            Memory::Shared { name, is_dynamic: true, .. } => write!(f, "the dynamic shared array `{name}`"),
            Memory::Shared { name, .. } => write!(f, "the shared array `{name}`"),
            Memory::Unknown => f.write_str("an address"),
        }
    }
}

impl Display for Fault {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let Fault { kernel, thread, block, sizes, .. } = self;
        let who = format!("thread {} of block {}", point(thread, sizes), point(block, &sizes[3..]));
        let (what, note) = match &self.access {
            None => ("fail an assertion or reach a `trap`".into(), "does so".into()),
            Some(Access { memory, bytes, .. }) if self.kind == FaultKind::WorkLeftOut => (
                format!("leave work out: {}, and the work goes further", self.short_axis()),
                format!("is not launched, and would write bytes {bytes:?} of {memory}"),
            ),
            Some(Access { memory, bytes, is_write }) => {
                let (verb, len) =
                    (if *is_write { "write" } else { "read" }, memory.bytes().unwrap_or_default());
                let place = match memory {
                    _ if self.kind == FaultKind::MisalignedAccess => {
                        format!("{memory} at a misaligned address")
                    }
                    Memory::Argument { .. } if len == 0 => {
                        format!("through {memory}, which is null or empty")
                    }
                    _ if bytes.start < 0 => format!("before the start of {memory}, which has {len} bytes"),
                    _ => format!("past the end of {memory}, which has {len} bytes"),
                };
                (format!("{verb} {place}"), format!("{verb}s bytes {bytes:?}"))
            }
        };
        write!(f, "`{kernel}` would {what}\n  = note: {who} {note}")?;
        self.source.iter().try_for_each(|(file, line)| write!(f, ", at {file}:{line}"))
    }
}

/// An index, with as many axes as it or the launch uses.
fn point(&[x, y, z]: &[u32; 3], sizes: &[u32]) -> String {
    match (y > 0 || sizes[1] > 1, z > 0 || sizes[2] > 1) {
        (_, true) => format!("({x}, {y}, {z})"),
        (true, _) => format!("({x}, {y})"),
        _ => x.to_string(),
    }
}

impl std::error::Error for Fault {}
