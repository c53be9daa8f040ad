"""What the steps need to know about each project. Which kernels a function loads was read from its source by a model."""

import json
import re
import subprocess
import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from . import cargo

CC = "8.6"

# A regular expression, and what replaces it.
Rewrite = tuple[str, str]

# The arguments of a call.
ARGUMENTS = rf"((?:[^()]|{cargo.PARENTHESES})*)"


@dataclass(frozen=True, kw_only=True)
class Project:
    kernel_crate: str
    compiler: str
    flags: Sequence[str]
    extra_flags: Mapping[str, Sequence[str]] = field(default_factory=dict)
    launch_crate: str
    features: Sequence[str] = ()
    # The folder of the sources, from the crate that launches them.
    sources: str
    # A regular expression to look for in a function's path and text, then its source and its `name`. The first
    # match counts, and its groups can be used.
    kernels: Sequence[tuple[str, str, str]]
    # What a function has if it starts a builder.
    builder: str
    to_checked_builder: Sequence[Rewrite]
    to_load_module: Sequence[Rewrite]
    # The arguments for `cargo test` that choose the tests which launch.
    tests: Sequence[str]
    # A regular expression for each refusal that was read against the source, and its cause.
    true_refusals: Sequence[tuple[str, str]]
    # What mends those in Rust code.
    mends: Sequence[Rewrite]
    # A regular expression for each statement that pushes arguments onto `BUILDER`, and the operand that each of
    # its arguments becomes in `args!`.
    pushes: Sequence[Rewrite]
    # What `args!` needs of the project: a file, and the code to add to it.
    for_args: tuple[str, str]
    # Whether the builder borrows its values, which then must be in the statement that launches.
    borrows: bool
    # A build script to replace that of the crate with the kernels.
    build_script: str = ""
    # The steps that apply to it, if not all do.
    steps: Sequence[str] = ()

    def flags_of(self, source: str) -> list[str]:
        return [*self.flags, *self.extra_flags.get(source, [])]

    def patch(self) -> str:
        return f'[patch.crates-io]\n{self.kernel_crate}.path = "../{self.kernel_crate}"\n'

    def restore(self, crate: str) -> Path:
        table = "package.metadata.launch-config"
        settings = f'[{table}]\ncc = ["{CC}"]\ncompiler = "{self.compiler}"\nflags = {json.dumps(self.flags)}\n'
        for source in self.extra_flags:
            settings += f'[{table}.source."{source}"]\nflags = {json.dumps(self.flags_of(source))}\n'
        copy = cargo.restore(crate, settings if crate == self.kernel_crate else self.patch())
        if crate == self.kernel_crate and self.build_script:
            (copy / "build.rs").write_text(self.build_script)
        return copy

    def prepare(self) -> bool:
        subprocess.run(["launch-config", "prepare"], cwd=self.restore(self.kernel_crate), check=True)
        return True

    def lock(self) -> Path:
        return Path(self.kernel_crate, "launch-config.lock")

    def locked_sources(self) -> list[dict[str, Any]]:
        return list(tomllib.loads(self.lock().read_text())["source"])

    def kernel(self, path: Path, function: str) -> tuple[str, str] | None:
        """The `from` and the `name` of a function's kernels."""
        for marker, source, name in self.kernels:
            if found := re.search(marker, f"{path}\n{function}"):
                return f"{self.sources}/{found.expand(source).lower()}.cu", found.expand(name)
        return None

    def kernel_keys(self, path: Path, function: str) -> str | None:
        kernel = self.kernel(path, function)
        return kernel and f'from = "{kernel[0]}", name = "{kernel[1]}"'


