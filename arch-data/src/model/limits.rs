//! Limits that are the same on every compute capability.
//!
//! Source: "Technical Specifications per Compute Capability" in the CUDA programming guide.

/// Threads in a warp.
pub const WARP: u32 = 32;
/// Threads in a block.
pub const MAX_THREADS: u32 = 1024;
/// The most threads on each axis of a block.
pub const MAX_BLOCK: [u32; 3] = [1024, 1024, 64];
/// The most blocks on each axis of a grid.
pub const MAX_GRID: [u32; 3] = [i32::MAX as u32, 65535, 65535];
/// Registers of a thread.
pub const MAX_REGS: u32 = 255;
/// Barriers of a block.
pub const MAX_BARRIERS: u32 = 16;
/// Registers go to a warp in units of 256, which is 8 for each thread.
pub const REG_UNIT: u32 = 8;
/// The shared memory that a block can have without opting in to more.
pub const DEFAULT_SMEM: u32 = 48 * 1024;
/// The blocks in a cluster that every device with clusters can run.
pub const PORTABLE_CLUSTER: u32 = 8;

/// One of the three axes of a block, a grid or the work.
///
/// ```
/// assert_eq!(launch_config_arch::Axis::Y.to_string(), "y");
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Axis {
    /// The first axis.
    X,
    /// The second axis.
    Y,
    /// The third axis.
    Z,
}

impl Axis {
    #[doc(hidden)]
    pub const ALL: [Axis; 3] = [Axis::X, Axis::Y, Axis::Z];
}

pieces! {
    Axis => |text, axis| say!(text, ["x", "y", "z"][axis as usize]);
}

display_through_say!(Axis);
