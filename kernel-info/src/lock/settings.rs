//! `[package.metadata.launch-config]`. The command compiles by it, and the macro checks that it has not changed.

use crate::text;
use launch_config_arch::Cc;
use launch_config_arch::check::{Target, similar};
use std::collections::BTreeMap;
use toml::de::{DeTable, DeValue};

pub const TABLE: &str = "[package.metadata.launch-config]";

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

/// How one source is compiled.
#[derive(Clone, Debug, Default)]
pub struct Options {
    pub compiler: Compiler,
    /// In ascending order, each once.
    pub ccs: Vec<Cc>,
    pub flags: Vec<String>,
}

#[derive(Debug)]
pub struct Settings {
    /// Globs. `None` stands for every `.cu` file in the package.
    pub sources: Option<Vec<String>>,
    shared: Options,
    /// For the sources that have a table of their own.
    pub by_source: BTreeMap<String, Options>,
}

impl Settings {
    /// From the bytes of a `Cargo.toml`. `None` if it has no settings.
    pub fn read(manifest: &[u8]) -> Result<Option<Settings>, String> {
        let text = text::decode(manifest);
        let manifest =
            DeValue::Table(DeTable::parse(&text).map_err(|error| error.message().to_owned())?.into_inner());
        let found = ["package", "metadata", "launch-config"]
            .into_iter()
            .try_fold(&manifest, |table, key| Some(table.get(key)?.get_ref()));
        let Some(found) = found else { return Ok(None) };
        let table = as_table(found, TABLE)?;
        let shared = options(table, Options::default(), &["cc", "compiler", "flags", "source", "sources"])?;
        let mut by_source = BTreeMap::new();
        for (path, own) in table
            .get("source")
            .map(|own| as_table(own.get_ref(), "source"))
            .transpose()?
            .into_iter()
            .flatten()
        {
            let own = options(
                as_table(own.get_ref(), path.get_ref())?,
                shared.clone(),
                &["cc", "compiler", "flags"],
            )?;
            by_source.insert(path.get_ref().trim_start_matches("./").replace('\\', "/"), own);
        }
        let sources =
            table.get("sources").map(|sources| strings(sources.get_ref(), "sources")).transpose()?;
        Ok(Some(Settings { sources, shared, by_source }))
    }

    pub fn options(&self, source: &str) -> &Options {
        self.by_source.get(source).unwrap_or(&self.shared)
    }
}

/// `base` with what the table replaces.
fn options(table: &DeTable<'_>, mut base: Options, known: &[&str]) -> Result<Options, String> {
    for (key, value) in table.iter().map(|(key, value)| (&**key.get_ref(), value.get_ref())) {
        match key {
            _ if !known.contains(&key) => {
                let near = ["arch", "targets", "gpu"]
                    .contains(&key)
                    .then_some("cc")
                    .or(similar::nearest(key, known.iter().copied()));
                let hint = near.map_or(format!("the settings are `{}`", known.join("`, `")), |near| {
                    format!("did you mean `{near}`?")
                });
                return Err(format!("unknown setting `{key}`; {hint}"));
            }
            "cc" => {
                let lists = strings(value, key)?;
                let targets = lists.iter().flat_map(|list| Target::parse_list(list));
                base.ccs = targets
                    .map(|target| Ok(target.map_err(|unknown| unknown.to_string())?.cc))
                    .collect::<Result<_, String>>()?;
                base.ccs.sort();
                base.ccs.dedup();
            }
            "compiler" => {
                let named = [Compiler::Nvcc, Compiler::Nvrtc]
                    .into_iter()
                    .find(|compiler| value.as_str() == Some(compiler.name()));
                base.compiler = named.ok_or("`compiler` must be \"nvcc\" or \"nvrtc\"")?;
            }
            "flags" => base.flags = strings(value, key)?,
            _ => {}
        }
    }
    Ok(base)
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
