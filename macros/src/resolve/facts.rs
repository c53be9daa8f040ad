//! What `from` has found out about a kernel, or about a family of them.

// Without the feature nothing fills these in.
#![cfg_attr(not(feature = "lock"), allow(dead_code))]

use crate::parse::{At, substituted};
use launch_config_arch::check::types::Taken;
use launch_config_arch::check::{Lint, Share, Target, Weight};
use std::path::PathBuf;
use syn::{Expr, Ident};

#[derive(Default)]
pub struct Facts {
    /// For each target, the worst figures of any kernel in the family.
    pub targets: Vec<Target>,
    /// For each name that was asked for, its kernel's symbol. A pattern stands for itself.
    pub symbols: Vec<String>,
    pub members: Vec<Member>,
    /// Whether the name is a pattern or a list of names.
    pub is_family: bool,
    /// The file, if the driver can load it.
    pub module: Option<PathBuf>,
    /// The compiler and its version, where the facts are from a lock.
    pub compiler: Option<String>,
    /// Whether the lock is out of date. Its facts then choose the block as before, but refuse nothing.
    pub is_stale: bool,
    /// Whether the lock is of version 1 or 2. Their `work`, `strides`, `reads`, `block` and `syncs_grid` can be wrong,
    /// so a lint that goes by those must not become an error by default.
    pub is_old_lock: bool,
    pub lints: Vec<(Lint, Weight, At, String)>,
}

/// The weight and the message of `stale_lock`.
pub type Stale = (Weight, String);

pub struct Member {
    pub symbol: String,
    /// Its C++ name, or else its symbol.
    pub name: String,
    /// Which of the names that were asked for has found it.
    pub asked: usize,
    /// Whether the real symbol depends on the folder of the build, so that `symbol` cannot be loaded.
    pub has_unknown_symbol: bool,
    /// The targets that have this kernel.
    pub targets: Vec<Target>,
    /// `None` for a log.
    pub params: Option<Vec<Typed>>,
    /// For each axis, the items that the kernel's own test covers, over the C++ names of its parameters.
    pub work: [Option<(String, Share)>; 3],
    /// For each axis, whether the kernel loops over its work in steps of the whole grid.
    pub strides: [Option<bool>; 3],
}

/// A parameter of a kernel, or a field of its struct. Only a lock knows more of one than its size.
#[derive(Clone, PartialEq)]
pub struct Typed {
    pub name: String,
    /// As C++ declares it: `int count`.
    pub declared: String,
    pub taken: Taken,
    /// Whether it is a pointer that the kernel may write through.
    pub is_writable: bool,
    /// Whether it is a pointer that the PTX is known to store through.
    pub is_stored: bool,
    /// A Rust type that fits. `None` where only the size is known.
    pub rust: Option<String>,
    /// For a pointer, the Rust type of its buffer's elements.
    pub element: Option<String>,
    /// For a pointer, the bytes that its address must be a multiple of, where the lock is sure: 16 for `float4*`.
    pub pointee_align: Option<u32>,
    /// The struct that it is, or points to.
    pub record: Option<String>,
    /// Whether it is a `CUtensorMap`, by value.
    pub is_tensor_map: bool,
}

impl Member {
    pub fn params(&self) -> &[Typed] {
        self.params.as_deref().unwrap_or_default()
    }

    /// An amount from `work`, with `names` for the kernel's parameters, whose own may be keywords in Rust.
    pub fn in_rust(&self, amount: &str, names: &[Ident]) -> Option<Expr> {
        let pairs = Vec::from_iter(self.params().iter().map(|typed| typed.name.clone()).zip(names));
        syn::parse2(substituted(amount.parse().ok()?, &pairs))
            .ok()
            .filter(|_| names.len() == self.params().len())
    }
}

impl Typed {
    /// What to use for it, as in "a value of type `f32`". `lead` goes before the name of a type.
    pub fn advice(&self, lead: &str) -> String {
        self.rust.as_ref().map_or("a type of that size".into(), |rust| format!("{lead}`{rust}`"))
    }

    /// What the kernel takes, for a message.
    pub fn shown(&self) -> String {
        if self.rust.is_some() { format!("`{}`", self.declared) } else { self.declared.clone() }
    }
}

/// A struct in a lock.
pub struct Layout {
    pub size: u64,
    /// Each with its offset. Empty where the lock knows only the size.
    pub fields: Vec<(u64, Typed)>,
}

impl Facts {
    /// Adds what one more name stands for. In a list of names, a kernel that two of them find counts once.
    pub fn add(&mut self, mut found: Facts, is_list: bool) {
        found.members.retain(|new| !is_list || self.members.iter().all(|old| old.symbol != new.symbol));
        for target in found.members.iter().flat_map(|member| &member.targets) {
            match self.targets.iter_mut().find(|other| other.cc == target.cc) {
                Some(other) => other.compiled = other.compiled.zip(target.compiled).map(|(a, b)| a.and(b)),
                None => self.targets.push(*target),
            }
        }
        let asked = self.symbols.len();
        self.members.extend(found.members.into_iter().map(|member| Member { asked, ..member }));
        self.symbols.extend(found.symbols);
        self.lints.extend(found.lints.into_iter().filter(|_| !self.is_stale));
        self.is_family |= found.is_family || is_list;
        // A later member may have added an older target.
        if self.members.len() > 1 {
            self.targets.sort_by_key(|target| target.cc);
        }
    }

    /// The members, if their facts may refuse something.
    pub fn trusted(&self) -> &[Member] {
        if self.is_stale { &[] } else { &self.members }
    }
}
