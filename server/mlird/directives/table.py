"""The one table of a file's directives, kept up to date under edits."""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from collections.abc import Hashable, Iterator, Sequence
from typing import TYPE_CHECKING

from mlird.directives.near_misses import SUFFIX, near_miss
from mlird.directives.rows import Check, Fault, Row
from mlird.directives.script import Call, Script, read_script
from mlird.directives.slips import dead_expectation, dead_marker, dead_run_line
from mlird.text.buffer import Buffer
from mlird.text.diagnostics import Diagnostic, Severity
from mlird.text.regex import regex

if TYPE_CHECKING:
    from mlird.directives.lint import RowFault

# A file is a test if a RUN line starts this near its top. Of any other, only `expected-*` comments are read.
_HEADER = 64 * 1024
_TOP = 2048
_NEAR_RUN = regex(r"(?<![^\r\n\ufeff])[/#]+[ \t]*+[RrUuNn]{3}\b[^\r\n]*")
_EXPECTED = regex(r"expected-[^\r\n]*")


class Directives:
    """Nothing is read until it is asked for. An edit then reads its own lines, and moves the offsets after them."""

    def __init__(self, buffer: Buffer, leader: str = "//", calls: Sequence[Call] = ()) -> None:
        """`calls` are those of FileCheck that a run has shown, which know more than the RUN lines tell."""
        self.buffer = buffer
        self.leader = leader
        """What starts a comment. If it is empty, a directive may follow anything."""
        self.rows_read = 0
        """How many lines it has read so far."""
        self._run_line = re.compile(rf"{leader}[ \t]*RUN:")
        # FileCheck needs no comment around a directive, and the other parts of a split file have none of ours.
        self._candidate = re.compile(rf"(?:{leader or '(?=[!-~])'}|[A-Z][A-Z0-9}}]:)[^\r\n]*")
        self._calls = calls
        self._is_test: bool | None = None
        self._starts: list[int] = []
        self._rows: list[Row] | None = None
        self._script: Script | None = None
        self._reader: _CheckReader | None = None
        """What the rows' checks were read with."""
        self._faults: list[RowFault] | None = None
        self._is_script_changed = False

    @property
    def is_test(self) -> bool:
        if self._is_test is None:
            header = self.buffer.slice(0, _HEADER)
            self._is_test = "RUN:" in header and bool(self._run_line.search(header))
        return self._is_test

    @property
    def script(self) -> Script:
        if self._script is None:
            self._script = read_script(self._all_rows() if self.is_test else ())
            if self._calls:
                self._script.calls, self._script.is_readable = list(self._calls), True
        return self._script

    @property
    def rows(self) -> list[Row]:
        """In the order of the text, each with its check."""
        rows = self._all_rows()
        if self.is_test and (self._reader is None or self._is_script_changed):
            reader, self._is_script_changed = _CheckReader(self.script), False
            if self._reader is None or reader.vocabulary != self._reader.vocabulary:
                for row in rows:
                    row.check = reader.read(row)
            self._reader = reader
        return rows

    @property
    def checks(self) -> list[Check | None]:
        """That of each row."""
        return [row.check for row in self.rows]

    def start_of(self, index: int) -> int:
        """Where the line of a row starts."""
        return self._starts[index]

    def index_at(self, offset: int) -> int | None:
        """The row on whose line an offset of a test lies."""
        if not self.is_test:
            return None
        rows = self.rows
        index = bisect_right(self._starts, offset) - 1
        return index if index >= 0 and offset <= self._starts[index] + len(rows[index].text) else None

    def between(self, start: int, end: int) -> Iterator[tuple[int, Row]]:
        """The rows on the lines from that of `start` up to `end`, each with its offset."""
        rows = self.rows
        for index in range(bisect_left(self._starts, self.buffer.line_start(start)), bisect_left(self._starts, end)):
            yield self._starts[index], rows[index]

    def edit(self, start: int, end: int, length: int) -> None:
        """To be called once the buffer has `length` new characters in the place of a range."""
        was_test = self._is_test
        if start < _HEADER:
            self._is_test = None
        if self._rows is None or was_test != self.is_test:
            self._rows = self._script = self._reader = self._faults = None
            return
        growth, starts = length - (end - start), self._starts
        first, last = self.buffer.line_start(start), max(self.buffer.line_end(start + length), start + length)
        low, high = bisect_left(starts, first), bisect_right(starts, last - growth)
        old, (new_starts, new) = self._rows[low:high], self._scan(first, last)
        if self._reader:
            for row in new:
                row.check = self._reader.read(row)
        self._rows[low:high] = new
        starts[low:] = new_starts + ([each + growth for each in starts[high:]] if growth else starts[high:])
        if any(row.keyword for row in old + new):
            self._script, self._is_script_changed, self._faults = None, True, None
        elif self._faults is not None and not self._keeps_faults(low, old, new):
            self._faults = None

    def faults(self) -> list[tuple[int, Fault]]:
        """Each with the offset of its line. FileCheck's directives have none unless all its calls can be read."""
        if not self.is_test:
            return self._dead_run_lines()
        rows, starts = self.rows, self._starts
        if self._faults is None:
            from mlird.directives.lint import lint, slips

            self._faults = lint(self.script, rows) if self.script.is_readable else []
            self._faults += slips(self.script, rows, starts)
        return [(starts[index], fault) for index, fault in self._faults]

    def diagnostics(self) -> list[Diagnostic]:
        return [as_diagnostic(base, fault) for base, fault in self.faults()]

    def _dead_run_lines(self) -> list[tuple[int, Fault]]:
        """A file whose only RUN line is mistyped is no test, so its rows are not read."""
        rows = ((each.start(), Row(each[0], self.leader)) for each in _NEAR_RUN.finditer(self.buffer.slice(0, _TOP)))
        return [(base, fault) for base, row in rows if (fault := dead_run_line(row))]

    def _keeps_faults(self, low: int, old: list[Row], new: list[Row]) -> bool:
        """Typing in IR, in prose or in the plain text of a pattern changes nothing for the other lines."""
        is_spared = not any(low <= index < low + len(old) for index, _ in self._faults or ())
        return is_spared and list(map(_bearing, old)) == list(map(_bearing, new))

    def _all_rows(self) -> list[Row]:
        if self._rows is None:
            self._starts, self._rows = self._scan(0, len(self.buffer))
        return self._rows

    def _scan(self, start: int, end: int) -> tuple[list[int], list[Row]]:
        starts, rows = [], []
        pattern = self._candidate if self.is_test else _EXPECTED
        for base, text in self.buffer.pieces(start, end):
            previous = 0
            for found in pattern.finditer(text):
                first = max(text.rfind("\n", previous, found.start()), text.rfind("\r", previous, found.start())) + 1
                previous = found.end()
                starts.append(base + first)
                rows.append(Row(text[first:previous], self.leader))
        self.rows_read += len(rows)
        return starts, rows


