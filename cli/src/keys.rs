//! The attribute's keys as flags.

use crate::attribute::Attribute;
use clap::Args;
use launch_config_arch::Gpu;
use launch_config_arch::check::number::{self, Number};
use launch_config_arch::check::{Key, Level, Lint, Target};
use std::path::PathBuf;

#[derive(Args)]
#[command(next_help_heading = "The attribute's keys", allow_negative_numbers = true)]
pub struct Keys {
    /// Compute capabilities: 8.6, sm_90a, or a list such as 8.0,8.6 [default: LAUNCH_CONFIG_CC]
    #[arg(long)]
    cc: Vec<String>,
    /// A product, which gives --cc and --sms: "RTX 4090"
    #[arg(long, value_parser = |name: &str| Gpu::find(name).map_err(|error| error.to_string()))]
    gpu: Option<&'static Gpu>,
    /// The SMs of the GPU
    #[arg(long, value_name = "N", value_parser = numbers)]
    sms: Option<Numbers>,
    /// Threads a block: 256, 16x16 or 32..=1024 [default: chosen]
    #[arg(long, value_parser = numbers_or_range)]
    block: Option<Numbers>,
    /// Registers a thread
    #[arg(long, value_name = "N", value_parser = numbers)]
    regs: Option<Numbers>,
    /// Dynamic shared bytes a block: 2048 or ..=4096
    #[arg(long, value_name = "BYTES", value_parser = numbers_or_range)]
    smem: Option<Numbers>,
    /// More dynamic shared bytes for each thread
    #[arg(long, alias = "smem_per_thread", value_name = "BYTES", value_parser = numbers)]
    smem_per_thread: Option<Numbers>,
    /// The kernel's own shared bytes: the "smem" that ptxas prints
    #[arg(long, alias = "static_smem", value_name = "BYTES", value_parser = numbers)]
    static_smem: Option<Numbers>,
    /// Barriers a block [default: 1]
    #[arg(long, value_name = "N", value_parser = numbers)]
    barriers: Option<Numbers>,
    /// The preferred shared carveout
    #[arg(long, value_name = "PERCENT", value_parser = numbers)]
    carveout: Option<Numbers>,
    /// The kernel's __launch_bounds__
    #[arg(long, alias = "max_threads", value_name = "N", value_parser = numbers)]
    max_threads: Option<Numbers>,
    /// The least occupancy that passes [default: 50]
    #[arg(long, alias = "min_occupancy", value_name = "PERCENT", value_parser = percent)]
    min_occupancy: Option<Numbers>,
    /// Items to cover: 1000000 or 1920x1080
    #[arg(long, value_parser = numbers)]
    work: Option<Numbers>,
    /// Items that a thread covers
    #[arg(long, alias = "per_thread", value_name = "ITEMS", value_parser = numbers)]
    per_thread: Option<Numbers>,
    /// Items that a block covers
    #[arg(long, alias = "per_block", value_name = "ITEMS", value_parser = numbers)]
    per_block: Option<Numbers>,
    /// The kernel loops over its work
    #[arg(long, alias = "grid_stride")]
    grid_stride: bool,
    /// The type of the kernel's indices
    #[arg(long, value_parser = ["i32", "u32"])]
    index: Option<String>,
    /// The kernel synchronises its grid
    #[arg(long)]
    cooperative: bool,
    /// Blocks a cluster
    #[arg(long, value_name = "BLOCKS", value_parser = numbers)]
    cluster: Option<Numbers>,
    /// Allow a cluster of more than 8 blocks
    #[arg(long, alias = "non_portable_cluster")]
    non_portable_cluster: bool,
    /// Read the kernel's resources from a cubin, fatbin, PTX file or build log
    #[arg(long, value_name = "FILE", requires = "name")]
    from: Option<PathBuf>,
    /// The kernel's name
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

#[derive(Clone)]
enum Numbers {
    Axes(Vec<Number>),
    Range(Option<Number>, Number),
}

fn number(text: &str) -> Result<Number, String> {
    let parsed = text.trim().replace('_', "").parse().ok().filter(|&number| !number::is_marker(number));
    parsed.ok_or_else(|| format!("`{}` is not a whole number", text.trim()))
}

fn numbers(text: &str) -> Result<Numbers, String> {
    let axes = Vec::from_iter(text.trim_matches(['(', ')', ' ']).split([',', 'x']));
    if axes.iter().skip(1).any(|axis| axis.starts_with('0') && axis.len() > 1)
        || text.starts_with("0x") && text.len() > 4
    {
        return Err("write a number in decimal and without commas, and axes as in 16x16".into());
    }
    axes.into_iter().map(number).collect::<Result<_, _>>().map(Numbers::Axes)
}

fn numbers_or_range(text: &str) -> Result<Numbers, String> {
    let Some((start, end)) = text.split_once("..") else { return numbers(text) };
    let end = end.strip_prefix('=').map_or_else(|| number(end).map(|end| end - 1), number)?;
    Ok(Numbers::Range((!start.is_empty()).then(|| number(start)).transpose()?, end))
}

fn percent(text: &str) -> Result<Numbers, String> {
    number::parse_percent(text.trim_end_matches('%'))
        .map(|number| Numbers::Axes(vec![number]))
        .map_err(|error| error.to_string())
}

fn lint(name: &str) -> Result<Lint, String> {
    let known = || Vec::from_iter(Lint::ALL.iter().map(|lint| lint.name())).join(", ");
    Lint::ALL
        .iter()
        .copied()
        .find(|lint| lint.name() == name.replace('-', "_"))
        .ok_or_else(|| format!("the lints are {}", known()))
}

impl Keys {
    pub fn attribute(&self) -> Result<Attribute, String> {
        let variable = |name| std::env::var_os(name).unwrap_or_default().to_string_lossy().into_owned();
        let has_targets = !self.cc.is_empty() || self.gpu.is_some() || self.from.is_some();
        let list = if has_targets { self.cc.join(";") } else { variable("LAUNCH_CONFIG_CC") };
        let mut attribute = Attribute {
            targets: Target::parse_list(&list).try_fold(Vec::new(), |mut targets, target| {
                let target = target.map_err(|error| error.to_string())?;
                targets.extend((!targets.contains(&target)).then_some(target));
                Ok::<_, String>(targets)
            })?,
            entries: self.entries(),
            levels: self.levels()?,
            cap: Level::parse_cap(&variable("LAUNCH_CONFIG_LINTS"))?,
            strings: Vec::new(),
            implies_sms: self.gpu.is_some() && self.sms.is_none(),
        };
        match Vec::from_iter(attribute.targets.iter().map(|target| format!("\"{}\"", target.cc))).as_slice() {
            [] => {}
            [cc] => attribute.strings.push(format!("cc = {cc}")),
            several => attribute.strings.push(format!("cc = [{}]", several.join(", "))),
        }
        if let Some(gpu) = self.gpu {
            attribute.add_gpu(gpu)?;
        }
        if let Some((path, name)) = self.from.as_ref().zip(self.name.as_ref()) {
            let (file, written) = (
                crate::inspect::open(path)?,
                Vec::from_iter(attribute.targets.iter().map(|target| target.cc)),
            );
            let found = file.find_for(name, &written).map_err(|error| error.to_string())?;
            attribute.targets = found.into_iter().map(|(target, _)| target).collect();
            attribute.strings.push(format!("from = {path:?}"));
        }
        attribute.strings.extend(self.name.iter().map(|name| format!("name = {name:?}")));
        if attribute.targets.is_empty() {
            Err("no GPU to check against; give --cc 8.6 or --gpu \"RTX 4090\"".into())
        } else {
            Ok(attribute)
        }
    }

