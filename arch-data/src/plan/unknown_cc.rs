//! Reads a compute capability, and says what was probably meant where it is not in the table.

use super::target::Target;
use crate::model::{Arch, Cc, Gpu, Suffix};
use core::fmt;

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

impl fmt::Display for UnknownCc<'_> {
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
