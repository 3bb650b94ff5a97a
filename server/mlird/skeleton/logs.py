"""Tells the IR in a compiler's output from the log text around it.

A compiler prints each top-level op from the first column, so only the lines that start there are looked at.
"""

from __future__ import annotations

import re
from typing import Final, NamedTuple

from mlird.skeleton.patterns import DOTTED_ID, GENERIC_NAME, STRING, SUFFIX_ID
from mlird.skeleton.roles import Role
from mlird.text.regex import regex

MESSAGE: Final = (
    r"(?:within split at [^\r\n]{1,300}? offset (?::\d++){2}|loc\([^\r\n]{1,2000}?\)"
    r'|(?P<file>(?![ \t]|//)(?:[A-Za-z]:(?=[\\/]))?+[^\r\n"%:]{1,300}+):(?P<line>\d{1,9}+)(?::(?P<column>\d{1,9}+))?+)'
    r": (?P<kind>error|warning|remark|note|\w+Warning): "
)
"""The start of a compiler's diagnostic."""

# No MLIR starts a line so. Once one is seen, or a banner, any line that is not IR counts as log text.
_SIGN = (
    rf"{MESSAGE}|===-{{20}}|Traceback \(most recent call last\):|PLEASE submit a bug report|Stack dump"
    r"|LLVM ERROR: |Args: |Load new dialect in Context |ImplicitTypeIDRegistry::|\[[\w.:-]++(?: [\w.:-]++)?+\] \w"
    r"|(?:Processing|Legalizing) operation : '|error: |[IWEF]\d{4} \d\d:\d\d:"
    r"|(?:DEBUG|INFO|WARNING|ERROR|CRITICAL):"
    r"|\{ lambda |The [\w ]{1,40} (?:for|of) (?:pallas_call|mpmd_map)\b"
)
_SIGN_LINE = regex(rf"\n(?![ \t\r\n}}])(?:{_SIGN})")
_LONGEST_SIGN = 2_500

# A line in the first column, or an indented one after a blank line.
_NEXT_LINE = regex(r"\n(?:(?P<gap>(?:[ \t\r]*+\n)++)(?=[^\r\n]|\Z)|(?=[^ \t\r\n]))")
_CARET = r"[ \t~]*+\^[ ~]*+(?![^\r\n])"
_CARET_LINE = regex(rf"\n{_CARET}")
_SHAPES_OUTPUT = regex(rf"^(?![ \t]++[^\s])|^{_CARET}", re.MULTILINE)

_ALIAS = regex(r"[#!][A-Za-z_][\w$-]*+[ \t]*+=")
_CONTINUATION = regex(r"[})\]>]|\^\w|#-\}|\{-#|\{\s")
_MODULE = regex(r"(?:builtin\.)?module\b")
_NAME = rf"(?:{DOTTED_ID}|module|func)"
_SYMBOL_OP = rf"{_NAME}(?: \w++)*+ (?P<symbol>@(?:[\w$.]++|{STRING}))"
_OP = regex(
    rf"(?P<results>%{SUFFIX_ID}(?::\d++)?+(?:, %{SUFFIX_ID})*+ = )?+"
    rf"(?:{GENERIC_NAME}|{_SYMBOL_OP}|(?(results){DOTTED_ID}|{_NAME}(?=[ (][^\n]*[{{}}]\s*+(?:loc\(|\Z))))"
)


class Border(NamedTuple):
    start: int
    role: Role


def has_log(text: str, start: int, end: int) -> bool:
    """Whether whole lines of text are certain to be a compiler's output. Each must end with a line feed."""
    first_line = text[start : min(start + _LONGEST_SIGN, end)]
    return bool(_SIGN_LINE.match(f"\n{first_line}") or _SIGN_LINE.search(text, start, end))


def may_shape_output(lines: str) -> bool:
    """False if no edit among such lines can change what `borders` finds."""
    return _SHAPES_OUTPUT.search(lines) is not None or "\r" in lines


