"""Prepares and declares a published crate that keeps its kernels in Rust strings, with no edit to its source."""

import re
import subprocess
import tomllib
from pathlib import Path
from typing import Any

from . import cargo, declarations

# The crate calls cudarc's `compile_ptx`.
SETTINGS = '[package.metadata.launch-config]\ncc = ["8.6"]\nsources = ["src/**/*.rs"]\nptx = "default"\n'
KERNEL = re.compile(r'^extern "C"\s+__global__\s+(?:void\s+|__launch_bounds__\([^)]*\)\s+)+(\w+)', re.MULTILINE)


class Crate:
    kernel_crate = "oxibonsai-kernels"

    def all_sources(self) -> list[dict[str, Any]]:
        return list(tomllib.loads(Path(self.kernel_crate, "launch-config.lock").read_text())["source"])

    def locked_sources(self) -> list[dict[str, Any]]:
        return [source for source in self.all_sources() if "skipped" not in source]


def check() -> bool:
    crate = Crate()
    copy = cargo.restore(crate.kernel_crate, SETTINGS)
    subprocess.run(["launch-config", "prepare"], cwd=copy, check=True)
    # Each kernel that a search of the text finds must be in the lock, or be named there as skipped.
    written = {name for path in copy.glob("src/**/*.rs") for name in KERNEL.findall(path.read_text())}
    locked = {kernel["name"] for source in crate.locked_sources() for kernel in source["kernel"]}
    skipped = {name for source in crate.all_sources() for name in source.get("kernels", [])} - locked
    lost = written - locked - skipped
    print(f"{len(crate.locked_sources())} of {len(crate.all_sources())} strings compiled")
    print(f"{len(written)} kernels in the text; {len(locked)} locked, {len(skipped)} skipped, lost: {sorted(lost)}")
    return declarations.check(crate) and bool(written) and not lost
