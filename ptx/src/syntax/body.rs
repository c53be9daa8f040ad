//! Parses the code of one function, and resolves its names scope by scope.

use super::declaration::{Function, Variable};
use super::flow::Flow;
use super::instruction::{Builtin, Instruction, Operand, Register};
use super::opcode::Opcode;
use super::tokens::{Error, Tokens, integer, is_name};
use super::types::Space;
use std::collections::{HashMap, HashSet};

/// Scopes that nest deeper are refused, so that looking up a name takes a bounded time.
const MAX_SCOPE_DEPTH: usize = 64;
/// Many branches can share one table of labels, so their targets need a limit of their own.
const MAX_TARGETS: usize = 500_000;

/// The code of one function.
#[derive(Clone, Debug, Default)]
pub struct Body<'a> {
    /// The last is always a `ret`, which the parser adds.
    pub instructions: Vec<Instruction<'a>>,
    /// The function's parameters, then its results, and then each variable that it declares.
    pub variables: Vec<Variable>,
    /// What stands for each parameter, and then for each result: a `Variable`, or for `.reg` a `Register`.
    pub passed: Vec<Operand<'a>>,
    /// How many registers it uses. They are numbered from 0.
    pub registers: u32,
    /// Those of them that are declared `.pred`.
    pub predicates: HashSet<Register>,
}

#[derive(Clone)]
enum Meaning<'a> {
    Variable(usize),
    /// A declaration of registers, by its number. `%r<8>` has a count.
    Registers {
        id: usize,
        count: Option<u32>,
        is_vector: bool,
        is_predicate: bool,
    },
    Label(usize),
    /// The labels after `.branchtargets`.
    Targets(Vec<&'a str>),
}

#[derive(Default)]
struct Parser<'a> {
    body: Body<'a>,
    /// For each scope, the one around it. The function's own is 0.
    outer: Vec<Option<usize>>,
    /// What each name means in the scope that declares it. `%r<8>` is known as `%r` with `true`.
    names: HashMap<(usize, &'a str, bool), Meaning<'a>>,
    registers: HashMap<(usize, u32), Register>,
    /// The outermost line of each place that a `.loc` has named.
    lines: HashMap<[u32; 3], (u32, u32)>,
    /// The branches and their scopes. A label may come after its use, so they are resolved last.
    branches: Vec<(usize, usize)>,
}

impl<'a> Body<'a> {
    pub(super) fn parse(function: &'a Function, text: &'a str) -> Result<Body<'a>, Error> {
        let mut parser = Parser { outer: vec![None], ..Parser::default() };
        for (id, param) in function.params.iter().chain(&function.results).enumerate() {
            let in_register = Meaning::Registers { id, count: None, is_vector: false, is_predicate: false };
            let meaning = if param.space == Space::Reg { in_register } else { Meaning::Variable(id) };
            parser.names.insert((0, &param.name, false), meaning);
            parser.body.variables.push(param.clone());
            let passed = parser.name(&param.name, 0);
            parser.body.passed.push(passed);
        }
        parser.statements(Tokens(text))?;
        // Every path ends in a `ret`, and so a label can stand at the very end.
        parser.statements(Tokens("ret; }"))?;
        let mut targets = 0;
        for (at, scope) in std::mem::take(&mut parser.branches) {
            let target = parser.body.instructions[at].operands.pop().and_then(|it| parser.target(&it, scope));
            let target =
                target.ok_or_else(|| Error(format!("a branch of `{}` has no label", function.name)))?;
            targets += target.elements().len();
            if targets > MAX_TARGETS {
                return Err(Error(format!("its branches have over {MAX_TARGETS} targets")));
            }
            parser.body.instructions[at].operands.push(target);
        }
        Ok(Body { registers: parser.registers.len() as u32, ..parser.body })
    }

    /// Its control-flow graph. The error is for loops that nest too deep, or one that has two ways in.
    pub fn flow(&self) -> Result<Flow, Error> {
        let onward = |(at, it): (usize, &Instruction<'_>)| {
            it.targets().chain(it.falls_through().then_some(at + 1)).collect()
        };
        Flow::new(&Vec::from_iter(self.instructions.iter().enumerate().map(onward)))
    }
}