def borders(text: str, start: int, end: int, is_section: bool) -> list[Border]:
    """Cuts output that has no banner, or only one at its start. A chunk starts at each border."""
    cutter = _Cutter(text, start, end, is_section)
    cutter.take(start, False)
    for line in _NEXT_LINE.finditer(text, start, end):
        cutter.take(line.end(), line["gap"] is not None)
    return cutter.finish()


class _Cutter:
    def __init__(self, text: str, start: int, end: int, is_section: bool) -> None:
        self.text, self.end, self.is_section = text, end, is_section
        self.found = [Border(start, Role.OUTPUT)]
        self.awaits_op = is_section
        """The op that the banner announces is still to come."""
        self.is_empty = True
        """The last chunk has no line of IR yet."""
        self.has_op = self.is_closed = False
        self.depth = 0
        self.symbol: str | None = None

    def take(self, line_start: int, after_gap: bool) -> None:
        text = self.text
        start = line_start + text.startswith("\ufeff", line_start)
        newline = text.find("\n", start, self.end)
        line = text[start : self.end if newline < 0 else newline + 1]
        if not line.strip() or line.startswith("//"):
            return
        role = self.found[-1].role
        in_log = role is Role.LOG
        # What stands before the first log text may as well be written by hand, with aliases between its ops.
        is_printed = self.is_section or len(self.found) > 1
        is_apart = self.has_op and is_printed and (after_gap or self.is_closed or role is Role.FRAGMENT)
        is_echo = newline >= 0 and _CARET_LINE.match(text, newline, self.end)
        if is_echo or _SIGN_LINE.match(f"\n{line[:_LONGEST_SIGN]}"):
            self._begin(line_start, Role.LOG)
        elif line[0] in " \t":
            if self.is_closed:
                self._begin(line_start, Role.LOG)
        elif not in_log and (self.depth or _CONTINUATION.match(line)):
            self._count_braces(line)
        elif _ALIAS.match(line):
            if in_log or is_apart:
                self._begin(start, Role.OUTPUT)
            self.is_empty = self.is_closed = False
        elif op := _OP.match(line):
            self._take_op(start, line, op, is_apart)
        else:
            self._begin(line_start, Role.LOG)

    def finish(self) -> list[Border]:
        if not self.has_op and (len(self.found) > 1 or not self.is_section):
            self._begin(self.end, Role.LOG)
        return [each for each in self.found if each.start < self.end] or self.found[:1]

    def _take_op(self, start: int, line: str, op: re.Match[str], is_apart: bool) -> None:
        in_log, is_module = self.found[-1].role is Role.LOG, _MODULE.match(line) is not None
        is_own = op["symbol"] not in (None, self.symbol) and not is_module
        if in_log or (is_apart and not is_own):
            if not (self.awaits_op or line.rstrip().endswith("{")):
                self._begin(start, Role.LOG)
                return
            self._begin(start, Role.OUTPUT)
        if not self.has_op:
            # A module is printed in its custom form only once it has been verified.
            if len(self.found) > 1 and not (self.awaits_op or is_module):
                self.found[-1] = self.found[-1]._replace(role=Role.FRAGMENT)
            self.symbol = op["symbol"]
        self.has_op, self.awaits_op = True, False
        self._count_braces(line)

    def _count_braces(self, line: str) -> None:
        self.depth = max(self.depth - line.startswith("}"), 0) + line.rstrip().endswith("{")
        self.is_empty, self.is_closed = False, not self.depth and line.rstrip() == "}"

    def _begin(self, start: int, role: Role) -> None:
        found = self.found
        if self.is_empty and found[-1].role is not Role.LOG:
            found[-1] = found[-1]._replace(role=Role.LOG)
        elif self.depth or (not self.has_op and found[-1].role is Role.OUTPUT and len(found) > 1):
            found[-1] = found[-1]._replace(role=Role.FRAGMENT)
        if role is not Role.LOG or found[-1].role is not Role.LOG:
            found.append(Border(start, role))
        self.is_empty, self.has_op, self.is_closed, self.depth = True, False, False, 0
