//! Colours and tables.

use clap::builder::styling::{AnsiColor, Style};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use std::fmt::Display;

pub const HEADING: Style = Style::new().bold();
pub const ERROR: Style = AnsiColor::Red.on_default().bold();
pub const WARNING: Style = AnsiColor::Yellow.on_default().bold();
pub const MARK: Style = AnsiColor::Green.on_default().bold();

pub fn paint(style: Style, text: impl Display) -> String {
    format!("{style}{text}{style:#}")
}

pub fn warn(message: impl Display) {
    anstream::eprintln!("{}: {message}", paint(WARNING, "warning"));
}

/// It is drawn only on a terminal, and until it is dropped.
pub fn bar(verb: &'static str, len: u64) -> ProgressBar {
    let style = ProgressStyle::with_template("{prefix} [{bar:30}] {pos}/{len} {wide_msg}");
    let style = style.unwrap_or(ProgressStyle::default_bar()).progress_chars("=> ");
    ProgressBar::new(len).with_prefix(verb).with_style(style).with_finish(ProgressFinish::AndClear)
}

/// A figure, or a dash where there is none.
pub fn cell(value: Option<impl Display>) -> String {
    value.map_or("-".into(), |value| value.to_string())
}

/// Columns to the right, but for the last, which may be long.
pub fn table<'a, const N: usize>(
    mut headings: impl Iterator<Item = &'a str>,
    rows: impl Iterator<Item = [String; N]>,
) -> String {
    let headings = std::array::from_fn(|_| headings.next().unwrap_or_default().into());
    let rows = Vec::from_iter([headings].into_iter().chain(rows));
    let widths: [_; N] =
        std::array::from_fn(|column| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0));
    let line = |(index, row): (usize, &[String; N])| {
        let padded =
            String::from_iter((0..N - 1).map(|column| format!("{:>1$}  ", row[column], widths[column])));
        paint(if index == 0 { HEADING } else { Style::new() }, padded + &row[N - 1]) + "\n"
    };
    rows.iter().enumerate().map(line).collect()
}

/// What follows the first of `count` things, where only that is named.
pub fn and_more(count: usize) -> String {
    if count > 1 { format!(" and {} more", count - 1) } else { String::new() }
}
