//! Splits PTX into functions, and those into instructions. It takes any text: what it cannot make out gives no facts.

use crate::ptx::Tokens;
use launch_config_arch::Cc;

pub struct Module<'a> {
    pub cc: Option<Cc>,
    pub functions: Vec<Function<'a>>,
}

pub struct Function<'a> {
    pub name: &'a str,
    pub is_kernel: bool,
    pub params: Vec<&'a str>,
    /// The name under which it stores what it returns.
    pub result: Option<&'a str>,
    /// The text between its braces.
    body: &'a str,
}

impl<'a> Module<'a> {
    pub fn parse(text: &'a str) -> Module<'a> {
        let (mut tokens, mut module) = (Tokens(text), Module { cc: None, functions: Vec::new() });
        while let Some(token) = tokens.next() {
            match token {
                ".target" => module.cc = tokens.next().and_then(Cc::parse),
                ".entry" | ".func" => {
                    module.functions.extend(Function::parse(&mut tokens, token == ".entry"))
                }
                _ => {}
            }
        }
        module
    }
}

impl<'a> Function<'a> {
    /// What follows `.entry` or `.func`. `None` for a declaration without a body.
    fn parse(tokens: &mut Tokens<'a>, is_kernel: bool) -> Option<Function<'a>> {
        let mut function = Function { name: "", is_kernel, params: Vec::new(), result: None, body: "" };
        let mut is_in_list = false;
        loop {
            let before = tokens.0;
            match tokens.next()? {
                "{" => break,
                ";" => return None,
                // ptxas lets a prototype go without its `;`.
                ".entry" | ".func" | ".global" | ".const" if !is_in_list => {
                    tokens.0 = before;
                    return None;
                }
                ".pragma" => drop(tokens.find(|&token| token == ";")),
                sign @ ("(" | ")") => is_in_list = sign == "(",
                name if is_name(name) => match (function.name, is_in_list) {
                    ("", true) => function.result = Some(name),
                    ("", false) => function.name = name,
                    (_, true) => function.params.push(name),
                    (_, false) => {}
                },
                _ => {}
            }
        }
        let (start, mut depth) = (tokens.0, 1_usize);
        while depth > 0 {
            match tokens.next()? {
                "{" => depth += 1,
                "}" => depth -= 1,
                _ => {}
            }
        }
        Some(Function { body: &start[..start.len() - tokens.0.len()], ..function })
    }

    pub fn tokens(&self) -> Vec<&'a str> {
        Tokens(self.body).collect()
    }
}

pub fn is_name(token: &str) -> bool {
    token.starts_with(|c: char| c.is_ascii_alphabetic() || matches!(c, '_' | '$' | '%'))
}

pub struct Instruction<'a> {
    pub labels: Vec<&'a str>,
    /// The predicate after `@`, and the value with which the instruction runs.
    pub guard: Option<(&'a str, bool)>,
    /// Such as `setp.lt.s32`, up to the first `::`.
    pub op: &'a str,
    /// Whether it has `::cluster`, and so may reach the shared memory of another block.
    pub is_remote: bool,
    /// The tokens of the operands.
    pub tokens: &'a [&'a str],
}

/// The instructions of a body. A table of `.branchtargets` counts as one, and a `ret` is added at the end.
pub fn instructions<'a>(mut rest: &'a [&'a str]) -> Vec<Instruction<'a>> {
    let (mut instructions, mut labels, mut guard) = (Vec::new(), Vec::new(), None);
    loop {
        rest = match rest {
            [] => break,
            // A `.loc`, which `-lineinfo` adds, has no `;`.
            [".loc", _, _, _, rest @ ..]
            | [",", "function_name", _, "+", _, rest @ ..]
            | [",", "function_name", _, rest @ ..]
            | [",", "inlined_at", _, _, _, rest @ ..]
            | ["{" | "}" | ";", rest @ ..] => rest,
            [label, ":", rest @ ..] if rest.first() != Some(&":") => {
                labels.push(*label);
                rest
            }
            ["@", "!", predicate, after @ ..] | ["@", predicate, after @ ..] => {
                guard = Some((*predicate, rest[1] != "!"));
                after
            }
            [op, rest @ ..] => {
                let (mut tokens, rest) =
                    rest.split_at(rest.iter().position(|&token| token == ";").unwrap_or(rest.len()));
                let mut is_remote = false;
                while let [":", ":", qualifier, after @ ..] = tokens {
                    (is_remote, tokens) = (is_remote || qualifier.starts_with("cluster"), after);
                }
                if !op.starts_with('.') || *op == ".branchtargets" {
                    let (labels, guard) = (std::mem::take(&mut labels), guard.take());
                    instructions.push(Instruction { labels, guard, op, is_remote, tokens });
                }
                rest
            }
        };
    }
    instructions.push(Instruction { labels, guard: None, op: "ret", is_remote: false, tokens: &[] });
    instructions
}

impl<'a> Instruction<'a> {
    /// Such as `setp`.
    pub fn name(&self) -> &'a str {
        self.op.split_once('.').map_or(self.op, |(name, _)| name)
    }

    /// Whether `op` has this word between its dots.
    pub fn has(&self, word: &str) -> bool {
        self.op.split('.').any(|part| part == word)
    }

    /// The tokens of each operand.
    pub fn operands(&self) -> impl Iterator<Item = &'a [&'a str]> + use<'a> {
        let mut depth = 0_isize;
        self.tokens.split(move |&token| {
            depth +=
                isize::from(matches!(token, "(" | "[" | "{")) - isize::from(matches!(token, ")" | "]" | "}"));
            token == "," && depth == 0
        })
    }

    /// The registers that it writes.
    pub fn written(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        let first = self.operands().next().filter(|first| first.first() != Some(&"["));
        first.unwrap_or_default().iter().copied().filter(|token| is_name(token))
    }

    /// The function, the arguments and the result of a `call`.
    pub fn call(&self) -> Option<(&'a str, Vec<&'a str>, Option<&'a str>)> {
        let names =
            |tokens: &[&'a str]| Vec::from_iter(tokens.iter().copied().filter(|token| is_name(token)));
        let mut operands = self.operands().peekable();
        let result = operands.next_if(|first| first.first() == Some(&"(")).and_then(|list| names(list).pop());
        Some((operands.next()?.first()?, operands.next().map(names).unwrap_or_default(), result))
    }
}

/// A decimal or hexadecimal integer.
pub fn integer(tokens: &[&str]) -> Option<i128> {
    let (sign, digits) = match tokens {
        ["-", digits] => (-1, digits.trim_end_matches('U')),
        [digits] => (1, digits.trim_end_matches('U')),
        _ => return None,
    };
    let size = match digits.strip_prefix("0x") {
        Some(hex) => u64::from_str_radix(hex, 16).ok()?,
        // Other numbers that start with 0 are floats, octal or binary.
        None => digits.parse().ok().filter(|_| digits == "0" || !digits.starts_with('0'))?,
    };
    Some(sign * i128::from(size))
}

/// The name and the offset in `[name]` or `[name+8]`.
pub fn address<'a>(tokens: &[&'a str]) -> Option<(&'a str, u32)> {
    match *tokens {
        ["[", name, "]"] => Some((name, 0)),
        ["[", name, "+", offset, "]"] => Some((name, offset.parse().ok()?)),
        _ => None,
    }
}
