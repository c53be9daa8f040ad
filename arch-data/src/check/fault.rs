//! The reasons why a launch cannot run.

/// Hands every fault, with its docs, to another macro. The runtime's `Error` is built from the same
/// list as `Fault`. The types `Axis` and `Cc` must be in scope.
#[doc(hidden)]
#[macro_export]
macro_rules! with_faults {
    ($callback:ident) => {
        $callback! {
            /// The work has no items, and no `LaunchConfig` means "nothing".
            EmptyWork {}
            /// The work is negative.
            NegativeWork {
                /// The axis at fault.
                axis: Axis,
                /// The items asked for.
                size: i128,
            }
            /// The work does not fit 64 bits, or the arithmetic in `work` divides by zero.
            WorkTooLarge {
                /// The axis at fault.
                axis: Axis,
            }
            /// The work has fewer axes than the block, so each item would run many times.
            WorkAxes {
                /// The axes of the work.
                work: u32,
                /// The axes of the block or cluster.
                launch: u32,
            }
            /// An axis of the grid is 0.
            EmptyGrid {
                /// The axis at fault.
                axis: Axis,
            }
            /// An axis of the grid is over its limit.
            GridTooLarge {
                /// The axis at fault.
                axis: Axis,
                /// The blocks on that axis.
                size: u64,
                /// The most blocks that it can have.
                limit: u32,
            }
            /// An index would not fit the type given as `index`.
            IndexOverflow {
                /// The axis at fault.
                axis: Axis,
                /// The last index that a thread would compute.
                last: i128,
                /// The largest value of the type.
                limit: u32,
            }
            /// A cooperative grid cannot be resident all at once.
            NotResident {
                /// The blocks of the grid.
                blocks: u64,
                /// The blocks that the device holds at once.
                limit: u64,
                /// The SMs of the device.
                sms: u32,
            }
            /// An axis of the block is 0.
            EmptyBlock {
                /// The axis at fault.
                axis: Axis,
            }
            /// An axis of the block is over its limit.
            BlockTooLarge {
                /// The axis at fault.
                axis: Axis,
                /// The threads on that axis.
                size: u32,
                /// The most threads that it can have.
                limit: u32,
            }
            /// The block has more threads than any GPU allows.
            TooManyThreads {
                /// The threads of the block.
                threads: u64,
                /// The most threads that a block can have.
                limit: u32,
            }
            /// The block has more threads than the kernel's `__launch_bounds__`.
            LaunchBounds {
                /// The threads of the block.
                threads: u32,
                /// The most threads that the kernel takes.
                limit: u32,
            }
            /// The kernel was compiled for one block, and this is another.
            RequiredBlock {
                /// The block asked for.
                block: [u32; 3],
                /// The block that the kernel requires.
                required: [u32; 3],
            }
            /// The block is not the plan's.
            BlockMismatch {
                /// The block asked for.
                block: [u32; 3],
                /// The plan's block.
                planned: [u32; 3],
            }
            /// The block is outside the range given as `block`.
            BlockOutOfRange {
                /// The threads asked for.
                threads: i128,
                /// The start of the range.
                min: u32,
                /// The end of the range, which is part of it.
                max: u32,
            }
            /// The block needs more registers than a block can have.
            Registers {
                /// The threads of the block.
                threads: u32,
                /// The registers of each thread.
                regs: u32,
                /// The registers that the block is charged for.
                needed: u64,
                /// The most registers that a block can have.
                limit: u32,
                /// The target or device.
                cc: Cc,
            }
            /// The dynamic shared memory is outside what `smem` allows.
            SmemOutOfRange {
                /// The bytes asked for.
                bytes: u64,
                /// The fewest bytes allowed.
                min: u64,
                /// The most bytes allowed.
                max: u64,
            }
            /// The static shared memory is more than ptxas allows.
            StaticSharedMemory {
                /// The static bytes.
                bytes: u32,
                /// The most static bytes that a kernel can have.
                limit: u32,
                /// The target.
                cc: Cc,
            }
            /// The block needs more shared memory than a block can have.
            SharedMemory {
                /// The kernel's own bytes.
                static_bytes: u32,
                /// The bytes of the launch.
                dynamic_bytes: u64,
                /// The most bytes that a block can have, of both kinds together.
                limit: u32,
                /// The target or device.
                cc: Cc,
            }
            /// The launch needs more dynamic shared memory than the kernel was bound with.
            NotOptedIn {
                /// The bytes asked for.
                bytes: u32,
                /// The bytes that the kernel was bound with.
                limit: u32,
            }
            /// The target or device has no clusters.
            NoClusters {
                /// The target or device.
                cc: Cc,
            }
            /// The cluster has more blocks than are portable, or than the device allows.
            ClusterTooLarge {
                /// The blocks of the cluster.
                blocks: u64,
                /// The most blocks that it can have.
                limit: u32,
            }
            /// The kernel was compiled for one cluster, and this is another.
            RequiredCluster {
                /// The cluster asked for.
                cluster: [u32; 3],
                /// The cluster that the kernel requires.
                required: [u32; 3],
            }
            /// The grid is no multiple of the cluster.
            PartialCluster {
                /// The axis at fault.
                axis: Axis,
                /// The blocks of the grid on that axis.
                size: u32,
                /// The blocks of the cluster on that axis.
                cluster: u32,
            }
            /// The kernel uses more registers than `regs` says.
            RegsOverBudget {
                /// The registers that each thread uses.
                used: u32,
                /// The value of `regs`.
                budget: u32,
                /// The target or device.
                cc: Cc,
            }
            /// The kernel uses more static shared memory than `static_smem` says.
            StaticSmemOverBudget {
                /// The bytes that the kernel uses.
                used: u32,
                /// The value of `static_smem`.
                budget: u32,
                /// The target or device.
                cc: Cc,
            }
            /// The signature has another number of parameters than the kernel.
            ParamCount {
                /// The parameters of the signature.
                declared: usize,
                /// The parameters of the kernel.
                expected: usize,
            }
            /// A parameter has another size than the kernel's.
            ParamSize {
                /// Its place in the signature, from 0.
                index: usize,
                /// Its bytes in the signature.
                declared: usize,
                /// Its bytes in the kernel.
                expected: usize,
            }
            /// The parameters take more bytes than a kernel's can.
            ParamsTooLarge {
                /// The bytes of all parameters, with padding.
                bytes: u64,
                /// The most bytes that they can take.
                limit: u32,
                /// The target or device.
                cc: Cc,
            }
        }
    };
}

