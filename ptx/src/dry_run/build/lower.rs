//! Translates a kernel's branches, calls and parameters. Each call is replaced by the code of its function.

use super::builder::{Builder, Frame};
use super::used_bytes::{used_bytes, used_of};
use crate::dry_run::compute::Operation;
use crate::dry_run::program::*;
use crate::syntax::{Body, Error, Function, Instruction, Module, Opcode, Operand, Register, Space, Type};
use std::collections::{BTreeMap, HashMap};
use std::rc::Rc;

/// A kernel with more instructions, once its calls are inlined, is not checked.
const MAX_INSTRUCTIONS: usize = 200_000;
/// A deeper call, or a recursive one, is not followed.
const MAX_CALL_DEPTH: usize = 32;
/// The functions of the driver that return, and touch no buffer.
const HARMLESS: [&str; 3] = ["vprintf", "malloc", "free"];

struct Lowering<'a> {
    builder: Builder<'a>,
    bodies: HashMap<&'a str, Rc<Body<'a>>>,
    /// The functions that are being inlined, from the kernel on.
    callers: Vec<&'a str>,
    instructions: usize,
    /// The place of each label. Until the end, a branch holds indices into this.
    labels: Vec<u32>,
    /// For each `.param` variable of a call, the slot and the size of what was stored at each offset.
    passed: Vec<BTreeMap<i64, (Slot, u32)>>,
}

/// What a `.param` variable stands for.
#[derive(Clone, Copy)]
enum Param {
    /// A parameter of the kernel, by its index.
    Argument(usize),
    /// An index in `Lowering::passed`.
    Passed(usize),
}

struct Call<'a> {
    frame: Frame<'a>,
    /// By the index in `Body::variables`.
    params: Vec<Param>,
    /// The label of instruction 0. That of the return follows those of the instructions.
    first_label: u32,
    /// For each register that is written only once, the instruction that does so.
    only_writes: HashMap<Register, Option<&'a Instruction<'a>>>,
}

pub fn lower<'a>(module: &'a Module, kernel: &'a Function) -> Result<Builder<'a>, Error> {
    let (bodies, callers, labels, passed) = Default::default();
    let mut lowering =
        Lowering { builder: Builder::new(module), bodies, callers, instructions: 0, labels, passed };
    lowering.inline(kernel, None)?;
    let program = &mut lowering.builder.program;
    program.ops.push(Op::End);
    for op in &mut program.ops {
        if let Op::Branch { to, .. } = op {
            *to = to.map(|label| lowering.labels[label as usize]);
        }
    }
    Ok(lowering.builder)
}

