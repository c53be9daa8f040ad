//! The values of the keys.

use super::key::Form;
use super::key::Key::{self, *};
use crate::util::number::Number;

/// A key with its numbers, as they were written.
pub type Entry<'a> = (Key, &'a [Number]);

/// A value for each key that was written, as far as it is known.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Spec {
    /// The axes that are missing or unknown are 1.
    values: [[u32; 3]; Key::ALL.len()],
    /// A bit for each key that was written.
    written: u32,
    /// A bit for each of those that is not known in full.
    unknown: u32,
}

const _: () = assert!(Key::ALL.len() <= u32::BITS as usize, "each key needs a bit");

const fn bits(keys: &[Key]) -> u32 {
    if let [key, rest @ ..] = keys { 1 << *key as u32 | bits(rest) } else { 0 }
}

const SMEM: u32 = bits(&[Smem, SmemRange, SmemPerThread, StaticSmem]);
const KERNEL: u32 = SMEM | bits(&[Block, BlockRange, Regs, Barriers, Carveout, MaxThreads]);

impl Spec {
    pub const EMPTY: Spec = Spec { values: [[1; 3]; Key::ALL.len()], written: 0, unknown: 0 };

    /// A number that its key cannot hold counts as unknown, so that it gives one error and no more.
    pub const fn new(entries: &[Entry<'_>]) -> Spec {
        let mut spec = Spec::EMPTY;
        each!(&(key, numbers) in entries => {
            let (bounds, mut dims, mut known) = (key.bounds(), [1; 3], 0);
            each!((axis, &number) in numbers => {
                if axis < dims.len() && bounds.holds(number) {
                    dims[axis] = min!(number, u32::MAX as Number) as u32;
                    known += 1;
                }
            });
            spec.set_dims(key, dims);
            let is_empty = known == 0 || (matches!(bounds.form, Form::Range) && dims[0] > dims[1]);
            if is_empty || known < numbers.len() || known > bounds.axes() {
                spec.unknown |= 1 << key as u32;
            }
        });
        spec
    }

    pub const fn set_dims(&mut self, key: Key, dims: [u32; 3]) {
        self.values[key as usize] = dims;
        self.written |= 1 << key as u32;
        self.unknown &= !(1 << key as u32);
    }

    pub const fn set(&mut self, key: Key, value: u32) {
        self.set_dims(key, [value, 1, 1]);
    }

    pub const fn remove(&mut self, key: Key) {
        self.set(key, 1);
        self.written ^= 1 << key as u32;
    }

    /// Whether the key was written.
    pub const fn has(&self, key: Key) -> bool {
        self.written >> key as u32 & 1 == 1
    }

    pub const fn dims(&self, key: Key) -> Option<[u32; 3]> {
        if (self.written ^ self.unknown) >> key as u32 & 1 == 1 {
            Some(self.values[key as usize])
        } else {
            None
        }
    }

    pub const fn get(&self, key: Key) -> Option<u32> {
        Some(some!(self.dims(key))[0])
    }

    /// The axes that are known, with 1 for the others.
    pub(crate) const fn lower_bound(&self, key: Key) -> [u32; 3] {
        self.values[key as usize]
    }

    /// Whether the key is either absent or known in full.
    pub const fn knows(&self, key: Key) -> bool {
        self.unknown >> key as u32 & 1 == 0
    }

    pub const fn knows_all(&self) -> bool {
        self.unknown == 0
    }

    /// Whether everything that a block and its occupancy depend on is known.
    pub const fn knows_kernel(&self) -> bool {
        self.unknown & KERNEL == 0
    }

    pub(crate) const fn knows_smem(&self) -> bool {
        self.unknown & SMEM == 0
    }

    /// The fewest and the most dynamic shared bytes, without those for each thread.
    #[inline]
    pub const fn smem_bounds(&self) -> Option<(u32, u32)> {
        match (self.get(Smem), self.dims(SmemRange)) {
            (Some(bytes), _) => Some((bytes, bytes)),
            (None, Some([least, most, _])) => Some((least, most)),
            (None, None) => None,
        }
    }

    /// The fewest and the most dynamic shared bytes for a block of `threads`.
    #[inline]
    pub const fn dynamic_smem(&self, threads: u64) -> (u64, u64) {
        let (least, most) = or!(self.smem_bounds(), (0, 0));
        let extra = threads.saturating_mul(or!(self.get(SmemPerThread), 0) as u64);
        (extra.saturating_add(least as u64), extra.saturating_add(most as u64))
    }
}

/// Work, or a block, as the user gave it. A missing axis is 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Extent {
    pub sizes: [Number; 3],
    pub axes: u32,
}

impl Extent {
    /// From the first three of `numbers`.
    pub const fn new(numbers: &[Number]) -> Extent {
        let (sizes, axes) = match *numbers {
            [] => ([1, 1, 1], 0),
            [x] => ([x, 1, 1], 1),
            [x, y] => ([x, y, 1], 2),
            [x, y, z, ..] => ([x, y, z], 3),
        };
        Extent { sizes, axes }
    }
}
