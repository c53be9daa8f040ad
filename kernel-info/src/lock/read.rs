//! Parses the tables of a lock, each from the lines after its header.

use super::source::{Skipped, Source};
use crate::assumptions::{Assumptions, BLOCK_USES, INDEX_TYPES, VARIABLES};
use crate::c_type::{CType, MAX_DEPTH, Param, Struct};
use crate::text::cc_name;
use crate::{Error, Kernel};
use launch_config_arch::Cc;
use launch_config_arch::check::{Compiled, Overrun, Share, SmemNeed};
use std::collections::BTreeSet;
use std::fmt::Display;
use std::ops::Range;
use std::sync::{Mutex, PoisonError};
use toml::Spanned;
use toml::de::{DeTable, DeValue};

type Value<'a> = Spanned<DeValue<'a>>;

pub(super) fn damaged(detail: impl Display) -> Error {
    Error::damaged("lock", detail)
}

/// A table whose keys are taken out one by one, so that one that is left can be reported.
struct Table<'a>(DeTable<'a>);

impl<'a> Table<'a> {
    fn parse(text: &'a str) -> Result<Table<'a>, Error> {
        DeTable::parse(text).map(|table| Table(table.into_inner())).map_err(|error| damaged(error.message()))
    }

    fn optional<T>(&mut self, key: &str, read: impl Fn(&Value<'a>) -> Option<T>) -> Result<Option<T>, Error> {
        let wrong = || damaged(format_args!("`{key}` has a value that it cannot have"));
        self.0.remove(key).map(|value| read(&value).ok_or_else(wrong)).transpose()
    }

    fn required<T>(&mut self, key: &str, read: impl Fn(&Value<'a>) -> Option<T>) -> Result<T, Error> {
        self.optional(key, read)?.ok_or_else(|| damaged(format_args!("a table has no `{key}`")))
    }

    fn flag(&mut self, key: &str) -> Result<bool, Error> {
        Ok(self.optional(key, boolean)?.unwrap_or(false))
    }

    fn finish<T>(self, result: T) -> Result<T, Error> {
        let left = self.0.keys().next();
        left.map_or(Ok(result), |key| Err(damaged(format_args!("`{key}` does not belong here"))))
    }
}

fn string(value: &Value<'_>) -> Option<String> {
    value.get_ref().as_str().map(String::from)
}

fn boolean(value: &Value<'_>) -> Option<bool> {
    value.get_ref().as_bool()
}

/// The value that a string stands for.
fn word<T: Copy>(value: &Value<'_>, words: &[(T, &str)]) -> Option<T> {
    words.iter().find(|(_, word)| value.get_ref().as_str() == Some(word)).map(|&(meaning, _)| meaning)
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

fn numbers<const N: usize>(value: &Value<'_>) -> Option<[u32; N]> {
    list(value, number)?.try_into().ok()
}

fn param(parts: &[Value<'_>]) -> Option<Param> {
    let [name, spelled, ty] = parts else { return None };
    let ty = CType::parse(ty.get_ref().as_str()?, 4 * MAX_DEPTH)?;
    Some(Param { name: string(name)?, spelled: string(spelled)?, ty })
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
    let mut common = Kernel::new(table.required("name", string)?, Compiled::default());
    common.cpp_name = table.optional("cpp", string)?;
    let params =
        table.optional("params", |params| list(params, |parts| param(parts.get_ref().as_array()?)))?;
    common.param_sizes = Some(match &params {
        Some(params) => params.iter().map(|param| param.ty.size().try_into().unwrap_or(u32::MAX)).collect(),
        None => table.required("sizes", |sizes| list(sizes, number))?,
    });
    common.params = params.map(Into::into);
    (common.assumptions, common.tells_spills) = (assumptions(&mut table)?, true);
    let on_target = |cc: &Cc| {
        let own = table.optional(&cc_name("sm", *cc), |value| value.get_ref().as_table().cloned())?;
        own.map(|own| Ok(Kernel { figures: figures(Table(own))?, ..common.clone() })).transpose()
    };
    let kernels = ccs.iter().map(on_target).collect::<Result<_, Error>>()?;
    table.finish(kernels)
}

fn figures(mut table: Table<'_>) -> Result<Compiled, Error> {
    let figures = Compiled {
        regs: Some(table.required("regs", number)?),
        static_smem: table.optional("smem", number)?.unwrap_or(0),
        barriers: table.optional("barriers", number)?.or(Some(0)),
        stack_bytes: table.optional("stack", number)?.or(Some(0)),
        max_threads: table.optional("max_threads", number)?,
        max_cluster: table.optional("max_cluster", number)?,
        required_block: table.optional("block", numbers)?,
        required_cluster: table.optional("cluster", numbers)?,
        spills: table.flag("spills")?,
        is_unlinked: table.flag("unlinked")?,
        needs_cluster: table.flag("needs_cluster")?,
        counts_clusters: table.flag("counts_clusters")?,
        has_extern_smem: table.flag("extern_smem")?,
        syncs_grid: table.flag("syncs_grid")?,
        waits: table.optional("waits", boolean)?,
        ..Compiled::default()
    };
    table.finish(figures)
}

fn assumptions(table: &mut Table<'_>) -> Result<Assumptions, Error> {
    let items =
        table.optional("work", |axes| list(axes, string).filter(|axes| axes.len() <= 3))?.unwrap_or_default();
    let mut counts =
        |key| table.optional(key, |axes| list(axes, number).filter(|axes| axes.len() == items.len()));
    let (per_thread, per_block) = (counts("per_thread")?, counts("per_block")?);
    // An axis without work has "", and a `per_block` of 0 means that the axis goes by threads.
    let work = [0, 1, 2].map(|axis| {
        let items = items.get(axis).filter(|items| !items.is_empty())?.clone();
        Some(match per_block.as_ref().map_or(0, |counts| counts[axis]) {
            0 => (items, Share::PerThread(per_thread.as_ref().map_or(1, |counts| counts[axis]))),
            count => (items, Share::PerBlock(count)),
        })
    });
    let [x, y, z] = ["overrun_x", "overrun_y", "overrun_z"].map(|key| table.optional(key, overrun));
    let need = |[first, step @ ..]: [_; 4]| SmemNeed { first, step };
    Ok(Assumptions {
        work,
        overruns: [x?, y?, z?],
        reads: table.optional("reads", |words| reads(&string(words)?))?,
        striding_axes: table.optional("strides", |letters| axes(&string(letters)?))?.unwrap_or(0),
        block: table.optional("block", |value| word(value, &BLOCK_USES))?.unwrap_or_default(),
        max_index: table.optional("index", |value| word(value, &INDEX_TYPES))?,
        stores: table.optional("stores", |names| list(names, string))?.unwrap_or_default(),
        smem_per_thread: table.optional("smem_per_thread", number)?,
        by_blocks: table.optional("by_blocks", |letters| axes(&string(letters)?))?.unwrap_or(0),
        has_atomics: table.optional("atomics", boolean)?,
        smem_need: table.optional("needs_smem", numbers)?.map(need),
    })
}

/// From letters such as `xz`.
fn axes(letters: &str) -> Option<u8> {
    letters.chars().try_fold(0, |bits, letter| Some(bits | 1 << "xyz".find(letter)?))
}

/// From words such as `threadIdx.xy blockIdx.x`.
fn reads(words: &str) -> Option<[u8; 4]> {
    let mut reads = [0; 4];
    for word in words.split_whitespace() {
        let (variable, letters) = word.split_once('.')?;
        reads[VARIABLES.iter().position(|&known| known == variable)?] = axes(letters)?;
    }
    Some(reads)
}

fn overrun(value: &Value<'_>) -> Option<Overrun> {
    let [thread, array, array_bytes, start, end] = &value.get_ref().as_array()?[..] else { return None };
    let signed = |value: &Value<'_>| value.get_ref().as_integer()?.as_str().parse().ok();
    let (array, start, end) = (kept(array.get_ref().as_str()?), signed(start)?, signed(end)?);
    Some(Overrun { thread: number(thread)?, array, array_bytes: number(array_bytes)?, start, end })
}

/// The rules are `const fn`, so they take only text that lives for ever. Each name is stored once.
pub fn kept(name: &str) -> &'static str {
    static NAMES: Mutex<BTreeSet<&str>> = Mutex::new(BTreeSet::new());
    let mut names = NAMES.lock().unwrap_or_else(PoisonError::into_inner);
    let name = names.get(name).copied().unwrap_or_else(|| String::from(name).leak());
    names.insert(name);
    name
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