impl<'a> Lowering<'a> {
    /// `caller` has the operands of the call: its arguments, and then its results.
    fn inline(
        &mut self,
        function: &'a Function,
        caller: Option<(&Call<'_>, &[&Operand<'_>])>,
    ) -> Result<(), Error> {
        if !self.bodies.contains_key(&*function.name) {
            self.bodies.insert(&function.name, self.builder.module.body(function)?.into());
        }
        let body = self.bodies[&*function.name].clone();
        self.instructions += body.instructions.len() + body.variables.len() + body.registers as usize / 8;
        self.require_room()?;
        let mut call = self.start(&body, caller.map_or(function.params.len(), |_| 0));
        let (caller, given) = caller.unzip();
        let mut results = Vec::new();
        for (at, (own, given)) in body.passed.iter().zip(given.unwrap_or_default()).enumerate() {
            let caller = caller.unwrap_or(&call);
            match (own, given) {
                (&Operand::Variable(own), &&Operand::Variable(given)) => {
                    call.params[own] = caller.params[given]
                }
                (&Operand::Register(own), _) if at < function.params.len() => {
                    // Its type is not at hand, so a float constant is left unknown.
                    let value = self.builder.read(&caller.frame, given, Type::Unsigned(16));
                    self.builder.copy(call.frame.slot(own), value);
                }
                _ => results.extend(
                    caller.frame.register(given).filter(|_| at >= function.params.len()).zip(Some(own)),
                ),
            }
        }
        self.callers.push(&function.name);
        for (label, instruction) in (call.first_label..).zip(&body.instructions) {
            self.place(label);
            self.require_room()?;
            if let Some((predicate, value)) = instruction.guard {
                self.branch(call.frame.slot(predicate), !value, label + 1);
            }
            self.instruction(&call, instruction)?;
        }
        self.callers.pop();
        self.place(call.first_label + body.instructions.len() as u32);
        for (to, own) in results {
            self.builder.copy(to, call.frame.register(own).unwrap_or(ALWAYS_UNKNOWN));
        }
        Ok(())
    }

    /// One instruction can become many operations, so both are counted.
    fn require_room(&self) -> Result<(), Error> {
        if self.instructions.max(self.builder.program.ops.len() / 2) > MAX_INSTRUCTIONS {
            return Err(Error(format!(
                "with the functions that it calls, it has over {MAX_INSTRUCTIONS} instructions"
            )));
        }
        Ok(())
    }

    fn start<'b>(&mut self, body: &'b Body<'b>, arguments: usize) -> Call<'b> {
        let (first_label, first_passed) = (self.labels.len(), self.passed.len());
        self.labels.resize(first_label + body.instructions.len() + 1, 0);
        self.passed.resize(first_passed + body.variables.len(), BTreeMap::new());
        let param = |at| if at < arguments { Param::Argument(at) } else { Param::Passed(first_passed + at) };
        let mut only_writes = HashMap::new();
        for instruction in &body.instructions {
            for register in instruction.written() {
                only_writes.entry(register).and_modify(|only| *only = None).or_insert(Some(instruction));
            }
            for leaf in instruction.operands.iter().flat_map(Operand::leaves) {
                self.builder.program.reads |= match *leaf {
                    Operand::Builtin(builtin, axis) => 1 << (3 * builtin as u8 + axis),
                    Operand::Symbol("%laneid") => 0b111,
                    Operand::Symbol(name) if name.starts_with("%nc") => 0b111 << 9,
                    _ => 0,
                };
            }
        }
        let frame = Frame { body, first_slot: self.builder.slots(body.registers), used: used_bytes(body) };
        Call {
            frame,
            params: (0..body.variables.len()).map(param).collect(),
            first_label: first_label as u32,
            only_writes,
        }
    }

    fn place(&mut self, label: u32) {
        self.labels[label as usize] = self.builder.program.ops.len() as u32;
    }

    /// Goes to the label if the test has this value.
    fn branch(&mut self, test: Slot, value: bool, label: u32) {
        let onward = self.labels.len() as u32;
        self.builder
            .program
            .ops
            .push(Op::Branch { test, to: if value { [onward, label] } else { [label, onward] } });
        self.labels.push(self.builder.program.ops.len() as u32);
    }

    fn instruction(&mut self, call: &Call<'_>, it: &Instruction<'_>) -> Result<(), Error> {
        let (frame, first_new_slot) = (&call.frame, self.builder.slots(0));
        let jump = |at: usize| Op::jump(call.first_label + at as u32);
        let mut results = None;
        match it.opcode {
            Opcode::Bra => self.builder.program.ops.extend(it.targets().map(jump).take(1)),
            Opcode::Brx => {
                let index = self.builder.read(frame, &it.operands[0], Type::Unsigned(32));
                for (case, target) in (0..).zip(it.targets()) {
                    let case = self.builder.number(case);
                    let test =
                        self.builder.compute(Operation::Compare(0b011), Type::Unsigned(32), &[index, case]);
                    self.branch(test, true, call.first_label + target as u32);
                }
                self.builder.program.ops.push(Op::End);
            }
            Opcode::Ret => self.builder.program.ops.push(jump(frame.body.instructions.len())),
            Opcode::Exit => self.builder.program.ops.push(Op::End),
            Opcode::Trap => self.builder.end(it, SiteKind::Trap),
            Opcode::Unknown => self.builder.end(it, SiteKind::Stop(it.name().into())),
            Opcode::Call if self.call(call, it)? => return Ok(()),
            Opcode::Ld | Opcode::St if it.spaces().next() == Some(Space::Param) => {
                results = self.param(call, it)
            }
            _ if it.operands.iter().any(|operand| matches!(operand, Operand::Address(..))) => {
                self.builder.accesses(frame, it)
            }
            _ => {
                // A function that takes the address of a parameter may change it.
                if let (Opcode::Mov, [_, Operand::Variable(index)]) = (it.opcode, &it.operands[..]) {
                    self.store(call.params[*index], 0, u32::MAX, ALWAYS_UNKNOWN);
                }
                results = self.builder.arithmetic(frame, it);
            }
        }
        let targets = it.operands.first().map_or(&[][..], Operand::elements);
        let is_plain = |target: &Operand<'_>| matches!(target, Operand::Register(_) | Operand::Symbol("_"));
        match results.filter(|results| results.len() == targets.len() && targets.iter().all(is_plain)) {
            Some(results) => (targets.iter().zip(results))
                .filter_map(|(target, result)| Some((frame.register(target)?, result)))
                .for_each(|(to, result)| self.builder.assign(to, result, first_new_slot)),
            None => it
                .written()
                .into_iter()
                .for_each(|register| self.builder.copy(frame.slot(register), ALWAYS_UNKNOWN)),
        }
        Ok(())
    }

    /// Whether the function was inlined, and so has written its results.
    fn call(&mut self, caller: &Call<'_>, it: &Instruction<'_>) -> Result<bool, Error> {
        let name = it.call().and_then(|call| call.callee);
        match (name.and_then(|name| self.builder.module.function(name)), it.call()) {
            _ if name == Some("__assertfail") => self.builder.end(it, SiteKind::Trap),
            (Some(callee), Some(call))
                if (call.arguments.len(), call.results.len())
                    == (callee.params.len(), callee.results.len())
                    && !self.callers.contains(&&*callee.name)
                    && self.callers.len() <= MAX_CALL_DEPTH =>
            {
                let given = Vec::from_iter(call.arguments.iter().chain(call.results));
                return self.inline(callee, Some((caller, &given))).map(|()| true);
            }
            _ if name.is_some_and(|name| HARMLESS.contains(&name)) => {}
            _ => self.builder.end(it, SiteKind::Stop(name.unwrap_or("call").into())),
        }
        Ok(false)
    }

    /// `ld.param` or `st.param`. It returns what a load gives.
    fn param(&mut self, call: &Call<'_>, it: &Instruction<'_>) -> Option<Vec<Slot>> {
        let is_load = it.opcode == Opcode::Ld;
        let place = it.operands.get(usize::from(is_load)).and_then(|address| call.place_of(address, 0));
        let (Some((variable, offset)), Some(ty), [first, second]) =
            (place, it.types().next(), &it.operands[..])
        else {
            (!is_load).then(|| self.builder.end(it, SiteKind::Stop(it.text.into())));
            return None;
        };
        let (param, len) = (call.params[variable], ty.bytes());
        let mut results = Vec::new();
        for (at, element) in (0..).zip(if is_load { first } else { second }.elements()) {
            let offset = offset.wrapping_add(at * i64::from(len));
            let is_inside = u32::try_from(offset)
                .is_ok_and(|it| u64::from(it) + u64::from(len) <= call.frame.body.variables[variable].bytes);
            let value = match param {
                _ if !is_load => {
                    let value = self.builder.read(&call.frame, element, ty);
                    self.store(param, offset, len, value);
                    continue;
                }
                _ if !is_inside || len > 8 => return None,
                // Only a struct has padding, and it is declared as an array of bytes.
                Param::Argument(index) if call.frame.body.variables[variable].ty == Type::Unsigned(8) => {
                    let used = used_of(element, len, &call.frame.used) | 0xff << len;
                    self.builder.input(index, offset as u32, len, used as u8)
                }
                Param::Argument(index) => self.builder.input(index, offset as u32, len, u8::MAX),
                Param::Passed(index) => {
                    self.passed[index].get(&offset).filter(|it| it.1 >= len).map_or(ALWAYS_UNKNOWN, |it| it.0)
                }
            };
            // The register may be wider than what is loaded.
            let ty = if let Type::Signed(_) = ty { ty } else { Type::Unsigned(8 * len as u8) };
            results.push(if len < 8 {
                self.builder.compute(Operation::Convert(ty), ty, &[value])
            } else {
                value
            });
        }
        Some(results)
    }

    /// Stores into a `.param` variable. What else the store overlaps becomes unknown.
    fn store(&mut self, param: Param, offset: i64, len: u32, value: Slot) {
        let Param::Passed(index) = param else { return };
        let near = self.passed[index].range(offset.saturating_sub(16)..offset.saturating_add(len.into()));
        for (_, &(slot, _)) in
            near.filter(|&(&at, it)| at.saturating_add(it.1.into()) > offset && (at, it.1) != (offset, len))
        {
            self.builder.copy(slot, ALWAYS_UNKNOWN);
        }
        if len <= 8 {
            let (slot, own_len) =
                *self.passed[index].entry(offset).or_insert_with(|| (self.builder.slots(1), len));
            self.builder.copy(slot, if own_len == len { value } else { ALWAYS_UNKNOWN });
        }
    }
}

impl Call<'_> {
    /// The `.param` variable and the offset that an operand always names. nvcc reaches a struct's fields through a register.
    fn place_of(&self, operand: &Operand<'_>, depth: u8) -> Option<(usize, i64)> {
        let (base, offset) = match *operand {
            Operand::Variable(index) => return Some((index, 0)),
            Operand::Address(ref base, offset) => (&**base, offset),
            Operand::Register(register) if depth < 8 => {
                let write = (*self.only_writes.get(&register)?)?;
                match (write.opcode, &write.operands[..]) {
                    (Opcode::Mov, [Operand::Register(_), base]) => (base, 0),
                    (Opcode::Add, &[_, ref base, Operand::Integer(offset)]) => (base, offset),
                    _ => return None,
                }
            }
            _ => return None,
        };
        self.place_of(base, depth + 1).map(|(index, start)| (index, start.wrapping_add(offset)))
    }
}
