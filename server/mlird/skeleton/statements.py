"""Statements and their bodies, by brackets and first words alone. A body is read only when it is asked for."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Iterator
from typing import Final, NamedTuple

from mlird.skeleton.code import Span, comment_start
from mlird.skeleton.patterns import (
    BARE_ID,
    BLANK,
    GENERIC_NAME,
    LABEL,
    LABEL_START,
    NAME,
    OPEN_STRING,
    RESULTS,
    STATEMENT_START,
    STRING,
    SYMBOL,
    unescape,
)
from mlird.text.regex import regex

BARE_OPS: Final = frozenset({"module", "return", "call", "call_indirect", "constant", "yield", "func"})
"""The names of ops that are often written with no dialect."""

_BLANK: Final = regex(BLANK)
# Whether slashes start a comment matters only if a brace or a quote follows them.
_BRACE: Final = regex(rf'(?:[^{{}}"/]++|{OPEN_STRING}|/(?!/)|//[^{{}}"\n]*+\n)*+([{{}}/])')
_BREAK: Final = regex(rf'(?:[^{{}}"/\n]++|{OPEN_STRING}|/(?!/))*+([{{}}/\n]|\Z)')
_REGION_START: Final = regex(
    rf"\{{{BLANK}(?:\}}|{LABEL}|{RESULTS}(?:{GENERIC_NAME}|(?!true\b|false\b){BARE_ID})|{GENERIC_NAME}"
    rf"|(?P<word>{BARE_ID})(?P<gap>{BLANK})(?P<next>.?))",
    re.DOTALL,
)
# As in `{ ro %buffer[%offset for %size] }`, which lists operands.
_RANGE: Final = regex(rf"{NAME}\[{NAME} for ")
_ENDINGS: Final = ("return", "yield", "terminator", "output", "end", "continue", "break")
_BARE_OP: Final = regex(r"([a-z_]\w*+)(?:((?:[ \t]++\w++)*+[ \t]++[%@])|\b)")
_HEAD: Final = regex(
    rf'(?P<results>{RESULTS})?+(?:"(?P<generic>[^"\n]++)"|(?P<custom>{BARE_ID})'
    rf'(?:(?:[ \t]++"?\w++"?)*+[ \t]++(?P<symbol>@{SYMBOL})(?!::)(?P<signature> ?\(|<)?+)?)'
)
SYMBOL_ENTRY: Final = regex(rf"sym_name[ \t]*+=[ \t]*+({STRING})")
_BEFORE_MORE: Final = (",", "=", "(", "[", ":", "->")
# The empty group spares a copy of each match, and `.*+` is the quickest way to the next line.
_PRINTED_OP: Final = regex(
    r'\n[ \t]*+(?:%[^ ]++(?: %[^ ]++)*+ = |\w++\.\w|"[^"\n]++"\('
    rf"|(?:{'|'.join(sorted(BARE_OPS))}|call\w++|assign|for|if|switch|verbatim|rewrite|replace|erase)\b).*+()"
)


class Heading(NamedTuple):
    name: str
    """Of the op, as it is written."""
    symbol: str = ""
    """The first that it names, if that stands where ops declare theirs."""
    symbol_span: Span = (0, 0)
    has_signature: bool = False
    """Parameters follow the symbol, as in a function or a call."""
    has_results: bool = False
    name_span: Span = (0, 0)
    is_generic: bool = False

    @property
    def key(self) -> tuple[str, str]:
        """Without the dialect, which is left out in some places."""
        return self.name.rpartition(".")[2], self.symbol

    def __str__(self) -> str:
        name = "builtin.module" if self.name == "module" else self.name
        return f"{name} @{self.symbol}" if self.symbol else name


class Statement(NamedTuple):
    """An op, a label, an alias's definition or the metadata."""

    start: int
    end: int
    bodies: list[Span]
    """With their braces."""
    is_closed: bool = True


def opens_body(text: str, position: int) -> bool | str:
    """Whether the `{` at a position opens a body rather than a dictionary, to judge by its first words.

    If one word is all that it holds, that word: it is a lone op or a unit attribute.
    """
    match = _REGION_START.match(text, position)
    if match is None or match["word"] is None:
        return match is not None
    word, following = match["word"], match["next"]
    if following in ("=", ","):
        return False
    if following == "}":
        return word
    if "." in word or word in BARE_OPS:
        return True
    if following in ("%", "@"):
        return not _RANGE.match(text, match.start("next"))
    return following != ":" and "\n" in match[0]


def is_lone_op(text: str, position: int, word: str) -> bool:
    """A guess at what `opens_body` leaves open."""
    return word.endswith(_ENDINGS) or ("." in word and text.count("\n", position, text.find("}", position)) > 1)


def count_printed_ops(text: str, start: int, end: int) -> int:
    """In whole lines of a compiler's output, where each op starts a line."""
    if start == 0:
        return count_printed_ops("\n" + text[:end], 1, end + 1)
    return len(_PRINTED_OP.findall(text, start - 1, end - 1))


