"""The cheapest change that makes one pattern match one line of the output.

It is a shortest path through pairs of a piece and a place in the line. No step puts a wildcard in the place of
text, and none drops the text that bounds one, so the new pattern says as much as the old.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import lru_cache
from heapq import heappop, heappush
from itertools import groupby
from math import inf
from typing import NamedTuple

from mlird.skeleton.patterns import SUFFIX_ID
from mlird.testing.mending.matching import ends_of, line_end
from mlird.testing.mending.pieces import TOKEN, Kind, Piece
from mlird.text.regex import regex

SIGILS = "%^#!"
NAME_IN_OUTPUT = regex(rf"[{SIGILS}]{SUFFIX_ID}")

# What each step costs. Another number costs 1.
_INSERTION = 0.4
_OTHER_BRACKET = 1.5
_OTHER_SEPARATOR = 2.5
_OTHER_VARIABLE = 2.0
_DROPPED_BLOCK = 2.5
_DROPPED_OPERAND = 3.5
_DROPPED_VARIABLE = 3.9
_VARIABLE_AS_TEXT = 4.0
_OTHER_DIALECT = 2.0
_OTHER_WORD = 4.5
_MOST_WITH_ANOTHER_OP = 8.0
_SKIPPED_CHARACTER = 0.0001
_FOR_INSERTIONS = 8.0
"""What a budget has to spare for them: they only make a pattern say more."""

_WORD = regex(r"\w+")
_SHAPE = regex(r"(?:\b\d+|[?*\]])x\w+")
_DIGITS = regex(r"(\d+)")
_SPECIAL_IN_REGEX = regex(r"[][(){}.*+?^$|\\]")
_SEPARATORS = frozenset(",:=")
_BRACKETS = ("([{<", ")]}>")

Splice = tuple[int, int, str]
_Step = tuple[float, int, int, Splice | None]
"""Its cost, the piece and the place that it leads to, and its change of the directive's line."""


class Alignment(NamedTuple):
    cost: float
    end: int
    """Of the match, in the output."""
    splices: list[Splice]
    names: list[str]
    """Those of the output that took a variable's place."""
    stops_short: bool
    """The line has more values after the match."""

    def applied(self, line: str) -> str:
        for start, end, text in reversed(self.splices):
            line = line[:start] + text + line[end:]
        return line.rstrip(" \t") if self.splices and self.splices[-1][1] == len(line) else line


def budget_of(pieces: Sequence[Piece]) -> float:
    """Beyond this cost, a line is about something else."""
    plain = sum(len(each.text.strip()) for each in pieces if each.kind is Kind.TEXT)
    return 1.5 + plain / 4 + sum(each.kind is Kind.USE for each in pieces) * 3 + _FOR_INSERTIONS


def spelt(name: str, values: Mapping[str, str]) -> str | None:
    """A name with its sigil, as the use of the last variable that holds it."""
    for variable, value in reversed(list(values.items())):
        # Without its sigil, a number may be the name of anything.
        if value == name or (value == name[1:] and (name[0] == "%" or not value.isdigit())):
            return f"{name.removesuffix(value)}[[{variable}]]"
    return None


