//! What each register holds, as the instructions of a function are taken in order.

use super::influence::{self, FIRST_INDEX, GRID_SIZE, Influences, LAUNCH};
use super::limits::{Limits, Tile};
use super::sum::{Factor, Sum};
use crate::syntax::{Body, Builtin, Function, Instruction, Opcode, Operand, Type};
use std::rc::Rc;

#[derive(Clone, Default)]
pub enum Value {
    #[default]
    Unknown,
    Number(Rc<Sum>),
    Test(Rc<Test>),
}

/// A predicate.
#[derive(Clone, Default)]
pub struct Test {
    /// What holds where it is false, and where it is true.
    pub limits: [Limits; 2],
    /// If it compares a carried register with an invariant: that register, and the invariant.
    pub counter: Option<(usize, Sum)>,
}

/// The registers that are written in several places, but hold the same index on every path to some place. They keep a
/// test exact where two loops, on different paths, count with one register.
pub type Indices = Vec<(usize, Rc<Sum>)>;
/// Further ones are forgotten, which keeps the time for a branch constant.
const MAX_INDICES: usize = 12;

#[derive(Clone, Default)]
pub struct Register {
    /// The instructions that write it, and those of them that have been taken so far.
    pub writes: usize,
    writes_so_far: usize,
    value: Value,
    /// The `Registers::run` in which it got `value`.
    run: usize,
}

#[derive(Default)]
pub struct Registers {
    pub all: Vec<Register>,
    pub indices: Indices,
    /// The present run, or the first of the runs that lead to it with no other way in.
    pub run: usize,
    pub is_in_loop: bool,
    /// Its nodes are the registers, and then `Registers::results` and `Registers::destinations`.
    pub influences: Influences,
    /// The largest value of each type that an index is compared in. Of 64 bits, it is that of the type it came from.
    pub index_types: Vec<(Tile, u64)>,
    widened: Option<(Tile, u64)>,
    /// For each axis, the first bound that a thread's first index has been compared with.
    bounds: [Option<Sum>; 3],
    is_kernel: bool,
    max_threads: i128,
    unknowns: usize,
}

impl Registers {
    pub fn new(function: &Function, body: &Body<'_>) -> Registers {
        let bounds = function.directive(".maxntid").or(function.directive(".reqntid"));
        let threads = bounds.map(|axes| axes.iter().fold(1, |all: u32, &size| all.saturating_mul(size)));
        let mut registers = Registers {
            all: vec![Register::default(); body.registers as usize],
            influences: Influences::new(body.registers as usize + 2),
            is_kernel: function.is_kernel,
            max_threads: threads.unwrap_or(1024).clamp(1, 1024).into(),
            ..Registers::default()
        };
        let written = body.instructions.iter().flat_map(Instruction::written);
        written.for_each(|register| registers.all[register as usize].writes += 1);
        for (index, (passed, param)) in body.passed.iter().zip(&function.params).enumerate() {
            if let Operand::Register(register) = *passed {
                registers.all[register as usize].writes += 1;
                let value = Sum::from(Factor::Param { index, offset: 0, bytes: param.bytes as u32 });
                registers.set(register as usize, value.into());
            }
        }
        registers
    }

    /// The node for all that the function's result can depend on: what it stores, passes on, or works on with others.
    pub fn results(&self) -> usize {
        self.all.len()
    }

    /// The node for the addresses that it stores at.
    pub fn destinations(&self) -> usize {
        self.all.len() + 1
    }

    pub fn set(&mut self, index: usize, value: Value) {
        self.indices.retain(|&(other, _)| other != index);
        if let Value::Number(sum) = &value {
            self.influences.feed(sum, index, u128::MAX);
            let is_an_index = self.all[index].writes > 1 && sum.is_invariant() && sum.has_block();
            self.indices
                .extend((is_an_index && self.indices.len() < MAX_INDICES).then(|| (index, sum.clone())));
        }
        let register = &mut self.all[index];
        *register = Register { writes_so_far: register.writes_so_far + 1, value, run: self.run, ..*register };
    }

