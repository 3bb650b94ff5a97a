"""The types and attributes of dialects: by their own syntax where it is known, else as balanced text."""

from __future__ import annotations

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import Any, TypeVar

from mlird.ir import types
from mlird.ir.attributes import Attribute, DialectAttr, UnknownAttr
from mlird.ir.definitions import EnumDef, ParametricDef
from mlird.ir.form import Finding, MarkKind
from mlird.ir.hooks import HookKind
from mlird.ir.registry import Registry
from mlird.ir.types import Type
from mlird.syntax import hooks
from mlird.syntax.aliases import INLINE_WEIGHT, AliasScope
from mlird.syntax.attribute_parser import AttributeParser
from mlird.syntax.dialect_typos import judge_dialect
from mlird.syntax.parameter_format import read_parameters, starts_body
from mlird.syntax.patterns import BARE_ID, BLANK, OPEN_STRING, STATEMENT_START, STRING, SUFFIX_ID
from mlird.syntax.scanner import CLOSERS, ParseError, Unsupported
from mlird.text.diagnostics import Severity
from mlird.text.spelling import nearest

_T = TypeVar("_T")

_SIGIL_NAME = re.compile(rf"[#!]{SUFFIX_ID}")
_MNEMONIC = re.compile(rf"<{BLANK}({BARE_ID})")
_BODY_TOKEN = re.compile(rf"->|[][(){{}}<>\n@]|[#!]{SUFFIX_ID}<?|{OPEN_STRING}|//[^\n]*+")
_BODY_PART = re.compile(rf"({STRING})|((?:\s|//[^\n]*+\n)++)|[#!]{SUFFIX_ID}(?!<)")
_BRACKET = re.compile(r"->|[][(){}<>]")
_NEEDS_TIDYING = re.compile(r"[#!/\t\r\n]|  ")
_NEXT_TOKEN = re.compile(BLANK)
_SYMBOL_START = re.compile(rf"@(?:{BARE_ID}|{STRING})")
_DIGITS = re.compile(r"\d+")
_SHORTEST_GUESS = 3


def _near_miss(registry: Registry, sigil: str, name: str) -> str | None:
    """The type or attribute of a bundled dialect that is one edit from a name that it lacks.

    A name that is further off may exist in C++ alone, or in another version.
    """
    dialect = registry.dialect_of(name)
    if dialect is None or not dialect.bundled or dialect.partial:
        return None
    syntax = hooks.TYPE_SYNTAX if sigil == "!" else hooks.ATTRIBUTE_SYNTAX
    hooked = [key for kind, key in dialect.hooks.unlisted if kind is syntax]
    if name in hooked:
        return None
    prefix, declared = f"{dialect.name}.", dialect.types if sigil == "!" else dialect.attributes
    known = [each for each in (*declared, *hooked) if each.startswith(prefix)]
    guess = nearest(name, (each for each in known if len(each) - len(prefix) >= _SHORTEST_GUESS), 1)
    return guess if guess and _DIGITS.sub("", guess) != _DIGITS.sub("", name) else None


def _closes(text: str, open_brackets: int) -> bool:
    for bracket in _BRACKET.findall(text):
        open_brackets += 0 if bracket == "->" else 1 if bracket in CLOSERS else -1
        if not open_brackets:
            return True
    return False


