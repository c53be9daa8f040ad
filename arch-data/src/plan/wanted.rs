//! The GPUs that a user has asked for: by `cc`, else by `gpu`, else by the environment. The attribute and
//! the command both resolve their targets here, and learn what was probably meant by an unknown one.

use super::target::Target;
use crate::model::{Arch, Cc, Gpu, Suffix, UnknownGpu};
use crate::util::number::Number;
use core::fmt::{self, Display};

/// The variable that gives the targets where nothing else does.
pub const CC_VARIABLE: &str = "LAUNCH_CONFIG_CC";

/// What the user has written about targets.
#[derive(Clone, Copy, Debug, Default)]
pub struct Wanted<'a> {
    /// The strings given for `cc`, each of which may be a list.
    pub cc: &'a [&'a str],
    pub gpu: Option<&'a str>,
    pub sms: Option<Number>,
    /// Whether the attribute has a key that `Key::needs_sms`.
    pub needs_sms: bool,
    /// The value of `CC_VARIABLE`, or "" where a kernel's file is to give the targets.
    pub variable: &'a str,
}

/// Which part of `Wanted` an error is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Problem {
    /// One of the strings in `cc`, by its place.
    CcItem(usize),
    Cc,
    Gpu,
    Sms,
    Variable,
}

type Report<'a> = &'a mut dyn FnMut(Problem, &dyn Display);

impl Wanted<'_> {
    /// Adds the capabilities to `ccs`, each once and in the order in which they were written, and gives the SMs of the
    /// product that `gpu` names. Calls `report` for each error, and goes on.
    pub fn resolve(&self, ccs: &mut (impl Extend<Cc> + AsRef<[Cc]>), report: Report<'_>) -> Option<u32> {
        for (index, list) in self.cc.iter().enumerate() {
            add_list(list, ccs, &mut |error| report(Problem::CcItem(index), error));
        }
        if self.cc.is_empty() && self.gpu.is_none() && !self.variable.is_empty() {
            add_list(self.variable, ccs, &mut |error| {
                report(Problem::Variable, &format_args!("in `{CC_VARIABLE}`: {error}"))
            });
        }
        let (name, cc, sms) =
            self.product(self.gpu?).map_err(|unknown| report(Problem::Gpu, &unknown)).ok()?;
        if self.cc.is_empty() {
            ccs.extend([cc]);
        }
        if !ccs.as_ref().is_empty() && ccs.as_ref().iter().all(|other| other.sm() != cc.sm()) {
            report(Problem::Cc, &format_args!("`cc` contradicts `gpu`: the {name} is cc {cc}"));
        } else if let Some(sms) = sms.filter(|&sms| self.sms.is_some_and(|written| written != sms.into())) {
            report(Problem::Sms, &format_args!("`sms` contradicts `gpu`: the {name} has {sms} SMs"));
        }
        sms
    }

    /// The name, the capability and the SMs of a product.
    fn product<'a>(&self, name: &'a str) -> Result<(&'a str, Cc, Option<u32>), UnknownGpu<'a>> {
        match Gpu::find(name) {
            Ok(gpu) => Ok((gpu.name(), gpu.arch().cc(), Some(gpu.sms()))),
            Err(unknown) if self.needs_sms && self.sms.is_none() => Err(unknown),
            // A name such as "H100" fits products that differ only in their SMs.
            Err(unknown) => Ok((name, unknown.shared_cc().ok_or(unknown)?, None)),
        }
    }
}

fn add_list(list: &str, ccs: &mut (impl Extend<Cc> + AsRef<[Cc]>), report: &mut dyn FnMut(&dyn Display)) {
    if Target::parse_list(list).next().is_none() {
        report(&"the list of compute capabilities is empty");
    }
    for target in Target::parse_list(list) {
        match target {
            Ok(target) if ccs.as_ref().contains(&target.cc) => {}
            Ok(target) => ccs.extend([target.cc]),
            Err(unknown) => report(&unknown),
        }
    }
}

impl Target {
    pub fn parse(cc: &str) -> Result<Target, UnknownCc<'_>> {
        Arch::find(cc).and(Cc::parse(cc)).map(Target::new).ok_or(UnknownCc(cc))
    }

    /// The items of a list in CMake's style (`80;86-real`) or PyTorch's (`8.0 8.6+PTX`).
    pub fn parse_list(list: &str) -> impl Iterator<Item = Result<Target, UnknownCc<'_>>> {
        let items = list.split([';', ',']).flat_map(str::split_whitespace);
        // A product's name has spaces too. It is kept whole, so that its error can say to write `gpu`.
        let is_product = items.clone().any(|item| Cc::parse(item).is_none()) && Gpu::find(list).is_ok();
        items.filter(move |_| !is_product).chain(is_product.then_some(list)).map(Target::parse)
    }
}

/// A spelling that names no capability in the table.
#[derive(Clone, Copy, Debug)]
pub struct UnknownCc<'a>(&'a str);

impl Display for UnknownCc<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let typed = self.0;
        write!(f, "unknown compute capability `{typed}`")?;
        let known = || Arch::all().iter().map(Arch::cc);
        if let Ok(gpu) = Gpu::find(typed) {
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
