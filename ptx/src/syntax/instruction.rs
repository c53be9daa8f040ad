//! An instruction and its operands.

use super::opcode::Opcode;
use super::types::{Space, Type};

/// A register's number in its function. Two registers of one name in different scopes have different numbers.
pub type Register = u32;

/// One instruction of a function.
#[derive(Clone, Debug, PartialEq)]
pub struct Instruction<'a> {
    /// What it does.
    pub opcode: Opcode,
    /// Its name and its modifiers, such as `ld.shared::cta.v2.u32`.
    pub text: &'a str,
    /// The predicate after `@`, and the value with which the instruction runs.
    pub guard: Option<(Register, bool)>,
    /// Its operands, in order.
    pub operands: Vec<Operand<'a>>,
    /// The number of its source file and its line there. For inlined code, that is the line of the outermost call.
    pub line: Option<(u32, u32)>,
    /// For a load that was widened, a bit for each byte that is used: the `used_bytes_mask` of the `.pragma` before it.
    pub used_bytes: Option<u64>,
}

/// An operand, with its names resolved.
#[derive(Clone, Debug, PartialEq)]
pub enum Operand<'a> {
    /// A register that holds one value.
    Register(Register),
    /// `!p`.
    Not(Register),
    /// One of CUDA's built-in variables, with its axis from 0 to 2.
    Builtin(Builtin, u8),
    /// An integer, as the 64 bits that PTX gives it.
    Integer(i64),
    /// A float of any size. Each `f32` is exact as an `f64`, though a NaN may lose its bits.
    Float(f64),
    /// The address of one of `Body::variables`, by its index.
    Variable(usize),
    /// A name from outside the function: a variable, a function, or a special register such as `%laneid`. Also `_`.
    Symbol(&'a str),
    /// The instruction that a label stands before, by its index.
    Label(usize),
    /// `[base + offset]`. The base of any other form in brackets is `Other`.
    Address(Box<Operand<'a>>, i64),
    /// `{a, b}`, `(a, b)` or `p|q`; or the labels of a `brx`.
    List(Vec<Operand<'a>>),
    /// Any other form, with the names that it mentions. Its value is unknown.
    Other(Vec<Operand<'a>>),
}

/// `%tid`, `%ctaid`, `%ntid` and `%nctaid`, by their names in CUDA C++.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs, reason = "they are CUDA's own names")]
pub enum Builtin {
    ThreadIdx,
    BlockIdx,
    BlockDim,
    GridDim,
}

/// The parts of a `call`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Call<'a> {
    /// The function's symbol. `None` for a call through a pointer.
    pub callee: Option<&'a str>,
    /// What it is given: `.param` variables, registers or numbers.
    pub arguments: &'a [Operand<'a>],
    /// Where its results go.
    pub results: &'a [Operand<'a>],
}

impl<'a> Operand<'a> {
    /// The operands of a list, or else this one alone.
    pub fn elements(&self) -> &[Operand<'a>] {
        if let Operand::List(elements) = self { elements } else { std::slice::from_ref(self) }
    }

    /// Each name and number in it, however it is nested.
    pub fn leaves(&self) -> Vec<&Operand<'a>> {
        match self {
            Operand::Address(base, _) => base.leaves(),
            Operand::List(parts) | Operand::Other(parts) => parts.iter().flat_map(Operand::leaves).collect(),
            leaf => vec![leaf],
        }
    }
}

impl<'a> Instruction<'a> {
    /// Such as `setp`.
    pub fn name(&self) -> &'a str {
        self.text.split_once('.').map_or(self.text, |(name, _)| name)
    }

    /// The words after its name, without their dots.
    pub fn modifiers(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        self.text.split('.').skip(1)
    }

    /// Whether this is one of its modifiers.
    pub fn has(&self, modifier: &str) -> bool {
        self.modifiers().any(|own| own == modifier)
    }

    /// Whether each modifier is a type or one of these. Only then can a reader say that it models the instruction.
    pub fn has_only(&self, modifiers: &[&str]) -> bool {
        self.modifiers().all(|own| modifiers.contains(&own) || Type::parse(own).is_some())
    }

    /// Its types in order: a `cvt` has the result's, and then the operand's.
    pub fn types(&self) -> impl Iterator<Item = Type> + use<'a> {
        self.modifiers().filter_map(Type::parse)
    }

    /// The spaces that it names: none for a generic address, and for a copy the destination's first.
    pub fn spaces(&self) -> impl Iterator<Item = Space> + use<'a> {
        self.modifiers().filter_map(Space::parse)
    }

    /// The registers that it may write.
    pub fn written(&self) -> Vec<Register> {
        let has_result = match self.name() {
            "bar" | "barrier" => self.has("red"),
            "call" => matches!(self.operands.first(), Some(Operand::List(_))),
            name => !matches!(name, "brx" | "nanosleep"),
        };
        let first =
            self.operands.first().filter(|first| has_result && !matches!(first, Operand::Address(..)));
        let register = |leaf: &Operand<'_>| if let Operand::Register(it) = leaf { Some(*it) } else { None };
        first.map(Operand::leaves).into_iter().flatten().filter_map(register).collect()
    }

    /// `None` if it is no `call`.
    pub fn call(&self) -> Option<Call<'_>> {
        let (results, callee, rest) = match &self.operands[..] {
            _ if self.opcode != Opcode::Call => return None,
            [Operand::List(results), callee, rest @ ..] => (&results[..], callee, rest),
            all => (&[][..], all.first()?, all.get(1..)?),
        };
        let callee = if let Operand::Symbol(name) = callee { Some(*name) } else { None };
        let arguments = if let [Operand::List(arguments), ..] = rest { &arguments[..] } else { &[] };
        Some(Call { callee, arguments, results })
    }

    /// The instructions that it can branch to.
    pub fn targets(&self) -> impl Iterator<Item = usize> {
        let labels = self.operands.last().map_or(&[][..], Operand::elements);
        labels.iter().filter_map(|label| if let Operand::Label(at) = label { Some(*at) } else { None })
    }

    /// Whether the next instruction can follow it.
    pub fn falls_through(&self) -> bool {
        self.guard.is_some()
            || !matches!(self.opcode, Opcode::Bra | Opcode::Brx | Opcode::Ret | Opcode::Exit | Opcode::Trap)
    }
}
