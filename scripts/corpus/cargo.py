"""Copies a published crate, and reads what the compiler says about it."""

import difflib
import json
import re
import shutil
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).parents[2]
# Parentheses that nest up to six deep.
PARENTHESES = r"\((?:[^()]|" * 5 + r"\([^()]*\)" + r")*\)" * 5


@dataclass(frozen=True)
class Diagnostic:
    path: Path
    line: int
    level: str
    code: str
    message: str

    def __str__(self) -> str:
        headline = re.sub(r"^(use of deprecated [\w ]+ `.*?`|evaluation panicked): ", "", self.message).splitlines()[0]
        return f"{self.path}:{self.line}: {self.level}: {headline} [{self.lint()}]"

    def lint(self) -> str:
        named = re.search(r"(?:allow\(|__lint::|Warn::<true>::)(\w+)", self.message)
        return named[1] if named else self.code


def dependency(features: Sequence[str] = ("from-file",)) -> str:
    path = json.dumps(str(ROOT / "runtime"))
    return f"[dependencies.launch-config]\npath = {path}\nfeatures = {json.dumps(features)}\n"


def restore(crate: str, settings: str, folder: Path = Path(), features: Sequence[str] = ("from-file",)) -> Path:
    """Makes the copy what was published, apart from its lock, its settings and its dependency on this project."""
    copy = folder / crate
    shutil.copytree(Path("published", crate), copy, copy_function=shutil.copyfile, dirs_exist_ok=True)
    with (copy / "Cargo.toml").open("a") as manifest:
        manifest.write(f"\n[workspace]\n{dependency(features)}{settings}")
    return copy


def changed_lines(crate: Path) -> tuple[int, int]:
    """The lines of a copy that are removed and added, with both versions as rustfmt lays them out."""

    def formatted(file: Path) -> list[str]:
        command = ["rustfmt", "--edition=2024", "--config=max_width=100,use_small_heuristics=Max"]
        return subprocess.check_output(command, input=file.read_text(), text=True).splitlines()

    marks = ""
    for file in crate.glob("src/**/*.rs"):
        if file.read_text() != (published := Path("published", crate.name, file.relative_to(crate))).read_text():
            _, _, *lines = difflib.unified_diff(formatted(published), formatted(file))
            marks += "".join(line[0] for line in lines)
    return marks.count("-"), marks.count("+")


def run(crate: Path, arguments: Sequence[str]) -> list[Diagnostic]:
    """Each error and warning about the crate's own code. One inside a macro is placed at the macro's call."""
    command = ["cargo", arguments[0], "--quiet", "--message-format=json", *arguments[1:]]
    result = subprocess.run(command, cwd=crate, capture_output=True, text=True, check=False)
    found = []
    for line in result.stdout.splitlines():
        message = json.loads(line).get("message") or {"spans": []}
        for span in [span for span in message["spans"] if span["is_primary"]][:1]:
            while not span["file_name"].startswith("src") and span["expansion"]:
                span = span["expansion"]["span"]
            code = (message["code"] or {}).get("code", "")
            path, at = Path(span["file_name"]), span["line_start"]
            found.append(Diagnostic(path, at, message["level"], code, message["message"]))
    if result.returncode != 0 and not errors(found):
        raise RuntimeError(f"`cargo {arguments[0]}` failed outside {crate}:\n{result.stderr}")
    return sorted(set(found), key=lambda each: (each.path, each.line, each.message))


def errors(found: Sequence[Diagnostic]) -> list[Diagnostic]:
    return [each for each in found if each.level == "error"]
