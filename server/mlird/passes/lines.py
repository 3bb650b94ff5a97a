"""Reads one line of IR, in any dialect, into the parts that count in a comparison and those that don't."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from functools import cached_property
from hashlib import blake2b
from typing import NamedTuple

from mlird.passes.printed import BARE_OPS, SYMBOL
from mlird.skeleton.patterns import BARE_ID, DOTTED_ID, OPEN_STRING, SUFFIX_ID

LABEL = "^"

_MOST_REMEMBERED = 100_000
_LONGEST_REMEMBERED = 2000
_LONGEST_EXPANSION = 50_000
_DEEPEST_ALIAS = 100

_ALIAS_ID = r"[#!][A-Za-z_][\w$-]*+(?![.<])"
_NAME = re.compile(rf"([%^]{SUFFIX_ID})")
_NAME_IN_TEXT = re.compile(rf"{OPEN_STRING}|//.*|([%^]{SUFFIX_ID})")
_ALIAS = re.compile(rf"{OPEN_STRING}|({_ALIAS_ID})")
_MAY_HAVE_ALIAS = re.compile(_ALIAS_ID)
_COMMENT = re.compile(rf"({OPEN_STRING})|\s*+//.*")
_SPACES = re.compile(rf"({OPEN_STRING})|(?<=\s)\s++")
_STRINGS = re.compile(OPEN_STRING)
_LOCATION = re.compile(rf"{OPEN_STRING}|( ?(?<![\w.$@%#!])loc\()")
_PARENTHESIS = re.compile(rf"{OPEN_STRING}|[()]")
_BRACE = re.compile(r"[{}]")
_DISTINCT = re.compile(r"\bdistinct\[[0-9]++\]")
_OP = re.compile(
    r'(?P<results>%(?::\d++)?+(?: ?, ?%(?::\d++)?+)*+ ?= ?)?+(?:"(?P<generic>[^"]++)" ?\('
    rf"|(?P<custom>{DOTTED_ID}|(?(results){BARE_ID}|{BARE_OPS}))(?:(?: \w++)*+ @(?P<symbol>{SYMBOL})(?!::))?)"
)
_SYM_NAME = re.compile(r'\bsym_name = ("[^"]*+")')
_DEFINITION = re.compile(rf"^[ \t]*+({_ALIAS_ID})[ \t]*+=[ \t]*+([^\r\n]*+)", re.MULTILINE)
_DIALECT_PREFIX = re.compile(r"[#!]\w++\.[\w.]++(?=<)")


class Line(NamedTuple):
    shape: str
    """Its text without comment and locations, and with a bare `%` for each value or block."""
    names: tuple[str, ...]
    op: str
    """The name of the op that starts here, `LABEL`, or empty if the line continues an op."""
    results: int
    """How many of `names` are defined before the `=`."""
    symbol: str
    closes: int
    opens: int
    """Braces that have no partner on the line."""
    location: str
    """What its last `loc(...)` holds, if that ends the line."""
    has_alias: bool


class LineReader:
    """Remembers the lines that it has read, since a dump repeats most of them."""

    def __init__(self) -> None:
        self._known: dict[str, Line] = {}

    def read(self, text: str) -> Line:
        """Of a line without its indentation."""
        line = self._known.get(text)
        if line is None:
            line = _read(text)
            if len(self._known) == _MOST_REMEMBERED:
                self._known.clear()
            if len(text) <= _LONGEST_REMEMBERED:
                self._known[text] = line
        return line


def _read(text: str) -> Line:
    code, location = split_code(text)
    if "  " in code or "\t" in code:
        code = _SPACES.sub(r"\1", code.replace("\t", " "))
    if '"' in code:
        names = [name for name in _NAME_IN_TEXT.findall(code) if name]
        shape = _NAME_IN_TEXT.sub(lambda found: "%" if found[1] else found[0], code) if names else code
    else:
        parts = _NAME.split(code)
        names, shape = parts[1::2], "%".join(parts[::2])
    shape = shape.removeprefix("builtin.")
    if "distinct[" in shape:
        shape = _DISTINCT.sub("distinct[]", shape)
    closes = opens = 0
    if "{" in shape or "}" in shape:
        for brace in _BRACE.findall(_STRINGS.sub("", shape) if '"' in shape else shape):
            if brace == "{":
                opens += 1
            elif opens:
                opens -= 1
            else:
                closes += 1
    op, results, symbol = "", 0, ""
    if code.startswith(LABEL):
        op = LABEL if code.endswith(":") else ""
        results = len(names) if op else 0
    elif head := _OP.match(shape):
        op, results = head["generic"] or head["custom"], (head["results"] or "").count("%")
        if opens and not results:
            named = head["generic"] and _SYM_NAME.search(shape)
            symbol = (named[1] if named else head["symbol"] or "").strip('"')
    has_alias = ("#" in shape or "!" in shape) and _MAY_HAVE_ALIAS.search(shape) is not None
    return Line(shape, tuple(names), op, results, symbol, closes, opens, location, has_alias)


def split_code(text: str) -> tuple[str, str]:
    """A line without its comment and locations, and the location that ended it."""
    if "//" in text:
        text = _COMMENT.sub(r"\1", text)
    if "loc(" not in text:
        return text, ""
    kept, position, location = [], 0, ""
    for start, inside, end in _locations(text):
        kept.append(text[position:start])
        position, location = end, text[inside : end - 1]
    return "".join(kept) + text[position:], location if position == len(text) else ""


def _locations(text: str) -> Iterator[tuple[int, int, int]]:
    position = 0
    while found := _LOCATION.search(text, position):
        position = found.end()
        if found[1]:
            depth = 1
            for token in _PARENTHESIS.finditer(text, position):
                depth += (token[0] == "(") - (token[0] == ")")
                if not depth:
                    position = token.end()
                    yield found.start(), found.end(), position
                    break
            else:
                return


def with_names(text: str, names: list[str]) -> str:
    """A line with other names for its values and blocks."""
    following = iter(names)
    return _NAME_IN_TEXT.sub(lambda found: next(following, found[0]) if found[1] else found[0], text)


def with_aliases(text: str, replace: Callable[[str], str]) -> str:
    return _ALIAS.sub(lambda found: replace(found[1]) if found[1] else found[0], text)


def aliases_in(text: str) -> list[str]:
    return [name for name in _ALIAS.findall(text) if name]


def same_shape(ours: str, theirs: str) -> bool:
    """Where an alias may stand, the attribute itself is printed without its `#dialect.name`."""
    if ours == theirs:
        return True
    if len(ours) == len(theirs) or "<" not in ours:
        return False
    (ours, our_count), (theirs, their_count) = _DIALECT_PREFIX.subn("", ours), _DIALECT_PREFIX.subn("", theirs)
    return ours == theirs and our_count != their_count


class Aliases:
    """Those that are defined above an op and below it."""

    def __init__(self, above: str = "", below: str = "") -> None:
        self.above, self.below = above, below
        self._values: dict[str, str] = {}
        self._shapes: dict[str, str] = {}

    @cached_property
    def definitions(self) -> dict[str, str]:
        return dict(_DEFINITION.findall(self.above) + _DEFINITION.findall(self.below))

    def is_location(self, name: str) -> bool:
        return self.definitions.get(name, "").startswith("loc(")

    def expand(self, text: str) -> str:
        """The text as it is printed where there are no aliases."""
        if text not in self._shapes:
            self._shapes[text] = with_aliases(text, self.value)
        return self._shapes[text]

    def shape(self, line: Line) -> str:
        return self.expand(line.shape) if line.has_alias else line.shape

    def value(self, name: str, depth: int = 0) -> str:
        """A digest stands for a very long one: aliases that use aliases can grow exponentially."""
        if name not in self._values:
            text = self.definitions.get(name)
            if text is None or depth > _DEEPEST_ALIAS:
                return name
            self._values[name] = name
            text = _COMMENT.sub(r"\1", text).rstrip()
            text = text[4:-1] if text.startswith("loc(") else _DISTINCT.sub("distinct[]", text)
            text = with_aliases(text, lambda inner: self.value(inner, depth + 1))
            is_long = len(text) > _LONGEST_EXPANSION
            self._values[name] = f"{name[0]}long_{blake2b(text.encode()).hexdigest()[:16]}" if is_long else text
        return self._values[name]
