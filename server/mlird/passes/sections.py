"""Cuts a dump at its banners, without holding it in memory."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

from mlird.passes.files import DumpFile, phase_of
from mlird.skeleton.banners import Banner, banner_in, read_banner
from mlird.skeleton.layout import Layout
from mlird.skeleton.statements import Heading
from mlird.text.diagnostics import Refusal
from mlird.text.encodings import HEAD_SIZE, why_unreadable
from mlird.text.limits import MAX_FILE_SIZE

_CHUNK = 1 << 20
_LONGEST_BANNER = 1 << 14
_NO_PASS = Banner(False, "")


class SectionSpan(NamedTuple):
    """Whole lines of one section. The offsets count in its clean text."""

    section: int
    start: int
    end: int
    shift: int = 0
    """The indentation to add where it is shown."""


Picture = tuple[SectionSpan, ...]
"""An op at one moment: its last sight, in which later sights of the ops inside it stand for the earlier ones."""


class BeforeAndAfter(NamedTuple):
    old: Picture
    new: Picture


class Missing(NamedTuple):
    """An op that was only seen alone, and that the next module lacks, as does all that follows."""

    picture: Picture
    is_removed: bool
    """False if it may never have been in that module."""


class Verdict(NamedTuple):
    changed: bool | None
    """None where the dump shows only one side of the pass."""
    growth: int | None = None
    """In ops."""


UNCHANGED = Verdict(False, 0)


@dataclass(slots=True, eq=False)
class Section:
    file: DumpFile
    start: int
    end: int
    line: int
    """Of its banner, from 0."""
    banner: Banner | None
    """None if the title names no pass."""
    has_banner: bool = True
    """False for a whole file, as in a list of phases."""
    index: int = 0
    layout: Layout | None = None
    heading: Heading | None = None
    """Of the op that it shows."""
    op_count: int | None = None
    """Of that op and those in it, once they have been counted."""
    turns: tuple[int, ...] = ()
    """Where that op stands: its place in each op around it, outermost first. Without threads, ops run in this order."""
    has_error: bool = False
    """The log below it may hold one."""
    links: tuple[BeforeAndAfter, ...] = ()
    """From the last sight of that op, or of ops inside it, to this one."""
    missing: tuple[Missing, ...] = ()
    change: BeforeAndAfter | None = None
    """From the sight before its pass to the sight after. `Blame` tells whose work that is."""
    is_partial: bool = False
    """The dump shows only some of its op on the other side of the pass."""
    verdict: Verdict | None = None
    """On `change`."""
    is_beyond_its_pass: bool = False
    """That change is one that its pass can't make."""
    is_before: bool = field(init=False)
    failed: bool = field(init=False)
    name: str = field(init=False)
    """Of its pass."""
    pass_key: str = field(init=False)
    """Its flag, or else its name."""

    def __post_init__(self) -> None:
        banner = self.banner or _NO_PASS
        self.is_before, self.failed, self.name = banner.is_before, banner.failed, banner.name
        self.pass_key = banner.flag or banner.name

    @property
    def number(self) -> int:
        return self.index + 1

    @property
    def is_whole(self) -> bool:
        """It shows an op, and all of it."""
        return self.layout is not None and self.layout.is_whole

    @property
    def is_settled(self) -> bool:
        """No later section can alter `change`."""
        return not self.is_before or (self.change is not None and not self.is_partial)

    @property
    def is_function(self) -> bool:
        """Whether its pass ran on one."""
        if self.banner and self.banner.target:
            return self.banner.target.endswith(("func", ".initializer"))
        return self.heading is not None and (self.heading.has_signature or self.heading.name.endswith(".initializer"))

    @property
    def short_name(self) -> str:
        """Without C++ namespaces."""
        return self.name.rpartition("::")[2]

    @property
    def target(self) -> str:
        """The op that the pass ran on."""
        if self.banner and self.banner.symbol:
            return str(Heading(self.banner.target, self.banner.symbol.strip('"')))
        if self.banner and self.banner.target and not (self.heading and self.heading.name == self.banner.target):
            return self.banner.target
        return str(self.heading or "")

    @property
    def span(self) -> SectionSpan | None:
        return self.layout and SectionSpan(self.index, self.layout.op_start, self.layout.op_end)


def cut(file: DumpFile, size: int, start: int = 0, line: int = 0) -> Iterator[tuple[Section, bytes | None]]:
    """The sections from an offset on, which is that of a line. A file with no banner is one section.

    Those that lie within one chunk come with their text.
    """
    if start == 0 and (cause := why_unreadable(file.read(0, HEAD_SIZE))):
        raise Refusal(f"{file.name}: {cause}")
    last: Section | None = None
    position = start
    while position < size and (chunk := file.read(position, min(position + _CHUNK, size))):
        end = len(chunk) if position + len(chunk) == size else chunk.rfind(b"\n") + 1 or len(chunk)
        counted = 0
        for offset, title in _banners(chunk, end):
            text, counted = chunk[counted:offset], offset
            line += _count_lines(text)
            if last is not None:
                last.end = position + offset
                yield last, text if last.start >= position else None
            last = Section(file, position + offset, size, line, _banner(title))
        line += _count_lines(chunk[counted:end])
        position += end
        if position - (last.start if last else start) > MAX_FILE_SIZE:
            place, limit = last.line + 1 if last else 1, MAX_FILE_SIZE >> 20
            raise Refusal(f"{file.name}:{place}: no banner follows within {limit} MiB, the limit for one section")
    if last is None and start == 0 and size:
        last = Section(file, 0, size, 0, Banner(False, phase_of(file.name)), has_banner=False)
    if last is not None:
        yield last, None


def _count_lines(text: bytes) -> int:
    """Twice as fast as `bytes.count`, which looks at each byte by itself."""
    return len(text) - len(text.replace(b"\n", b""))


def _banners(chunk: bytes, end: int) -> Iterator[tuple[int, str]]:
    position = 0
    # One byte is found many times as fast as a word, and IR has few capitals.
    while (capital := chunk.find(b"D", position, end)) >= 0 and (word := chunk.find(b"Dump", capital, end)) >= 0:
        start = chunk.rfind(b"\n", 0, word) + 1
        position = chunk.find(b"\n", word, end) + 1 or end
        if position - start <= _LONGEST_BANNER and (title := _title(chunk[start:position])) is not None:
            yield start, title


@lru_cache(maxsize=4096)
def _title(line: bytes) -> str | None:
    found = banner_in(line.decode(errors="replace").replace("\xa0", " ").rstrip())
    return found and found[1]


_banner = lru_cache(maxsize=4096)(read_banner)
