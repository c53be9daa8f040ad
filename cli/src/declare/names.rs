//! Rust names for what C++ has named, and an attribute as rustfmt lays it out.

use std::collections::HashSet;

const KEYWORDS: &str = "abstract as async await become box break const continue do dyn else enum extern false final fn for gen \
    if impl in let loop macro match mod move mut override priv pub ref return static struct trait true try type typeof unsafe \
    unsized use virtual where while yield";
/// These cannot be raw identifiers.
const PATH_WORDS: [&str; 3] = ["crate", "self", "super"];
/// A type of one of these names would hide one that every module uses.
const PRELUDE: &str = "Self Box Clone Copy Default Drop Eq Err From Into None Ok Option Ord Result Send Sized Some String Sync Vec";

/// The names of types that have been given out. A launcher is a type too.
#[derive(Default)]
pub struct Names(HashSet<String>);

impl Names {
    pub fn of_struct(&mut self, name: &str) -> String {
        camel_case(&self.unique(name))
    }

    pub fn of_kernel(&mut self, name: &str) -> String {
        // Of `ops::fill<ops::Cell>`, this keeps `fill<ops::Cell>`.
        let own_start = name.split('<').next().and_then(|path| path.rfind("::")).map_or(0, |at| at + 2);
        escaped(self.unique(&name[own_start..]))
    }

    fn unique(&mut self, name: &str) -> String {
        let mut take = |ty: String| !PRELUDE.split(' ').any(|it| it == ty) && self.0.insert(ty);
        numbered(words(name, "kernel"), |name| take(camel_case(name)))
    }
}

/// The first of `base`, `base_2`, `base_3` and so on that can be taken.
fn numbered(base: String, mut take: impl FnMut(&str) -> bool) -> String {
    let others = (2..).map(|number| format!("{base}_{number}"));
    [base.clone()].into_iter().chain(others).find(|name| take(name)).unwrap_or_default()
}

/// Names in snake case for parameters or fields, no two alike. One without a name gets `prefix` and its place.
pub fn of_members<'a>(names: impl Iterator<Item = &'a str>, prefix: &str) -> Vec<String> {
    let mut taken = HashSet::new();
    let name = |(index, name): (usize, &str)| {
        let name = if name.is_empty() { &(index + 1).to_string() } else { name };
        escaped(numbered(snake_case(&words(name, prefix)), |name| taken.insert(name.to_owned())))
    };
    names.enumerate().map(name).collect()
}

/// Arithmetic over C++ parameters and their fields, with their Rust names. `param` gives that of a parameter.
pub fn respelled(arithmetic: &str, param: &dyn Fn(&str) -> Option<String>) -> String {
    let (mut text, is_in_name) = (String::new(), |c: char| c.is_alphanumeric() || c == '_' || c == '$');
    for piece in arithmetic.split_inclusive(|c| !is_in_name(c)) {
        let (word, sign) = piece.split_at(piece.trim_end_matches(|c| !is_in_name(c)).len());
        let field = text.ends_with('.').then(|| escaped(snake_case(&words(word, "field"))));
        let name = field.or_else(|| param(word).filter(|_| !word.is_empty()));
        text.extend([name.as_deref().unwrap_or(word), sign]);
    }
    text
}

/// Its letters and digits with `_` between the runs, behind `prefix` if it would not start with a letter.
fn words(name: &str, prefix: &str) -> String {
    let words = name.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    let words = Vec::from_iter(words).join("_");
    if words.starts_with(char::is_alphabetic) { words } else { format!("{prefix}{words}") }
}

fn snake_case(name: &str) -> String {
    let mut text = String::new();
    for letter in name.chars() {
        text.extend((letter.is_uppercase() && text.ends_with(char::is_lowercase)).then_some('_'));
        text.push(letter);
    }
    text.to_lowercase()
}

fn camel_case(name: &str) -> String {
    let words = name.split('_').filter_map(|word| word.split_at_checked(1));
    words.map(|(first, rest)| first.to_uppercase() + rest).collect()
}

fn escaped(name: String) -> String {
    match name.as_str() {
        word if PATH_WORDS.contains(&word) => name + "_",
        word if KEYWORDS.split_whitespace().any(|keyword| keyword == word) => format!("r#{name}"),
        _ => name,
    }
}

/// rustfmt gives each key a line once they take more than 70 columns together.
pub fn attribute(keys: &[String]) -> String {
    match keys.join(", ") {
        line if line.chars().count() <= 70 || keys.len() == 1 => format!("#[launch_config({line})]"),
        _ => format!("#[launch_config(\n    {}\n)]", keys.join(",\n    ")),
    }
}
