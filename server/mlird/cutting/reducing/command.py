"""Runs the user's command on candidates."""

from __future__ import annotations

import os
import subprocess
import threading
from collections.abc import Sequence
from itertools import count
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO

from mlird.cutting.reducing.failures import INPUT, Outcome
from mlird.tasks.children import run_child
from mlird.text.diagnostics import Refusal

PLACEHOLDER = "{}"

_MOST_READ = 16 << 20
_MOST_WRITTEN = 4 << 30


class Command:
    def __init__(self, words: Sequence[str], folder: Path) -> None:
        if not any(PLACEHOLDER in word for word in words):
            raise Refusal(f"the command needs a '{PLACEHOLDER}' where the input's path goes")
        self.words, self._folder = list(words), folder
        self._numbers = count(1)
        self.runs = 0

    def run(self, text: str, timeout: float, stop: threading.Event) -> Outcome:
        """Several threads may call this at once."""
        self.runs = number = next(self._numbers)
        path = self._folder / f"candidate-{number}.mlir"
        path.write_bytes(text.encode(errors="surrogateescape"))
        with TemporaryFile(dir=self._folder) as errors, TemporaryFile(dir=self._folder) as output:

            def is_flooded() -> bool:
                return sum(os.fstat(each.fileno()).st_size for each in (errors, output)) > _MOST_WRITTEN

            try:
                streams = {"stdin": subprocess.DEVNULL, "stdout": output, "stderr": errors}
                status = run_child(self._with_path(str(path)), timeout, stop, is_flooded, **streams)
            except OSError as error:
                raise Refusal(f"'{self.words[0]}' can't be run: {error.strerror}") from None
            finally:
                path.unlink(missing_ok=True)
            return Outcome(status, f"{_head(errors)}\n{_head(output)}".replace(str(path), INPUT))

    def _with_path(self, path: str) -> list[str]:
        """A pipeline may have braces of its own, so a word that is only the placeholder comes first."""
        if PLACEHOLDER in self.words:
            return [path if word == PLACEHOLDER else word for word in self.words]
        return [word.replace(PLACEHOLDER, path) for word in self.words]


def _head(stream: IO[bytes]) -> str:
    stream.seek(0)
    return stream.read(_MOST_READ).decode(errors="replace")