impl<'a> Parser<'a> {
    fn statements(&mut self, mut tokens: Tokens<'a>) -> Result<(), Error> {
        let (mut scopes, mut guard, mut line, mut label) = (vec![0], None, None, "");
        let mut used_bytes = None;
        while let Some(&scope) = scopes.last() {
            match tokens.expect()? {
                "{" if scopes.len() == MAX_SCOPE_DEPTH => {
                    return Err(Error("its scopes nest too deep".into()));
                }
                "{" => {
                    scopes.push(self.outer.len());
                    self.outer.push(Some(scope));
                }
                "}" => _ = scopes.pop(),
                ";" => {}
                "@" => {
                    let (value, name) = (!tokens.eat("!"), tokens.expect()?);
                    let Operand::Register(predicate) = self.name(name, scope) else {
                        return Err(Error(format!("`{name}` stands where a predicate should")));
                    };
                    guard = Some((predicate, value));
                }
                ".loc" => line = Some(self.line(&mut tokens)?).filter(|&(_, line)| line != 0),
                ".loc_intermediate" => _ = place(&mut tokens)?,
                ".pragma" => {
                    let mask =
                        |text: &str| integer(text.trim_matches('"').strip_prefix("used_bytes_mask")?.trim());
                    used_bytes = statement(&mut tokens)?.into_iter().find_map(mask).or(used_bytes);
                }
                ".callprototype" | ".calltargets" => tokens.skip_through(";")?,
                ".branchtargets" => {
                    let labels = statement(&mut tokens)?.into_iter().filter(|token| is_name(token));
                    self.names.insert((scope, label, false), Meaning::Targets(labels.collect()));
                }
                first if first.starts_with(".reg") => self.declare_registers(first, &mut tokens, scope)?,
                first if first.starts_with('.') && self.declare(first, &mut tokens, scope)? => {}
                name if tokens.eat(":") => {
                    label = name;
                    self.names.insert((scope, name, false), Meaning::Label(self.body.instructions.len()));
                }
                text => {
                    let opcode = Opcode::parse(text.split('.').next().unwrap_or_default());
                    let operands = self.operands(&statement(&mut tokens)?, scope, true);
                    if matches!(opcode, Opcode::Bra | Opcode::Brx) {
                        self.branches.push((self.body.instructions.len(), scope));
                    }
                    self.body.instructions.push(Instruction {
                        opcode,
                        text,
                        guard: guard.take(),
                        operands,
                        line,
                        used_bytes: used_bytes.take(),
                    });
                }
            }
        }
        Ok(())
    }

    /// What follows `.loc`, which has no `;`.
    fn line(&mut self, tokens: &mut Tokens<'a>) -> Result<(u32, u32), Error> {
        let own = place(tokens)?;
        let mut line = (own[0], own[1]);
        while tokens.eat(",") {
            if tokens.expect()? == "inlined_at" {
                let caller = place(tokens)?;
                line = self.lines.get(&caller).copied().unwrap_or((caller[0], caller[1]));
            } else if tokens.next().is_some() && tokens.eat("+") {
                tokens.number()?;
            }
        }
        self.lines.insert(own, line);
        Ok(line)
    }

    fn declare_registers(&mut self, first: &str, tokens: &mut Tokens<'a>, scope: usize) -> Result<(), Error> {
        let words = statement(tokens)?;
        let [is_vector, is_predicate] =
            [".v", ".pred"].map(|it| words.iter().chain([&first]).any(|word| word.contains(it)));
        for (at, name) in words.iter().enumerate().filter(|(_, word)| is_name(word)) {
            let count =
                if let [_, "<", count, ..] = words[at..] { Some(Tokens(count).number()?) } else { None };
            let id = self.body.passed.len() + self.names.len();
            self.names.insert(
                (scope, name, count.is_some()),
                Meaning::Registers { id, count, is_vector, is_predicate },
            );
        }
        Ok(())
    }

    /// Whether `first` starts a declaration of variables, which this then reads.
    fn declare(&mut self, first: &str, tokens: &mut Tokens<'a>, scope: usize) -> Result<bool, Error> {
        let is_extern = first == ".extern";
        let space = if is_extern { tokens.expect()? } else { first };
        let Some(space) = space.strip_prefix('.').and_then(Space::parse) else { return Ok(false) };
        let names = statement(&mut { *tokens })?.into_iter().filter(|word| is_name(word));
        for (name, variable) in names.zip(Variable::parse_all(tokens, space, is_extern)?) {
            self.names.insert((scope, name, false), Meaning::Variable(self.body.variables.len()));
            self.body.variables.push(variable);
        }
        tokens.skip_through(";").map(|()| true)
    }

