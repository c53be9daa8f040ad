//! The types of each kernel's parameters, from the DWARF in a cubin that was built with `-G`.

use super::dwarf::{Entry, Tree};
use crate::c_type::{CType, MAX_DEPTH, Param, Struct};
use gimli::constants::*;
use launch_config_arch::check::types::Kind;
use std::collections::{BTreeMap, HashMap};

/// A struct that holds two of another doubles the fields, so there has to be an end.
const MAX_FIELDS: usize = 4096;

const RECORDS: [DwTag; 3] = [DW_TAG_structure_type, DW_TAG_class_type, DW_TAG_union_type];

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
        let Some(tree) = Tree::read(cubin) else { return DebugInfo::default() };
        let mut reader =
            Reader { tree: &tree, types: HashMap::new(), names: HashMap::new(), structs: Vec::new() };
        let mut kernels = BTreeMap::new();
        for (symbol, function) in tree.kernels() {
            let params = tree.children(function).filter(|child| child.tag == DW_TAG_formal_parameter);
            let mut params = Vec::from_iter(params.map(|param| reader.param(param, 0)));
            // A template's argument has lost its typedef, and a `long` there is most likely an `int64_t`.
            if function.name.contains('<') {
                params.iter_mut().for_each(|param| param.ty.replace_long(&CType::Number));
            }
            kernels.insert(symbol.into(), params);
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
}

impl Described {
    fn new(ty: CType, spelled: &str) -> Described {
        Described { ty, spelled: spelled.into(), is_const: false, align: 1 }
    }
}

struct Reader<'a> {
    tree: &'a Tree,
    /// By the offset of the entry, with how deep each nests.
    types: HashMap<usize, (Described, usize)>,
    /// The places in `structs` of those that the source gives one name.
    names: HashMap<&'a str, Vec<usize>>,
    structs: Vec<Struct>,
}

impl<'a> Reader<'a> {
    fn param(&mut self, entry: &'a Entry, depth: usize) -> Param {
        let (Described { ty, spelled, .. }, _) = self.type_of(entry, depth);
        Param { name: entry.name.clone(), spelled, ty }
    }

    /// The type that an entry refers to, and how deep that nests.
    fn type_of(&mut self, entry: &'a Entry, depth: usize) -> (Described, usize) {
        let Some((offset, ty)) = self.tree.type_of(entry) else {
            return (Described::new(CType::Void, "void"), 0);
        };
        if let Some(known) = self.types.get(&offset) {
            return known.clone();
        }
        let by_size = (Described::new(CType::Bytes(ty.size.unwrap_or(0).into()), &ty.name), 0);
        // A struct that points to itself finds this. Only a struct has a size before it is read.
        if RECORDS.contains(&ty.tag) {
            self.types.insert(offset, by_size.clone());
        }
        let described =
            Some(depth).filter(|&depth| depth < MAX_DEPTH).and_then(|depth| self.describe(ty, depth + 1));
        let described = described.filter(|&(_, height)| height < MAX_DEPTH).unwrap_or(by_size);
        self.types.insert(offset, described.clone());
        described
    }