class Aligner:
    def __init__(
        self, pieces: Sequence[Piece], values: Mapping[str, str], text: str, escaped: Callable[[str], str]
    ) -> None:
        self._pieces, self._values, self._text, self._escaped = pieces, values, text, escaped
        self._own = {each.text for each in pieces if each.kind is Kind.OPEN}
        self._mnemonics = [each + 1 for each in range(1, len(pieces) - 1) if _is_last_dot(pieces, each)]
        self._bounds = _bounds(pieces) | {each - back for each in self._mnemonics for back in (0, 1)}
        self._names: dict[tuple[int, str], str] = {}
        """For each variable's place and the text that may take it, the whole name."""
        self._origin = self._limit = 0
        self._in_shapes: set[int] = set()

    def align(self, start: int, limit: int, budget: float) -> Alignment | None:
        """With the line of `start`, from there on."""
        self._origin, self._limit = start, limit
        last = min(line_end(self._text, start), limit)
        shapes = _SHAPE.finditer(self._text, self._text.rfind("\n", 0, start) + 1, last)
        self._in_shapes = {at for each in shapes for at in range(*each.span())}
        queue = [((at - start) * _SKIPPED_CHARACTER / 2, 0, at) for at in range(start, last + 1)]
        costs = {(0, at): cost for cost, _, at in queue}
        before: dict[tuple[int, int], tuple[tuple[int, int], Splice | None]] = {}
        while queue:
            cost, index, at = heappop(queue)
            if index == len(self._pieces):
                splices, node = [], (index, at)
                while node in before:
                    node, splice = before[node]
                    splices += [splice] if splice else []
                return self._accepted(cost, at, splices[::-1])
            if cost > costs[index, at]:
                continue
            for price, following, end, splice in self._steps(index, at):
                if end <= limit and cost + price < costs.get((following, end), budget + 0.1):
                    costs[following, end], before[following, end] = cost + price, ((index, at), splice)
                    heappush(queue, (cost + price, following, end))
        return None

    def _steps(self, index: int, at: int) -> Iterator[_Step]:
        piece, text = self._pieces[index], self._text
        is_in_word = at > 0 and _WORD.fullmatch(text, at - 1, at + 1) is not None and at < len(text)
        if piece.kind is Kind.TEXT:
            yield from self._from_text(index, at, is_in_word)
        elif piece.kind is Kind.USE:
            yield from self._from_use(index, at, is_in_word)
        elif piece.kind is Kind.RUN:
            yield 0, index + 1, at, None
            if piece.regex.fullmatch(text, at, at + 1) and at < len(text):
                yield _SKIPPED_CHARACTER, index, at + 1, None
        elif piece.kind in (Kind.OPEN, Kind.CLOSE):
            yield 0, index + 1, at, None
            if index not in self._bounds:
                yield from self._without_block(index, index, at, _DROPPED_BLOCK)
        else:
            yield from ((0, index + 1, end, None) for end in ends_of(piece, text, at, self._origin, self._limit))
        if not is_in_word and self._may_insert_before(index):
            name = None if piece.is_quoted else NAME_IN_OUTPUT.match(text, at)
            if token := name or TOKEN.match(text, at):
                new = spelt(name[0], self._values) or name[0] if name else self._written(token[0], piece)
                new = "%{{[0-9]+}}" if new[0] == "%" and new[1:].isdigit() and self._own | self._values.keys() else new
                yield _INSERTION, index, token.end(), (piece.start, piece.start, new)

    def _may_insert_before(self, index: int) -> bool:
        """Not inside a name, nor where it would change what a variable holds."""
        before, piece = self._pieces[index - 1], self._pieces[index]
        if not index or piece.text == "." or before.text in tuple(f"{SIGILS}@."):
            return False
        return not piece.is_quoted or before.kind is piece.kind is Kind.TEXT

    def _accepted(self, cost: float, end: int, splices: list[Splice]) -> Alignment | None:
        """None if too little is left to tell that the line is the one that was meant."""
        pieces, new = self._pieces, {start: text for start, stop, text in splices if start < stop}

        def is_kept(index: int) -> bool:
            piece = pieces[index]
            return piece.kind is Kind.USE or _is_akin(piece.text, new.get(piece.start, piece.text))

        if not any(map(_is_word, pieces)):
            return None
        for stretch in _stretches(pieces):
            if any(_is_word(pieces[each]) for each in stretch) and not any(map(is_kept, stretch)):
                return None
        # An operand is not gone if the pattern now only stops short of the last.
        drops_use = any(each.kind is Kind.USE and new.get(each.start) == "" for each in pieces)
        stops_short = "%" in self._text[end : line_end(self._text, end)]
        if drops_use and stops_short:
            return None
        if cost > _MOST_WITH_ANOTHER_OP and not all(map(is_kept, self._mnemonics)):
            return None
        inserted = sum(start == stop for start, stop, _ in splices) * _INSERTION
        if cost - inserted > budget_of(pieces) - _FOR_INSERTIONS + 0.1:
            return None
        names = (self._names.get((each.start, new.get(each.start, "")), "") for each in pieces)
        return Alignment(cost, end, splices, list(filter(None, names)), stops_short)

    def _from_text(self, index: int, at: int, is_in_word: bool) -> Iterator[_Step]:
        piece, text = self._pieces[index], self._text
        old, found = piece.text, text[at : at + 1]
        # A pattern may begin inside a shape, as `xf32` does. Other words are cut only by a wildcard or a variable.
        is_cut = is_in_word and at not in self._in_shapes
        if is_cut and not index:
            return
        if text.startswith(old, at):
            yield 0, index + 1, at + len(old), None
        if _WORD.match(old):
            may_start = not is_in_word or found == old[0] or text[at - 1] == "x"
            words = [word[0]] if may_start and (word := _WORD.match(text, at)) else []
            if index + 1 < len(self._pieces) and self._pieces[index + 1].kind is not Kind.TEXT:
                words += [each[: len(old)] for each in words if each.startswith(old[-1], len(old) - 1)]
            for new in words:
                if new != old and (_is_renumbered(old, new) or not (is_cut or _WORD.match(text, at + len(new)))):
                    price = min(_distance(old, new), _OTHER_DIALECT if index + 2 in self._mnemonics else inf)
                    yield price, index + 1, at + len(new), (piece.start, piece.end, new)
        elif not is_in_word and (sign := self._other_sign(index, at)):
            price = _OTHER_SEPARATOR if old in _SEPARATORS else _OTHER_BRACKET
            gap = " " * (self._pieces[index - 1].kind is Kind.CLOSE and text[at - 1] == " ")
            yield price, index + 1, at + len(sign), (piece.start, piece.end, gap + self._written(sign, piece))
        if [each.text for each in self._pieces[index : index + 4]] == [",", " ", "%", ""] and not piece.is_quoted:
            yield from self._without_block(index, index + 3, at, _DROPPED_OPERAND)
        if not is_in_word and (index not in self._bounds or (found in ("", "\n") and index > len(self._pieces) / 3)):
            price = 1.5 + len(old) / 2 if _WORD.match(old) else 0.8 if old.strip() else _INSERTION
            yield price, index + 1, at, (piece.start, piece.end, "")

    def _other_sign(self, index: int, at: int) -> str | None:
        """What stands in the place of a bracket or a separator."""
        old, token = self._pieces[index].text, TOKEN.match(self._text, at)
        if not token or token[0] == old or not token[0].strip():
            return None
        if old in _SEPARATORS:
            return token[0] if index < len(self._pieces) - 1 else None
        is_gone = self._text.find(old, self._origin, line_end(self._text, at)) < 0
        return token[0] if is_gone and any(old in each and token[0] in each for each in _BRACKETS) else None

    def _without_block(self, first: int, opening: int, at: int, price: float) -> Iterator[_Step]:
        """One that defines a variable stays."""
        pieces = self._pieces
        if pieces[opening].kind is Kind.OPEN and not pieces[opening].text:
            close = next(each for each in range(opening, len(pieces)) if pieces[each].kind is Kind.CLOSE)
            if close < len(pieces) - 1:
                yield price, close + 1, at, (pieces[first].start, pieces[close].end, "")

    def _from_use(self, index: int, at: int, is_in_word: bool) -> Iterator[_Step]:
        piece, text = self._pieces[index], self._text
        if piece.text in self._own:
            yield from ((0, index + 1, end, None) for end in range(at + 1, line_end(text, at) + 1))
            return
        if (value := self._values.get(piece.text)) is None or (is_in_word and not text.startswith(value, at)):
            return
        if text.startswith(value, at):
            yield 0, index + 1, at + len(value), None
        if is_in_word:
            return
        has_sigil = value.startswith(tuple(SIGILS))
        name = NAME_IN_OUTPUT.match(text, at if has_sigil else max(at - 1, 0))
        if name and (new := text[at : name.end()]) != value:
            other = spelt(name[0], self._values)
            if other and (has_sigil or self._pieces[index - 1].text == name[0][0]):
                yield _OTHER_VARIABLE, index + 1, name.end(), (piece.start - (not has_sigil), piece.end, other)
            else:
                self._names[piece.start, new] = name[0]
                yield _VARIABLE_AS_TEXT, index + 1, name.end(), (piece.start, piece.end, new)
        if index not in self._bounds or text[at : at + 1] in ("", "\n"):
            yield _DROPPED_VARIABLE, index + 1, at, (piece.start, piece.end, "")

    def _written(self, text: str, beside: Piece) -> str:
        return _SPECIAL_IN_REGEX.sub(r"\\\g<0>", text) if beside.is_quoted else self._escaped(text)