CANDLE = Project(
    kernel_crate="candle-kernels",
    compiler="nvcc",
    flags=["--expt-relaxed-constexpr", "-std=c++17", "-O3"],
    launch_crate="candle-core",
    features=["--features=cuda"],
    sources="../candle-kernels/src",
    kernels=[
        (r'"asort_asc"', "sort", "asort_*"),
        (r'kernel_name::<T>\("(\w+)"\), &kernels::(\w+)', r"\2", r"\1_*"),
        (r'"fast_sum"', "reduce", "fast_*"),
        (r"U::KERNEL\), &kernels::UNARY", "unary", "u*"),
        (r"U::KERNEL\), &kernels::BINARY", "binary", "b*"),
        (r"kernels::BINARY", "binary", "*"),
        (r'"(is|gather|ia|s|sa)_u32"', "indexing", r"\1_*"),
        (r'"max_pool2d"', "conv", "*_pool2d_*"),
        (r"kernels::TERNARY", "ternary", "where_*"),
        (r"kernels::CAST", "cast", "cast_*"),
        (r"fn (const_set|copy2d)\(", "fill", r"\1_*"),
        (r'"ucopy_f32"', "unary", "ucopy_*"),
        (r"fn quantize_q8_1\(", "quantized", "quantize_q8_1"),
        (r"fn dequantize_(f32|f16)\(", "quantized", r"dequantize_block_*_\1"),
        (r"fn mul_mat_via_q8_1\(", "quantized", "mul_mat_q*"),
        (r"fn (get_rows|dequantize_mul_mat_vec|mul_mat_vec|indexed_moe_forward)", "quantized", r"\1_*"),
    ],
    builder=r"func\.builder\(\)|\.launch_builder\(&func\)",
    to_checked_builder=[
        (r"\.launch_builder\(", ".checked_builder("),
        (r"cudarc::driver::LaunchArgs<", "launch_config::CheckedBuilder<"),
        (r"use cudarc::driver::CudaFunction;", r"\g<0> use launch_config::CheckedLaunch;"),
        (r"use cudarc::driver::PushKernelArg;", "use launch_config::CheckedLaunch;"),
        (r"PushKernelArg, ", ""),
        (r"pub enum CudaError \{", r"\g<0> #[error(transparent)] Launch(#[from] launch_config::Error),"),
    ],
    to_load_module=[(r"self\.context\.load_module\(", "launch_config::load_module(&self.context, ")],
    tests=["--test=all", "--", "gpu", "cuda"],
    true_refusals=[
        (r"`ucopy_\w+` would write past the end of argument 5", "the output's view is only as long as the source"),
        (
            r"`mul_mat_vec_\w+_cuda[2-8]` would \w+ past the end of argument [13]",
            "a block does two rows, of an odd count",
        ),
    ],
    mends=[(r"dst\.slice_mut\(dst_offset\.\.dst_offset \+ to_copy\)", "dst.slice_mut(dst_offset..)")],
    pushes=[
        (rf"BUILDER\.arg\({ARGUMENTS}\);", "{}"),
        (rf"barg!\(\s*BUILDER,{ARGUMENTS}\);", "&({})"),
        (r"(\w+)\.builder_arg\(&mut BUILDER\);", "&{}"),
    ],
    for_args=(
        "src/cuda_backend/mod.rs",
        """
unsafe impl<'a, 'b: 'a, T: DeviceRepr> PushKernelArg<&'b SlicePtrOrNull<T>> for cudarc::driver::LaunchArgs<'a> {
    fn arg(&mut self, arg: &'b SlicePtrOrNull<T>) -> &mut Self { arg.builder_arg(self); self }
}

unsafe impl<'a, 'b: 'a> PushKernelArg<&'b crate::scalar::Scalar> for cudarc::driver::LaunchArgs<'a> {
    fn arg(&mut self, arg: &'b crate::scalar::Scalar) -> &mut Self { arg.builder_arg(self); self }
}
""",
    ),
    borrows=True,
    # candle's own script compiles every kernel once more. Nothing here is run, so empty PTX will do.
    build_script="""
fn main() {
    let files = std::fs::read_dir("src").unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap());
    let names = files.filter_map(|file| Some(file.strip_suffix(".cu")?.to_uppercase()));
    let code: String = names.map(|name| format!("#[allow(dead_code)] pub const {name}: &str = \\"\\";")).collect();
    std::fs::write(std::env::var("OUT_DIR").unwrap() + "/ptx.rs", code).unwrap();
}
""",
)

# It launches candle's kernels, through the builder of candle-core.
CANDLE_NN = replace(CANDLE, launch_crate="candle-nn", steps=["sites"])

