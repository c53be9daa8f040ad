//! The keys that a kernel's launcher needs. Where the lock cannot tell a value, that is `_`, under a comment that says
//! what is known.

use crate::advice::shared_limits;
use crate::attribute::Attribute;
use crate::spelled::{bits, letters};
use launch_config_arch::check::{BlockUse, Compiled, Key, Level, Lint, Share, Target, WARP, volume};
use launch_config_kernel_info::internal::Assumptions;

pub struct Keys {
    /// As they are written.
    pub written: Vec<String>,
    pub comments: Vec<String>,
    /// The same keys as the rules take them.
    attribute: Attribute,
}

impl Keys {
    /// `in_rust` respells the kernel's work with the names of the signature.
    pub fn of(targets: Vec<Target>, assumptions: &Assumptions, in_rust: &dyn Fn(&str) -> String) -> Keys {
        let kernel =
            targets.iter().filter_map(|target| target.compiled).reduce(Compiled::and).unwrap_or_default();
        let (entries, levels, strings) = Default::default();
        let attribute = Attribute { targets, entries, levels, strings, cap: Level::Deny, implies_sms: false };
        let mut keys = Keys { written: Vec::new(), comments: Vec::new(), attribute };
        keys.add_needs(&kernel, assumptions);
        let block = keys.add_block(&kernel, assumptions);
        let items = assumptions.work.each_ref().map(|work| Some(in_rust(without_margin(&work.as_ref()?.0))));
        keys.add_work(assumptions, block, items);
        keys.add_shares(assumptions, block);
        // What the lints say depends on the values that are still to be written.
        if !keys.written.iter().any(|key| key.ends_with(" = _")) {
            keys.allow_what_remains();
        }
        keys
    }

    fn add(&mut self, key: Key, value: [u32; 3]) {
        self.written.push(self.attribute.set(key, value));
    }

    fn ask(&mut self, key: Key, comment: &str) {
        self.written.push(format!("{} = _", key.name()));
        self.comments.push(comment.into());
    }

    /// What the kernel cannot run without.
    fn add_needs(&mut self, kernel: &Compiled, assumptions: &Assumptions) {
        if let Some(bytes) = assumptions.smem_per_thread {
            self.add(Key::SmemPerThread, [bytes, 1, 1]);
        } else if kernel.has_extern_smem {
            self.ask(Key::Smem, "The kernel uses `extern __shared__` memory. Write its bytes as `smem`.");
        }
        if kernel.syncs_grid {
            self.add(Key::Cooperative, [1; 3]);
        }
        if kernel.needs_cluster && kernel.required_cluster.is_none() {
            self.ask(Key::Cluster, "The kernel runs in clusters. Write their size as `cluster`.");
        }
    }

    /// Returns the block, if one is known to be right. It is written unless the attribute would choose it anyway.
    fn add_block(&mut self, kernel: &Compiled, assumptions: &Assumptions) -> Option<[u32; 3]> {
        let chosen = self.attribute.with_review(|review| review.case.planned().block());
        let [threads, blocks, block_dims, _] = assumptions.reads.unwrap_or([1, 1, 1, 0]);
        let block = match assumptions.block {
            _ if kernel.required_block.is_some() => return Some(chosen),
            // More threads would only repeat the work of the first.
            _ if threads | block_dims == 0 && assumptions.has_atomics == Some(false) => [1; 3],
            block if block.is_any() && threads & blocks & 0b10 != 0 && chosen[0] > WARP => {
                [WARP, chosen[0] / WARP, 1]
            }
            block if block.is_any() => chosen,
            block => {
                let why = match block {
                    BlockUse::Fixed => "never reads `blockDim.x`, so it is written for one size of block",
                    BlockUse::PowerOfTwo => "halves its block, so that must be a power of two",
                    _ => "may be right for some blocks only",
                };
                self.ask(Key::Block, &format!("The kernel {why}."));
                let reads = (threads > 1).then(|| format!("It reads `threadIdx` on {}.", axes(threads)));
                let bounds =
                    kernel.max_threads.map(|most| format!("Its launch bounds allow {most} threads."));
                self.comments.extend(reads.into_iter().chain(bounds).chain(shared_limits(kernel)));
                return None;
            }
        };
        if block != chosen || kernel.needs_cluster || goes_by_blocks(assumptions) {
            self.add(Key::Block, block);
        }
        Some(block)
    }

