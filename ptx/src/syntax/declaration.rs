//! The declarations of variables and functions.

use super::tokens::{Error, Tokens};
use super::types::{Space, Type};
use std::ops::Range;

/// What a declaration at the top level starts with.
const STARTS: &str = ".visible .extern .weak .common .entry .func .global .const .shared .file .section";

/// A variable or a parameter.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Variable {
    /// Its name in the PTX.
    pub name: String,
    /// Where it lives.
    pub space: Space,
    /// Its type, or that of its elements.
    pub ty: Type,
    /// Its size, which is 0 for an array whose length is not written.
    pub bytes: u64,
    /// What its address is a multiple of.
    pub align: u32,
    /// Whether it is declared `.extern`.
    pub is_extern: bool,
}

impl Variable {
    /// Whether it is an `extern __shared__` array, which gets the launch's bytes. An `.extern` array with a size is
    /// defined in another file.
    pub fn is_dynamic_shared(&self) -> bool {
        self.space == Space::Shared && self.is_extern && self.bytes == 0
    }

    /// The name in the source of a variable with this symbol: `tile` for `_ZZ6reducePfE4tile`.
    pub fn source_name(symbol: &str) -> &str {
        let start = symbol.strip_prefix("_Z").map_or(symbol.len(), |_| 2);
        // A mangled name is its length and its letters. Only an `E`, or a number for a second variable, follows the last.
        let name_at = |at: usize| {
            let rest = symbol.get(at..)?.trim_start_matches(|it: char| it.is_ascii_digit());
            let (name, after) = rest.split_at_checked(symbol[at..symbol.len() - rest.len()].parse().ok()?)?;
            let is_last = after == "E"
                || after.trim_start_matches('_').bytes().all(|it| it.is_ascii_digit() || it == b'_');
            (is_last && !name.is_empty() && (after.is_empty() || after.starts_with(['E', '_'])))
                .then_some(name)
        };
        (start..symbol.len()).find_map(name_at).unwrap_or(symbol)
    }

    /// What follows the space, such as `.align 16 .v4 .f32 a[4], b`. It stops before an initialiser or a `;`.
    pub(super) fn parse_all(
        tokens: &mut Tokens<'_>,
        space: Space,
        is_extern: bool,
    ) -> Result<Vec<Self>, Error> {
        let element = Variable { is_extern, ..Variable::element(tokens, space)? };
        let mut variables = vec![element.named(tokens)?];
        while tokens.eat(",") {
            variables.push(element.named(tokens)?);
        }
        Ok(variables)
    }

    /// A variable with no name yet, from the words before the name.
    fn element(tokens: &mut Tokens<'_>, space: Space) -> Result<Variable, Error> {
        // The handle of a texture or a surface has 8 bytes.
        let (mut ty, mut lanes, mut align, mut is_pointer) = (Type::Unsigned(64), 1, None, false);
        while tokens.peek().is_some_and(|token| token.starts_with('.')) {
            // The words can be joined, as in `.ptr.global.align`.
            for word in tokens.expect()?.split('.') {
                match word {
                    "ptr" => is_pointer = true,
                    // After `.ptr`, the alignment is that of what it points to.
                    "align" => align = Some(tokens.number()?).filter(|_| !is_pointer).or(align),
                    "attribute" => skip_parentheses(tokens)?,
                    "v2" => lanes = 2,
                    "v4" => lanes = 4,
                    "v8" => lanes = 8,
                    _ => ty = Type::parse(word).unwrap_or(ty),
                }
            }
        }
        let bytes = ty.bytes() * lanes;
        let align = align.unwrap_or(bytes).max(1);
        Ok(Variable { name: String::new(), space, ty, bytes: bytes.into(), align, is_extern: false })
    }

    fn named(&self, tokens: &mut Tokens<'_>) -> Result<Variable, Error> {
        let (name, mut bytes) = (tokens.expect()?, self.bytes);
        while tokens.eat("[") {
            let len = if tokens.peek() == Some("]") { 0 } else { tokens.number()? };
            bytes = bytes.checked_mul(len.into()).ok_or_else(|| Error(format!("`{name}` is too large")))?;
            if !tokens.eat("]") {
                return Err(Error(format!("the length of `{name}` is not a plain number")));
            }
        }
        Ok(Variable { name: name.into(), bytes, ..*self })
    }
}

/// A kernel or a device function, without its code.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Function {
    /// Its symbol.
    pub name: String,
    /// Whether it is an `.entry`, and not a `.func`.
    pub is_kernel: bool,
    /// Its parameters.
    pub params: Vec<Variable>,
    /// What it returns.
    pub results: Vec<Variable>,
    /// Such as `.maxntid`, each with its numbers.
    directives: Vec<(String, Vec<u32>)>,
    /// Where its code is in the module's text, with the closing brace.
    pub(super) body: Range<usize>,
}

impl Function {
    /// The numbers after a directive such as `.maxntid`, if the function has that directive.
    pub fn directive(&self, name: &str) -> Option<&[u32]> {
        self.directives.iter().find(|(own, _)| own == name).map(|(_, numbers)| &numbers[..])
    }

    /// What follows `.entry` or `.func`, in a text of `text_len` bytes. `None` for a declaration without code.
    pub(super) fn parse(
        tokens: &mut Tokens<'_>,
        is_kernel: bool,
        text_len: usize,
    ) -> Result<Option<Self>, Error> {
        if tokens.eat(".attribute") {
            skip_parentheses(tokens)?;
        }
        let (results, name, params) = (params(tokens)?, tokens.expect()?.into(), params(tokens)?);
        let mut directives = Vec::<(String, Vec<u32>)>::new();
        // ptxas lets a prototype go without its `;`.
        while let Some(token) = tokens.peek().filter(|token| !STARTS.split(' ').any(|start| start == *token))
        {
            if let (Some((_, numbers)), b'0'..=b'9') = (directives.last_mut(), token.as_bytes()[0]) {
                numbers.push(tokens.number()?);
                continue;
            }
            match tokens.expect()? {
                ";" => break,
                "," => {}
                ".pragma" => tokens.skip_through(";")?,
                "{" => {
                    let start = text_len - tokens.0.len();
                    tokens.skip_braces()?;
                    let body = start..text_len - tokens.0.len();
                    return Ok(Some(Function { name, is_kernel, params, results, directives, body }));
                }
                directive => directives.push((directive.into(), Vec::new())),
            }
        }
        Ok(None)
    }
}

fn params(tokens: &mut Tokens<'_>) -> Result<Vec<Variable>, Error> {
    let mut params = Vec::new();
    if tokens.eat("(") {
        while !tokens.eat(")") {
            let space = if tokens.peek().is_some_and(|it| it.starts_with(".reg")) {
                Space::Reg
            } else {
                Space::Param
            };
            params.push(Variable::element(tokens, space)?.named(tokens)?);
            tokens.eat(",");
        }
    }
    Ok(params)
}

/// The arguments of `.attribute` nest at most once, as in `(.unified(0xAB, 0xCD))`.
fn skip_parentheses(tokens: &mut Tokens<'_>) -> Result<(), Error> {
    tokens.skip_through(")")?;
    tokens.eat(")");
    Ok(())
}