class DialectParser(AttributeParser):
    def __init__(self, text: str, registry: Registry, aliases: AliasScope) -> None:
        super().__init__(text, registry, aliases)
        self._misspellings: dict[tuple[str, str], Finding | None] = {}

    def extended_type(self) -> Type:
        start, name = self._sigil_name()
        if "." in name or self.text.startswith("<", self.end):
            return self._dialect_symbol(start, name[1:], self.registry.type, self._known_type, types.dialect_type)
        alias = self.alias(name, start)
        return alias.value if alias and isinstance(alias.value, Type) else types.unknown(name)

    def extended_attribute(self, type: Type | None) -> Attribute:
        start, name = self._sigil_name()
        if "." not in name and not self.text.startswith("<", self.end):
            alias = self.alias(name, start)
            return alias.value if alias and isinstance(alias.value, Attribute) else UnknownAttr(name)
        found = self._dialect_symbol(start, name[1:], self.registry.attribute, self._known_attribute, DialectAttr)
        if self.at(":") and not self.at("::") and isinstance(found, DialectAttr):
            return replace(found, type=self.colon_type())
        return found

    def stripped_type(self, name: str | None) -> Type:
        """A type where the dialect type `name` is expected, so that its `!dialect.mnemonic` may be left out."""
        if name is None or self.at_type():
            return self.type()
        definition = self.registry.type(name)
        if not (self.at("<") or (definition and (definition.format is None or starts_body(self, definition)))):
            return self.type()
        return self._stripped(name, definition, self._known_type, types.dialect_type)

    def stripped_attribute(self, name: str | None) -> Attribute:
        """Likewise for an attribute."""
        definition = self.registry.attribute(name) if name else None
        if name is None or self.at("#") or (definition and definition.format == ()):
            return self.attribute()
        return self._stripped(name, definition, self._known_attribute, DialectAttr)

    def at_stripped_attribute(self, name: str | None) -> bool:
        definition = self.registry.attribute(name) if name else None
        if self.at("#"):
            return not self.at_statement()
        return starts_body(self, definition) if definition and definition.format else self.at("<")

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

    def balanced(self) -> str:
        """Reads from an opening bracket to its partner, noting the aliases and symbols between. Gives tidied text."""
        text, start = self.text, self.pos
        position, open_brackets = start, list[int]()
        while match := _BODY_TOKEN.search(text, position):
            token, position = match[0], match.end()
            if token[0] in "#!":
                self._note_name_in_body(match)
            if token[-1] in CLOSERS and token[0] not in '"/':
                open_brackets.append(position - 1)
            elif token in ")]}>":
                if token == CLOSERS[text[open_brackets[-1]]]:
                    open_brackets.pop()
                elif token != ">":  # As in the `>=` of an integer set.
                    break
                if not open_brackets:
                    self.advance(position)
                    return self.tidied(start, position)
            elif token == "@" and _SYMBOL_START.match(text, position - 1):
                self.pos = position - 1
                self.symbol_ref()
                position = self.end
            elif token.startswith("//") and _closes(token, len(open_brackets)):
                position = match.start() + 2  # MLIR looks for the end of a body with no regard for comments.
            elif token == "\n" and self._op_with_results_at(position):
                break
        self.pos = position if match else len(text)
        opener = text[open_brackets[-1]]
        raise ParseError(open_brackets[-1], open_brackets[-1] + 1, f"this '{opener}' has no '{CLOSERS[opener]}'")

    def tidied(self, start: int, end: int) -> str:
        """Text that has been read, on one line and with its aliases expanded."""
        text = self.text[start:end]
        return _BODY_PART.sub(self._tidy_part, text) if _NEEDS_TIDYING.search(text) else text

    def _tidy_part(self, match: re.Match[str]) -> str:
        if match[2]:
            before, after = match.string[match.start() - 1], match.string[match.end() : match.end() + 1]
            return "" if before in CLOSERS or after in ")]}>" else " "
        alias = None if match[1] else self.aliases.get(match[0])
        return alias.value.text if alias and alias.weight <= INLINE_WEIGHT else match[0]

    def _op_with_results_at(self, line_start: int) -> bool:
        position = _NEXT_TOKEN.match(self.text, line_start).end()  # type: ignore[union-attr]
        return self.text.startswith("%", position) and STATEMENT_START.match(self.text, position) is not None

    def _note_name_in_body(self, match: re.Match[str]) -> None:
        name = match[0].rstrip("<")
        if "." in name:
            self.mark(MarkKind.DIALECT_NAME, match.start(), match.start() + len(name), name)
        elif name == match[0]:
            self.mark(MarkKind.ALIAS, *match.span(), name)
            if (alias := self.aliases.get(name)) and alias.weight <= INLINE_WEIGHT:
                self.alias_weight += alias.weight

    def _sigil_name(self) -> tuple[int, str]:
        match = self.take(_SIGIL_NAME)
        if match is None:
            self.fail(f"expected a name after '{self.peek()}'")
        return match.start(), match[0]

    def _dialect_symbol(
        self,
        start: int,
        name: str,
        find: Callable[[str], ParametricDef | None],
        known: Callable[[str, ParametricDef | None], _T],
        opaque: Callable[[str, str], _T],
    ) -> _T:
        """What follows `!dialect.mnemonic`, or the `<mnemonic ...>` that follows `!dialect`; attributes alike."""
        sigil, body_start = self.text[start], self.end
        wrapped = None if "." in name else _MNEMONIC.match(self.text, body_start)
        if wrapped:
            name = f"{name}.{wrapped[1]}"
        self.mark(MarkKind.DIALECT_NAME, start, wrapped.end() if wrapped else body_start, sigil + name)
        definition = find(name)
        if definition is None and (guess := _near_miss(self.registry, sigil, name)):
            self._report_near_miss(start, wrapped, name, guess)
            # Reading on as if it were right keeps the users of its values free of errors.
            name, definition = guess, find(guess)
        elif definition is None and not wrapped and (finding := self._misspelt_dialect(sigil, name, find)):
            self.mark(MarkKind.FAULT, start, body_start, finding)
        if not self.text.startswith("<", body_start):
            hooked = sigil == "!" and self._hook(hooks.TYPE_SYNTAX, name, definition) is not None
            with suppress(Unsupported):
                if (hooked and not self.at("<")) or (definition and definition.format == ()):
                    return known(name, definition)
            return opaque(name, "")
        marks, depth = len(self.marks), self.depth
        try:
            self.advance(wrapped.end() if wrapped else body_start)
            found = known(name, definition)
            if wrapped and not self.accept(">"):
                self._skip_ignored_text(body_start)
            if self.end > body_start:
                return found
        except Unsupported:
            self.depth = depth
        del self.marks[marks:]
        self.advance(body_start)
        body = self.balanced()
        if self.verbatim and self.registry.dialect_of(name) is None:
            # Without its dialect, MLIR tells one such type or attribute from another by its exact text.
            return opaque(self.text[start + 1 : body_start], self.text[body_start : self.end])
        return opaque(name, body[1 + len(wrapped[1]) : -1] if wrapped else body)

    def _misspelt_dialect(self, sigil: str, name: str, find: Callable[[str], object]) -> Finding | None:
        if (sigil, name) not in self._misspellings:
            self._misspellings[sigil, name] = judge_dialect(self.registry, sigil, name, find)
        return self._misspellings[sigil, name]

    def _skip_ignored_text(self, body_start: int) -> None:
        """In `#dialect<...>`, MLIR drops whatever the dialect's parser leaves unread."""
        start, before, marks = self.pos, self.end, len(self.marks)
        try:
            self.advance(body_start)
            self.balanced()
        except ParseError:
            self.advance(before)
            self.expected("'>'")
        finally:
            del self.marks[marks:]
        self.report(start, self.end - 1, "ignored-text", "MLIR ignores this text", Severity.WARNING)

    def _report_near_miss(self, start: int, wrapped: re.Match[str] | None, name: str, guess: str) -> None:
        sigil = self.text[start]
        code, noun = ("unknown-type", "type") if sigil == "!" else ("unknown-attribute", "attribute")
        span = wrapped.span(1) if wrapped else (start, self.end)
        suggestion = guess.partition(".")[2] if wrapped else sigil + guess
        message = f"there is no {noun} '{sigil}{name}'; did you mean '{sigil}{guess}'?"
        self.report(*span, code, message, suggestion=suggestion)

    def _stripped(
        self,
        name: str,
        definition: ParametricDef | None,
        known: Callable[[str, ParametricDef | None], _T],
        opaque: Callable[[str, str], _T],
    ) -> _T:
        before, marks, depth = self.end, len(self.marks), self.depth
        try:
            self.descend()
            return known(name, definition)
        except Unsupported:
            del self.marks[marks:]
            self.advance(before)
            if not self.at("<"):
                raise
            return opaque(name, self.balanced())
        finally:
            self.depth = depth

    def _known_type(self, name: str, definition: ParametricDef | None) -> Type:
        if read := self._hook(hooks.TYPE_SYNTAX, name, definition):
            return read(self)
        body, parameters = self._parametric_body(definition)
        return types.dialect_type(name, body, parameters, exact=definition is not None and definition.format == ())

    def _known_attribute(self, name: str, definition: ParametricDef | None) -> Attribute:
        if read := self._hook(hooks.ATTRIBUTE_SYNTAX, name, definition):
            return read(self)
        return DialectAttr(name, *self._parametric_body(definition))

    def _hook(self, kind: HookKind[_T], name: str, definition: ParametricDef | None) -> _T | None:
        if definition is not None:
            return definition.hooks.one(kind)
        dialect = self.registry.dialect_of(name)  # Some types exist in C++ alone.
        return dialect.hooks.for_unlisted(kind, name) if dialect else None

    def _parametric_body(self, definition: ParametricDef | None) -> tuple[str, dict[str, Any]]:
        if definition is None or definition.format is None:
            raise Unsupported
        start = self.pos
        parameters = read_parameters(self, definition)
        body = self.tidied(start, self.end) if self.end > start else ""
        return f" {body}" if body and body[0] != "<" else body, parameters
