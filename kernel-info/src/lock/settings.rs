//! `[package.metadata.launch-config]`. The command compiles by it, and the macro checks that it has not changed.

use super::strings::split_source;
use crate::text;
use launch_config_arch::Cc;
use launch_config_arch::check::{Level, Lint, Target, pattern, similar};
use std::collections::BTreeSet;
use toml::de::{DeTable, DeValue};

pub const TABLE: &str = "[package.metadata.launch-config]";

const PTX_VALUES: &str = "`ptx` must be true, false, \"default\" or a target such as \"7.5\"";
/// The first five are those that a `source` table can have too.
const KEYS: [&str; 8] = ["cc", "compiler", "flags", "prelude", "ptx", "lints", "source", "sources"];

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Compiler {
    #[default]
    Nvcc,
    Nvrtc,
}

impl Compiler {
    pub fn name(self) -> &'static str {
        ["nvcc", "nvrtc"][self as usize]
    }
}

/// Which PTX the package ships, for the driver to assemble.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Ptx {
    /// Taken as `No`.
    #[default]
    Unset,
    No,
    ForEachTarget,
    For(Cc),
    /// For the compiler's default target.
    ForTheDefault,
}

/// How one source is compiled.
#[derive(Clone, Debug, Default)]
pub struct Options {
    pub compiler: Compiler,
    /// In ascending order, each once.
    pub ccs: Vec<Cc>,
    pub flags: Vec<String>,
    pub ptx: Ptx,
    /// The string constants to put before the source.
    pub prelude: Vec<String>,
}

impl Options {
    /// As a lock has it. Without `ptx` and `prelude`, it is the same in every version.
    pub fn hash(&self) -> String {
        let ccs = Vec::from_iter(self.ccs.iter().map(Cc::to_string)).join(" ");
        let mut all = format!("{}\0{ccs}\0{}", self.compiler.name(), self.flags.join("\0"));
        match self.ptx {
            Ptx::Unset | Ptx::No => {}
            Ptx::ForEachTarget => all += "\nptx",
            Ptx::For(cc) => all += &format!("\nptx {cc}"),
            Ptx::ForTheDefault => all += "\nptx default",
        }
        all.extend((!self.prelude.is_empty()).then(|| format!("\nprelude {}", self.prelude.join("\0"))));
        text::hash(all.as_bytes())
    }
}

/// One of the [`Options`], as a table gives it.
#[derive(Debug, PartialEq)]
enum Setting {
    Ccs(Vec<Cc>),
    Compiler(Compiler),
    Flags(Vec<String>),
    Prelude(Vec<String>),
    Ptx(Ptx),
}

#[derive(Debug)]
pub struct Settings {
    /// Globs. `None` stands for every `.cu` file in the package.
    pub sources: Option<Vec<String>>,
    /// Each with its key and its glob. The glob is empty for those of the whole package.
    given: Vec<(&'static str, String, Setting)>,
}

impl Settings {
    /// From the bytes of a `Cargo.toml`. `None` if it has no settings, or only `lints`.
    pub fn read(manifest: &[u8]) -> Result<Option<Settings>, String> {
        let text = text::decode(manifest);
        let Some(table) = our_table(&text)? else { return Ok(None) };
        if table.len() == 1 && table.contains_key("lints") {
            return Ok(None);
        }
        let sources = table.get("sources").map(|globs| strings(globs.get_ref(), "sources")).transpose()?;
        let mut settings = Settings { sources, given: Vec::new() };
        settings.add(&table, "", &KEYS)?;
        if let Some(by_source) = table.get("source") {
            for (glob, own) in as_table(by_source.get_ref(), "source")? {
                let glob = glob.get_ref().replace('\\', "/");
                settings.add(as_table(own.get_ref(), &glob)?, glob.trim_start_matches("./"), &KEYS[..5])?;
            }
        }
        Ok(Some(settings))
    }

    fn add(&mut self, table: &DeTable<'_>, glob: &str, known: &[&'static str]) -> Result<(), String> {
        for (key, value) in table {
            let (key, value) = (&**key.get_ref(), value.get_ref());
            let Some(&key) = known.iter().find(|&&known| known == key) else {
                let near = ["arch", "targets", "gpu"].contains(&key).then_some("cc");
                return Err(unknown("setting", key, near, known));
            };
            let setting = match (key, value.as_str(), value.as_bool()) {
                ("cc", ..) => Setting::Ccs(ccs(&strings(value, key)?)?),
                ("compiler", Some("nvcc"), _) => Setting::Compiler(Compiler::Nvcc),
                ("compiler", Some("nvrtc"), _) => Setting::Compiler(Compiler::Nvrtc),
                ("compiler", ..) => return Err("`compiler` must be \"nvcc\" or \"nvrtc\"".into()),
                ("flags", ..) => Setting::Flags(strings(value, key)?),
                ("prelude", ..) => Setting::Prelude(strings(value, key)?),
                ("ptx", _, Some(is_on)) => Setting::Ptx(if is_on { Ptx::ForEachTarget } else { Ptx::No }),
                ("ptx", Some("default"), _) => Setting::Ptx(Ptx::ForTheDefault),
                ("ptx", target, _) => Setting::Ptx(Ptx::For(target.and_then(Cc::parse).ok_or(PTX_VALUES)?)),
                _ => continue,
            };
            self.given.push((key, glob.into(), setting));
        }
        Ok(())
    }

    pub fn has_a_prelude(&self) -> bool {
        self.given.iter().any(|(key, ..)| *key == "prelude")
    }

    /// A glob in `source` that matches none of these sources.
    pub fn unused_glob(&self, sources: &[&str]) -> Option<&str> {
        let mut globs = self.given.iter().map(|(_, glob, _)| glob.as_str());
        globs
            .find(|glob| !glob.is_empty() && sources.iter().all(|source| specificity(glob, source).is_none()))
    }

