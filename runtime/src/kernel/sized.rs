//! The config of a launcher's `launch`, whose block or shared memory may be computed from its arguments:
//! `block = EXPRESSION in RANGE`.

use crate::Error;
use crate::kernel::bound::Bound;
use cudarc::driver::LaunchConfig;
use launch_config_arch::check::number::{Number, is_marker};
use launch_config_arch::check::{Extent, Fault, Key, volume};

/// What the arguments have given. `None` stands for the plan's own.
#[derive(Clone, Copy, Debug, Default)]
pub struct Sizes {
    /// The threads on each axis.
    pub block: Option<Extent>,
    /// The bytes, without those for each thread.
    pub smem: Option<Number>,
}

impl Bound {
    /// `None` for empty work, whose sizes may well be 0 too.
    #[inline(always)]
    pub(crate) fn sized(&self, work: Extent, sizes: Sizes) -> Result<Option<LaunchConfig>, Error> {
        match sizes {
            Sizes { block: None, smem: None } => match self.config(work) {
                Err(Fault::EmptyWork {}) => Ok(None),
                config => Ok(Some(config?)),
            },
            _ => self.computed(work, sizes),
        }
    }

    #[inline(always)]
    fn computed(&self, work: Extent, sizes: Sizes) -> Result<Option<LaunchConfig>, Error> {
        if work.sizes.contains(&0) && self.tiling.grid(work) == Err(Fault::EmptyWork {}) {
            return Ok(None);
        }
        let (planned, overflow) = (&self.plan.planned, |key| Error::Overflow { key, part: None });
        let block = match sizes.block {
            Some(block) if block.sizes.iter().any(|&size| is_marker(size) || size < 0) => {
                return Err(overflow("block"));
            }
            Some(block) => planned.block_of(block)?,
            None => planned.block(),
        };
        let (own, per_thread) =
            (planned.spec().dynamic_smem(0).1, planned.spec().get(Key::SmemPerThread).unwrap_or(0));
        let own = match sizes.smem {
            Some(bytes) => planned.smem_of(bytes.try_into().map_err(|_| overflow("smem"))?)?.into(),
            None => own,
        };
        let bytes = u32::try_from(volume(block).saturating_mul(per_thread.into()).saturating_add(own))
            .unwrap_or(u32::MAX);
        let grid = self.judge().tiling(block, bytes)?.grid(work)?;
        Ok(Some(LaunchConfig { grid_dim: grid.into(), block_dim: block.into(), shared_mem_bytes: bytes }))
    }
}
