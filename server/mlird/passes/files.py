"""The files of a dump, in the order in which the compiler wrote them. They are read a part at a time."""

from __future__ import annotations

import os
import tempfile
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from importlib import import_module
from io import BufferedReader, BytesIO
from pathlib import PurePath
from typing import IO

from mlird.text.diagnostics import Refusal
from mlird.text.encodings import packer_of
from mlird.text.limits import MAX_FILE_SIZE
from mlird.text.regex import regex

MAX_SECTIONS = 300_000
BANNER_WORDS = b" IR Dump "

_CHUNK = 1 << 20
_UNPACKERS = {".gz": "gzip", ".xz": "lzma", ".bz2": "bz2"}
_MODULES = {"gzip": "gzip", "xz": "lzma", "bzip2": "bz2"}
_TREE_COUNTERS = regex(r"(?:[0-9]++_)++")
_LONE_CR = regex(rb"\r(?!\n)")
_COUNTER = regex(r"\A(?:[0-9]++_)++(?:After(?=[A-Z]))?|\A.*?\.[0-9]++\.(?=.)")
_TRITON_STAGES = (".source", ".ttir", ".glir", ".ttgir")
_DIGITS = regex(r"([0-9]{1,18})")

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
    def of_stream(cls, name: str, stream: IO[bytes], pause: Callable[[], None] = lambda: None) -> DumpFile:
        """Sections are read more than once and out of order, so the stream is copied to a temporary file."""
        copy = tempfile.TemporaryFile()  # noqa: SIM115
        try:
            copy.writelines(_within_limits(name, stream, pause))
        except BaseException:
            copy.close()
            raise
        return cls(name, copy)

    def check_limits(self, pause: Callable[[], None]) -> None:
        """Far quicker than reading up to them. A copy has been checked as it was made."""
        if self._stream is None:
            with _refusing(self.name), open(self.name, "rb") as stream:
                deque(_within_limits(self.name, stream, pause), 0)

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


def open_file(name: str, pause: Callable[[], None]) -> DumpFile:
    unpacker = _UNPACKERS.get(os.path.splitext(name)[1])
    if unpacker is None and os.path.isfile(name):
        return DumpFile(name)
    with _refusing(name), import_module(unpacker).open(name) if unpacker else open(name, "rb") as stream:
        if unpacker and os.path.isfile(name) and _seems_past_limits(stream):
            deque(_within_limits(name, stream, pause), 0)
            stream.seek(0)
        return DumpFile.of_stream(name, stream, pause)


def open_stream(name: str, stream: BufferedReader) -> DumpFile:
    """It has no extension, so its first bytes tell whether it is packed."""
    with _refusing(name):
        unpacker = _MODULES.get(packer_of(stream.peek()))
        return DumpFile.of_stream(name, import_module(unpacker).open(stream) if unpacker else stream)


def _seems_past_limits(stream: IO[bytes]) -> bool:
    """Whether its start has far too many banners or none. Such a file is checked before it is copied."""
    head = stream.read(4 * _CHUNK)
    stream.seek(0)
    return len(head) == 4 * _CHUNK and not 1 < head.count(BANNER_WORDS) < len(head) // 1000


def _within_limits(name: str, stream: IO[bytes], pause: Callable[[], None]) -> Iterator[bytes]:
    count = unbroken = 0
    while chunk := stream.read(_CHUNK):
        pause()
        found = chunk.count(BANNER_WORDS)
        count, unbroken = count + found, 0 if found else unbroken + len(chunk)
        if count > MAX_SECTIONS:
            raise Refusal(f"{name}: a dump may have {MAX_SECTIONS:,} sections, and this one has more")
        if unbroken > MAX_FILE_SIZE:
            raise Refusal(f"{name}: it has no banner for over {MAX_FILE_SIZE >> 20} MiB, the limit for one section")
        yield chunk


def reproducer_in(file: DumpFile) -> str:
    """The end of a reproducer, which has its pipeline. Empty for any other file."""
    size = file.stamp()[0]
    _, key, rest = file.read(max(size - _CHUNK, 0), size).rpartition(b"mlir_reproducer: {")
    return rest.decode(errors="replace") if key else ""


def files_of(names: Sequence[str]) -> list[str]:
    """Each folder stands for the files of MLIR under it."""
    return [file for name in names for file in (_files_in(name) if os.path.isdir(name) else [name])]


def phase_of(name: str) -> str:
    """What a file without banners is called in a list of passes."""
    stem, extension = os.path.splitext(os.path.basename(name))
    return extension[1:] if extension in _TRITON_STAGES else _COUNTER.sub("", stem)


def kernel_of(name: str) -> str:
    """What the stages of one of Triton's kernels share. Empty for any other file."""
    stem, extension = os.path.splitext(name)
    return stem if extension in _TRITON_STAGES else ""


def tree_around(name: str) -> str | None:
    """The folder of `--mlir-print-ir-tree-dir` that a file lies in. Each count in its name stands for one level."""
    counters = _TREE_COUNTERS.match(os.path.basename(name))
    if counters is None:
        return None
    top = os.path.normpath(os.path.join(name, *[os.pardir] * counters[0].count("_")))
    return top if os.path.basename(os.path.abspath(top)).startswith("builtin_module_") else None


def _files_in(folder: str) -> list[str]:
    phases, stages = [], []
    for parent, folders, files in os.walk(folder):
        folders[:] = [name for name in folders if not name.startswith(".")]
        place = list(PurePath(os.path.relpath(parent, folder)).parts)
        for name in files:
            path, (stem, extension) = os.path.join(parent, name), os.path.splitext(name)
            if name.startswith(".") or not os.path.isfile(path):
                continue
            if extension == ".mlir":
                phases.append((place, name, path))
            elif extension in _TRITON_STAGES and any(stem + each in files for each in _TRITON_STAGES[1:]):
                # The folders of a cache are named by hashes, so it is the kernel's name that gives two runs one order.
                stages.append((_naturally(stem), place, _TRITON_STAGES.index(extension), path))
    rank = _rank_by_stage if any(place and _TREE_COUNTERS.match(place[0]) for place, _, _ in phases) else _rank
    ranked = sorted((rank(place, name), path) for place, name, path in phases)
    return [each[-1] for each in ranked] + [each[-1] for each in sorted(stages)]


def _rank_by_stage(folders: list[str], name: str) -> _Rank:
    """Catalyst gives one number to the folder of a stage's passes, and to the file of its result, which comes after."""
    rank: _Rank = []
    for part, is_file in [*((each, 0) for each in folders), (name, 1)]:
        rank += [*_naturally(part)[:2], (is_file, ""), *_naturally(part)[2:]]
    return rank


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
