"""Annotates the crate in the current folder, checks it, and counts what becomes of its launch sites."""

import json
import pathlib
import re
import subprocess
import sys

SITE = re.compile(r"(?<!-> )LaunchConfig(::for_num_elems\(| \{)")
FUNCTION = re.compile(r"\s*(pub(\(\w+\))? )?(unsafe )?fn ")
SOURCES = {path: path.read_text().splitlines() for path in pathlib.Path("src").rglob("*.rs")}


def indent(line):
    return len(line) - len(line.lstrip())


def sites():
    """Yields the file, the first line of the function and the line of each site, from 0."""
    for path, lines in SOURCES.items():
        for at, line in enumerate(lines):
            if SITE.search(line) and not line.lstrip().startswith("//"):
                starts = (n for n in range(at, -1, -1) if FUNCTION.match(lines[n]))
                # A function that has ended before the site is not the one around it.
                around = (n for n in starts if " " * indent(lines[n]) + "}" not in lines[n:at])
                yield path, next(around), at


def check(keys):
    """Returns the level, the message and the site of each diagnostic."""
    every = list(sites())
    for path in {path for path, _, _ in every}:
        lines = list(SOURCES[path])
        for start in {start for file, start, _ in every if file == path}:
            lines[start] = f"#[launch_config::launch_config({keys})] {lines[start]}"
        path.write_text("\n".join(lines) + "\n")
    command = ["cargo", "check", "--quiet", "--features=cuda", "--message-format=json"]
    result = subprocess.run(command, stdout=subprocess.PIPE, text=True)
    found = []
    for line in result.stdout.splitlines():
        message = json.loads(line).get("message") or {}
        for span in (span for span in message.get("spans", []) if span["is_primary"]):
            path, at = pathlib.Path(span["file_name"]), span["line_start"] - 1
            # A value may be written before its site, so this is the nearest site of its function.
            before = [site for site in every if site[0] == path and site[1] <= at]
            own = [site for site in before if site[1] == max(start for _, start, _ in before)]
            site = min(own, key=lambda site: abs(site[2] - at), default=None)
            found.append((message["level"], message["message"], site))
    if result.returncode != 0 and not any(level == "error" for level, _, _ in found):
        sys.exit("cargo check failed outside the crate")
    return found


def sites_with(found, wanted_level, words=""):
    return {site for level, message, site in found if level == wanted_level and re.search(words, message)}


found = check('cc = "8.6"')
for level, message, site in found:
    print(f"{site[0]}:{site[2] + 1}" if site else "-", level, message.splitlines()[0])
at_run_time = sites_with(found, "warning", "unchecked_site")
poor = sites_with(found, "warning", "better_block|low_occupancy|partial_warp|small_grid|needs_opt_in")
poor |= sites_with(found, "error", "under `min_occupancy")
false_errors = sites_with(found, "error") - poor

# Counted by what the checks do, not by their silence: with this bound, every block that is seen is an error.
refused = sites_with(check('cc = "8.6", max_threads = 1'), "error", "__launch_bounds__")
unseen = set(sites()) - refused - at_run_time
print(f"{len(list(sites()))} sites: {len(refused - at_run_time)} checked at compile time, of which", end=" ")
print(f"{len(poor - at_run_time)} poor; {len(at_run_time)} left to run time; {len(unseen)} unseen; {len(false_errors)} false errors")
sys.exit(bool(false_errors or unseen))
