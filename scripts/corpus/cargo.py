"""Copies a published crate, and reads what the compiler says about it."""

import json
import re
import shutil
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).parents[2]
DEPENDENCY = f'[dependencies.launch-config]\npath = {json.dumps(str(ROOT / "runtime"))}\nfeatures = ["from-file"]\n'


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


def restore(crate: str, settings: str) -> Path:
    """Makes the copy what was published, apart from its lock, its settings and its dependency on this project."""
    copy = Path(crate)
    shutil.copytree("published" / copy, copy, copy_function=shutil.copyfile, dirs_exist_ok=True)
    with (copy / "Cargo.toml").open("a") as manifest:
        manifest.write(f"\n[workspace]\n{DEPENDENCY}{settings}")
    return copy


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
