"""Rewrites a project's builder chains to `args!`, and counts those that are checked."""

import random
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from . import cargo
from .cargo import PARENTHESES
from .functions import FUNCTION
from .launches import run
from .projects import Project

# Changes the operands of a chain's first `args!`, which may end in `..`.
Mistake = Callable[[list[str]], list[str]]


@dataclass(frozen=True)
class Chain:
    path: Path
    # The line of its first `args!`, if it has one.
    line: int | None
    is_whole: bool


def statements(text: str) -> Iterator[str]:
    """The first statements of a block's text. It relies on the layout that rustfmt gives them."""
    depth, start = 0, 0
    for token in re.finditer(r"//.*|[(\[{]|[)\]}](?=\n)?|;", text):
        depth += (token[0] in "([{") - (token[0] in ")]}")
        if depth == 0 and (token[0] == ";" or (token[0] == "}" and text[token.end()] == "\n")):
            yield text[start : token.end()]
            start = token.end()


def operands(project: Project, builder: str, statement: str) -> list[str] | None:
    """What a statement pushes. `None` if that is no fixed list, as in a loop or under a branch."""
    code = re.sub(r"//.*|/\*.*?\*/", "", statement).strip().replace(").arg(", ", ")
    for pattern, operand in project.pushes:
        if found := re.fullmatch(pattern.replace("BUILDER", builder), code):
            values = [" ".join(value.split()) for value in re.findall(rf"(?:[^(),]|{PARENTHESES})+", found[1])]
            is_simple = re.compile(r"[\w.]+").fullmatch
            plain = operand.replace("({})", "{}")
            return [(plain if is_simple(value) else operand).format(value) for value in values if value]
    return None if re.search(rf"\b{builder}\b", code) else []


def rewrite_chain(project: Project, start: re.Match[str], kernel: tuple[str, str], mistake: Mistake) -> tuple[str, int]:
    """The new text from the `let` of a builder up to its launch, and where the old text ends."""
    builder, rest = start[1], start.string[start.end() :]
    launch = rest.index(f"{builder}.launch(")
    before = list(statements(rest[:launch]))
    pushed = [operands(project, builder, statement) for statement in before]
    texts, tail = list(before), rest[sum(map(len, before)) : launch]

    def call(receiver: str, indices: range, lead: list[str], trail: list[str], change: Mistake) -> str:
        arguments = change([*lead, *(each for index in indices for each in pushed[index] or []), *trail])
        for index in indices:
            texts[index] = "" if pushed[index] else texts[index]
        return f'launch_config::args!({receiver}, "{kernel[1]}"({", ".join(arguments)}), from = "{kernel[0]}")'

    def in_place(indices: range, lead: list[str], trail: list[str], change: Mistake) -> None:
        if last := [index for index in indices if pushed[index]][-1:]:
            texts[last[0]] = f"\n{call(builder, indices, lead, trail, change)};"

    unknown = [index for index, each in enumerate(pushed) if each is None]
    if unknown:
        in_place(range(unknown[0]), [], [".."], mistake)
        in_place(range(unknown[-1] + 1, len(before)), [".."], [], list)
    elif project.borrows:
        whole = call(start[2], range(len(before)), [], [], mistake)
        return "".join(texts) + tail + whole, start.end() + launch + len(builder)
    else:
        in_place(range(len(before)), [], [], mistake)
    return start[0] + "".join(texts) + tail, start.end() + launch


def rewrite(project: Project, mistake: Mistake) -> list[Chain]:
    """Starts from the published crate."""
    crate, chains = project.restore(project.launch_crate), []
    for file in sorted((crate / "src").rglob("*.rs")):
        path, text, done, new = file.relative_to(crate), file.read_text(), 0, ""
        for start in re.finditer(rf"let mut (\w+) = ([\w.]*?(?:{project.builder})[^;]*);", text):
            function = [each[0] for each in FUNCTION.finditer(text) if each.start() < start.start() < each.end()]
            if not (kernel := project.kernel(path, function[0])):
                chains.append(Chain(path, None, False))
                continue
            new += text[done : start.start()]
            chain, done = rewrite_chain(project, start, kernel, mistake)
            first = chain.find("launch_config::args!")
            line = (new + chain[:first]).count("\n") + 1 if first >= 0 else None
            chains.append(Chain(path, line, first >= 0 and not re.search(r"\(\.\., |\.\.\), from", chain)))
            new += chain
        file.write_text(new + text[done:] + (project.for_args[1] if str(path) == project.for_args[0] else ""))
    return chains


def caught(project: Project, mistake: Mistake) -> int:
    chains = rewrite(project, mistake)
    found = [each for each in cargo.errors(run(project, "check")) if "argument" in each.message]
    return sum((chain.path, chain.line) in {(each.path, each.line) for each in found} for chain in chains)


def check(project: Project) -> bool:
    chains = rewrite(project, list)
    found = [each for each in run(project, "build") if each.level == "error" or "argument" in each.message]
    print(*found, sep="\n")
    whole, reached = sum(chain.is_whole for chain in chains), sum(chain.line is not None for chain in chains)
    print(f"{len(chains)} chains; {whole} checked whole, {reached - whole} in part; {len(cargo.errors(found))} errors")
    print("{} lines removed and {} added".format(*cargo.changed_lines(Path(project.launch_crate))))
    seeded = random.Random(1)

    def replaced(operands: list[str], new: list[str]) -> list[str]:
        index = seeded.choice([index for index, operand in enumerate(operands) if operand != ".."])
        return [*operands[:index], *new, *operands[index + 1 :]]

    # No kernel takes an `i128`. Its type is inferred here, so the compiler has to find the mistake.
    retyped = caught(project, lambda operands: replaced(operands, [f"{'&' * project.borrows}i128::default()"]))
    dropped = caught(project, lambda operands: operands if ".." in operands else replaced(operands, []))
    print(f"an operand of another type is caught in {retyped} of {reached}, and a dropped one in {dropped} of {whole}")
    return not cargo.errors(found) and retyped == reached > 0