def _stretches(pieces: Sequence[Piece]) -> Iterator[list[int]]:
    """The text and the variables between each two wildcards, without blanks."""
    for _, stretch in groupby(range(len(pieces)), lambda index: pieces[index].kind is Kind.RUN):
        plain = (each for each in stretch if pieces[each].kind in (Kind.TEXT, Kind.USE))
        if shown := [each for each in plain if pieces[each].text.strip()]:
            yield shown


def _bounds(pieces: Sequence[Piece]) -> set[int]:
    """The pieces without which the pattern would only say less: its ends, and what is next to each wildcard."""
    bounds = {0, len(pieces) - 1}
    for stretch in _stretches(pieces):
        words = [each for each in stretch if _is_word(pieces[each])]
        bounds |= {stretch[0], stretch[-1], *words[:1], *words[-1:]}
    return bounds


def _is_last_dot(pieces: Sequence[Piece], index: int) -> bool:
    """Of a name such as an op's."""
    before, dot, after, *rest = (each.text if each.kind is Kind.TEXT else "" for each in pieces[index - 1 : index + 3])
    return dot == "." and before[:1].isalpha() and after[:1].isalpha() and rest != ["."]


def _is_akin(old: str, new: str) -> bool:
    """They differ only in numbers, or share half of the shorter."""
    return _is_renumbered(old, new) or 2 * _shared(old, new) >= min(len(old), len(new)) > 0


def _is_renumbered(old: str, new: str) -> bool:
    return _DIGITS.split(old)[::2] == _DIGITS.split(new)[::2]


def _is_word(piece: Piece) -> bool:
    return piece.kind is Kind.USE or (piece.kind is Kind.TEXT and _WORD.match(piece.text) is not None)


def _shared(one: str, other: str) -> int:
    """The length of their common start and their common end."""
    size = min(len(one), len(other))
    head = next((each for each in range(size) if one[each] != other[each]), size)
    return head + next((each for each in range(size - head) if one[~each] != other[~each]), size - head)


@lru_cache(maxsize=4096)
def _distance(old: str, new: str) -> float:
    before, after = _DIGITS.split(old), _DIGITS.split(new)
    if before[::2] == after[::2]:
        return 0.5 + sum(one != other for one, other in zip(before, after, strict=True)) / 2
    shared, size = _shared(old, new), max(len(old), len(new))
    # Past the cap, the word that keeps more is still the nearer.
    most = _OTHER_WORD + (size - shared) / size / 2
    return min(1 + (size - shared) / 2, most) if shared or size < 4 else most
