"""Adopts `load_module` and `checked_builder` as a user would, and runs the project's own tests on the driver double."""

import json
import os
import re
import shutil
import subprocess
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from . import cargo
from .projects import CANDLE, Project, Rewrite

# The double plays an H100, so that the PTX has the kernels for 8-bit floats too.
CC = "9.0"
HERE, FOLDER, PTX, STUBS = Path(__file__).parent, Path("adopted"), Path("ptx").absolute(), Path("stubs").absolute()

DEVICE_PROPERTIES = """
#include <driver_types.h>
int cudaGetDeviceProperties(struct cudaDeviceProp *properties) {
    *properties = (struct cudaDeviceProp){
        .major = 9, .multiProcessorCount = 82, .maxThreadsPerBlock = 1024, .maxGridSize = {2147483647, 65535, 65535},
        .sharedMemPerBlockOptin = 232448,
    };
    return 0;
}
"""

# candle-nn launches through the builder of candle-core, and needs no change. The first line ends the table of patches.
CANDLE_TESTS = """
candle-core.path = "."
[dev-dependencies.candle-nn]
version = "=0.11.1"
features = ["cuda"]
[[test]]
name = "all"
path = "tests/all.rs"
"""

# What the run needs beyond the adoption. None of it changes a launch.
FOR_THE_RUN: Sequence[Rewrite] = [
    # These two paths of candle launch from C++. Without them it launches its own kernels.
    (r"super::fast_mmv?q::try_fwd\(self, self_shape, storage, layout\)\?", "None"),
    # The double runs no kernel, so tract's tests must go on after a wrong result.
    (rf"\.close_enough{cargo.PARENTHESES}", r"\g<0>.or(anyhow::Ok(()))"),
    (
        r"mod tests \{",
        r"\g<0> macro_rules! assert { ($($t:tt)*) => { () } } macro_rules! assert_eq { ($($t:tt)*) => { () } }",
    ),
]


def rewrite(crate: Path, rewrites: Sequence[Rewrite]) -> None:
    for file in crate.glob("src/**/*.rs"):
        text = file.read_text()
        for pattern, replacement in rewrites:
            text = re.sub(pattern, replacement, text)
        file.write_text(text)


def copy(crate: str, settings: str = "") -> Path:
    """Without what only its benchmarks and examples need, and with no CUDA library to link to."""
    folder = cargo.restore(crate, settings, FOLDER, features=[])
    manifest = (folder / "Cargo.toml").read_text().replace('"dynamic-linking"', '"dynamic-loading"')
    unused = r"\[\[(bench|example|test)\]\]|\[dev-dependencies\.(clap|criterion)\]|\[build-dependencies\.\w+\]"
    tables = [table for table in re.split(r"\n(?=\[)", manifest) if not re.match(unused, table)]
    (folder / "Cargo.toml").write_text("\n".join(tables))
    return folder


def add_candles_kernels_and_tests(crate: Path) -> None:
    """Compiles the PTX as candle's build script does, but only once."""
    kernels, constants = copy(CANDLE.kernel_crate), ""
    for name in re.findall(r"^mdl!\((\w+)", (kernels / "src/lib.rs").read_text(), re.MULTILINE):
        ptx = PTX / CANDLE.kernel_crate / f"{name.lower()}.ptx"
        if not ptx.exists():
            ptx.parent.mkdir(parents=True, exist_ok=True)
            command = ["nvcc", "-w", "-ptx", f"-arch=compute_{CC.replace('.', '')}", *CANDLE.flags]
            subprocess.run([*command, "-o", ptx, kernels / f"src/{name.lower()}.cu"], check=True)
        constants += f"pub const {name}: &str = include_str!({json.dumps(str(ptx))});\n"
    (kernels / "src/compiled.rs").write_text(constants)
    (kernels / "build.rs").write_text("fn main() {}")
    rewrite(kernels, [(r'concat!\(env!\("OUT_DIR"\), "/ptx.rs"\)', '"compiled.rs"')])
    shutil.copyfile(HERE / "candle_tests.rs", crate / "tests/all.rs")
    with (crate / "Cargo.toml").open("a") as manifest:
        manifest.write(CANDLE_TESTS)


