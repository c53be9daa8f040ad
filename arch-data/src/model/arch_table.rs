//! One row for each compute capability.
//!
//! Source: `cuda_occupancy.h` and CCCL's `arch_traits.h` in CUDA 13.5; for 3.5, 3.7 and 7.2, which
//! CCCL lacks, the CUDA programming guide. The Blackwell tuning guide gives 32 blocks and 128 KiB for
//! 12.0, but the headers, the programming guide and Nsight Compute on real cards give 24 and 100.

use super::arch::Arch;
use super::cc::Cc;

// The sizes that an SM's shared memory can be set to, in KiB.
const FIXED: &[u32] = &[];
const UP_TO_96: &[u32] = &[0, 8, 16, 32, 64, 96];
const HALF_OR_64: &[u32] = &[32, 64];
const UP_TO_100: &[u32] = &[0, 8, 16, 32, 64, 100];
const UP_TO_164: &[u32] = &[0, 8, 16, 32, 64, 100, 132, 164];
const UP_TO_228: &[u32] = &[0, 8, 16, 32, 64, 100, 132, 164, 196, 228];

macro_rules! rows {
    ($($sm:literal | $threads:literal $blocks:literal
        | $regs:literal $block_regs:literal $parts:literal
        | $smem:literal $block_smem:literal $reserved:literal $unit:literal $carveouts:ident
        | $barriers:expr;)*) => {
        &[$(Arch {
            cc: Cc::from_sm($sm),
            threads_per_sm: $threads,
            blocks_per_sm: $blocks,
            regs_per_sm: $regs * 1024,
            regs_per_block: $block_regs * 1024,
            sub_partitions: $parts,
            smem_per_sm: $smem * 1024,
            smem_per_block_optin: $block_smem * 1024,
            smem_reserved_per_block: $reserved * 1024,
            smem_unit: $unit,
            carveouts_kib: $carveouts,
            barriers_per_sm: $barriers,
        }),*]
    };
}

/// In ascending order, which lookups rely on.
const ARCHS: &[Arch] = rows! {
//      | an SM holds    | registers, in Ki | shared memory, in KiB; unit in bytes   | barriers
//   sm | threads blocks |  SM block  parts |  SM block reserved  unit  carveouts    | an SM
     35 |    2048     16 |  64    64      4 |  48    48        0   256  FIXED        | None;
     37 |    2048     16 | 128    64      4 | 112    48        0   256  FIXED        | None;
     50 |    2048     32 |  64    64      4 |  64    48        0   256  FIXED        | None;
     52 |    2048     32 |  64    64      4 |  96    48        0   256  FIXED        | None;
     53 |    2048     32 |  64    32      4 |  64    48        0   256  FIXED        | None;
     60 |    2048     32 |  64    64      2 |  64    48        0   256  FIXED        | None;
     61 |    2048     32 |  64    64      4 |  96    48        0   256  FIXED        | None;
     62 |    2048     32 |  64    32      4 |  64    48        0   256  FIXED        | None;
     70 |    2048     32 |  64    64      4 |  96    96        0   256  UP_TO_96     | None;
     72 |    2048     32 |  64    64      4 |  96    96        0   256  UP_TO_96     | None;
     75 |    1024     16 |  64    64      4 |  64    64        0   256  HALF_OR_64   | None;
     80 |    2048     32 |  64    64      4 | 164   163        1   128  UP_TO_164    | None;
     86 |    1536     16 |  64    64      4 | 100    99        1   128  UP_TO_100    | None;
     87 |    1536     16 |  64    64      4 | 164   163        1   128  UP_TO_164    | None;
     88 |    1536     16 |  64    64      4 | 100    99        1   128  UP_TO_100    | None;
     89 |    1536     24 |  64    64      4 | 100    99        1   128  UP_TO_100    | None;
     90 |    2048     32 |  64    64      4 | 228   227        1   128  UP_TO_228    | Some(64);
    100 |    2048     32 |  64    64      4 | 228   227        1   128  UP_TO_228    | Some(64);
    103 |    2048     32 |  64    64      4 | 228   227        1   128  UP_TO_228    | Some(32);
    107 |    1024     16 |  64    64      4 | 228   227        1   128  UP_TO_228    | Some(16);
    110 |    1536     24 |  64    64      4 | 228   227        1   128  UP_TO_228    | Some(24);
    120 |    1536     24 |  64    64      4 | 100    99        1   128  UP_TO_100    | Some(24);
    121 |    1536     24 |  64    64      4 | 100    99        1   128  UP_TO_100    | Some(24);
};

impl Arch {
    /// Every known compute capability, oldest first.
    ///
    /// ```
    /// let oldest = &launch_config_arch::Arch::all()[0];
    /// assert_eq!(oldest.cc().to_string(), "3.5");
    /// ```
    pub const fn all() -> &'static [Arch] {
        ARCHS
    }

    /// Looks up a capability in any spelling: `"8.6"`, `"86"`, `"sm_86"`, `"compute_86"`, `"sm_90a"`.
    ///
    /// ```
    /// use launch_config_arch::Arch;
    ///
    /// assert_eq!(Arch::find("sm_90a"), Arch::find("9.0"));
    /// assert_eq!(Arch::find("8.5"), None);
    /// ```
    pub const fn find(cc: &str) -> Option<&'static Arch> {
        let cc = some!(Cc::parse(cc));
        let arch = Arch::at_or_before(cc);
        if arch.cc.sm() == cc.sm() && cc.takes_its_suffix() { Some(arch) } else { None }
    }

    /// The limits to assume for a real device, which may be newer than the table, where it does not report them.
    #[doc(hidden)]
    pub const fn assumed_for(cc: Cc) -> Arch {
        let nearest = Arch { cc, ..*Arch::at_or_before(cc) };
        match Arch::at_or_before(cc).cc.sm() == cc.sm() {
            true => nearest,
            // These two differ between neighbours, and a wrong guess would refuse a good launch.
            false => Arch { barriers_per_sm: None, carveouts_kib: FIXED, ..nearest },
        }
    }

    /// The newest row that is no newer than `cc`, or else the oldest.
    pub(crate) const fn at_or_before(cc: Cc) -> &'static Arch {
        let row = largest!(row from 0, to ARCHS.len() - 1, where ARCHS[row as usize].cc.sm() <= cc.sm());
        &ARCHS[or!(row, 0) as usize]
    }
}
