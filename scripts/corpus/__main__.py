"""Runs the steps on the projects. Each step prints its counts, and returns whether all is as it should be."""

import sys

from . import adoption, assumptions, chains, declarations, figures, launches, strings
from .projects import PROJECTS, Project

STEPS = {
    "prepare": Project.prepare,
    "figures": figures.compare,
    "assumptions": assumptions.count,
    "declarations": declarations.check,
    "sites": launches.sites,
    "builder": launches.builder,
    "chains": chains.check,
    "adopt": adoption.adopt,
}


def main(chosen: set[str]) -> int:
    if unknown := chosen - {*STEPS, *PROJECTS, "strings"}:
        sys.exit(f"`{min(unknown)}` is none of {', '.join([*STEPS, *PROJECTS, 'strings'])}")
    failed = []
    if not chosen or "strings" in chosen:
        print("== strings", flush=True)
        failed += [] if strings.check() else ["strings"]
    for name in [] if chosen == {"strings"} else [name for name in PROJECTS if name in chosen] or PROJECTS:
        project, steps = PROJECTS[name], [step for step in STEPS if step in chosen] or list(STEPS)
        if steps != ["adopt"]:
            project.restore(project.kernel_crate)
            if not project.lock().exists():
                project.prepare()
        for step in [step for step in steps if step in (project.steps or STEPS)]:
            print(f"== {name}: {step}", flush=True)
            if not STEPS[step](project):
                failed.append(f"{name}: {step}")
    print(f"failed: {', '.join(failed)}" if failed else "all steps pass")
    return bool(failed)


sys.exit(main(set(sys.argv[1:])))
