//! The crates keep the shape that docs/architecture.md describes. A file depends on those that its `use` items name.

use launch_config_tests::root;
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use syn::{Item, UseTree};

/// A module's path in its crate.
type Module = Vec<String>;

fn read(file: &Path, module: Module, files: &mut BTreeMap<Module, Vec<Item>>) {
    if file.is_dir() {
        for path in file.read_dir().unwrap().map(|entry| entry.unwrap().path()) {
            let name = path.file_stem().unwrap().to_string_lossy().into_owned();
            let own = (!["mod", "lib", "main"].contains(&name.as_str())).then_some(name);
            read(&path, module.iter().cloned().chain(own).collect(), files);
        }
    } else if file.extension().unwrap() == "rs" {
        files.insert(module, syn::parse_file(&std::fs::read_to_string(file).unwrap()).unwrap().items);
    }
}

/// Each path that a `use` names, from the crate's root.
fn paths(tree: &UseTree, mut path: Module, found: &mut Vec<Module>) {
    match tree {
        UseTree::Path(step) => {
            match step.ident.to_string().as_str() {
                "crate" => path.clear(),
                "super" => drop(path.pop()),
                name => path.push(name.into()),
            }
            paths(&step.tree, path, found)
        }
        UseTree::Group(group) => group.items.iter().for_each(|tree| paths(tree, path.clone(), found)),
        UseTree::Name(syn::UseName { ident }) | UseTree::Rename(syn::UseRename { ident, .. }) => {
            found.push([path, vec![ident.to_string()]].concat())
        }
        UseTree::Glob(_) => found.push(path),
    }
}

fn dependencies(package: &str) -> BTreeMap<Module, BTreeSet<Module>> {
    let mut files = BTreeMap::new();
    read(&root().join(package).join("src"), Vec::new(), &mut files);
    let imports = |module: &Module| {
        let mut found = Vec::new();
        for item in &files[module] {
            if let Item::Use(import) = item {
                paths(&import.tree, module.clone(), &mut found);
            }
        }
        found
    };
    let file_of = |path: &Module| {
        (0..=path.len()).rev().map(|len| path[..len].to_vec()).find(|file| files.contains_key(file)).unwrap()
    };
    // What the crate's root only passes on counts as the file's that defines it.
    let passed_on = imports(&Vec::new());
    let source_of =
        |path: Module| match passed_on.iter().find(|from| path.len() == 1 && from.last() == path.last()) {
            Some(from) => file_of(from),
            None => file_of(&path),
        };
    let of_file = |module: &Module| {
        imports(module).into_iter().map(source_of).filter(|other| other != module).collect()
    };
    files.keys().map(|module| (module.clone(), of_file(module))).collect()
}

#[test]
fn no_file_depends_on_itself_through_others() {
    for package in ["arch-data", "cli", "kernel-info", "macros", "runtime"] {
        let mut left = dependencies(package);
        assert!(left.values().map(BTreeSet::len).sum::<usize>() > 10, "{package}");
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
    ] {
        let place = |file: &Module| order.split(' ').position(|folder| folder == file[0]).unwrap();
        for (file, used) in dependencies(package).into_iter().filter(|(file, _)| !file.is_empty()) {
            used.iter().for_each(|other| assert!(place(other) <= place(&file), "{file:?} uses {other:?}"));
        }
    }
}
