//! What launches, but probably not as its author meant. This file lists the lints. Each has a file of its own,
//! where its test stands beside its numbers and its words:
//!
//! - `find` is the test. It gives the numbers as a `Found`, and the key, the weight and the fixes to try as `Details`.
//! - `describe` puts the numbers into words.
//! - `KEYS` are the places where a warning from const evaluation can stand, the likeliest first.

#[macro_use]
mod list;
mod prelude;

mod assumed_block;
mod better_block;
mod level;
mod low_occupancy;
mod missing_smem;
mod needs_cooperative;
mod needs_opt_in;
mod partial_warp;
mod small_grid;
mod spills;
mod unchecked_regs;
pub mod unchecked_site;
pub mod uncovered_work;
mod unused_axis;

pub use level::Level;

// The text of each row is its warning for a named constant, since const evaluation cannot put numbers into a warning.
// A lint without `in` has no file, because only the macro can find it.
lints! {
    LowOccupancy low_occupancy Deny "occupancy is under `min_occupancy`" in low_occupancy;
    BetterBlock better_block Warn "another block would keep the GPU busier" in better_block;
    PartialWarp partial_warp Warn "the block is no multiple of 32 threads" in partial_warp;
    SmallGrid small_grid Warn "the grid leaves SMs without a block" in small_grid;
    UncheckedSite unchecked_site Warn "this value may not fit, and no check sees it";
    NeedsOptIn needs_opt_in Warn "the launch passes 48 KiB of shared memory, and nothing here opts in" in needs_opt_in;
    Spills spills Warn "the kernel spills registers" in spills;
    UncheckedRegs unchecked_regs Warn "the kernel's registers are not known, so this block may not fit" in unchecked_regs;
    MissingSmem missing_smem Warn "the kernel uses `extern __shared__` memory, but gets 0 bytes" in missing_smem;
    NeedsCooperative needs_cooperative Warn "the kernel synchronises its grid in a plain launch" in needs_cooperative;
    StaleLock stale_lock Warn "a source, a header or a setting has changed since `prepare`";
    MissingKernel missing_kernel Warn "some of the file's targets lack the kernel";
    ArgType arg_type Deny "this type is not the one that the kernel takes";
    ArgOrder arg_order Deny "parameters bear the kernel's names in each other's places";
    ArgSign arg_sign Warn "this integer differs in sign from the one that the kernel takes";
    ArgMut arg_mut Warn "the kernel may write to this buffer";
    UncheckedGrid unchecked_grid Warn "the bounds of this grid's y or z are over 65535, and no check sees it";
    UncheckedArgs unchecked_args Warn "the arguments of this launch are not checked against the kernel";
    LargeFrom large_from Warn "this large file is read again for each attribute that names it";
    UnusedAxis unused_axis Warn "the launch spreads over an axis that the kernel never reads" in unused_axis;
    AssumedBlock assumed_block Warn "the kernel's code may not be right for this block" in assumed_block;
    UncoveredWork uncovered_work Warn "the grid can leave some of the kernel's work out" in uncovered_work;
    DryRun dry_run Deny "the dry run refuses this launch";
}
