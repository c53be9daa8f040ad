//! What a kernel's own code assumes about its launch, and how a lock spells that.
//!
//! A fact that is absent is unknown. `read` finds the facts in PTX, for `prepare` alone.

#[cfg(feature = "prepare")]
pub mod read;

use launch_config_arch::check::{BlockUse, Compiled, Share};

/// CUDA's built-in variables, in the order of `Assumptions::reads`.
const VARIABLES: [&str; 4] = ["threadIdx", "blockIdx", "blockDim", "gridDim"];
const BLOCK_USES: [(BlockUse, &str); 3] =
    [(BlockUse::Any, "any"), (BlockUse::Fixed, "fixed"), (BlockUse::PowerOfTwo, "power of two")];

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Assumptions {
    /// For `threadIdx`, `blockIdx`, `blockDim` and `gridDim`, a bit for each axis that the kernel reads.
    pub reads: Option<[u8; 4]>,
    /// For each axis, the items past which a block does nothing: arithmetic over the kernel's parameters, by their
    /// C++ names.
    pub work: [Option<(String, Share)>; 3],
    /// A bit for each axis on which the kernel loops over its work in steps of the whole grid.
    pub striding_axes: u8,
    pub block: BlockUse,
    /// See `Compiled::max_index`.
    pub max_index: Option<u32>,
    /// The names of the pointers that it is known to store through.
    pub stores: Vec<String>,
    pub has_atomics: Option<bool>,
}

impl Assumptions {
    /// What holds for both.
    pub fn and(&self, other: &Assumptions) -> Assumptions {
        let work =
            [0, 1, 2].map(|axis| self.work[axis].clone().filter(|_| self.work[axis] == other.work[axis]));
        let has_lost_work = work != self.work || work != other.work;
        Assumptions {
            reads: self.reads.zip(other.reads).map(|(a, b)| [0, 1, 2, 3].map(|at| a[at] | b[at])),
            work,
            striding_axes: self.striding_axes & other.striding_axes,
            block: Some(self.block.and(other.block))
                .filter(|block| self.block == other.block && !(block.is_any() && has_lost_work))
                .unwrap_or_default(),
            max_index: self.max_index.filter(|_| self.max_index == other.max_index),
            stores: self.stores.iter().filter(|name| other.stores.contains(name)).cloned().collect(),
            has_atomics: self.has_atomics.zip(other.has_atomics).map(|(a, b)| a || b),
        }
    }

    /// For each axis, whether the kernel loops over its work. Most kernels that read `gridDim` want a linear id, so
    /// reading it shows nothing.
    pub fn strides(&self) -> [Option<bool>; 3] {
        [1, 2, 4].map(|bit| match self.reads {
            _ if self.striding_axes & bit != 0 => Some(true),
            Some([.., grid_dim]) if grid_dim & bit == 0 => Some(false),
            _ => None,
        })
    }

    /// `compiled` with the facts that the lints of a launch go by.
    pub fn add_to(&self, compiled: Compiled) -> Compiled {
        let [unread_threads, unread_blocks, ..] =
            self.reads.map_or([0; 4], |reads| reads.map(|axes| !axes & 0b110));
        let has_one_item = self.strides() == [Some(false); 3]
            && self
                .work
                .iter()
                .flatten()
                .all(|(_, share)| matches!(share, Share::PerThread(1) | Share::PerBlock(1)));
        let block_use =
            if self.block.is_any() && has_one_item { BlockUse::AnyWithOneItem } else { self.block };
        // A kernel that ignores `blockIdx` may take its work from a queue, and so needs no `gridDim`. y and z count
        // only where the kernel has work, since a launch may well have one block there.
        let [_, blocks, _, grid_dims] = self.reads.unwrap_or_default();
        let has_work = |axis: usize| u8::from(self.work[axis].is_some()) << axis;
        let axes_without_a_loop = blocks & !grid_dims & (1 | has_work(1) | has_work(2));
        let (max_index, ignores_grid) = (self.max_index, blocks == 0 && self.has_atomics == Some(false));
        Compiled {
            max_index,
            ignores_grid,
            unread_threads,
            unread_blocks,
            axes_without_a_loop,
            block_use,
            ..compiled
        }
    }