def as_diagnostic(base: int, fault: Fault) -> Diagnostic:
    return Diagnostic(base + fault.start, base + fault.end, fault.code, fault.message, Severity.WARNING)


def _bearing(row: Row) -> Hashable:
    """All of a row that the faults of other rows depend on."""
    if (check := row.check) is None:
        is_slip = dead_run_line(row) or dead_expectation(row) or dead_marker(row)
        return row.text if is_slip or "check" in row.text.lower() else (row.comment == 0, bool(row.expectations))
    names = [(each.name, each.is_definition) for each in check.variables]
    return check.name, check.is_live, bool(check.faults), tuple(names)


class _CheckReader:
    """Finds the directive of a line as FileCheck does: the first enabled one, unless a comment prefix comes first."""

    def __init__(self, script: Script) -> None:
        self._prefixes = script.prefixes if script.is_readable else tuple(dict.fromkeys([*script.prefixes, "CHECK"]))
        comments = {"RUN", *(each for call in script.calls for each in call.comment_prefixes)}
        comments |= set() if script.calls else {"COM"}
        of_llvm = {prefix for call in script.calls if not call.is_python for prefix in call.prefixes}
        self._of_python = {prefix for call in script.calls for prefix in call.prefixes} - of_llvm
        self.vocabulary = self._prefixes, comments, self._of_python
        names = "|".join(sorted(self._prefixes, key=len, reverse=True)) or "(?!)"
        self._directive = re.compile(
            rf"(?<![\w-])(?:(?:{'|'.join(comments)}):|({names})(?:-({SUFFIX}))?(\{{\s*LITERAL\s*\}})?:)", re.ASCII
        )

    def read(self, row: Row) -> Check | None:
        found = self._directive.search(row.text)
        if found and found[1]:
            check: Check | None = Check(found[1], found[2] or "", *found.span(), is_literal=bool(found[3]))
        elif found or row.keyword or row.comment < 0:
            return None
        else:
            check = near_miss(row.text, row.comment, self._prefixes)
        if check:
            from mlird.directives.patterns import read_pattern

            check.is_python = check.prefix in self._of_python
            read_pattern(check, row.text)
        return check
