"""Cuts the text of a unit down to the statements that a place in it depends on, by its braces and names alone."""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from typing import NamedTuple

from mlird.skeleton.patterns import BARE_ID, BLANK, LABEL, NOT_CODE, STATEMENT_START, SUFFIX_ID
from mlird.syntax.skimming import blanked

Span = tuple[int, int]

_SMALL = 40_000
"""A statement of up to this many characters is kept whole."""
_MOST_KEPT = 300_000
_MOST_SEARCHES = 400
_STATEMENT = re.compile(rf"[ \t]*+(?:{STATEMENT_START.pattern}|{LABEL}|module\b)")
_FUNCTION = re.compile(rf"{BLANK}[\w.]*func\b")
_NAME = re.compile(rf"[%#!]{SUFFIX_ID}|@{BARE_ID}")
_ALIAS_DEFINITION = re.compile(rf"\n\ufeff?[ \t]*+([#!]{SUFFIX_ID})[ \t]*+=")


class Excerpt(NamedTuple):
    text: str
    """As long as the unit's."""
    whole: Span
    """The stretch around the place from which nothing is left out."""


def excerpt_of(text: str, start: int, end: int, small: int = _SMALL) -> Excerpt | None:
    """None if the braces don't balance or are laid out oddly, or if too much would have to be kept."""
    pairs = _brace_pairs(text)
    return None if pairs is None else _Cutter(text, pairs, (start, end), small).excerpt()


def _brace_pairs(text: str) -> list[Span] | None:
    """In the order of their closing braces."""
    opened, pairs = [], []
    code = NOT_CODE.sub(lambda match: " " * len(match[0]), text) if '"' in text or "//" in text else text
    # A search for one plain character is many times as fast as one for either of two.
    for offset in sorted(match.start() for brace in ("[{]", "[}]") for match in re.finditer(brace, code)):
        if code[offset] == "{":
            opened.append(offset)
        elif opened:
            pairs.append((opened.pop(), offset))
        else:
            return None
    return None if opened else pairs


class _Cutter:
    def __init__(self, text: str, pairs: list[Span], focus: Span, small: int) -> None:
        self.text, self.focus = text, focus
        self.spine: list[Span] = []
        """The large regions around the focus. Only some of their statements are kept."""
        solid: list[Span] = []
        for opener, closer in reversed(pairs):
            if solid and opener > solid[-1][0]:
                continue
            is_spine = opener < focus[1] and focus[0] <= closer and closer - opener > small
            (self.spine if is_spine else solid).append((opener, closer))
        self.solid = solid[::-1]
        """The other braces of those regions. They are kept or left out whole."""
        self.cuts = sorted(brace for pair in self.spine for brace in pair)
        self.kept: set[Span] = set()
        self._aliases: dict[str, int] | None = None

    def excerpt(self) -> Excerpt | None:
        text = self.text
        if any(text[opener + 1 : self._line_end(opener)].strip() for opener, _ in self.spine):
            return None
        whole = self._statement(self.focus[0])[0], self._statement(self.focus[1])[1]
        frame = [self._statement(brace) for brace in self.cuts]
        self.kept.update([whole, *frame])
        pending, seen, searches = [(whole, "%@#!"), *((each, "@#!") for each in frame)], set[str](), 0
        is_function = _FUNCTION.match(text, whole[0]) and self._statement(self.focus[0]) == whole
        while pending:
            (start, end), sigils = pending.pop()
            for name in set(_NAME.findall(text, start, min(end, start + _MOST_KEPT))) - seen:
                if name[0] in sigils and (name[0] != "%" or not is_function):
                    seen.add(name)
                    searches += name[0] in "%@"
                    if searches > _MOST_SEARCHES:
                        return None
                    found = [each for each in self._definitions(name) if each not in self.kept]
                    self.kept.update(found)
                    pending += [(each, "@#!" if name[0] == "%" else "#!") for each in found]
        if sum(end - start for start, end in self.kept) > _MOST_KEPT:
            return None
        gaps, reached = [], 0
        for start, end in [*sorted(self.kept), (len(text), len(text))]:
            if start > reached:
                gaps.append((reached, start))
            reached = max(reached, end)
        return Excerpt(blanked(text, gaps), whole)

    def _definitions(self, name: str) -> list[Span]:
        text = self.text
        if name[0] in "#!":
            if self._aliases is None:
                self._aliases = {}
                for each in _ALIAS_DEFINITION.finditer(f"\n{text}"):
                    self._aliases.setdefault(each[1], each.start(1) - 1)
            return [self._statement(self._aliases[name])] if name in self._aliases else []
        found = []
        for match in re.finditer(rf"{re.escape(name)}(?![\w$.])", text):
            if self._solid_at(match.start()) is None:
                found.append(statement := self._statement(match.start()))
                # Most values are defined where they are first named; a symbol may be used before.
                if name[0] == "%" and (match.start() < text.find("=", *statement) or len(found) > 2):
                    break
        return found

    def _solid_at(self, offset: int) -> Span | None:
        index = bisect_right(self.solid, (offset, offset)) - 1
        return self.solid[index] if index >= 0 and offset <= self.solid[index][1] else None

    def _statement(self, offset: int) -> Span:
        """Whole lines. Of an op with a large region, only up to or from its brace."""
        text, index = self.text, bisect_left(self.cuts, offset)
        low = self._line_end(self.cuts[index - 1]) + 1 if index else 0
        high = self._line_end(self.cuts[index]) if index < len(self.cuts) else len(text)
        start = self._line_start(offset)
        while start > low and not (self._starts_statement(start) or self._closes_spine(start)):
            start = self._line_start((self._solid_at(start) or (start - 1,))[0])
        end = self._line_end(offset)
        while end < high and not (self._starts_statement(end + 1) or self._closes_spine(end + 1)):
            if any(start <= opener < end for opener, _ in self.spine):
                break
            end = self._line_end((self._solid_at(end + 1) or (0, end + 1))[1])
        return start, end

    def _starts_statement(self, line: int) -> bool:
        if self._solid_at(line) is not None or self.text[max(line - 80, 0) : line].rstrip().endswith(("=", ",")):
            return False
        return _STATEMENT.match(self.text, line) is not None

    def _closes_spine(self, line: int) -> bool:
        return any(line <= closer and not self.text[line:closer].strip() for _, closer in self._closers_on(line))

    def _closers_on(self, line: int) -> list[Span]:
        end = self._line_end(line)
        return [pair for pair in self.spine if line <= pair[1] < end]

    def _line_start(self, offset: int) -> int:
        return self.text.rfind("\n", 0, offset) + 1

    def _line_end(self, offset: int) -> int:
        end = self.text.find("\n", offset)
        return len(self.text) if end < 0 else end
