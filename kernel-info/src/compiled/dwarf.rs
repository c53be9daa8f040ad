//! The entries of a cubin's debug information, as a tree with only the attributes that types need.

use gimli::constants::*;
use gimli::{AttributeValue, DebuggingInformationEntry, Dwarf, EndianSlice, LittleEndian, Operation, Unit};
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
    symbol: Option<String>,
    ty: Option<usize>,
    children: Vec<usize>,
}

pub(crate) struct Tree {
    /// By their offsets in the section.
    entries: BTreeMap<usize, Entry>,
    kernels: HashSet<String>,
}

impl Tree {
    /// Offsets within debug information need no relocation, and addresses are of no interest.
    pub(crate) fn read(cubin: &[u8]) -> Option<Tree> {
        let file = object::File::parse(cubin).ok()?;
        let section =
            |id: gimli::SectionId| file.section_by_name(id.name()).and_then(|section| section.data().ok());
        let dwarf =
            Dwarf::load(|id| Ok::<_, ()>(Bytes::new(section(id).unwrap_or_default(), LittleEndian))).ok()?;
        // Only a kernel has this bank, which holds its parameters.
        let kernels = file
            .sections()
            .filter_map(|section| Some(section.name().ok()?.strip_prefix(".nv.constant0.")?.into()));
        let (mut tree, mut headers) =
            (Tree { entries: BTreeMap::new(), kernels: kernels.collect() }, dwarf.units());
        while let Some(header) = headers.next().ok()? {
            tree.add_unit(&dwarf, &dwarf.unit(header).ok()?)?;
        }
        Some(tree)
    }

    fn add_unit(&mut self, dwarf: &Dwarf<Bytes<'_>>, unit: &Unit<Bytes<'_>>) -> Option<()> {
        let (mut cursor, mut parents) = (unit.entries(), Vec::new());
        while let Some(raw) = cursor.next_dfs().ok()? {
            let offset = raw.offset().to_debug_info_offset(&unit.header)?.0;
            parents.truncate(usize::try_from(raw.depth()).ok()?);
            if let Some(parent) = parents.last().and_then(|parent| self.entries.get_mut(parent)) {
                parent.children.push(offset);
            }
            self.entries.insert(offset, entry(dwarf, unit, raw));
            parents.push(offset);
        }
        Some(())
    }

    /// Each kernel's symbol, with its entry.
    pub(crate) fn kernels(&self) -> impl Iterator<Item = (&str, &Entry)> {
        let functions = self.entries.values().filter(|entry| entry.tag == DW_TAG_subprogram);
        let named =
            functions.map(|function| (function.symbol.as_deref().unwrap_or(&function.name), function));
        named.filter(|(symbol, _)| self.kernels.contains(*symbol))
    }

    pub(crate) fn children<'a>(&'a self, entry: &'a Entry) -> impl Iterator<Item = &'a Entry> {
        entry.children.iter().filter_map(|offset| self.entries.get(offset))
    }

    pub(crate) fn type_of(&self, entry: &Entry) -> Option<(usize, &Entry)> {
        Some((entry.ty?, self.entries.get(&entry.ty?)?))
    }
}

fn entry(
    dwarf: &Dwarf<Bytes<'_>>,
    unit: &Unit<Bytes<'_>>,
    raw: &DebuggingInformationEntry<Bytes<'_>>,
) -> Entry {
    let text = |name| {
        let text = dwarf.attr_string(unit, raw.attr_value(name)?).ok()?;
        (text.len() <= MAX_NAME_BYTES).then(|| text.to_string_lossy().into_owned())
    };
    let number = |name| u32::try_from(raw.attr_value(name)?.udata_value()?).ok();
    // DWARF 2 writes an offset as a program of one step.
    let program = || raw.attr_value(DW_AT_data_member_location)?.exprloc_value();
    let computed_offset = || match program()?.operations(unit.encoding()).next() {
        Ok(Some(Operation::PlusConstant { value })) => Some(value),
        _ => None,
    };
    Entry {
        tag: raw.tag(),
        name: text(DW_AT_name).unwrap_or_default(),
        size: number(DW_AT_byte_size),
        encoding: if let Some(AttributeValue::Encoding(encoding)) = raw.attr_value(DW_AT_encoding) {
            Some(encoding)
        } else {
            None
        },
        offset: number(DW_AT_data_member_location).map(u64::from).or_else(computed_offset),
        count: number(DW_AT_count).or_else(|| number(DW_AT_upper_bound)?.checked_add(1)),
        is_bit_field: raw.attr_value(DW_AT_bit_size).is_some(),
        symbol: text(DW_AT_MIPS_linkage_name).or_else(|| text(DW_AT_linkage_name)),
        ty: match raw.attr_value(DW_AT_type) {
            Some(AttributeValue::UnitRef(offset)) => {
                offset.to_debug_info_offset(&unit.header).map(|offset| offset.0)
            }
            Some(AttributeValue::DebugInfoRef(offset)) => Some(offset.0),
            _ => None,
        },
        children: Vec::new(),
    }
}
