//! Every public item of the released crates, with its type. This file stops compiling when one is lost or
//! changed. Add to it at each release, and never change a line of it.

// Most of this is only compiled.
#![allow(dead_code, clippy::type_complexity)]

use cudarc::driver::sys::CUdeviceptr;
use cudarc::driver::{
    CudaContext, CudaFunction, CudaModule, CudaSlice, CudaStream, DevicePtr, DevicePtrMut, DriverError,
    LaunchConfig,
};
use launch_config::arch::{Arch, Axis, Cc, Gpu, Occupancy, Resource, Resources, UnknownGpu};
use launch_config::{Error, Kernel, Plan, Waves, Work, launch_config};
use launch_config_kernel_info::{self as info, Image, ImageKind, KernelFile};
use std::fmt::{Debug, Display};
use std::hash::Hash;
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::sync::Arc;

/// Each type has these traits, and can be sent and shared between threads.
macro_rules! traits {
    ($($type:ty: $($bound:path),*;)*) => {$(
        const _: () = {
            const fn has<T: Debug + Send + Sync + Unpin $(+ $bound)*>() {}
            has::<$type>()
        };
    )*};
}

traits! {
    Arch: Copy, Eq, UnwindSafe, RefUnwindSafe;
    Axis: Copy, Eq, Hash, Display;
    Cc: Copy, Ord, Hash, Display;
    Gpu: Copy, Eq;
    Occupancy: Copy, Eq, Display;
    Resource: Copy, Eq, Hash, Display;
    Resources: Copy, Eq, Default;
    UnknownGpu<'static>: Copy, Eq, std::error::Error;
    Error: Clone, Eq, std::error::Error, UnwindSafe, RefUnwindSafe;
    Kernel: Clone, Display, UnwindSafe, RefUnwindSafe;
    Plan: Copy, Display, UnwindSafe, RefUnwindSafe;
    Waves: Copy, Eq, Display;
    Everything: Clone;
    info::Error: Clone, std::error::Error, From<std::io::Error>;
    info::Kernel: Clone, Default, Eq;
    Image: Display;
    ImageKind: Copy, Eq;
    KernelFile: ;
}

macro_rules! functions {
    ($($($function:expr),+ => $type:ty;)*) => { $($(const _: $type = $function;)+)* };
}

