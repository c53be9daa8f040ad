//! What `from` has found out about a kernel, or about a family of them.

// Without the feature nothing fills these in.
#![cfg_attr(not(feature = "from-file"), allow(dead_code))]

use crate::parse::diagnostics::At;
use launch_config_arch::check::types::Taken;
use launch_config_arch::check::{Lint, Target};
use std::path::PathBuf;

#[derive(Default)]
pub struct Facts {
    /// Each with all that any member needs on it.
    pub targets: Vec<Target>,
    /// For each name that was asked for, its kernel's symbol. A pattern stands for itself.
    pub symbols: Vec<String>,
    pub members: Vec<Member>,
    /// Whether the name is a pattern.
    pub is_family: bool,
    /// The file, if the driver can load it.
    pub module: Option<PathBuf>,
    /// The compiler and its version, where the facts are from a lock.
    pub compiler: Option<String>,
    /// Whether the lock is out of date. Its facts then choose the block as before, but refuse nothing.
    pub is_stale: bool,
    pub lints: Vec<(Lint, At, String)>,
}

pub struct Member {
    pub symbol: String,
    /// Its C++ name, or else its symbol.
    pub name: String,
    /// Which of the names that were asked for has found it.
    pub asked: usize,
    /// Those that have it.
    pub targets: Vec<Target>,
    pub param_sizes: Option<Vec<u32>>,
    /// Only a lock has types.
    pub params: Option<Vec<Typed>>,
}

/// A parameter of a kernel, or a field of its struct.
#[derive(Clone, PartialEq)]
pub struct Typed {
    pub name: String,
    /// As C++ declares it: `int count`.
    pub declared: String,
    pub taken: Taken,
    /// Whether it is a pointer that the kernel may write through.
    pub is_writable: bool,
    /// A Rust type that fits.
    pub rust: String,
    /// For a pointer, the Rust type of its buffer's elements.
    pub element: Option<String>,
}

/// A struct in a lock.
pub struct Layout {
    pub size: u32,
    /// Each with its offset. Empty where the lock knows only the size.
    pub fields: Vec<(u32, Typed)>,
}

impl Facts {
    /// The members, if their facts may refuse something.
    pub fn trusted(&self) -> &[Member] {
        if self.is_stale { &[] } else { &self.members }
    }
}
