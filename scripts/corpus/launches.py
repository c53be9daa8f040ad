"""Puts the attribute on a project's own launch functions, and counts what becomes of its launches."""

from collections import Counter
from pathlib import Path

from . import cargo
from .functions import Function, annotate
from .projects import Project

# The ways to launch that pass by `checked_builder`.
PLAIN_LAUNCHES = ["LaunchArgs::launch", "LaunchArgs::launch_cooperative", "result::launch_kernel"]

Site = tuple[Function, int]


def run(project: Project, subcommand: str, *arguments: str) -> list[cargo.Diagnostic]:
    return cargo.run(Path(project.launch_crate), [subcommand, *project.features, *arguments])


def sites_with(functions: list[Function], found: list[cargo.Diagnostic]) -> set[Site]:
    return {(function, site) for function in functions for site in function.sites_of(found)}


def is_unchecked(diagnostic: cargo.Diagnostic) -> bool:
    return diagnostic.lint() == "unchecked_site"


def judge(project: Project) -> tuple[set[Site], set[Site], set[Site], list[cargo.Diagnostic]]:
    """All sites; those whose block and bytes are proved; those with a warning that they are not; the diagnostics."""
    # Proof is counted by what the checks do, not by their silence: they object to this block at every site.
    functions = annotate(project, "block = (1, 1, 3)")
    objections = [each for each in run(project, "check") if "(1, 1, 3)" in each.message or is_unchecked(each)]
    seen = sites_with(functions, objections)
    annotate(project)
    found = run(project, "build")
    warned = sites_with(functions, [each for each in found if is_unchecked(each)])
    return {(function, site) for function in functions for site in function.sites}, seen - warned, warned, found


def sites(project: Project) -> bool:
    every, proved, warned, found = judge(project)
    print(*found, sep="\n")
    for function, line in every - proved - warned:
        print(f"{function.path}:{line}: neither proved nor warned about")
    with_regs = [site for site in proved if site[0].kernel_keys]
    print(
        f"{len(every)} sites; {len(proved)} have their block and bytes proved, {len(with_regs)} by real registers;"
        f" {len(warned)} warned about; {len(cargo.errors(found))} errors"
    )
    print("warnings:", dict(Counter(each.lint() for each in found)))
    return bool(proved) and every == proved | warned and not cargo.errors(found)


def plain_launches(project: Project) -> int:
    """Clippy resolves each call, so this counts launches through any wrapper."""
    methods = ", ".join(f'"cudarc::driver::{method}"' for method in PLAIN_LAUNCHES)
    Path(project.launch_crate, "clippy.toml").write_text(f"disallowed-methods = [{methods}]\n")
    return sum(each.code == "clippy::disallowed_methods" for each in run(project, "clippy", "--", "--cap-lints=warn"))


def builder(project: Project) -> bool:
    every, proved, _, found = judge(project)
    # Here a site counts as proved only if its grid's y and z are too.
    proved -= sites_with(
        [function for function, _ in every], [each for each in found if each.lint() == "unchecked_grid"]
    )
    before = plain_launches(project)
    annotate(project, rewrites=project.to_checked_builder)
    errors = cargo.errors(run(project, "build"))
    after = plain_launches(project)
    print(*errors, f"{before} calls launch through cudarc's builder before the change, and {after} after it", sep="\n")
    rest = len(every - proved)
    print(
        f"{len(every)} sites; {len(proved)} proved at compile time, {0 if after else rest} checked at run time,"
        f" {rest if after else 0} neither; {len(errors)} errors"
    )
    return before > 0 and after == 0 and not errors
