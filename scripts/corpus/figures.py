"""Compares the figures in a lock with what `ptxas -v` prints, in a build that the product has no part in."""

import ctypes
import os
import re
import subprocess
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from .projects import CC, Project

TARGET = "sm_" + CC.replace(".", "")
FIGURES = {
    "regs": r"Used (\d+) registers",
    "smem": r"(\d+) bytes smem",
    "barriers": r"used (\d+) barriers",
    "stack": r"(\d+) bytes cumulative stack size",
}


def nvrtc(source: Path, flags: list[str]) -> str:
    toolkit = Path(os.environ["CUDA_HOME"])
    library = [ctypes.CDLL(str(min(toolkit.glob(f"lib/lib{name}.so*")))) for name in ["nvrtc-builtins", "nvrtc"]][-1]
    includes = [f"-I{folder}" for folder in [toolkit / "include", toolkit / "include/cccl", source.parent]]
    options = [option.encode() for option in [*flags, *includes, "--ptxas-options=-v", "--no-cache"]]
    program, size = ctypes.c_void_p(), ctypes.c_size_t()
    library.nvrtcCreateProgram(ctypes.byref(program), source.read_bytes(), source.name.encode(), 0, None, None)
    library.nvrtcCompileProgram(program, len(options), (ctypes.c_char_p * len(options))(*options))
    library.nvrtcGetProgramLogSize(program, ctypes.byref(size))
    log = ctypes.create_string_buffer(size.value)
    library.nvrtcGetProgramLog(program, log)
    return log.value.decode()


def nvcc(source: Path, flags: list[str]) -> str:
    command = ["nvcc", "-cubin", "-Xptxas=-v", "-o", os.devnull, *flags, str(source)]
    return subprocess.run(command, stderr=subprocess.PIPE, text=True, check=True).stderr


def printed(project: Project, source: str) -> str:
    kept = Path("logs", project.kernel_crate, source).with_suffix(".log")
    if not kept.exists():
        compiler = nvrtc if project.compiler == "nvrtc" else nvcc
        log = compiler(Path(project.kernel_crate, source), [f"-arch={TARGET}", *project.flags_of(source)])
        kept.parent.mkdir(parents=True, exist_ok=True)
        kept.write_text(log)
    return kept.read_text()


def comparable(symbol: str) -> str:
    """The name of an anonymous namespace or a static function has hashes that depend on the path."""
    return re.sub(r"(?:_GLOBAL__N__|_INTERNAL_)[0-9a-f]{8}(\w*?_cu_)[0-9a-f]{8}", r"\1", symbol)


def kernels_in(log: str) -> Iterator[tuple[str, dict[str, int]]]:
    entry = r"Compiling entry function '(\S+)'.*?Function properties for \1\n(.*?Used [^\n]*)"
    for symbol, text in re.findall(entry, log, re.DOTALL):
        figures = {name: int([*re.findall(pattern, text), 0][0]) for name, pattern in FIGURES.items()}
        figures["stack"] = figures["stack"] or int(re.findall(r"(\d+) bytes stack frame", text)[0])
        yield comparable(symbol), figures | {"spills": not re.search(r"\b0 bytes spill stores", text)}


def compare(project: Project) -> bool:
    sources = project.locked_sources()
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        logs = list(pool.map(lambda source: printed(project, source["path"]), sources))
    count = differ = 0
    for source, log in zip(sources, logs):
        theirs = dict(kernels_in(log))
        ours = {
            comparable(kernel["name"]): {name: kernel[TARGET].get(name, 0) for name in [*FIGURES, "spills"]}
            for kernel in source.get("kernel", [])
        }
        for symbol in sorted({*ours, *theirs}):
            count += 1
            if ours.get(symbol) != theirs.get(symbol):
                differ += 1
                print(f"{source['path']}: {symbol}: the lock has {ours.get(symbol)}, ptxas {theirs.get(symbol)}")
    print(f"{count} kernels in {len(sources)} sources; {differ} differ from `ptxas -v`")
    return count > 0 and differ == 0
