//! The keys that a kernel's launcher needs, and comments that ask for what the lock cannot tell.

use crate::attribute::Attribute;
use launch_config_arch::check::number::Number;
use launch_config_arch::check::{
    BlockUse, Compiled, DEFAULT_SMEM, Dims, Key, Level, Lint, MAX_THREADS, Share, Target, WARP, volume,
};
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
        let attribute = Attribute {
            targets,
            entries: Vec::new(),
            levels: Vec::new(),
            cap: Level::Deny,
            strings: Vec::new(),
            implies_sms: false,
        };
        let mut keys = Keys { written: Vec::new(), comments: Vec::new(), attribute };
        keys.add_needs(&kernel);
        let block = keys.add_block(&kernel, assumptions);
        keys.add_work(assumptions, block, in_rust);
        keys.allow_what_remains();
        keys
    }

    fn add(&mut self, key: Key, numbers: &[u32], value: impl std::fmt::Display) {
        self.written.push(format!("{}{value}", key.name()));
        self.attribute.entries.push((key, numbers.iter().copied().map(Number::from).collect()));
    }

    fn add_dims(&mut self, key: Key, dims: [u32; 3]) {
        self.add(key, &dims, format_args!(" = {}", Dims(dims)));
    }

    /// What the kernel cannot run without.
    fn add_needs(&mut self, kernel: &Compiled) {
        if kernel.has_extern_smem {
            let room = DEFAULT_SMEM.saturating_sub(kernel.static_smem).max(1);
            self.comments.push(
                "The kernel uses `extern __shared__` memory. Replace the range in `smem` with the bytes that it needs.".into(),
            );
            self.add(Key::SmemRange, &[0, room], format_args!(" = ..={room}"));
        }
        if kernel.syncs_grid {
            self.add(Key::Cooperative, &[1], "");
        }
        if kernel.needs_cluster && kernel.required_cluster.is_none() {
            self.comments.push("The kernel runs in clusters. Write their size as `cluster`.".into());
            self.add_dims(Key::Cluster, [1; 3]);
        }
    }

    /// Leaves `block` out only where the block that the attribute would choose is known to be right.
    fn add_block(&mut self, kernel: &Compiled, assumptions: &Assumptions) -> [u32; 3] {
        let chosen = self.attribute.with_review(|review| review.case.planned().block());
        let [threads, blocks, ..] = assumptions.reads.unwrap_or([1, 1, 1, 0]);
        let is_image = threads & blocks & 0b10 != 0 && chosen[0] > WARP;
        let block = match () {
            _ if kernel.required_block.is_some() => chosen,
            _ if threads == 0 => [1; 3],
            _ => {
                // The placeholder for `smem` is so large that the chosen block would be too.
                let threads = if kernel.has_extern_smem { chosen[0].min(256) } else { chosen[0] };
                let usual = if is_image { [WARP, threads / WARP, 1] } else { [threads, 1, 1] };
                likely_block(kernel, assumptions).filter(|&block| self.fits(block)).unwrap_or(usual)
            }
        };
        let doubt = match assumptions.block {
            block if block.is_any() || kernel.required_block.is_some() => None,
            _ if threads == 0 => {
                Some("The kernel never reads `threadIdx`, so more threads may repeat its work.".into())
            }
            BlockUse::Fixed => {
                Some("The kernel never reads `blockDim.x`, so it is written for one size of block.".into())
            }
            BlockUse::PowerOfTwo => {
                Some("The kernel halves its block, so that must be a power of two.".into())
            }
            _ => Some(String::from("The kernel may be right for some blocks only.")),
        };
        let needs_block =
            self.attribute.numbers(Key::Cluster).is_some() || goes_by_blocks(assumptions, block);
        if doubt.is_some() || needs_block || block != chosen {
            self.add_dims(Key::Block, block);
        }
        if let Some(doubt) = doubt {
            let on_axes =
                if threads > 1 { format!(" It reads threads on {}.", axes(threads)) } else { String::new() };
            self.comments.extend([
                doubt,
                format!("`block` is a guess. Write the block that the kernel needs.{on_axes}"),
            ]);
        }
        block
    }

    fn fits(&self, block: [u32; 3]) -> bool {
        let mut attribute = self.attribute.clone();
        attribute.entries.push((Key::Block, block.map(Number::from).into()));
        attribute
            .with_review(|review| review.verdict().findings().iter().all(|finding| finding.lint.is_some()))
    }

    fn add_work(&mut self, assumptions: &Assumptions, block: [u32; 3], in_rust: &dyn Fn(&str) -> String) {
        let (work, blocks) = (&assumptions.work, assumptions.reads.map_or(0, |[_, blocks, ..]| blocks));
        let known = (0..3).filter(|&axis| work[axis].is_some()).map(|axis| 1 << axis).sum::<u8>();
        let items = work.each_ref().map(|work| Some(in_rust(without_margin(&work.as_ref()?.0))));
        // A kernel that reads neither `threadIdx` nor `blockIdx` is meant to run once.
        let runs_once = matches!(assumptions.reads, Some([0, 0, ..]));
        match (blocks | u8::from(!runs_once)) & !known {
            0 => {
                let count = (u8::BITS - known.leading_zeros()) as usize;
                let count = count.max(block.iter().rposition(|&size| size > 1).map_or(1, |last| last + 1));
                let listed =
                    Vec::from_iter(items[..count].iter().map(|items| items.as_deref().unwrap_or("1")))
                        .join(", ");
                self.written.push(if count == 1 {
                    format!("work = {listed}")
                } else {
                    format!("work = ({listed})")
                });
                if known != 0 && assumptions.striding_axes & known == known {
                    self.add(Key::GridStride, &[1], "");
                }
            }
            unknown => {
                self.comments.push(format!(
                    "The work on {} is not known. Write it as `work`, or give it to `launch`.",
                    axes(unknown)
                ));
                let said = items.iter().zip(["x", "y", "z"]);
                self.comments.extend(said.filter_map(|(items, axis)| {
                    Some(format!("The work on {axis} is `{}`.", items.as_ref()?))
                }));
            }
        }
        let shares =
            work.each_ref().map(|work| work.as_ref().map_or(Share::PerThread(1), |(_, share)| *share));
        let per_thread = shares.map(|share| if let Share::PerThread(items) = share { items } else { 1 });
        if goes_by_blocks(assumptions, block) {
            let tile = |axis: usize| match shares[axis] {
                Share::PerThread(items) => items.saturating_mul(block[axis]),
                Share::PerBlock(items) => items,
            };
            self.add_dims(Key::PerBlock, [0, 1, 2].map(tile));
            if (0..3).any(|axis| work[axis].is_some() && matches!(shares[axis], Share::PerThread(_))) {
                self.comments.push("If you change `block`, change `per_block` with it.".into());
            }
        } else if per_thread != [1; 3] {
            self.add_dims(Key::PerThread, per_thread);
        }
    }

    /// Adds the keys without which a lint would object.
    fn allow_what_remains(&mut self) {
        self.attribute.with_review(|review| {
            let (plan, mut allowed) = (review.case.planned(), Vec::new());
            for lint in review.verdict().findings().iter().filter_map(|finding| finding.lint) {
                if lint == Lint::LowOccupancy {
                    let percent = plan.worst(volume(plan.block()), 0).1.percent();
                    self.written.push(format!("min_occupancy = {}", percent.floor()));
                } else {
                    allowed.push(lint.name());
                }
            }
            self.written.extend((!allowed.is_empty()).then(|| format!("allow({})", allowed.join(", "))));
        })
    }
}

