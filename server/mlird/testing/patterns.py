"""Turns lines of a tool's output into FileCheck patterns: names become variables, and the rest is escaped."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from typing import NamedTuple

_ANY_NAME = "[-$._a-zA-Z0-9]+"
_MISREAD = r"[\[{]*(?:\[\[|\{\{)[\[{]*"
# lit, FileCheck and `*-opt` tools act on these wherever they stand, even in another directive's pattern.
_COMMANDS = (
    r"(?:RUN|XFAIL|REQUIRES|UNSUPPORTED|ALLOW_RETRIES|DEFINE|(?<![\w-])(?:%s)(?:-[A-Z0-9-]+)?(?:\{LITERAL\})?):"
    r"|END\.|expected-(?=error|warning|note|remark)|// -(?=----)"
)


class Mention(NamedTuple):
    """A name in a line, without its sigil."""

    start: int
    end: int
    key: Hashable
    """Equal for the mentions of one thing."""
    wish: str
    """What to call its variable."""


class Line(NamedTuple):
    text: str
    mentions: Sequence[Mention] = ()


class Patterns:
    """The variables that are in scope, as the lines are written from top to bottom."""

    def __init__(self, prefixes: Iterable[str], path: str) -> None:
        self.variables: dict[Hashable, str | None] = {}
        """None for a name that may be anything."""
        self.taken: set[str] = set()
        self.with_sigil: set[str] = set()
        """The test's own variables that hold a name's sigil too."""
        self._numbers: Counter[str] = Counter()
        """The last suffix that each wish got."""
        self._locals: list[tuple[Hashable, str]] = []
        commands = _COMMANDS % "|".join(prefixes)
        # The test may move, and its lines do as soon as directives are added.
        self._special = re.compile(
            rf'(?P<misread>{_MISREAD})|(?P<path>{re.escape(path)})(?P<place>"?:\d+:\d+)?|{commands}'
        )

    def leave_function(self) -> None:
        for key, name in self._locals:
            self.variables.pop(key, None)
            self.taken.discard(name)
        self._locals.clear()
        self._numbers = Counter({wish: self._numbers[wish] for wish in self._numbers if wish[0] == "$"})

    def leave_chunk(self) -> None:
        self.variables, self.taken, self._numbers, self._locals = {}, set(), Counter(), []

    def pieces(self, line: Line, start: int, cuts: Iterable[int] = (), *, may_cut: bool = True) -> list[str]:
        """The patterns for a line from `start` on: one, and then one for each `-SAME`. `cuts` are where those start."""
        text, mentions = line.text, [each for each in line.mentions if each.start >= start]
        cuts = set(cuts) | (self._reuses(mentions) if may_cut else set())
        is_whole = not cuts and not text[:start].strip()
        pieces, position = [""], start
        for mention in mentions:
            pieces[-1] += self.escaped(text[position : mention.start - 1])
            if mention.start in cuts and pieces[-1].strip():
                pieces.append("")
            sigil = "" if self.variables.get(mention.key) in self.with_sigil else text[mention.start - 1]
            pieces[-1] += sigil + self._variable(mention, text, is_whole)
            position = mention.end
        pieces[-1] += self.escaped(text[position:])
        # `%1` would else match the start of `%10`.
        if mentions and position == len(text) and not pieces[-1].endswith(("+]]", "}}")):
            pieces[-1] += "{{$}}"
        return [each.strip() for each in pieces]

    def free_name(self, wish: str) -> str:
        name = wish
        while name in self.taken:
            self._numbers[wish] += 1
            name = f"{wish}_{self._numbers[wish]}"
        self.taken.add(name)
        return name

    def escaped(self, text: str) -> str:
        return self._special.sub(_escape, text)

    def _reuses(self, mentions: list[Mention]) -> set[int]:
        """FileCheck matches a variable on the line that defines it by a back reference, of which it has only nine."""
        cuts, fresh, seen = set[int](), set[Hashable](), set[Hashable]()
        for mention in mentions:
            if mention.key in fresh:
                cuts.add(mention.start)
                fresh.clear()
            elif mention.key not in seen and mention.key not in self.variables:
                fresh.add(mention.key)
                seen.add(mention.key)
        return cuts

    def _variable(self, mention: Mention, text: str, is_whole: bool) -> str:
        follower = text[mention.end : mention.end + 1]
        if is_whole and text[mention.start - 1] == "%":
            regex = ".+"
        else:
            regex = f"[^{follower}]+" if follower and follower in " ,:()>" else _ANY_NAME
        if mention.key in self.variables:
            known = self.variables[mention.key]
            return f"[[{known}]]" if known else f"{{{{{regex}}}}}"
        name = self.variables[mention.key] = self.free_name(mention.wish)
        if name[0] != "$":
            self._locals.append((mention.key, name))
        return f"[[{name}:{regex}]]"


def _escape(found: re.Match[str]) -> str:
    if found["misread"]:
        return "{{" + re.escape(found[0]) + "}}"
    if found["path"]:
        return "{{.*}}" + re.split(r"[/\\]", found["path"])[-1] + re.sub(r"\d+", "{{[0-9]+}}", found["place"] or "")
    return f"{found[0][:-1]}{{{{[{found[0][-1]}]}}}}"
