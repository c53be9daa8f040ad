//! Cubins: ELF files whose `.nv.info` sections hold attribute records.
//!
//! NVIDIA does not document the records. Their numbers are those that `cuobjdump -elf` names.

use super::bytes::{split, u16_at, u32_at};
use super::ptx::threads_of;
use crate::kernel::less_reserve;
use crate::{Error, Kernel};
use launch_config_arch::Cc;
use launch_config_arch::check::{Compiled, Suffix};
use object::read::elf::{ElfFile64, FileHeader, SectionHeader, Sym};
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
    let cubin = Cubin::new(&elf)?;
    let mut by_symbol = HashMap::new();
    for (attribute, value) in cubin.records(".nv.info")? {
        if let (REGCOUNT | FRAME_SIZE | MIN_STACK_SIZE, Some(symbol)) = (attribute, u32_at(value, 0)) {
            by_symbol.insert((attribute, symbol as usize), u32_at(value, 4));
        }
    }
    let mut kernels = Vec::new();
    for symbol in elf.symbols() {
        let raw = symbol.elf_symbol();
        if raw.st_type() == elf::STT_FUNC && raw.st_other().0 & ENTRY_POINT != 0 && !symbol.is_undefined() {
            let global = |attribute| by_symbol.get(&(attribute, symbol.index().0)).copied().flatten();
            // With recursion the whole stack has no known size, which is written as all ones.
            let stack_bytes =
                global(MIN_STACK_SIZE).filter(|&bytes| bytes != u32::MAX).max(global(FRAME_SIZE));
            kernels.push(cubin.kernel(symbol.name().map_err(damaged)?, global(REGCOUNT), stack_bytes)?);
        }
    }
    Ok((cubin.cc, kernels))
}

struct Section<'a> {
    data: &'a [u8],
    header: &'a elf::SectionHeader64<LE>,
}

struct Cubin<'a> {
    sections: HashMap<&'a [u8], Section<'a>>,
    cc: Cc,
    new_abi: bool,
    linked: bool,
}

impl<'a> Cubin<'a> {
    fn new(elf: &ElfFile64<'a, LE>) -> Result<Self, Error> {
        let mut sections = HashMap::new();
        for section in elf.sections() {
            let name = section.name_bytes().map_err(damaged)?;
            // Others can have a size but no bytes in the file, without saying so in their type.
            let has_records = name.starts_with(b".nv.info") || name == b".nv.compat";
            let data = if has_records { section.data().map_err(damaged)? } else { &[] };
            sections.insert(name, Section { data, header: section.elf_section_header() });
        }
        let header = elf.elf_header();
        let (flags, new_abi) = (header.e_flags(LE).0, header.e_ident().abi_version >= NEW_ABI);
        let cc = Cc::from_sm(if new_abi { flags >> 8 & 0xff } else { flags & 0xff });
        let mut cubin = Cubin { sections, cc, new_abi, linked: header.e_type(LE) == elf::ET_EXEC };
        let says_so =
            |&(attribute, value): &(u8, &[u8])| attribute == ACCELERATOR_TARGET && value.first() == Some(&1);
        let specific = match new_abi {
            true => flags & SPECIFIC_IN_NEW_ABI != 0 || cubin.records(".nv.compat")?.iter().any(says_so),
            false => flags & SPECIFIC_IN_OLD_ABI != 0,
        };
        if specific {
            cubin.cc = cc.with_suffix(Suffix::Specific);
        }
        Ok(cubin)
    }

    /// A record is a format, an attribute, and two bytes: the value, or its length if it follows.
    fn records(&self, section: &str) -> Result<Vec<(u8, &'a [u8])>, Error> {
        const SIZED: u8 = 4;
        let cut_short = || damaged(format_args!("a record runs past the end of `{section}`"));
        let mut rest = self.sections.get(section.as_bytes()).map_or(&[][..], |section| section.data);
        let mut records = Vec::new();
        while !rest.is_empty() {
            let (head, mut value);
            (head, rest) = split(rest, 4).ok_or_else(cut_short)?;
            value = &head[2..];
            if head[0] == SIZED {
                (value, rest) =
                    split(rest, u16::from_le_bytes([head[2], head[3]]).into()).ok_or_else(cut_short)?;
            }
            records.push((head[1], value));
        }
        Ok(records)
    }

    fn kernel(&self, name: &str, regs: Option<u32>, stack_bytes: Option<u32>) -> Result<Kernel, Error> {
        let header = |prefix| Some(self.sections.get(format!("{prefix}.{name}").as_bytes())?.header);
        let text = header(".text").ok_or_else(|| damaged(format_args!("`{name}` has no code")))?;
        let smem = header(".nv.shared").map_or(0, |shared| shared.sh_size(LE));
        let smem =
            u32::try_from(smem).map_err(|_| damaged(format_args!("`{name}` has {smem} shared bytes")))?;
        let figures = Compiled {
            // Where there is no record, these two are kept in the header of the code.
            regs: regs.or(Some(text.sh_info(LE) >> 24)),
            barriers: Some((text.sh_flags(LE).0 >> 20 & 0x1f) as u32),
            static_smem: if self.linked { less_reserve(smem, self.cc) } else { smem },
            is_unlinked: !self.linked,
            stack_bytes,
            ..Compiled::default()
        };
        // CUDA 12.4 does not mark spills, so in the old ABI a stack may hide them.
        let tells_spills = self.new_abi || stack_bytes == Some(0);
        let mut kernel = Kernel { tells_spills, ..Kernel::new(name, figures) };
        let mut params = Vec::new();
        for (attribute, value) in self.records(&format!(".nv.info.{name}"))? {
            apply(&mut kernel, &mut params, attribute, value)
                .ok_or_else(|| damaged(format_args!("a record of `{name}` is too short")))?;
        }
        params.sort_unstable();
        kernel.param_sizes = Some(params.into_iter().map(|(_, size)| size).collect());
        Ok(kernel)
    }
}

/// `params` gathers ordinals with their sizes.
fn apply(kernel: &mut Kernel, params: &mut Vec<(u16, u32)>, attribute: u8, value: &[u8]) -> Option<()> {
    const SPILL: u32 = 1;
    let dims = || Some([u32_at(value, 0)?, u32_at(value, 4)?, u32_at(value, 8)?]);
    match attribute {
        MAX_THREADS => kernel.figures.max_threads = Some(threads_of(dims()?)),
        REQNTID => kernel.figures.required_block = Some(dims()?),
        CTA_PER_CLUSTER => kernel.figures.required_cluster = Some(dims()?),
        EXPLICIT_CLUSTER => kernel.figures.needs_cluster = true,
        MAX_CLUSTER_RANK => kernel.figures.max_cluster = Some(u32_at(value, 0)?),
        BLOCKS_ARE_CLUSTERS => kernel.figures.counts_clusters = true,
        NUM_BARRIERS => kernel.figures.barriers = Some((*value.first()?).into()),
        KPARAM_INFO => params.push((u16_at(value, 4)?, u32_at(value, 8)? >> 18)),
        KPARAM_INFO_V2 => params.push((u16_at(value, 4)?, u16_at(value, 8)?.into())),
        ANNOTATIONS if value.chunks(8).any(|pair| u32_at(pair, 0) == Some(SPILL)) => {
            kernel.figures.spills = true
        }
        _ => {}
    }
    Some(())
}

fn damaged(detail: impl Display) -> Error {
    Error::damaged("cubin", detail)
}
