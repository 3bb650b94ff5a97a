"""Reads any type or attribute. A dialect's own are read by their syntax where that is known, else as balanced text."""

from __future__ import annotations

import re
from collections.abc import Callable
from contextlib import suppress
from itertools import islice
from typing import Any, Final, TypeVar

from mlird.ir import types
from mlird.ir.attributes import (
    UNIT,
    ArrayAttr,
    Attribute,
    DenseArrayAttr,
    DialectAttr,
    DictionaryAttr,
    UnknownAttr,
)
from mlird.ir.definitions import EnumDef, ParametricDef
from mlird.ir.form import Finding, MarkKind
from mlird.ir.hooks import HookKind, Subject
from mlird.ir.registry import Registry
from mlird.ir.tree import Alias
from mlird.ir.types import (
    DYNAMIC,
    DialectType,
    FunctionType,
    Type,
)
from mlird.skeleton.patterns import BARE_ID, BLANK, DOTTED_ID, SUFFIX_ID
from mlird.syntax import builtin_attributes, builtin_types
from mlird.syntax.dialect_typos import judge_dialect
from mlird.syntax.locations import optional_location
from mlird.syntax.novelties import is_of_other_version, may_be_new_case
from mlird.syntax.old_forms import judge_old_text
from mlird.syntax.opaque import balanced, tidied
from mlird.syntax.parameter_format import is_bare_enum, read_parameters, starts_body
from mlird.syntax.phrases import up_to
from mlird.syntax.scanner import OtherVersion, ParseError, Scanner, Unsupported, WrongCase, shown
from mlird.syntax.shared import Shared
from mlird.text.diagnostics import Severity
from mlird.text.regex import regex
from mlird.text.spelling import nearest

_T = TypeVar("_T")

# A type with no alias, symbol or dialect inside means the same wherever it stands, so its text can be its key.
_SIMPLE_BODY = r'<(?:[^<>#!@"/\n]++|<[^<>#!@"/\n]*+>){1,9}+>'
_SIMPLE_TYPE = regex(rf"((?:tensor|memref|vector){_SIMPLE_BODY}|{BARE_ID}(?![ \t]*+<)){BLANK}")
_DIALECT_NAME = regex(rf"[#!](?:{DOTTED_ID}(?![ \t]*+[<-])|{BARE_ID}(<))")
_WORD = regex(BARE_ID)
_ATTRIBUTE_START = regex(
    r'[-0-9"#@\[]|\{(?!-#)|(?:true|false|unit|dense|dense_resource|sparse|array|affine_map|affine_set|strided|distinct)\b'
)
_SIGIL_NAME = regex(rf"[#!]{SUFFIX_ID}")
_MNEMONIC = regex(rf"<{BLANK}({BARE_ID})")
_LATER_FLAG = regex(rf"{BLANK}({BARE_ID}){BLANK}(?:\||>|,{BLANK}{BARE_ID}{BLANK}[,>])")
_DIGITS = regex(r"\d+")
_SHORTEST_GUESS = 3
_MAX_SUGGESTION_CANDIDATES = 100