functions! {
    Arch::all => fn() -> &'static [Arch];
    Arch::find => fn(&str) -> Option<&'static Arch>;
    Arch::cc => fn(&Arch) -> Cc;
    Arch::threads_per_sm, Arch::blocks_per_sm, Arch::regs_per_sm, Arch::regs_per_block, Arch::sub_partitions,
    Arch::smem_per_sm, Arch::smem_per_block_optin, Arch::smem_reserved_per_block, Arch::smem_unit,
    Arch::warps_per_sm => fn(&Arch) -> u32;
    Arch::barriers_per_sm => fn(&Arch) -> Option<u32>;
    Arch::carveouts_kib => fn(&Arch) -> &'static [u32];
    Arch::occupancy => fn(&Arch, Resources, u32) -> Occupancy;
    Arch::best_block => fn(&Arch, Resources) -> Option<u32>;
    Arch::regs_budget, Arch::smem_budget => fn(&Arch, Resources, u32, u32) -> Option<u32>;
    Cc::major, Cc::minor => fn(Cc) -> u32;
    Gpu::all => fn() -> &'static [Gpu];
    Gpu::find => fn(&str) -> Result<&'static Gpu, UnknownGpu<'_>>;
    Gpu::name => fn(&Gpu) -> &'static str;
    Gpu::arch => fn(&Gpu) -> &'static Arch;
    Gpu::sms => fn(&Gpu) -> u32;
    Occupancy::blocks, Occupancy::warps, Occupancy::max_warps => fn(&Occupancy) -> u32;
    Occupancy::percent => fn(&Occupancy) -> f64;
    Occupancy::limit => fn(&Occupancy, Resource) -> Option<u32>;
    Occupancy::is_limited_by => fn(&Occupancy, Resource) -> bool;
    |occupancy| occupancy.limited_by().collect() => fn(&Occupancy) -> Vec<Resource>;
    Resources::new => fn() -> Resources;
    Resources::regs, Resources::static_smem, Resources::dynamic_smem, Resources::barriers,
    Resources::carveout => fn(Resources, u32) -> Resources;

    Plan::block => fn(&Plan) -> (u32, u32, u32);
    Plan::occupancy => fn(&Plan) -> Occupancy;
    Plan::config => fn(&Plan, u32) -> Result<LaunchConfig, Error>;
    Plan::with_block => fn(&Plan, (u8, i64)) -> Result<Plan, Error>;
    Plan::with_smem => fn(&Plan, usize) -> Result<Plan, Error>;
    Plan::check => fn(&Plan, LaunchConfig) -> Result<LaunchConfig, Error>;
    Plan::bind => fn(&Plan, CudaFunction) -> Result<Kernel, Error>;
    Kernel::config => fn(&Kernel, [usize; 3]) -> Result<LaunchConfig, Error>;
    Kernel::function => fn(&Kernel) -> &CudaFunction;
    Kernel::verify => fn(&Kernel) -> Result<(), Error>;
    Kernel::occupancy => fn(&Kernel) -> Occupancy;
    Kernel::waves => fn(&Kernel, u64) -> Result<Waves, Error>;
    Waves::blocks, Waves::blocks_per_wave, Waves::count => fn(&Waves) -> u64;
    Waves::idle_share => fn(&Waves) -> f64;

    KernelFile::open => fn(String) -> Result<KernelFile, info::Error>;
    KernelFile::from_reader => fn(std::io::Stdin) -> Result<KernelFile, info::Error>;
    KernelFile::from_bytes => fn(Vec<u8>) -> Result<KernelFile, info::Error>;
    KernelFile::images => fn(&KernelFile) -> &[Image];
    KernelFile::is_module => fn(&KernelFile) -> bool;
    KernelFile::find => for<'a> fn(&'a KernelFile, &str, Cc) -> Result<&'a info::Kernel, info::Error>;
    KernelFile::targets => fn(&KernelFile, &str) -> Result<Vec<Cc>, info::Error>;
    Image::kind => fn(&Image) -> ImageKind;
    Image::cc => fn(&Image) -> Cc;
    Image::kernels => fn(&Image) -> Result<&[info::Kernel], info::Error>;
    info::Kernel::name => fn(&info::Kernel) -> &str;
    info::Kernel::demangled => fn(&info::Kernel) -> Option<String>;
    info::Kernel::static_smem => fn(&info::Kernel) -> u32;
    info::Kernel::regs, info::Kernel::barriers, info::Kernel::max_threads,
    info::Kernel::stack_bytes => fn(&info::Kernel) -> Option<u32>;
    info::Kernel::required_block, info::Kernel::required_cluster => fn(&info::Kernel) -> Option<[u32; 3]>;
    info::Kernel::spills => fn(&info::Kernel) -> Option<bool>;
    info::Kernel::spill_bytes => fn(&info::Kernel) -> Option<(u32, u32)>;
    info::Kernel::param_sizes => fn(&info::Kernel) -> Option<&[u32]>;

    Everything::new => fn(CudaFunction) -> Result<Everything, Error>;
    Everything::load => fn(&Arc<CudaModule>) -> Result<Everything, Error>;
    Everything::kernel => fn(&Everything) -> &Kernel;
    Embedded::load_embedded => fn(&Arc<CudaContext>) -> Result<Embedded, Error>;
    Embedded::launch => unsafe fn(&Embedded, &CudaStream, u32, CUdeviceptr, u16) -> Result<(), Error>;
}

/// These can be called in constants.
const fn are_const(arch: &Arch, gpu: &Gpu, plan: &Plan) {
    let kernel = Resources::new().regs(1).static_smem(1).dynamic_smem(1).barriers(1).carveout(1);
    let occupancy = arch.occupancy(kernel, 1);
    _ = (Arch::all(), Arch::find(""), arch.cc().major(), arch.cc().minor(), arch.warps_per_sm());
    _ = (arch.threads_per_sm(), arch.blocks_per_sm(), arch.regs_per_sm(), arch.regs_per_block());
    _ = (arch.sub_partitions(), arch.smem_per_sm(), arch.smem_per_block_optin(), arch.smem_unit());
    _ = (arch.smem_reserved_per_block(), arch.barriers_per_sm(), arch.carveouts_kib());
    _ = (arch.best_block(kernel), arch.regs_budget(kernel, 1, 1), arch.smem_budget(kernel, 1, 1));
    _ = (occupancy.blocks(), occupancy.warps(), occupancy.max_warps(), occupancy.percent());
    _ = (occupancy.limit(Resource::Warps), occupancy.is_limited_by(Resource::Registers));
    _ = (Gpu::all(), gpu.name(), gpu.arch(), gpu.sms(), plan.block(), plan.occupancy(), Everything::PLAN);
    _ = (Resource::SharedMemory, Resource::Blocks, Resource::Barriers);
    _ = (ImageKind::Cubin, ImageKind::Ptx, ImageKind::Log);
}

