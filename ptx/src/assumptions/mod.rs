//! Reads what each kernel assumes about its launch, from its code and that of the functions that it calls.
//!
//! It is no interpreter. It takes each instruction once, keeps integers as polynomials, and notes which tests hold at
//! every write to global memory. Whatever it cannot follow is unknown, and a fact that depends on that is left out.
//!
//! ```
//! use launch_config_ptx::{assumptions::Reader, syntax::Module};
//!
//! let module = Module::parse(".version 8.0 .target sm_75 .entry k() { .reg .b32 %r; mov.u32 %r, %tid.y; }")?;
//! assert_eq!(Reader::new(&module).kernel("k").unwrap().reads, [0b10, 0, 0, 0]);
//! # Ok::<(), launch_config_ptx::syntax::Error>(())
//! ```

mod influence;
mod limits;
mod registers;
mod sum;
mod uses;
mod walk;

use crate::syntax::Module;
use influence::{FIRST_INDEX, GRID_SIZE, PARAMS};
use std::collections::HashMap;
use std::rc::Rc;
use uses::Uses;
use walk::{Summary, step, walk};

pub use limits::{Tile, Work};

/// Calls that nest deeper are not followed, so that the stack cannot overflow.
const MAX_CALL_DEPTH: usize = 64;

/// What PTX shows about a kernel. A set of axes has bit 0 for x, bit 1 for y and bit 2 for z.
#[derive(Clone, Debug)]
pub struct Reading {
    /// The axes on which it reads `threadIdx`, `blockIdx`, `blockDim` and `gridDim`.
    pub reads: [u8; 4],
    /// For each axis, the items past which a block does nothing.
    pub work: [Option<Work>; 3],
    /// The axes on which it loops over its work so that any grid gives the same result.
    pub striding_axes: u8,
    /// The axes on which it reads `blockIdx`, and never multiplies that by `blockDim`.
    pub by_blocks: u8,
    /// Whether any block gives the same result: its threads know only their place in the grid, and never work together.
    pub takes_any_block: bool,
    /// Whether it halves `blockDim.x` in a loop with a barrier, as a reduction does.
    pub halves_block: bool,
    /// Whether it reads `threadIdx.x` but never `blockDim.x`, and so is written for one size of block.
    pub has_fixed_block: bool,
    /// The largest value of the 32-bit type in which it counts its work on x.
    pub max_index: Option<u32>,
    /// The places of the parameters that the address of some store is an offset from.
    pub stores: Vec<usize>,
    /// Whether it may update memory atomically.
    pub has_atomics: bool,
    /// Whether it waits for the kernel before it on the stream.
    pub waits: bool,
}

/// Reads the kernels of one module, and each function that they call only once.
#[derive(Debug)]
pub struct Reader<'a> {
    module: &'a Module,
    summaries: HashMap<&'a str, Option<Rc<Summary>>>,
}

impl<'a> Reader<'a> {
    /// A reader that has read nothing yet.
    pub fn new(module: &'a Module) -> Reader<'a> {
        // The driver provides these functions. A failing `assert` is no part of a kernel's work.
        let heap = Summary::writing(Uses { has_atomics: true, ..Uses::default() });
        let (print, fail) = (Summary::writing(Uses::default()), Summary::default());
        let system = [("vprintf", print), ("malloc", heap.clone()), ("free", heap), ("__assertfail", fail)];
        Reader { module, summaries: system.map(|(name, summary)| (name, Some(Rc::new(summary)))).into() }
    }

    /// `None` if the kernel, or a function that it calls, has an instruction that is not known, is recursive, or calls
    /// through a pointer or out of the module.
    pub fn kernel(&mut self, name: &str) -> Option<Reading> {
        self.summary(name, 0).map(|summary| Reading::of(&summary))
    }

    fn summary(&mut self, name: &str, depth: usize) -> Option<Rc<Summary>> {
        if let Some(known) = self.summaries.get(name) {
            return known.clone();
        }
        let function = self.module.function(name).filter(|_| depth < MAX_CALL_DEPTH)?;
        self.summaries.insert(&function.name, None);
        let (body, mut uses, mut callees) =
            (self.module.body(function).ok()?, Uses::default(), HashMap::new());
        for (at, instruction) in body.instructions.iter().enumerate() {
            uses.add(Uses::of(instruction)?);
            if let Some(call) = instruction.call() {
                uses.add(callees.entry(at).or_insert(self.summary(call.callee?, depth + 1)?).uses);
            }
        }
        let summary = Rc::new(walk(function, &body, uses, &callees));
        self.summaries.insert(&function.name, Some(summary.clone()));
        Some(summary)
    }
}

impl Reading {
    fn of(kernel: &Summary) -> Reading {
        let (uses, [threads, blocks, block_dims, grid_dims]) = (kernel.uses, kernel.uses.reads);
        let work = [0, 1, 2]
            .map(|axis| kernel.effects.as_ref()?.work(axis).filter(|_| kernel.other_steps >> axis & 1 == 0));
        let (mut striding_axes, mut takes_any_block) = (0, threads & 1 != 0 && !uses.cooperates);
        for (axis, work) in (0..).zip(&work) {
            let (bit, depends_on) = (1 << axis, |what: u128| kernel.influences & what << axis != 0);
            if work.as_ref().is_some_and(|work| strides(kernel, work)) && !depends_on(FIRST_INDEX | GRID_SIZE)
            {
                striding_axes |= bit;
            }
            // Another block gives the grid another size, which may serve only as the step of a loop.
            takes_any_block &= grid_dims & bit & !kernel.stepping_axes == 0 && !depends_on(GRID_SIZE);
            takes_any_block &= match work {
                Some(work) if work.tile.is_per_thread => !depends_on(influence::BLOCK_SIZE),
                _ => (threads | block_dims) & bit == 0 && (blocks & bit == 0 || work.is_some()),
            };
        }
        // Where the work is rounded, the index counts in other items.
        let counted =
            work[0].as_ref().filter(|work| work.tile.is_per_thread && work.without_rounding().is_none());
        let counted = counted.filter(|_| grid_dims & 1 & !striding_axes == 0 && !kernel.has_wide_counter);
        let types =
            kernel.index_types.iter().filter(|(tile, _)| Some(*tile) == counted.map(|work| work.tile));
        Reading {
            max_index: types.map(|&(_, max)| max).max().and_then(|max| max.try_into().ok()),
            reads: uses.reads,
            work: work.map(|work| work.map(|work| work.without_rounding().unwrap_or(work))),
            striding_axes,
            by_blocks: blocks & !(kernel.scaled_axes & block_dims),
            takes_any_block,
            halves_block: kernel.halves,
            has_fixed_block: uses.reads_thread_x && block_dims & 1 == 0 && !uses.reads_grid_barrier,
            stores: (0..PARAMS).filter(|&index| kernel.stores & influence::param(index) != 0).collect(),
            has_atomics: uses.has_atomics,
            waits: uses.waits,
        }
    }
}

/// Whether any grid covers the work. Every write must be in a loop that takes the grid's step, and such a loop must run
/// to the end of the work. The others are then those that a compiler adds when it unrolls.
fn strides(kernel: &Summary, work: &Work) -> bool {
    let step = step(work.tile.axis, work.tile.is_per_thread);
    kernel.missing_steps & step == 0
        && kernel.strides.iter().any(|(own, end)| *own == step && end.is_near(&work.items))
}
