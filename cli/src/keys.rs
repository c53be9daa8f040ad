//! The attribute's keys as flags.

use crate::attribute::Attribute;
use crate::number_flags::NumberFlags;
use clap::Args;
use launch_config_arch::check::{CC_VARIABLE, Key, Level, Lint, Target, Wanted};
use launch_config_arch::{Cc, Gpu};
use launch_config_kernel_info::KernelFile;
use std::path::PathBuf;

#[derive(Args)]
#[command(next_help_heading = "The attribute's keys", allow_negative_numbers = true)]
pub struct Keys {
    /// Compute capabilities: 8.6, sm_90a, or a list such as 8.0,8.6 [default: LAUNCH_CONFIG_CC]
    #[arg(long)]
    cc: Vec<String>,
    /// A product, which gives --cc and --sms: "RTX 4090"
    #[arg(long)]
    gpu: Option<String>,
    #[command(flatten)]
    numbers: NumberFlags,
    /// Read the kernel's resources from a cubin, fatbin, PTX file or build log
    #[arg(long, value_name = "FILE")]
    from: Option<PathBuf>,
    /// The kernel's name, where the file has several
    #[arg(long)]
    name: Option<String>,
    /// Lints to turn off
    #[arg(long, value_name = "LINTS", value_delimiter = ',', value_parser = lint)]
    allow: Vec<Lint>,
    /// Lints to make warnings
    #[arg(long, value_name = "LINTS", value_delimiter = ',', value_parser = lint)]
    warn: Vec<Lint>,
    /// Lints to make errors
    #[arg(long, value_name = "LINTS", value_delimiter = ',', value_parser = lint)]
    deny: Vec<Lint>,
}

fn lint(name: &str) -> Result<Lint, String> {
    let known = || Vec::from_iter(Lint::ALL.iter().map(|lint| lint.name())).join(", ");
    let found = Lint::ALL.iter().find(|lint| lint.name() == name.replace('-', "_"));
    found.copied().ok_or_else(|| format!("the lints are {}", known()))
}

fn only_kernel(file: &KernelFile) -> Result<String, String> {
    match Vec::from_iter(file.symbols().map_err(|error| error.to_string())?).as_slice() {
        [] => Err("the file has no kernel".into()),
        [only] => Ok((*only).into()),
        all => Err(format!("the file has {} kernels; give one that `inspect` lists as --name", all.len())),
    }
}

impl Keys {
    pub fn attribute(&self) -> Result<Attribute, String> {
        let variable = |name| std::env::var_os(name).unwrap_or_default().to_string_lossy().into_owned();
        let (mut entries, mut ccs, mut first_error) = (self.numbers.0.clone(), Vec::new(), None);
        let sms = entries.iter().find(|(key, _)| *key == Key::Sms).map(|(_, numbers)| numbers[0]);
        let wanted = Wanted {
            cc: &Vec::from_iter(self.cc.iter().map(String::as_str)),
            gpu: self.gpu.as_deref(),
            sms,
            needs_sms: entries.iter().any(|(key, _)| key.needs_sms()),
            variable: &if self.from.is_some() { String::new() } else { variable(CC_VARIABLE) },
        };
        let gpu_sms =
            wanted.resolve(&mut ccs, &mut |_, error| _ = first_error.get_or_insert(error.to_string()));
        first_error.map_or(Ok(()), Err)?;
        let implied_sms = gpu_sms.filter(|_| sms.is_none());
        entries.extend(implied_sms.map(|sms| (Key::Sms, vec![sms.into()])));
        let mut name = self.name.clone();
        let targets = match &self.from {
            Some(path) => {
                let file = crate::summary::open(path)?;
                let name = match &name {
                    Some(name) => name,
                    None => name.insert(only_kernel(&file)?),
                };
                let found = file.find_for(name, &ccs).map_err(|error| error.to_string())?;
                found.into_iter().map(|(target, _)| target).collect()
            }
            None if ccs.is_empty() => {
                return Err("no GPU to check against; give --cc 8.6 or --gpu \"RTX 4090\"".into());
            }
            None => ccs.iter().copied().map(Target::new).collect(),
        };
        Ok(Attribute {
            targets,
            entries,
            levels: self.levels()?,
            cap: Level::parse_cap(&variable(Level::VARIABLE))?,
            strings: self.strings(&ccs, name),
            implies_sms: implied_sms.is_some(),
        })
    }

    /// The keys that hold strings, as the attribute takes them.
    fn strings(&self, ccs: &[Cc], name: Option<String>) -> Vec<String> {
        let cc = match Vec::from_iter(ccs.iter().map(|cc| format!("\"{cc}\""))).as_slice() {
            [] => None,
            _ if self.cc.is_empty() && self.gpu.is_some() => None,
            [cc] => Some(format!("cc = {cc}")),
            several => Some(format!("cc = [{}]", several.join(", "))),
        };
        let gpu = |name| format!("gpu = {:?}", Gpu::find(name).map_or(name, |gpu| gpu.name()));
        let gpu = self.gpu.as_deref().map(gpu);
        let from = self.from.as_ref().map(|path| format!("from = {path:?}"));
        [cc, gpu, from, name.map(|name| format!("name = {name:?}"))].into_iter().flatten().collect()
    }

    fn levels(&self) -> Result<Vec<(Lint, Level)>, String> {
        let mut levels = Vec::new();
        for (lints, level) in [&self.allow, &self.warn, &self.deny].into_iter().zip(Level::ALL) {
            for &lint in lints {
                if levels.iter().any(|&(other, _)| other == lint) {
                    return Err(format!("`{}` is given a level twice", lint.name()));
                }
                levels.push((lint, level));
            }
        }
        Ok(levels)
    }
}