def make_libraries() -> None:
    """The double, and a library in which every call succeeds for each of the others that cudarc loads."""
    STUBS.mkdir(exist_ok=True)
    subprocess.run(["cargo", "build", "--quiet", "--package=cuda-double"], cwd=cargo.ROOT, check=True)
    shutil.copyfile(Path(os.environ["CARGO_TARGET_DIR"], "debug/libcuda_double.so"), STUBS / "libcuda.so")
    for library in ["cublas", "cublasLt", "cudnn", "curand", "cudart"]:
        bindings = Path("published/cudarc/src", "runtime" if library == "cudart" else library.lower(), "sys/mod.rs")
        calls = set(re.findall(r"pub unsafe fn (cu\w+)", bindings.read_text())) - {"cudaGetDeviceProperties"}
        source = DEVICE_PROPERTIES + "".join(f"int {call}() {{ return 0; }}\n" for call in sorted(calls))
        command = ["cc", "-shared", "-fPIC", f"-I{os.environ['CUDA_HOME']}/include", "-xc", "-"]
        subprocess.run([*command, "-o", STUBS / f"lib{library}.so"], input=source, text=True, check=True)


def run_tests(project: Project, crate: Path) -> str:
    settings = {
        "LD_LIBRARY_PATH": f"{STUBS}:{os.environ['CUDA_HOME']}/lib",
        "CUDA_DOUBLE_CC": CC,
        "LAUNCH_CONFIG_DRY_RUN": "report",
        # tract compiles its kernels when it starts, and keeps them there.
        "XDG_CACHE_HOME": str(PTX),
        "PROPTEST_RNG_SEED": "1",
        "PROPTEST_CASES": "48",
        "PROPTEST_MAX_SHRINK_ITERS": "0",
        "RUST_BACKTRACE": "0",
    }
    command = ["cargo", "test", "--quiet", *project.features, *project.tests, "--nocapture", "--test-threads=1"]
    log = FOLDER / f"{crate.name}.log"
    with log.open("w") as output:
        subprocess.run(command, cwd=crate, env=os.environ | settings, stdout=output, stderr=output, check=False)
    if "\ntest result: " not in log.read_text():
        raise RuntimeError(f"the tests did not run to their end; see {log.absolute()}")
    return log.read_text()


def adopt(project: Project) -> bool:
    is_candle = project.kernel_crate == CANDLE.kernel_crate
    crate = copy(project.launch_crate, project.patch() if is_candle else "")
    for what, rewrites in [("`checked_builder`", project.to_checked_builder), ("both", project.to_load_module)]:
        rewrite(crate, rewrites)
        print("{} removes {} lines and adds {}".format(what, *cargo.changed_lines(crate)), flush=True)
    rewrite(crate, FOR_THE_RUN)
    if is_candle:
        add_candles_kernels_and_tests(crate)
    else:
        with (crate / "src/lib.rs").open("a") as root:
            root.write(f"#[cfg(test)]\n#[path = {json.dumps(str(HERE / 'tract_tests.rs'))}]\nmod odd_shapes;\n")
    make_libraries()
    passes = refusals_are_true(project, run_tests(project, crate))
    # A refusal ends its test, and so hides the launches after it.
    print("with the causes in Rust code mended:", flush=True)
    rewrite(crate, project.mends)
    log = run_tests(project, crate)
    return all([passes, refusals_are_true(project, log), count_buffers(log) >= 30])


def count_buffers(log: str) -> int:
    """Goes by the report on each kernel's first launch. Returns the number of kernels."""
    reports = dict(reversed(re.findall(r"the dry run of `(\w+)`:\n((?:  .*\n)*)", log)))
    buffers: Counter[str] = Counter()
    reasons: Counter[str] = Counter()
    for report in reports.values():
        everywhere = re.findall(r"^  not checked: (.*)", report, re.MULTILINE)
        for reach, *own in re.findall(r"^  argument \d+: (\w+)[^;\n]*(?:; not checked: (.*))?", report, re.MULTILINE):
            doubts = {doubt for listed in [*own, *everywhere] for doubt in listed.split(", ") if doubt}
            buffers["whole" if not doubts else "in part" if reach == "reaches" else "not at all"] += 1
            reasons.update(doubts)
    skipped = Counter(re.findall(r"gets no dry run: (.*)", log))
    print(f"{len(reports)} kernels; {buffers.total()} buffers, checked: {dict(buffers)}")
    print(f"reasons: {dict(reasons.most_common())}; launches with no dry run: {dict(skipped)}")
    return len(reports)


def refusals_are_true(project: Project, log: str) -> bool:
    """A refusal that is not among the known ones must be read against its kernel's source."""
    refusals = re.findall(r"`\w+` would .*|parameter \d+ is \d+ bytes.*|the launch has \d+ arg.*", log)
    for pattern, cause in project.true_refusals:
        found = [each for each in refusals if re.match(pattern, each)]
        refusals = [each for each in refusals if each not in found]
        print(f"{len(found)} true refusals: {cause}")
    print(*sorted(set(refusals)), f"{len(refusals)} other refusals", sep="\n")
    return not refusals
