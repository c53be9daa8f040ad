//! A launch as the caller describes it, and the part of it that a run can read.

use super::program::{Ids, Program};
use super::value::KNOWN_ALIGN;

/// A GPU's addresses are in this range, and hardly any count or offset is.
const ADDRESSES: std::ops::Range<u64> = 1 << 32..1 << 57;

/// A launch to check.
///
/// ```
/// # use launch_config_ptx::dry_run::{Arg, Launch};
/// let args = [Arg::buffer(4000), 1000.into()];
/// let launch = Launch { shared_bytes: 1024, ..Launch::new([4, 1, 1], [256, 1, 1], &args) };
/// ```
#[derive(Clone, Copy)]
pub struct Launch<'a> {
    /// The blocks on each axis.
    pub grid: [u32; 3],
    /// The threads on each axis.
    pub block: [u32; 3],
    /// The bytes of dynamic shared memory.
    pub shared_bytes: u32,
    /// Whether it is meant to cover only part of the kernel's work.
    pub is_partial: bool,
    /// Its arguments.
    pub args: &'a dyn Args,
}

impl<'a> Launch<'a> {
    /// A launch with no dynamic shared memory, that is meant to cover all the work.
    pub fn new(grid: [u32; 3], block: [u32; 3], args: &'a dyn Args) -> Launch<'a> {
        Launch { grid, block, shared_bytes: 0, is_partial: false, args }
    }
}

impl std::fmt::Debug for Launch<'_> {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter
            .debug_struct("Launch")
            .field("grid", &self.grid)
            .field("block", &self.block)
            .finish_non_exhaustive()
    }
}

/// An argument, or some bytes of one. Numbers convert to it with `into`.
///
/// ```
/// # use launch_config_ptx::dry_run::Arg;
/// assert_eq!(Arg::from(1.0_f32), Arg::Number(0x3f80_0000));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Arg {
    /// A slice or a view.
    Buffer {
        /// Its address on the device. Only the low bits matter, and whether it is null.
        address: u64,
        /// Its length.
        bytes: u64,
    },
    /// The bits of a number, or of a raw address.
    Number(u64),
    /// Nothing that depends on it is checked.
    Unknown,
}

impl Arg {
    /// A new allocation of this many bytes.
    pub fn buffer(bytes: u64) -> Arg {
        Arg::Buffer { address: ADDRESSES.start, bytes }
    }
}

macro_rules! from_number {
    ($($ty:ty),*) => {$(
        impl From<$ty> for Arg {
            fn from(number: $ty) -> Arg {
                Arg::Number(number.to_le_bytes().iter().rfold(0, |bits, &byte| bits << 8 | u64::from(byte)))
            }
        }
    )*};
}
from_number!(i32, u32, i64, u64, usize, f32, f64);

/// The arguments of a launch. An array or a `Vec` of [`Arg`] will do; implement this to pass a struct.
///
/// ```
/// # use launch_config_ptx::dry_run::{Arg, Args};
/// assert_eq!([Arg::Number(0x0201)].read(0, 1, 1), Arg::Number(0x02));
/// ```
pub trait Args {
    /// The `len` bytes, at most 8, from `offset` in the argument with this index. It is asked only for bytes that the
    /// kernel loads, and that an address or a branch depends on.
    fn read(&self, index: usize, offset: u32, len: u32) -> Arg;
}

impl<T: AsRef<[Arg]>> Args for T {
    fn read(&self, index: usize, offset: u32, len: u32) -> Arg {
        match (self.as_ref().get(index), offset.saturating_add(len)) {
            (Some(Arg::Number(bits)), 1..=8) => {
                Arg::Number((bits << (64 - 8 * (offset + len))).unbounded_shr(64 - 8 * len))
            }
            (Some(&buffer), 8) if offset == 0 => buffer,
            _ => Arg::Unknown,
        }
    }
}

/// All that a run can read of a launch. So it is also the cache's key.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Given {
    /// How many values each coordinate takes.
    pub sizes: Ids,
    pub shared_bytes: u32,
    pub is_partial: bool,
    pub inputs: Vec<Held>,
}

/// What one of `Program::inputs` holds.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Held {
    Unknown,
    Number(u64),
    /// A raw address has no length.
    Pointer {
        low_bits: u64,
        bytes: Option<u64>,
    },
}

impl Given {
    /// It takes `self`, so that a launch that repeats allocates nothing.
    pub fn read(&mut self, program: &Program, launch: &Launch<'_>) {
        let ([x, y, z], [columns, rows, planes]) = (launch.block, launch.grid);
        self.sizes = [x, y, z, columns, rows, planes];
        (self.shared_bytes, self.is_partial) = (launch.shared_bytes, launch.is_partial);
        self.inputs.clear();
        for input in &program.inputs {
            let pointer = |address: u64, bytes| Held::Pointer { low_bits: address % KNOWN_ALIGN, bytes };
            let read = |at, len| launch.args.read(input.index, input.offset + at, len);
            let with_byte = |all: Arg, at: u32| match (all, read(at, 1)) {
                (Arg::Number(bits), Arg::Number(byte)) => Arg::Number(bits | byte << (8 * at)),
                _ => Arg::Unknown,
            };
            let arg = match input.used_bytes {
                u8::MAX => read(0, input.len),
                used => (0..input.len).filter(|at| used >> at & 1 != 0).fold(Arg::Number(0), with_byte),
            };
            self.inputs.push(match arg {
                Arg::Buffer { address: 0, .. } => Held::Number(0),
                Arg::Buffer { address, bytes } if input.len == 8 => pointer(address, Some(bytes)),
                Arg::Number(address) if input.is_base && ADDRESSES.contains(&address) => {
                    pointer(address, None)
                }
                Arg::Number(bits) => Held::Number(bits),
                _ => Held::Unknown,
            });
        }
    }
}
