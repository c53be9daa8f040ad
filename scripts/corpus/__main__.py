"""Runs the steps on the projects. Each step prints its counts, and returns whether all is as it should be."""

import sys

from . import chains, declarations, figures, launches, strings
from .projects import PROJECTS

STEPS = {
    "figures": figures.compare,
    "declarations": declarations.check,
    "sites": launches.sites,
    "builder": launches.builder,
    "chains": chains.check,
}


def main(chosen: set[str]) -> int:
    if unknown := chosen - {*STEPS, *PROJECTS, "strings"}:
        sys.exit(f"`{min(unknown)}` is none of {', '.join([*STEPS, *PROJECTS, 'strings'])}")
    failed = []
    if not chosen or "strings" in chosen:
        print("== strings", flush=True)
        failed += [] if strings.check() else ["strings"]
    for name in [] if chosen == {"strings"} else [name for name in PROJECTS if name in chosen] or PROJECTS:
        PROJECTS[name].prepare()
        for step in [step for step in STEPS if step in chosen] or STEPS:
            print(f"== {name}: {step}", flush=True)
            if not STEPS[step](PROJECTS[name]):
                failed.append(f"{name}: {step}")
    print(f"failed: {', '.join(failed)}" if failed else "all steps pass")
    return bool(failed)


sys.exit(main(set(sys.argv[1:])))
