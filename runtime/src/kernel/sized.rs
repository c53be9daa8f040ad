//! The config of a launcher's `launch`, whose block or shared memory may be computed from its arguments:
//! `block = EXPRESSION in RANGE`.

use crate::Error;
use crate::kernel::bound::Bound;
use cudarc::driver::LaunchConfig;
use launch_config_arch::check::number::{Number, is_marker};
use launch_config_arch::check::{Extent, Fault, faults};

/// What the arguments have given. `None` stands for the plan's own.
#[derive(Clone, Copy, Debug)]
pub struct Sizes {
    /// The threads on each axis.
    pub block: Option<Extent>,
    /// The bytes, without those for each thread.
    pub smem: Option<Number>,
}

impl Bound {
    /// `None` for empty work, whose sizes may well be 0 too.
    pub(crate) fn sized(&self, work: Extent, sizes: Sizes) -> Result<Option<LaunchConfig>, Error> {
        match (self.config(work), sizes) {
            (Err(Fault::Grid(faults::EmptyWork {})), _) => return Ok(None),
            (config, Sizes { block: None, smem: None }) => return Ok(Some(config?)),
            _ => {}
        }
        let mut planned = self.planned();
        if let Some(block) = sizes.block {
            if block.sizes.into_iter().any(|size| is_marker(size) || size < 0) {
                return Err(Error::Overflow { key: "block", part: None });
            }
            planned = planned.with_block(block)?;
        }
        if let Some(bytes) = sizes.smem {
            planned = planned
                .with_smem(bytes.try_into().map_err(|_| Error::Overflow { key: "smem", part: None })?)?;
        }
        let (block, bytes) = (planned.block(), u32::try_from(planned.dynamic_smem()).unwrap_or(u32::MAX));
        let grid = self.judge().tiling(block, bytes)?.grid(work).map_err(Fault::Grid)?;
        Ok(Some(LaunchConfig { grid_dim: grid.into(), block_dim: block.into(), shared_mem_bytes: bytes }))
    }
}
