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
        // As many axes as the launch or the thread uses.
        let tuple = |values: &[u32], ids: &[u32; 3], sizes: &[u32]| match (0..3)
            .rfind(|&at| ids[at] > 0 || sizes[at] > 1)
        {
            None | Some(0) => values[0].to_string(),
            Some(last) => {
                format!("({})", Vec::from_iter(values[..=last].iter().map(u32::to_string)).join(", "))
            }
        };
        let who =
            format!("thread {} of block {}", tuple(thread, thread, sizes), tuple(block, block, &sizes[3..]));
        if let Some(Access { memory, bytes, is_write }) = &self.access {
            let (verb, len) = (if *is_write { "write" } else { "read" }, memory.bytes().unwrap_or_default());
            write!(f, "`{kernel}` would ")?;
            match self.kind {
                FaultKind::WorkLeftOut => {
                    let (axis, has) = match (0..3).find(|&at| block[at] >= sizes[3 + at]) {
                        Some(axis) => (axis, format!("the grid has {} blocks", sizes[3 + axis])),
                        None => {
                            let axis = (0..3).find(|&at| thread[at] >= sizes[at]).unwrap_or_default();
                            (axis, format!("a block has {} threads", sizes[axis]))
                        }
                    };
                    let has = if has.contains(" 1 ") { has.trim_end_matches('s') } else { &has };
                    write!(
                        f,
                        "leave work out: {has} on {}, and the work goes further",
                        ["x", "y", "z"][axis]
                    )?;
                    write!(
                        f,
                        "\n  = note: {who} is not launched, and would write bytes {bytes:?} of {memory}"
                    )?;
                }
                kind => {
                    match memory {
                        _ if kind == FaultKind::MisalignedAccess => {
                            write!(f, "{verb} {memory} at a misaligned address")
                        }
                        Memory::Argument { .. } if len == 0 => {
                            write!(f, "{verb} through {memory}, which is null or empty")
                        }
                        _ if bytes.start < 0 => {
                            write!(f, "{verb} before the start of {memory}, which has {len} bytes")
                        }
                        _ => write!(f, "{verb} past the end of {memory}, which has {len} bytes"),
                    }?;
                    write!(f, "\n  = note: {who} {verb}s bytes {bytes:?}")?;
                }
            }
        } else {
            write!(f, "`{kernel}` would fail an assertion or reach a `trap`\n  = note: {who} does so")?;
        }
        self.source.iter().try_for_each(|(file, line)| write!(f, ", at {file}:{line}"))
    }
}

impl std::error::Error for Fault {}
