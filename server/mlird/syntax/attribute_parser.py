"""Builtin attributes and locations."""

from __future__ import annotations

import re
from collections.abc import Callable

from mlird.ir.attributes import (
    FALSE,
    TRUE,
    UNIT,
    AffineMapAttr,
    ArrayAttr,
    Attribute,
    DenseArrayAttr,
    DictionaryAttr,
    DistinctAttr,
    ElementsAttr,
    FloatAttr,
    IntegerAttr,
    IntegerSetAttr,
    LocationAttr,
    StridedAttr,
    StringAttr,
    SymbolRefAttr,
    TypeAttr,
    UnknownAttr,
)
from mlird.ir.form import Mark, MarkKind
from mlird.ir.types import DYNAMIC, F64, I64, NONE, DialectType, FloatType, IntegerType, ShapedType, Type
from mlird.syntax import affine
from mlird.syntax.literals import LONG_LITERAL, NUMBER, Misfit, check_dense, check_hex, check_sparse, number_misfit
from mlird.syntax.patterns import BARE_ID, STRING, SUFFIX_ID
from mlird.syntax.pretty_locations import optional_pretty_location
from mlird.syntax.scanner import ParseError, TooDeep, integer_value
from mlird.syntax.type_parser import TypeParser
from mlird.text.limits import MAX_NESTING

_NUMBER = re.compile(NUMBER)
_WORD = re.compile(BARE_ID)
_SYMBOL = re.compile(rf"@({BARE_ID})")
_LOCATION_ALIAS = re.compile(rf"#(?![^\s,)\]>]*[.<]){SUFFIX_ID}")
_ELEMENTS = re.compile(rf"(?:[-+\w.,\s\[\]()]++|{STRING}|//[^\n]*+)*+", re.ASCII)
_DEEP_LIST = re.compile(rf"(?:\[\s*+){{{MAX_NESTING + 1}}}")
_ATTRIBUTE_START = re.compile(
    r'[-0-9"#@\[]|\{(?!-#)|(?:true|false|unit|dense|dense_resource|sparse|array|affine_map|affine_set|strided|distinct)\b'
)
_CONSTANTS = {"true": TRUE, "false": FALSE, "unit": UNIT}
_LITERAL_CHECKS = {"dense": check_dense, "sparse": check_sparse}
_MAX_DIGITS = 4000


