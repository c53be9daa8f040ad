//! Rust names for what C++ has named, and an attribute as rustfmt lays it out.

use std::collections::{HashMap, HashSet};

const KEYWORDS: &str = "abstract as async await become box break const continue do dyn else enum extern false final fn for gen \
    if impl in let loop macro match mod move mut override priv pub ref return static struct trait true try type typeof unsafe \
    unsized use virtual where while yield";
/// These cannot be raw identifiers.
const PATH_WORDS: [&str; 3] = ["crate", "self", "super"];
/// A type of one of these names would hide one that every module uses.
const PRELUDE: &str = "Self Box Clone Copy Default Drop Eq Err From Into None Ok Option Ord Result Send Sized Some String Sync Vec";

/// The names of types that have been given out. A launcher is a type too.
pub struct Names {
    taken: HashSet<String>,
    /// For each name that was asked for, the last number that it was given out with.
    numbers: HashMap<String, usize>,
}

impl Default for Names {
    fn default() -> Names {
        Names { taken: PRELUDE.split(' ').map(String::from).collect(), numbers: HashMap::new() }
    }
}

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
        let base = words(name, "kernel");
        let number = self.numbers.entry(base.clone()).or_default();
        loop {
            *number += 1;
            let name = if *number == 1 { base.clone() } else { format!("{base}_{number}") };
            if self.taken.insert(camel_case(&name)) {
                return name;
            }
        }
    }
}

/// Names in snake case for parameters or fields, no two alike. One without a name gets `prefix` and its place.
pub fn of_members<'a>(names: impl Iterator<Item = &'a str>, prefix: &str) -> Vec<String> {
    let mut taken = HashSet::new();
    let name = |(index, name): (usize, &str)| {
        let base =
            if name.is_empty() { format!("{prefix}{}", index + 1) } else { snake_case(&words(name, prefix)) };
        let mut candidates =
            (1..).map(|number| if number == 1 { base.clone() } else { format!("{base}_{number}") });
        escaped(candidates.find(|name| taken.insert(name.clone())).unwrap_or_default())
    };
    names.enumerate().map(name).collect()
}

/// Arithmetic over C++ parameters and their fields, with their Rust names. `param` gives that of a parameter.
pub fn respelled(arithmetic: &str, param: &dyn Fn(&str) -> Option<String>) -> String {
    let (mut text, is_in_name) = (String::new(), |c: char| c.is_alphanumeric() || c == '_' || c == '$');
    for piece in arithmetic.split_inclusive(|c| !is_in_name(c)) {
        let (word, sign) = piece.split_at(piece.trim_end_matches(|c| !is_in_name(c)).len());
        let name = if text.ends_with('.') {
            of_members([word].into_iter(), "field").pop()
        } else {
            param(word).filter(|_| !word.is_empty())
        };
        text.extend([name.as_deref().unwrap_or(word), sign]);
    }
    text
}

/// Its letters and digits with `_` between the runs, behind `prefix` if it would not start with a letter.
fn words(name: &str, prefix: &str) -> String {
    let words =
        Vec::from_iter(name.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty()))
            .join("_");
    if words.starts_with(char::is_alphabetic) { words } else { format!("{prefix}{words}") }
}

fn snake_case(name: &str) -> String {
    let pairs = [' '].into_iter().chain(name.chars()).zip(name.chars());
    let letters = pairs.flat_map(|(before, letter)| {
        [(before.is_lowercase() && letter.is_uppercase()).then_some('_'), Some(letter)]
    });
    String::from_iter(letters.flatten()).to_lowercase()
}

fn camel_case(name: &str) -> String {
    name.split('_')
        .map(|word| word[..word.len().min(1)].to_uppercase() + &word[word.len().min(1)..])
        .collect()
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
