//! A GPU to check against, with what the compiler made for it.

use super::{Key, Spec, Text};
use crate::cc::Suffix;
use crate::limits::DEFAULT_SMEM;
use crate::{Arch, Cc, Resources};
use core::fmt;

/// What a compiled kernel needs, as its file or the driver tells it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Compiled {
    pub regs: Option<u32>,
    pub static_smem: u32,
    pub barriers: Option<u32>,
    pub max_threads: Option<u32>,
    pub required_block: Option<[u32; 3]>,
    pub required_cluster: Option<[u32; 3]>,
    pub spills: bool,
    pub stack_bytes: Option<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Target {
    pub cc: Cc,
    pub arch: Arch,
    pub compiled: Option<Compiled>,
}

impl Target {
    /// For a spelling that `parse` has accepted.
    pub const fn named(cc: &str) -> Target {
        Target::new(or!(Cc::parse(cc), Cc::new(0, 0)))
    }

    pub const fn new(cc: Cc) -> Target {
        Target { cc, arch: *Arch::at_or_before(cc), compiled: None }
    }

    /// For generated code. The const evaluator takes as long to parse a name as to do all else for a launcher.
    pub const fn of_row(row: usize, suffix: Suffix) -> Target {
        let arch = Arch::all()[row];
        Target { cc: arch.cc.with_suffix(suffix), arch, compiled: None }
    }

    pub fn row(&self) -> usize {
        Arch::all().iter().take_while(|arch| arch.cc != self.arch.cc).count()
    }

    pub fn parse(cc: &str) -> Result<Target, UnknownCc<'_>> {
        Arch::find(cc).map(|_| Target::named(cc)).ok_or(UnknownCc(cc))
    }

    /// The items of a list in CMake's or PyTorch's style.
    pub fn parse_list(list: &str) -> impl Iterator<Item = Result<Target, UnknownCc<'_>>> {
        // A product's name has spaces too, and its error says to write `gpu`.
        let is_product =
            Cc::split_list(list).any(|item| Cc::parse(item).is_none()) && crate::Gpu::find(list).is_ok();
        let items = Cc::split_list(if is_product { "" } else { list });
        items.chain(is_product.then_some(list)).map(Target::parse)
    }

    pub const fn with(self, compiled: Compiled) -> Target {
        Target { compiled: Some(compiled), ..self }
    }

    /// Registers a thread. Past its budget a kernel is one fault, so the budget stands in for it.
    #[inline]
    pub const fn regs(&self, spec: &Spec) -> Option<u32> {
        match &self.compiled {
            Some(compiled) => smaller(compiled.regs, spec.get(Key::Regs)),
            None => spec.get(Key::Regs),
        }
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
        match &self.compiled {
            Some(compiled) => smaller(compiled.max_threads, spec.get(Key::MaxThreads)),
            None => spec.get(Key::MaxThreads),
        }
    }

    #[inline]
    pub const fn required_block(&self) -> Option<[u32; 3]> {
        some!(&self.compiled).required_block
    }

    pub const fn required_cluster(&self) -> Option<[u32; 3]> {
        some!(&self.compiled).required_cluster
    }

    pub const fn resources(&self, spec: &Spec, dynamic_smem: u64) -> Resources {
        let barriers = match &self.compiled {
            Some(compiled) => compiled.barriers,
            None => None,
        };
        Resources {
            regs: or!(self.regs(spec), 0),
            static_smem: self.static_smem(spec),
            dynamic_smem: min!(dynamic_smem, u32::MAX as u64) as u32,
            barriers: or!(first!(barriers, spec.get(Key::Barriers)), 1),
            carveout: spec.get(Key::Carveout),
        }
    }

    /// The static shared memory that ptxas allows.
    pub const fn max_static_smem(&self) -> u32 {
        // Code that exists has passed ptxas, whatever suffix it was compiled with.
        match (self.cc.suffix(), &self.compiled) {
            (Suffix::Specific, _) | (_, Some(_)) => self.arch.smem_per_block_optin,
            _ => DEFAULT_SMEM,
        }
    }
}

#[inline]
const fn smaller(a: Option<u32>, b: Option<u32>) -> Option<u32> {
    match (a, b) {
        (Some(a), Some(b)) => Some(min!(a, b)),
        _ => first!(a, b),
    }
}

/// How `cc` or `sms`, written beside `gpu`, contradict it.
pub fn gpu_conflict(gpu: &crate::Gpu, targets: &[Target], sms: Option<i128>) -> Option<(Key, Text)> {
    let (mut text, cc) = (Text::new(), gpu.arch().cc());
    let key = if !targets.is_empty() && targets.iter().all(|target| target.cc.sm() != cc.sm()) {
        say!(&mut text, "`cc` contradicts `gpu`: the ", gpu.name(), " is cc ", cc);
        Key::Targets
    } else if sms.is_some_and(|sms| sms != gpu.sms().into()) {
        say!(&mut text, "`sms` contradicts `gpu`: the ", gpu.name(), " has ", gpu.sms(), " SMs");
        Key::Sms
    } else {
        return None;
    };
    Some((key, text))
}

/// A spelling that names no capability in the table.
#[derive(Clone, Copy, Debug)]
pub struct UnknownCc<'a>(&'a str);

impl fmt::Display for UnknownCc<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let typed = self.0;
        write!(f, "unknown compute capability `{typed}`")?;
        let known = || Arch::all().iter().map(Arch::cc);
        if let Ok(gpu) = crate::Gpu::find(typed) {
            return write!(f, "; did you mean `gpu = \"{}\"`?", gpu.name());
        }
        let near = match (Cc::parse(typed), typed.trim().parse::<u32>()) {
            (Some(cc), _) if known().any(|known| known.sm() == cc.sm()) => {
                let (letter, plain) = (cc.suffix().letter(), cc.with_suffix(Suffix::None));
                return write!(f, "; {plain} has no `{letter}` variant, so write `{plain}`");
            }
            (_, Ok(major)) if known().any(|cc| cc.major() == major) => known().find(|cc| cc.major() == major),
            (Some(cc), _) => known()
                .filter(|near| near.major() == cc.major())
                .min_by_key(|near| near.minor().abs_diff(cc.minor())),
            _ => None,
        };
        match near {
            Some(cc) => write!(f, "; did you mean `{cc}`?"),
            None => known().enumerate().try_for_each(|(index, cc)| {
                write!(f, "{} {cc}", if index == 0 { "; the known ones are" } else { "," })
            }),
        }
    }
}
