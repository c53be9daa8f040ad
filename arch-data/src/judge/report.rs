//! A plan in words: its occupancy on each target, how that came about, and what was assumed.

use crate::model::arch::Arch;
use crate::model::limits::{MAX_THREADS, WARP};
use crate::model::occupancy::{Resource, allocated_regs, block_regs};
use crate::model::resources::Resources;
use crate::plan::key::Key;
use crate::plan::planned::{Planned, SAFE_THREADS};
use crate::plan::target::Target;
use crate::util::dims::volume;
use crate::util::text::{Count, Dims, Text};
use core::fmt;

/// What hovers, `Plan`'s `Display` and the command show.
#[derive(Clone, Copy, Debug)]
pub struct Report<'a>(pub &'a Planned<'a>);

impl fmt::Display for Report<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.block(f)?;
        self.0.targets.iter().try_for_each(|target| self.target(f, target))?;
        self.assumptions(f)
    }
}

impl Report<'_> {
    fn block(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Planned { spec, block, targets } = self.0;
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

    fn target(&self, f: &mut fmt::Formatter<'_>, target: &Target) -> fmt::Result {
        let (threads, smem) = (volume(self.0.block), self.0.dynamic_smem());
        let occupancy = self.0.occupancy_on(target, threads, smem);
        write!(f, "\ncc {}: occupancy {occupancy}, limited by", target.cc)?;
        for (index, resource) in occupancy.limited_by().enumerate() {
            write!(f, "{} {resource}", if index > 0 { " and" } else { "" })?;
        }
        let kernel = target.resources(&self.0.spec, smem);
        for resource in occupancy.ranking() {
            if let Some(blocks) = occupancy.limit(resource) {
                let how = arithmetic(&target.arch, kernel, threads.min(u32::MAX as u64) as u32, resource);
                write!(
                    f,
                    "\n  {resource:<13} {blocks:>3} {} {how}",
                    if blocks == 1 { "block: " } else { "blocks:" }
                )?;
            }
        }
        Ok(())
    }

    fn assumptions(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Planned { spec, targets, .. } = self.0;
        let compiled = targets.iter().all(|target| target.compiled.is_some());
        if targets.iter().any(Target::is_unlinked) {
            f.write_str("\nassumed: the kernel calls nothing; its file is not linked yet, so these figures are not final")?;
        } else if !self.0.knows_regs() {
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
}

/// How one resource's limit on blocks comes about.
fn arithmetic(arch: &Arch, kernel: Resources, threads: u32, resource: Resource) -> Text {
    let mut text = Text::new();
    let t = &mut text;
    let warps = threads.div_ceil(WARP);
    match resource {
        Resource::Warps if threads == 0 || threads > MAX_THREADS => {
            say!(t, "a block has 1 to ", MAX_THREADS, " threads")
        }
        Resource::Warps => say!(t, arch.warps_per_sm(), " warps / ", warps, " a block"),
        Resource::Registers if kernel.regs == 0 => {}
        Resource::Registers => {
            say!(t, kernel.regs, " a thread");
            if allocated_regs(kernel.regs) != kernel.regs as u64 {
                say!(t, ", allocated as ", allocated_regs(kernel.regs));
            }
            if arch.block_fits_regs(kernel.regs, warps) {
                let fit = Count(arch.warps_per_partition(kernel.regs) as u64, "warp");
                say!(
                    t,
                    "; ",
                    fit,
                    " in each of ",
                    arch.sub_partitions,
                    " sub-partitions / ",
                    warps,
                    " a block"
                );
            } else {
                say!(
                    t,
                    "; a block needs ",
                    block_regs(kernel.regs, warps),
                    " and can have ",
                    arch.regs_per_block
                );
            }
        }
        Resource::SharedMemory if kernel.smem_bytes() > arch.smem_per_block_optin as u64 => {
            say!(t, "a block needs ", kernel.smem_bytes(), " bytes and can have ", arch.smem_per_block_optin);
        }
        Resource::SharedMemory => {
            let (allocated, reserved) = (arch.allocated_smem(&kernel), arch.smem_reserved_per_block);
            say!(t, arch.smem_capacity(&kernel), " bytes / ", allocated, " a block (");
            say!(
                t,
                kernel.static_smem,
                " static + ",
                kernel.dynamic_smem,
                " dynamic + ",
                reserved,
                " reserved"
            );
            if allocated != kernel.smem_bytes() + reserved as u64 {
                say!(t, ", in units of ", arch.smem_unit);
            }
            say!(t, ")");
        }
        Resource::Blocks => say!(t, "fixed by the hardware"),
        Resource::Barriers => {
            say!(t, or!(arch.barriers_per_sm, 0), " barriers / ", kernel.barriers, " a block")
        }
    }
    text
}
