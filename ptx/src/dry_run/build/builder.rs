//! A program under construction, and the names of the function that is being added to it.

use crate::dry_run::compute::{Operation, float_bits};
use crate::dry_run::fault::Memory;
use crate::dry_run::program::*;
use crate::dry_run::value::{ELSEWHERE, KNOWN_ALIGN, Region, SHARED, UNKNOWN, Value};
use crate::syntax::{Body, Module, Operand, Register, Space, Type, Variable};
use std::collections::HashMap;

pub struct Builder<'a> {
    pub module: &'a Module,
    pub program: Program,
    constants: HashMap<Value, Slot>,
    inputs: HashMap<(usize, u32, u32, u8), Slot>,
    /// Each shared array, by the address of its declaration. All the dynamic ones are one array, and have null.
    arrays: HashMap<*const Variable, Region>,
}

/// One call of a function.
pub struct Frame<'a> {
    pub body: &'a Body<'a>,
    /// The slot of its register 0.
    pub first_slot: Slot,
    /// For each register, a bit for each of its bytes that the function uses.
    pub used: Vec<u64>,
}

impl Frame<'_> {
    pub fn slot(&self, register: Register) -> Slot {
        self.first_slot + register
    }

    /// `None` if the operand is no plain register.
    pub fn register(&self, operand: &Operand<'_>) -> Option<Slot> {
        if let Operand::Register(register) = operand { Some(self.slot(*register)) } else { None }
    }
}

impl<'a> Builder<'a> {
    pub fn new(module: &'a Module) -> Builder<'a> {
        let mut program = Program { values: vec![Value::UNKNOWN; ZERO as usize], ..Program::default() };
        program.memories = vec![(Memory::Unknown, KNOWN_ALIGN as u32); ELSEWHERE + 1];
        program.values.push(Value::number(0));
        let constants = HashMap::from([(Value::number(0), ZERO)]);
        Builder { module, program, constants, inputs: HashMap::new(), arrays: HashMap::new() }
    }

    /// The first of `count` new slots.
    pub fn slots(&mut self, count: u32) -> Slot {
        let first = self.program.values.len();
        self.program.values.resize(first + count as usize, Value::UNKNOWN);
        first as Slot
    }

    pub fn constant(&mut self, value: Value) -> Slot {
        *self.constants.entry(value).or_insert_with(|| {
            self.program.values.push(value);
            self.program.values.len() as Slot - 1
        })
    }

    pub fn number(&mut self, bits: u64) -> Slot {
        self.constant(Value::number(bits))
    }

    /// A pointer to memory that is not checked.
    pub fn elsewhere(&mut self) -> Slot {
        self.constant(Value::pointer(ELSEWHERE, 0, UNKNOWN))
    }

    /// The slot for `len` bytes of an argument.
    pub fn input(&mut self, index: usize, offset: u32, len: u32, used_bytes: u8) -> Slot {
        *self.inputs.entry((index, offset, len, used_bytes)).or_insert_with(|| {
            let Program { values, memories, inputs, .. } = &mut self.program;
            let region = if len == 8 { memories.len() } else { ELSEWHERE };
            let (slot, bit) = (values.len() as Slot, 1 << inputs.len().min(63));
            values.push(Value::UNKNOWN);
            let memory = Memory::Argument { index, offset, name: None, bytes: None };
            memories.extend((len == 8).then_some((memory, KNOWN_ALIGN as u32)));
            inputs.push(Input { slot, index, offset, len, region, bit, is_base: false, used_bytes });
            slot
        })
    }

    /// Adds an operation, and returns the new slot that has its result.
    pub fn compute(&mut self, operation: Operation, ty: Type, from: &[Slot]) -> Slot {
        let to = self.slots(1);
        self.push(operation, ty, to, [0, 1, 2].map(|at| from.get(at).copied().unwrap_or(ZERO)));
        to
    }

    pub fn copy(&mut self, to: Slot, from: Slot) {
        self.push(Operation::Mov, Type::Unsigned(64), to, [from, ZERO, ZERO]);
    }

    fn push(&mut self, operation: Operation, ty: Type, to: Slot, from: [Slot; 3]) {
        self.program.ops.push(Op::Compute(Compute { operation, ty, to, from, role: Role::None }));
    }

    /// Like `copy`, for a `from` that nothing else will read. If the last operation made it, that writes `to` instead.
    pub fn assign(&mut self, to: Slot, from: Slot, first_new_slot: Slot) {
        match self.program.ops.last_mut() {
            Some(Op::Compute(last)) if last.to == from && from >= first_new_slot => last.to = to,
            _ => self.copy(to, from),
        }
    }

    pub fn not(&mut self, ty: Type, value: Slot) -> Slot {
        let ones = self.number(u64::MAX);
        self.compute(Operation::Xor, ty, &[value, ones])
    }

    /// The slot that has an operand's value.
    pub fn read(&mut self, frame: &Frame<'_>, operand: &Operand<'_>, ty: Type) -> Slot {
        match *operand {
            Operand::Register(register) => frame.slot(register),
            Operand::Not(register) => self.not(Type::Predicate, frame.slot(register)),
            Operand::Builtin(builtin, axis) => 3 * builtin as Slot + Slot::from(axis),
            Operand::Integer(number) if ty == Type::Predicate => self.number((number != 0).into()),
            Operand::Integer(number) if !matches!(ty, Type::Float(_)) => self.number(number as u64),
            Operand::Float(number) if ty.bits() >= 32 => {
                float_bits(number, ty).map_or(ALWAYS_UNKNOWN, |bits| self.number(bits))
            }
            Operand::Variable(index) => self.address_of(&frame.body.variables[index]),
            Operand::Symbol("%laneid") => LANE,
            Operand::Symbol("%dynamic_smem_size") => SHARED_BYTES,
            Operand::Symbol(name) => {
                self.module.variable(name).map_or(ALWAYS_UNKNOWN, |it| self.address_of(it))
            }
            _ => ALWAYS_UNKNOWN,
        }
    }

    fn address_of(&mut self, variable: &Variable) -> Slot {
        let (is_dynamic, memories) = (variable.is_dynamic_shared(), &mut self.program.memories);
        if variable.space != Space::Shared || variable.is_extern && !is_dynamic {
            return self.elsewhere();
        }
        let region =
            *self.arrays.entry(if is_dynamic { std::ptr::null() } else { variable }).or_insert_with(|| {
                let name = Variable::source_name(&variable.name).into();
                memories.push((Memory::Shared { name, bytes: variable.bytes, is_dynamic }, variable.align));
                memories.len() - 1
            });
        self.constant(Value::pointer(region, 0, SHARED))
    }
}
