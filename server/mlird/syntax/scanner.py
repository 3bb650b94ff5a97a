"""Tokens. There is no token stream: each method matches what its caller expects at the current position."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection
from typing import Any, Final, NoReturn, TypeVar

from mlird.ir.attributes import SymbolRefAttr
from mlird.ir.definitions import EnumDef
from mlird.ir.form import Finding, Mark, MarkKind
from mlird.skeleton.patterns import (
    BARE_ID,
    BLANK,
    LABEL_START,
    OPEN_STRING,
    STATEMENT_START,
    STRING,
    SUFFIX_ID,
    unescape,
)
from mlird.text.diagnostics import Severity
from mlird.text.limits import MAX_NESTING
from mlird.text.regex import regex

_T = TypeVar("_T")

_BLANK = regex(BLANK)
_KEYWORD = regex(rf"({BARE_ID}){BLANK}")
_INTEGER = regex(rf"((?:-[ \t]*+)?(?:0x[0-9a-fA-F]++|[0-9]{{1,4000}}+(?![0-9.]))){BLANK}")
_STRING = regex(STRING)
_SYMBOL = regex(rf"@({BARE_ID})")
_ANY_TOKEN = regex(rf"[%^#!@]?{BARE_ID}|[%^#!]{SUFFIX_ID}|[0-9][\w.]*|{OPEN_STRING}|->|.", re.DOTALL)
_SUCCESSOR_LINE = regex(rf"\^{SUFFIX_ID}\((?:[^()\n]++|\([^()\n]*+\))*+\)[ \t\r]*+(?:([,\]])|\n)")
_WORD_CHARACTERS: Final = frozenset("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_$.")
_BLANK_STARTS: Final = frozenset(" \t\r\n\0\ufeff/")
_PUNCTUATION: Final = frozenset(",:()[]=<>")
"""No longer token starts with one of these."""
CLOSERS = {"(": ")", "[": "]", "{": "}", "<": ">"}


class ParseError(Exception):
    """The text breaks the syntax being read. The op is then read again, as one with no definition."""

    def __init__(self, start: int, end: int, message: str, code: str = "syntax", suggestion: str | None = None) -> None:
        super().__init__(message)
        self.start, self.end, self.message, self.code, self.suggestion = start, end, message, code, suggestion

    def moved(self, distance: int) -> ParseError:
        return ParseError(self.start + distance, self.end + distance, self.message, self.code, self.suggestion)


class WrongCase(ParseError):
    """The word is not among the cases of its enum."""

    def __init__(self, error: ParseError, may_be_new: bool) -> None:
        super().__init__(error.start, error.end, error.message)
        self.may_be_new = may_be_new


class Unsupported(Exception):
    """The text may well be right, but only the dialect's C++ can read it."""


class OtherVersion(Unsupported):
    """An op, a type or an attribute is well formed, but not as its definition has it."""

    def __init__(self, start: int, end: int, message: str) -> None:
        super().__init__(message)
        self.start, self.end, self.message = start, end, message


class TooDeep(Exception):
    def __init__(self, position: int) -> None:
        super().__init__(position)
        self.position = position


