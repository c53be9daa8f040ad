//! The entries of a cubin's debug information, as a tree with only the attributes that types need.

use gimli::constants::*;
use gimli::{
    AttributeValue, DebuggingInformationEntry, Dwarf, EndianSlice, LittleEndian, Operation, UnitRef,
};
use object::{Object, ObjectSection};
use std::collections::{BTreeMap, HashSet};

type Bytes<'a> = EndianSlice<'a, LittleEndian>;

/// Entries can share one string, so a file could ask for far more text than it has.
const MAX_NAME_BYTES: usize = 4096;

pub(crate) struct Entry {
    pub(crate) tag: DwTag,
    pub(crate) name: String,
    pub(crate) size: Option<u32>,
    pub(crate) encoding: Option<DwAte>,
    /// Of a field, in its struct.
    pub(crate) offset: Option<u64>,
    /// Of an array's elements.
    pub(crate) count: Option<u32>,
    pub(crate) is_bit_field: bool,
    /// Of a kernel.
    pub(crate) symbol: Option<String>,
    /// The keys in the [`Tree`] of its type and of its children.
    pub(crate) ty: Option<usize>,
    pub(crate) children: Vec<usize>,
}

/// The entries by their offsets in the section.
pub(crate) type Tree = BTreeMap<usize, Entry>;

/// Offsets within debug information need no relocation, and addresses are of no interest.
pub(crate) fn read(cubin: &[u8]) -> Option<Tree> {
    let file = object::File::parse(cubin).ok()?;
    let section = |name| file.section_by_name(name).and_then(|it| it.data().ok()).unwrap_or_default();
    let dwarf = Dwarf::load(|id| Ok::<_, ()>(Bytes::new(section(id.name()), LittleEndian))).ok()?;
    // Only a kernel has this bank, which holds its parameters.
    let kernels = file.sections().filter_map(|section| section.name().ok()?.strip_prefix(".nv.constant0."));
    let (kernels, mut tree) = (kernels.collect(), Tree::new());
    for header in dwarf.units() {
        let unit = dwarf.unit(header.ok()?).ok()?;
        let (mut cursor, mut parents) = (unit.entries(), Vec::new());
        while let Some(raw) = cursor.next_dfs().ok()? {
            let offset = raw.offset().to_debug_info_offset(&unit.header)?.0;
            parents.truncate(usize::try_from(raw.depth()).ok()?);
            if let Some(parent) = parents.last() {
                tree.get_mut(parent)?.children.push(offset);
            }
            tree.insert(offset, entry(unit.unit_ref(&dwarf), raw, &kernels));
            parents.push(offset);
        }
    }
    Some(tree)
}

fn entry<'a>(
    unit: UnitRef<'_, Bytes<'a>>,
    raw: &DebuggingInformationEntry<Bytes<'a>>,
    kernels: &HashSet<&str>,
) -> Entry {
    let text = |name| {
        let text = unit.attr_string(raw.attr_value(name)?).ok()?;
        (text.len() <= MAX_NAME_BYTES).then(|| text.to_string_lossy().into_owned())
    };
    let number = |name| u32::try_from(raw.attr(name)?.udata_value()?).ok();
    // DWARF 2 writes an offset as a program of one step.
    let program = || raw.attr_value(DW_AT_data_member_location)?.exprloc_value();
    let computed_offset = || match program()?.operations(unit.encoding()).next() {
        Ok(Some(Operation::PlusConstant { value })) => Some(value),
        _ => None,
    };
    let symbol = [DW_AT_MIPS_linkage_name, DW_AT_linkage_name, DW_AT_name].into_iter().find_map(text);
    Entry {
        tag: raw.tag(),
        name: text(DW_AT_name).unwrap_or_default(),
        size: number(DW_AT_byte_size),
        encoding: raw.attr(DW_AT_encoding).and_then(|encoding| encoding.u8_value()).map(DwAte),
        offset: number(DW_AT_data_member_location).map(u64::from).or_else(computed_offset),
        count: number(DW_AT_count).or_else(|| number(DW_AT_upper_bound)?.checked_add(1)),
        is_bit_field: raw.has_attr(DW_AT_bit_size),
        symbol: symbol.filter(|symbol| raw.tag() == DW_TAG_subprogram && kernels.contains(symbol.as_str())),
        ty: match raw.attr_value(DW_AT_type) {
            Some(AttributeValue::UnitRef(offset)) => offset.to_debug_info_offset(&unit.header).map(|it| it.0),
            Some(AttributeValue::DebugInfoRef(offset)) => Some(offset.0),
            _ => None,
        },
        children: Vec::new(),
    }
}
