//! Whether one block, one amount of shared memory and one cluster can run on the targets.

use super::text::volume;
use super::{Compiled, Fault, Key, Planned, Target};
use crate::Axis;
use crate::limits::{MAX_BLOCK, MAX_THREADS, PORTABLE_CLUSTER, WARP};
use crate::occupancy::block_regs;

/// A fault, and one bit for each target that has it.
#[derive(Clone, Copy, Debug)]
pub struct Failure {
    pub fault: Fault,
    pub targets: u64,
}

/// Asks each target for its fault, and keeps the worst.
macro_rules! on_each_target {
    ($planned:expr, |$target:ident| $fault:expr) => {{
        let mut failure: Option<Failure> = None;
        each!((index, $target) in $planned.targets => {
            if let Some(fault) = $fault {
                let worst = or!(failure, Failure { fault, targets: 0 });
                failure = Some(Failure {
                    fault: if fault.overshoot() > worst.fault.overshoot() { fault } else { worst.fault },
                    targets: worst.targets | target_bit(index),
                });
            }
        });
        failure
    }};
}

/// There are fewer than 64 distinct targets, suffixes included.
pub(crate) const fn target_bit(index: usize) -> u64 {
    1 << (index % 64)
}

/// The limits that hold on every GPU. `whole` is false when some axes are unknown and given as 1.
#[inline]
const fn shape_fault(block: [u32; 3], whole: bool) -> Option<Fault> {
    let threads = volume(block);
    if whole && threads > MAX_THREADS as u64 {
        return Some(Fault::TooManyThreads { threads, limit: MAX_THREADS });
    }
    each!((index, &axis) in &Axis::ALL => {
        let (size, limit) = (block[index], MAX_BLOCK[index]);
        if size == 0 {
            return Some(Fault::EmptyBlock { axis });
        } else if size > limit {
            return Some(Fault::BlockTooLarge { axis, size, limit });
        }
    });
    None
}

#[inline]
pub(crate) const fn same_dims(a: [u32; 3], b: [u32; 3]) -> bool {
    a[0] == b[0] && a[1] == b[1] && a[2] == b[2]
}