    fn get(&self, index: usize) -> Value {
        if let Some((_, sum)) = self.indices.iter().find(|&&(other, _)| other == index) {
            return Value::Number(sum.clone());
        }
        let register = &self.all[index];
        // Only a loop can bring a later write back here.
        let is_only_write = register.writes_so_far == 1 && (register.writes == 1 || !self.is_in_loop);
        match is_only_write || (register.run == self.run && register.writes_so_far > 0) {
            true => register.value.clone(),
            false => Sum::from(Factor::Carried { register: index, run: self.run }).into(),
        }
    }

    /// `None` for a form that is not modelled.
    pub fn number(&mut self, operand: &Operand<'_>) -> Option<Rc<Sum>> {
        let factor = match *operand {
            Operand::Integer(number) => return Some(Rc::new(i128::from(number).into())),
            Operand::Builtin(Builtin::ThreadIdx, axis) => Factor::Thread(axis),
            Operand::Builtin(Builtin::BlockIdx, axis) => Factor::Block(axis),
            Operand::Builtin(Builtin::BlockDim, axis) => Factor::BlockDim(axis),
            Operand::Builtin(Builtin::GridDim, axis) => Factor::GridDim(axis),
            Operand::Register(register) => match self.get(register as usize) {
                Value::Number(sum) => return Some(sum),
                _ => {
                    self.unknowns += 1;
                    Factor::Unknown { register: register as usize, id: self.unknowns }
                }
            },
            _ => return None,
        };
        Some(Rc::new(factor.into()))
    }

    /// The predicate, or its negation where `value` is false.
    pub fn test(&self, (register, value): (u32, bool)) -> Rc<Test> {
        match self.get(register as usize) {
            Value::Test(test) if value => test,
            Value::Test(test) => Rc::new(test.negated()),
            _ => Rc::default(),
        }
    }

