//! The values of the keys.

use super::key::Key;
use super::slot::Slot;
use crate::util::number::Number;
use core::fmt;

/// A key with its numbers, as they were written.
pub type Entry<'a> = (Key, &'a [Number]);

/// A value for each key that was written.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Spec([Slot; Key::ALL.len()]);

impl Spec {
    pub const EMPTY: Spec = Spec([Slot::Absent; Key::ALL.len()]);

    /// A number that its key cannot hold counts as unknown, so that it gives one error and no more.
    pub const fn new(entries: &[Entry<'_>]) -> Spec {
        let mut spec = Spec::EMPTY;
        each!(&(key, numbers) in entries => {
            spec.0[key as usize] = Slot::new(key.bounds(), numbers);
        });
        spec
    }

    pub const fn set_dims(&mut self, key: Key, dims: [u32; 3]) {
        self.0[key as usize] = Slot::Known(dims);
    }

    pub const fn set(&mut self, key: Key, value: u32) {
        self.set_dims(key, [value, 1, 1]);
    }

    pub const fn remove(&mut self, key: Key) {
        self.0[key as usize] = Slot::Absent;
    }

    /// Whether the key was written.
    #[inline]
    pub const fn has(&self, key: Key) -> bool {
        !matches!(self.0[key as usize], Slot::Absent)
    }

    #[inline]
    pub const fn dims(&self, key: Key) -> Option<[u32; 3]> {
        self.0[key as usize].known()
    }

    #[inline]
    pub const fn get(&self, key: Key) -> Option<u32> {
        match self.0[key as usize] {
            Slot::Known([value, ..]) => Some(value),
            _ => None,
        }
    }

    /// The axes that are known, with 1 for the others.
    pub(crate) const fn lower_bound(&self, key: Key) -> Option<[u32; 3]> {
        self.0[key as usize].lower_bound()
    }

    /// Whether each of `keys` is either absent or known in full.
    pub const fn knows(&self, keys: &[Key]) -> bool {
        each!(&key in keys => {
            if let Slot::Partial(_) = self.0[key as usize] {
                return false;
            }
        });
        true
    }

    /// Whether everything that a block and its occupancy depend on is known.
    pub const fn knows_kernel(&self) -> bool {
        use Key::*;
        self.knows(&[Block, BlockRange, Regs, Barriers, Carveout, MaxThreads]) && self.knows_smem()
    }

    pub(crate) const fn knows_smem(&self) -> bool {
        self.knows(&[Key::Smem, Key::SmemRange, Key::SmemPerThread, Key::StaticSmem])
    }

    /// The fewest and the most dynamic shared bytes, without those for each thread.
    #[inline]
    pub const fn smem_bounds(&self) -> Option<(u32, u32)> {
        match (self.get(Key::Smem), self.dims(Key::SmemRange)) {
            (Some(bytes), _) => Some((bytes, bytes)),
            (None, Some([least, most, _])) => Some((least, most)),
            (None, None) => None,
        }
    }

    /// The fewest and the most dynamic shared bytes for a block of `threads`.
    #[inline]
    pub const fn dynamic_smem(&self, threads: u64) -> (u64, u64) {
        let (least, most) = or!(self.smem_bounds(), (0, 0));
        let extra = threads.saturating_mul(or!(self.get(Key::SmemPerThread), 0) as u64);
        (extra.saturating_add(least as u64), extra.saturating_add(most as u64))
    }
}

impl fmt::Debug for Spec {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let written = Key::ALL.iter().filter_map(|&key| Some((key, self.lower_bound(key)?)));
        f.debug_map().entries(written).finish()
    }
}