    fn entries(&self) -> Vec<(Key, Vec<Number>)> {
        let one = |number: Number| Some(Numbers::Axes(vec![number]));
        let flag = |is_set: bool| one(1).filter(|_| is_set);
        let index = self
            .index
            .as_ref()
            .and_then(|ty| one(if ty == "i32" { i32::MAX.into() } else { u32::MAX.into() }));
        let values = [
            (Key::Sms, &self.sms),
            (Key::Regs, &self.regs),
            (Key::Smem, &self.smem),
            (Key::SmemPerThread, &self.smem_per_thread),
            (Key::StaticSmem, &self.static_smem),
            (Key::Barriers, &self.barriers),
            (Key::Carveout, &self.carveout),
            (Key::MaxThreads, &self.max_threads),
            (Key::Block, &self.block),
            (Key::MinOccupancy, &self.min_occupancy),
            (Key::Work, &self.work),
            (Key::PerThread, &self.per_thread),
            (Key::PerBlock, &self.per_block),
            (Key::GridStride, &flag(self.grid_stride)),
            (Key::Index, &index),
            (Key::Cooperative, &flag(self.cooperative)),
            (Key::Cluster, &self.cluster),
            (Key::NonPortableCluster, &flag(self.non_portable_cluster)),
        ];
        let entry = |(key, value): (Key, &Option<Numbers>)| {
            Some(match (key, value.clone()?) {
                (_, Numbers::Axes(axes)) => (key, axes),
                (Key::Block, Numbers::Range(start, end)) => (Key::BlockRange, vec![start.unwrap_or(1), end]),
                (_, Numbers::Range(start, end)) => (Key::SmemRange, vec![start.unwrap_or(0), end]),
            })
        };
        values.into_iter().filter_map(entry).collect()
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
