"""TableGen's records, and the run of `llvm-tblgen` that gives them."""

from __future__ import annotations

import json
import os
import re
import subprocess
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any

from mlird.tasks.children import scratch_folder
from mlird.text.regex import regex

_DEF = regex(r'//[^\n]*|/\*.*?\*/|\[\{.*?\}\]|"(?:[^"\\\n]|\\.)*"|\bdefm?\s+(\w+)', re.DOTALL)


class TableGenError(Exception):
    """The message is what `llvm-tblgen` printed, or why it could not run."""


def run_tablegen(executable: str, path: Path, includes: Sequence[Path], timeout: float = 60) -> Records:
    with scratch_folder() as folder:
        output, dependencies = Path(folder, "records.json"), Path(folder, "records.d")
        command = [executable, "--dump-json", "-o", str(output), "-d", str(dependencies)]
        command += [f"-I{include.absolute()}" for include in includes]
        try:
            # It looks for includes in its working folder first, so that must be an empty one.
            done = subprocess.run(
                [*command, str(path.absolute())],
                stdin=subprocess.DEVNULL,
                capture_output=True,
                timeout=timeout,
                cwd=folder,
            )
            if done.returncode < 0 and b": error: " not in done.stderr:
                raise TableGenError(f"{executable} crashed on {path}, with signal {-done.returncode}")
            if done.returncode:
                said = done.stderr.decode(errors="replace").strip()
                raise TableGenError(said or f"{executable} exited with status {done.returncode} on {path}")
            listed = [str(path), *listed_files(dependencies.read_text("utf-8"))]
            return Records(json.loads(output.read_bytes()), [Path(os.path.abspath(each)) for each in listed])
        except subprocess.TimeoutExpired:
            raise TableGenError(f"{executable} did not finish {path} in {timeout:g} s") from None
        except (OSError, ValueError) as error:
            raise TableGenError(f"could not run {executable} on {path}: {error}") from error


def listed_files(rule: str) -> list[str]:
    """Of a Makefile rule that escapes no spaces. Each starts at the root, a drive or a Windows share."""
    return re.split(r" (?=/|\\\\|[A-Za-z]:[\\/])", rule.strip())[1:]


class Records:
    """The output of one run, and the files that it read."""

    def __init__(self, dump: Mapping[str, Any], files: Sequence[Path] = ()) -> None:
        self.dump = dump
        self.files = files

    @cached_property
    def written_defs(self) -> dict[str, tuple[Path, int]]:
        """Where each `def` and `defm` stands, by a search of the text."""
        found: dict[str, tuple[Path, int]] = {}
        for path in self.files:
            with suppress(OSError):
                text = path.read_text("utf-8", "replace")
                line = position = 0
                for match in _DEF.finditer(text):
                    if match[1]:
                        line, position = line + text.count("\n", position, match.start()), match.start()
                        found.setdefault(match[1], (path, line))
        return found

    def instances(self, class_name: str) -> list[Record]:
        return [Record(self, name) for name in self.dump["!instanceof"].get(class_name, ())]


class Record:
    """One `def`. A field that it lacks or leaves unset reads as empty, since MLIR's versions differ."""

    __slots__ = ("fields", "name", "run")

    def __init__(self, run: Records, name: str) -> None:
        self.run = run
        self.name = name
        self.fields: Mapping[str, Any] = run.dump[name]

    @property
    def given_name(self) -> str:
        return "" if self.fields.get("!anonymous") else self.name

    def is_a(self, *class_names: str) -> bool:
        return any(name in self.fields["!superclasses"] for name in class_names)

    def text(self, field: str) -> str:
        value = self.fields.get(field)
        return value.strip() if isinstance(value, str) else ""

    def number(self, field: str) -> int:
        value = self.fields.get(field)
        return value if isinstance(value, int) else 0

    def texts(self, field: str) -> list[str]:
        return [each for each in self.fields.get(field) or () if isinstance(each, str)]

    def record(self, field: str) -> Record | None:
        return self._resolve(self.fields.get(field))

    def records(self, field: str) -> list[Record]:
        return [found for each in self.fields.get(field) or () if (found := self._resolve(each))]

    def arguments(self, field: str) -> list[tuple[Record | str, str]]:
        """The values of a dag, each with its name or an empty one."""
        pairs = (self.fields.get(field) or {}).get("args", ())
        return [(self._resolve(value) or str(value), name or "") for value, name in pairs]

    def innermost(self, field: str) -> Record:
        """What is left without the wrappers, such as `OptionalAttr`, that hold their base in this field."""
        inner = self.record(field)
        return inner.innermost(field) if inner else self

    def location(self) -> tuple[Path | None, int]:
        """The file and the line, counted from 0. The dump names files without their folders."""
        if "!locs" not in self.fields:
            return self._searched_location()
        places = self.texts("!locs")
        if not places:
            return None, 0
        name, _, line = places[-1].rpartition(":")
        candidates = [path for path in self.run.files if path.name == name]
        if len(candidates) > 1:
            candidates.sort(key=lambda path: not _line_has(path, int(line) - 1, self.name))
        return (candidates[0] if candidates else None), int(line) - 1

    def _searched_location(self) -> tuple[Path | None, int]:
        """Before LLVM 18 the dump has no locations. A name that `defm` or `#` has made starts with a written one."""
        written = self.run.written_defs
        for length in range(len(self.given_name), 0, -1):
            if found := written.get(self.name[:length]):
                return found
        dialect = self.record("opDialect") or self.record("dialect")
        return dialect.location() if dialect else (None, 0)

    def _resolve(self, value: Any) -> Record | None:
        return Record(self.run, value["def"]) if isinstance(value, dict) and "def" in value else None


def _line_has(path: Path, line: int, word: str) -> bool:
    try:
        return word.encode() in path.read_bytes().split(b"\n")[line]
    except (OSError, IndexError):
        return False
