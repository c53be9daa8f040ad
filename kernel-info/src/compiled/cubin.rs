//! Cubins: ELF files whose `.nv.info` sections hold attribute records.
//!
//! NVIDIA does not document the records. Their numbers are those that `cuobjdump -elf` names.

use super::bytes::{u16_at, u32_at};
use super::ptx::threads_of;
use crate::kernel::less_reserve;
use crate::{Error, Kernel};
use launch_config_arch::Cc;
use launch_config_arch::check::{Compiled, Suffix};
use object::read::elf::{ElfFile64, ElfSection64, FileHeader, SectionHeader, Sym};
use object::{LittleEndian as LE, Object, ObjectSection, ObjectSymbol, elf};
use std::collections::HashMap;
use std::fmt::Display;

const MAX_THREADS: u8 = 0x05;
const REQNTID: u8 = 0x10;
const FRAME_SIZE: u8 = 0x11;
const MIN_STACK_SIZE: u8 = 0x12;
const KPARAM_INFO: u8 = 0x17;
const REGCOUNT: u8 = 0x2f;
const CTA_PER_CLUSTER: u8 = 0x3d;
const EXPLICIT_CLUSTER: u8 = 0x3e;
const MAX_CLUSTER_RANK: u8 = 0x3f;
const KPARAM_INFO_V2: u8 = 0x45;
const NUM_BARRIERS: u8 = 0x4c;
const ANNOTATIONS: u8 = 0x55;
const BLOCKS_ARE_CLUSTERS: u8 = 0x5b;
/// In `.nv.compat`: whether the target has the suffix `a`.
const ACCELERATOR_TARGET: u8 = 0x09;

/// The bit of `st_other` that marks a kernel.
const ENTRY_POINT: u8 = 0x10;
/// CUDA 13 writes this version of the ELF ABI, and CUDA 12.8 does from sm_100 on.
const NEW_ABI: u8 = 8;
/// The bit of `e_flags` for the suffix `a`: in the old ABI, and in the new one as CUDA 12.8 and 12.9 write it.
const SPECIFIC_IN_OLD_ABI: u32 = 0x800;
const SPECIFIC_IN_NEW_ABI: u32 = 0x8;

pub(crate) fn is_cubin(bytes: &[u8]) -> bool {
    bytes.starts_with(&elf::ELFMAG) && u16_at(bytes, 18) == Some(elf::EM_CUDA.0)
}

pub(crate) fn read(bytes: &[u8]) -> Result<(Cc, Vec<Kernel>), Error> {
    let elf = ElfFile64::<LE>::parse(bytes).map_err(damaged)?;
    let sections = elf.sections().map(|section| Ok((section.name_bytes()?, section)));
    let sections: Sections<'_> = sections.collect::<object::Result<_>>().map_err(damaged)?;
    let (flags, new_abi) =
        (elf.elf_header().e_flags(LE).0, elf.elf_header().e_ident().abi_version >= NEW_ABI);
    let says_so =
        records(&sections, ".nv.compat")?.iter().any(|it| matches!(it, (ACCELERATOR_TARGET, [1, ..])));
    let (sm, is_specific) = match new_abi {
        true => (flags >> 8 & 0xff, flags & SPECIFIC_IN_NEW_ABI != 0 || says_so),
        false => (flags & 0xff, flags & SPECIFIC_IN_OLD_ABI != 0),
    };
    let cc = Cc::from_sm(sm).with_suffix(if is_specific { Suffix::Specific } else { Suffix::None });

    let mut by_symbol = HashMap::new();
    for (attribute, value) in records(&sections, ".nv.info")? {
        if let (REGCOUNT | FRAME_SIZE | MIN_STACK_SIZE, Some(symbol)) = (attribute, u32_at(value, 0)) {
            by_symbol.insert((attribute, symbol as usize), u32_at(value, 4));
        }
    }
    let mut kernels = Vec::new();
    for symbol in elf.symbols().filter(|symbol| !symbol.is_undefined()) {
        if symbol.elf_symbol().st_type() != elf::STT_FUNC
            || symbol.elf_symbol().st_other().0 & ENTRY_POINT == 0
        {
            continue;
        }
        let mut kernel = kernel(&sections, symbol.name().map_err(damaged)?)?;
        let global = |attribute| by_symbol.get(&(attribute, symbol.index().0)).copied().flatten();
        let figures = &mut kernel.figures;
        figures.regs = global(REGCOUNT).or(figures.regs);
        // With recursion the whole stack has no known size, which is written as all ones.
        figures.stack_bytes =
            global(MIN_STACK_SIZE).filter(|&bytes| bytes != u32::MAX).max(global(FRAME_SIZE));
        match elf.elf_header().e_type(LE) {
            elf::ET_EXEC => figures.static_smem = less_reserve(figures.static_smem, cc),
            _ => figures.is_unlinked = true,
        }
        // CUDA 12.4 does not mark spills, so in the old ABI a stack may hide them.
        kernel.tells_spills = new_abi || figures.stack_bytes == Some(0);
        kernels.push(kernel);
    }
    Ok((cc, kernels))
}