class AttributeParser(TypeParser):
    verbatim = False
    """For printing: long literals are copied after all, and unknown dialects' text is not tidied."""

    def extended_attribute(self, type: Type | None) -> Attribute:
        """An alias or a dialect's attribute."""
        raise NotImplementedError

    def attribute(self, type: Type | None = None) -> Attribute:
        """Any attribute. If its type is given, the text does not spell it."""
        first = self.peek()
        if first in "-0123456789" and first:
            return self._number(type)
        if self.at_statement():
            self.expected("an attribute")
        if first == "{":
            return DictionaryAttr(self.dictionary())
        self.descend()
        found: Attribute
        if first == '"':
            found = self._string(type)
        elif first == "#":
            found = self.extended_attribute(type)
        elif first == "@":
            found = self.symbol_ref()
        elif first == "[":
            found = ArrayAttr(self.bracketed("[", self.attribute))
        else:
            found = self._keyword_attribute(type)
        self.depth -= 1
        return found

    def at_attribute(self) -> bool:
        if _ATTRIBUTE_START.match(self.text, self.pos):
            return not self.at("->") and not self.at_statement()
        return self.at_type()

    def dictionary(self, on_entry: Callable[[str, Attribute, int], None] | None = None) -> dict[str, Attribute]:
        """`{name = attribute, name, ...}`. `on_entry` also gets the start of each value, just after it is read."""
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
            has_value = self.accept("=")
            start = self.pos
            entries[name] = self.attribute() if has_value else UNIT
            if on_entry:
                on_entry(name, entries[name], start)

        self.descend()
        self.bracketed("{", entry)
        self.depth -= 1
        return entries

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

    def dense_array(self, element: Type) -> DenseArrayAttr:
        """`[1, 2]`, or the whole `array<i64: 1, 2>`."""
        if self.at("["):
            return DenseArrayAttr(element, self.bracketed("[", lambda: self._array_element(element, True)))
        start = self.pos
        if not self.at("array") and not self.at("#"):
            self.expected("'['")
        found = self.attribute()
        if not isinstance(found, DenseArrayAttr):
            self.fail(f"expected an array of {element}", start)
        return found

    def size(self) -> int:
        """An integer or `?`."""
        return DYNAMIC if self.accept("?") else self.integer()

    def optional_location(self) -> str | None:
        """`loc(...)`; gives what is inside."""
        if not self.text.startswith("loc(", self.pos):
            pretty = None if self.peek() in ",:=){}" else optional_pretty_location(self)
            if pretty is not None or not self.at("loc"):
                return pretty
        self.expect("loc")
        self.expect("(")
        start = self.pos
        self._location()
        body = self.text[start : self.end]
        self.expect(")")
        return body

    def _location(self) -> None:
        self.descend()
        start = self.pos
        if match := self.take(_LOCATION_ALIAS):
            self.mark(MarkKind.LOCATION_ALIAS, start, self.end, match[0])
        elif self.at("#"):
            self.attribute()
        elif self.at('"'):
            self._file_or_name_location()
        elif self.accept("callsite"):
            self.expect("(")
            self._location()
            self.expect("at")
            self._location()
            self.expect(")")
        elif self.accept("fused"):
            if self.accept("<"):
                self.attribute()
                self.expect(">")
            self.bracketed("[", self._location)
        elif not self.accept("unknown"):
            self.expected("a location")
        self.depth -= 1

    def _file_or_name_location(self) -> None:
        """`"file":line:column to line:column`, of which the later parts are optional, or `"name"(location)`."""
        start, name = self.pos, self.string()
        if self.accept(":"):
            line, column = self._line_or_column(), 1
            if self.accept(":"):
                column = self._line_or_column()
                if self.accept("to"):
                    if not self.at(":"):
                        self._line_or_column()
                    self.expect(":")
                    self._line_or_column()
            self.mark(MarkKind.FILE, start, self.end, (name, line, column))
        elif self.accept("("):
            self._location()
            self.expect(")")

    def _line_or_column(self) -> int:
        return self._integer_between(0, 2**32 - 1, "a line or a column")

    def _integer_between(self, least: int, most: int, what: str) -> int:
        start, found = self.pos, self.integer()
        if not least <= found <= most:
            self.report(start, self.end, "invalid-literal", f"{what} must lie between {least} and {most}")
        return found

    def _number(self, type: Type | None) -> Attribute:
        match = self.take(_NUMBER)
        if match is None:
            self.expected("an attribute")
        literal = match[0]
        if type is None:
            type = self.type() if self.accept(":") else F64 if "." in literal else I64
        if problem := number_misfit(literal, type):
            raise ParseError(*match.span(), problem, "invalid-literal")
        if isinstance(type, FloatType) or "." in literal:
            return FloatAttr("".join(literal.split()), type)
        if len(literal) > _MAX_DIGITS:
            return UnknownAttr(f"{literal} : {type}")
        return IntegerAttr(integer_value(literal), type)

    def _string(self, type: Type | None) -> Attribute:
        value = self.string()
        if type is None and self.accept(":"):
            type = self.type()
        return StringAttr(value, None if type is NONE else type)

    def _keyword_attribute(self, type: Type | None) -> Attribute:
        word = self.peek_keyword()
        if word in ("dense", "sparse", "dense_resource"):
            return self._elements(word, type)
        if word in _CONSTANTS:
            self.expect(word)
            return _CONSTANTS[word]
        if word == "loc":
            return LocationAttr(self.optional_location() or "")
        if word == "distinct":
            return self._distinct()
        if word not in ("affine_map", "affine_set", "strided", "array"):
            if not self.at_type():
                self.expected("an attribute")
            return TypeAttr(self.type())
        self.expect(word)
        self.expect("<")
        found: Attribute
        if word == "affine_map":
            found = AffineMapAttr(affine.affine_map(self))
        elif word == "affine_set":
            found = IntegerSetAttr(affine.integer_set(self))
        else:
            found = self._strided() if word == "strided" else self._array()
        self.expect(">")
        return found

    def _distinct(self) -> Attribute:
        start = self.pos
        self.expect("distinct")
        self.expect("[")
        identity = self._integer_between(0, 2**64 - 1, "the number of a distinct attribute")
        self.expect("]")
        self.expect("<")
        value = UNIT if self.at(">") else self.attribute()
        self.expect(">")
        found = DistinctAttr(identity, value)
        self.mark(MarkKind.DISTINCT, start, self.end, found)
        return found

    def _stride(self) -> int:
        return DYNAMIC if self.accept("?") else self._integer_between(1 - 2**63, 2**63 - 1, "a stride or an offset")

    def _strided(self) -> Attribute:
        strides = tuple(self.bracketed("[", self._stride))
        if not self.accept(","):
            return StridedAttr(strides)
        self.expect("offset")
        self.expect(":")
        return StridedAttr(strides, self._stride())

    def _array(self) -> Attribute:
        start, element = self.pos, self.type()
        if element.exact and not isinstance(element, IntegerType | FloatType):
            self.fail(f"an array holds integers or floats, not {element}", start)
        if isinstance(element, IntegerType | FloatType) and element.width % 8 and element.width != 1:
            self.fail(f"an array holds booleans or whole bytes, but {element} has {element.width} bits", start)
        values = self.separated(lambda: self._array_element(element)) if self.accept(":") else []
        return DenseArrayAttr(element, values)

    def _array_element(self, element: Type, bracketed: bool = False) -> int | str:
        if not element.exact or (isinstance(element, IntegerType) and element.width == 1):
            if word := self.optional_keyword(("true", "false")):
                return int(word == "true")
            if element.exact and not bracketed:
                self.expected("'true' or 'false'")
        match = self.take(_NUMBER)
        if match is None or len(match[0]) > _MAX_DIGITS:
            self.expected("a number")
        literal = match[0]
        # Unlike other integer attributes, an unsigned element may be written as a negative number.
        is_unsigned = isinstance(element, IntegerType) and element.signedness == "u" and literal[0] == "-"
        is_lenient = "." not in literal and (is_unsigned or (bracketed and not isinstance(element, FloatType)))
        if not is_lenient and (problem := number_misfit(literal, element)):
            raise ParseError(*match.span(), problem, "invalid-literal")
        return literal if isinstance(element, FloatType) or "." in literal else integer_value(literal)

    def _elements(self, kind: str, type: Type | None) -> Attribute:
        """`dense<...> : type`, and `sparse` and `dense_resource` alike."""
        text, keyword_start = self.text, self.pos
        self.expect(kind)
        self.expect("<")
        start, is_hex = self.pos, kind == "dense" and text.startswith('"0x', self.pos)
        if is_hex:
            self.skip_string()
        elif kind == "dense_resource":
            self.keyword_or_string()
        elif _DEEP_LIST.match(text, start):
            raise TooDeep(start)
        else:
            self.take(_ELEMENTS)
        end = self.end
        if not self.accept(">"):
            while end > start and text[end - 1].isspace():
                end -= 1
            self.advance(end)
            self.expected("'>'")
        if type is None:
            type = self.colon_type()
        literal = text[start:end].rstrip(" \t") if end - start < LONG_LITERAL or self.verbatim else None
        try:
            if type.exact and not isinstance(type, ShapedType | DialectType):
                raise Misfit(f"the type of '{kind}' must be a tensor, vector or memref, but is {type}")
            if isinstance(type, ShapedType) and kind != "dense_resource" and not type.is_static:
                raise Misfit(f"the type of '{kind}' needs a static shape, but is {type}")
            if isinstance(type, ShapedType) and is_hex:
                check_hex(text, start + 3, end - 1, type)
            elif isinstance(type, ShapedType) and kind in _LITERAL_CHECKS and end - start < LONG_LITERAL:
                _LITERAL_CHECKS[kind](literal or "", type)
        except Misfit as misfit:
            span = (start + misfit.span[0], start + misfit.span[1]) if misfit.span else None
            self.report(*span or (keyword_start, keyword_start + len(kind)), "invalid-literal", misfit.message)
        return ElementsAttr(kind, literal, type)
