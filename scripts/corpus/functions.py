"""Finds and annotates the functions of a crate that launch. It relies on the layout that rustfmt gives them."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from .cargo import Diagnostic
from .projects import CC, Project, Rewrite

FUNCTION = re.compile(r"^( *)(pub(\(\w+\))? )?(unsafe )?fn [^;{]*\{$.*?^\1\}", re.MULTILINE | re.DOTALL)
SITE = re.compile(r"(?<!-> )LaunchConfig(::for_num_elems\(| \{)")


@dataclass(frozen=True)
class Function:
    path: Path
    lines: range
    # The line of each `LaunchConfig` that it builds.
    sites: tuple[int, ...]
    builders: int
    # `from` and `name`, unless its kernels have no source file.
    kernel_keys: str | None

    def own(self, found: Sequence[Diagnostic]) -> list[Diagnostic]:
        return [each for each in found if each.path == self.path and each.line in self.lines]

    def sites_of(self, found: Sequence[Diagnostic]) -> set[int]:
        """A value may be written before its site, so a diagnostic belongs to the nearest one."""
        return {min(self.sites, key=lambda site: abs(site - each.line)) for each in self.own(found) if self.sites}


def find(project: Project, crate: Path) -> Iterator[Function]:
    for file in sorted((crate / "src").rglob("*.rs")):
        path, text = file.relative_to(crate), re.split(r"#\[cfg\(test\)\]\nmod ", file.read_text())[0]
        for function in FUNCTION.finditer(text):
            first, body = text.count("\n", 0, function.start()) + 1, function[0]
            sites = tuple(first + body.count("\n", 0, site.start()) for site in SITE.finditer(body))
            builders = len(re.findall(project.builder, body))
            if sites or builders:
                lines = range(first, first + body.count("\n") + 1)
                yield Function(path, lines, sites, builders, project.kernel_keys(path, body))


def annotate(project: Project, keys: str = "", rewrites: Sequence[Rewrite] = ()) -> list[Function]:
    """Starts from the published crate. Every line keeps its number."""
    crate = project.restore(project.launch_crate)
    functions = list(find(project, crate))
    for file in (crate / "src").rglob("*.rs"):
        lines = file.read_text().split("\n")
        for function in (function for function in functions if crate / function.path == file and function.sites):
            # Low occupancy is an error only without `from`. It would keep the later checks from running.
            own = ", ".join([function.kernel_keys or f'cc = "{CC}", warn(low_occupancy)', keys])
            lines[function.lines[0] - 1] = f"#[launch_config::launch_config({own})] {lines[function.lines[0] - 1]}"
        text = "\n".join(lines)
        for pattern, replacement in rewrites:
            text = re.sub(pattern, keeping_lines(replacement), text)
        file.write_text(text)
    return functions


def keeping_lines(replacement: str) -> Callable[[re.Match[str]], str]:
    def replace(found: re.Match[str]) -> str:
        text = found.expand(replacement)
        return text + "\n" * (found[0].count("\n") - text.count("\n"))

    return replace
