"""What one line of a test holds. Every `start` and `end` counts from the start of that line."""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import NamedTuple

from mlird.skeleton.patterns import STRING
from mlird.text.regex import regex

# lit finds its keywords anywhere in a line, even at the end of a longer word.
_KEYWORD = regex(r"(RUN|XFAIL|REQUIRES|UNSUPPORTED|ALLOW_RETRIES|REDEFINE|DEFINE):|(END)\.(?=\s*$)")
_EXPECTATION = regex(
    r"expected-(?P<kind>error|warning|note|remark)(?P<pattern>-re)?"
    r"(?:[ \t]*@[ \t]*(?P<target>[-+]\d{1,9}|above|below|unknown))?(?:[ \t]*\{\{(?P<text>.*)\}\})?"
)
_STRING = regex(STRING)
_EMBEDDED_PATTERN = regex(r"\{\{.*?\}\}")


class Keyword(NamedTuple):
    """One of lit's directives. Its value is the rest of the line."""

    name: str
    start: int
    end: int


class Expectation(NamedTuple):
    """A comment that `--verify-diagnostics` reads."""

    kind: str
    target: str | None
    start: int
    end: int
    literals: tuple[str, ...]
    """What the message must hold. The patterns between them are in POSIX's syntax, and are not tried."""

    def is_met_by(self, message: str) -> bool:
        return all(literal in message for literal in self.literals)


class Variable(NamedTuple):
    name: str
    start: int
    is_definition: bool
    is_numeric: bool = False

    @property
    def end(self) -> int:
        return self.start + len(self.name)


class Fix(NamedTuple):
    title: str
    start: int
    end: int
    text: str


class Fault(NamedTuple):
    code: str
    message: str
    start: int
    end: int
    fixes: tuple[Fix, ...] = ()


@dataclass(slots=True)
class Check:
    """A FileCheck directive, or a comment that was meant to be one."""

    prefix: str
    suffix: str
    """Such as `NEXT` or `COUNT-2`; empty for a plain one."""
    start: int
    end: int
    """The end of its name, colon included. The pattern is the rest of the line."""
    is_live: bool = True
    """FileCheck reads it."""
    is_literal: bool = False
    is_python: bool = False
    """Only PyPI's `filecheck` reads it, whose rules differ from LLVM's."""
    variables: tuple[Variable, ...] = ()
    blocks: tuple[tuple[int, int], ...] = ()
    """Each `{{...}}` and `[[...]]`."""
    faults: tuple[Fault, ...] = ()
    """Those that the line shows by itself."""

    @property
    def name(self) -> str:
        return f"{self.prefix}-{self.suffix}" if self.suffix else self.prefix


class Row:
    """A line that may hold a directive."""

    __slots__ = ("check", "comment", "expectations", "keyword", "text")

    def __init__(self, text: str, leader: str) -> None:
        self.text = text
        self.comment = _comment_start(text, leader)
        """Where its comment starts, or -1."""
        found = _KEYWORD.search(text)
        self.keyword = Keyword(found[1] or found[2], *found.span()) if found else None
        self.expectations: tuple[Expectation, ...] = ()
        if self.comment >= 0 and "expected-" in text:
            self.expectations = tuple(map(_expectation, _EXPECTATION.finditer(text, self.comment)))
        self.check: Check | None = None
        """Set by the table, because it depends on the prefixes that the RUN lines enable."""

    @property
    def value(self) -> str:
        """What follows lit's keyword."""
        return self.text[self.keyword.end :].strip() if self.keyword else ""


def _comment_start(text: str, leader: str) -> int:
    start = text.find(leader)
    if text.find('"', 0, start) < 0:
        return start
    return _STRING.sub(lambda string: " " * len(string[0]), text).find(leader)


def _expectation(found: re.Match[str]) -> Expectation:
    text = found["text"] or ""
    literals = tuple(_EMBEDDED_PATTERN.split(text)) if found["pattern"] else (text,)
    return Expectation(found["kind"], found["target"], *found.span(), literals)
