//! How many blocks of a kernel an SM holds at once.

use super::arch::Arch;
use super::limits::{MAX_REGS, MAX_THREADS, REG_UNIT, WARP};
use super::resources::Resources;
use crate::util::Percent;

/// Something that an SM can run out of.
///
/// ```
/// assert_eq!(launch_config_arch::Resource::Blocks.to_string(), "block slots");
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Resource {
    /// Places for warps.
    Warps,
    /// The register file.
    Registers,
    /// Shared memory.
    SharedMemory,
    /// Places for blocks.
    Blocks,
    /// Barriers, from compute capability 9.0.
    Barriers,
}

impl Resource {
    pub(crate) const ALL: [Resource; 5] =
        [Self::Warps, Self::Registers, Self::SharedMemory, Self::Blocks, Self::Barriers];
}

const NO_LIMIT: u32 = u32::MAX;

/// How full a kernel keeps an SM, and what stops it from being fuller.
///
/// ```
/// use launch_config_arch::{Arch, Resource, Resources};
///
/// let occupancy = Arch::find("8.6").unwrap().occupancy(Resources::new().regs(64), 256);
/// assert_eq!((occupancy.blocks(), occupancy.warps(), occupancy.max_warps()), (4, 32, 48));
/// assert_eq!(occupancy.limit(Resource::Warps), Some(6));
/// assert!(occupancy.is_limited_by(Resource::Registers));
/// assert_eq!(occupancy.to_string(), "66.7% (32 of 48 warps)");
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Occupancy {
    limits: [u32; 5],
    blocks: u32,
    block_warps: u32,
    max_warps: u32,
}

impl Occupancy {
    /// The blocks that an SM holds at once. With 0 the kernel cannot launch.
    pub const fn blocks(&self) -> u32 {
        self.blocks
    }

    /// The warps that an SM holds at once.
    pub const fn warps(&self) -> u32 {
        self.blocks * self.block_warps
    }

    /// The warps that the SM could hold.
    pub const fn max_warps(&self) -> u32 {
        self.max_warps
    }

    /// [`warps`](Self::warps) as a share of [`max_warps`](Self::max_warps), from 0 to 100.
    pub const fn percent(&self) -> f64 {
        self.warps() as f64 * 100.0 / max!(self.max_warps, 1) as f64
    }

    /// The blocks that this resource alone would allow, or `None` if it sets no limit.
    pub const fn limit(&self, resource: Resource) -> Option<u32> {
        match self.limits[resource as usize] {
            NO_LIMIT => None,
            blocks => Some(blocks),
        }
    }

    /// Whether this resource allows no further block. Several can, at once.
    pub const fn is_limited_by(&self, resource: Resource) -> bool {
        self.limits[resource as usize] == self.blocks
    }

    /// The resources that allow no further block.
    pub fn limited_by(&self) -> impl Iterator<Item = Resource> + use<> {
        let occupancy = *self;
        Resource::ALL.into_iter().filter(move |&resource| occupancy.is_limited_by(resource))
    }
}

#[doc(hidden)]
impl Occupancy {
    /// Every resource, the scarcest first, and those without a limit last.
    pub const fn ranking(&self) -> [Resource; 5] {
        let mut ranking = Resource::ALL;
        each!((index, &limit) in &self.limits => {
            let mut place = 0;
            each!((other, &other_limit) in &self.limits => {
                place += (other_limit < limit || (other_limit == limit && other < index)) as usize;
            });
            ranking[place] = Resource::ALL[index];
        });
        ranking
    }

    /// The occupancy in thousandths of a percent, rounded down.
    pub const fn thousandths(&self) -> u32 {
        (self.warps() as u64 * 100_000 / max!(self.max_warps, 1) as u64) as u32
    }

    /// The percentage as messages show it: to the nearest tenth.
    pub const fn printed(&self) -> Percent {
        Percent((self.thousandths() + 50) / 100 * 100)
    }

    /// A figure that was printed, and so rounded, passes when it is typed back.
    pub const fn reaches(&self, thousandths: u32) -> bool {
        max!(self.thousandths(), self.printed().0) >= thousandths
    }
}