class DialectParser(Scanner):
    def __init__(self, text: str, source: Shared, outer: Scanner | None = None) -> None:
        super().__init__(text, outer)
        self.source = source
        self.registry = source.registry
        self.aliases = source.aliases

    def type(self) -> Type:
        match = _SIMPLE_TYPE.match(self.text, self.pos)
        if match is None:
            return self._any_type()
        spelling, known = match[1], self.source.simple_types
        found = known.get(spelling) or builtin_types.plain_shaped_type(spelling, known)
        if found is not None:
            self.end, self.pos = match.end(1), match.end()
            return found
        found = self._any_type()
        if self.end == match.end(1) and found.exact:
            known[spelling] = found
        return found

    def at_type(self) -> bool:
        if self.peek() in ("(", "!"):
            return not self.at_statement()
        return builtin_types.starts_type(self.peek_keyword())

    def types(self) -> list[Type]:
        """`type (, type)*`"""
        return self.separated(self.type)

    def optional_types(self) -> list[Type]:
        return self.types() if self.at_type() else []

    def colon_type(self) -> Type:
        self.expect(":")
        return self.type()

    def result_types(self) -> list[Type]:
        """What follows `->`: one type, or a list in parentheses."""
        return self.bracketed("(", self.type) if self.at("(") else [self.type()]

    def optional_arrow_types(self) -> list[Type]:
        return self.result_types() if self.accept("->") else []

    def function_type(self) -> FunctionType:
        """`(types) -> results`, or an alias of that."""
        start = self.pos
        if not self.at("(") and not self.at("!"):
            self.expected("a function type such as '(i32) -> i32'")
        found = self.type()
        if not isinstance(found, FunctionType):
            self.fail(f"expected a function type, but found {found}", start)
        return found

    def dimensions(self) -> list[int]:
        """`(size x)*`, where a size may be `?`."""
        return builtin_types.dimensions(self)

    def times(self) -> None:
        builtin_types.times(self)

    def size(self) -> int:
        """An integer or `?`."""
        return DYNAMIC if self.accept("?") else self.integer()

    def attribute(self, type: Type | None = None) -> Attribute:
        """Any attribute. If its type is given, the text does not spell it."""
        first = self.peek()
        if first in "-0123456789" and first:
            return builtin_attributes.number(self, self, type)
        if self.at_statement():
            self.expected("an attribute")
        if first == "{":
            return DictionaryAttr(self.dictionary())
        self.descend()
        found: Attribute
        if first == '"':
            found = builtin_attributes.string(self, self, type)
        elif first == "#":
            found = self._typed_extended_attribute()
        elif first == "@":
            found = self.symbol_ref()
        elif first == "[":
            found = ArrayAttr(self.bracketed("[", self.attribute))
        else:
            found = builtin_attributes.keyword_attribute(self, self, type, self.source.verbatim)
        self.depth -= 1
        return found

    def at_attribute(self) -> bool:
        if _ATTRIBUTE_START.match(self.text, self.pos):
            return not self.at("->") and not self.at_statement()
        return self.at_type()

    def dictionary(self, on_symbol: Callable[[str, Attribute, int], None] | None = None) -> dict[str, Attribute]:
        """`{name = attribute, name, ...}`. If it may name its op, `on_symbol` is called as by `entries`."""
        key = up_to(self, "}")
        is_all = key.count("{") == 1 and not key.count('"') % 2 and "/" not in key and "\\" not in key
        return self._phrase(key, self.entries).copy() if is_all and "sym_name" not in key else self.entries(on_symbol)

    def entries(self, on_entry: Callable[[str, Attribute, int], None] | None = None) -> dict[str, Attribute]:
        """Those of a dictionary. `on_entry` also gets the start of each value, just after it is read."""
        entries: dict[str, Attribute] = {}

        def entry() -> None:
            start = self.pos
            if self.at('"'):
                name = self.string()
                if not name:
                    self.report(start, self.end, "syntax", "the name of an attribute can't be empty")
            elif match := self.take(_WORD):
                name = match[0]
            else:
                self.expected("the name of an attribute")
            if name in entries:
                self.report(start, self.end, "duplicate-attribute", f"'{name}' is already in this dictionary")
            if "." in name:
                self.note_annotation(name, start)
            has_value = self.accept("=")
            start = self.pos
            entries[name] = self.attribute() if has_value else UNIT
            if on_entry:
                on_entry(name, entries[name], start)

        self.descend()
        self.bracketed("{", entry)
        self.depth -= 1
        return entries

    def note_annotation(self, name: str, start: int) -> bool:
        """Marks the name of an attribute that has just been read, if its dialect has a rule for it."""
        dialect = self.registry.dialect_of(name)
        for hook in dialect.hooks.of(Subject.ANNOTATION, name) if dialect else ():
            self.mark(MarkKind.ANNOTATION, start, self.end, hook)
            return True
        return False

    def dense_array(self, element: Type) -> DenseArrayAttr:
        """`[1, 2]`, or the whole `array<i64: 1, 2>`."""
        if self.at("["):
            values = self.bracketed("[", lambda: builtin_attributes.array_element(self, element, True))
            return DenseArrayAttr(element, values)
        start = self.pos
        if not self.at("array") and not self.at("#"):
            self.expected("'['")
        found = self.attribute()
        if not isinstance(found, DenseArrayAttr):
            self.fail(f"expected an array of {element}", start)
        return found

    def enum(self, enum: EnumDef) -> list[str]:
        before = self.end
        try:
            found = super().enum(enum)
        except ParseError as error:
            self.advance(before)
            raise self._wrong_case(enum, error) from None
        if enum.separator and self.at(enum.separator) and (flag := _LATER_FLAG.match(self.text, self.pos + 1)):
            self.advance(flag.start(1))
            self.case(enum)
        return found

    def case(self, enum: EnumDef) -> str:
        """One keyword of the enum."""
        try:
            return self.keyword(enum.cases)
        except ParseError as error:
            raise self._wrong_case(enum, error) from None

    def _wrong_case(self, enum: EnumDef, error: ParseError) -> WrongCase:
        word = self.text[error.start : error.end].strip('"')
        return WrongCase(error, error.start == self.pos and may_be_new_case(word, enum))

    def optional_location(self) -> str | None:
        """`loc(...)`; gives what is inside."""
        return optional_location(self, self)

    def stripped_type(self, name: str | None) -> Type:
        """A type where the dialect type `name` is expected, so that its `!dialect.mnemonic` may be left out."""
        if name is None or self.at_type():
            return self.type()
        definition = self.registry.type(name)
        if not (self.at("<") or (definition and (definition.format is None or starts_body(self, self, definition)))):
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
        return starts_body(self, self, definition) if definition and definition.format else self.at("<")

    def parameters(self, definition: ParametricDef) -> dict[str, Any]:
        """The body of a type or attribute, by its format."""
        return read_parameters(self, self, definition)

    def balanced(self) -> str:
        """Reads from an opening bracket to its partner, and gives that text tidied."""
        return balanced(self, self.aliases)

    def tidied(self, start: int, end: int) -> str:
        """Text that has been read, on one line and with its aliases expanded."""
        return tidied(self, self.aliases, start, end)

    def alias(self, name: str, start: int) -> Alias | None:
        """Looks up the alias that was just read, and reports it if there is none."""
        self.mark(MarkKind.ALIAS, start, self.end, name)
        found = self.aliases.get(name)
        if found is not None:
            self.aliases.weight_used += found.weight
            return found
        names = islice(self.aliases.names(), _MAX_SUGGESTION_CANDIDATES)
        guess = nearest(name, (each for each in names if each[0] == name[0]))
        self.report(start, self.end, "undefined-alias", f"no alias '{name}' is defined above", suggestion=guess)
        return None

    def _any_type(self) -> Type:
        if self.at_statement():
            self.expected("a type")
        self.descend()
        found: Type
        if self.at("!"):
            found = self._phrase(self._dialect_key(), self._extended_type)
        elif self.at("("):
            inputs = self.bracketed("(", self.type)
            self.expect("->")
            found = types.function(inputs, self.result_types())
        elif self.text.startswith(("tensor<", "memref<"), self.pos):
            found = self._phrase(up_to(self, ">"), self._builtin_type)
        else:
            found = self._builtin_type()
        self.depth -= 1
        return found

    def _phrase(self, key: str, read: Callable[[], _T]) -> _T:
        return self.source.phrases.read(self, self.aliases, key, read)

    def _dialect_key(self) -> str:
        """Empty for an alias."""
        match = _DIALECT_NAME.match(self.text, self.pos)
        return "" if match is None else up_to(self, ">") if match[1] else match[0]

    def _builtin_type(self) -> Type:
        return builtin_types.builtin_type(self, self)

    def _extended_type(self) -> Type:
        start, name = self._sigil_name()
        if "." in name or self.text.startswith("<", self.end):
            found = self._dialect_symbol(start, name[1:], self.registry.type, self._known_type, types.dialect_type)
            return types.unknown(found.text) if self._is_newer(found) else found
        alias = self.alias(name, start)
        return alias.value if alias and isinstance(alias.value, Type) else types.unknown(name)

    def _is_newer(self, found: Type) -> bool:
        """Whether a bundled dialect lacks it. Its ops may well take it in the version that has it."""
        if not isinstance(found, DialectType) or found.parameters is not None or self.registry.type(found.name):
            return False
        dialect = self.registry.dialect_of(found.name)
        return dialect is not None and dialect.bundled and not self._hook(TYPE_SYNTAX, found.name, None)

    def _extended_attribute(self) -> Attribute:
        start, name = self._sigil_name()
        if "." in name or self.text.startswith("<", self.end):
            return self._dialect_symbol(start, name[1:], self.registry.attribute, self._known_attribute, DialectAttr)
        alias = self.alias(name, start)
        return alias.value if alias and isinstance(alias.value, Attribute) else UnknownAttr(name)

    def _typed_extended_attribute(self) -> Attribute:
        start = self.pos
        found = self._phrase(self._dialect_key(), self._extended_attribute)
        if self.at(":") and not self.at("::") and isinstance(found, DialectAttr):
            written = self.text[start : self.end]
            if "." in written or "<" in written:
                return DialectAttr(found.name, found.body, found.parameters, self.colon_type(), found.exact)
        return found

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
        if old := judge_old_text(self.registry, self.text[start:body_start], self.text, start):
            self.mark(MarkKind.FAULT, start, *old)
            self.advance(body_start)
            body = self.balanced() if self.at("<") else ""
            return self._unknown(self.text[start:body_start] + body)  # type: ignore[return-value]
        if definition is None and (guess := _near_miss(self.registry, sigil, name)):
            self._report_near_miss(start, wrapped, name, guess)
            # Reading on as if it were right keeps the users of its values free of errors.
            name, definition = guess, find(guess)
        elif definition is None and not wrapped and (finding := self._misspelt_dialect(sigil, name, find)):
            self.mark(MarkKind.FAULT, start, body_start, finding)
        if not self.text.startswith("<", body_start):
            hooked = sigil == "!" and self._hook(TYPE_SYNTAX, name, definition) is not None
            with suppress(Unsupported):
                if (hooked and not self.at("<")) or (definition and definition.format == ()):
                    return known(name, definition)
            return opaque(name, "")
        marks, depth = len(self.marks), self.depth
        try:
            self.advance(wrapped.end() if wrapped else body_start)
            found = self._in_any_version(known, name, definition)
            if wrapped and not self.accept(">"):
                self._skip_ignored_text(body_start)
            if self.end > body_start:
                return found
            del self.marks[marks:]
        except Unsupported as reason:
            self.depth = depth
            self._give_up(reason, marks)
        self.advance(body_start)
        body = self.balanced()
        if self.source.verbatim and self.registry.dialect_of(name) is None:
            # Without its dialect, MLIR tells one such type or attribute from another by its exact text.
            return opaque(self.text[start + 1 : body_start], self.text[body_start : self.end])
        return opaque(name, body[1 + len(wrapped[1]) : -1] if wrapped else body)

    def _in_any_version(
        self, known: Callable[[str, ParametricDef | None], _T], name: str, definition: ParametricDef | None
    ) -> _T:
        try:
            return known(name, definition)
        except WrongCase as error:
            if error.may_be_new and (definition is None or definition.bundled):
                word = shown(self.text[error.start : error.end])
                raise OtherVersion(error.start, error.end, f"mlird knows no case {word} of '{name}'") from None
            error.may_be_new = False
            raise

    def _unknown(self, text: str) -> Type | Attribute:
        return types.unknown(text) if text[0] == "!" else UnknownAttr(text)

    def _give_up(self, reason: Unsupported, marks: int) -> None:
        del self.marks[marks:]
        if isinstance(reason, OtherVersion):
            self.report_other_version(reason.start, reason.end, reason.message)

    def _misspelt_dialect(self, sigil: str, name: str, find: Callable[[str], object]) -> Finding | None:
        if (sigil, name) not in self.source.misspellings:
            self.source.misspellings[sigil, name] = judge_dialect(self.registry, sigil, name, find)
        return self.source.misspellings[sigil, name]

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
            return self._in_any_version(known, name, definition)
        except Unsupported as reason:
            self._give_up(reason, marks)
            self.advance(before)
            if not self.at("<"):
                raise
            return opaque(name, self.balanced())
        finally:
            self.depth = depth

    def _known_type(self, name: str, definition: ParametricDef | None) -> Type:
        if read := self._hook(TYPE_SYNTAX, name, definition):
            return read(self)
        body, parameters = self._parametric_body(definition)
        return types.dialect_type(name, body, parameters, exact=definition is not None and definition.format == ())

    def _known_attribute(self, name: str, definition: ParametricDef | None) -> Attribute:
        if read := self._hook(ATTRIBUTE_SYNTAX, name, definition):
            return read(self)
        # Versions after 22 write `#gpu<dim x>` as `#gpu.dim<x>`.
        if definition and is_bare_enum(definition) and self.at("<") and self.text.endswith(f"#{name}", 0, self.pos):
            self.expect("<")
            found = DialectAttr(name, *self._parametric_body(definition))
            self.expect(">")
            return found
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
        parameters = self.parameters(definition)
        body = self.tidied(start, self.end) if self.end > start else ""
        return f" {body}" if body and body[0] != "<" else body, parameters


