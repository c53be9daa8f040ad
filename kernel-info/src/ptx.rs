//! PTX: the declarations that bear on a launch. The grammar is in NVIDIA's PTX ISA manual.

use crate::kernel::threads_of;
use crate::{Error, Kernel};
use launch_config_arch::Cc;
use launch_config_arch::check::Compiled;
use std::collections::{HashMap, HashSet};
use std::fmt::Display;
use std::iter::Peekable;

/// The registers in which a cooperative launch passes the address of the grid's barrier.
const GRID_BARRIER: [&str; 2] = ["%envreg1", "%envreg2"];
/// What a declaration at the top level starts with.
const DECLARATIONS: [&str; 11] = [
    ".visible", ".extern", ".weak", ".common", ".entry", ".func", ".global", ".const", ".shared", ".file",
    ".section",
];

pub(crate) fn is_ptx(text: &str) -> bool {
    Tokens(text).next() == Some(".version")
}

pub(crate) fn read(text: &str) -> Result<(Cc, Vec<Kernel>), Error> {
    let mut parser = Parser { tokens: Tokens(text).peekable() };
    let (mut cc, mut is_extern) = (None, false);
    let mut module = Module::default();
    let mut entries = Vec::new();
    while let Some(token) = parser.tokens.next() {
        match token {
            ".target" => cc = Cc::parse(parser.next()?),
            ".shared" if is_extern => module.extern_shared.extend(parser.dynamic_arrays()?),
            ".shared" => module.shared.extend(parser.variables()?),
            ".func" | ".entry" => {
                if let Some((kernel, body)) = parser.function(is_extern)? {
                    module.functions.insert(body.name, body);
                    entries.extend((token == ".entry").then_some(kernel));
                }
            }
            _ => {}
        }
        is_extern = token == ".extern";
    }
    let cc = cc.ok_or_else(|| damaged("it has no `.target` with a capability"))?;
    // A kernel surely never waits only if the instruction is nowhere, and nothing is linked in.
    let may_wait = cc.major() < 9 || text.contains("griddepcontrol.wait") || text.contains(".extern .func");
    let finish = |kernel: Kernel| {
        module.finish(Kernel {
            figures: Compiled { waits: (!may_wait).then_some(false), ..kernel.figures },
            ..kernel
        })
    };
    Ok((cc, entries.into_iter().map(finish).collect::<Result<_, Error>>()?))
}

struct Variable<'a> {
    name: &'a str,
    bytes: u32,
    align: u32,
}

struct Body<'a> {
    name: &'a str,
    shared: Vec<Variable<'a>>,
    extern_shared: Vec<&'a str>,
    mentions: HashSet<&'a str>,
}

#[derive(Default)]
struct Module<'a> {
    shared: Vec<Variable<'a>>,
    extern_shared: HashSet<&'a str>,
    functions: HashMap<&'a str, Body<'a>>,
}

impl Module<'_> {
    /// Adds what follows from the names that a kernel, or anything that it calls, mentions.
    fn finish(&self, kernel: Kernel) -> Result<Kernel, Error> {
        let name = kernel.name.as_str();
        let (mut reached, mut seen) = (Vec::from_iter(self.functions.get(name)), HashSet::from([name]));
        let mut next = 0;
        while let Some(&body) = reached.get(next) {
            let new = body.mentions.iter().filter(|name| seen.insert(name));
            reached.extend(new.filter_map(|name| self.functions.get(name)));
            next += 1;
        }
        reached.sort_by_key(|body| body.name);
        let own = reached.iter().flat_map(|body| &body.shared);
        let mut used = self.shared.iter().chain(own).filter(|variable| seen.contains(variable.name));
        let static_smem = used
            .try_fold(0u32, |end, variable| {
                end.checked_next_multiple_of(variable.align)?.checked_add(variable.bytes)
            })
            .ok_or_else(|| damaged(format_args!("the shared memory of `{name}` is too large")))?;
        let has_extern_smem = seen.iter().any(|name| self.extern_shared.contains(name))
            || reached.iter().flat_map(|body| &body.extern_shared).any(|name| seen.contains(name));
        let syncs_grid = GRID_BARRIER.iter().all(|register| seen.contains(register));
        Ok(Kernel {
            figures: Compiled { static_smem, has_extern_smem, syncs_grid, ..kernel.figures },
            ..kernel
        })
    }
}

struct Parser<'a> {
    tokens: Peekable<Tokens<'a>>,
}