impl Planned<'_> {
    /// Checks a whole launch but for its grid: what `Plan::check` and a constant site are held to.
    #[inline]
    pub const fn check(&self, block: [u32; 3], dynamic_smem: u32) -> Result<(), Fault> {
        let threads = volume(block);
        match first!(self.site_block_failure(block), self.site_smem_failure(threads, dynamic_smem)) {
            Some(failure) => Err(failure.fault),
            None => Ok(()),
        }
    }

    /// Why this block, with this much dynamic shared memory, cannot run. No written key is compared.
    pub const fn fault(&self, block: [u32; 3], dynamic_smem: u64) -> Option<Fault> {
        Some(some!(first!(self.block_failure(block), self.smem_failure(dynamic_smem))).fault)
    }

    pub(crate) const fn everywhere(&self, fault: Option<Fault>) -> Option<Failure> {
        Some(Failure { fault: some!(fault), targets: self.all_targets() })
    }

    pub(crate) const fn partial_block_failure(&self, known_axes: [u32; 3]) -> Option<Failure> {
        self.everywhere(shape_fault(known_axes, false))
    }

    #[inline]
    pub(crate) const fn block_failure(&self, block: [u32; 3]) -> Option<Failure> {
        first!(
            self.everywhere(shape_fault(block, true)),
            on_each_target!(self, |target| self.kernel_fault(target, block)),
        )
    }

    /// For a block of a legal shape.
    #[inline]
    const fn kernel_fault(&self, target: &Target, block: [u32; 3]) -> Option<Fault> {
        let threads = volume(block) as u32;
        if let Some(required) = target.required_block()
            && !same_dims(block, required)
        {
            return Some(Fault::RequiredBlock { block, required });
        }
        if let Some(limit) = target.max_threads(&self.spec)
            && threads > limit
        {
            return Some(Fault::LaunchBounds { threads, limit });
        }
        let (regs, warps) = (some!(target.regs(&self.spec)), threads.div_ceil(WARP));
        let (needed, limit) = (block_regs(regs, warps), target.arch.regs_per_block);
        if needed > limit as u64 {
            Some(Fault::Registers { threads, regs, needed, limit, cc: target.cc })
        } else {
            None
        }
    }

    /// A site's block must also be one that the attribute allows.
    #[inline]
    pub(crate) const fn site_block_failure(&self, block: [u32; 3]) -> Option<Failure> {
        first!(
            self.block_failure(block),
            self.everywhere(match self.spec.dims(Key::Block) {
                Some(planned) if same_dims(block, planned) => None,
                Some(planned) => Some(Fault::BlockMismatch { block, planned }),
                None => self.range_fault(volume(block) as i128),
            }),
        )
    }

    pub(crate) const fn range_fault(&self, threads: i128) -> Option<Fault> {
        let [min, max, _] = some!(self.spec.dims(Key::BlockRange));
        if threads < min as i128 || threads > max as i128 {
            Some(Fault::BlockOutOfRange { threads, min, max })
        } else {
            None
        }
    }

    pub(crate) const fn static_smem_failure(&self) -> Option<Failure> {
        on_each_target!(self, |target| {
            let (bytes, limit) = (target.static_smem(&self.spec), target.max_static_smem());
            if bytes > limit { Some(Fault::StaticSharedMemory { bytes, limit, cc: target.cc }) } else { None }
        })
    }

    #[inline]
    pub(crate) const fn smem_failure(&self, dynamic_bytes: u64) -> Option<Failure> {
        on_each_target!(self, |target| {
            let (static_bytes, limit) = (target.static_smem(&self.spec), target.arch.smem_per_block_optin);
            if dynamic_bytes.saturating_add(static_bytes as u64) > limit as u64 {
                Some(Fault::SharedMemory { static_bytes, dynamic_bytes, limit, cc: target.cc })
            } else {
                None
            }
        })
    }

    /// A site's bytes must also be no more than a written `smem`.
    #[inline]
    pub(crate) const fn site_smem_failure(&self, threads: u64, bytes: u32) -> Option<Failure> {
        let (bytes, max) = (bytes as u64, self.spec.dynamic_smem(threads).1);
        let over = self.spec.smem_bounds().is_some() && bytes > max;
        first!(
            self.smem_failure(bytes),
            self.everywhere(if over { Some(Fault::SmemOutOfRange { bytes, min: 0, max }) } else { None }),
        )
    }

    /// Whether the compiled kernel is within `regs` or `static_smem`.
    pub(crate) const fn budget_failure(&self, key: Key) -> Option<Failure> {
        let budget = some!(self.spec.get(key));
        on_each_target!(self, |target| match (key, &target.compiled, target.cc) {
            (Key::Regs, &Some(Compiled { regs: Some(used), .. }), cc) if used > budget => {
                Some(Fault::RegsOverBudget { used, budget, cc })
            }
            (Key::StaticSmem, &Some(Compiled { static_smem: used, .. }), cc) if used > budget => {
                Some(Fault::StaticSmemOverBudget { used, budget, cc })
            }
            _ => None,
        })
    }

    /// What the file said for this capability.
    pub fn compiled_for(&self, cc: crate::Cc) -> Option<Compiled> {
        self.targets.iter().find(|target| target.cc.sm() == cc.sm())?.compiled
    }

    /// How a real kernel is over what the plan was checked with.
    pub fn outgrown_by(&self, real: &Target) -> Option<Fault> {
        // Figures from PTX, or for another capability, are not the real kernel's.
        let checked = match self.compiled_for(real.cc).filter(|compiled| compiled.regs.is_some()) {
            Some(compiled) => [compiled.regs, Some(compiled.static_smem)],
            None if self.targets[0].compiled.is_some() => [None, None],
            None => [None, Some(0)],
        };
        [Key::Regs, Key::StaticSmem].into_iter().zip(checked).find_map(|(key, checked)| {
            let mut spec = self.spec;
            spec.set(key, self.spec.get(key).or(checked)?);
            Some(Planned { targets: &[*real], spec, block: self.block }.budget_failure(key)?.fault)
        })
    }

    pub const fn cluster_failure(&self) -> Option<Failure> {
        let cluster = some!(self.spec.dims(Key::Cluster));
        let blocks = volume(cluster);
        let too_large = blocks > PORTABLE_CLUSTER as u64 && !self.spec.has(Key::NonPortableCluster);
        first!(
            on_each_target!(self, |target| match target.required_cluster() {
                _ if !target.cc.has_clusters() => Some(Fault::NoClusters { cc: target.cc }),
                Some(required) if !same_dims(cluster, required) =>
                    Some(Fault::RequiredCluster { cluster, required }),
                _ => None,
            }),
            self.everywhere(if too_large {
                Some(Fault::ClusterTooLarge { blocks, limit: PORTABLE_CLUSTER })
            } else {
                None
            }),
        )
    }
}