    /// Notes that these operands go into a node. Only the bits in `passed` count.
    pub fn feed(&mut self, operands: &[Operand<'_>], to: usize, passed: u128) {
        for leaf in operands.iter().flat_map(Operand::leaves) {
            match *leaf {
                Operand::Register(from) | Operand::Not(from) => match self.get(from as usize) {
                    Value::Number(sum) => self.influences.feed(&sum, to, passed),
                    _ => self.influences.link(from as usize, to, passed),
                },
                Operand::Symbol(name)
                    if name.starts_with('%') && (name.contains("cta") || name.contains("cluster")) =>
                {
                    self.influences.own[to] |= LAUNCH & passed
                }
                _ => self.number(leaf).iter().for_each(|sum| self.influences.feed(sum, to, passed)),
            }
        }
    }

    /// The value that an instruction which is no load gives to the `lane`th register that it writes, which is `to`.
    pub fn result(&mut self, instruction: &Instruction<'_>, lane: usize, to: usize) -> Option<Value> {
        let (ty, (written, sources)) = (instruction.types().last()?, instruction.operands.split_first()?);
        match (instruction.opcode, written, sources) {
            (Opcode::Mov, Operand::List(halves), [whole]) if halves.len() == 2 && ty.bits() == 64 => {
                Some(self.number(whole)?.half(lane as u32)?.into())
            }
            (_, Operand::List(_) | Operand::Other(_), _) => None,
            (opcode, ..) if ty == Type::Predicate => {
                self.logic(opcode, sources).inspect(|_| self.feed(sources, to, LAUNCH))
            }
            (Opcode::Setp, _, [left, right]) => {
                self.comparison(instruction.modifiers().next()?, ty, [left, right], to)
            }
            // Turning a pointer of one space into a generic one keeps the offset in it.
            (Opcode::Mov | Opcode::Cvta, _, [source]) => {
                Some(Value::Number(self.typed(source, Type::Signed(bits(ty)?))?))
            }
            (Opcode::Cvt, _, [source]) if instruction.has_only(&[]) => {
                let value = self.typed(source, ty)?;
                match (bits(ty)?, bits(instruction.types().next()?)?) {
                    (64, 32) => return Some(value.half(0)?.into()),
                    (32, 64) => {
                        self.widened = Tile::of(&value).map(|tile| (tile, max_of(ty))).or(self.widened)
                    }
                    _ => {}
                }
                Some(Value::Number(value))
            }
            _ if instruction.has_only(&["lo", "hi", "wide"]) && !instruction.name().ends_with("24") => {
                self.arithmetic(instruction, ty, to).map(Value::from)
            }
            _ => None,
        }
    }

    /// A constant as an instruction of this type takes it: -1 and 4294967295 have the same 32 bits.
    fn typed(&mut self, operand: &Operand<'_>, ty: Type) -> Option<Rc<Sum>> {
        let (spare, value) = (128 - bits(ty)?, self.number(operand)?);
        Some(match (value.number(), ty) {
            (Some(number), Type::Signed(_)) => Rc::new((number << spare >> spare).into()),
            (Some(number), _) => Rc::new((((number as u128) << spare >> spare) as i128).into()),
            (None, _) => value,
        })
    }

    fn arithmetic(&mut self, instruction: &Instruction<'_>, ty: Type, to: usize) -> Option<Sum> {
        let (bits, opcode, is_wide) = (bits(ty)?, instruction.opcode, instruction.has("wide"));
        // The sign matters only where the result is more than the low bits.
        let own =
            if is_wide || instruction.has("hi") || opcode == Opcode::Div { ty } else { Type::Signed(bits) };
        let mut operand = |at: usize, ty| self.typed(instruction.operands.get(at)?, ty);
        let (a, b, c) =
            (operand(1, own)?, operand(2, own), operand(3, Type::Signed(if is_wide { 64 } else { bits })));
        let constant = b.as_ref().and_then(|b| b.number());
        let power = || Some(Sum::from(1 << constant.filter(|shift| (0..bits.into()).contains(shift))?));
        let is_sign = |value: &Sum| matches!(value.only_factor(), Some(Factor::Sign { .. }));
        match opcode {
            Opcode::Add if is_sign(b.as_ref()?) && matches!(a.only_factor(), Some(Factor::Quotient(_))) => {
                Some(Sum::clone(&a))
            }
            Opcode::Add => a.plus(1, &*b?),
            Opcode::Sub => a.plus(-1, &*b?),
            Opcode::Neg => Sum::default().plus(-1, &a),
            Opcode::Not => Sum::from(-1).plus(-1, &a),
            Opcode::Mul if instruction.has("hi") => a.times(&*b?)?.over(&(1 << bits).into()),
            Opcode::Mul => a.times(&*b?),
            Opcode::Mad if !instruction.has("hi") => a.times(&*b?)?.plus(1, &*c?),
            Opcode::Div => a.over(&*b?),
            Opcode::Shl => a.times(&power()?),
            Opcode::Shr if constant == Some(i128::from(bits) - 1) || is_sign(&a) => {
                self.influences.feed(&a, to, LAUNCH);
                let is_not_negative = a.terms().all(|(_, coefficient)| coefficient > 0);
                is_not_negative.then(|| Factor::Sign { register: to }.into())
            }
            Opcode::Shr if constant == Some(32) && a.is_wide_param() => a.half(1),
            Opcode::Shr => a.over(&power()?),
            Opcode::And if constant == Some(u32::MAX.into()) => a.half(0),
            // Setting bits that are known to be clear adds them.
            Opcode::Or
                if a.possible_bits(self.max_threads) & b.as_ref()?.possible_bits(self.max_threads) == 0 =>
            {
                a.plus(1, &*b?)
            }
            _ => None,
        }
    }

    fn comparison(&mut self, relation: &str, ty: Type, sides: [&Operand<'_>; 2], to: usize) -> Option<Value> {
        let (left, right) = (self.typed(sides[0], ty)?, self.typed(sides[1], ty)?);
        // Each relation is `small < large` or its negation.
        let (small, large, is_negated) = match relation {
            "lt" | "lo" => (left, right, false),
            "gt" | "hi" => (right, left, false),
            "ge" | "hs" => (left, right, true),
            "le" | "ls" => (right, left, true),
            _ => return None,
        };
        let below = |small: &Sum, large: &Sum, slack: i128| {
            // An unsigned `n - index` wraps around past the end, so a lower bound on it does not limit the index.
            let value =
                small.plus(-1, large).filter(|_| matches!(ty, Type::Signed(_)) || !large.has_block())?;
            Some(Limits::of_negative(&value.plus(-slack, &1.into())?, self.is_kernel))
        };
        let limits = [below(&large, &small, 1), below(&small, &large, 0)].map(Option::unwrap_or_default);
        let counter =
            |count: &Sum, end: &Sum| Some((count.carried()?.0, end.clone())).filter(|_| end.is_invariant());
        let test = Test { limits, counter: counter(&small, &large).or_else(|| counter(&large, &small)) };
        self.note_comparison(&small.plus(-1, &large)?, &test, ty, to);
        Some(Value::Test(Rc::new(if is_negated { test.negated() } else { test })))
    }

    /// A loop over the grid starts with a test of the thread's first index, which tells nothing that its later tests do
    /// not. Any other test of that index does.
    fn note_comparison(&mut self, difference: &Sum, test: &Test, ty: Type, to: usize) {
        let mut passed = LAUNCH;
        for work in test.limits.iter().flat_map(|limits| (0..3).filter_map(|axis| limits.work(axis))) {
            if self.bounds[usize::from(work.tile.axis)].get_or_insert(work.items.clone()).is_near(&work.items)
            {
                passed &= !(FIRST_INDEX << work.tile.axis);
            }
            let widened = self.widened.filter(|&(tile, _)| tile == work.tile && ty.bits() == 64);
            self.index_types.push(widened.unwrap_or((work.tile, max_of(ty))));
        }
        self.influences.feed(difference, to, passed);
        if difference.has(|factor| matches!(factor, Factor::GridDim(_))) && difference.has_block() {
            // `Walk::finish` takes a branch on both for one that unrolling has added, which `index < gridDim` is not.
            let (own, results) = (influence::of_launch(difference), self.results());
            self.influences.own[results] |= own & (GRID_SIZE * 0b111);
            self.influences.own[to] |= (own / FIRST_INDEX) * GRID_SIZE;
        }
    }

    fn logic(&self, opcode: Opcode, sources: &[Operand<'_>]) -> Option<Value> {
        let test = |at: usize, value: bool| match *sources.get(at)? {
            Operand::Register(register) => Some(self.test((register, value))),
            Operand::Not(register) => Some(self.test((register, !value))),
            _ => None,
        };
        Some(Value::Test(match opcode {
            Opcode::Mov => test(0, true)?,
            Opcode::Not => test(0, false)?,
            Opcode::And => Rc::new(test(0, true)?.and(&*test(1, true)?)),
            Opcode::Or => Rc::new(test(0, false)?.and(&*test(1, false)?).negated()),
            _ => return None,
        }))
    }
}

impl Test {
    fn negated(&self) -> Test {
        let [when_false, when_true] = self.limits.clone();
        Test { limits: [when_true, when_false], counter: self.counter.clone() }
    }

    fn and(&self, other: &Test) -> Test {
        let ([own_false, own_true], [when_false, when_true]) = (&self.limits, &other.limits);
        Test { limits: [own_false.or(when_false), own_true.clone().and(when_true)], counter: None }
    }
}

impl From<Sum> for Value {
    fn from(sum: Sum) -> Value {
        Value::Number(Rc::new(sum))
    }
}

/// The width of an integer type that is wide enough for an index.
fn bits(ty: Type) -> Option<u8> {
    if let Type::Signed(bits @ (32 | 64)) | Type::Unsigned(bits @ (32 | 64)) = ty { Some(bits) } else { None }
}

fn max_of(ty: Type) -> u64 {
    u64::MAX >> (64 - ty.bits() + u32::from(matches!(ty, Type::Signed(_))))
}