fn is_work(work: impl Work, axis: Axis) {
    let (Axis::X | Axis::Y | Axis::Z) = axis;
    macro_rules! each {
        ($($int:ty)*) => { $(is_work(<$int>::MAX, axis);)* };
    }
    each!(u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize);
    _ = (work, is_work((1, 1_u8, 1_u64), axis), is_work([1, 1], axis));
}

macro_rules! variants {
    ($function:ident: $error:ty; $($name:ident { $($field:ident: $type:ty),* })*) => {
        fn $function(error: $error) {
            type Enum = $error;
            match error {
                $(Enum::$name { $($field,)* .. } => { $(let _: $type = $field;)* })*
                _ => {}
            }
        }
    };
}

variants! {
    launch_errors: Error;
    EmptyWork {}
    NegativeWork { axis: Axis, size: i128 }
    WorkTooLarge { axis: Axis }
    WorkAxes { work: u32, launch: u32 }
    EmptyGrid { axis: Axis }
    GridTooLarge { axis: Axis, size: u64, limit: u32 }
    IndexOverflow { axis: Axis, last: i128, limit: u32 }
    NotResident { blocks: u64, limit: u64, sms: u32 }
    EmptyBlock { axis: Axis }
    BlockTooLarge { axis: Axis, size: u32, limit: u32 }
    TooManyThreads { threads: u64, limit: u32 }
    LaunchBounds { threads: u32, limit: u32 }
    RequiredBlock { block: [u32; 3], required: [u32; 3] }
    BlockMismatch { block: [u32; 3], planned: [u32; 3] }
    BlockOutOfRange { threads: i128, min: u32, max: u32 }
    Registers { threads: u32, regs: u32, needed: u64, limit: u32, cc: Cc }
    SmemOutOfRange { bytes: u64, min: u64, max: u64 }
    StaticSharedMemory { bytes: u32, limit: u32, cc: Cc }
    SharedMemory { static_bytes: u32, dynamic_bytes: u64, limit: u32, cc: Cc }
    NotOptedIn { bytes: u32, limit: u32 }
    NoClusters { cc: Cc }
    ClusterTooLarge { blocks: u64, limit: u32 }
    RequiredCluster { cluster: [u32; 3], required: [u32; 3] }
    PartialCluster { axis: Axis, size: u32, cluster: u32 }
    RegsOverBudget { used: u32, budget: u32, cc: Cc }
    StaticSmemOverBudget { used: u32, budget: u32, cc: Cc }
    ParamCount { declared: usize, expected: usize }
    ParamSize { index: usize, declared: usize, expected: usize }
    ParamsTooLarge { bytes: u64, limit: u32, cc: Cc }
    Requirement { condition: &'static str, values: Vec<(&'static str, String)> }
    WrongContext { kernel_device: usize, stream_device: usize }
    Unsupported { key: &'static str, needs: &'static str }
    Load { kernel: String, source: DriverError }
    Launch { kernel: String, grid: [u32; 3], block: [u32; 3], smem_bytes: u32, device: String, source: DriverError }
    Driver { action: &'static str, source: DriverError }
}