    /// `items` has the work on each axis, where that is known.
    fn add_work(&mut self, assumptions: &Assumptions, block: Option<[u32; 3]>, items: [Option<String>; 3]) {
        let [threads, blocks, ..] = assumptions.reads.unwrap_or([1, 0, 0, 0]);
        let known = bits(|axis| items[axis].is_some());
        // One block does all the work of a kernel that cannot tell its blocks apart.
        let is_one_block = blocks == 0 && (threads == 0 || assumptions.has_atomics == Some(false));
        let unknown = (blocks | u8::from(!is_one_block)) & !known;
        if unknown == 0 {
            let wide = block.map_or(threads, |block| bits(|axis| block[axis] > 1));
            self.written.push(format!("work = {}", tuple(known | wide, &items, "1")));
            if known != 0 && assumptions.striding_axes & known == known {
                self.add(Key::GridStride, [1; 3]);
            }
            return;
        }
        let advice = "Write it as `work`, or give it to `launch`.";
        self.comments.push(format!("The work on {} is not known. {advice}", axes(unknown)));
        let said = items.into_iter().zip(letters(0b111));
        self.comments.extend(said.filter_map(|(it, axis)| Some(format!("The work on {axis} is `{}`.", it?))));
        if let by_blocks @ 1.. = unknown & assumptions.by_blocks {
            let advice = "so write the items of a block as `per_block`";
            self.comments.push(format!("Its index on {} goes by `blockIdx`, {advice}.", axes(by_blocks)));
        }
    }

    /// `per_thread` or `per_block`.
    fn add_shares(&mut self, assumptions: &Assumptions, block: Option<[u32; 3]>) {
        let shares = assumptions.work.each_ref().map(|work| work.as_ref().map(|(_, share)| *share));
        if !goes_by_blocks(assumptions) {
            let per_thread =
                shares.map(|share| if let Some(Share::PerThread(items)) = share { items } else { 1 });
            return if per_thread != [1; 3] {
                self.add(Key::PerThread, per_thread)
            };
        }
        let [_, blocks, ..] = assumptions.reads.unwrap_or_default();
        let tile = |axis: usize| match shares[axis] {
            Some(Share::PerThread(items)) => Some(items.saturating_mul(block?[axis])),
            Some(Share::PerBlock(items)) => Some(items),
            None => (blocks >> axis & 1 == 0).then_some(1),
        };
        match [0, 1, 2].map(tile) {
            [Some(x), Some(y), Some(z)] => self.add(Key::PerBlock, [x, y, z]),
            tiles => {
                let known = tuple(blocks, &tiles.map(|tile| Some(tile?.to_string())), "_");
                let comment = format!("Write the items of a block as `per_block`. They are {known}.");
                return self.ask(Key::PerBlock, &comment);
            }
        }
        if shares.iter().any(|share| matches!(share, Some(Share::PerThread(_)))) {
            self.comments.push("If you change `block`, change `per_block` with it.".into());
        }
    }

    /// Adds the keys without which a lint would warn.
    fn allow_what_remains(&mut self) {
        self.attribute.with_review(|review| {
            let (plan, mut allowed) = (review.case.planned(), Vec::new());
            for finding in review.verdict().findings() {
                if finding.lint == Some(Lint::LowOccupancy) {
                    let percent = plan.worst(volume(plan.block()), 0).1.percent();
                    self.written.push(format!("min_occupancy = {}", percent.floor()));
                } else {
                    allowed.extend(finding.lint.filter(|_| !finding.is_error()).map(Lint::name));
                }
            }
            self.written.extend((!allowed.is_empty()).then(|| format!("allow({})", allowed.join(", "))));
        })
    }
}

/// Whether the work needs `per_block`. On a y or z whose threads are not read, one item a block is also one a thread.
fn goes_by_blocks(assumptions: &Assumptions) -> bool {
    let [threads, ..] = assumptions.reads.unwrap_or_default();
    (0..3).any(|axis| match assumptions.work[axis] {
        Some((_, Share::PerBlock(items))) => items != 1 || (threads | 1) >> axis & 1 == 1,
        _ => false,
    })
}

/// `n` for `n - 1`, which would be an error where `n` is 0. The kernel's own test stops the extra threads.
fn without_margin(items: &str) -> &str {
    let split = items.rsplit_once(" - ").filter(|(_, margin)| margin.parse::<u32>().is_ok());
    split.map_or(items, |(items, _)| items)
}

/// The values up to the last of these axes.
fn tuple(axes: u8, values: &[Option<String>; 3], absent: &str) -> String {
    let values =
        &values.each_ref().map(|value| value.as_deref().unwrap_or(absent))[..=(axes | 1).ilog2() as usize];
    if let [only] = values { (*only).into() } else { format!("({})", values.join(", ")) }
}

/// Such as "x and y", from their bits.
fn axes(bits: u8) -> String {
    letters(bits).join(" and ").replace("x and y and", "x, y and")
}
