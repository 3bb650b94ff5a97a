"""The files of a dump, in the order in which the compiler wrote them. They are read a part at a time."""

from __future__ import annotations

import os
import re
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib import import_module
from io import BytesIO
from typing import IO

from mlird.text.diagnostics import Refusal

_UNPACKERS = {".gz": "gzip", ".xz": "lzma", ".bz2": "bz2"}
_TREE_COUNTERS = re.compile(r"(?:[0-9]++_)++")
_LONE_CR = re.compile(rb"\r(?!\n)")
_DIGITS = re.compile(r"([0-9]{1,18})")

_Rank = list[tuple[int, str]]


class DumpFile:
    """A file on the disk, or text that stands for one."""

    def __init__(self, name: str, stream: IO[bytes] | None = None) -> None:
        self.name = name
        self._stream = stream

    @classmethod
    def of_text(cls, name: str, text: str) -> DumpFile:
        return cls(name, BytesIO(text.encode(errors="replace")))

    @classmethod
    def of_stream(cls, name: str, stream: IO[bytes]) -> DumpFile:
        """Sections are read more than once and out of order, so the stream is copied to a temporary file."""
        copy = tempfile.TemporaryFile()  # noqa: SIM115
        shutil.copyfileobj(stream, copy)
        return cls(name, copy)

    @property
    def is_on_disk(self) -> bool:
        return self._stream is None

    def stamp(self) -> tuple[int, int]:
        """Its size, and when it was last written."""
        if self._stream is not None:
            return self._stream.seek(0, os.SEEK_END), 0
        with _refusing(self.name):
            status = os.stat(self.name)
        return status.st_size, status.st_mtime_ns

    def read(self, start: int, end: int) -> bytes:
        """A CR that ends a line by itself becomes LF."""
        data = self._read(start, end)
        if b"\r" not in data:
            return data
        return _LONE_CR.sub(b"\n", data + self._read(end, end + 1))[: len(data)]

    def _read(self, start: int, end: int) -> bytes:
        if self._stream is not None:
            self._stream.seek(start)
            return self._stream.read(end - start)
        try:
            with open(self.name, "rb", buffering=0) as stream:
                stream.seek(start)
                return stream.read(end - start)
        except OSError as error:
            raise _unreadable(self.name, error) from None


def open_file(name: str) -> DumpFile:
    unpacker = _UNPACKERS.get(os.path.splitext(name)[1])
    if unpacker is None and os.path.isfile(name):
        return DumpFile(name)
    with _refusing(name), import_module(unpacker).open(name) if unpacker else open(name, "rb") as stream:
        return DumpFile.of_stream(name, stream)


def files_of(names: Sequence[str]) -> list[str]:
    """Each folder stands for the `.mlir` files under it."""
    return [file for name in names for file in (_files_in(name) if os.path.isdir(name) else [name])]


def tree_around(name: str) -> str | None:
    """The folder of `--mlir-print-ir-tree-dir` that a file lies in. Each count in its name stands for one level."""
    counters = _TREE_COUNTERS.match(os.path.basename(name))
    if counters is None:
        return None
    top = os.path.normpath(os.path.join(name, *[os.pardir] * counters[0].count("_")))
    return top if os.path.basename(os.path.abspath(top)).startswith("builtin_module_") else None


def _files_in(folder: str) -> list[str]:
    found = []
    for parent, folders, files in os.walk(folder):
        folders[:] = [name for name in folders if not name.startswith(".")]
        place = os.path.relpath(parent, folder).split(os.sep)
        for name in files:
            path = os.path.join(parent, name)
            if name.endswith(".mlir") and not name.startswith(".") and os.path.isfile(path):
                found.append((_rank(place, name), path))
    return [path for _, path in sorted(found)]


def _rank(folders: list[str], name: str) -> _Rank:
    """A file of `--mlir-print-ir-tree-dir` starts with a count of passes for each op around its own."""
    counters = _TREE_COUNTERS.match(name)
    if counters is None:
        return _naturally("/".join([*folders, name]))
    counts = counters[0].split("_")[:-1]
    # The user may have opened a folder from the middle of the tree.
    folders = ([""] * len(counts) + folders)[-len(counts) :]
    return [part for pair in zip(folders, counts, strict=True) for each in pair for part in _naturally(each)]


def _naturally(name: str) -> _Rank:
    return [(int(part), "") if index % 2 else (-1, part) for index, part in enumerate(_DIGITS.split(name))]


@contextmanager
def _refusing(name: str) -> Iterator[None]:
    from lzma import LZMAError
    from zlib import error as ZlibError

    try:
        yield
    except (OSError, EOFError, LZMAError, ZlibError) as error:
        raise _unreadable(name, error) from None


def _unreadable(name: str, error: Exception) -> Refusal:
    return Refusal(f"{name}: can't be read: {getattr(error, 'strerror', None) or error}")
