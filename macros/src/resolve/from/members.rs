//! From a name or a pattern to the kernels that it stands for.

use super::abi;
use crate::resolve::facts::{Facts, Member, Typed};
use crate::resolve::name::Named;
use launch_config_arch::Cc;
use launch_config_arch::check::{Dims, Lint, Target, Weight};
use launch_config_kernel_info::internal::{CType, Param};
use launch_config_kernel_info::{Error, Kernel, KernelFile};
use std::collections::{BTreeMap, BTreeSet};

/// What one name stands for. No `ccs` stands for all that the file has.
pub fn find(file: &KernelFile, (name, at): &Named, ccs: &[Cc]) -> Result<Facts, Error> {
    let in_file = file.images().iter().map(|image| image.cc());
    let in_file = in_file.filter(|cc| ccs.is_empty() && Target::parse(&cc.to_string()).is_ok());
    let expected = if ccs.is_empty() { Vec::from_iter(BTreeSet::from_iter(in_file)) } else { ccs.into() };
    let (found, is_family) = match file.find_for(name, ccs) {
        Err(unknown @ Error::UnknownKernel { .. }) if name.contains('*') => {
            let mut found = Vec::new();
            for &cc in &expected {
                let family = file.family(name, cc)?;
                if family.is_empty() && !ccs.is_empty() {
                    file.find(name, cc)?;
                }
                found.extend(family.into_iter().map(|it| (Target::new(cc).with(it.compiled(cc)), it)));
            }
            (Some(found).filter(|found| !found.is_empty()).ok_or(unknown)?, true)
        }
        found => (found?, false),
    };
    // Where a kernel has other parameters on another target, each form is a member of its own.
    let mut by_name = BTreeMap::<_, Vec<Member>>::new();
    for (target, kernel) in found {
        let forms = by_name.entry(if is_family { kernel.name() } else { "" }).or_default();
        let new = member(kernel, target);
        match forms.iter_mut().find(|form| form.params == new.params) {
            Some(form) => form.targets.push(target),
            None => forms.push(new),
        }
    }
    let missing = missing(&by_name, &expected).map(|text| (Lint::MissingKernel, Weight::Usual, *at, text));
    let members = Vec::from_iter(by_name.into_values().flatten());
    let symbols = vec![members.first().filter(|_| !is_family).map_or(name, |only| &only.symbol).clone()];
    Ok(Facts { symbols, members, is_family, lints: Vec::from_iter(missing), ..Facts::default() })
}

fn member(kernel: &Kernel, target: Target) -> Member {
    let is_stored = |param: &Param| kernel.assumptions().stores.contains(&param.name);
    let of_type = |param| Typed { is_stored: is_stored(param), ..typed(param, false) };
    let of_size = |&bytes: &u32| {
        let param = Param::unnamed(format!("{bytes} bytes"), CType::Bytes(bytes.into()));
        Typed { rust: None, ..typed(&param, false) }
    };
    Member {
        symbol: kernel.name().into(),
        name: kernel.short_name(),
        asked: 0,
        work: kernel.assumptions().work.clone(),
        strides: kernel.assumptions().strides(),
        has_unknown_symbol: kernel.has_unknown_symbol(),
        targets: vec![target],
        params: match kernel.params() {
            Some(params) => Some(params.iter().map(of_type).collect()),
            None => kernel.param_sizes().map(|sizes| sizes.iter().map(of_size).collect()),
        },
    }
}

pub fn typed(param: &Param, is_field: bool) -> Typed {
    let named = |ty: &CType| {
        if let CType::Struct(name, _) = ty { Some(name.clone()) } else { ty.small_float().map(String::from) }
    };
    let mut ty = param.ty.clone();
    ty.replace_long(&|kind, _| CType::Long(kind, *abi::LONG_BYTES));
    let (taken, rust) = match is_field {
        true => (ty.as_field(), ty.rust_value(&named)),
        false => (ty.as_param(), ty.rust_param(&|ty, _| named(ty))),
    };
    Typed {
        name: param.name.clone(),
        declared: param.to_string(),
        taken,
        is_writable: ty.is_writable(),
        is_stored: false,
        rust: Some(rust),
        element: ty.rust_element(&named),
        pointee_align: Some(ty.pointee_alignment()).filter(|&align| align > 1),
        record: if let CType::Struct(name, _) = ty.innermost() { Some(name.clone()) } else { None },
        is_tensor_map: ty.is_tensor_map(),
    }
}

/// The message of `missing_kernel`. `members` has the symbol and the forms of each kernel.
fn missing(members: &BTreeMap<&str, Vec<Member>>, expected: &[Cc]) -> Option<String> {
    let lacks = |forms: &[Member], cc: &Cc| {
        forms.iter().flat_map(|form| &form.targets).all(|target| target.cc.sm() != cc.sm())
    };
    let mut partial = members.values().filter(|forms| expected.iter().any(|cc| lacks(forms, cc)));
    let first = partial.next()?;
    let list = |is_lacking| {
        Vec::from_iter(expected.iter().filter(|cc| lacks(first, cc) == is_lacking).map(Cc::to_string))
    };
    let (others, all) = (partial.count(), members.len());
    let more = format!("\n  = note: {others} more of the {all} kernels are missing on some target");
    let more = if others > 0 { &more } else { "" };
    Some(format!(
        "the file has no kernel `{}` for cc {}, so it cannot be loaded there{more}\n  = help: if it is only for the other targets, write `cc = {:?}`",
        first.first()?.name,
        list(true).join(", "),
        list(false),
    ))
}

/// One block is chosen for all members, so they cannot require different ones.
pub fn require_one_launch(facts: &Facts) -> Result<(), String> {
    let mut required =
        facts.trusted().iter().filter_map(|it| Some((&it.name, it.targets.first()?.required_block()?)));
    let Some((first, block)) = required.next() else { return Ok(()) };
    let Some((second, other)) = required.find(|&(_, other)| other != block) else { return Ok(()) };
    let blocks =
        format!("`{first}` requires a block of {} and `{second}` one of {}", Dims(block), Dims(other));
    Err(format!("{blocks}, so they need an attribute each"))
}
