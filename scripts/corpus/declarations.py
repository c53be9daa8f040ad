"""Compiles what `declare` prints for every kernel, and then the same with seeded mistakes in it."""

import random
import re
import subprocess
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any, Protocol

from . import cargo

SIGNATURE = re.compile(r"(#\[launch_config\([^#]*?\)\]\npub unsafe fn \S+?)\(([^)]*)\);")

# For each primitive, one of another kind. It has the same size where Rust has such a type, as that is harder to catch.
OTHER_KIND = {"i32": "f32", "u32": "f32", "f32": "i32", "i64": "f64", "u64": "f64", "f64": "i64"}
OTHER_KIND |= {"i16": "f32", "u16": "f32", "bool": "i8", "i8": "bool", "u8": "bool"}
PRIMITIVE = re.compile(rf"(: (?:&(?:mut )?)?\[*)({'|'.join(OTHER_KIND)})\b")

# A mutation changes the parameters, and returns whether the kernel cannot tell, or `None` if it does not apply.
Mutation = Callable[[random.Random, list[str]], bool | None]


class Prepared(Protocol):
    """A copy of a published crate, with a lock."""

    @property
    def kernel_crate(self) -> str: ...

    def locked_sources(self) -> list[dict[str, Any]]: ...


def swap(choose: random.Random, params: list[str]) -> bool | None:
    if len(params) < 2:
        return None
    a, b = choose.sample(range(len(params)), 2)
    params[a], params[b] = params[b], params[a]
    return False


def change_a_kind(choose: random.Random, params: list[str]) -> bool | None:
    places = [at for at, param in enumerate(params) if PRIMITIVE.search(param)]
    if not places:
        return None
    at = choose.choice(places)
    # That is how `void*` and the pointers to one-byte integers are declared. To the kernel any buffer is then bytes.
    takes_bytes = params[at].endswith(("[u8]", "[i8]"))
    params[at] = PRIMITIVE.sub(lambda found: found[1] + OTHER_KIND[found[2]], params[at])
    return takes_bytes


def drop(choose: random.Random, params: list[str]) -> bool | None:
    if not params:
        return None
    params.pop(choose.randrange(len(params)))
    return False


def compile_modules(project: Prepared, modules: list[str]) -> list[cargo.Diagnostic]:
    """A crate beside the kernels' own, with each text as the file `src/mN.rs`."""
    crate = Path("declared")
    (crate / "src").mkdir(parents=True, exist_ok=True)
    (crate / "Cargo.toml").write_text(
        '[package]\nname = "declared"\nedition = "2024"\n[workspace]\n'
        f'[dependencies]\ncudarc = "0.19.10"\nhalf = "2"\n{cargo.dependency()}'
    )
    (crate / "src/lib.rs").write_text("".join(f"pub mod m{index};\n" for index in range(len(modules))))
    for index, text in enumerate(modules):
        (crate / f"src/m{index}.rs").write_text(text.replace('from = "', f'from = "../{project.kernel_crate}/'))
    return cargo.run(crate, ["check"])


def mutate(project: Prepared, modules: list[str], mutation: Mutation) -> bool:
    """Makes one mistake in each signature. It is caught by an error on that signature's own lines."""
    choose, changed = random.Random(1), []
    mistakes: list[tuple[Path, range, bool]] = []
    for index, module in enumerate(modules):
        lines = SIGNATURE.sub("", module).splitlines()
        for start, listed in SIGNATURE.findall(module):
            params = [param.strip() for param in listed.split(",") if param.strip()]
            if (is_the_same := mutation(choose, params)) is not None:
                first = len(lines) + 1
                lines += f"{start}({', '.join(params)});".splitlines()
                mistakes.append((Path(f"src/m{index}.rs"), range(first, len(lines) + 1), is_the_same))
        changed.append("\n".join(lines) + "\n")
    # Only the attribute's own words count, and not an error that any Rust compiler would have given.
    found = cargo.errors(compile_modules(project, changed))
    refused = {(each.path, each.line) for each in found if "kernel" in each.message}
    counts: Counter[str] = Counter()
    for path, place, is_the_same in mistakes:
        outcome = "caught" if any((path, line) in refused for line in place) else "same" if is_the_same else "missed"
        counts[outcome] += 1
        if outcome == "missed":
            print("missed:", changed[int(path.stem[1:])].splitlines()[place[-1] - 1])
    print(
        f"{mutation.__name__.replace('_', ' ')}: {len(mistakes)} mutations; {counts['caught']} caught,"
        f" {counts['same']} the same to the kernel, {counts['missed']} missed"
    )
    return counts["caught"] > 0 and counts["missed"] == 0


def filled(module: str) -> str:
    """Writes one warp, one item and 16 KiB where `declare` does not know. Advice on those is beside the point."""
    per_block = r"(They are (.*)\.\n(?://.*\n)*#[^#]*?per_block = )_"
    module = re.sub(per_block, lambda found: found[1] + found[2].replace("_", "1"), module)
    module = re.sub(r"(?:block|smem) = _[^#]*?\)\]", r"allow(low_occupancy, better_block), \g<0>", module)
    return module.replace("block = _", "block = 32").replace("smem = _", "smem = 16384")


def check(project: Prepared) -> bool:
    def output(*command: str, stdin: str = "") -> str:
        return subprocess.check_output(command, cwd=project.kernel_crate, input=stdin, text=True)

    sources = project.locked_sources()
    modules = [output("launch-config", "declare", source["path"]) for source in sources]
    rustfmt = ["rustfmt", "--edition=2024", "--config-path=/dev/null"]
    unformatted = [source["path"] for source, text in zip(sources, modules) if output(*rustfmt, stdin=text) != text]
    blanks = sum(
        bool(re.search(r"(block|smem) = _", start)) for text in modules for start, _ in SIGNATURE.findall(text)
    )
    modules = [filled(module) for module in modules]
    found = compile_modules(project, modules)
    # `declare` says above such a kernel that `load` cannot find it, and the attribute must agree.
    unloadable = sum(module.count("so `load` cannot find it") for module in modules)
    # With a blank, it cannot tell which warnings to allow. `figures` shows that these kernels do spill.
    unexpected = [each for each in found if each.lint() != "spills"]
    expected = [each for each in found if each.lint() == "missing_kernel"]
    for each in [*found, *(f"rustfmt would change what is printed for {path}" for path in unformatted)]:
        print(each)
    kernels = sum(len(source.get("kernel", [])) for source in sources)
    signatures = sum(len(SIGNATURE.findall(module)) for module in modules)
    structs = sum(module.count("pub struct ") for module in modules)
    print(f"{kernels} kernels; {signatures} signatures and {structs} structs, with {len(found)} diagnostics")
    print(f"{blanks} signatures leave their block or their shared bytes to the user")
    mutated = [mutate(project, modules, mutation) for mutation in [swap, change_a_kind, drop]]
    are_true = len(unexpected) == len(expected) == unloadable
    return signatures == kernels and are_true and not unformatted and all(mutated)