/// By name.
type Sections<'a> = HashMap<&'a [u8], ElfSection64<'a, 'a, LE>>;

/// A record is a format, an attribute, and two bytes: the value, or its length if it follows.
fn records<'a>(sections: &Sections<'a>, name: &str) -> Result<Vec<(u8, &'a [u8])>, Error> {
    const SIZED: u8 = 4;
    let mut rest = sections.get(name.as_bytes()).map_or(Ok(&[][..]), |it| it.data()).map_err(damaged)?;
    let mut records = Vec::new();
    while let &[format, ..] = rest {
        let (start, len) = if format == SIZED { (4, u16_at(rest, 2).unwrap_or(0)) } else { (2, 2) };
        let record = rest.split_off(..start + usize::from(len));
        let record = record.ok_or_else(|| damaged(format_args!("a record runs past the end of `{name}`")))?;
        records.push((record[1], &record[start..]));
    }
    Ok(records)
}

/// What a kernel's own sections tell.
fn kernel(sections: &Sections<'_>, name: &str) -> Result<Kernel, Error> {
    let header = |prefix| Some(sections.get(format!("{prefix}.{name}").as_bytes())?.elf_section_header());
    let text = header(".text").ok_or_else(|| damaged(format_args!("`{name}` has no code")))?;
    let smem = header(".nv.shared").map_or(0, |shared| shared.sh_size(LE));
    let mut figures = Compiled {
        // Where there is no record, these two are kept in the header of the code.
        regs: Some(text.sh_info(LE) >> 24),
        barriers: Some((text.sh_flags(LE).0 >> 20 & 0x1f) as u32),
        static_smem: smem
            .try_into()
            .map_err(|_| damaged(format_args!("`{name}` has {smem} shared bytes")))?,
        ..Compiled::default()
    };
    let mut params = Vec::new();
    for (attribute, value) in records(sections, &format!(".nv.info.{name}"))? {
        apply(&mut figures, &mut params, attribute, value)
            .ok_or_else(|| damaged(format_args!("a record of `{name}` is too short")))?;
    }
    params.sort_unstable();
    let param_sizes = Some(params.into_iter().map(|(_, size)| size).collect());
    Ok(Kernel { param_sizes, ..Kernel::new(name, figures) })
}

/// `params` gathers ordinals with their sizes.
fn apply(figures: &mut Compiled, params: &mut Vec<(u16, u32)>, attribute: u8, value: &[u8]) -> Option<()> {
    const SPILL: u32 = 1;
    let dims = || Some([u32_at(value, 0)?, u32_at(value, 4)?, u32_at(value, 8)?]);
    match attribute {
        MAX_THREADS => figures.max_threads = Some(threads_of(dims()?)),
        REQNTID => figures.required_block = Some(dims()?),
        CTA_PER_CLUSTER => figures.required_cluster = Some(dims()?),
        EXPLICIT_CLUSTER => figures.needs_cluster = true,
        MAX_CLUSTER_RANK => figures.max_cluster = Some(u32_at(value, 0)?),
        BLOCKS_ARE_CLUSTERS => figures.counts_clusters = true,
        NUM_BARRIERS => figures.barriers = Some((*value.first()?).into()),
        KPARAM_INFO => params.push((u16_at(value, 4)?, u32_at(value, 8)? >> 18)),
        KPARAM_INFO_V2 => params.push((u16_at(value, 4)?, u16_at(value, 8)?.into())),
        ANNOTATIONS => figures.spills |= value.chunks(8).any(|pair| u32_at(pair, 0) == Some(SPILL)),
        _ => {}
    }
    Some(())
}

fn damaged(detail: impl Display) -> Error {
    Error::damaged("cubin", detail)
}
