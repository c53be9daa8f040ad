//! The keys of the attribute, and the kind of value that each takes.

use launch_config_arch::check::{Key, Level, Lint, similar};

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    /// One number, or as many axes as the key has.
    Numbers(Key),
    /// The same, or a range, which is the second key.
    Ranged(Key, Key),
    Percent(Key),
    Flag(Key),
    IndexType(Key),
    /// Read by the code that needs it.
    Other,
}

pub struct KeyInfo {
    pub name: &'static str,
    pub kind: Kind,
    pub example: &'static str,
    /// Why only a kernel's signature can have it, if that is so.
    pub signature_only: Option<&'static str>,
}

const fn key(name: &'static str, kind: Kind, example: &'static str) -> KeyInfo {
    KeyInfo { name, kind, example, signature_only: None }
}

const fn launcher_key(name: &'static str, kind: Kind, example: &'static str, why: &'static str) -> KeyInfo {
    KeyInfo { name, kind, example, signature_only: Some(why) }
}

const NOT_CARRIED: &str = "a `LaunchConfig` cannot carry it";
const ON_PARAMETERS: &str = "it is about the kernel's parameters";

pub const KEYS: &[KeyInfo] = &[
    key("cc", Kind::Other, "\"8.6\""),
    key("gpu", Kind::Other, "\"RTX 4090\""),
    key("sms", Kind::Numbers(Key::Sms), "82"),
    key("block", Kind::Ranged(Key::Block, Key::BlockRange), "256"),
    key("regs", Kind::Numbers(Key::Regs), "64"),
    key("smem", Kind::Ranged(Key::Smem, Key::SmemRange), "2048"),
    key("smem_per_thread", Kind::Numbers(Key::SmemPerThread), "4"),
    key("static_smem", Kind::Numbers(Key::StaticSmem), "2048"),
    key("barriers", Kind::Numbers(Key::Barriers), "2"),
    key("carveout", Kind::Numbers(Key::Carveout), "50"),
    key("max_threads", Kind::Numbers(Key::MaxThreads), "512"),
    key("min_occupancy", Kind::Percent(Key::MinOccupancy), "50"),
    key("per_thread", Kind::Numbers(Key::PerThread), "4"),
    key("per_block", Kind::Numbers(Key::PerBlock), "1"),
    key("grid_stride", Kind::Flag(Key::GridStride), "true"),
    key("index", Kind::IndexType(Key::Index), "i32"),
    key("name", Kind::Other, "\"saxpy_f32\""),
    key("from", Kind::Other, "\"kernels.fatbin\""),
    key("crate", Kind::Other, "::launch_config"),
    launcher_key("work", Kind::Other, "n", ON_PARAMETERS),
    launcher_key("requires", Kind::Other, "x.len() >= n as usize", ON_PARAMETERS),
    launcher_key("cooperative", Kind::Flag(Key::Cooperative), "true", NOT_CARRIED),
    launcher_key("cluster", Kind::Numbers(Key::Cluster), "2", NOT_CARRIED),
    launcher_key("non_portable_cluster", Kind::Flag(Key::NonPortableCluster), "true", NOT_CARRIED),
];

/// What cudarc, CUDA and nvcc call the same things.
const SYNONYMS: &[(&str, &str)] = &[
    ("arch", "cc"),
    ("sm", "cc"),
    ("compute_capability", "cc"),
    ("threads", "block"),
    ("registers", "regs"),
    ("shared", "smem"),
    ("shared_mem", "smem"),
    ("shared_memory", "smem"),
    ("shared_mem_bytes", "smem"),
    ("launch_bounds", "max_threads"),
    ("grid", "work"),
    ("grid_dim", "work"),
];

/// An inner attribute's key also takes the place of these keys of an outer one.
pub fn displaced_by(name: &str) -> &'static [&'static str] {
    match name {
        "cc" | "sms" => &["gpu"],
        "gpu" => &["cc", "sms"],
        "per_block" => &["per_thread"],
        "per_thread" => &["per_block"],
        _ => &[],
    }
}

pub fn unknown_key(typed: &str) -> String {
    let names = KEYS.iter().map(|key| key.name).chain(Level::ALL.map(Level::name));
    let synonym = SYNONYMS.iter().find(|(synonym, _)| *synonym == typed).map(|(_, name)| *name);
    if Lint::ALL.iter().any(|lint| lint.name() == typed) {
        return format!("`{typed}` is a lint, not a key; did you mean `allow({typed})`?");
    }
    unknown("key", typed, synonym.or(similar::nearest(typed, names.clone())), names)
}

pub fn unknown_lint(typed: &str) -> String {
    let names = Lint::ALL.iter().map(|lint| lint.name());
    unknown("lint", typed, similar::nearest(typed, names.clone()), names)
}

fn unknown<'a>(what: &str, typed: &str, near: Option<&str>, known: impl Iterator<Item = &'a str>) -> String {
    match near {
        Some(near) => format!("unknown {what} `{typed}`; did you mean `{near}`?"),
        None => format!(
            "unknown {what} `{typed}`\n  = note: the {what}s are {}",
            Vec::from_iter(known).join(", ")
        ),
    }
}
