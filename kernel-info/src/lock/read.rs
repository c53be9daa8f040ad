//! Parses the tables of a lock, each from the lines after its header.

use super::source::{Skipped, Source};
use crate::assumptions::Assumptions;
use crate::c_type::{Param, Struct};
use crate::{Error, Kernel};
use launch_config_arch::Cc;
use std::fmt::Display;
use std::ops::Range;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

type Value<'a> = Spanned<DeValue<'a>>;

pub(super) fn damaged(detail: impl Display) -> Error {
    Error::damaged("lock", detail)
}

fn bad_value(key: &str) -> Error {
    damaged(format_args!("`{key}` has a value that it cannot have"))
}

/// A table whose keys are taken out one by one, so that one that is left can be reported.
struct Table<'a>(DeTable<'a>);

impl<'a> Table<'a> {
    fn parse(text: &'a str) -> Result<Table<'a>, Error> {
        DeTable::parse(text).map(|table| Table(table.into_inner())).map_err(|error| damaged(error.message()))
    }

    fn optional<T>(
        &mut self,
        key: &str,
        read: impl FnOnce(&Value<'a>) -> Option<T>,
    ) -> Result<Option<T>, Error> {
        let read = |value| read(&value).ok_or_else(|| bad_value(key));
        self.0.remove(key).map(read).transpose()
    }

    fn required<T>(&mut self, key: &str, read: impl FnOnce(&Value<'a>) -> Option<T>) -> Result<T, Error> {
        self.optional(key, read)?.ok_or_else(|| damaged(format_args!("a table has no `{key}`")))
    }

    fn flag(&mut self, key: &str) -> Result<bool, Error> {
        Ok(self.optional(key, |value| value.get_ref().as_bool())?.unwrap_or(false))
    }

    fn finish<T>(self, result: T) -> Result<T, Error> {
        self.0
            .keys()
            .next()
            .map_or(Ok(result), |key| Err(damaged(format_args!("`{key}` does not belong here"))))
    }
}

fn string(value: &Value<'_>) -> Option<String> {
    value.get_ref().as_str().map(String::from)
}

fn large_number(value: &Value<'_>) -> Option<u64> {
    let integer = value.get_ref().as_integer()?;
    u64::from_str_radix(integer.as_str(), integer.radix()).ok()
}

fn number(value: &Value<'_>) -> Option<u32> {
    large_number(value)?.try_into().ok()
}

fn cc(value: &Value<'_>) -> Option<Cc> {
    Cc::parse(value.get_ref().as_str()?)
}

fn list<T>(value: &Value<'_>, read: impl Fn(&Value<'_>) -> Option<T>) -> Option<Vec<T>> {
    value.get_ref().as_array()?.iter().map(read).collect()
}

fn dims(value: &Value<'_>) -> Option<[u32; 3]> {
    list(value, number)?.try_into().ok()
}

fn param(parts: &[Value<'_>]) -> Option<Param> {
    let [name, spelled, ty] = parts else { return None };
    Some(Param { name: string(name)?, spelled: string(spelled)?, ty: ty.get_ref().as_str()?.parse().ok()? })
}

pub(super) fn version(text: &str) -> Result<u32, Error> {
    Table::parse(text)?.required("version", |value| number(value).filter(|&version| version > 0))
}

pub(super) fn source(text: &str, span: Range<usize>) -> Result<Source, Error> {
    let mut table = Table::parse(text)?;
    let file = |pair: &Value<'_>| <[String; 2]>::try_from(list(pair, string)?).ok().map(Into::into);
    let kernels = table.optional("kernels", |names| list(names, string))?.unwrap_or_default();
    // The target of the PTX that is shipped is recorded for people, and for `prepare --check`.
    table.optional("ptx", cc)?;
    let source = Source {
        skipped: table.optional("skipped", string)?.map(|why| Skipped { why, kernels }),
        is_included: table.flag("included")?,
        path: table.required("path", string)?,
        compiler: table.required("compiler", string)?,
        ccs: table.required("cc", |ccs| list(ccs, cc).filter(|ccs| (1..64).contains(&ccs.len())))?,
        settings: table.required("settings", string)?,
        files: table.required("files", |files| list(files, file))?,
        span,
        ..Source::default()
    };
    table.finish(source)
}

/// The name of a kernel, which comes first in its table. No symbol needs an escape.
pub(super) fn symbol(text: &str) -> Result<String, Error> {
    let mut parts = text.splitn(3, '"');
    let name = parts.next().filter(|key| key.trim_start().starts_with("name")).and(parts.next());
    name.map(String::from).ok_or_else(|| damaged("a kernel does not start with its `name`"))
}

/// The kernel on each of `ccs` that has it.
pub(super) fn kernel(text: &str, ccs: &[Cc]) -> Result<Vec<Option<Kernel>>, Error> {
    let mut table = Table::parse(text)?;
    let mut common = Kernel::named(table.required("name", string)?);
    common.cpp_name = table.optional("cpp", string)?;
    let params =
        table.optional("params", |params| list(params, |parts| param(parts.get_ref().as_array()?)))?;
    common.param_sizes = Some(match &params {
        Some(params) => params.iter().map(|param| param.ty.size().try_into().unwrap_or(u32::MAX)).collect(),
        None => table.required("sizes", |sizes| list(sizes, number))?,
    });
    common.params = params.map(Into::into);
    let text = |value: &Value<'_>| string(value).or_else(|| Some(number(value)?.to_string()));
    let elements = |key| {
        let value = table.0.remove(key)?;
        // No key takes four elements, so these are refused.
        Some(
            list(&value, text)
                .or_else(|| {
                    Some(vec![string(&value).or(value.get_ref().as_bool().map(|flag| flag.to_string()))?])
                })
                .unwrap_or_else(|| vec![String::new(); 4]),
        )
    };
    common.assumptions = Assumptions::parse(elements).map_err(bad_value)?;
    let on_target = |cc: &Cc| {
        let figures = table.optional(&format!("sm_{}", cc.to_string().replace('.', "")), |value| {
            value.get_ref().as_table().cloned()
        })?;
        figures.map(|figures| with_figures(Table(figures), common.clone())).transpose()
    };
    let kernels = ccs.iter().map(on_target).collect::<Result<_, _>>()?;
    table.finish(kernels)
}

fn with_figures(mut table: Table<'_>, common: Kernel) -> Result<Kernel, Error> {
    let kernel = Kernel {
        regs: Some(table.required("regs", number)?),
        static_smem: table.optional("smem", number)?.unwrap_or(0),
        barriers: table.optional("barriers", number)?.or(Some(0)),
        stack_bytes: table.optional("stack", number)?.or(Some(0)),
        max_threads: table.optional("max_threads", number)?,
        max_cluster: table.optional("max_cluster", number)?,
        required_block: table.optional("block", dims)?,
        required_cluster: table.optional("cluster", dims)?,
        spills: Some(table.flag("spills")?),
        is_unlinked: table.flag("unlinked")?,
        needs_cluster: table.flag("needs_cluster")?,
        counts_clusters: table.flag("counts_clusters")?,
        has_extern_smem: table.flag("extern_smem")?,
        syncs_grid: table.flag("syncs_grid")?,
        waits: table.optional("waits", |value| value.get_ref().as_bool())?,
        ..common
    };
    table.finish(kernel)
}

pub(super) fn record(text: &str) -> Result<Struct, Error> {
    let mut table = Table::parse(text)?;
    let field = |parts: &Value<'_>| {
        let (offset, rest) = parts.get_ref().as_array()?.split_first()?;
        large_number(offset).zip(param(rest))
    };
    let record = Struct {
        name: table.required("name", string)?,
        size: table.required("size", large_number)?,
        fields: table.required("fields", |fields| list(fields, field))?,
    };
    table.finish(record)
}
