//! A GPU to check against, with what the compiler made for it.

use super::compiled::{Compiled, Overrun, SmemNeed};
use super::key::Key;
use super::spec::Spec;
use crate::model::{Arch, Axis, Cc, MAX_THREADS, Resources, Suffix};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Target {
    pub cc: Cc,
    pub arch: Arch,
    pub compiled: Option<Compiled>,
}

impl Target {
    pub const fn new(cc: Cc) -> Target {
        Target { cc, arch: *Arch::at_or_before(cc), compiled: None }
    }

    /// A target by its place in `Arch::all`. Generated code uses this, since parsing a name is slow in const
    /// evaluation.
    pub const fn of_row(row: usize, suffix: Suffix) -> Target {
        let arch = Arch::all()[row];
        Target { cc: arch.cc.with_suffix(suffix), arch, compiled: None }
    }

    pub fn row(&self) -> usize {
        Arch::all().iter().take_while(|arch| arch.cc != self.arch.cc).count()
    }

    pub const fn with(self, compiled: Compiled) -> Target {
        Target { compiled: Some(compiled), ..self }
    }

    /// Registers a thread. A kernel that is over its written budget gets one error for that, so the other
    /// rules see the budget and not the kernel's own count.
    #[inline]
    pub const fn regs(&self, spec: &Spec) -> Option<u32> {
        smaller(if let Some(own) = &self.compiled { own.regs } else { None }, spec.get(Key::Regs))
    }

    #[inline]
    pub const fn static_smem(&self, spec: &Spec) -> u32 {
        match (&self.compiled, spec.get(Key::StaticSmem)) {
            (Some(compiled), budget) => min!(compiled.static_smem, or!(budget, u32::MAX)),
            (None, written) => or!(written, 0),
        }
    }

    #[inline]
    pub const fn max_threads(&self, spec: &Spec) -> Option<u32> {
        smaller(
            if let Some(own) = &self.compiled { own.max_threads } else { None },
            spec.get(Key::MaxThreads),
        )
    }

    pub const fn required_block(&self) -> Option<[u32; 3]> {
        some!(&self.compiled).required_block
    }

    pub(crate) const fn overrun(&self, axis: Axis) -> Option<Overrun> {
        some!(&self.compiled).overruns[axis as usize]
    }

    pub const fn smem_need(&self) -> Option<SmemNeed> {
        some!(&self.compiled).smem_need
    }

    /// The largest 1-D block that the kernel's launch bounds and its static shared arrays allow.
    pub(crate) const fn most_threads(&self, spec: &Spec) -> u32 {
        let most = or!(self.max_threads(spec), MAX_THREADS);
        if let Some(first) = self.overrun(Axis::X) { min!(most, first.thread) } else { most }
    }

    pub const fn is_unlinked(&self) -> bool {
        matches!(self.compiled, Some(Compiled { is_unlinked: true, .. }))
    }

    pub const fn required_cluster(&self) -> Option<[u32; 3]> {
        some!(&self.compiled).required_cluster
    }

    pub const fn resources(&self, spec: &Spec, dynamic_smem: u64) -> Resources {
        let barriers = if let Some(own) = &self.compiled { own.barriers } else { None };
        Resources {
            regs: or!(self.regs(spec), 0),
            static_smem: self.static_smem(spec),
            dynamic_smem: min!(dynamic_smem, u32::MAX as u64) as u32,
            barriers: or!(first!(barriers, spec.get(Key::Barriers)), 1),
            carveout: spec.get(Key::Carveout),
        }
    }
}

const fn smaller(a: Option<u32>, b: Option<u32>) -> Option<u32> {
    match (a, b) {
        (Some(a), Some(b)) => Some(min!(a, b)),
        _ => first!(a, b),
    }
}
