//! A flag for each key that holds numbers, made from the table of keys.

use clap::{Arg, ArgAction, ArgMatches, Args, Command, FromArgMatches};
use launch_config_arch::check::number::{self, Number};
use launch_config_arch::check::{Form, Key};

type Entry = (Key, Vec<Number>);

pub struct NumberFlags(pub Vec<Entry>);

impl Args for NumberFlags {
    fn augment_args(command: Command) -> Command {
        command.args(Key::named().map(flag))
    }

    fn augment_args_for_update(command: Command) -> Command {
        NumberFlags::augment_args(command)
    }
}

impl FromArgMatches for NumberFlags {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let entry = |key: Key| match key.form() {
            Form::Flag => matches.get_flag(key.name()).then(|| (key, vec![1])),
            _ => matches.get_one::<Entry>(key.name()).cloned(),
        };
        let mut entries = Vec::from_iter(Key::named().filter_map(entry));
        // An attribute reads best with what the kernel uses before the block that follows from it.
        let is_resource = |key: Key| matches!(key.form(), Form::Count | Form::Bytes) || key == Key::SmemRange;
        entries.sort_by_key(|&(key, _)| !is_resource(key));
        Ok(NumberFlags(entries))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        NumberFlags::from_arg_matches(matches).map(|flags| *self = flags)
    }
}

fn flag(key: Key) -> Arg {
    let mut flag = Arg::new(key.name()).long(key.name().replace('_', "-")).help(key.summary());
    if key.name().contains('_') {
        flag = flag.alias(key.name());
    }
    let value_name = match key.form() {
        Form::Flag => return flag.action(ArgAction::SetTrue),
        Form::Count | Form::Range => "N",
        Form::Bytes => "BYTES",
        Form::Axes => "AXES",
        Form::Percent => "PERCENT",
        Form::IndexType => "i32|u32",
    };
    flag.value_name(value_name).value_parser(move |text: &str| entry(key, text))
}

fn entry(key: Key, text: &str) -> Result<Entry, String> {
    let number = if key.form() == Form::Bytes { bytes } else { number };
    if let Some((key, (start, end))) = key.as_range().zip(text.split_once("..")) {
        let end = end.strip_prefix('=').map_or_else(|| number(end).map(|end| end - 1), number)?;
        return Ok((key, vec![if start.is_empty() { key.bounds().least } else { number(start)? }, end]));
    }
    let numbers = match (key.form(), text) {
        (Form::Percent, _) => {
            vec![number::parse_percent(text.trim_end_matches('%')).map_err(|error| error.to_string())?]
        }
        (Form::IndexType, "i32") => vec![i32::MAX.into()],
        (Form::IndexType, "u32") => vec![u32::MAX.into()],
        (Form::IndexType, _) => return Err("write `i32` or `u32`".into()),
        _ => axes(text, number)?,
    };
    Ok((key, numbers))
}

fn axes(text: &str, number: fn(&str) -> Result<Number, String>) -> Result<Vec<Number>, String> {
    let axes = Vec::from_iter(text.trim_matches(['(', ')', ' ']).split([',', 'x']));
    // `1,000` and `0x100` would otherwise be read as two axes.
    if axes.iter().skip(1).any(|axis| axis.starts_with('0') && axis.len() > 1)
        || text.starts_with("0x") && text.len() > 4
    {
        return Err("write a number in decimal and without commas, and axes as in 16x16".into());
    }
    axes.into_iter().map(number).collect()
}

/// The axes of a grid or a block.
pub fn dims(text: &str) -> Result<[u32; 3], String> {
    let sizes = axes(text, number)?.into_iter().map(|size| u32::try_from(size).ok().filter(|&size| size > 0));
    let sizes = sizes.collect::<Option<Vec<_>>>().filter(|sizes| sizes.len() <= 3);
    let sizes = sizes.ok_or(format!("write up to three sizes from 1 to {}", u32::MAX))?;
    Ok([0, 1, 2].map(|axis| sizes.get(axis).copied().unwrap_or(1)))
}

pub fn size(text: &str) -> Result<u32, String> {
    bytes(text)?.try_into().map_err(|_| format!("write a size from 0 to {}", u32::MAX))
}

/// CUDA's manuals write KB for 1024 bytes, so every spelling means that.
fn bytes(text: &str) -> Result<Number, String> {
    let lower_case = text.trim().to_lowercase();
    match ["kib", "kb", "k"].into_iter().find_map(|unit| lower_case.strip_suffix(unit)) {
        Some(kib) => Ok(number::apply(number::Op::Mul, number(kib)?, 1024)),
        None => number(text),
    }
}

pub fn number(text: &str) -> Result<Number, String> {
    let parsed = text.trim().replace('_', "").parse().ok().filter(|&number| !number::is_marker(number));
    parsed.ok_or_else(|| format!("`{}` is not a whole number", text.trim()))
}
