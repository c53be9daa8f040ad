//! The types of each kernel's parameters, from the DWARF in a cubin that was built with `-G`.

// DWARF's own names for its constants.
#![allow(non_upper_case_globals)]

use super::dwarf::{self, Entry, Tree};
use crate::c_type::{CType, MAX_DEPTH, Param, Struct};
use gimli::constants::*;
use launch_config_arch::check::types::Kind;
use std::collections::{BTreeMap, HashMap};

/// A struct that holds two of another doubles the fields, so there has to be an end.
const MAX_FIELDS: u32 = 4096;

const RECORDS: [DwTag; 3] = [DW_TAG_structure_type, DW_TAG_class_type, DW_TAG_union_type];
const SMALL_FLOATS: [(&str, Kind); 4] = [
    ("__half", Kind::F16),
    ("__nv_bfloat16", Kind::Bf16),
    ("__nv_fp8_e4m3", Kind::F8E4M3),
    ("__nv_fp8_e5m2", Kind::F8E5M2),
];

#[derive(Debug, Default)]
pub struct DebugInfo {
    /// By symbol.
    pub kernels: BTreeMap<String, Vec<Param>>,
    /// Those that the kernels take or point to, each after the structs that it holds.
    pub structs: Vec<Struct>,
}

impl DebugInfo {
    /// Never fails: what cannot be read is left out, and is then known by its size.
    pub fn read(cubin: &[u8]) -> DebugInfo {
        let tree = dwarf::read(cubin).unwrap_or_default();
        let mut reader = Reader { tree: &tree, types: HashMap::new(), structs: Vec::new() };
        let mut kernels = BTreeMap::new();
        for (symbol, function) in tree.values().filter_map(|entry| Some((entry.symbol.clone()?, entry))) {
            let params = reader.children(function).filter(|child| child.tag == DW_TAG_formal_parameter);
            let params = params.map(|param| reader.param(param, function, 0));
            kernels.insert(symbol, params.collect());
        }
        DebugInfo { kernels, structs: reader.structs }
    }
}

/// A type, with its spelling and whether it is `const`.
#[derive(Clone)]
struct Described {
    ty: CType,
    spelled: String,
    is_const: bool,
    /// As in [`CType::Pointer`].
    align: u32,
    /// How deep it nests.
    height: usize,
}

impl Described {
    fn new(ty: CType, spelled: &str) -> Described {
        Described { ty, spelled: spelled.into(), is_const: false, align: 1, height: 0 }
    }
}

struct Reader<'a> {
    tree: &'a Tree,
    /// By the offset of the entry.
    types: HashMap<usize, Described>,
    structs: Vec<Struct>,
}

impl<'a> Reader<'a> {
    fn children(&self, entry: &'a Entry) -> impl Iterator<Item = &'a Entry> + use<'a> {
        let tree = self.tree;
        entry.children.iter().map(move |offset| &tree[offset])
    }

    /// A parameter or a field of `owner`.
    fn param(&mut self, entry: &'a Entry, owner: &Entry, depth: usize) -> Param {
        let Described { mut ty, spelled, .. } = self.type_of(entry, depth);
        // A template's argument has lost its typedef, and a `long` there is most likely an `int64_t`.
        if owner.name.contains('<') {
            ty.replace_long(&CType::Number);
        }
        Param { name: entry.name.clone(), spelled, ty }
    }

    /// The type that an entry refers to.
    fn type_of(&mut self, entry: &'a Entry, depth: usize) -> Described {
        let Some((&offset, ty)) = entry.ty.and_then(|offset| self.tree.get_key_value(&offset)) else {
            return Described::new(CType::Void, "void");
        };
        if !self.types.contains_key(&offset) {
            let by_size = Described::new(CType::Bytes(ty.size.unwrap_or(0).into()), &ty.name);
            // A struct that points to itself finds this. Only a struct has a size before it is read.
            self.types.extend(RECORDS.contains(&ty.tag).then(|| (offset, by_size.clone())));
            let described = (depth < MAX_DEPTH).then(|| self.describe(ty, depth + 1)).flatten();
            self.types.insert(offset, described.filter(|it| it.height < MAX_DEPTH).unwrap_or(by_size));
        }
        self.types[&offset].clone()
    }

