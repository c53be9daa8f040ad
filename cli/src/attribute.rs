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
            min_occupancy.map(|percent| attribute.set(Key::MinOccupancy, [percent, 1, 1]));
        }
        None
    }

    /// Returns the key as it is written. Axes of 1 at the end are left out.
    pub fn set(&mut self, key: Key, value: [u32; 3]) -> String {
        let last = if key.is_range() { 1 } else { value.iter().rposition(|&size| size != 1).unwrap_or(0) };
        let numbers = Vec::from_iter(value[..=last].iter().map(|&size| Number::from(size)));
        self.entries.retain(|(other, _)| *other != key);
        self.entries.push((key, numbers.clone()));
        written(key, &numbers)
    }

    /// As the user can paste it.
    pub fn text(&self) -> String {
        // The work is an argument of `launch`.
        let is_implied = |key: Key| key == Key::Work || (key == Key::Sms && self.implies_sms);
        let entries = self.entries.iter().filter(|(key, _)| !is_implied(*key)).map(|it| written(it.0, &it.1));
        let levels = self.levels.iter().map(|(lint, level)| format!("{}({})", level.name(), lint.name()));
        let keys = Vec::from_iter(self.strings.iter().cloned().chain(entries).chain(levels));
        format!("#[launch_config({})]", keys.join(", "))
    }
}

fn written(key: Key, numbers: &[Number]) -> String {
    let value = match (key.form(), numbers) {
        (Form::Flag, _) => return key.name().into(),
        (Form::IndexType, &[max]) => if max == i32::MAX.into() { "i32" } else { "u32" }.into(),
        (Form::Percent, &[thousandths]) => Percent(thousandths as u32).to_string(),
        (Form::Range, [start, end]) => format!("{start}..={end}"),
        (_, [number]) => number.to_string(),
        (_, axes) => format!("({})", Vec::from_iter(axes.iter().map(Number::to_string)).join(", ")),
    };
    format!("{} = {value}", key.name())
}
