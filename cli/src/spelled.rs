//! A kernel's facts as a lock spells them. `inspect` and `diff` show them in the same words.

use launch_config_arch::check::{Compiled, Overrun, Share, SmemNeed};
use launch_config_kernel_info::internal::{Assumptions, BLOCK_USES, INDEX_TYPES, VARIABLES};
use toml_writer::{ToTomlValue, TomlStringBuilder};

/// Keys with their values in TOML, which for these is JSON too.
pub type Entries = Vec<(&'static str, String)>;

pub fn quoted(text: &str) -> String {
    TomlStringBuilder::new(text).as_basic().to_toml_value()
}

pub fn list(items: impl IntoIterator<Item: AsRef<str>>) -> String {
    format!("[{}]", Vec::from_iter(items.into_iter().map(|item| quoted(item.as_ref()))).join(", "))
}

/// Those of the keys that have a value.
pub fn entries<const N: usize>(all: [(&'static str, Option<String>); N]) -> Entries {
    all.into_iter().filter_map(|(key, value)| Some((key, value?))).collect()
}

/// The figures of one target. What is 0 or false is left out.
pub fn figures(kernel: &Compiled) -> Entries {
    let number = |number: Option<u32>| number.filter(|&number| number > 0).map(|number| number.to_string());
    let dims = |dims: Option<[u32; 3]>| dims.map(|dims| format!("{dims:?}"));
    let flag = |is_set: bool| is_set.then(|| "true".into());
    entries([
        ("regs", Some(kernel.regs.unwrap_or(0).to_string())),
        ("smem", number(Some(kernel.static_smem))),
        ("barriers", number(kernel.barriers)),
        ("stack", number(kernel.stack_bytes)),
        ("max_threads", number(kernel.max_threads)),
        ("max_cluster", number(kernel.max_cluster)),
        ("block", dims(kernel.required_block)),
        ("cluster", dims(kernel.required_cluster)),
        ("spills", flag(kernel.spills)),
        ("unlinked", flag(kernel.is_unlinked)),
        ("needs_cluster", flag(kernel.needs_cluster)),
        ("counts_clusters", flag(kernel.counts_clusters)),
        ("extern_smem", flag(kernel.has_extern_smem)),
        ("syncs_grid", flag(kernel.syncs_grid)),
        ("waits", kernel.waits.map(|waits| waits.to_string())),
    ])
}

/// Each known fact. An axis without work has `""`, and a `per_block` of 0 means that the axis goes by threads.
pub fn assumptions(kernel: &Assumptions) -> Entries {
    let reads = kernel.reads.map(|reads| {
        let read = VARIABLES.iter().zip(reads).filter(|(_, axes)| *axes != 0);
        Vec::from_iter(read.map(|(variable, axes)| format!("{variable}.{}", letters(axes).concat())))
            .join(" ")
    });
    let work = &kernel.work[..kernel.work.iter().rposition(Option::is_some).map_or(0, |last| last + 1)];
    let items = work.iter().map(|work| work.as_ref().map_or("", |(items, _)| items));
    let counts = |work: &Option<_>| match *work {
        Some((_, Share::PerThread(count))) => (count, 0),
        Some((_, Share::PerBlock(count))) => (1, count),
        None => (1, 0),
    };
    let (per_thread, per_block): (Vec<_>, Vec<_>) = work.iter().map(counts).unzip();
    let axes = |bits| (bits != 0).then(|| quoted(&letters(bits).concat()));
    let need = |SmemNeed { first, step: [x, y, z] }| format!("{:?}", [first, x, y, z]);
    let [overrun_x, overrun_y, overrun_z] = kernel.overruns.map(|first| {
        let Overrun { thread, array, array_bytes, start, end } = first?;
        Some(format!("[{thread}, {}, {array_bytes}, {start}, {end}]", quoted(array)))
    });
    entries([
        ("reads", reads.as_deref().map(quoted)),
        ("work", (!work.is_empty()).then(|| list(items))),
        ("per_thread", per_thread.iter().any(|&count| count != 1).then(|| format!("{per_thread:?}"))),
        ("per_block", per_block.iter().any(|&count| count != 0).then(|| format!("{per_block:?}"))),
        ("strides", axes(kernel.striding_axes)),
        ("by_blocks", axes(kernel.by_blocks)),
        ("block", BLOCK_USES.iter().find(|row| row.0 == kernel.block).map(|row| quoted(row.1))),
        ("index", INDEX_TYPES.iter().find(|row| Some(row.0) == kernel.max_index).map(|row| quoted(row.1))),
        ("stores", (!kernel.stores.is_empty()).then(|| list(&kernel.stores))),
        ("atomics", kernel.has_atomics.map(|has_atomics| has_atomics.to_string())),
        ("overrun_x", overrun_x),
        ("overrun_y", overrun_y),
        ("overrun_z", overrun_z),
        ("needs_smem", kernel.smem_need.map(need)),
        ("smem_per_thread", kernel.smem_per_thread.map(|bytes| bytes.to_string())),
    ])
}

/// The axes whose bits are set.
pub fn letters(bits: u8) -> Vec<&'static str> {
    (0..3).filter(|axis| bits >> axis & 1 == 1).map(|axis| ["x", "y", "z"][axis]).collect()
}

/// A bit for each axis that passes.
pub fn bits(passes: impl Fn(usize) -> bool) -> u8 {
    (0..3).map(|axis| u8::from(passes(axis)) << axis).sum()
}
