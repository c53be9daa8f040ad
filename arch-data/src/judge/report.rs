//! A plan in words: its occupancy on each target, how that came about, and what was assumed.

use crate::model::{MAX_THREADS, Resource, Resources, WARP, allocated_regs, block_regs};
use crate::plan::{Key, Planned, SAFE_THREADS, Target};
use crate::util::{Count, Dims, volume};
use core::fmt;

/// What hovers, `Plan`'s `Display` and the command show.
impl fmt::Display for Planned<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.write_block(f)?;
        self.targets.iter().try_for_each(|target| self.write_target(f, target))?;
        self.write_assumptions(f)
    }
}

impl Planned<'_> {
    fn write_block(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Planned { spec, block, targets } = self;
        write!(f, "block {}", Dims(*block))?;
        match spec.dims(Key::BlockRange) {
            _ if spec.has(Key::Block) => {}
            Some([least, most, _]) => write!(f, " (the best of {least}..={most})")?,
            None if targets[0].required_block().is_some() => f.write_str(" (required by the kernel)")?,
            None => f.write_str(" (chosen)")?,
        }
        let (least, most) = spec.dynamic_smem(volume(*block));
        write!(f, ", {}{most} bytes of dynamic shared memory", if least < most { "up to " } else { "" })
    }

    fn write_target(&self, f: &mut fmt::Formatter<'_>, target: &Target) -> fmt::Result {
        let occupancy = self.occupancy_on(target, volume(self.block), self.dynamic_smem());
        write!(f, "\ncc {}: occupancy {occupancy}, limited by", target.cc)?;
        for (index, resource) in occupancy.limited_by().enumerate() {
            write!(f, "{} {resource}", if index > 0 { " and" } else { "" })?;
        }
        for resource in occupancy.ranking() {
            if let Some(blocks) = occupancy.limit(resource) {
                let unit = if blocks == 1 { "block: " } else { "blocks:" };
                write!(f, "\n  {resource:<13} {blocks:>3} {unit} ")?;
                self.write_arithmetic(f, target, resource)?;
            }
        }
        Ok(())
    }

    fn write_assumptions(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Planned { spec, targets, .. } = self;
        let compiled = targets.iter().all(|target| target.compiled.is_some());
        if targets.iter().any(Target::is_unlinked) {
            f.write_str("\nassumed: the kernel calls nothing; its file is not linked yet, so these figures are not final")?;
        } else if !self.knows_regs() {
            let why = if compiled { "PTX has no register count" } else { "`regs` is not given" };
            write!(f, "\nassumed: registers set no limit; {why}, so they are not checked until bound")?;
            if !spec.has(Key::Block) && !spec.has(Key::BlockRange) {
                write!(f, ", and the block is at most {SAFE_THREADS}")?;
            }
        }
        if !compiled && !spec.has(Key::StaticSmem) {
            f.write_str("\nassumed: no static shared memory; `static_smem` is not given")?;
        }
        Ok(())
    }

    /// How one resource's limit on blocks comes about.
    fn write_arithmetic(
        &self,
        f: &mut fmt::Formatter<'_>,
        target: &Target,
        resource: Resource,
    ) -> fmt::Result {
        let (arch, kernel) = (&target.arch, target.resources(&self.spec, self.dynamic_smem()));
        let threads = volume(self.block).min(u32::MAX.into()) as u32;
        let Resources { regs, static_smem, dynamic_smem, barriers, .. } = kernel;
        let (warps, bytes) = (threads.div_ceil(WARP), kernel.smem_bytes());
        match resource {
            Resource::Warps if threads == 0 || threads > MAX_THREADS => {
                write!(f, "a block has 1 to {MAX_THREADS} threads")
            }
            Resource::Warps => write!(f, "{} warps / {warps} a block", arch.warps_per_sm()),
            Resource::Registers => {
                write!(f, "{regs} a thread")?;
                if allocated_regs(regs) != regs as u64 {
                    write!(f, ", allocated as {}", allocated_regs(regs))?;
                }
                if !arch.block_fits_regs(regs, warps) {
                    let needed = block_regs(regs, warps);
                    return write!(f, "; a block needs {needed} and can have {}", arch.regs_per_block);
                }
                let fit = Count(arch.warps_per_partition(regs) as u64, "warp");
                write!(f, "; {fit} in each of {} sub-partitions / {warps} a block", arch.sub_partitions)
            }
            Resource::SharedMemory if bytes > arch.smem_per_block_optin as u64 => {
                write!(f, "a block needs {bytes} bytes and can have {}", arch.smem_per_block_optin)
            }
            Resource::SharedMemory => {
                let (allocated, reserved) = (arch.allocated_smem(&kernel), arch.smem_reserved_per_block);
                write!(f, "{} bytes / {allocated} a block (", arch.smem_capacity(&kernel))?;
                write!(f, "{static_smem} static + {dynamic_smem} dynamic + {reserved} reserved")?;
                if allocated != bytes + reserved as u64 {
                    write!(f, ", in units of {}", arch.smem_unit)?;
                }
                f.write_str(")")
            }
            Resource::Blocks => f.write_str("fixed by the hardware"),
            Resource::Barriers => {
                write!(f, "{} barriers / {barriers} a block", arch.barriers_per_sm.unwrap_or(0))
            }
        }
    }
}
