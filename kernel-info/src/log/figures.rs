//! What the lines of a log have said so far, and the reading of a number in a line.

use crate::image::{Image, ImageKind};
use crate::kernel::less_reserve;
use crate::{Error, Kernel};
use launch_config_arch::Cc;
use std::collections::{BTreeMap, HashMap};
use std::fmt::Display;

/// A terminal may have made typographic ones of a tool's quotes.
pub(super) const QUOTES: [char; 3] = ['\'', '‘', '’'];

#[derive(Default)]
pub(super) struct Figures {
    by_target: BTreeMap<Option<Cc>, BTreeMap<String, Kernel>>,
    /// The target that ptxas last compiled each kernel for.
    last_target: HashMap<String, Cc>,
}

impl Figures {
    pub(super) fn add_compiled(&mut self, cc: Cc, kernel: Kernel) {
        self.last_target.insert(kernel.name.clone(), cc);
        self.add(Some(cc), kernel);
    }

    /// For the figures of linked code. nvlink names its target only when it has several, and cuobjdump only
    /// for a fatbin.
    pub(super) fn add_linked(&mut self, cc: Option<Cc>, mut kernel: Kernel) {
        let cc = cc.or(self.last_target.get(&kernel.name).copied());
        match cc {
            Some(cc) => kernel.figures.static_smem = less_reserve(kernel.figures.static_smem, cc),
            None => kernel.may_hold_reserve = true,
        }
        // Only ptxas tells of spills.
        if let Some(compiled) = self.by_target.get(&cc).and_then(|kernels| kernels.get(&kernel.name)) {
            (kernel.tells_spills, kernel.spill_bytes) = (compiled.tells_spills, compiled.spill_bytes);
            kernel.figures.spills = compiled.figures.spills;
            kernel.figures.barriers = kernel.figures.barriers.or(compiled.figures.barriers);
        }
        self.add(cc, kernel);
    }

    /// A log can hold a kernel twice, and the figures that ask for more are the safe ones. A link only adds.
    fn add(&mut self, cc: Option<Cc>, kernel: Kernel) {
        let kept = self.by_target.entry(cc).or_default().entry(kernel.name.clone()).or_default();
        if (kernel.figures.regs, kernel.figures.static_smem) >= (kept.figures.regs, kept.figures.static_smem)
        {
            *kept = kernel;
        }
    }

    pub(super) fn into_images(self) -> Result<Vec<Image>, Error> {
        if self.by_target.is_empty() {
            return Err(Error::Foreign);
        }
        let image = |(cc, kernels): (_, BTreeMap<_, _>)| {
            Image::new(ImageKind::Log, cc, kernels.into_values().collect())
        };
        Ok(self.by_target.into_iter().map(image).collect())
    }
}

/// The number in front of `unit`, if the line has that unit.
pub(super) fn before(line: &str, unit: &str) -> Result<Option<u32>, Error> {
    let Some((start, _)) = line.split_once(unit) else { return Ok(None) };
    let digits = &start[start.trim_end_matches(|c: char| c.is_ascii_digit()).len()..];
    let unusable = |_| damaged(format_args!("there is no usable number before `{}`", unit.trim()));
    digits.parse().map(Some).map_err(unusable)
}

pub(super) fn unfinished(kernel: &str) -> Error {
    damaged(format_args!("`{kernel}` has no line with its registers; are two compilers' lines mixed?"))
}

pub(super) fn damaged(detail: impl Display) -> Error {
    Error::damaged("ptxas log", detail)
}