    /// Each known fact as a key and a TOML value. An axis without work has `""`, and a `per_block` of 0 means that
    /// the axis goes by threads.
    pub fn entries(&self) -> Vec<(&'static str, String)> {
        let letters = |bits: u8| {
            String::from_iter(
                "xyz".chars().zip([1, 2, 4]).filter(|(_, bit)| bits & bit != 0).map(|(letter, _)| letter),
            )
        };
        let mut entries = Vec::new();
        if let Some(reads) = self.reads {
            let read = VARIABLES.iter().zip(reads).filter(|(_, axes)| *axes != 0);
            let words = Vec::from_iter(read.map(|(variable, axes)| format!("{variable}.{}", letters(axes))));
            entries.push(("reads", format!("{:?}", words.join(" "))));
        }
        let (mut items, mut per_thread, mut per_block) = (Vec::new(), Vec::new(), Vec::new());
        for work in &self.work[..self.work.iter().rposition(Option::is_some).map_or(0, |last| last + 1)] {
            items.push(work.as_ref().map_or("", |(items, _)| items));
            per_thread.push(if let Some((_, Share::PerThread(count))) = work { *count } else { 1 });
            per_block.push(if let Some((_, Share::PerBlock(count))) = work { *count } else { 0 });
        }
        entries.extend((!items.is_empty()).then(|| ("work", format!("{items:?}"))));
        entries.extend(
            per_thread.iter().any(|&count| count != 1).then(|| ("per_thread", format!("{per_thread:?}"))),
        );
        entries.extend(
            per_block.iter().any(|&count| count != 0).then(|| ("per_block", format!("{per_block:?}"))),
        );
        entries.extend(
            (self.striding_axes != 0).then(|| ("strides", format!("{:?}", letters(self.striding_axes)))),
        );
        let block = BLOCK_USES.iter().find(|(block, _)| *block == self.block);
        entries.extend(block.map(|(_, words)| ("block", format!("{words:?}"))));
        entries.extend(
            self.max_index.map(|max| ("index", if max == u32::MAX { "\"u32\"" } else { "\"i32\"" }.into())),
        );
        entries.extend((!self.stores.is_empty()).then(|| ("stores", format!("{:?}", self.stores))));
        entries.extend(self.has_atomics.map(|has| ("atomics", has.to_string())));
        entries
    }

    /// Reads what `entries` has written. `value` gives the elements of a key's list as text, or its one string. The
    /// error is a key whose value cannot be read.
    pub fn parse(
        mut value: impl FnMut(&'static str) -> Option<Vec<String>>,
    ) -> Result<Assumptions, &'static str> {
        let mut assumptions = Assumptions::default();
        for key in
            ["reads", "work", "per_thread", "per_block", "strides", "block", "index", "stores", "atomics"]
        {
            value(key).map_or(Some(()), |elements| assumptions.set(key, &elements)).ok_or(key)?;
        }
        Ok(assumptions)
    }

    fn set(&mut self, key: &str, elements: &[String]) -> Option<()> {
        match (key, elements) {
            ("reads", [words]) => self.reads = Some(reads(words)?),
            ("index", [ty]) if ty == "i32" => self.max_index = Some(i32::MAX as u32),
            ("index", [ty]) if ty == "u32" => self.max_index = Some(u32::MAX),
            ("stores", names) => self.stores = names.into(),
            ("atomics", [has]) => self.has_atomics = Some(has.parse().ok()?),
            ("strides", [letters]) => self.striding_axes = bits(letters)?,
            ("block", [words]) => self.block = BLOCK_USES.iter().find(|(_, known)| known == words)?.0,
            ("work" | "per_thread" | "per_block", _) if elements.len() <= 3 => {
                for (work, element) in self.work.iter_mut().zip(elements) {
                    match (key, element.as_str()) {
                        ("work", "") | ("per_thread", "1") | ("per_block", "0") => {}
                        ("work", items) => *work = Some((items.into(), Share::PerThread(1))),
                        ("per_thread", count) => work.as_mut()?.1 = Share::PerThread(count.parse().ok()?),
                        (_, count) => work.as_mut()?.1 = Share::PerBlock(count.parse().ok()?),
                    }
                }
            }
            _ => return None,
        }
        Some(())
    }
}

/// From letters such as `xz`.
fn bits(letters: &str) -> Option<u8> {
    letters.chars().try_fold(0, |bits, letter| Some(bits | 1 << "xyz".find(letter)?))
}

/// From words such as `threadIdx.xy blockIdx.x`.
fn reads(words: &str) -> Option<[u8; 4]> {
    let mut reads = [0; 4];
    for word in words.split_whitespace() {
        let (variable, letters) = word.split_once('.')?;
        reads[VARIABLES.iter().position(|&known| known == variable)?] = bits(letters)?;
    }
    Some(reads)
}
