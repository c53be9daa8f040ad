//! The strings of a Rust file. The command compiles those that have kernels, and the macro checks that they have
//! not changed.

mod lex;

use crate::text::{self, hash};
use lex::{Token, tokens};
use std::collections::HashMap;
use std::io;
use std::path::Path;

pub use lex::Piece;

/// Starts the path of a [`Piece::File`] that is written with `env!("CARGO_MANIFEST_DIR")`.
pub const PACKAGE_DIR: &str = "$CARGO_MANIFEST_DIR";

#[derive(Clone, Debug)]
pub struct RustString {
    /// That of its `const` or `static`, or `_` for any other text. The second of one name ends in `#2`, and so on.
    pub name: String,
    /// More than one where `concat!` joins them.
    pub pieces: Vec<Piece>,
    /// Of the text and the paths in its pieces. Moving the string in its file does not change it.
    pub hash: String,
}

impl RustString {
    pub fn is_constant(&self) -> bool {
        self.name.split('#').next() != Some("_")
    }

    /// Whether the Rust file's own text has a kernel.
    pub fn has_a_kernel(&self) -> bool {
        self.pieces.iter().any(|piece| matches!(piece, Piece::Text(text, _) if text.contains("__global__")))
    }
}

/// Splits `src/blur.rs::BLUR` into its file and its string. Any other path is only a file.
pub fn split_source(path: &str) -> (&str, Option<&str>) {
    match path.rsplit_once("::") {
        Some((file, name)) if file.ends_with(".rs") => (file, Some(name)),
        _ => (path, None),
    }
}

/// Each string constant of the file, and any other text that defines a kernel or that `include_str!` reads.
pub fn read_strings(path: &Path) -> io::Result<Vec<RustString>> {
    let tokens = tokens(&text::decode(&std::fs::read(path)?).replace('\r', ""));
    let (mut rest, mut strings, mut counts) = (&tokens[..], Vec::new(), HashMap::new());
    while let [first, after_first @ ..] = rest {
        let found = constant(rest).or_else(|| match first {
            Token::Text(piece @ Piece::Text(text, _)) if !kernel_names(text).is_empty() => {
                Some(("_", vec![piece.clone()], after_first))
            }
            Token::Word(word) if word == "include_str" => value(rest, MAX_DEPTH).map(|it| ("_", it.0, it.1)),
            _ => None,
        });
        rest = found.as_ref().map_or(after_first, |&(.., after)| after);
        let Some((name, pieces, _)) = found.filter(|(_, pieces, _)| !pieces.is_empty()) else { continue };
        // A file is a source by its own name, so it must not renumber the text that comes after it.
        let name = if name == "_" && matches!(pieces[0], Piece::File(_)) { "_#file" } else { name };
        let count = counts.entry(name).or_insert(0_usize);
        *count += 1;
        let name = if *count == 1 { name.into() } else { format!("{name}#{count}") };
        strings.push(RustString { name, hash: hash(joined(&pieces).as_bytes()), pieces });
    }
    Ok(strings)
}

/// The names of the kernels in text that need not compile. A placeholder, such as `{dtype}` or `$T`, becomes `*`.
pub fn kernel_names(text: &str) -> Vec<String> {
    let mut names = Vec::new();
    for definition in text.split("__global__").skip(1) {
        let is_an_attribute = |word: &&str| word.starts_with("__") && word.ends_with("__");
        let mut words = definition
            .split_inclusive('(')
            .filter_map(|part| part.strip_suffix('(')?.split_whitespace().last());
        let Some(word) = words.find(|word| !is_an_attribute(word)).filter(|_| definition.contains("void"))
        else {
            continue;
        };
        let start = word.find(|sign: char| !sign.is_alphanumeric() && sign != '_').unwrap_or(word.len());
        let end = word.rfind(['}', '>', '@']).map_or("", |at| &word[at + 1..]);
        let name = if start == word.len() { word.into() } else { format!("{}*{end}", &word[..start]) };
        if !names.contains(&name) {
            names.push(name);
        }
    }
    names
}

/// Macros nest no deeper than this in a string that is read.
const MAX_DEPTH: usize = 8;

/// Reads `const NAME: &str = VALUE;`. Returns the name, the value and the tokens after it.
fn constant(tokens: &[Token]) -> Option<(&str, Vec<Piece>, &[Token])> {
    let [Token::Word(keyword), Token::Word(name), Token::Sign(':'), rest @ ..] = tokens else { return None };
    let is_in_the_type = |token: &Token| matches!(token, Token::Word(_) | Token::Sign('&' | ':' | '[' | ']'));
    let type_len = rest.iter().take(16).position(|token| !is_in_the_type(token))?;
    let ("const" | "static" | "mut", [Token::Sign('='), rest @ ..]) = (keyword.as_str(), &rest[type_len..])
    else {
        return None;
    };
    let (pieces, rest @ [Token::Sign(';'), ..]) = value(rest, MAX_DEPTH)? else { return None };
    Some((name, pieces, rest))
}

/// Reads a literal, `concat!` or `include_str!`. Returns its pieces and the tokens after it.
fn value(mut tokens: &[Token], depth: usize) -> Option<(Vec<Piece>, &[Token])> {
    while let [Token::Word(_), Token::Sign(':'), Token::Sign(':'), rest @ ..] = tokens {
        tokens = rest;
    }
    let (name, mut rest) = match tokens {
        [Token::Text(piece), rest @ ..] => return Some((vec![piece.clone()], rest)),
        [Token::Word(name), Token::Sign('!'), Token::Sign('(' | '[' | '{'), rest @ ..] => {
            (name.as_str(), rest)
        }
        _ => return None,
    };
    let mut pieces = Vec::new();
    let after = loop {
        match rest {
            [Token::Sign(')' | ']' | '}'), after @ ..] => break after,
            [Token::Sign(','), after @ ..] => rest = after,
            _ => {
                let (more, after) = value(rest, depth.checked_sub(1)?)?;
                pieces.extend(more);
                rest = after;
            }
        }
    };
    let joined = joined(&pieces);
    match name {
        "concat" => Some((pieces, after)),
        "include_str" => Some((vec![Piece::File(joined)], after)),
        "env" if joined == PACKAGE_DIR[1..] => Some((vec![Piece::Text(PACKAGE_DIR.into(), vec![0])], after)),
        _ => None,
    }
}

fn joined(pieces: &[Piece]) -> String {
    pieces.iter().map(|(Piece::Text(text, _) | Piece::File(text))| text.as_str()).collect()
}
