//! What each register holds, as the instructions of a function are taken in order.

use super::limits::{Limits, has_block, tile};
use super::sum::{Factor, Sum};
use super::syntax::{Instruction, address, integer};
use std::collections::HashMap;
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
#[derive(Clone, Default)]
pub struct Indices(Vec<(usize, Rc<Sum>)>);

impl Indices {
    /// Further ones are forgotten, which keeps the time for a branch constant.
    const MOST: usize = 12;

    pub fn or(mut self, other: &Indices) -> Indices {
        self.0.retain(|index| other.0.contains(index));
        self
    }
}

#[derive(Default)]
struct Register {
    /// The instructions that write it, and those of them that have been taken so far.
    writes: usize,
    writes_so_far: usize,
    value: Value,
    /// The `Registers::run` in which it got `value`.
    run: usize,
}

pub struct Registers<'a> {
    places: HashMap<&'a str, usize>,
    pub indices: Indices,
    registers: Vec<Register>,
    params: HashMap<&'a str, usize>,
    is_kernel: bool,
    /// The present run, or the first of the runs that lead to it with no other way in.
    pub run: usize,
    pub is_in_loop: bool,
    unknowns: usize,
    /// `Sum::block_dependence` of every value that was used for more than exact arithmetic.
    pub block_dependence: u8,
    /// The largest value of the widest 32-bit type that an index on x is compared or widened as.
    pub max_index: Option<u32>,
}

