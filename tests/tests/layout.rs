//! The crates keep the shape that docs/architecture.md describes. A file depends on each file that a path in it leads
//! to, whether the path is in a `use`, in code, or in a macro's tokens.

use launch_config_tests::root;
use proc_macro2::{Delimiter, TokenStream, TokenTree};
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

/// The names of a path, or of a module from its crate's root.
type Names = Vec<String>;
type Files = BTreeMap<Names, TokenStream>;

fn read(file: &Path, module: Names, files: &mut Files) {
    if file.is_dir() {
        for path in file.read_dir().unwrap().map(|entry| entry.unwrap().path()) {
            let name = path.file_stem().unwrap().to_string_lossy().into_owned();
            let own = (!["mod", "lib", "main"].contains(&name.as_str())).then_some(name);
            read(&path, module.iter().cloned().chain(own).collect(), files);
        }
    } else if file.extension().unwrap() == "rs" {
        files.insert(module, std::fs::read_to_string(file).unwrap().parse().unwrap());
    }
}

fn files_of(package: &str) -> Files {
    let mut files = Files::new();
    read(&root().join(package).join("src"), Vec::new(), &mut files);
    files
}

/// Each path of two names or more, with the module that it stands in. `prefix` is what a `use` has before its braces.
fn paths(tokens: TokenStream, module: &[String], prefix: &[String], found: &mut Vec<(Names, Names)>) {
    let tokens = Vec::from_iter(tokens);
    let is_colon =
        |index: usize| matches!(tokens.get(index), Some(TokenTree::Punct(mark)) if mark.as_char() == ':');
    let word_before = |index: usize, back| index.checked_sub(back).map(|index| tokens[index].to_string());
    let mut path = prefix.to_vec();
    for (index, token) in tokens.iter().enumerate() {
        match token {
            TokenTree::Ident(name) => {
                path.push(name.to_string());
                if is_colon(index + 1) && is_colon(index + 2) {
                    continue;
                } else if tokens.get(index + 1).is_some_and(|next| next.to_string() == "!") {
                    // An exported macro is named from the crate's root, whichever file defines it.
                    path.pop();
                }
            }
            _ if is_colon(index) => continue,
            TokenTree::Group(group) if word_before(index, 2).is_some_and(|word| word == "mod") => {
                // A file's unit tests may use any folder.
                if let Some(name) = word_before(index, 1).filter(|name| name != "tests") {
                    paths(group.stream(), &[module, &[name]].concat(), &[], found);
                }
            }
            TokenTree::Group(group) => {
                let prefix =
                    if group.delimiter() == Delimiter::Brace { std::mem::take(&mut path) } else { vec![] };
                paths(group.stream(), module, &prefix, found);
            }
            TokenTree::Punct(mark) if mark.as_char() == '*' => path.push("*".into()),
            _ => {}
        }
        found.extend((path.len() > prefix.len().max(1)).then(|| (module.to_vec(), path.clone())));
        path = prefix.to_vec();
    }
}

/// The paths of a file that lead into its own crate, from the crate's root.
fn own_paths(file: &Names, files: &Files) -> Vec<Names> {
    let (mut written, mut own) = (Vec::new(), Vec::<Names>::new());
    paths(files[file].clone(), file, &[], &mut written);
    for (module, path) in written {
        // After `use crate::emit;`, the path `emit::plan` starts there.
        let imported = own.iter().find(|import| import.last() == path.first() && files.contains_key(*import));
        let mut from_root = match (path[0].as_str(), imported) {
            ("crate" | "super" | "self", _) => module,
            (name, _) if files.contains_key(&[&module[..], &[name.into()]].concat()) => module,
            (_, Some(import)) => import[..import.len() - 1].to_vec(),
            _ => continue,
        };
        for name in path {
            match name.as_str() {
                "crate" => from_root.clear(),
                "super" => drop(from_root.pop()),
                "self" => {}
                _ => from_root.push(name),
            }
        }
        own.push(from_root);
    }
    own
}

fn dependencies(files: &Files) -> BTreeMap<Names, BTreeSet<Names>> {
    let file_of = |path: &Names| {
        (0..=path.len()).rev().map(|len| path[..len].to_vec()).find(|file| files.contains_key(file)).unwrap()
    };
    // What the crate's root only passes on counts as the file's that defines it.
    let passed_on = own_paths(&Vec::new(), files);
    let source_of = |path: Names| match file_of(&path) {
        root if root.is_empty() => {
            passed_on.iter().find(|from| from.last() == path.first()).map_or(root, file_of)
        }
        file => file,
    };
    let of_file = |file: &Names| {
        own_paths(file, files).into_iter().map(source_of).filter(|other| other != file).collect()
    };
    files.keys().map(|file| (file.clone(), of_file(file))).collect()
}

#[test]
fn each_way_to_name_a_file_is_seen() {
    for text in [
        "use crate::{late::{self, file::Item}};",
        "use crate::late::file::*;",
        "fn f() { crate::late::file::f(); }",
        "fn f() -> Vec<super::late::file::Item> {}",
        "use crate::late; const N: u8 = late::file::N;",
        "mod inner { use super::super::late::file::Item; }",
        "fn f() { assert!(crate::Item::holds()); }",
    ] {
        let files = [("", "pub use late::file::Item;"), ("early", text), ("late", ""), ("late file", "")];
        let names = |path: &str| Vec::from_iter(path.split_whitespace().map(String::from));
        let files = Files::from(files.map(|(path, text)| (names(path), text.parse().unwrap())));
        assert!(dependencies(&files)[&names("early")].contains(&names("late file")), "{text}");
    }
}

#[test]
fn no_file_depends_on_itself_through_others() {
    for package in ["arch-data", "cli", "kernel-info", "macros", "ptx", "runtime"] {
        let mut left = dependencies(&files_of(package));
        assert!(left.values().map(BTreeSet::len).sum::<usize>() > 5, "{package}");
        while let Some(free) =
            left.keys().find(|file| left[*file].iter().all(|other| !left.contains_key(other)))
        {
            left.remove(&free.clone());
        }
        assert!(left.is_empty(), "{package} has a cycle among {left:?}");
    }
}

#[test]
fn a_folder_uses_only_those_before_it() {
    for (package, order) in [
        ("arch-data", "util model plan rules lints judge check"),
        ("macros", "parse resolve body check emit expand snapshots"),
        ("ptx", "syntax assumptions dry_run"),
        ("runtime", "model driver module kernel launch generated private"),
    ] {
        // The root has every folder, so it comes last.
        let place = |file: &Names| {
            file.first().map_or(usize::MAX, |own| order.split(' ').position(|folder| folder == own).unwrap())
        };
        for (file, used) in dependencies(&files_of(package)).into_iter().filter(|(file, _)| !file.is_empty())
        {
            used.iter().for_each(|other| assert!(place(other) <= place(&file), "{file:?} uses {other:?}"));
        }
    }
}