impl<'a> Parser<'a> {
    fn next(&mut self) -> Result<&'a str, Error> {
        self.tokens.next().ok_or_else(|| damaged("it ends inside a declaration or a function"))
    }

    fn eat(&mut self, token: &str) -> bool {
        self.tokens.next_if_eq(&token).is_some()
    }

    fn number(&mut self) -> Result<u32, Error> {
        let token = self.next()?;
        let number =
            token.strip_prefix("0x").map_or_else(|| token.parse(), |hex| u32::from_str_radix(hex, 16));
        number.map_err(|_| damaged(format_args!("`{token}` stands where a number should")))
    }

    fn dims(&mut self) -> Result<[u32; 3], Error> {
        let mut dims = [self.number()?, 1, 1];
        for size in &mut dims[1..] {
            if self.eat(",") {
                *size = self.number()?;
            }
        }
        Ok(dims)
    }

    /// The size and alignment in something like `.align 16 .v4 .f32`.
    fn element(&mut self) -> Result<(u32, u32), Error> {
        let (mut bytes, mut lanes, mut align) = (8, 1, None);
        while let Some(token) = self.tokens.next_if(|token| token.starts_with('.')) {
            // The parts can be joined, as in `.ptr.global.align`.
            for word in token.split('.') {
                match word {
                    "align" => align = Some(self.number()?),
                    "b8" | "u8" | "s8" => bytes = 1,
                    "b16" | "u16" | "s16" | "f16" | "bf16" => bytes = 2,
                    "b32" | "u32" | "s32" | "f32" | "f16x2" | "bf16x2" => bytes = 4,
                    "b128" => bytes = 16,
                    "v2" => lanes = 2,
                    "v4" => lanes = 4,
                    "v8" => lanes = 8,
                    _ => {}
                }
            }
        }
        Ok((bytes * lanes, align.unwrap_or(bytes * lanes).max(1)))
    }

    fn variable(&mut self, (mut bytes, align): (u32, u32)) -> Result<Variable<'a>, Error> {
        let name = self.next()?;
        while self.eat("[") {
            let len = if self.tokens.peek() == Some(&"]") { 0 } else { self.number()? };
            bytes = bytes.checked_mul(len).ok_or_else(|| damaged(format_args!("`{name}` is too large")))?;
            self.next()?;
        }
        Ok(Variable { name, bytes, align })
    }

    fn variables(&mut self) -> Result<Vec<Variable<'a>>, Error> {
        let element = self.element()?;
        let mut variables = vec![self.variable(element)?];
        while self.eat(",") {
            variables.push(self.variable(element)?);
        }
        Ok(variables)
    }

    /// The `.extern .shared` arrays that have no size, and so get the launch's bytes. One with a size is defined
    /// in another file.
    fn dynamic_arrays(&mut self) -> Result<impl Iterator<Item = &'a str> + use<'a>, Error> {
        Ok(self.variables()?.into_iter().filter(|array| array.bytes == 0).map(|array| array.name))
    }

    fn param_sizes(&mut self) -> Result<Vec<u32>, Error> {
        let mut sizes = Vec::new();
        if self.eat("(") {
            while !self.eat(")") {
                let element = self.element()?;
                sizes.push(self.variable(element)?.bytes);
                self.eat(",");
            }
        }
        Ok(sizes)
    }

    /// What follows `.entry` or `.func`. `None` for a declaration without a body.
    fn function(&mut self, is_extern: bool) -> Result<Option<(Kernel, Body<'a>)>, Error> {
        if self.eat(".attribute") {
            // Its arguments nest once, as in `.attribute(.unified(0xAB, 0xCD))`.
            while self.next()? != ")" {}
            self.eat(")");
        }
        let _result = self.param_sizes()?;
        let name = self.next()?;
        let mut kernel =
            Kernel { param_sizes: Some(self.param_sizes()?), ..Kernel::new(name, Compiled::EMPTY) };
        loop {
            // ptxas lets a prototype go without its `;`.
            if self.tokens.peek().map_or(is_extern, |token| DECLARATIONS.contains(token)) {
                return Ok(None);
            }
            match self.next()? {
                ".maxntid" => kernel.figures.max_threads = Some(threads_of(self.dims()?)),
                ".reqntid" => kernel.figures.required_block = Some(self.dims()?),
                ".reqnctapercluster" => kernel.figures.required_cluster = Some(self.dims()?),
                ".explicitcluster" => kernel.figures.needs_cluster = true,
                ".maxclusterrank" => kernel.figures.max_cluster = Some(self.number()?),
                ".blocksareclusters" => kernel.figures.counts_clusters = true,
                ".pragma" => while self.next()? != ";" {},
                ";" => return Ok(None),
                "{" => return Ok(Some((kernel, self.body(name)?))),
                _ => {}
            }
        }
    }

    fn body(&mut self, name: &'a str) -> Result<Body<'a>, Error> {
        let mut body = Body { name, shared: Vec::new(), extern_shared: Vec::new(), mentions: HashSet::new() };
        let (mut depth, mut previous) = (1usize, "");
        while depth > 0 {
            let token = self.next()?;
            match token {
                "{" => depth += 1,
                "}" => depth -= 1,
                ".shared" if previous == ".extern" => body.extern_shared.extend(self.dynamic_arrays()?),
                ".shared" => body.shared.extend(self.variables()?),
                _ if GRID_BARRIER.contains(&token)
                    || (token.starts_with(|c: char| c.is_alphabetic() || c == '_' || c == '$')
                        && !token.contains('.')) =>
                {
                    body.mentions.insert(token);
                }
                _ => {}
            }
            previous = token;
        }
        Ok(body)
    }
}

/// Words, strings and single signs, without comments.
pub(crate) struct Tokens<'a>(pub(crate) &'a str);

impl<'a> Iterator for Tokens<'a> {
    type Item = &'a str;

    fn next(&mut self) -> Option<&'a str> {
        let is_word = |byte: u8| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$' | b'%' | b'.');
        loop {
            let text = self.0.trim_start();
            let through =
                |from: usize, end: &[char]| text[from..].find(end).map_or(text.len(), |at| from + at + 1);
            let (len, is_comment) = match text.as_bytes() {
                [] => return None,
                [b'/', b'/', ..] => (through(2, &['\n', '\r']), true),
                [b'/', b'*', ..] => (text[2..].find("*/").map_or(text.len(), |at| at + 4), true),
                [b'"', ..] => (through(1, &['"']), false),
                [first, ..] if is_word(*first) => {
                    (text.bytes().position(|byte| !is_word(byte)).unwrap_or(text.len()), false)
                }
                _ => (text.chars().next()?.len_utf8(), false),
            };
            let token;
            (token, self.0) = text.split_at(len);
            if !is_comment {
                return Some(token);
            }
        }
    }
}

fn damaged(detail: impl Display) -> Error {
    Error::damaged("PTX", detail)
}
