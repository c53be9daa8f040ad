//! The arguments of `try`, from their text.

use crate::number_flags::number;
use launch_config_arch::check::types::Kind;
use launch_config_kernel_info::internal::{CType, Param, Struct};
use launch_config_ptx::dry_run::{Arg, Args};
use std::ops::Range;

/// No GPU has longer addresses.
const MAX_BUFFER_BYTES: i128 = 1 << 49;

/// For each parameter, the bytes of each part that is given, with its value. The rest of a struct is unknown.
pub struct Arguments(Vec<Vec<(Range<u64>, Arg)>>);

impl Arguments {
    /// Each text is a value for the next parameter, or `NAME=VALUE`. A name can go on with `.field` and `[index]`.
    pub fn new(texts: &[String], params: &[Param], structs: &[Struct]) -> Result<Arguments, String> {
        let (mut given, mut next) = (vec![Vec::<(Range<u64>, Arg)>::new(); params.len()], 0);
        let all = Vec::from_iter(params.iter().map(Param::to_string)).join(", ");
        let refuse = |why: String| format!("{why}\n  = note: the kernel takes ({all})");
        for text in texts {
            let (path, value) = text.split_once('=').unwrap_or(("", text));
            let mut steps = path.split(['.', '[']).map(|step| step.trim_end_matches(']'));
            let index = match steps.next().unwrap_or_default() {
                "" => Some(next).filter(|&next| next < params.len()),
                name => params.iter().position(|param| param.name == name),
            };
            let part = index.and_then(|index| {
                steps.try_fold((0, params[index].ty.clone()), |whole, step| part(whole, step, structs))
            });
            let (index, (offset, ty)) =
                index.zip(part).ok_or_else(|| refuse(format!("there is no parameter for `{text}`")))?;
            let bytes = offset..offset.saturating_add(ty.size());
            if given[index].iter().any(|(other, _)| other.start < bytes.end && bytes.start < other.end) {
                return Err(format!("`{text}` gives parameter {} a second value", index + 1));
            }
            let arg = arg(value, &ty).map_err(|why| refuse(format!("in argument {}: {why}", index + 1)))?;
            given[index].push((bytes, arg));
            next = index + 1;
        }
        match given.iter().position(Vec::is_empty) {
            Some(at) => Err(refuse(format!("argument {} is missing; `_` gives an unknown one", at + 1))),
            None => Ok(Arguments(given)),
        }
    }
}

impl Args for Arguments {
    fn read(&self, index: usize, offset: u32, len: u32) -> Arg {
        let parts = self.0.get(index).map_or(&[][..], Vec::as_slice);
        let wanted = u64::from(offset)..u64::from(offset) + u64::from(len);
        if let Some((_, arg)) = parts.iter().find(|(bytes, _)| *bytes == wanted) {
            return *arg;
        }
        // The kernel may load a part of a number, or two fields at once.
        let byte = |at: u64| match parts.iter().find(|(bytes, _)| bytes.contains(&at))? {
            (bytes, Arg::Number(bits)) => Some(bits >> (8 * (at - bytes.start)) & 0xff),
            _ => None,
        };
        wanted.rev().try_fold(0, |bits, at| Some(bits << 8 | byte(at)?)).map_or(Arg::Unknown, Arg::Number)
    }
}

/// The offset and the type of a field, an element or a lane.
fn part((start, whole): (u64, CType), step: &str, structs: &[Struct]) -> Option<(u64, CType)> {
    let (element, len) = match whole {
        CType::Struct(name, _) => {
            let fields = &structs.iter().find(|record| record.name == name)?.fields;
            let (offset, field) = fields.iter().find(|(_, field)| field.name == step)?;
            return Some((start.checked_add(*offset)?, field.ty.clone()));
        }
        CType::Array(element, len) => (*element, len),
        CType::Vector(kind, bytes, lanes) => (CType::Number(kind, bytes), lanes),
        _ => return None,
    };
    let lane = ["x", "y", "z", "w"].iter().position(|&lane| lane == step).map(|lane| lane as u32);
    let index = lane.or(step.parse().ok()).filter(|&index| index < len)?;
    Some((start.checked_add(element.size().checked_mul(index.into())?)?, element))
}

fn arg(text: &str, ty: &CType) -> Result<Arg, String> {
    let buffer = |len: &str, element: u64| match number(len)?.saturating_mul(element.max(1).into()) {
        bytes @ 0..MAX_BUFFER_BYTES => Ok(Arg::buffer(bytes as u64)),
        _ => Err(format!("no buffer has a length of {len}")),
    };
    let float = || text.parse::<f64>().map_err(|_| format!("`{text}` is not a number"));
    let in_brackets = text.strip_prefix('[').and_then(|rest| rest.strip_suffix(']'));
    match (text, ty) {
        ("_", _) => Ok(Arg::Unknown),
        ("null", CType::Pointer { .. }) | ("false", _) => Ok(Arg::Number(0)),
        ("true", _) => Ok(Arg::Number(1)),
        (_, CType::Pointer { to, .. }) => buffer(in_brackets.unwrap_or(text), to.size()),
        (_, CType::Number(Kind::EitherSign, 8)) if in_brackets.is_some() => {
            buffer(in_brackets.unwrap_or(text), 1)
        }
        (_, CType::Number(Kind::Float, 4)) => Ok(Arg::from(float()? as f32)),
        (_, CType::Number(Kind::Float, _)) => Ok(Arg::from(float()?)),
        // The dry run does not compute with smaller floats.
        _ if ty.small_float().is_some() => float().map(|_| Arg::Unknown),
        (_, &CType::Number(kind, bytes @ ..=8) | &CType::Long(kind, bytes)) => {
            let (value, all) = (number(text)?, 1_i128 << (8 * bytes));
            let least = if matches!(kind, Kind::Signed | Kind::EitherSign) { -all / 2 } else { 0 };
            let fits = (least..if kind == Kind::Signed { all / 2 } else { all }).contains(&value);
            fits.then_some(Arg::Number((value & (all - 1)) as u64))
                .ok_or(format!("{value} does not fit its type"))
        }
        _ => Err("it is no number; give its parts, as in `size.rows=3`, or `_` for an unknown value".into()),
    }
}