class Scanner:
    def __init__(self, text: str, outer: Scanner | None = None) -> None:
        """Starts where `outer` stands, or else at the start of the text."""
        self.text = text
        self.pos: int = outer.pos if outer else 0
        """The start of the next token: blanks and comments are skipped after each one."""
        self.end: int = outer.end if outer else 0
        """The end of the last token."""
        self.origin = self.pos
        """The start of the op being read, from which marks count."""
        self.marks: list[Mark] = []
        self.depth = 0
        self.watched: int = outer.watched if outer else -1
        """A position at which to note what the syntax looks for."""
        self.wanted: list[str] = outer.wanted if outer else []
        """The keywords and punctuation that were looked for there."""
        if outer is None:
            self.advance(0)

    def advance(self, end: int) -> None:
        """Takes the text up to `end` as read."""
        self.end = end
        text = self.text
        # Most tokens are followed by one space or by none, which needs no regex.
        pos = end + 1 if text[end : end + 1] == " " else end
        self.pos = _BLANK.match(text, end).end() if text[pos : pos + 1] in _BLANK_STARTS else pos  # type: ignore[union-attr]

    def take(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        """Reads what the pattern matches here, if it does."""
        match = pattern.match(self.text, self.pos)
        if match:
            self.advance(match.end())
        return match

    def peek(self) -> str:
        """The next character; empty at the end."""
        return self.text[self.pos : self.pos + 1]

    def at(self, token: str) -> bool:
        """Whether this keyword or punctuation is next."""
        text, pos = self.text, self.pos
        if pos == self.watched:
            self.wanted.append(token)
        if text[pos : pos + len(token)] != token:
            return False
        if token[-1] in _WORD_CHARACTERS:
            return text[pos + len(token) : pos + len(token) + 1] not in _WORD_CHARACTERS
        return not (token in "{-" and text.startswith(("{-#", "->"), pos))

    def accept(self, token: str) -> bool:
        """Reads this keyword or punctuation, if it is next."""
        pos = self.pos
        end = pos + len(token)
        if self.text[pos:end] != token or (token not in _PUNCTUATION and not self.at(token)):
            if pos == self.watched:
                self.wanted.append(token)
            return False
        self.advance(end)
        return True

    def expect(self, token: str) -> None:
        if not self.accept(token):
            self.expected(f"'{token}'", word=token[0].isalpha() or token == "{")

    def peek_keyword(self) -> str:
        match = _KEYWORD.match(self.text, self.pos)
        return match[1] if match else ""

    def optional_keyword(self, choices: Collection[str] | None = None) -> str | None:
        """One of the choices; or any word that does not start the next op."""
        if self.pos == self.watched and choices is not None:
            self.wanted += choices
        match = _KEYWORD.match(self.text, self.pos)
        if match is None or (self.at_statement() if choices is None else match[1] not in choices):
            return None
        self.end, self.pos = match.end(1), match.end()
        return match[1]

    def keyword(self, choices: Any = None) -> str:
        """One of a collection of choices, or any word."""
        found = self.optional_keyword(choices)
        if found is None:
            listed = [f"'{choice}'" for choice in choices or ()]
            self.expected(
                f"one of {', '.join(listed[:12])}{', ...' * (len(listed) > 12)}" if listed else "a word", True
            )
        return found

    def optional_integer(self) -> int | None:
        match = _INTEGER.match(self.text, self.pos)
        if match is None:
            return None
        self.end, self.pos = match.end(1), match.end()
        return integer_value(match[1])

    def integer(self) -> int:
        found = self.optional_integer()
        if found is None:
            self.expected("an integer")
        return found

    def integer_between(self, least: int, most: int, what: str) -> int:
        start, found = self.pos, self.integer()
        if not least <= found <= most:
            self.report(start, self.end, "invalid-literal", f"{what} must lie between {least} and {most}")
        return found

    def skip_string(self) -> tuple[int, int]:
        """Reads a string without copying it, and tells where its contents start and end."""
        text, start = self.text, self.pos
        if not text.startswith('"', start):
            self.expected("a string")
        end = text.find('"', start + 1) + 1
        # Three scans at the speed of memchr beat one regex on megabytes of weights.
        if end == 0 or text.find("\\", start, end) >= 0 or text.find("\n", start, end) >= 0:
            match = _STRING.match(text, start)
            if match is None:
                raise ParseError(*self.token_span(), "this string is not closed before the end of its line")
            end = match.end()
        self.advance(end)
        return start + 1, end - 1

    def string(self) -> str:
        start, end = self.skip_string()
        try:
            return unescape(self.text[start:end])
        except ValueError:
            message = r'a backslash in a string must be followed by n, t, ", \ or two hexadecimal digits'
            raise ParseError(start - 1, end + 1, message) from None

    def keyword_or_string(self) -> str:
        return self.string() if self.at('"') else self.keyword()

    def symbol_part(self, path: tuple[str, ...] = ()) -> Mark:
        """`@name` or `@"name"`, as the part of a reference that follows `path`."""
        start = self.pos
        if match := self.take(_SYMBOL):
            name = match[1]
        elif self.text.startswith('@"', start):
            self.pos += 1
            name = self.string()
        else:
            self.expected("a symbol such as '@name'")
        return self.mark(MarkKind.SYMBOL, start, self.end, (*path, name))

    def symbol_ref(self) -> SymbolRefAttr:
        """`@a::@b`"""
        path = self.symbol_part().value
        while self.accept("::"):
            path = self.symbol_part(path).value
        return SymbolRefAttr(path)

    def at_enum(self, enum: EnumDef) -> bool:
        # A default case may be spelled as nothing at all.
        word = self.peek_keyword()
        return word in enum.cases if word else self.at('"') and not self.at_statement()

    def enum(self, enum: EnumDef) -> list[str]:
        """A case as a keyword or a string; several if they are flags."""
        start, cases = self.pos, enum.cases
        if self.at('"'):
            spelling = self.string()
            found = [part.strip() for part in (spelling.split(enum.separator) if enum.separator else [spelling])]
            if not all(case in cases for case in found):
                self.fail(f"expected one of {', '.join(map(repr, cases))}", start)
            return found
        found = [self.keyword(cases)]
        while enum.separator and self.at(enum.separator):
            before = self.end
            self.expect(enum.separator)
            if self.peek_keyword() not in cases:
                self.advance(before)  # The comma belongs to what follows the flags.
                break
            found.append(self.keyword(cases))
        return found

    def separated(self, item: Callable[[], _T]) -> list[_T]:
        """`item (, item)*`"""
        items = [item()]
        while self.accept(","):
            items.append(item())
        return items

    def bracketed(self, opener: str, item: Callable[[], _T]) -> list[_T]:
        """A comma-separated list, perhaps empty, in the brackets that `opener` starts."""
        self.expect(opener)
        closer = CLOSERS[opener]
        if self.accept(closer):
            return []
        items = [item()]
        while self.accept(","):
            items.append(item())
        if not self.accept(closer):
            self.expected(f"',' or '{closer}'")
        return items

    def on_new_line(self) -> bool:
        return self.text.find("\n", self.end, self.pos) >= 0

    def column(self) -> int:
        """Of the next token, if it is the first on its line; else -1."""
        newline = self.text.rfind("\n", self.end, self.pos)
        return -1 if newline < 0 else self.pos - newline - 1

    def at_statement(self) -> bool:
        """Whether the next token begins a line and a new op or label, so that the op being read can't have it."""
        text, pos = self.text, self.pos
        if text.find("\n", self.end, pos) < 0:
            return False
        return self.at_label() if text.startswith("^", pos) else STATEMENT_START.match(text, pos) is not None

    def at_label(self) -> bool:
        """`^name(%a : type)` with no colon after it is a successor within a list, and else a broken label."""
        if not LABEL_START.match(self.text, self.pos):
            return False
        successor = _SUCCESSOR_LINE.match(self.text, self.pos)
        return not (successor and (successor[1] or self.text[self.end - 1 : self.end] in (",", "[", ":")))

    def descend(self) -> None:
        """Enters one level of nesting; the caller takes it off `depth` again."""
        self.depth += 1
        if self.depth > MAX_NESTING + 1:
            raise TooDeep(self.pos)

    def mark(self, kind: MarkKind, start: int, end: int, value: Any) -> Mark:
        mark = Mark(kind, start - self.origin, end - self.origin, value)
        self.marks.append(mark)
        return mark

    def report(
        self,
        start: int,
        end: int,
        code: str,
        message: str,
        severity: Severity = Severity.ERROR,
        suggestion: str | None = None,
    ) -> None:
        """Records a fault after which reading can go on."""
        self.mark(MarkKind.FAULT, start, end, Finding(code, message, severity=severity, suggestion=suggestion))

    def report_other_version(self, start: int, end: int, what: str) -> None:
        message = f"{what}; it may belong to another version, so it is not verified"
        self.report(start, end, "unlisted-syntax", message, Severity.WARNING)

    def fail(self, message: str, start: int | None = None) -> NoReturn:
        """Gives up on the op, blaming the text from `start` to the last token, or else the next token."""
        span = self.token_span() if start is None else (start, max(self.end, start + 1))
        raise ParseError(*span, message)

    def expected(self, what: str, word: bool = False) -> NoReturn:
        """Gives up on the op. `word` says that a misspelled word on the next line may be to blame."""
        start, end = self.token_span()
        blames_next = word and self.peek().isalpha() and not self.at_statement()
        if self.end > self.origin and (start == end or (self.on_new_line() and not blames_next)):
            raise ParseError(self.end - 1, self.end, f"expected {what} after this")
        raise ParseError(start, end, f"expected {what}, but found {shown(self.text[start : min(end, start + 60)])}")

    def token_span(self) -> tuple[int, int]:
        match = _ANY_TOKEN.match(self.text, self.pos)
        return match.span() if match else (self.pos, self.pos)


def integer_value(literal: str) -> int:
    if literal[0] == "-":
        return -integer_value(literal[1:].lstrip())
    return int(literal, 16) if literal.startswith("0x") else int(literal)


def shown(token: str) -> str:
    """A token as a message quotes it."""
    if not token.isprintable() and len(token) == 1:
        return f"the character U+{ord(token):04X}"
    return f"'{token if len(token) <= 40 else token[:37] + '...'}'"
