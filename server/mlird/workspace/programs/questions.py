"""What a compiler is asked about some chunks of a file, and the accounts that its print gives."""

from __future__ import annotations

import re
import threading
from bisect import bisect_right
from collections.abc import Generator, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import accumulate

from mlird.ir.form import Form
from mlird.ir.registry import Registry
from mlird.ir.tree import Op, Tree
from mlird.sema.accounts import Accounts, is_unread
from mlird.sema.analysis import MlirAnalysis
from mlird.skeleton.chunks import Chunk
from mlird.skeleton.code import without_comments
from mlird.skeleton.roles import Role
from mlird.syntax.models import Library
from mlird.syntax.trees import read_tree
from mlird.text.buffer import Buffer, Encoding
from mlird.text.regex import regex
from mlird.workspace.programs.bindings_opt import SEPARATOR
from mlird.workspace.programs.opt_input import without_locations
from mlird.workspace.programs.pairing import Pairing
from mlird.workspace.programs.running import Failed

# Older tools count the lines of each part from its start.
_PLACE = regex(r'"(?:within split at <stdin>:(\d{1,9}) offset |<stdin>|-)":([1-9]\d{0,8}):(\d{1,9})')
_OPS_IN_A_SLICE = 1000


@dataclass(slots=True)
class Part:
    """A chunk that has ops which mlird can't read."""

    chunk: Chunk
    text: str = ""
    unread: set[str] = field(default_factory=set)
    """The dialects of those ops."""
    used: set[str] = field(default_factory=set)
    """The dialects of all ops in custom syntax."""


def part_of(analysis: MlirAnalysis, chunk: Chunk) -> Generator[None, None, Part | None]:
    """Yields between slices of its work. An op with a syntax error is no reason to ask."""
    forms: set[Form] = set()
    for count, op in enumerate(analysis.tree_of(chunk).root.walk(), 1):
        forms.add(op.form.original or op.form)
        if not count % _OPS_IN_A_SLICE:
            yield
    part, is_needed = Part(chunk), False
    for count, form in enumerate(forms, 1):
        is_wanted = is_unread(form) and not form.broken
        is_needed = is_needed or is_wanted
        if "." in form.name and form.name[0] not in "#!" and not form.generic:
            part.used.add(dialect := form.name.partition(".")[0])
            part.unread.update([dialect] * is_wanted)
        if not count % _OPS_IN_A_SLICE:
            yield
    part.text = analysis.text_of(chunk) if is_needed else ""
    return part if is_needed else None


class Question:
    def __init__(self, parts: Sequence[Part]) -> None:
        self._parts = parts
        # The tool would act on some comments, and would print an op's own location in place of ours.
        texts = [without_locations(without_comments(re.sub("^\ufeff", " ", each.text))) for each in parts]
        self.text = SEPARATOR.join(texts)
        self._buffer = Buffer(self.text)
        self._starts = list(accumulate((len(each) + len(SEPARATOR) for each in texts), initial=0))

    def accounts(self, printed: Tree, analysis: MlirAnalysis, source: str) -> Generator[None, None, Accounts]:
        """Yields between slices of its work, and uses the print up. The file must not have changed."""
        pairing = Pairing(analysis, self._offset_of, source)
        try:
            yield from pairing.pair(_ops_of(printed))
        finally:
            printed.root.free_regions()
        return pairing.accounts()

    def _offset_of(self, location: str | None) -> int | None:
        """In the file."""
        if not (place := _PLACE.fullmatch(location or "")):
            return None
        offset = self._buffer.offset(int(place[2]) + int(place[1] or 1) - 2, int(place[3]) - 1, Encoding.UTF8)
        index = bisect_right(self._starts, offset) - 1
        return self._parts[index].chunk.start + offset - self._starts[index]


def read_print(text: str, stop: threading.Event | None = None) -> Tree:
    """With no dialect, so that all stays as the compiler spelled it. Raises `Failed` once `stop` is set."""

    def check(_: int) -> None:
        if stop and stop.is_set():
            raise Failed("is no longer waited for")

    return read_tree(text, Chunk(0, len(text), Role.OUTPUT), Library(Registry({}), verbatim=True), check)[0]


def _ops_of(printed: Tree) -> Iterator[Op]:
    return (op for op in printed.root.walk() if op.form.generic)
