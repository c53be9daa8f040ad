//! The parameters of a kernel, as far as its PTX tells them.

use launch_config_arch::check::types::Kind;
use launch_config_kernel_info::internal::{CType, Param};
use launch_config_ptx::syntax::{Body, Module, Opcode, Operand, Space, Type, Variable};
use std::collections::{HashMap, HashSet};

pub fn in_ptx(module: &Module, kernel: &str) -> Vec<Param> {
    let Some(function) = module.function(kernel) else { return Vec::new() };
    let pointers = module.body(function).map(|body| pointers(&body)).unwrap_or_default();
    let param = |(index, param): (usize, &Variable)| {
        let (ty, spelled) = match param.ty {
            ty if u64::from(ty.bytes()) != param.bytes => (CType::Bytes(param.bytes), "a struct"),
            Type::Float(_) => (CType::number(Kind::Float, param.ty.bytes()), "a float"),
            _ if pointers.contains(&index) => {
                (CType::Pointer { is_const: false, to: CType::Void.into(), align: 1 }, "a pointer")
            }
            ty => (CType::number(Kind::EitherSign, ty.bytes()), "an integer"),
        };
        Param::unnamed(spelled, ty)
    };
    function.params.iter().enumerate().map(param).collect()
}

/// PTX declares a pointer as a number of 64 bits. These are the parameters that the code converts to a global address,
/// or uses as an address with or without an offset after it.
fn pointers(body: &Body<'_>) -> HashSet<usize> {
    let (mut pointers, mut origins) = (HashSet::new(), HashMap::new());
    for instruction in &body.instructions {
        let origin = |operand: &Operand<'_>| {
            if let Operand::Register(it) = operand { origins.get(it).copied() } else { None }
        };
        for operand in &instruction.operands {
            pointers.extend(if let Operand::Address(base, _) = operand { origin(base) } else { None });
        }
        let [Operand::Register(written), first, rest @ ..] = &instruction.operands[..] else { continue };
        let found = match (instruction.opcode, first) {
            (Opcode::Ld, Operand::Address(base, 0)) if instruction.spaces().eq([Space::Param]) => {
                match **base {
                    Operand::Variable(index) if body.variables[index].bytes == 8 => Some(index),
                    _ => None,
                }
            }
            (Opcode::Cvta, _) => origin(first).inspect(|&index| _ = pointers.insert(index)),
            (Opcode::Mov | Opcode::Add, _) => {
                rest.iter().filter_map(origin).find(|it| pointers.contains(it)).or(origin(first))
            }
            _ => None,
        };
        origins.remove(written);
        origins.extend(found.map(|index| (*written, index)));
    }
    pointers
}