    /// Each setting comes from the most specific table that has it. `is_included` is as in a lock's source.
    pub fn options(&self, source: &str, is_included: bool) -> Result<Options, String> {
        let mut options = Options::default();
        // Text in a Rust program is there for NVRTC, and cudarc asks NVRTC for PTX.
        if is_included || split_source(source).1.is_some() {
            (options.compiler, options.ptx) = (Compiler::Nvrtc, Ptx::ForEachTarget);
        }
        for key in &KEYS[..5] {
            let given = || self.given.iter().filter(|given| given.0 == *key);
            let most = given().filter_map(|(_, glob, _)| specificity(glob, source)).max();
            let mut best = given().filter(|(_, glob, _)| most.is_some() && specificity(glob, source) == most);
            let Some((_, glob, setting)) = best.next() else { continue };
            if let Some((_, other, _)) = best.find(|other| other.2 != *setting) {
                return Err(format!(
                    "`{glob}` and `{other}` both give `{source}` its `{key}`, and neither is more specific"
                ));
            }
            match setting {
                Setting::Ccs(ccs) => options.ccs.clone_from(ccs),
                Setting::Compiler(compiler) => options.compiler = *compiler,
                Setting::Flags(flags) => options.flags.clone_from(flags),
                Setting::Prelude(names) => options.prelude.clone_from(names),
                Setting::Ptx(ptx) => options.ptx = *ptx,
            }
        }
        Ok(options)
    }
}

/// The package's own levels for lints, from the bytes of a `Cargo.toml`. `None` if it has no settings.
pub fn read_lints(manifest: &[u8]) -> Result<Option<Vec<(Lint, Level)>>, String> {
    let text = text::decode(manifest);
    // A mistake in the other settings is for `prepare` to report.
    let Ok(Some(table)) = our_table(&text) else { return Ok(None) };
    let mut levels = Vec::new();
    let Some(lints) = table.get("lints") else { return Ok(Some(levels)) };
    for (name, level) in as_table(lints.get_ref(), "lints")? {
        let name = &**name.get_ref();
        let names = || Vec::from_iter(Lint::ALL.iter().map(|lint| lint.name()));
        let &lint = Lint::ALL
            .iter()
            .find(|it| it.name() == name)
            .ok_or_else(|| unknown("lint", name, None, &names()))?;
        match Level::ALL.iter().find(|known| level.get_ref().as_str() == Some(known.name())) {
            Some(&level) => levels.push((lint, level)),
            None => return Err(format!("`lints.{name}` must be \"allow\", \"warn\" or \"deny\"")),
        }
    }
    Ok(Some(levels))
}

fn our_table(manifest: &str) -> Result<Option<DeTable<'_>>, String> {
    let mut table = DeTable::parse(manifest).map_err(|error| error.message().to_owned())?.into_inner();
    for key in ["package", "metadata", "launch-config"] {
        match table.remove(key).map(|value| value.into_inner()) {
            Some(DeValue::Table(inner)) => table = inner,
            Some(_) if key == "launch-config" => return Err(format!("`{TABLE}` must be a table")),
            _ => return Ok(None),
        }
    }
    Ok(Some(table))
}

/// `None` if the glob matches neither the source nor the file of a string. A path without wildcards beats any
/// glob. After that, the more characters that are not wildcards, the more specific.
fn specificity(glob: &str, source: &str) -> Option<(bool, usize)> {
    let (file, _) = split_source(source);
    let is_a_match = glob.is_empty() || matches(glob, source) || matches(glob, file);
    is_a_match.then(|| (glob == source || glob == file, glob.replace("**/", "").replace('*', "").len()))
}

/// `*` stays within a folder, and `**` stands for any number of folders.
fn matches(glob: &str, path: &str) -> bool {
    match (glob.split_once('/'), path.split_once('/')) {
        (None, _) if glob == "**" => true,
        (Some(("**", rest)), below) => {
            matches(rest, path) || below.is_some_and(|(_, below)| matches(glob, below))
        }
        (Some((first, rest)), Some((folder, below))) => {
            pattern::matches(first, folder) && matches(rest, below)
        }
        (None, None) => pattern::matches(glob, path),
        _ => false,
    }
}

fn ccs(lists: &[String]) -> Result<Vec<Cc>, String> {
    let targets = lists.iter().flat_map(|list| Target::parse_list(list));
    let ccs = targets.map(|target| target.map(|target| target.cc)).collect::<Result<BTreeSet<_>, _>>();
    ccs.map(Vec::from_iter).map_err(|unknown| unknown.to_string())
}

fn unknown(what: &str, name: &str, near: Option<&str>, known: &[&str]) -> String {
    match near.or(similar::nearest(name, known.iter().copied())) {
        Some(near) => format!("unknown {what} `{name}`; did you mean `{near}`?"),
        None => format!("unknown {what} `{name}`; the {what}s are `{}`", known.join("`, `")),
    }
}

fn as_table<'a, 'b>(value: &'a DeValue<'b>, name: &str) -> Result<&'a DeTable<'b>, String> {
    let hint = if name == "source" { "; the files to compile are `sources`" } else { "" };
    value.as_table().ok_or_else(|| format!("`{name}` must be a table{hint}"))
}

/// A list of strings, or one string.
fn strings(value: &DeValue<'_>, key: &str) -> Result<Vec<String>, String> {
    let items =
        value.as_array().map_or(vec![value], |items| items.iter().map(|item| item.get_ref()).collect());
    let strings = items.into_iter().map(|item| item.as_str().map(String::from));
    strings.collect::<Option<_>>().ok_or_else(|| format!("`{key}` takes a list of strings"))
}
