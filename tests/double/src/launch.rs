//! The three ways to launch, and what each refuses.

use crate::{Device, Effect, Launch, Status, call, does_nothing, require, status, stream};

/// `CUlaunchConfig`.
#[repr(C)]
struct Config {
    grid: [u32; 3],
    block: [u32; 3],
    smem: u32,
    stream: usize,
    attributes: *const Attribute,
    attribute_count: u32,
}

/// `CUlaunchAttribute`.
#[repr(C)]
struct Attribute {
    id: u32,
    padding: u32,
    value: [u32; 16],
}

const COOPERATIVE: u32 = 2;
const CLUSTER_DIMENSION: u32 = 4;
const PROGRAMMATIC_STREAM_SERIALIZATION: u32 = 6;

/// An H200, which has 132 SMs, took a cooperative grid of 1,056 blocks of 128 in clusters of 2, and no more.
const CLUSTERED_BLOCKS_PER_SM: u32 = 8;

type Args = *const *const u8;

impl Config {
    fn attribute(&self, id: u32) -> Option<[u32; 3]> {
        // SAFETY: the caller's array has `attribute_count` elements.
        let mut attributes =
            (0..self.attribute_count as usize).map(|index| unsafe { &*self.attributes.add(index) });
        attributes
            .find(|attribute| attribute.id == id)
            .map(|attribute| [0, 1, 2].map(|axis| attribute.value[axis]))
    }
}

fn volume(dims: [u32; 3]) -> u64 {
    dims.into_iter().fold(1, |product: u64, size| product.saturating_mul(size.into()))
}

fn within(dims: [u32; 3], limits: [u32; 3]) -> bool {
    dims.into_iter().zip(limits).all(|(size, limit)| (1..=limit).contains(&size))
}

fn cluster_limit(device: &mut Device, function: usize) -> Result<u32, Status> {
    require(device.limits.major >= 9, status::NOT_SUPPORTED)?;
    Ok(if device.function(function)?.allows_large_clusters { device.max_cluster } else { 8 })
}

/// The blocks that the device holds at once.
fn resident(device: &mut Device, function: usize, config: &Config) -> Result<u64, Status> {
    let (limits, sms, function) = (device.limits, device.sms, device.function(function)?);
    let is_clustered = config.attribute(CLUSTER_DIMENSION).or(function.required_cluster).is_some();
    let blocks = limits.blocks_per_sm(function, volume(config.block) as u32, config.smem);
    Ok(u64::from(if is_clustered { blocks.min(CLUSTERED_BLOCKS_PER_SM) } else { blocks } * sms))
}

fn run(device: &mut Device, effect: Effect, threads: u64, args: &[Vec<u8>]) -> Result<(), Status> {
    let word = |bytes: &[u8]| bytes.iter().rev().take(8).fold(0, |word, &byte| word << 8 | u64::from(byte));
    let number = match (effect, args.last()) {
        (Effect::AddsThreads, _) => threads,
        (Effect::AddsLastWord, Some(last)) => word(last),
        (Effect::Traps, _) => {
            device.sticky = Some(status::LAUNCH_FAILED);
            return Ok(());
        }
        _ => return Ok(()),
    };
    let total = stream::memory(device, word(&args[0]) as usize, 8)?;
    total.copy_from_slice(&(word(total) + number).to_le_bytes());
    Ok(())
}