impl<'a> Registers<'a> {
    pub fn new(instructions: &[Instruction<'a>], params: &[&'a str], is_kernel: bool) -> Registers<'a> {
        let (mut places, mut registers) = (HashMap::new(), Vec::new());
        for name in instructions.iter().flat_map(Instruction::written) {
            let index = *places.entry(name).or_insert(registers.len());
            registers.resize_with(places.len(), Register::default);
            registers[index].writes += 1;
        }
        let params = params.iter().copied().zip(0..).collect();
        Registers {
            places,
            indices: Indices::default(),
            registers,
            params,
            is_kernel,
            run: 0,
            is_in_loop: false,
            unknowns: 0,
            block_dependence: 0,
            max_index: None,
        }
    }

    /// Returns the register's index if it is written in other places too.
    pub fn set(&mut self, name: &str, value: Value) -> Option<usize> {
        let index = *self.places.get(name)?;
        let register = &mut self.registers[index];
        *register = Register { writes_so_far: register.writes_so_far + 1, value, run: self.run, ..*register };
        let is_shared = register.writes > 1;
        if is_shared {
            self.indices.0.retain(|&(other, _)| other != index);
            if let Value::Number(sum) = &register.value
                && sum.is_invariant()
                && has_block(sum)
                && self.indices.0.len() < Indices::MOST
            {
                self.indices.0.push((index, sum.clone()));
            }
            self.escape(&[name]);
        }
        is_shared.then_some(index)
    }

    fn get(&self, name: &str) -> Value {
        let Some(&index) = self.places.get(name) else {
            return built_in(name).map_or(Value::Unknown, Value::from);
        };
        if let Some((_, sum)) = self.indices.0.iter().find(|&&(other, _)| other == index) {
            return Value::Number(sum.clone());
        }
        let register = &self.registers[index];
        // Only a loop can bring a later write back here.
        let is_only_write = register.writes_so_far == 1 && (register.writes == 1 || !self.is_in_loop);
        match is_only_write || (register.run == self.run && register.writes_so_far > 0) {
            true => register.value.clone(),
            false => Sum::from(Factor::Carried { register: index, run: self.run }).into(),
        }
    }

    pub fn number(&mut self, operand: &[&str]) -> Rc<Sum> {
        if let Some(number) = integer(operand) {
            return Rc::new(number.into());
        } else if let &[name] = operand
            && let Value::Number(sum) = self.get(name)
        {
            return sum;
        }
        self.unknowns += 1;
        Rc::new(Factor::Unknown(self.unknowns).into())
    }

    pub fn test(&self, operand: &[&str]) -> Rc<Test> {
        match operand.last().map(|name| self.get(name)) {
            Some(Value::Test(test)) if operand.len() == 1 => test,
            Some(Value::Test(test)) => Rc::new(test.negated()),
            _ => Rc::default(),
        }
    }

    /// Notes that these registers are used in a way that is not followed.
    pub fn escape(&mut self, tokens: &[&str]) {
        for token in tokens {
            if let Value::Number(sum) = self.get(token) {
                self.block_dependence |= sum.block_dependence();
            }
        }
    }

    /// The value that an instruction gives to the `lane`th register that it writes.
    pub fn result(&mut self, instruction: &Instruction<'a>, lane: usize) -> Value {
        let operands = Vec::from_iter(instruction.operands().take(5));
        let mut words = instruction.op.rsplit('.');
        let (ty, before_type) = (words.next().unwrap_or_default(), words.next().unwrap_or_default());
        let is_single = matches!(operands.first(), Some([_]));
        if matches!(instruction.name(), "setp" | "cvt") && matches!(ty, "s32" | "u32") {
            for source in operands.iter().skip(1) {
                if matches!(
                    tile(&self.number(source)),
                    Some((0, launch_config_arch::check::Share::PerThread(_)))
                ) {
                    self.max_index =
                        self.max_index.max(Some(if ty == "s32" { u32::MAX / 2 } else { u32::MAX }));
                }
            }
        }
        let value = match (instruction.name(), operands.get(1..).unwrap_or_default()) {
            _ if instruction.guard.is_some() => None,
            ("ld", [source]) if instruction.has("param") => self.param(source, ty, lane),
            (name, sources) if ty == "pred" && is_single => self.logic(name, sources),
            ("setp", [left, right]) if is_single => self.comparison(before_type, ty, left, right),
            // Turning a pointer of one space into a generic one keeps the offset in it.
            ("mov" | "cvta", [source]) if is_single => bits(ty).map(|_| Value::Number(self.number(source))),
            ("cvt", [source])
                if instruction.op.len() == "cvt.u64.u32".len() && bits(before_type).is_some() =>
            {
                bits(ty).map(|_| Value::Number(self.number(source)))
            }
            (_, sources) if is_single && !instruction.has("sat") && !instruction.has("cc") => {
                self.arithmetic(instruction, ty, sources).map(Value::from)
            }
            _ => None,
        };
        let is_exact = matches!(
            instruction.name(),
            "mov" | "cvta" | "cvt" | "add" | "sub" | "mul" | "mad" | "shl" | "neg" | "not" | "or"
        );
        if lane == 0 && !(value.is_some() && is_exact && !instruction.has("hi")) {
            self.escape(
                instruction.tokens.get(operands.first().map_or(0, |first| first.len())..).unwrap_or_default(),
            );
        }
        value.unwrap_or_default()
    }

    fn param(&self, source: &[&str], ty: &str, lane: usize) -> Option<Value> {
        let ((name, start), bytes) =
            (address(source)?, ty.strip_prefix(['s', 'u', 'b'])?.parse::<u32>().ok()? / 8);
        let offset = start.checked_add(bytes.checked_mul(lane.try_into().ok()?)?)?;
        Some(Sum::from(Factor::Param { index: *self.params.get(name)?, offset, bytes }).into())
    }

    /// A negative constant stands for a large one where an instruction takes it as unsigned.
    fn typed(&mut self, operand: &[&str], ty: &str) -> Option<Rc<Sum>> {
        let (bits, value) = (bits(ty)?, self.number(operand));
        match value.number() {
            Some(number @ ..0) if ty.starts_with('u') => Some(Rc::new((number + (1 << bits)).into())),
            _ => Some(value),
        }
    }

    fn arithmetic(&mut self, instruction: &Instruction<'a>, ty: &str, sources: &[&[&str]]) -> Option<Sum> {
        let bits = bits(ty)?;
        let mut operand = |at: usize| {
            self.typed(sources.get(at)?, if matches!(instruction.name(), "mul" | "div") { ty } else { "s64" })
        };
        let (a, b, c) = (operand(0)?, operand(1), operand(2));
        let constant = b.as_ref().and_then(|b| b.number());
        let power = || Some(Sum::from(1 << constant.filter(|shift| (0..bits).contains(shift))?));
        match instruction.name() {
            "add" if b.as_ref()?.only_term() == Some((&[Factor::SignCorrection], 1)) && is_quotient(&a) => {
                Some(Sum::clone(&a))
            }
            "add" => a.plus(1, &*b?),
            "sub" => a.plus(-1, &*b?),
            "neg" => Sum::default().plus(-1, &a),
            "not" => Sum::from(-1).plus(-1, &a),
            "mul" if instruction.has("hi") => a.times(&*b?)?.over(&(1 << bits).into()),
            "mul" => a.times(&*b?),
            "mad" if !instruction.has("hi") => a.times(&*b?)?.plus(1, &*c?),
            "div" => a.over(&*b?),
            "shl" => a.times(&power()?),
            "shr" if constant == Some(bits - 1) || *a == Factor::SignCorrection.into() => {
                Some(Factor::SignCorrection.into())
            }
            "shr" => a.over(&power()?),
            "and" if constant == Some(u32::MAX.into()) => Some(Sum::clone(&a)),
            // Setting bits that are known to be clear adds them.
            "or" => {
                let low_bits = u32::try_from(constant?).ok()?.checked_add(1)?.checked_next_power_of_two()?;
                a.is_multiple_of(low_bits.into()).then(|| a.plus(constant?, &1.into()))?
            }
            _ => None,
        }
    }

    fn comparison(&mut self, relation: &str, ty: &str, left: &[&str], right: &[&str]) -> Option<Value> {
        let (left, right) = (self.typed(left, ty)?, self.typed(right, ty)?);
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
            let value = small.plus(-1, large).filter(|_| !(ty.starts_with('u') && has_block(large)))?;
            Some(Limits::of_negative(&value.plus(-slack, &1.into())?, self.is_kernel))
        };
        let limits = [below(&large, &small, 1), below(&small, &large, 0)].map(Option::unwrap_or_default);
        let test = Test { limits, counter: counter(&small, &large).or_else(|| counter(&large, &small)) };
        Some(Value::Test(Rc::new(if is_negated { test.negated() } else { test })))
    }

    fn logic(&self, name: &str, sources: &[&[&str]]) -> Option<Value> {
        let test = match (name, sources) {
            ("mov", [source]) => return Some(Value::Test(self.test(source))),
            ("not", [source]) => self.test(source).negated(),
            ("and", [left, right]) => self.test(left).and(&self.test(right)),
            ("or", [left, right]) => self.test(left).negated().and(&self.test(right).negated()).negated(),
            _ => return None,
        };
        Some(Value::Test(Rc::new(test)))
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

/// Splits `carried + rest` into the register and the rest.
pub fn carried(value: &Sum) -> Option<(usize, Sum)> {
    value.terms().find_map(|term| match term {
        (&[Factor::Carried { register, .. }], 1) => {
            Some((register, value.without(|factors, _| factors == term.0)))
        }
        _ => None,
    })
}

fn counter(count: &Sum, end: &Sum) -> Option<(usize, Sum)> {
    let (register, _) = carried(count)?;
    end.is_invariant().then(|| (register, end.clone()))
}

fn is_quotient(value: &Sum) -> bool {
    matches!(value.only_term(), Some(([Factor::Quotient(_)], 1)))
}

/// The width of an integer type that is wide enough for an index.
fn bits(ty: &str) -> Option<i128> {
    ty.strip_prefix(['s', 'u', 'b'])?.parse().ok().filter(|bits| [32, 64].contains(bits))
}

fn built_in(name: &str) -> Option<Sum> {
    let (variable, axis) = name.split_once('.')?;
    let factor = match variable {
        "%tid" => Factor::Thread,
        "%ctaid" => Factor::Block,
        "%ntid" => Factor::BlockDim,
        "%nctaid" => Factor::GridDim,
        _ => return None,
    };
    Some(factor(["x", "y", "z"].iter().position(|&known| known == axis)? as u8).into())
}
