//! How a grid fills a device.

use std::fmt;

/// How a grid fills a device, if all blocks take equally long: a wave is as many as it holds at once.
///
/// ```no_run
/// # fn run(kernel: launch_config::Kernel) -> Result<(), launch_config::Error> {
/// let waves = kernel.waves(1_000_000)?;
/// if waves.count() < 4 && waves.idle_share() > 0.5 {
///     println!("the last wave is mostly idle: {waves}");
/// }
/// # Ok(()) }
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Waves {
    blocks: u64,
    blocks_per_wave: u64,
}

impl Waves {
    pub(crate) fn new(blocks: u64, resident: u64) -> Waves {
        Waves { blocks, blocks_per_wave: resident.max(1) }
    }

    /// The blocks of the grid.
    pub fn blocks(&self) -> u64 {
        self.blocks
    }

    /// The blocks that the device holds at once.
    pub fn blocks_per_wave(&self) -> u64 {
        self.blocks_per_wave
    }

    /// The waves, a partial last one included.
    pub fn count(&self) -> u64 {
        self.blocks.div_ceil(self.blocks_per_wave)
    }

    /// The share of the last wave that has no block, from 0 to under 1.
    pub fn idle_share(&self) -> f64 {
        (self.count() * self.blocks_per_wave - self.blocks) as f64 / self.blocks_per_wave as f64
    }
}

impl fmt::Display for Waves {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (count, idle) = (self.count(), self.idle_share() * 100.0);
        let plural = if count == 1 { "" } else { "s" };
        write!(f, "{count} wave{plural} of {} blocks, the last {idle:.1}% idle", self.blocks_per_wave)
    }
}
