//! Each kernel of a file on each of its targets, with the best that a launch can make of it.

use crate::spelled::{self, Entries};
use launch_config_arch::Occupancy;
use launch_config_arch::check::{MAX_THREADS, Planned, Spec, Target, volume};
use launch_config_kernel_info::{Image, Kernel, KernelFile};
use std::path::Path;

pub fn open(path: &Path) -> Result<KernelFile, String> {
    let is_a_pipe = path == Path::new("-");
    let file = if is_a_pipe { KernelFile::from_reader(std::io::stdin()) } else { KernelFile::open(path) };
    file.map_err(|error| unreadable(path, error))
}

pub fn unreadable(path: &Path, error: impl std::fmt::Display) -> String {
    format!("cannot read `{}`: {error}", path.display())
}

pub struct Summary<'a> {
    pub image: &'a Image,
    pub kernel: &'a Kernel,
    /// Demangled.
    pub name: String,
    /// ` in SOURCE` where another source has a kernel of the same name, and else empty.
    pub place: String,
    /// The block that the attribute would choose, and its occupancy. `None` without a final register count, and for a
    /// capability that is not in the table.
    pub best: Option<([u32; 3], Occupancy)>,
    /// The threads of the largest block that can launch. Without a register count, that is what the source allows.
    pub largest_block: Option<u32>,
}

impl<'a> Summary<'a> {
    pub fn new(image: &'a Image, kernel: &'a Kernel, target: Option<Target>) -> Summary<'a> {
        let target = target.filter(|_| kernel.regs().is_some() && kernel.is_final());
        let targets = target.map(|target| [target.with(kernel.compiled(target.cc))]);
        let plan = targets.as_ref().map(|targets| Planned::new(targets, Spec::EMPTY));
        let largest_block = match (kernel.required_block(), &plan) {
            (Some(block), _) => u32::try_from(volume(block)).ok(),
            (None, Some(plan)) => plan.largest_threads(),
            (None, None) => Some(kernel.max_threads().unwrap_or(MAX_THREADS)),
        };
        let name = kernel.demangled().unwrap_or_else(|| kernel.name().into());
        let best = plan.map(|plan| (plan.block(), plan.occupancy()));
        Summary { image, kernel, name, place: String::new(), best, largest_block }
    }

    /// By name, and then by target.
    pub fn all(file: &'a KernelFile) -> Result<Vec<Summary<'a>>, launch_config_kernel_info::Error> {
        let mut all = Vec::new();
        for image in file.images() {
            let target = Target::parse(&image.cc().to_string()).ok();
            all.extend(image.kernels()?.iter().map(|kernel| Summary::new(image, kernel, target)));
        }
        all.sort_by_key(|row| row.image.cc());
        Ok(Summary::sorted(all))
    }

    /// By name and then by source, with a `place` where that is needed.
    pub fn sorted(mut rows: Vec<Summary<'a>>) -> Vec<Summary<'a>> {
        rows.sort_by(|a, b| (&a.name, a.image.source()).cmp(&(&b.name, b.image.source())));
        for namesakes in rows.chunk_by_mut(|a, b| a.name == b.name) {
            if namesakes.iter().any(|row| row.image.source() != namesakes[0].image.source()) {
                for row in namesakes {
                    row.place = format!(" in {}", row.image.source().unwrap_or_default());
                }
            }
        }
        rows
    }

    /// Each of `assumptions` as `key = value`.
    pub fn assumed(&self) -> Vec<String> {
        self.assumptions().iter().map(|(key, value)| format!("{key} = {value}")).collect()
    }

    /// What the kernel's code assumes, as the lock spells it.
    pub fn assumptions(&self) -> Entries {
        let mut entries = spelled::assumptions(self.kernel.assumptions());
        let waits = self.kernel.compiled(self.image.cc()).waits;
        entries.extend((waits == Some(true)).then(|| ("waits", "true".into())));
        entries
    }

    pub fn label(&self) -> String {
        self.name.clone() + &self.place
    }
}

/// A name from a file must not steer the terminal.
pub fn printable(name: &str) -> String {
    name.replace(char::is_control, "\u{fffd}")
}
