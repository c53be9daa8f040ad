//! A Rust struct with the layout of a kernel's.

use super::names::{self, attribute};
use launch_config_kernel_info::internal::{CType, Param, Struct};
use std::collections::BTreeMap;

/// The structs of a source, by their C++ names.
type Records<'a> = BTreeMap<&'a str, &'a Struct>;

/// `named` gives the Rust names of structs and of small floats.
pub fn declaration(
    record: &Struct,
    all: &Records<'_>,
    from: &str,
    named: &dyn Fn(&CType) -> Option<String>,
) -> String {
    let name = named(&CType::Struct(record.name.clone(), record.size)).unwrap_or_default();
    let mut keys = vec![from.into()];
    keys.extend((name != record.name).then(|| format!("name = {:?}", record.name)));
    let (own_alignment, mut lines, mut end) = (struct_alignment(record, all, 0), Vec::new(), 0_u64);
    // C++ can align a member more strictly than its Rust type is aligned, and the gap then has to be written.
    let pad_to = |offset: u64, alignment: u64, end: u64, lines: &mut Vec<String>| {
        if end.next_multiple_of(alignment.min(own_alignment.unwrap_or(1))) < offset {
            lines.push(format!("    pub _padding{}: [u8; {}],\n", lines.len(), offset - end));
        }
    };
    let field_names = names::of_members(record.fields.iter().map(|(_, field)| field.name.as_str()), "field");
    for (name, (offset, field)) in field_names.into_iter().zip(&record.fields) {
        pad_to(*offset, alignment(&field.ty, all, 0), end, &mut lines);
        lines.push(format!("    pub {name}: {},\n", field.ty.rust_value(named)));
        end = offset.saturating_add(field.ty.size()).min(1 << 62);
    }
    match record.fields.as_slice() {
        [] => lines.push(format!("    pub bytes: [u8; {}],\n", record.size)),
        _ => pad_to(record.size, u64::MAX, end, &mut lines),
    }
    let repr = if own_alignment.is_some() { "C" } else { "C, packed" };
    format!(
        "{}\n#[repr({repr})]\n#[derive(Clone, Copy, Debug)]\npub struct {name} {{\n{}}}\n\n// SAFETY: it has the layout of the kernel's struct.\nunsafe impl cudarc::driver::DeviceRepr for {name} {{}}\n",
        attribute(&keys),
        lines.concat()
    )
}

/// That of the Rust type.
fn alignment(ty: &CType, all: &Records<'_>, depth: usize) -> u64 {
    match ty {
        CType::Number(_, bytes) | CType::Long(_, bytes) | CType::Vector(_, bytes, _) => (*bytes).into(),
        CType::Pointer { .. } => ty.size(),
        CType::Array(element, _) => alignment(element, all, depth),
        // Only a damaged lock has a struct inside itself.
        CType::Struct(name, _) if depth < 32 => {
            all.get(name.as_str()).and_then(|record| struct_alignment(record, all, depth + 1)).unwrap_or(1)
        }
        _ => 1,
    }
}

/// `None` for a struct that must be packed.
fn struct_alignment(record: &Struct, all: &Records<'_>, depth: usize) -> Option<u64> {
    let of_field = |(offset, field): &(u64, Param)| {
        Some(alignment(&field.ty, all, depth))
            .filter(|&alignment| offset.is_multiple_of(alignment) && record.size.is_multiple_of(alignment))
    };
    record.fields.iter().map(of_field).try_fold(1, |most, alignment| Some(most.max(alignment?)))
}