fn launch(name: &'static str, handle: usize, config: &Config, is_cooperative: bool, args: Args) -> Status {
    call(name, |device| {
        let Config { grid, block, smem, .. } = *config;
        let function = device.function(handle)?.clone();
        let running =
            function.required_block.filter(|_| function.counts_clusters && block == [1; 3]).unwrap_or(block);
        let threads = volume(running);
        device.on_stream(config.stream)?;
        require(
            within(grid, [i32::MAX as u32, 65535, 65535]) && within(block, [1024, 1024, 64]),
            status::INVALID_VALUE,
        )?;
        require(threads <= function.launch_bounds.unwrap_or(1024).into(), status::INVALID_VALUE)?;
        require(function.required_block.is_none_or(|required| required == running), status::INVALID_VALUE)?;
        require(smem <= function.dynamic_smem_limit(&device.limits), status::INVALID_VALUE)?;
        require(
            threads <= device.limits.threads_with_regs(&function).into(),
            status::LAUNCH_OUT_OF_RESOURCES,
        )?;

        let cluster = config.attribute(CLUSTER_DIMENSION);
        require(!function.needs_cluster || cluster.is_some(), status::INVALID_CLUSTER_SIZE)?;
        if let Some(cluster) = cluster.or(function.required_cluster) {
            let divides = function.counts_clusters
                || grid.into_iter().zip(cluster).all(|(blocks, size)| blocks.is_multiple_of(size));
            let is_required = function.required_cluster.is_none_or(|required| required == cluster);
            require(
                volume(cluster) <= cluster_limit(device, handle)?.into() && divides && is_required,
                status::INVALID_CLUSTER_SIZE,
            )?;
        }
        if is_cooperative {
            require(device.is_cooperative, status::NOT_SUPPORTED)?;
            require(volume(grid) <= resident(device, handle, config)?, status::COOPERATIVE_LAUNCH_TOO_LARGE)?;
        }
        // SAFETY: the caller passes a pointer to the bytes of each of the kernel's parameters.
        let read = |(index, &size)| unsafe { std::slice::from_raw_parts(*args.add(index), size) }.to_vec();
        let (kernel, args) = (
            function.name.to_string_lossy().into(),
            Vec::from_iter(function.param_sizes.iter().enumerate().map(read)),
        );
        let blocks_per_cell =
            function.required_cluster.filter(|_| function.counts_clusters).map_or(1, volume);
        run(device, function.effect, volume(grid).saturating_mul(blocks_per_cell * threads), &args)?;
        let is_dependent =
            config.attribute(PROGRAMMATIC_STREAM_SERIALIZATION).is_some_and(|[flag, ..]| flag != 0);
        device.this_call().launch =
            Some(Launch { kernel, grid, block, smem, cluster, is_cooperative, is_dependent, args });
        Ok(())
    })
}

macro_rules! plain_launches {
    ($($name:ident $is_cooperative:literal $(, $extra:ident)?;)*) => {$(
        #[unsafe(no_mangle)]
        extern "C" fn $name(
            function: usize, gx: u32, gy: u32, gz: u32, bx: u32, by: u32, bz: u32, smem: u32, stream: usize, args: Args,
            $($extra: usize)?
        ) -> Status {
            if does_nothing() {
                return status::SUCCESS;
            }
            let (grid, block, attributes) = ([gx, gy, gz], [bx, by, bz], std::ptr::null());
            let config = Config { grid, block, smem, stream, attributes, attribute_count: 0 };
            launch(stringify!($name), function, &config, $is_cooperative, args)
        }
    )*};
}

plain_launches! {
    cuLaunchKernel false, _extra;
    cuLaunchCooperativeKernel true;
}

#[unsafe(no_mangle)]
extern "C" fn cuLaunchKernelEx(config: &Config, function: usize, args: Args, _extra: usize) -> Status {
    launch(
        "cuLaunchKernelEx",
        function,
        config,
        config.attribute(COOPERATIVE).is_some_and(|[flag, ..]| flag != 0),
        args,
    )
}

#[unsafe(no_mangle)]
extern "C" fn cuOccupancyMaxPotentialClusterSize(
    size: &mut u32,
    function: usize,
    _config: &Config,
) -> Status {
    call("cuOccupancyMaxPotentialClusterSize", |device| {
        // An H200's driver fails for a kernel that leaves its cluster open, and for one whose cluster is too large.
        let (limit, function) = (cluster_limit(device, function)?, device.function(function)?);
        *size = function.required_cluster.map_or(limit, |required| volume(required) as u32);
        require(!function.needs_cluster && *size <= limit, status::INVALID_CLUSTER_SIZE)
    })
}

#[unsafe(no_mangle)]
extern "C" fn cuOccupancyMaxActiveClusters(clusters: &mut u32, function: usize, config: &Config) -> Status {
    call("cuOccupancyMaxActiveClusters", |device| {
        let blocks = volume(config.attribute(CLUSTER_DIMENSION).ok_or(status::INVALID_VALUE)?);
        require(blocks <= cluster_limit(device, function)?.into(), status::INVALID_CLUSTER_SIZE)?;
        *clusters = (resident(device, function, config)? / blocks) as u32;
        Ok(())
    })
}