    /// The operands between commas. PTX has no list inside a list.
    fn operands(&mut self, tokens: &[&'a str], scope: usize, allows_lists: bool) -> Vec<Operand<'a>> {
        let mut depth = 0_isize;
        let parts = tokens.split(|&token| {
            depth +=
                isize::from(matches!(token, "(" | "[" | "{")) - isize::from(matches!(token, ")" | "]" | "}"));
            token == "," && depth == 0
        });
        let operand = |part: &[&'a str]| match *part {
            ["{", ref inner @ .., "}"] | ["(", ref inner @ .., ")"] if allows_lists => {
                Operand::List(self.operands(inner, scope, false))
            }
            [first, "|", second] if is_name(first) => {
                Operand::List(vec![self.name(first, scope), self.name(second, scope)])
            }
            ["[", base, "+", ref offset @ .., "]"] if number(offset).is_some() => {
                Operand::Address(self.value(&[base], scope).into(), number(offset).unwrap_or_default())
            }
            ["[", ref base @ .., "]"] | ["[", ref base @ ..] => {
                Operand::Address(self.value(base, scope).into(), 0)
            }
            _ => self.value(part, scope),
        };
        parts.filter(|part| !part.is_empty()).map(operand).collect()
    }

    fn value(&mut self, tokens: &[&'a str], scope: usize) -> Operand<'a> {
        let constant = number(tokens).map(Operand::Integer).or_else(|| float(tokens).map(Operand::Float));
        constant.unwrap_or_else(|| {
            let names = tokens.iter().filter(|token| is_name(token));
            let mut names = Vec::from_iter(names.map(|name| self.name(name, scope)));
            match (tokens, &names[..]) {
                ([_], [_]) => names.remove(0),
                (["!", _], &[Operand::Register(predicate)]) => Operand::Not(predicate),
                _ => Operand::Other(names),
            }
        })
    }

    fn name(&mut self, token: &'a str, scope: usize) -> Operand<'a> {
        let (name, part) = token.split_once('.').unwrap_or((token, ""));
        let stem = name.trim_end_matches(|last: char| last.is_ascii_digit());
        let index = name[stem.len()..].parse().unwrap_or(u32::MAX);
        let in_scope = |scope| match self.names.get(&(scope, stem, true)) {
            Some(meaning @ &Meaning::Registers { count, .. }) if Some(index) < count => {
                Some((meaning.clone(), index))
            }
            _ => Some((self.names.get(&(scope, name, false))?.clone(), 0)),
        };
        let found = self.scopes(scope).find_map(in_scope);
        match found {
            Some((Meaning::Variable(index), _)) => Operand::Variable(index),
            Some((Meaning::Registers { id, is_vector, is_predicate, .. }, index)) => {
                let next = self.registers.len() as Register;
                let register = *self.registers.entry((id, index)).or_insert(next);
                self.body.predicates.extend(is_predicate.then_some(register));
                let register = Operand::Register(register);
                if is_vector || !part.is_empty() { Operand::Other(vec![register]) } else { register }
            }
            _ => builtin(name, part).unwrap_or(Operand::Symbol(token)),
        }
    }

    /// From this scope outwards.
    fn scopes(&self, scope: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(scope), |&inner| self.outer[inner])
    }

    fn target(&self, operand: &Operand<'a>, scope: usize) -> Option<Operand<'a>> {
        let find = |name| self.scopes(scope).find_map(|scope| self.names.get(&(scope, name, false)));
        let label =
            |name| if let Meaning::Label(at) = find(name)? { Some(Operand::Label(*at)) } else { None };
        let Operand::Symbol(name) = *operand else { return None };
        match find(name)? {
            Meaning::Targets(names) => {
                names.iter().map(|name| label(name)).collect::<Option<_>>().map(Operand::List)
            }
            _ => label(name),
        }
    }
}

/// The tokens up to the next `;`.
fn statement<'a>(tokens: &mut Tokens<'a>) -> Result<Vec<&'a str>, Error> {
    std::iter::repeat_with(|| tokens.expect()).take_while(|token| *token != Ok(";")).collect()
}

/// A file, a line and a column.
fn place(tokens: &mut Tokens<'_>) -> Result<[u32; 3], Error> {
    Ok([tokens.number()?, tokens.number()?, tokens.number()?])
}

fn builtin(name: &str, axis: &str) -> Option<Operand<'static>> {
    let builtin = match name {
        "%tid" => Builtin::ThreadIdx,
        "%ctaid" => Builtin::BlockIdx,
        "%ntid" => Builtin::BlockDim,
        "%nctaid" => Builtin::GridDim,
        _ => return None,
    };
    Some(Operand::Builtin(builtin, ["x", "y", "z"].iter().position(|&own| own == axis)? as u8))
}

fn number(tokens: &[&str]) -> Option<i64> {
    match *tokens {
        ["WARP_SZ"] => Some(32),
        [digits] => Some(integer(digits)? as i64),
        ["-", digits] => Some((integer(digits)? as i64).wrapping_neg()),
        _ => None,
    }
}

fn float(tokens: &[&str]) -> Option<f64> {
    let (sign, token) = if let ["-", token] = *tokens { (-1.0, token) } else { (1.0, *tokens.first()?) };
    let size = match token.split_at_checked(2)? {
        _ if tokens.len() > 1 && sign > 0.0 => return None,
        ("0f" | "0F", bits) => f32::from_bits(u32::from_str_radix(bits, 16).ok()?).into(),
        ("0d" | "0D", bits) => f64::from_bits(u64::from_str_radix(bits, 16).ok()?),
        _ => token.parse().ok().filter(|_| token.contains('.'))?,
    };
    Some(sign * size)
}
