//! Errors and warnings as values. Every stage adds to a list and carries on, so that one build reports them all.

use launch_config_arch::check::{Level, Levels, Lint, Message, Weight};
use proc_macro2::Span;
use quote::ToTokens;
use std::fmt::Display;
use std::path::PathBuf;

/// The first and last token of something to underline. Stable Rust cannot join spans.
#[derive(Clone, Copy, Debug)]
pub struct At {
    pub start: Span,
    pub end: Span,
}

impl At {
    pub fn of(node: &impl ToTokens) -> At {
        let mut tokens = node.to_token_stream().into_iter();
        let start = tokens.next().map_or_else(Span::call_site, |token| token.span());
        At { start, end: tokens.last().map_or(start, |token| token.span()) }
    }

    /// The line and the column of both tokens. `None` outside the compiler, where a span has neither.
    pub fn place(self) -> Option<[usize; 4]> {
        let (start, end) = proc_macro::is_available().then(|| (self.start.unwrap(), self.end.unwrap()))?;
        Some([start.line(), start.column(), end.line(), end.column()])
    }
}

impl Default for At {
    fn default() -> At {
        Span::call_site().into()
    }
}

impl From<Span> for At {
    fn from(span: Span) -> At {
        At { start: span, end: span }
    }
}

#[derive(Clone, Debug)]
pub enum Diagnostic {
    Error(At, String),
    Warning(At, Lint, String),
}

/// Something outside the source that the macro has read. A change to it must check the crate again.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Input {
    Variable(String),
    File(PathBuf),
}

/// What an expansion has to tell the compiler, apart from its code.
#[derive(Clone, Default)]
pub struct Diagnostics {
    pub list: Vec<Diagnostic>,
    pub inputs: Vec<Input>,
}

impl Diagnostics {
    pub fn error(&mut self, at: impl Into<At>, message: impl Display) {
        self.list.push(Diagnostic::Error(at.into(), message.to_string()));
    }

    /// Reports a lint that only the macro can find.
    pub fn lint(&mut self, levels: &Levels, lint: Lint, at: impl Into<At>, message: impl Display) {
        self.weighed(levels, lint, Weight::Usual, at.into(), message);
    }

    pub fn weighed(&mut self, levels: &Levels, lint: Lint, weight: Weight, at: At, message: impl Display) {
        self.at_level(levels.of(lint, weight), lint, at, with_how_to_allow(lint, message));
    }

    pub fn at_level(&mut self, level: Level, lint: Lint, at: At, message: String) {
        match level {
            Level::Allow => {}
            Level::Warn => self.list.push(Diagnostic::Warning(at, lint, message)),
            Level::Deny => self.error(at, message),
        }
    }

    pub fn append(&mut self, other: Diagnostics) {
        self.list.extend(other.list);
        self.inputs.extend(other.inputs);
    }

    pub fn syntax(&mut self, error: syn::Error) {
        self.error(At::of(&error.to_compile_error()), error);
    }

    /// Comparing this before and after a step tells whether the step has failed.
    pub fn errors(&self) -> usize {
        self.list.iter().filter(|diagnostic| matches!(diagnostic, Diagnostic::Error(..))).count()
    }
}

pub fn how_to_allow(lint: Lint) -> String {
    let mut help = Message::EMPTY;
    lint.add_how_to_allow(&mut help);
    help.helps().collect()
}

pub fn with_how_to_allow(lint: Lint, message: impl Display) -> String {
    format!("{message}\n  = help: {}", how_to_allow(lint))
}
