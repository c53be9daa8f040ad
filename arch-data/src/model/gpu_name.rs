//! Finds a product by its name, as people and nvidia-smi write it.

use super::cc::Cc;
use super::gpu::{GPUS, Gpu};
use crate::util::{Text, similar};
use core::fmt::{self, Write};

/// A name that fits no product, or several that differ. Its `Display` lists the candidates.
///
/// ```
/// let error = launch_config_arch::Gpu::find("H100").unwrap_err();
/// assert!(error.to_string().contains("`H100 PCIe`"));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct UnknownGpu<'a>(&'a str);

impl Gpu {
    /// Looks up a product. Case, spacing and words such as "NVIDIA" do not matter.
    pub fn find(name: &str) -> Result<&'static Gpu, UnknownGpu<'_>> {
        let wanted = Name::parse(name);
        let mut variants = variants(&wanted);
        let first = variants.next().ok_or(UnknownGpu(name))?;
        let are_alike = variants.all(|other| (other.arch, other.sms) == (first.arch, first.sms));
        are_alike.then_some(first).ok_or(UnknownGpu(name))
    }
}

impl UnknownGpu<'_> {
    /// The capability of the products that the name fits, if they all have the same.
    pub(crate) fn shared_cc(&self) -> Option<Cc> {
        let wanted = Name::parse(self.0);
        let mut ccs = variants(&wanted).map(|gpu| gpu.arch.cc());
        ccs.next().filter(|&first| ccs.all(|other| other == first))
    }
}

/// The rows that fit `wanted` most closely.
fn variants(wanted: &Name) -> impl Iterator<Item = &'static Gpu> {
    let closeness = |gpu: &Gpu| wanted.closeness(&Name::parse(gpu.name));
    let best = GPUS.iter().filter_map(closeness).max();
    GPUS.iter().filter(move |gpu| best.is_some() && closeness(gpu) == best)
}

/// A name taken apart: in "Tesla V100-SXM2-16GB" the model is "v100".
struct Name {
    model: Text,
    brands: u8,
    memory_gb: Option<u32>,
    form: Option<&'static str>,
}

/// Words that may be left out, but must be right if given.
const BRANDS: [&str; 4] = ["rtx", "gtx", "quadro", "jetson"];
/// Words that say nothing about the model.
const FILLER: &str =
    "nvidia geforce tesla gpu nvgpu generation edition founders blackwell server workstation gb";
/// nvidia-smi calls the H100 SXM "H100 80GB HBM3".
const FORMS: [(&str, &str); 4] = [("sxm", "sxm"), ("hbm", "sxm"), ("pcie", "pcie"), ("nvl", "nvl")];

impl Name {
    fn parse(text: &str) -> Name {
        let mut name = Name { model: Text::EMPTY, brands: 0, memory_gb: None, form: None };
        let mut words = words(text).peekable();
        while let Some(word) = words.next() {
            let is = |other: &str| word.eq_ignore_ascii_case(other);
            let before_gb = words.peek().is_some_and(|next| next.eq_ignore_ascii_case("gb"));
            if let Some(brand) = BRANDS.into_iter().position(is) {
                name.brands |= 1 << brand;
            } else if let Some((_, form)) = FORMS.into_iter().find(|(spelling, _)| is(spelling)) {
                name.form = name.form.or(Some(form));
                // The generation, as in "SXM4" or "HBM3e".
                words.next_if(|next| next.len() == 1 && next.as_bytes()[0].is_ascii_digit());
                words.next_if(|next| next.eq_ignore_ascii_case("e"));
            } else if let (true, Ok(gb)) = (before_gb, word.parse()) {
                name.memory_gb = Some(gb);
            } else if name.model.as_str().is_empty() && is("gb") || !FILLER.split(' ').any(is) {
                word.chars().for_each(|c| _ = name.model.write_char(c.to_ascii_lowercase()));
            }
        }
        name
    }

    /// `None` for another product. A variant that was asked for beats the plain product, which beats
    /// a variant that was not asked for.
    fn closeness(&self, row: &Name) -> Option<i32> {
        fn detail<T: PartialEq>(wanted: Option<T>, row: Option<T>) -> Option<i32> {
            match (wanted, row) {
                (Some(wanted), Some(row)) => (wanted == row).then_some(1),
                (None, Some(_)) => Some(-1),
                (_, None) => Some(0),
            }
        }
        if self.model.as_str() != row.model.as_str() || self.brands & !row.brands != 0 {
            return None;
        }
        Some(detail(self.memory_gb, row.memory_gb)? + detail(self.form, row.form)?)
    }
}

/// Runs of letters and runs of digits.
fn words(mut text: &str) -> impl Iterator<Item = &str> {
    core::iter::from_fn(move || {
        text = text.trim_start_matches(|c: char| !c.is_alphanumeric());
        let digits = text.chars().next()?.is_numeric();
        let end = text.find(|c: char| !c.is_alphanumeric() || c.is_numeric() != digits);
        let word;
        (word, text) = text.split_at(end.unwrap_or(text.len()));
        Some(word)
    })
}

impl fmt::Display for UnknownGpu<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let wanted = Name::parse(self.0);
        let model = wanted.model.as_str();
        let mut list = |gpus: &mut dyn Iterator<Item = &Gpu>| {
            write!(f, "`{}` could be several GPUs; write one of", self.0)?;
            gpus.enumerate().try_for_each(|(index, gpu)| {
                write!(f, "{} `{}` ({} SMs)", if index > 0 { "," } else { "" }, gpu.name, gpu.sms)
            })
        };
        if variants(&wanted).next().is_some() {
            return list(&mut variants(&wanted));
        }
        let is_family = |gpu: &&Gpu| model.len() > 3 && Name::parse(gpu.name).model.as_str().contains(model);
        let is_known_model = GPUS.iter().any(|gpu| Name::parse(gpu.name).model.as_str() == model);
        if !is_known_model && GPUS.iter().filter(is_family).count() > 1 {
            return list(&mut GPUS.iter().filter(is_family));
        }
        write!(f, "unknown GPU `{}`", self.0)?;
        let distance = |gpu: &Gpu| similar::distance(model, Name::parse(gpu.name).model.as_str());
        let near = GPUS.iter().filter_map(|gpu| Some((distance(gpu)?, gpu.name)));
        match near.min_by_key(|&(distance, name)| (distance, name.len())) {
            Some((_, name)) => write!(f, "; did you mean `{name}`? If not, give its `cc` and `sms`"),
            None => f.write_str("; give its `cc` and `sms` instead"),
        }
    }
}

impl core::error::Error for UnknownGpu<'_> {}
