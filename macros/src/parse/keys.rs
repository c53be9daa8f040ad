//! The keys of the attribute. Those that hold numbers come from the table in `launch-config-arch`.

use launch_config_arch::check::{Key, Level, Lint, similar};

#[derive(Clone, Copy)]
pub struct KeyInfo {
    pub name: &'static str,
    /// `None` for a key that is read by the code that needs it.
    pub number: Option<Key>,
    pub example: &'static str,
    /// Why only a kernel's signature can have it, if that is so.
    pub signature_only: Option<&'static str>,
}

const fn other(name: &'static str, example: &'static str) -> KeyInfo {
    KeyInfo { name, number: None, example, signature_only: None }
}

const OTHERS: [KeyInfo; 7] = [
    other("cc", "\"8.6\""),
    other("gpu", "\"RTX 4090\""),
    other("name", "\"saxpy_f32\""),
    other("from", "\"kernels.fatbin\""),
    other("crate", "::launch_config"),
    KeyInfo { signature_only: Some(Key::ABOUT_PARAMETERS), ..other("work", "n") },
    KeyInfo { signature_only: Some(Key::ABOUT_PARAMETERS), ..other("requires", "x.len() >= n as usize") },
];

fn of_number(key: Key) -> KeyInfo {
    KeyInfo { number: Some(key), signature_only: key.signature_only(), ..other(key.name(), key.example()) }
}

fn all() -> impl Iterator<Item = KeyInfo> {
    OTHERS.into_iter().chain(Key::named().filter(|&key| key != Key::Work).map(of_number))
}

pub fn find(name: &str) -> Option<KeyInfo> {
    all().find(|key| key.name == name)
}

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
    let synonym = SYNONYMS.iter().find(|(synonym, _)| *synonym == typed).map(|(_, name)| *name);
    if Lint::ALL.iter().any(|lint| lint.name() == typed) {
        return format!("`{typed}` is a lint, not a key; did you mean `allow({typed})`?");
    }
    unknown("key", typed, synonym, all().map(|key| key.name).chain(Level::ALL.map(Level::name)).collect())
}

pub fn unknown_lint(typed: &str) -> String {
    unknown("lint", typed, None, Lint::ALL.iter().map(|lint| lint.name()).collect())
}

fn unknown(what: &str, typed: &str, synonym: Option<&str>, known: Vec<&str>) -> String {
    match synonym.or(similar::nearest(typed, known.iter().copied())) {
        Some(near) => format!("unknown {what} `{typed}`; did you mean `{near}`?"),
        None => format!("unknown {what} `{typed}`\n  = note: the {what}s are {}", known.join(", ")),
    }
}