    fn describe(&mut self, entry: &'a Entry, depth: usize) -> Option<Described> {
        let ty = match entry.tag {
            DW_TAG_unspecified_type => CType::Void,
            DW_TAG_subroutine_type => return Some(Described::new(CType::Void, "function")),
            DW_TAG_base_type => number(entry)?,
            DW_TAG_enumeration_type => CType::number(Kind::EitherSign, entry.size?),
            tag if RECORDS.contains(&tag) => self.record(entry, depth)?,
            _ => return self.derived(entry, depth),
        };
        Some(Described { align: vector_alignment(&entry.name, &ty), ..Described::new(ty, &entry.name) })
    }

    /// A type that is made from another.
    fn derived(&mut self, entry: &'a Entry, depth: usize) -> Option<Described> {
        let mut inner = self.type_of(entry, depth);
        match entry.tag {
            DW_TAG_typedef => {
                if has_one_size_everywhere(&entry.name) {
                    inner.ty.replace_long(&CType::Number);
                }
                inner.spelled.clone_from(&entry.name);
            }
            DW_TAG_const_type if inner.spelled.ends_with('*') => inner.is_const = true,
            DW_TAG_const_type => (inner.is_const, inner.spelled) = (true, format!("const {}", inner.spelled)),
            DW_TAG_volatile_type | DW_TAG_restrict_type => {}
            DW_TAG_pointer_type | DW_TAG_reference_type | DW_TAG_rvalue_reference_type => {
                inner.spelled += if entry.tag == DW_TAG_pointer_type { "*" } else { "&" };
                inner.ty =
                    CType::Pointer { is_const: inner.is_const, to: inner.ty.into(), align: inner.align };
                (inner.is_const, inner.align) = (false, 1);
            }
            DW_TAG_array_type => {
                let lengths =
                    Vec::from_iter(self.children(entry).take(MAX_DEPTH).map(|it| it.count.unwrap_or(0)));
                inner.ty = lengths.iter().rfold(inner.ty, |element, &len| CType::Array(element.into(), len));
                inner.spelled.extend(lengths.iter().map(|len| format!("[{len}]")));
                (inner.align, inner.height) = (1, inner.height + lengths.len());
            }
            _ => return None,
        }
        Some(Described { height: inner.height + 1, ..inner })
    }

    /// A struct, a class or a union. The toolkit's small floats and vectors are structs too.
    fn record(&mut self, entry: &'a Entry, depth: usize) -> Option<CType> {
        let size = entry.size?;
        if let Some(&(_, kind)) = SMALL_FLOATS.iter().find(|(name, _)| *name == entry.name) {
            return Some(CType::number(kind, size));
        }
        let (members, mut fields) = (self.members(entry, 0, depth, &mut { MAX_FIELDS }), Vec::new());
        fields
            .extend(members.into_iter().flatten().map(|(at, member)| (at, self.param(member, entry, depth))));
        // The compiler records a size modulo 4 GiB, but offsets and lengths in full.
        let ends = fields.iter().map(|(offset, field)| offset.saturating_add(field.ty.size()));
        let lost = ends.max().unwrap_or(0).saturating_sub(size.into()).checked_next_multiple_of(1 << 32)?;
        let size = Some(lost + u64::from(size)).filter(|&size| size > 0 && size <= i64::MAX as u64)?;
        if entry.tag == DW_TAG_union_type {
            fields.clear();
        }
        // With `[[no_unique_address]]`, an empty struct lies on top of another field and takes no bytes of its own.
        let all = fields.clone();
        fields.retain(|(offset, field)| {
            let covers = |(start, other): &(u64, Param)| {
                other != field && (*start..start.saturating_add(other.ty.size())).contains(offset)
            };
            !(matches!(field.ty, CType::Struct(_, 1)) && self.is_empty(&field.ty) && all.iter().any(covers))
        });
        vector(&entry.name, size, &fields)
            .or_else(|| Some(CType::Struct(self.name_for(&entry.name, size, fields), size)))
    }

    fn is_empty(&self, ty: &CType) -> bool {
        let CType::Struct(name, _) = ty else { return false };
        self.structs.iter().any(|record| record.name == *name && record.fields.is_empty())
    }