TYPE_SYNTAX: Final[HookKind[Callable[[DialectParser], Type]]] = HookKind("syntax", Subject.TYPE)
ATTRIBUTE_SYNTAX: Final[HookKind[Callable[[DialectParser], Attribute]]] = HookKind("syntax", Subject.ATTRIBUTE)


def _near_miss(registry: Registry, sigil: str, name: str) -> str | None:
    """The type or attribute of a bundled dialect that is one edit from a name that it lacks.

    A name that is further off may exist in C++ alone, or in another version.
    """
    dialect = registry.dialect_of(name)
    if dialect is None or not dialect.bundled or dialect.partial:
        return None
    syntax = TYPE_SYNTAX if sigil == "!" else ATTRIBUTE_SYNTAX
    hooked = [key for kind, key in dialect.hooks.unlisted if kind is syntax]
    if name in hooked or is_of_other_version(sigil + name):
        return None
    prefix, declared = f"{dialect.name}.", dialect.types if sigil == "!" else dialect.attributes
    known = [each for each in (*declared, *hooked) if each.startswith(prefix)]
    guess = nearest(name, (each for each in known if len(each) - len(prefix) >= _SHORTEST_GUESS), 1)
    return guess if guess and _DIGITS.sub("", guess) != _DIGITS.sub("", name) else None
