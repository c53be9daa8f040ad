//! Kernels that add to a counter, so that a check can see what has run.

use cuda_double::{Effect, Function};
use cudarc::driver::{CudaContext, CudaFunction, CudaModule, CudaSlice};
use launch_config::Error;
use std::sync::Arc;

pub struct Kernel {
    /// What the double is told, since it compiles no PTX.
    pub function: Function,
    /// The oldest version of PTX and the oldest target that it compiles for.
    needs: (&'static str, u32),
    directives: &'static str,
    body: &'static str,
}

/// One thread of each block adds the block's threads.
const COUNT: &str = "mov.u32 %word, %tid.x; setp.ne.u32 %skip, %word, 0; @%skip ret;
    mov.u32 %word, %ntid.x; cvt.u64.u32 %number, %word; red.global.add.u64 [%total], %number;";

/// The same for one block, with no atomic. It lets the next kernel start at once, so only the wait keeps two of
/// them from losing a count.
const COUNT_AFTER_A_WAIT: &str = "griddepcontrol.launch_dependents; griddepcontrol.wait;
    mov.u32 %word, %tid.x; setp.ne.u32 %skip, %word, 0; @%skip ret;
    mov.u32 %word, %ntid.x; cvt.u64.u32 %number, %word;
    ld.volatile.global.u64 %old, [%total]; add.u64 %number, %number, %old; st.volatile.global.u64 [%total], %number;";

/// Each thread writes its own word of the second parameter, and then counts as above.
const MARK_AND_COUNT: &str = ".reg .b32 %block, %size, %thread;
    mov.u32 %block, %ctaid.x; mov.u32 %size, %ntid.x; mov.u32 %thread, %tid.x; mad.lo.u32 %word, %block, %size, %thread;
    ld.param.u64 %old, [p1]; cvta.to.global.u64 %old, %old; mul.wide.u32 %number, %word, 4;
    add.u64 %old, %old, %number; st.global.u32 [%old], %word;
    setp.ne.u32 %skip, %thread, 0; @%skip ret;
    cvt.u64.u32 %number, %size; red.global.add.u64 [%total], %number;";

pub fn kernels() -> Vec<Kernel> {
    let kernel = |name, needs @ (_, target), directives, body, change: fn(&mut Function)| {
        let mut function = Function::new(name, &[8]);
        (function.effect, function.virtual_arch) = (Effect::AddsThreads, Some(target));
        change(&mut function);
        Kernel { function, needs, directives, body }
    };
    fn with_block_size(function: &mut Function, blocks: u32) {
        (function.required_block, function.required_cluster) = (Some([128, 1, 1]), Some([blocks, 1, 1]));
        function.counts_clusters = true;
    }
    let (any, hopper, cuda_13) = (("6.0", 50), ("7.8", 90), ("9.0", 90));
    let add_int =
        "ld.param.u32 %word, [p1]; cvt.u64.u32 %number, %word; red.global.add.u64 [%total], %number;";
    let add_last = "ld.param.u64 %number, [p1+120]; red.global.add.u64 [%total], %number;";
    vec![
        kernel("counts", any, "", COUNT, |_| {}),
        kernel("counts_for_a_shape", any, "", COUNT, |k| k.param_sizes.push(8)),
        kernel("marks", any, "", MARK_AND_COUNT, |k| k.param_sizes.push(8)),
        kernel("pointers", any, "", COUNT, |k| k.param_sizes = vec![8; 6]),
        kernel("adds_an_int", any, "", add_int, |k| {
            (k.param_sizes, k.effect) = (vec![8, 4], Effect::AddsLastWord)
        }),
        kernel("adds_from_a_map", any, "", add_last, |k| {
            (k.param_sizes, k.effect) = (vec![8, 128], Effect::AddsLastWord)
        }),
        kernel("traps", any, "", "trap;", |k| k.effect = Effect::Traps),
        kernel("waits", hopper, "", COUNT_AFTER_A_WAIT, |_| {}),
        kernel("needs_a_cluster", hopper, ".explicitcluster", COUNT, |k| k.needs_cluster = true),
        kernel("pairs", hopper, ".explicitcluster .reqnctapercluster 2, 1, 1", COUNT, |k| {
            k.required_cluster = Some([2, 1, 1])
        }),
        kernel("wide_cluster", hopper, ".explicitcluster .reqnctapercluster 16, 1, 1", COUNT, |k| {
            k.required_cluster = Some([16, 1, 1])
        }),
        kernel(
            "fixed_block",
            cuda_13,
            ".blocksareclusters .reqntid 128, 1, 1 .reqnctapercluster 1, 1, 1",
            COUNT,
            |k| with_block_size(k, 1),
        ),
        kernel(
            "counts_clusters",
            cuda_13,
            ".blocksareclusters .reqntid 128, 1, 1 .reqnctapercluster 2, 1, 1",
            COUNT,
            |k| with_block_size(k, 2),
        ),
    ]
}

impl Kernel {
    pub fn ptx(&self) -> String {
        let Kernel { function, needs: (version, target), directives, body } = self;
        let param = |(index, &bytes): (usize, &usize)| {
            format!(".param .align {} .b8 p{index}[{bytes}]", bytes.min(64))
        };
        format!(
            ".version {version}\n.target sm_{target}\n.address_size 64\n.visible .entry {}({}) {directives} {{
            .reg .b32 %word; .reg .b64 %total, %number, %old; .reg .pred %skip;
            ld.param.u64 %total, [p0]; cvta.to.global.u64 %total, %total;\n{body}\nret;\n}}\n",
            function.name.to_string_lossy(),
            Vec::from_iter(function.param_sizes.iter().enumerate().map(param)).join(", ")
        )
    }
}

/// A module with only this kernel.
pub fn module(context: &Arc<CudaContext>, name: &str) -> Result<Arc<CudaModule>, Error> {
    let kernel = kernels().into_iter().find(|kernel| kernel.function.name.to_bytes() == name.as_bytes());
    launch_config::load_module(context, kernel.expect("a kernel of the list").ptx().into())
}

pub fn function(context: &Arc<CudaContext>, name: &str) -> Result<CudaFunction, Error> {
    launch_config::load_function(&module(context, name)?, name)
}

/// What the launches of `action`, on the default stream, add to a counter.
pub fn counted<T>(
    context: &Arc<CudaContext>,
    action: impl FnOnce(&mut CudaSlice<u64>) -> Result<T, Error>,
) -> Result<u64, Error> {
    let stream = context.default_stream();
    let mut total = stream.alloc_zeros(1)?;
    action(&mut total)?;
    let total = stream.clone_dtoh(&total)?;
    stream.synchronize()?;
    Ok(total[0])
}
