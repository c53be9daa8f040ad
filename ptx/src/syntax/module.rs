//! The top level of a PTX file.

use super::body::Body;
use super::declaration::{Function, Variable};
use super::tokens::{Error, Tokens};
use super::types::Space;
use std::collections::HashMap;

/// The declarations of a PTX file, with its text.
#[derive(Clone, Debug, Default)]
pub struct Module {
    /// The first word after `.target`, such as `sm_90a`.
    pub target: Option<String>,
    /// The variables that are declared outside any function, in order.
    pub variables: Vec<Variable>,
    /// The functions that have code, in order.
    pub functions: Vec<Function>,
    /// The index of each function and variable in its list. The two share one space of names.
    indices: HashMap<String, usize>,
    files: HashMap<u32, String>,
    text: String,
}

impl Module {
    /// Whether the text starts as PTX must.
    pub fn is_ptx(text: &str) -> bool {
        Tokens(text).next() == Some(".version")
    }

    /// Reads the declarations. The time is that of one quick pass over the text.
    pub fn parse(text: impl Into<String>) -> Result<Module, Error> {
        let (text, mut module) = (text.into(), Module::default());
        if !Module::is_ptx(&text) {
            return Err(Error("it does not start with `.version`, as PTX does".into()));
        }
        let (mut tokens, mut previous) = (Tokens(&text), "");
        while let Some(token) = tokens.next() {
            match token {
                ".target" => module.target = Some(tokens.expect()?.into()),
                ".address_size" if tokens.number()? != 64 => {
                    return Err(Error("its addresses are not of 64 bits".into()));
                }
                ".file" => _ = module.files.insert(tokens.number()?, unescaped(tokens.expect()?)),
                ".entry" | ".func" => {
                    module.functions.extend(Function::parse(&mut tokens, token == ".entry", text.len())?)
                }
                // Text in another language stands between these two.
                ".source_begin" => tokens.0 = tokens.0.split_once(".source_end").map_or("", |(_, rest)| rest),
                // A table of debug information, or an initialiser.
                "{" if previous == "=" || previous.starts_with(".debug") => tokens.skip_braces()?,
                _ => {
                    if let Some(space) = token.strip_prefix('.').and_then(Space::parse) {
                        module.variables.extend(Variable::parse_all(
                            &mut tokens,
                            space,
                            previous == ".extern",
                        )?);
                    }
                }
            }
            previous = token;
        }
        let functions = module.functions.iter().map(|function| function.name.clone()).zip(0..);
        let indices = module.variables.iter().map(|it| it.name.clone()).zip(0..).chain(functions).collect();
        Ok(Module { indices, text, ..module })
    }

    /// The function with this symbol, if its code is here.
    pub fn function(&self, name: &str) -> Option<&Function> {
        self.functions.get(*self.indices.get(name)?).filter(|function| function.name == name)
    }

    /// The variable with this name that is declared outside any function.
    pub fn variable(&self, name: &str) -> Option<&Variable> {
        self.variables.get(*self.indices.get(name)?).filter(|variable| variable.name == name)
    }

    /// The path of the source file that `Instruction::line` knows by this number.
    pub fn file(&self, number: u32) -> Option<&str> {
        self.files.get(&number).map(String::as_str)
    }

    /// Parses the code of one of this module's functions.
    pub fn body<'a>(&'a self, function: &'a Function) -> Result<Body<'a>, Error> {
        Body::parse(function, self.text.get(function.body.clone()).unwrap_or_default())
    }
}

/// The text of a string. nvcc writes each byte that is not ASCII in octal, as `\303`.
fn unescaped(string: &str) -> String {
    let (mut rest, mut bytes) = (string.trim_matches('"').as_bytes(), Vec::new());
    loop {
        let byte;
        (byte, rest) = match *rest {
            [b'\\', a @ b'0'..=b'3', b @ b'0'..=b'7', c @ b'0'..=b'7', ref after @ ..] => {
                ((a & 7) << 6 | (b & 7) << 3 | c & 7, after)
            }
            [b'\\', byte @ b'\\', ref after @ ..] | [byte, ref after @ ..] => (byte, after),
            [] => return String::from_utf8_lossy(&bytes).into_owned(),
        };
        bytes.push(byte);
    }
}
