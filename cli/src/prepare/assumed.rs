//! Gives what the PTX shows about a kernel the names of its parameters: `width * height`, `size.rows - 1`.

use super::build::Built;
use crate::spelled::bits;
use launch_config_arch::check::types::Kind;
use launch_config_arch::check::{BlockUse, Overrun, Share, SmemNeed};
use launch_config_kernel_info::internal::{Assumptions, CType, MAX_DEPTH, Param, Struct, kept};
use launch_config_ptx::assumptions::{Reading, Tile, Work};
use launch_config_ptx::dry_run::SharedLimits;

/// The facts about a kernel on one target, as a lock holds them.
pub fn of(built: &Built, params: &[Param], structs: &[Struct]) -> Assumptions {
    let read = built.reading.as_ref().map(|reading| named(reading, params, structs)).unwrap_or_default();
    let (&SharedLimits { first_thread_bytes: first, step, is_enough, .. }, figures) =
        (&built.shared, built.kernel.compiled(built.cc));
    let overrun = |axis: usize| {
        // Thread 0 is in every block, and one past the launch bounds in none, so neither limits the block.
        let most =
            figures.required_block.map(|block| block[axis]).or(figures.max_threads).unwrap_or(u32::MAX);
        let found = built.shared.overruns[axis].as_ref().filter(|found| (1..most).contains(&found.thread))?;
        let (start, end) = (found.bytes.start.try_into().ok()?, found.bytes.end.try_into().ok()?);
        let (array, array_bytes) = (kept(&found.array), found.array_bytes.try_into().ok()?);
        Some(Overrun { thread: found.thread, array, array_bytes, start, end })
    };
    let is_per_thread =
        is_enough && first > 0 && step == [first, 0, 0] && matches!(read.reads, Some([1, ..]));
    Assumptions {
        overruns: [0, 1, 2].map(overrun),
        smem_need: (first > 0 || step != [0; 3]).then_some(SmemNeed { first, step }),
        smem_per_thread: is_per_thread.then_some(first),
        ..read
    }
}

/// What has no words in these parameters is left out.
fn named(reading: &Reading, params: &[Param], structs: &[Struct]) -> Assumptions {
    // The parameters of a pack share one name.
    let is_unique = |param: &&Param| params.iter().filter(|other| other.name == param.name).count() == 1;
    let param = |index: usize| params.get(index).filter(is_unique).filter(|param| !param.name.is_empty());
    let work = |work: &Work| {
        let items = work.spelled(&|index, offset, bytes| {
            integer(param(index)?, (offset.into(), bytes), structs, MAX_DEPTH)
        })?;
        let Tile { items: count, is_per_thread, .. } = work.tile;
        Some((items, if is_per_thread { Share::PerThread(count) } else { Share::PerBlock(count) }))
    };
    let stored = reading.stores.iter().filter_map(|&index| param(index));
    let pointers = stored.filter(|param| matches!(param.ty, CType::Pointer { .. }));
    let work = reading.work.each_ref().map(|own| work(own.as_ref()?));
    // The user cannot be told to cover work that has no name. A PTX source has no names at all.
    let lost = bits(|axis| reading.work[axis].is_some() && work[axis].is_none() && !params.is_empty());
    Assumptions {
        reads: Some(reading.reads),
        work,
        striding_axes: reading.striding_axes & !lost,
        by_blocks: reading.by_blocks,
        block: match reading {
            Reading { takes_any_block: true, .. } if lost == 0 => BlockUse::Any,
            Reading { halves_block: true, .. } => BlockUse::PowerOfTwo,
            Reading { has_fixed_block: true, .. } => BlockUse::Fixed,
            _ => BlockUse::Unknown,
        },
        max_index: reading.max_index,
        stores: pointers.map(|param| param.name.clone()).collect(),
        has_atomics: Some(reading.has_atomics),
        ..Assumptions::default()
    }
}

/// The integer with this offset and size in a parameter or a field. A part of an integer has no name.
fn integer(param: &Param, (offset, bytes): (u64, u32), structs: &[Struct], depth: usize) -> Option<String> {
    let name = Some(&param.name).filter(|name| !name.is_empty())?;
    match param.ty {
        CType::Number(Kind::Signed | Kind::Unsigned | Kind::EitherSign, size) | CType::Long(_, size) => {
            ((offset, bytes) == (0, size)).then(|| name.clone())
        }
        // Rust has a vector such as `int2` as an array.
        CType::Vector(Kind::Signed | Kind::Unsigned, size, _)
            if size == bytes && offset.is_multiple_of(size.into()) =>
        {
            Some(format!("{name}[{}]", offset / u64::from(size)))
        }
        CType::Struct(ref record, _) => {
            let fields = &structs.iter().find(|known| known.name == *record)?.fields;
            let (start, field) = fields.iter().rfind(|(start, _)| *start <= offset)?;
            integer(field, (offset - start, bytes), structs, depth.checked_sub(1)?)
                .map(|it| format!("{name}.{it}"))
        }
        _ => None,
    }
}