use crate::{Axis, Cc};

macro_rules! define_fault {
    ($($(#[$doc:meta])* $name:ident { $($(#[$field_doc:meta])* $field:ident: $type:ty,)* })*) => {
        /// Why a launch cannot run, with its numbers.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Fault {
            $($name { $($field: $type),* }),*
        }
    };
}

with_faults!(define_fault);

impl Fault {
    /// How far past its limit it is. Of several failing targets, the worst is shown.
    pub(crate) const fn overshoot(&self) -> u64 {
        match *self {
            Fault::Registers { needed, limit, .. } => needed - limit as u64,
            Fault::LaunchBounds { threads: used, limit }
            | Fault::StaticSharedMemory { bytes: used, limit, .. }
            | Fault::RegsOverBudget { used, budget: limit, .. }
            | Fault::StaticSmemOverBudget { used, budget: limit, .. } => (used - limit) as u64,
            Fault::SharedMemory { static_bytes, dynamic_bytes, limit, .. } => {
                dynamic_bytes.saturating_add(static_bytes as u64) - limit as u64
            }
            _ => 0,
        }
    }

    /// The axis to blame, where it is only one.
    pub(crate) const fn axis(&self) -> Option<usize> {
        match *self {
            Fault::EmptyBlock { axis }
            | Fault::BlockTooLarge { axis, .. }
            | Fault::EmptyGrid { axis }
            | Fault::GridTooLarge { axis, .. }
            | Fault::IndexOverflow { axis, .. }
            | Fault::PartialCluster { axis, .. } => Some(axis as usize),
            _ => None,
        }
    }

    /// The target that its words name.
    pub const fn cc(&self) -> Option<Cc> {
        match *self {
            Fault::Registers { cc, .. }
            | Fault::StaticSharedMemory { cc, .. }
            | Fault::SharedMemory { cc, .. }
            | Fault::NoClusters { cc }
            | Fault::RegsOverBudget { cc, .. }
            | Fault::StaticSmemOverBudget { cc, .. } => Some(cc),
            _ => None,
        }
    }
}
