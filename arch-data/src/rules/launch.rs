//! The rules as run time applies them: to known values, and up to the first fault.

use super::fault::Fault;
use super::{block, budget, memory};
use crate::model::{Cc, MAX_THREADS};
use crate::plan::{Compiled, Extent, Key, Planned, Target};
use crate::util::{same_dims, volume};

impl Planned<'_> {
    /// Checks a whole launch but for its grid: what `Plan::check` and a constant site are held to.
    #[inline(always)]
    pub fn check(&self, block: [u32; 3], dynamic_smem: u32) -> Result<(), Fault> {
        let fault = first!(
            block::as_planned(self, block),
            memory::as_planned(self, volume(block), dynamic_smem.into()),
            memory::shortfall(self, block, dynamic_smem.into())
        );
        fault.map_or(Ok(()), Err)
    }

    /// Why this block, with this much dynamic shared memory, cannot run. No written key is compared.
    pub const fn fault(&self, block: [u32; 3], dynamic_smem: u64) -> Option<Fault> {
        first!(block::on_targets(self, block), memory::on_targets(self, dynamic_smem))
    }

    /// The largest 1-D block that fits. Dynamic shared memory counts only if it grows with the block.
    pub const fn largest_threads(&self) -> Option<u32> {
        let grows = self.spec.has(Key::SmemPerThread) && !self.spec.has(Key::BlockDim);
        largest!(threads from 1, to MAX_THREADS, where {
            let bytes = if grows { self.spec.dynamic_smem(threads as u64).1 } else { 0 };
            self.fault([threads, 1, 1], bytes).is_none()
        })
    }

    /// Takes one block out of a written range.
    pub fn with_block(mut self, block: Extent) -> Result<Self, Fault> {
        let dims = self.block_of(block)?;
        if let (true, Some(fault)) = (self.spec.has(Key::BlockRange), self.fault(dims, 0)) {
            return Err(fault);
        }
        self.spec.set_dims(Key::Block, dims);
        self.block = dims;
        Ok(self)
    }

    /// The block, if it is in the written range; without a range, if it is the plan's own.
    #[inline(always)]
    pub fn block_of(&self, block: Extent) -> Result<[u32; 3], Fault> {
        // A negative size becomes 0 and a huge one `u32::MAX`, neither of which any block can have.
        let (dims, [x, y, z]) = (block.sizes.map(|size| size.clamp(0, u32::MAX.into()) as u32), block.sizes);
        match block::range_fault(&self.spec, x.saturating_mul(y).saturating_mul(z)) {
            Some(fault) => Err(fault),
            None if self.spec.has(Key::BlockRange) || same_dims(dims, self.block) => Ok(dims),
            None => Err(Fault::BlockMismatch { block: dims, planned: self.block }),
        }
    }

    /// Takes one size out of a written range.
    pub fn with_smem(mut self, bytes: u64) -> Result<Self, Fault> {
        self.spec.set(Key::Smem, self.smem_of(bytes)?);
        Ok(self)
    }

    /// The bytes, if they are in the written range; without a range, if they are the plan's own.
    pub fn smem_of(&self, bytes: u64) -> Result<u32, Fault> {
        let range = self.spec.dims(Key::SmemRange).map(|[least, most, _]| (least.into(), most.into()));
        let (min, max) = range.unwrap_or_else(|| self.spec.dynamic_smem(0));
        if (min..=max).contains(&bytes) {
            Ok(bytes as u32)
        } else {
            Err(Fault::SmemOutOfRange { bytes, min, max })
        }
    }

    /// What the kernel's file said for this capability.
    pub fn compiled_for(&self, cc: Cc) -> Option<Compiled> {
        self.targets.iter().find(|target| target.cc.sm() == cc.sm())?.compiled
    }

    /// What the kernel's file said for the newest target that is not newer than this capability. What follows
    /// from the kernel's source, and not from its machine code, holds on later ones too.
    pub fn compiled_up_to(&self, cc: Cc) -> Option<Compiled> {
        let older = self.targets.iter().filter(|target| target.cc.sm() <= cc.sm());
        older.max_by_key(|target| target.cc)?.compiled
    }

    /// How a real kernel is over what the plan was checked with.
    pub fn outgrown_by(&self, real: &Target) -> Option<Fault> {
        // Figures from PTX, from before the link, or for another capability, are not the real kernel's.
        let is_real = |compiled: &Compiled| compiled.regs.is_some() && !compiled.is_unlinked;
        let checked = match self.compiled_for(real.cc).filter(is_real) {
            Some(compiled) => [compiled.regs, Some(compiled.static_smem)],
            None if self.targets[0].compiled.is_some() => [None, None],
            None => [None, Some(0)],
        };
        let fault = |(key, checked)| budget::fault(real, key, self.spec.get(key).or(checked)?);
        [Key::Regs, Key::StaticSmem].into_iter().zip(checked).find_map(fault)
    }
}
