//! What a kernel's own code assumes about its launch, and how a lock spells that.
//!
//! A fact that is absent is unknown. `launch-config-ptx` finds the facts, for `prepare`.

use launch_config_arch::check::{BlockUse, Compiled, Overrun, Share, SmemNeed};

/// CUDA's built-in variables, in the order of `Assumptions::reads`.
pub const VARIABLES: [&str; 4] = ["threadIdx", "blockIdx", "blockDim", "gridDim"];
pub const INDEX_TYPES: [(u32, &str); 2] = [(i32::MAX as u32, "i32"), (u32::MAX, "u32")];
pub const BLOCK_USES: [(BlockUse, &str); 3] =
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
    /// See the fields of these names in `Compiled`.
    pub overruns: [Option<Overrun>; 3],
    pub smem_need: Option<SmemNeed>,
    /// The dynamic bytes that each thread writes, where the kernel writes no others.
    pub smem_per_thread: Option<u32>,
    /// A bit for each axis on which it reads `blockIdx`, and never multiplies that by `blockDim`.
    pub by_blocks: u8,
}

impl Assumptions {
    /// What holds for a kernel on both of two targets. One target is enough to show a store.
    pub fn and(&self, other: &Assumptions) -> Assumptions {
        fn same<T: Clone + Default + PartialEq>(a: &T, b: &T) -> T {
            if a == b { a.clone() } else { T::default() }
        }
        let block = same(&self.block, &other.block);
        Assumptions {
            reads: self.reads.zip(other.reads).map(|(a, b)| [0, 1, 2, 3].map(|at| a[at] | b[at])),
            work: [0, 1, 2].map(|axis| same(&self.work[axis], &other.work[axis])),
            striding_axes: self.striding_axes & other.striding_axes,
            by_blocks: self.by_blocks & other.by_blocks,
            block: if block.is_any() && self.work != other.work { BlockUse::Unknown } else { block },
            max_index: same(&self.max_index, &other.max_index),
            stores: if other.stores.len() > self.stores.len() { &other.stores } else { &self.stores }.clone(),
            has_atomics: same(&self.has_atomics, &other.has_atomics),
            overruns: [0, 1, 2].map(|axis| same(&self.overruns[axis], &other.overruns[axis])),
            smem_need: same(&self.smem_need, &other.smem_need),
            smem_per_thread: same(&self.smem_per_thread, &other.smem_per_thread),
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
        let is_one = |(_, share): &(_, Share)| matches!(share, Share::PerThread(1) | Share::PerBlock(1));
        let has_one_item = self.strides() == [Some(false); 3] && self.work.iter().flatten().all(is_one);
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
            overruns: self.overruns,
            smem_need: self.smem_need,
            ignores_grid,
            unread_threads,
            unread_blocks,
            axes_without_a_loop,
            block_use,
            ..compiled
        }
    }
}
