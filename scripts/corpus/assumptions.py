"""Counts the kernels for which `prepare` has found each kind of assumption."""

from collections.abc import Callable
from typing import Any

from .projects import Project

FACTS: dict[str, Callable[[dict[str, Any]], bool]] = {
    "the axes that it reads": lambda kernel: "reads" in kernel,
    "its work on some axis": lambda kernel: "work" in kernel,
    "it strides": lambda kernel: "strides" in kernel,
    "it never reads `gridDim`": lambda kernel: "gridDim" not in kernel.get("reads", "gridDim"),
    "any block will do": lambda kernel: kernel.get("block") == "any",
    "it never reads `blockDim.x`": lambda kernel: kernel.get("block") == "fixed",
    "it halves its block": lambda kernel: kernel.get("block") == "power of two",
}


def count(project: Project) -> bool:
    kernels = [kernel for source in project.locked_sources() for kernel in source.get("kernel", [])]
    counts = {fact: sum(map(holds, kernels)) for fact, holds in FACTS.items()}
    for fact, found in counts.items():
        print(f"{fact}: {found} of {len(kernels)}")
    return any(counts.values())
