//! An attribute as values: what the rules judge, and what the user can paste.

use launch_config_arch::check::number::Number;
use launch_config_arch::check::{Fix, Form, Key, Level, Levels, Lint, Percent, Review, Target, Usage};

#[derive(Clone)]
pub struct Attribute {
    pub targets: Vec<Target>,
    pub entries: Vec<(Key, Vec<Number>)>,
    pub levels: Vec<(Lint, Level)>,
    pub cap: Level,
    /// The keys that hold strings, as they would be written.
    pub strings: Vec<String>,
    /// Whether `gpu` has given the SMs.
    pub implies_sms: bool,
}

impl Attribute {
    pub fn numbers(&self, key: Key) -> Option<&[Number]> {
        self.entries.iter().find(|(other, _)| *other == key).map(|(_, numbers)| numbers.as_slice())
    }

    pub fn with_review<T>(&self, then: impl FnOnce(&Review<'_>) -> T) -> T {
        let entries = Vec::from_iter(self.entries.iter().map(|(key, numbers)| (*key, numbers.as_slice())));
        let (levels, usage) =
            (Levels::new(&self.levels, self.cap), Usage { is_launcher: true, ..Usage::default() });
        then(&launch_config_arch::check::Attribute::new(&self.targets, &entries, levels, usage).review())
    }

    /// The attribute with the first fix of each error applied, if that makes it compile.
    pub fn mended(&self) -> Option<Attribute> {
        let mut attribute = self.clone();
        for _ in Key::ALL {
            let fixes = attribute.with_review(|review| {
                let verdict = review.verdict();
                verdict.findings().iter().find(|it| it.is_error()).map(|error| review.fixes(error))
            });
            let Some(fixes) = fixes else { return Some(attribute) };
            // Only these keys can change while the kernel stays as it is.
            let is_free = |fix: &Fix| matches!(fix.key, Key::Block | Key::BlockRange | Key::MinOccupancy);
            let Fix { key, value, min_occupancy, .. } = fixes.into_iter().flatten().find(is_free)?;
            attribute.set(key, value);
            min_occupancy.into_iter().for_each(|percent| attribute.set(Key::MinOccupancy, [percent, 1, 1]));
        }
        None
    }

    fn set(&mut self, key: Key, value: [u32; 3]) {
        let axes = if key.is_range() {
            2
        } else {
            value.iter().rposition(|&size| size != 1).map_or(1, |last| last + 1)
        };
        self.entries.retain(|(other, _)| *other != key);
        self.entries.push((key, value[..axes].iter().map(|&size| size.into()).collect()));
    }
}

impl std::fmt::Display for Attribute {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        // The work is an argument of `launch`.
        let is_implied = |key: Key| key == Key::Work || (key == Key::Sms && self.implies_sms);
        let written = self.entries.iter().filter(|(key, _)| !is_implied(*key));
        let entries = written.map(|(key, numbers)| match (key.form(), key.name(), numbers.as_slice()) {
            (Form::Flag, name, _) => name.into(),
            (Form::IndexType, name, &[max]) => {
                format!("{name} = {}", if max == i32::MAX.into() { "i32" } else { "u32" })
            }
            (Form::Percent, name, &[thousandths]) => format!("{name} = {}", Percent(thousandths as u32)),
            (Form::Range, name, [start, end]) => format!("{name} = {start}..={end}"),
            (_, name, [number]) => format!("{name} = {number}"),
            (_, name, axes) => {
                format!("{name} = ({})", Vec::from_iter(axes.iter().map(Number::to_string)).join(", "))
            }
        });
        let levels = self.levels.iter().map(|(lint, level)| format!("{}({})", level.name(), lint.name()));
        let keys = Vec::from_iter(self.strings.iter().cloned().chain(entries).chain(levels));
        write!(f, "#[launch_config({})]", keys.join(", "))
    }
}