variants! {
    file_errors: info::Error;
    TooLarge { what: &'static str, limit: u64 }
    Damaged { format: &'static str, detail: String }
    NoCodeFor { cc: Cc, available: Vec<String> }
    UnknownTarget { cc: Cc }
    UnknownKernel { name: String, cc: Option<Cc>, near: Vec<String> }
    AmbiguousKernel { name: String, candidates: Vec<String> }
}

fn plain_file_errors(error: Arc<std::io::Error>) -> [info::Error; 4] {
    [info::Error::Io(error), info::Error::Empty, info::Error::Foreign, info::Error::NoDeviceCode]
}

// Between them, these three have every key and every lint.
#[launch_config(crate = launch_config, cc = "9.0", sms = 132, block = 128, regs = 32, smem = 16, name = "k")]
#[launch_config(smem_per_thread = 4, static_smem = 16, barriers = 2, carveout = 50, max_threads = 512)]
#[launch_config(min_occupancy = 25, per_thread = 4, grid_stride, index = i32, work = n, requires = n > 0)]
#[launch_config(cooperative, cluster = 2, non_portable_cluster, warn(low_occupancy, better_block))]
#[launch_config(allow(partial_warp, small_grid, unchecked_site), deny(needs_opt_in, spills))]
unsafe fn everything(
    n: u32,
    x: &[f32],
    y: &mut [f32],
    z: Option<&[f32]>,
    w: Option<&mut [f32]>,
    p: *const u8,
);

#[launch_config(from = "fixtures/exact.ptx", name = "exact", per_block = 1, block = (16, 8))]
unsafe fn embedded(out: *mut f32, unused: u16);

#[launch_config(gpu = "RTX 4090", block = 32..=1024, smem = ..=4096)]
const RANGED: Plan;

type Optional<'a> = (Option<&'a dyn DevicePtr<f32>>, Option<&'a mut dyn DevicePtrMut<f32>>);

unsafe fn launches(
    kernel: &Everything,
    stream: &CudaStream,
    config: LaunchConfig,
    (x, y): (&impl DevicePtr<f32>, &mut CudaSlice<f32>),
    (z, w): Optional<'_>,
) -> Result<(), Error> {
    // SAFETY: nothing calls this function.
    unsafe {
        kernel.launch(stream, 1, x, y, z, w, 0)?;
        kernel.launch_with(stream, config, 1, x, y, None, None, 0)
    }
}

/// What the second release added.
mod second {
    use super::*;
    use cudarc::driver::sys::CUevent_flags;
    use cudarc::driver::{CudaEvent, DeviceRepr, LaunchArgs};
    use cudarc::nvrtc::Ptx;
    use launch_config::{CheckedBuilder, CheckedLaunch, Listed};

    traits! {
        Error: From<DriverError>;
    }

    type Launched = Result<Option<(CudaEvent, CudaEvent)>, Error>;

    functions! {
        launch_config::check => fn(&CudaFunction, LaunchConfig) -> Result<LaunchConfig, Error>;
        launch_config::load_module => fn(&Arc<CudaContext>, Ptx) -> Result<Arc<CudaModule>, Error>;
        Kernel::check => fn(&Kernel, LaunchConfig) -> Result<LaunchConfig, Error>;
        CudaStream::checked_builder => for<'a> fn(&'a CudaStream, &'a CudaFunction) -> CheckedBuilder<'a>;
        CheckedBuilder::record_kernel_launch
            => for<'a> fn(&'a mut CheckedBuilder<'static>, CUevent_flags) -> &'a mut CheckedBuilder<'static>;
        CheckedBuilder::launch, CheckedBuilder::launch_cooperative
            => unsafe fn(&mut CheckedBuilder<'static>, LaunchConfig) -> Launched;
        Image::source => fn(&Image) -> Option<&str>;
        info::Kernel::max_cluster => fn(&info::Kernel) -> Option<u32>;
        info::Kernel::is_final => fn(&info::Kernel) -> bool;
        info::Kernel::signature => fn(&info::Kernel) -> Option<String>;

        Family::<f32>::load_named => fn(&Arc<CudaModule>, &str) -> Result<Family<f32>, Error>;
        ByType::<f64>::load => fn(&Arc<CudaModule>) -> Result<ByType<f64>, Error>;
        <ByType<f64> as Listed>::NAME => &str;
        ImageKind::Lock => ImageKind;
    }

    fn builder<'a>(builder: &mut CheckedBuilder<'a>, n: &'a u32, x: &'a mut CudaSlice<f32>) {
        let _: &mut LaunchArgs<'a> = builder.arg(n).arg(x).unchecked();
    }

    variants! {
        launch_errors: Error;
        ClusterBounds { blocks: u64, limit: u32 }
        NeedsCluster {}
        UncoveredWork { axis: Axis, items: u64, covered: u64 }
        Overflow { key: &'static str }
        NoArm { cc: Cc }
        NotInFamily { name: String, pattern: &'static str }
    }

    variants! {
        file_errors: info::Error;
        NewerLock { version: u32 }
    }

    const PLAIN_FILE_ERRORS: [info::Error; 2] = [info::Error::UnnamedTarget, info::Error::MergeConflict];

    #[launch_config(cc = ["8.6", "9.0"], work = n, covers_work, block = n.min(256) in 32..=256)]
    #[launch_config(smem = n % 64 in ..=64, regs = match cc { 9.0.. => 64, _ => 32 })]
    #[launch_config(allow(unchecked_regs, missing_smem, needs_cooperative, stale_lock, missing_kernel))]
    #[launch_config(warn(arg_type, arg_order), deny(arg_sign, arg_mut, unchecked_grid))]
    unsafe fn computed(n: u32);

    #[launch_config(from = "fixtures/locked/family.cu", name = "relu_f*")]
    unsafe fn family<T: DeviceRepr>(x: &mut [T], n: u32);

    #[launch_config(from = "fixtures/locked/launch-config.lock", name = [f32 => "relu_f32", f64 => "relu_f64"])]
    unsafe fn by_type<T: DeviceRepr>(x: &mut [T], n: u32);

    #[launch_config(from = "fixtures/locked/types.cu")]
    #[repr(C)]
    struct Camera {
        origin: [f32; 3],
        fov: f32,
        frame: u64,
    }
}