    /// The fields of a struct and of its bases, with their offsets. `None` where a plain list cannot describe them.
    fn members(
        &self,
        entry: &'a Entry,
        start: u64,
        depth: usize,
        left: &mut u32,
    ) -> Option<Vec<(u64, &'a Entry)>> {
        let mut members = Vec::new();
        for member in self.children(entry).filter(|it| matches!(it.tag, DW_TAG_member | DW_TAG_inheritance)) {
            *left = left.checked_sub(1).filter(|_| depth < MAX_DEPTH && !member.is_bit_field)?;
            // A static member has no offset.
            let Some(offset) = member.offset else { continue };
            let offset = start.checked_add(offset)?;
            match member.tag {
                DW_TAG_member => members.push((offset, member)),
                _ => members.extend(self.members(self.tree.get(&member.ty?)?, offset, depth + 1, left)?),
            }
        }
        Some(members)
    }

    /// Debug information leaves out a struct's namespace, so two different ones can have one name.
    fn name_for(&mut self, name: &str, size: u64, fields: Vec<(u64, Param)>) -> String {
        let name = if name.is_empty() { "Unnamed" } else { name };
        let namesakes = || self.structs.iter().filter(|other| other.name.split('#').next() == Some(name));
        let name =
            match (namesakes().find(|it| (it.size, &it.fields) == (size, &fields)), namesakes().count()) {
                (Some(same), _) => return same.name.clone(),
                (None, 0) => name.into(),
                (None, count) => format!("{name}#{}", count + 1),
            };
        self.structs.push(Struct { name: name.clone(), size, fields });
        name
    }
}

fn number(entry: &Entry) -> Option<CType> {
    let kind = match entry.encoding? {
        _ if entry.name == "char" => Kind::EitherSign,
        DW_ATE_signed | DW_ATE_signed_char => Kind::Signed,
        DW_ATE_unsigned | DW_ATE_unsigned_char | DW_ATE_UTF => Kind::Unsigned,
        DW_ATE_float => Kind::Float,
        DW_ATE_boolean => Kind::Bool,
        _ => return None,
    };
    let is_long = entry.name.split(' ').filter(|&word| word == "long").count() == 1;
    Some(match (kind, entry.size?) {
        (Kind::Signed | Kind::Unsigned, bytes @ (4 | 8)) if is_long => CType::Long(kind, bytes),
        (_, bytes) => CType::number(kind, bytes),
    })
}

/// `float4`, `__half2` and their kin: the name has the count of the fields `x`, `y`, `z` and `w`.
fn vector(name: &str, size: u64, fields: &[(u64, Param)]) -> Option<CType> {
    let (lane, lanes) = (&fields.first()?.1.ty, fields.len() as u32);
    let (&CType::Number(kind, bytes) | &CType::Long(kind, bytes)) = lane else { return None };
    let mut named = fields.iter().zip(["x", "y", "z", "w"]);
    let is_regular = named.all(|((_, field), name)| field.name == name && field.ty == *lane);
    let is_toolkits = !name.starts_with(char::is_uppercase) && name.contains(char::from_digit(lanes, 5)?);
    (is_regular && is_toolkits && u64::from(bytes * lanes) == size)
        .then_some(CType::Vector(kind, bytes, lanes))
}

/// `int64_t`, `size_t` and the like. They are a `long` only on hosts where that has 8 bytes.
fn has_one_size_everywhere(typedef: &str) -> bool {
    let name = typedef.trim_start_matches(['_', 'u']);
    name.contains("64") || ["size_t", "ssize_t", "ptrdiff_t", "intptr_t", "intmax_t"].contains(&name)
}

/// Debug information has no alignments, so these follow `vector_types.h`, `cuda_fp16.h` and `cuda_bf16.h`. A user's
/// own struct may look like a vector, and gets 1.
fn vector_alignment(name: &str, ty: &CType) -> u32 {
    const LANES: [&str; 9] =
        ["char", "short", "int", "long", "longlong", "float", "double", "__half", "__nv_bfloat16"];
    let &CType::Vector(_, bytes, lanes @ (2 | 4)) = ty else { return 1 };
    let (plain, suffix) =
        name.rsplit_once('_').filter(|(_, end)| ["16a", "32a"].contains(end)).unwrap_or((name, ""));
    let lane = plain.strip_prefix('u').unwrap_or(plain).strip_suffix(['2', '4']);
    match lane.is_some_and(|lane| LANES.contains(&lane)) {
        true => (bytes * lanes).min(if suffix == "32a" { 32 } else { 16 }),
        false => 1,
    }
}