pieces! {
    Resource => |text, resource| say!(text, ["warps", "registers", "shared memory", "block slots", "barriers"][resource as usize]);
    Occupancy => |text, occupancy| {
        say!(text, occupancy.printed(), "% (", occupancy.warps(), " of ", occupancy.max_warps(), " warps)")
    };
}

display_through_say!(Occupancy, Resource);

impl Arch {
    /// The occupancy of `kernel` in blocks of `threads`.
    ///
    /// A block that cannot launch has an occupancy of 0 blocks.
    ///
    /// ```
    /// use launch_config_arch::{Arch, Resources};
    ///
    /// let arch = Arch::find("8.6").unwrap();
    /// assert_eq!(arch.occupancy(Resources::new().regs(64), 1024).blocks(), 1);
    /// assert_eq!(arch.occupancy(Resources::new().regs(65), 1024).blocks(), 0);
    /// ```
    pub const fn occupancy(&self, kernel: Resources, threads: u32) -> Occupancy {
        let block_warps = threads.div_ceil(WARP);
        let is_possible = threads > 0 && threads <= MAX_THREADS;
        let by_warps = if is_possible { self.warps_per_sm() / block_warps } else { 0 };
        let by_regs = match kernel.regs {
            regs if regs == 0 || !is_possible => NO_LIMIT,
            regs if !self.block_fits_regs(regs, block_warps) => 0,
            regs => self.warps_per_partition(regs) * self.sub_partitions / block_warps,
        };
        let by_smem = self.blocks_by_smem(&kernel);
        let by_barriers = match self.barriers_per_sm {
            Some(available) => or!(available.checked_div(kernel.barriers), NO_LIMIT),
            None => NO_LIMIT,
        };
        Occupancy {
            limits: [by_warps, by_regs, by_smem, self.blocks_per_sm, by_barriers],
            blocks: min!(min!(min!(by_warps, by_regs), min!(by_smem, by_barriers)), self.blocks_per_sm),
            block_warps,
            max_warps: self.warps_per_sm(),
        }
    }

    pub(crate) const fn block_fits_regs(&self, regs: u32, block_warps: u32) -> bool {
        regs <= MAX_REGS && block_regs(regs, block_warps) <= self.regs_per_block as u64
    }

    /// A warp cannot borrow registers from another sub-partition, so each is filled on its own.
    pub(crate) const fn warps_per_partition(&self, regs: u32) -> u32 {
        self.regs_per_sm / (self.sub_partitions * WARP * allocated_regs(regs) as u32)
    }

    pub(crate) const fn blocks_by_smem(&self, kernel: &Resources) -> u32 {
        if kernel.smem_bytes() > self.smem_per_block_optin as u64 {
            return 0;
        }
        let bytes = self.allocated_smem(kernel) as u32;
        or!(self.smem_capacity(kernel).checked_div(bytes), NO_LIMIT)
    }

    pub(crate) const fn allocated_smem(&self, kernel: &Resources) -> u64 {
        (kernel.smem_bytes() + self.smem_reserved_per_block as u64).next_multiple_of(self.smem_unit as u64)
    }

    /// The SM's shared memory: the preferred carveout, raised to a size that holds one block.
    pub(crate) const fn smem_capacity(&self, kernel: &Resources) -> u32 {
        if let Some(percent) = kernel.carveout {
            let preferred = self.smem_per_sm as u64 * percent as u64 / 100;
            let needed = max!(preferred, self.allocated_smem(kernel));
            each!(&kib in self.carveouts_kib => {
                if kib as u64 * 1024 >= needed {
                    return min!(kib * 1024, self.smem_per_sm);
                }
            });
        }
        self.smem_per_sm
    }
}

/// The registers that a thread is charged for.
pub const fn allocated_regs(regs: u32) -> u64 {
    (regs as u64).next_multiple_of(REG_UNIT as u64)
}

/// The warps that a block is charged for: the same number in each of 4 sub-partitions. Capability
/// 6.0 has 2, but a block must pass with 4 there too.
pub const fn charged_warps(block_warps: u32) -> u64 {
    (block_warps as u64).next_multiple_of(4)
}

/// The registers that a block is charged for.
pub const fn block_regs(regs: u32, block_warps: u32) -> u64 {
    (allocated_regs(regs) * WARP as u64).saturating_mul(charged_warps(block_warps))
}