    fn describe(&mut self, entry: &'a Entry, depth: usize) -> Option<(Described, usize)> {
        let plain = |ty| Some((Described::new(ty, &entry.name), 0));
        #[allow(non_upper_case_globals)]
        match entry.tag {
            DW_TAG_unspecified_type => return plain(CType::Void),
            DW_TAG_base_type => {
                let is_long = entry.name.split(' ').filter(|&word| word == "long").count() == 1;
                return plain(match (kind_of(entry)?, entry.size?) {
                    (kind @ (Kind::Signed | Kind::Unsigned), bytes @ (4 | 8)) if is_long => {
                        CType::Long(kind, bytes)
                    }
                    (kind, bytes) => CType::number(kind, bytes),
                });
            }
            DW_TAG_enumeration_type => return plain(CType::number(Kind::EitherSign, entry.size?)),
            tag if RECORDS.contains(&tag) => {
                let ty = self.record(entry, depth)?;
                let align = vector_alignment(&entry.name, &ty);
                return Some((Described { align, ..Described::new(ty, &entry.name) }, 0));
            }
            DW_TAG_subroutine_type => return Some((Described::new(CType::Void, "function"), 0)),
            _ => {}
        }
        let (mut inner, mut height) = self.type_of(entry, depth);
        #[allow(non_upper_case_globals)]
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
                let spelled = inner.spelled + if entry.tag == DW_TAG_pointer_type { "*" } else { "&" };
                let Described { ty, is_const, align, .. } = inner;
                inner = Described::new(CType::Pointer { is_const, to: ty.into(), align }, &spelled);
            }
            DW_TAG_array_type => {
                let lengths = Vec::from_iter(
                    self.tree.children(entry).take(MAX_DEPTH).map(|range| range.count.unwrap_or(0)),
                );
                inner.ty = lengths.iter().rfold(inner.ty, |element, &len| CType::Array(element.into(), len));
                inner.spelled.extend(lengths.iter().map(|len| format!("[{len}]")));
                (inner.align, height) = (1, height + lengths.len());
            }
            _ => return None,
        }
        Some((inner, height + 1))
    }

    /// A struct, a class or a union. The toolkit's small floats and vectors are structs too.
    fn record(&mut self, entry: &'a Entry, depth: usize) -> Option<CType> {
        let size = entry.size?;
        let small_float = match entry.name.as_str() {
            "__half" => Some(Kind::F16),
            "__nv_bfloat16" => Some(Kind::Bf16),
            "__nv_fp8_e4m3" => Some(Kind::F8E4M3),
            "__nv_fp8_e5m2" => Some(Kind::F8E5M2),
            _ => None,
        };
        if let Some(kind) = small_float {
            return Some(CType::number(kind, size));
        }
        let mut fields = Vec::new();
        let is_a_list = self.add_fields(entry, 0, depth, &mut fields, &mut { MAX_FIELDS }).is_some();
        // The compiler records a size modulo 4 GiB, but offsets and lengths in full.
        let ends = fields.iter().map(|(offset, field)| offset.saturating_add(field.ty.size()));
        let lost = ends.max().unwrap_or(0).saturating_sub(size.into()).checked_next_multiple_of(1 << 32)?;
        let size = Some(lost + u64::from(size)).filter(|&size| size > 0 && size <= i64::MAX as u64)?;
        if entry.tag == DW_TAG_union_type || !is_a_list {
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
        if entry.name.contains('<') {
            fields.iter_mut().for_each(|(_, field)| field.ty.replace_long(&CType::Number));
        }
        vector(&entry.name, size, &fields)
            .or_else(|| Some(CType::Struct(self.name_for(&entry.name, size, fields), size)))
    }

    fn is_empty(&self, ty: &CType) -> bool {
        let CType::Struct(name, _) = ty else { return false };
        self.structs.iter().any(|record| record.name == *name && record.fields.is_empty())
    }

    /// Adds the fields of a struct and of its bases. `None` where a plain list cannot describe them.
    fn add_fields(
        &mut self,
        entry: &'a Entry,
        start: u64,
        depth: usize,
        fields: &mut Vec<(u64, Param)>,
        left: &mut usize,
    ) -> Option<()> {
        let tree = self.tree;
        for member in tree
            .children(entry)
            .filter(|child| matches!(child.tag, tag if tag == DW_TAG_member || tag == DW_TAG_inheritance))
        {
            *left = left.checked_sub(1).filter(|_| depth < MAX_DEPTH && !member.is_bit_field)?;
            // A static member has no offset.
            let Some(offset) = member.offset else { continue };
            if member.tag == DW_TAG_inheritance {
                let (_, base) = tree.type_of(member)?;
                self.add_fields(base, start.checked_add(offset)?, depth + 1, fields, left)?;
            } else {
                fields.push((start.checked_add(offset)?, self.param(member, depth)));
            }
        }
        Some(())
    }

    /// Debug information leaves out a struct's namespace, so two different ones can have one name.
    fn name_for(&mut self, name: &'a str, size: u64, fields: Vec<(u64, Param)>) -> String {
        let (structs, namesakes) = (&mut self.structs, self.names.entry(name).or_default());
        let is_the_same = |other: &&Struct| (other.size, &other.fields) == (size, &fields);
        if let Some(same) = namesakes.iter().map(|&index| &structs[index]).find(is_the_same) {
            return same.name.clone();
        }
        let name = if name.is_empty() { "Unnamed" } else { name };
        let name = if namesakes.is_empty() { name.into() } else { format!("{name}#{}", namesakes.len() + 1) };
        namesakes.push(structs.len());
        structs.push(Struct { name: name.clone(), size, fields });
        name
    }
}

#[allow(non_upper_case_globals)]
fn kind_of(number: &Entry) -> Option<Kind> {
    Some(match number.encoding? {
        _ if number.name == "char" => Kind::EitherSign,
        DW_ATE_signed | DW_ATE_signed_char => Kind::Signed,
        DW_ATE_unsigned | DW_ATE_unsigned_char | DW_ATE_UTF => Kind::Unsigned,
        DW_ATE_float => Kind::Float,
        DW_ATE_boolean => Kind::Bool,
        _ => return None,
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
