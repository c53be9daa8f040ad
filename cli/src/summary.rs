//! Each kernel of a file on each of its targets, with the best that a launch can make of it.

use crate::spelled::{self, Entries};
use launch_config_arch::Occupancy;
use launch_config_arch::check::{Compiled, MAX_THREADS, Planned, Spec, Target, volume};
use launch_config_kernel_info::{Image, Kernel, KernelFile};
use std::path::Path;

pub fn open(path: &Path) -> Result<KernelFile, String> {
    let file = if path == Path::new("-") {
        KernelFile::from_reader(std::io::stdin())
    } else {
        KernelFile::open(path)
    };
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
    /// `None` without a final register count, and for a capability that is not in the table.
    target: Option<Target>,
}

impl<'a> Summary<'a> {
    pub fn new(image: &'a Image, kernel: &'a Kernel, target: Option<Target>) -> Summary<'a> {
        let target = target.filter(|_| kernel.regs().is_some() && kernel.is_final());
        let name = kernel.demangled().unwrap_or_else(|| kernel.name().into());
        let target = target.map(|target| target.with(kernel.compiled(target.cc)));
        Summary { image, kernel, name, place: String::new(), target }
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
                namesakes
                    .iter_mut()
                    .for_each(|row| row.place = format!(" in {}", row.image.source().unwrap_or_default()));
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
        entries.extend((self.compiled().waits == Some(true)).then(|| ("waits", "true".into())));
        entries
    }

    pub fn label(&self) -> String {
        self.name.clone() + &self.place
    }

    pub fn compiled(&self) -> Compiled {
        self.kernel.compiled(self.image.cc())
    }

    fn planned(&self) -> Option<Planned<'_>> {
        Some(Planned::new(std::slice::from_ref(self.target.as_ref()?), Spec::EMPTY))
    }

    /// The block that the attribute would choose, and its occupancy.
    pub fn best(&self) -> Option<([u32; 3], Occupancy)> {
        self.planned().map(|plan| (plan.block(), plan.occupancy()))
    }

    /// The threads of the largest block that can launch. Without a register count, that is what the source allows.
    pub fn largest_block(&self) -> Option<u32> {
        match (self.kernel.required_block(), self.planned()) {
            (Some(block), _) => u32::try_from(volume(block)).ok(),
            (None, Some(plan)) => plan.largest_threads(),
            (None, None) => Some(self.kernel.max_threads().unwrap_or(MAX_THREADS)),
        }
    }
}

/// A name from a file must not steer the terminal.
pub fn printable(name: &str) -> String {
    name.replace(char::is_control, "\u{fffd}")
}
