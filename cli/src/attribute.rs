//! An attribute as values: what the rules judge, and what the user can paste.

use launch_config_arch::Gpu;
use launch_config_arch::check::number::Number;
use launch_config_arch::check::{Case, Fix, Key, Level, Lint, Percent, Target, gpu_conflict};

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
    pub fn add_gpu(&mut self, gpu: &Gpu) -> Result<(), String> {
        if let Some((_, message)) = gpu_conflict(gpu, &self.targets, self.numbers(Key::Sms).map(|sms| sms[0]))
        {
            return Err(message.to_string());
        }
        self.entries.extend(self.implies_sms.then(|| (Key::Sms, vec![gpu.sms().into()])));
        self.targets.extend(self.targets.is_empty().then(|| Target::new(gpu.arch().cc())));
        self.strings.push(format!("gpu = {:?}", gpu.name()));
        Ok(())
    }

    pub fn numbers(&self, key: Key) -> Option<&[Number]> {
        self.entries.iter().find(|(other, _)| *other == key).map(|(_, numbers)| numbers.as_slice())
    }

    pub fn with_case<T>(&self, then: impl FnOnce(&Case<'_>) -> T) -> T {
        let entries = Vec::from_iter(self.entries.iter().map(|(key, numbers)| (*key, numbers.as_slice())));
        then(&Case::new(&self.targets, &entries).cap(self.cap).levels(&self.levels))
    }

    /// The attribute with the first fix of each error applied, if that makes it compile.
    pub fn mended(&self) -> Option<Attribute> {
        let mut attribute = self.clone();
        for _ in Key::ALL {
            let fixes = attribute.with_case(|case| {
                case.judge()
                    .findings()
                    .iter()
                    .find(|finding| finding.is_error())
                    .map(|error| case.fixes(error))
            });
            let Some(fixes) = fixes else { return Some(attribute) };
            let Fix { key, value, min_occupancy, .. } =
                fixes.into_iter().flatten().find(|fix| is_harmless(fix.key))?;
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

/// Whether the key can change while the kernel stays as it is.
fn is_harmless(key: Key) -> bool {
    matches!(key, Key::Block | Key::BlockRange | Key::MinOccupancy)
}

impl std::fmt::Display for Attribute {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        // The work is an argument of `launch`.
        let written = self
            .entries
            .iter()
            .filter(|(key, _)| *key != Key::Work && !(*key == Key::Sms && self.implies_sms));
        let entries = written.map(|(key, numbers)| match (key, key.name(), numbers.as_slice()) {
            (Key::GridStride | Key::Cooperative | Key::NonPortableCluster, name, _) => name.into(),
            (Key::Index, name, &[max]) => {
                format!("{name} = {}", if max == i32::MAX.into() { "i32" } else { "u32" })
            }
            (Key::MinOccupancy, name, &[thousandths]) => format!("{name} = {}", Percent(thousandths as u32)),
            (_, name, [start, end]) if key.is_range() => format!("{name} = {start}..={end}"),
            (_, name, [number]) => format!("{name} = {number}"),
            (_, name, axes) => {
                format!("{name} = ({})", Vec::from_iter(axes.iter().map(Number::to_string)).join(", "))
            }
        });
        let levels = self.levels.iter().map(|(lint, level)| format!("{}({})", level.name(), lint.name()));
        write!(
            f,
            "#[launch_config({})]",
            Vec::from_iter(self.strings.iter().cloned().chain(entries).chain(levels)).join(", ")
        )
    }
}
