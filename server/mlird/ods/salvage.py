"""Gets what can be had from a `.td` file that does not compile, by leaving out the statements that fail.

Most often the file is for a newer MLIR than the installed one, and a few of its ops use a trait that is not there.
"""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from time import monotonic

from mlird.ods.records import Records, TableGenError, run_tablegen
from mlird.tasks.children import scratch_folder
from mlird.text.regex import regex

_SECONDS = 20
_ERROR = regex(r"^(.+?):(\d+):(\d+): error: (.*)", re.MULTILINE)
_TOKEN = regex(
    rb'include\s*"[^"\n]*"|"(?:[^"\\\n]|\\.)*+"|\[\{.*?\}\]|//[^\n]*|/\*.*?\*/'
    rb"|^[ \t]*#(?:ifn?def|define|else|endif)\b[^\n]*|[][(){};<>]",
    re.DOTALL | re.MULTILINE,
)


@dataclass(frozen=True, slots=True)
class Failure:
    path: str
    line: int
    column: int
    """In bytes. Both count from 0."""
    message: str


def failure_of(error: TableGenError, path: Path) -> Failure:
    """The first error of a run on `path`."""
    if found := _ERROR.search(str(error)):
        return Failure(os.path.normpath(found[1]), int(found[2]) - 1, int(found[3]) - 1, found[4].strip())
    return Failure(str(path), 0, 0, str(error).partition("\n")[0].removeprefix("error: "))


def salvage(
    executable: str, path: Path, includes: Sequence[Path], failures: list[Failure], is_foreign: Callable[[Path], bool]
) -> Records | None:
    """Works on copies, which hide the files that they stand for. Every line keeps its number.

    `failures` holds the first, and gets the others. Gives up at one in a foreign file, since its cause lies elsewhere.
    """
    deadline, failure = monotonic() + _SECONDS, failures[0]
    with scratch_folder() as folder:
        originals: dict[Path, Path] = {}

        def copy_of(original: Path) -> Path:
            return Path(folder, *original.parts[1:])

        search = [each for include in includes for each in (copy_of(include), include)]
        while monotonic() < deadline:
            failed = Path(failure.path)
            original = originals.get(failed, failed)
            if is_foreign(original) or not (failed.is_absolute() and failed.is_file()):
                return None
            if (text := without_statement(failed.read_bytes(), failure.line, failure.column)) is None:
                return None
            copy_of(original).parent.mkdir(parents=True, exist_ok=True)
            copy_of(original).write_bytes(text)
            originals[copy_of(original)] = original
            try:
                run = run_tablegen(executable, copy_of(path) if copy_of(path) in originals else path, search)
            except TableGenError as error:
                previous, failure = failure, failure_of(error, path)
                if failure == previous or not _ERROR.search(str(error)):
                    return None
                failures.append(replace(failure, path=str(originals.get(Path(failure.path), failure.path))))
            else:
                return Records(run.dump, [originals.get(each, each) for each in run.files])
    return None


def without_statement(text: bytes, line: int, column: int) -> bytes | None:
    """Blanks the outermost statement around a place. None if there is none, or its brackets don't match."""
    found = statement_around(text, sum(len(each) + 1 for each in text.split(b"\n")[:line]) + column)
    return found and text[: found[0]] + re.sub(rb"[^\n]", b" ", text[found[0] : found[1]]) + text[found[1] :]


def statement_around(text: bytes, offset: int) -> tuple[int, int] | None:
    start = depth = 0
    for token in _TOKEN.finditer(text):
        word = token[0].lstrip()
        if word in (b"(", b"[", b"{", b"<"):
            depth += 1
        elif word in (b")", b"]", b"}", b">"):
            depth -= 1
        if depth == 0 and word.startswith(b"#"):
            start = token.end()
        elif depth == 0 and (word in (b";", b"}") or word.startswith(b"include")):
            if token.end() > offset:
                return start, token.end()
            start = token.end()
    return None