class Skeleton:
    def __init__(self, text: str, is_printed: bool = False, short_ops: frozenset[str] = frozenset()) -> None:
        """In printed text the indentation tells where a body ends, which is far quicker than its braces.

        `short_ops` are words that may be ops with no dialect, whatever follows them.
        """
        self.text = text
        self.is_printed = is_printed
        self._short_ops = short_ops
        self._ends: dict[int, int] = {}
        """Past the partner of each `{` that has been looked at; -1 if it has none."""
        self._inner: dict[int, list[Span]] = {}
        """For each of those that has one, the pairs directly inside."""
        self._closer = (0, -1)
        """Where the last search for a `}` started and ended."""

    def statements(self, body: Span | None = None) -> Iterator[Statement]:
        """Those directly in a body, or at the top."""
        position, end = (body[0] + 1, body[1] - self.text.startswith("}", body[1] - 1)) if body else (0, len(self.text))
        while (position := self._skip(position)) < end:
            statement = self.statement_from(position, end)
            yield statement
            position = statement.end

    def walk(self, body: Span | None = None) -> Iterator[tuple[Statement, int]]:
        """All statements in the order of the text, each with its depth."""
        pending = [(self.statements(body), 0)]
        while pending:
            statements, depth = pending[-1]
            if (statement := next(statements, None)) is None:
                pending.pop()
            else:
                yield statement, depth
                pending += [(self.statements(each), depth + 1) for each in reversed(statement.bodies)]

    def statement_from(self, start: int, limit: int) -> Statement:
        """The one that starts here. It takes at least one character."""
        text, position, bodies, end = self.text, start, list[Span](), start + 1
        indent = start - text.rfind("\n", 0, start) - 1
        if text[start] == "^" and (colon := _label_end(text, start, limit)):
            return Statement(start, colon, bodies)
        while True:
            found = _BREAK.match(text, position, limit)
            assert found is not None
            stop, mark = found.start(1), found[1]
            if stop > position and not text[position:stop].isspace():
                end = stop - (text[stop - 1].isspace() and _blanks_before(text, stop))
            if mark == "{":
                position = end = self.end_of_braces(stop)
                if not 0 <= end <= limit:
                    return Statement(start, limit, [*bodies, (stop, limit)], False)
                if self._is_body(start, stop):
                    bodies.append((stop, end))
            elif mark == "/" and not self._is_comment(stop):
                position = end = stop + 2
            elif mark in ("}", ""):
                return Statement(start, end, bodies)
            else:
                position = self._skip(stop)
                if position >= limit or self._starts_statement(position, end, indent):
                    return Statement(start, end, bodies)

    def statement_around(self, offset: int, body: Span | None, inner: list[Span]) -> Statement | None:
        """The one directly in a body that holds an offset, without a look at those above it.

        `inner` are the pairs of braces directly in that body, in order.
        """
        text = self.text
        low, limit = (body[0] + 1, body[1] - 1) if body else (0, len(text))
        position = offset
        while True:
            line = text.rfind("\n", 0, position) + 1
            index = bisect_left(inner, (line, 0)) - 1
            if index >= 0 and line < inner[index][1]:
                position = inner[index][0]
                continue
            start = self._skip(max(line, low))
            is_first = line <= low
            if is_first or (start <= offset and self._starts_statement(start, self._code_end(line), 0)):
                break
            position = line - 1
        while start <= offset and start < limit:
            statement = self.statement_from(start, limit)
            if offset <= statement.end:
                return statement
            start = self._skip(statement.end)
        return None

    def braces_in(self, body: Span | None) -> list[Span] | None:
        """The pairs directly in a body, or at the top. None if they don't balance."""
        if body and self._ends.get(body[0]) == body[1]:
            return self._inner.get(body[0], [])
        position, limit = (body[0] + 1, body[1] - 1) if body else (0, len(self.text))
        pairs = []
        while (opener := self._next_brace(position, limit)) >= 0:
            position = self.end_of_braces(opener) if self.text[opener] == "{" else -1
            if position < 0:
                return None
            pairs.append((opener, position))
        return pairs

    def end_of_braces(self, opener: int) -> int:
        """Past the `}` for the `{` at an offset; -1 if there is none."""
        text, ends = self.text, self._ends
        if opener not in ends and self.is_printed and (end := self.end_by_indentation(opener, len(text))) >= 0:
            return end
        position, opened = opener + 1, [] if opener in ends else [opener]
        inner: dict[int, list[Span]] = {}
        while opened:
            brace = self._next_brace(position, len(text))
            position = brace + 1
            if brace < 0:
                ends.update(dict.fromkeys(opened, -1))
                break
            if text[brace] == "{":
                opened.append(brace)
            else:
                closed = opened.pop()
                ends[closed] = position
                if opened:
                    inner.setdefault(opened[-1], []).append((closed, position))
        self._inner.update(inner)
        return ends[opener]

    def end_by_indentation(self, opener: int, limit: int) -> int:
        """For a `{` that ends its line: past the next `}` that starts a line in that line's column. Else -1."""
        text = self.text
        line, line_end = text.rfind("\n", 0, opener) + 1, text.find("\n", opener)
        if line_end < 0 or text[opener + 1 : line_end].strip():
            return -1
        closer = "\n" + text[line : self._skip(line)] + "}"
        end = text.find(closer, opener, limit)
        return end + len(closer) if end >= 0 else -1

    def first_op_column(self, opener: int) -> int:
        """In a body. -1 if it is empty, or starts with a label."""
        first = self._skip(opener + 1)
        return -1 if self.text.startswith(("^", "}"), first) else first - self.text.rfind("\n", 0, first) - 1

    def heading(self, statement: Statement) -> Heading | None:
        """None unless it is an op."""
        text = self.text
        head = _HEAD.match(text, statement.start, statement.end)
        if head is None:
            return None
        is_generic, symbol, span, has_signature = head["generic"] is not None, "", (0, 0), False
        if head["symbol"] is not None:
            symbol, span, has_signature = symbol_name(head["symbol"][1:]), head.span("symbol"), bool(head["signature"])
        for start, end in self.own_text(statement) if is_generic else ():
            if named := SYMBOL_ENTRY.search(text, start, end):
                symbol, span = symbol_name(named[1]), named.span(1)
                has_signature = text.find("function_type", start, end) >= 0
                break
        name = "generic" if is_generic else "custom"
        return Heading(
            head[name], symbol, span, has_signature, head["results"] is not None, head.span(name), is_generic
        )

    def own_text(self, statement: Statement) -> list[Span]:
        """What stands before, between and after its bodies."""
        cuts = [statement.start, *[each for body in statement.bodies for each in body], statement.end]
        return list(zip(cuts[::2], cuts[1::2], strict=True))

    def _skip(self, position: int) -> int:
        found = _BLANK.match(self.text, position)
        assert found is not None
        return found.end()

    def _code_end(self, line: int) -> int:
        """Of the line above one."""
        start = self.text.rfind("\n", 0, line - 1) + 1
        above = self.text[start : line - 1]
        return start + len(above[: comment_start(above)].rstrip())

    def _next_brace(self, position: int, limit: int) -> int:
        text = self.text
        while found := _BRACE.match(text, self._near_brace(position, limit), limit):
            position = found.end()
            if found[1] != "/":
                return position - 1
            position = text.find("\n", position) if self._is_comment(position - 1) else position + 1
            if position < 0:
                break
        return -1

    def _near_brace(self, position: int, limit: int) -> int:
        """Past the lines that have none, which `find` skips many times as fast as a pattern."""
        text = self.text
        if not self._closer[0] <= position <= self._closer[1]:
            found = text.find("}", position)
            self._closer = position, len(text) if found < 0 else found
        stop = min(self._closer[1], limit)
        opener = text.find("{", position, stop)
        return max(text.rfind("\n", position, stop if opener < 0 else opener) + 1, position)

    def _is_comment(self, slashes: int) -> bool:
        text = self.text
        start, end = text.rfind("\n", 0, slashes) + 1, text.find("\n", slashes)
        return start + comment_start(text[start : len(text) if end < 0 else end]) == slashes

    def _is_body(self, start: int, opener: int) -> bool:
        text = self.text
        if text[start] in "#!{" or text[max(opener - 20, start) : opener].rstrip().endswith(("attributes", "<", "=")):
            return False
        found = opens_body(text, opener)
        return is_lone_op(text, opener, found) if isinstance(found, str) else found

    def _starts_statement(self, position: int, end_before: int, indent: int) -> bool:
        """Of the first token on a line. The statement above it has this indentation, and its code ends there."""
        text = self.text
        if text.endswith(_BEFORE_MORE, 0, end_before) and text[position] != "^":
            # A label ends with a colon too.
            line = self._skip(text.rfind("\n", 0, end_before) + 1)
            is_outdented = position - text.rfind("\n", 0, position) - 1 <= indent
            if not ((text[line] == "^" and text[end_before - 1] == ":") or is_outdented):
                return False
        if STATEMENT_START.match(text, position) or LABEL_START.match(text, position):
            return True
        bare = _BARE_OP.match(text, position)
        if bare is None or bare[1] in BARE_OPS:
            return bare is not None
        is_short = bare[1] in self._short_ops
        if is_short and text.endswith("}", 0, end_before):
            return True
        return (is_short or bare[2] is not None) and position - text.rfind("\n", 0, position) - 1 <= indent


def symbol_name(written: str) -> str:
    """Of what follows `@`, or of a string."""
    try:
        return unescape(written[1:-1]) if written.startswith('"') else written
    except ValueError:
        return written[1:-1]


def _blanks_before(text: str, offset: int) -> int:
    count = 1
    while text[offset - count - 1].isspace():
        count += 1
    return count


def _label_end(text: str, start: int, limit: int) -> int:
    """Past its colon; 0 if it has none."""
    found = re.compile(rf'\^[^:(\s]++[ \t]*+(?:\((?:[^")]++|{OPEN_STRING}|\)(?![ \t]*+:))*+\)[ \t]*+)?:').match(
        text, start, limit
    )
    return found.end() if found else 0
