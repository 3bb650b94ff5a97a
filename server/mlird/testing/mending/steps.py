"""The directives that one call of FileCheck must find, in the form that the search needs."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from mlird.directives.rows import Check, Row
from mlird.directives.script import Call
from mlird.directives.table import Directives
from mlird.testing.mending.pieces import Kind, Piece, pieces_of
from mlird.text.regex import regex

_COUNT = regex(r"-(COUNT-\d+)")


@dataclass(slots=True)
class Step:
    """A directive other than a `-NOT`. The search never sees those, so it can't bend a pattern to get round one."""

    base: int
    """Where its line starts."""
    line: str
    check: Check
    pieces: list[Piece] | None
    chunk: int
    is_editable: bool
    ends_group: bool = True
    """Else it is a `-DAG`, and the next belongs to the same group."""
    definers: set[int] = field(default_factory=set)
    """The steps that define the variables it uses."""
    last_uses: set[str] = field(default_factory=set)
    """The variables whose present values no later step needs."""

    @property
    def count(self) -> int:
        """That of a `-COUNT`, or else 0."""
        return int(self.check.suffix.partition("COUNT-")[2] or 0)

    def rewritten(self, line: str, call: Call) -> Step:
        """The line may have another pattern and another count."""
        check = self.check
        if self.count and (count := _COUNT.match(line, check.start + len(check.prefix))):
            check = replace(check, suffix=count[1], end=check.end + len(count[1]) - len(check.suffix))
        return replace(self, line=line, check=check, pieces=pieces_of(check, line, call))


def steps_of(test: Directives, call: Call, chunk_starts: Sequence[int]) -> list[Step]:
    steps: list[Step] = []
    is_in_group = False
    for base, row in test.between(0, len(test.buffer)):
        if (check := row.check) is None or not check.is_live or check.prefix not in call.prefixes:
            continue
        if check.suffix == "DAG" and is_in_group:
            steps[-1].ends_group = False
        is_in_group = check.suffix == "DAG"
        if check.suffix != "NOT":
            pieces, chunk = pieces_of(check, row.text, call), bisect_right(chunk_starts, base) - 1
            steps.append(Step(base, row.text, check, pieces, chunk, why_fixed(row) is None))
    _link(steps)
    return steps


def why_fixed(row: Row) -> str | None:
    """FileCheck finds a directive anywhere in a line. Only one that starts a comment is surely meant as one."""
    assert row.check
    is_in_comment = 0 <= row.comment < row.check.start
    if not row.text[row.comment if is_in_comment else 0 : row.check.start].strip("/#;*! \t\ufeff") and not row.keyword:
        return None
    name = row.text[row.check.start : row.check.end]
    return f"FileCheck takes the '{name}' in this {'sentence' if is_in_comment else 'code'} for a directive"


def _link(steps: list[Step]) -> None:
    definers: dict[str, int] = {}
    last: dict[str, Step] = {}
    for index, step in enumerate(steps):
        for piece in step.pieces or ():
            if piece.kind is Kind.USE and piece.text in definers:
                step.definers.add(definers[piece.text])
                last[piece.text] = step
            elif piece.kind is Kind.OPEN and piece.text:
                if last.get(piece.text, step) is not step:
                    last[piece.text].last_uses.add(piece.text)
                definers[piece.text], last[piece.text] = index, step
    for name, step in last.items():
        step.last_uses.add(name)