/// Whether the work needs `per_block`. One item for a block of one thread on y or z is also one item a thread.
fn goes_by_blocks(assumptions: &Assumptions, block: [u32; 3]) -> bool {
    (0..3).any(|axis| match assumptions.work[axis] {
        Some((_, Share::PerBlock(items))) => axis == 0 || items != 1 || block[axis] != 1,
        _ => false,
    })
}

/// A kernel that is written for one block often has that block as its launch bounds, or as its tile.
fn likely_block(kernel: &Compiled, assumptions: &Assumptions) -> Option<[u32; 3]> {
    let [threads, ..] = assumptions.reads.filter(|_| assumptions.block == BlockUse::Fixed)?;
    let tile = [0, 1, 2].map(|axis| match assumptions.work[axis] {
        Some((_, Share::PerBlock(items))) if threads >> axis & 1 == 1 => items,
        _ => 1,
    });
    let is_a_block = volume(tile).is_multiple_of(WARP.into())
        && volume(tile) <= kernel.max_threads.unwrap_or(MAX_THREADS).into();
    if is_a_block {
        Some(tile)
    } else {
        kernel.max_threads.filter(|_| threads == 1).map(|threads| [threads, 1, 1])
    }
}

/// `n` for `n - 1`, which would be an error where `n` is 0. The kernel's own test stops the extra threads.
fn without_margin(items: &str) -> &str {
    items
        .rsplit_once(" - ")
        .filter(|(_, margin)| margin.parse::<u32>().is_ok())
        .map_or(items, |(items, _)| items)
}

/// Such as "x and y", from their bits.
fn axes(bits: u8) -> String {
    let named = ["x", "y", "z"].into_iter().zip([1, 2, 4]).filter(|(_, bit)| bits & bit != 0);
    Vec::from_iter(named.map(|(name, _)| name)).join(" and ").replace("x and y and", "x, y and")
}