TRACT = Project(
    kernel_crate="tract-cuda",
    compiler="nvrtc",
    flags=["--std=c++17"],
    # tract appends this file to generated code, which has included the header.
    extra_flags={"src/kernels/cu/deconv.cu": ["--pre-include=common.cuh"]},
    launch_crate="tract-cuda",
    sources="src/kernels/cu",
    kernels=[
        (r"kernels/(element_wise|binary)\.rs", r"\1", r"\1_*"),
        (r"kernels/iff\.rs", "binary", "iff_*"),
        (r'"(tract_causal_conv1d_update_f16|tract_gdn_recurrent_f16)"', "gdn_recurrent", r"\1"),
        (r"nn/(reduce|layer_norm|leaky_relu|softmax|apply_rope|group_norm)\.rs", "nn", r"\1_*"),
        (r"nn/gelu_approximate\.rs", "nn", "gelu_approx_*"),
        (r"nn/scaled_masked_softmax\.rs", "nn", "scaled*masked_softmax_*"),
        (r"nn/pool\.rs", "nn", "*_pool_2d_*"),
        (r"nn/rms_norm\.rs", "nn", "*rms_norm_*"),
        (r"array/resize\.rs", "array", "resize_axis_*"),
        (r"array/(cumsum|gather|gather_nd|rotate_half|diag_gather|cast)\.rs", "array", r"\1_*"),
        (r"array/dispatch\.rs", "array", "copy_*"),
        (r"fn cuda_launch_cfg_for_cpy\(", "array", "copy_nd*"),
        (r"fn dft_launch_config\(", "fft", "*dft_*"),
        (r'"stft_dft_forward"', "fft", "stft*"),
        (r"kernels/fft\.rs", "fft", "*ft*"),
        (r"kernels/flash_attn\.rs", "flash_attn", "attention_*"),
        (r"kernels/deconv\.rs", "deconv", "deconv2d_*"),
        (r"fn dispatch_(ggml_matvec|ggml_skinny_f32)\(", "mm_mv", r"\1_*"),
        (r"fn launch_fixup_ggml_q\(", "mm_mv_q", "mul_mat_*fixup*"),
        (r"fn launch_matmul_ggml_q\(", "mm_mv_q", "mul_mat_*"),
        (r"fn dispatch_ggml_matvec_q\(", "mm_mv_q", "mul_vec_*"),
        (r"quant_act_q81\.rs", "quantize", "quantize_*"),
    ],
    builder=r"TractLaunchArgs::new\(",
    to_checked_builder=[
        (r"stream\.launch_builder\(", "stream.checked_builder("),
        (r"inner: LaunchArgs<", "inner: CheckedBuilder<"),
        (
            r"DeviceRepr, LaunchArgs, .*",
            "DeviceRepr, LaunchConfig}; use launch_config::{CheckedBuilder, CheckedLaunch};",
        ),
    ],
    # tract compiles to cubins, and the dry run needs PTX.
    to_load_module=[
        (r"self\.inner\.load_module\(", "launch_config::load_module(&self.inner, "),
        (r"nvrtcGetCUBIN(?=(Size)?[(,])", "nvrtcGetPTX"),
        (r"--gpu-architecture=sm_", "--gpu-architecture=compute_"),
    ],
    # Those two take minutes on the host.
    tests=["--lib", "--", "--skip=test_copy_"],
    true_refusals=[
        (r"`(attention_tailq|copy_nd4)_\w+` would read past", "a strided window's view is only as long as its items"),
        (r"parameter 3 is 8 bytes, but the kernel takes 4", "`quantize_*` is given a `u64` for `int32_t k`"),
    ],
    mends=[
        (r"Ok\(buffer\.slice\(offset\.\.\(offset \+ len\)\)\)", "Ok(buffer.slice(offset..))"),
        (r"push::<u64>\(k\)", "push_i32(k)"),
    ],
    pushes=[
        (rf"BUILDER\.push_view\({ARGUMENTS}\);", "{}"),
        (rf"BUILDER\.push_i32\({ARGUMENTS}\);", "({}) as i32"),
        *((rf"BUILDER\.push::<{ty}>\({ARGUMENTS}\);", f"({{}}) as {ty}") for ty in ["i32", "i64", "u64", "f32"]),
        (r"BUILDER\.push_slice_i32\(&\[([^;]*)\]\);", "({}) as i32"),
        (r"for arg in \[([^;]*)\] \{\s*BUILDER\.push_i32\(arg as i32\);\s*\}", "({}) as i32"),
    ],
    for_args=(
        "src/kernels/launch_args.rs",
        """
pub trait Arg<'a> { fn push_to(self, args: &mut TractLaunchArgs<'a>); }

impl<'a, T> Arg<'a> for &'a CudaView<'_, T> {
    fn push_to(self, args: &mut TractLaunchArgs<'a>) { args.push_view(self) }
}

macro_rules! by_value {
    ($($ty:ty),*) => { $(impl Arg<'_> for $ty { fn push_to(self, args: &mut TractLaunchArgs) { args.arg_typed(self) } })* };
}
by_value!(i32, i64, i128, u64, f32);

impl<'a> TractLaunchArgs<'a> {
    pub fn arg(&mut self, arg: impl Arg<'a>) -> &mut Self { arg.push_to(self); self }
}
""",
    ),
    borrows=False,
)

PROJECTS = {"candle": CANDLE, "candle-nn": CANDLE_NN, "tract": TRACT}
