//! Every reason why a launch cannot run, each said once: its numbers, its words, and the fixes to try.

use super::details::{Details, Remedy, Remedy::*};
use crate::model::{Axis, Cc, MAX_THREADS, PORTABLE_CLUSTER};
use crate::plan::Key;
use crate::util::{Count, Dims, Text};

/// Declares each fault as `Name { fields } => (its words)`, followed by calls that build its `Details`.
///
/// A macro can only write a `$` that it is given, hence `$d`.
macro_rules! faults {
    ($d:tt $(
        $(#[$doc:meta])* $name:ident { $($(#[$field_doc:meta])* $field:ident: $type:ty,)* }
            => ($($words:expr),+) $(.$detail:ident($value:expr))*;
    )*) => {
        /// Why a launch cannot run, with its numbers.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Fault {
            $($name { $($field: $type),* }),*
        }

        #[allow(unused_variables)]
        impl Fault {
            /// The first line of its message: the same at compile time, at run time and in the command.
            pub(crate) const fn describe(&self, text: &mut Text) {
                match *self { $(Fault::$name { $($field),* } => say!(text, $($words),+)),* }
            }

            /// Whether both are the same variant, whatever their numbers.
            pub(crate) const fn is_like(&self, other: &Fault) -> bool {
                matches!((self, other), $((Fault::$name { .. }, Fault::$name { .. }))|*)
            }

            pub(crate) const fn details(&self) -> Details {
                match *self { $(Fault::$name { $($field),* } => Details::NONE $(.$detail($value))*),* }
            }
        }

        /// Calls another macro with every fault and its docs, which is how the runtime's `Error` gets its
        /// variants. `Axis` and `Cc` must be in scope.
        #[doc(hidden)]
        #[macro_export]
        macro_rules! with_faults {
            ($d callback:ident) => {
                $d callback! { $($(#[$doc])* $name { $($(#[$field_doc])* $field: $type,)* })* }
            };
        }
    };
}

const STRIDE: Remedy = Add(Key::GridStride, "if the kernel loops over its work, add ");

/// `cuda_occupancy.h` has a carveout of 328 KiB for cc 10.7, of which a block can have 327. `cuda.h` allows that only
/// in this mode.
const OVERSIZED: &str = " without `CU_SHARED_MEMORY_MODE_ALLOW_OVERSIZED_SHARED_MEMORY`, a mode that launch-config does not support";

faults! {
    $

    /// The work has no items, and no `LaunchConfig` means "nothing".
    EmptyWork {} => ("the work is empty, so there is no grid to launch");

    /// The work is negative.
    NegativeWork {
        /// The axis at fault.
        axis: Axis,
        /// The items asked for.
        size: i128,
    } => ("work ", axis, " is ", size, ", under the limit of 0");

    /// The work does not fit 64 bits, or the arithmetic in `work` divides by zero.
    WorkTooLarge {
        /// The axis at fault.
        axis: Axis,
    } => ("work ", axis, " is over the limit of ", u64::MAX, ", or divides by zero");

    /// The work has fewer axes than the block, so each item would run many times.
    WorkAxes {
        /// The axes of the work.
        work: u32,
        /// The axes of the block or cluster.
        launch: u32,
    } => (
        "the work has ", work, if work == 1 { " axis" } else { " axes" }, " but the launch has ", launch,
        ", so each item would run many times"
    );

    /// An axis of the grid is 0.
    EmptyGrid {
        /// The axis at fault.
        axis: Axis,
    } => ("grid ", axis, " is 0, but every axis needs at least 1 block").axis(axis);

    /// An axis of the grid is over its limit.
    GridTooLarge {
        /// The axis at fault.
        axis: Axis,
        /// The blocks on that axis.
        size: u64,
        /// The most blocks that it can have.
        limit: u32,
    } => ("grid ", axis, " would be ", size, " blocks, over the limit of ", limit)
        .axis(axis).remedy(STRIDE);

    /// An index would not fit its type: the one given as `index`, or the one that the lock has.
    IndexOverflow {
        /// The axis at fault.
        axis: Axis,
        /// The last index that a thread would compute.
        last: i128,
        /// The largest value of the type.
        limit: u32,
    } => (
        "the last index on ", axis, " would be ", last, ", over the limit of ", limit, " for the kernel's `",
        if limit == u32::MAX { "u32" } else { "i32" }, "` index"
    ).axis(axis);

    /// A cooperative grid cannot be resident all at once.
    NotResident {
        /// The blocks of the grid.
        blocks: u64,
        /// The blocks that the device holds at once.
        limit: u64,
        /// The SMs of the device.
        sms: u32,
    } => (
        "a cooperative grid of ", blocks, " blocks is over the limit of ", limit, " that ",
        Count(sms as u64, "SM"), " can hold at once"
    ).remedy(STRIDE);

    /// With `covers_work`, the grid leaves some of the work out.
    UncoveredWork {
        /// The axis at fault.
        axis: Axis,
        /// The items of the work on that axis.
        items: u64,
        /// The items that the grid covers.
        covered: u64,
    } => ("the grid covers ", covered, " of the ", items, " items of work on ", axis).axis(axis);

    /// The grid is no multiple of the cluster.
    PartialCluster {
        /// The axis at fault.
        axis: Axis,
        /// The blocks of the grid on that axis.
        size: u32,
        /// The blocks of the cluster on that axis.
        cluster: u32,
    } => ("grid ", axis, " is ", Count(size as u64, "block"), ", which is no multiple of the cluster's ", cluster)
        .axis(axis);

    /// An axis of the block is 0.
    EmptyBlock {
        /// The axis at fault.
        axis: Axis,
    } => ("block ", axis, " is 0, but every axis needs at least 1 thread")
        .axis(axis).remedy(BestBlock);

    /// An axis of the block is over its limit.
    BlockTooLarge {
        /// The axis at fault.
        axis: Axis,
        /// The threads on that axis.
        size: u32,
        /// The most threads that it can have.
        limit: u32,
    } => ("block ", axis, " is ", size, " threads, over the limit of ", limit)
        .axis(axis).remedy(BestBlock);

    /// The block has more threads than any GPU allows.
    TooManyThreads {
        /// The threads of the block.
        threads: u64,
        /// The most threads that a block can have.
        limit: u32,
    } => ("a block of ", threads, " threads is over the limit of ", limit)
        .remedy(BestBlock);

    /// The block has more threads than the kernel's `__launch_bounds__`.
    LaunchBounds {
        /// The threads of the block.
        threads: u32,
        /// The most threads that the kernel takes.
        limit: u32,
    } => ("a block of ", threads, " threads is over the kernel's `__launch_bounds__` of ", limit)
        .over_by((threads - limit) as u64).remedy(BestBlock);

    /// The kernel was compiled for one block, and this is another.
    RequiredBlock {
        /// The block asked for.
        block: [u32; 3],
        /// The block that the kernel requires.
        required: [u32; 3],
    } => ("the block is ", Dims(block), ", but the kernel requires ", Dims(required))
        .remedy(Set(required));

    /// A thread of the block writes outside one of the kernel's static shared arrays, whatever the arguments are.
    SharedOverrun {
        /// The threads of the block.
        threads: u32,
        /// The axis at fault.
        axis: Axis,
        /// The most threads on that axis that stay inside.
        limit: u32,
        /// The name of the array.
        array: &'static str,
        /// The bytes of the array.
        bytes: u32,
    } => ("a block of ", threads, " threads overruns the kernel's shared array `", array, "`, which has ", bytes, " bytes")
        .axis(axis).over_by((MAX_THREADS - limit) as u64);

    /// The block is not the plan's.
    BlockMismatch {
        /// The block asked for.
        block: [u32; 3],
        /// The plan's block.
        planned: [u32; 3],
    } => ("the block is ", Dims(block), ", but the plan has `block = ", Dims(planned), "`")
        .remedy(Set(planned));

    /// The block is outside the range given as `block`.
    BlockOutOfRange {
        /// The threads asked for.
        threads: i128,
        /// The start of the range.
        min: u32,
        /// The end of the range, which is part of it.
        max: u32,
    } => ("a block of ", threads, " threads is outside `block = ", min, "..=", max, "`")
        .remedy(BestBlock);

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
    } => (threads, " threads need ", needed, " registers, but a block on cc ", cc, " can have ", limit)
        .over_by(needed - limit as u64).on(cc).remedy(SmallerBlock).remedy(FewerRegs);

    /// The dynamic shared memory is outside what `smem` allows.
    SmemOutOfRange {
        /// The bytes asked for.
        bytes: u64,
        /// The fewest bytes allowed.
        min: u64,
        /// The most bytes allowed.
        max: u64,
    } => (
        bytes, " bytes of dynamic shared memory are ", if bytes < min { "under the " } else { "over the " },
        if bytes < min { min } else { max }, if bytes < min { " that `smem` asks for" } else { " that `smem` allows" }
    ).remedy(Lower);

    /// The static shared memory is more than ptxas allows.
    StaticSharedMemory {
        /// The static bytes.
        bytes: u32,
        /// The most static bytes that a kernel can have.
        limit: u32,
        /// The target.
        cc: Cc,
    } => (bytes, " bytes of static shared memory are over the limit of ", limit, " on cc ", cc)
        .over_by((bytes - limit) as u64).on(cc).remedy(Lower);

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
    } => (
        dynamic_bytes.saturating_add(static_bytes as u64), " bytes of shared memory are over the ", limit,
        " that a block on cc ", cc, " can have",
        if cc.sm() == 107 && dynamic_bytes.saturating_add(static_bytes as u64) <= 327 * 1024 { OVERSIZED } else { "" }
    ).over_by(dynamic_bytes.saturating_add(static_bytes as u64) - limit as u64).on(cc).remedy(SmallerBlock).remedy(Lower);

    /// The block writes past its dynamic shared memory, whatever the arguments are.
    SmemTooSmall {
        /// The threads of the block.
        threads: u64,
        /// The bytes of the launch.
        bytes: u64,
        /// The bytes that the block writes to. It may need more.
        needed: u64,
    } => ("a block of ", Count(threads, "thread"), " needs ", needed, " bytes of dynamic shared memory, but gets ", bytes)
        .over_by(needed).remedy(MoreSmem(needed));

    /// The launch needs more dynamic shared memory than the kernel was bound with.
    NotOptedIn {
        /// The bytes asked for.
        bytes: u32,
        /// The bytes that the kernel was bound with.
        limit: u32,
    } => (
        bytes, " bytes of dynamic shared memory are over the ", limit,
        " that the kernel is bound with; write `smem = ..=", bytes, "` to opt in"
    );

    /// The target or device has no clusters.
    NoClusters {
        /// The target or device.
        cc: Cc,
    } => ("clusters need cc 9.0 or later, and cc ", cc, " has none").on(cc);

    /// The cluster has more blocks than are portable, or than the device allows.
    ClusterTooLarge {
        /// The blocks of the cluster.
        blocks: u64,
        /// The most blocks that it can have.
        limit: u32,
    } => (
        "a cluster of ", blocks, " blocks is over the ",
        if limit == PORTABLE_CLUSTER { "portable" } else { "device's" }, " limit of ", limit
    ).remedy(Add(Key::NonPortableCluster, "to let the device decide, add "));

    /// The kernel was compiled for one cluster, and this is another.
    RequiredCluster {
        /// The cluster asked for.
        cluster: [u32; 3],
        /// The cluster that the kernel requires.
        required: [u32; 3],
    } => ("the cluster is ", Dims(cluster), ", but the kernel requires ", Dims(required))
        .remedy(Set(required));

    /// The cluster has more blocks than the kernel's `__launch_bounds__` allow.
    ClusterBounds {
        /// The blocks of the cluster.
        blocks: u64,
        /// The most blocks that the kernel takes.
        limit: u32,
    } => ("a cluster of ", blocks, " blocks is over the kernel's `__launch_bounds__` of ", limit)
        .remedy(Set([limit, 1, 1]));

    /// The kernel was compiled to run in clusters of a size that the launch gives, and the launch gives none.
    NeedsCluster {} => ("the kernel must be launched in clusters, but the launch has no `cluster`");

    /// With `dependent`, the kernel would run while the one ahead of it still writes.
    NeverWaits {
        /// The target.
        cc: Cc,
    } => ("the kernel's code for cc ", cc, " never waits for the kernel ahead of it, so `dependent` would be a race")
        .on(cc);

    /// The kernel uses more registers than `regs` says.
    RegsOverBudget {
        /// The registers that each thread uses.
        used: u32,
        /// The value of `regs`.
        budget: u32,
        /// The target or device.
        cc: Cc,
    } => ("the kernel uses ", used, " registers a thread on cc ", cc, ", over `regs = ", budget, "`")
        .over_by((used - budget) as u64).on(cc).remedy(Set([used, 1, 1]));

    /// The kernel uses more static shared memory than `static_smem` says.
    StaticSmemOverBudget {
        /// The bytes that the kernel uses.
        used: u32,
        /// The value of `static_smem`.
        budget: u32,
        /// The target or device.
        cc: Cc,
    } => (
        "the kernel uses ", used, " bytes of static shared memory on cc ", cc, ", over `static_smem = ", budget, "`"
    ).over_by((used - budget) as u64).on(cc).remedy(Set([used, 1, 1]));

    /// The signature has another number of parameters than the kernel.
    ParamCount {
        /// The parameters of the signature.
        declared: usize,
        /// The parameters of the kernel.
        expected: usize,
    } => ("the signature has ", Count(declared as u64, "parameter"), ", but the kernel takes ", expected);

    /// A parameter has another size than the kernel's.
    ParamSize {
        /// Its place in the signature, from 0.
        index: usize,
        /// Its bytes in the signature.
        declared: usize,
        /// Its bytes in the kernel.
        expected: usize,
    } => ("parameter ", index + 1, " is ", Count(declared as u64, "byte"), ", but the kernel takes ", expected);

    /// The parameters take more bytes than a kernel's can.
    ParamsTooLarge {
        /// The bytes of all parameters, with padding.
        bytes: u64,
        /// The most bytes that they can take.
        limit: u32,
        /// The target or device.
        cc: Cc,
    } => ("the parameters take ", bytes, " bytes, over the limit of ", limit, " on cc ", cc);
}

impl Fault {
    #[cold]
    pub(crate) const fn worse(self, other: Fault) -> Fault {
        if other.details().overshoot > self.details().overshoot { other } else { self }
    }
}

pieces! {
    Fault => |text, fault| fault.describe(text);
}

display_through_say!(Fault);
