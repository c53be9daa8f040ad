//! One source, ready to be compiled.

use launch_config_kernel_info::internal::{Options, split_source};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

/// What NVRTC calls a program that has no name, as cudarc's have none.
pub const TEXT_NAME: &str = "default_program";

pub struct Unit {
    /// As the lock has it.
    pub path: String,
    pub options: Options,
    /// Whether it is a source only because `include_str!` reads it.
    pub is_included: bool,
    /// `None` where the compiler reads the file itself.
    pub text: Option<Text>,
    /// What it is made of, apart from headers. The hashes are taken before anything is compiled, so that a file
    /// that is saved meanwhile counts as changed.
    pub files: BTreeMap<String, String>,
    /// Whether it is text for `format!` or the like, which cannot be compiled.
    pub is_a_template: bool,
}

impl Unit {
    pub fn is_ptx(&self) -> bool {
        self.path.ends_with(".ptx")
    }

    /// `None` for a string.
    pub fn file(&self) -> Option<&Path> {
        split_source(&self.path).1.is_none().then(|| Path::new(&self.path))
    }

    /// Its text. That of a file which cannot be read is empty.
    pub fn code(&self) -> String {
        let own = self.text.as_ref().map(|text| text.code.clone());
        own.or_else(|| read_text(self.file()?).ok()).unwrap_or_default()
    }

    /// The folder in which its own `#include`s are looked for. A string has none.
    pub fn folder(&self) -> Option<PathBuf> {
        self.file().map(|file| Path::new(".").join(file.with_file_name("")))
    }

    /// A Rust file may hold templates that are filled in at run time, so these do not fail the run.
    pub fn may_be_skipped(&self) -> bool {
        self.is_included || self.file().is_none()
    }

    /// Makes a compiler's messages point at the lines that the user has written. `name` is what the compiler calls
    /// the text, and it prints a line as `name(12)` or `name:12`.
    pub fn located(&self, printed: &str, name: &str) -> String {
        let Some(Text { origins, .. }) = &self.text else { return printed.into() };
        let mut parts = printed.split(name);
        let mut mapped = parts.next().unwrap_or_default().to_owned();
        for part in parts {
            let (sign, rest) = part.split_at(usize::from(part.starts_with(['(', ':'])));
            let (digits, rest) = rest.split_at(rest.bytes().take_while(u8::is_ascii_digit).count());
            let line = digits.parse::<usize>().ok().and_then(|line| line.checked_sub(1));
            mapped += &match line.and_then(|line| origins.get(line).or(origins.last())) {
                Some((file, line)) => format!("{file}{sign}{line}{rest}"),
                None => format!("{}{part}", origins.last().map_or(name, |(file, _)| file)),
            };
        }
        mapped
    }
}

/// Without a byte order mark.
pub fn read_text(file: &Path) -> std::io::Result<String> {
    Ok(String::from_utf8_lossy(&std::fs::read(file)?).trim_start_matches('\u{feff}').into())
}

/// Code that is put together from strings and files.
#[derive(Default)]
pub struct Text {
    pub code: String,
    /// The file and the line that each of its lines is from.
    origins: Vec<(String, usize)>,
}

impl Text {
    /// `lines` has the line in `file` of each line of `code`.
    pub fn push(&mut self, code: &str, file: &str, lines: impl IntoIterator<Item = usize>) {
        let continues_a_line = !self.code.is_empty() && !self.code.ends_with('\n');
        let starts = lines.into_iter().take(code.split_inclusive('\n').count()).skip(continues_a_line.into());
        self.origins.extend(starts.map(|line| (file.into(), line)));
        self.code += code;
    }

    pub fn end_line(&mut self) {
        if !self.code.is_empty() && !self.code.ends_with('\n') {
            self.code.push('\n');
        }
    }
}
