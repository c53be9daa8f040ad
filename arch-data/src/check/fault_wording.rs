//! The first line for each fault: the same at compile time, at run time and in the command.

use super::Fault;
use super::text::{Count, Dims, Text};
use crate::limits::PORTABLE_CLUSTER;
use core::fmt;

impl Fault {
    pub const fn text(&self) -> Text {
        let mut text = Text::new();
        self.describe(&mut text);
        text
    }

    #[rustfmt::skip] // A message reads best on one line or two.
    pub(crate) const fn describe(&self, t: &mut Text) {
        match *self {
            Fault::EmptyWork {} => say!(t, "the work is empty, so there is no grid to launch"),
            Fault::NegativeWork { axis, size } =>
                say!(t, "work ", axis, " is ", size, ", under the limit of 0"),
            Fault::WorkTooLarge { axis } => say!(t, "work ", axis, " is over the limit of ", u64::MAX, ", or divides by zero"),
            Fault::WorkAxes { work, launch } =>
                say!(t, "the work has ", work, if work == 1 { " axis" } else { " axes" }, " but the launch has ",
                    launch, ", so each item would run many times"),
            Fault::EmptyGrid { axis } => say!(t, "grid ", axis, " is 0, but every axis needs at least 1 block"),
            Fault::GridTooLarge { axis, size, limit } =>
                say!(t, "grid ", axis, " would be ", size, " blocks, over the limit of ", limit),
            Fault::IndexOverflow { axis, last, limit } =>
                say!(t, "the last index on ", axis, " would be ", last, ", over the limit of ", limit,
                    " for `index = ", if limit == u32::MAX { "u32" } else { "i32" }, "`"),
            Fault::NotResident { blocks, limit, sms } =>
                say!(t, "a cooperative grid of ", blocks, " blocks is over the limit of ", limit, " that ",
                    Count(sms as u64, "SM"), " can hold at once"),
            Fault::EmptyBlock { axis } => say!(t, "block ", axis, " is 0, but every axis needs at least 1 thread"),
            Fault::BlockTooLarge { axis, size, limit } =>
                say!(t, "block ", axis, " is ", size, " threads, over the limit of ", limit),
            Fault::TooManyThreads { threads, limit } =>
                say!(t, "a block of ", threads, " threads is over the limit of ", limit),
            Fault::LaunchBounds { threads, limit } =>
                say!(t, "a block of ", threads, " threads is over the kernel's `__launch_bounds__` of ", limit),
            Fault::RequiredBlock { block, required } =>
                say!(t, "the block is ", Dims(block), ", but the kernel requires ", Dims(required)),
            Fault::BlockMismatch { block, planned } =>
                say!(t, "the block is ", Dims(block), ", but the plan has `block = ", Dims(planned), "`"),
            Fault::BlockOutOfRange { threads, min, max } =>
                say!(t, "a block of ", threads, " threads is outside `block = ", min, "..=", max, "`"),
            Fault::Registers { threads, needed, limit, cc, .. } =>
                say!(t, threads, " threads need ", needed, " registers, but a block on cc ", cc, " can have ", limit),
            Fault::SmemOutOfRange { bytes, min, .. } if bytes < min =>
                say!(t, bytes, " bytes of dynamic shared memory are under the ", min, " that `smem` asks for"),
            Fault::SmemOutOfRange { bytes, max, .. } =>
                say!(t, bytes, " bytes of dynamic shared memory are over the ", max, " that `smem` allows"),
            Fault::StaticSharedMemory { bytes, limit, cc } =>
                say!(t, bytes, " bytes of static shared memory are over the limit of ", limit, " on cc ", cc),
            Fault::SharedMemory { static_bytes, dynamic_bytes, limit, cc } =>
                say!(t, dynamic_bytes.saturating_add(static_bytes as u64), " bytes of shared memory are over the ",
                    limit, " that a block on cc ", cc, " can have"),
            Fault::NotOptedIn { bytes, limit } =>
                say!(t, bytes, " bytes of dynamic shared memory are over the ", limit,
                    " that the kernel is bound with; write `smem = ..=", bytes, "` to opt in"),
            Fault::NoClusters { cc } => say!(t, "clusters need cc 9.0 or later, and cc ", cc, " has none"),
            Fault::ClusterTooLarge { blocks, limit } =>
                say!(t, "a cluster of ", blocks, " blocks is over the ",
                    if limit == PORTABLE_CLUSTER { "portable" } else { "device's" }, " limit of ", limit),
            Fault::RequiredCluster { cluster, required } =>
                say!(t, "the cluster is ", Dims(cluster), ", but the kernel requires ", Dims(required)),
            Fault::PartialCluster { axis, size, cluster } =>
                say!(t, "grid ", axis, " is ", Count(size as u64, "block"), ", which is no multiple of the cluster's ", cluster),
            Fault::RegsOverBudget { used, budget, cc } =>
                say!(t, "the kernel uses ", used, " registers a thread on cc ", cc, ", over `regs = ", budget, "`"),
            Fault::StaticSmemOverBudget { used, budget, cc } =>
                say!(t, "the kernel uses ", used, " bytes of static shared memory on cc ", cc,
                    ", over `static_smem = ", budget, "`"),
            Fault::ParamCount { declared, expected } =>
                say!(t, "the signature has ", Count(declared as u64, "parameter"), ", but the kernel takes ", expected as u64),
            Fault::ParamSize { index, declared, expected } =>
                say!(t, "parameter ", index as u64 + 1, " is ", Count(declared as u64, "byte"),
                    ", but the kernel takes ", expected as u64),
            Fault::ParamsTooLarge { bytes, limit, cc } =>
                say!(t, "the parameters take ", bytes, " bytes, over the limit of ", limit, " on cc ", cc),
        }
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.text().fmt(f)
    }
}
