"""Builtin types, and the use of aliases."""

from __future__ import annotations

import re
from itertools import islice

from mlird.ir import types
from mlird.ir.attributes import AffineMapAttr, Attribute, DialectAttr, StridedAttr, UnknownAttr
from mlird.ir.form import MarkKind
from mlird.ir.registry import Registry
from mlird.ir.tree import Alias
from mlird.ir.types import (
    DYNAMIC,
    FLOAT_WIDTHS,
    INDEX,
    NONE,
    ComplexType,
    DialectType,
    FloatType,
    FunctionType,
    IntegerType,
    MemRefType,
    Type,
    UnknownType,
    VectorType,
)
from mlird.syntax.aliases import AliasScope
from mlird.syntax.hooks import ENCODING_CHECK
from mlird.syntax.patterns import BARE_ID, BLANK
from mlird.syntax.scanner import Scanner
from mlird.text.spelling import nearest

# A type that names no alias, symbol or dialect means the same wherever it stands, so its text can be its key.
_SIMPLE_TYPE = re.compile(
    rf'((?:tensor|memref|vector)<(?:[^<>#!@"/\n]++|<[^<>#!@"/\n]*+>){{1,9}}+>|{BARE_ID}(?![ \t]*+<)){BLANK}'
)
_PLAIN_TENSOR = re.compile(r"(tensor|memref)<((?:(?:[0-9]{1,18}|\?)x)*+)(\w+)>")
_INTEGER_TYPE = re.compile(r"([su]?)i([0-9]{1,30})")
_SIZE = re.compile(r"[0-9]{1,40}|\?")
_TIMES = re.compile("x")
_COMPOSITES = frozenset({"tensor", "memref", "vector", "complex", "tuple"})
_SCALARS: dict[str, Type] = {"index": INDEX, "none": NONE} | {name: types.floating(name) for name in FLOAT_WIDTHS}
_MAX_INTEGER_WIDTH = 2**24 - 1

_OPEN_KINDS = (IntegerType, FloatType, DialectType, UnknownType)
_ELEMENT_KINDS: dict[str, tuple[type[Type], ...]] = {
    "vector": _OPEN_KINDS,
    "tensor": (*_OPEN_KINDS, ComplexType, VectorType),
    "memref": (*_OPEN_KINDS, ComplexType, VectorType, MemRefType),
}
_MAX_SUGGESTION_CANDIDATES = 100


class TypeParser(Scanner):
    def __init__(self, text: str, registry: Registry, aliases: AliasScope) -> None:
        super().__init__(text)
        self.registry = registry
        self.aliases = aliases
        self.alias_weight = 0
        """The length of the text that the aliases read so far stand for."""
        self._simple_types: dict[str, Type] = dict(_SCALARS)

    def attribute(self, type: Type | None = None) -> Attribute:
        raise NotImplementedError

    def extended_type(self) -> Type:
        """An alias or a dialect's type."""
        raise NotImplementedError

    def type(self) -> Type:
        match = _SIMPLE_TYPE.match(self.text, self.pos)
        if match is None:
            return self._any_type()
        spelling = match[1]
        found = self._simple_types.get(spelling) or self._plain_shaped_type(spelling)
        if found is not None:
            self.end, self.pos = match.end(1), match.end()
            return found
        found = self._any_type()
        if self.end == match.end(1):
            self._simple_types[spelling] = found
        return found

    def at_type(self) -> bool:
        if self.peek() in ("(", "!"):
            return not self.at_statement()
        word = self.peek_keyword()
        return word in _COMPOSITES or word in _SCALARS or _INTEGER_TYPE.fullmatch(word) is not None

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
        sizes: list[int] = []
        while match := self.take(_SIZE):
            sizes.append(self._size(match))
            self.times()
        return sizes

    def times(self) -> None:
        """The `x` of a shape, which needs no blank after it."""
        if not self.take(_TIMES):
            self.expected("'x'")

    def alias(self, name: str, start: int) -> Alias | None:
        """Looks up the alias that was just read, and reports it if there is none."""
        self.mark(MarkKind.ALIAS, start, self.end, name)
        found = self.aliases.get(name)
        if found is not None:
            self.alias_weight += found.weight
            return found
        names = islice(self.aliases.names(), _MAX_SUGGESTION_CANDIDATES)
        guess = nearest(name, (each for each in names if each[0] == name[0]))
        self.report(start, self.end, "undefined-alias", f"no alias '{name}' is defined above", suggestion=guess)
        return None

    def _plain_shaped_type(self, spelling: str) -> Type | None:
        """A short cut for the commonest types of large files."""
        match = _PLAIN_TENSOR.fullmatch(spelling)
        element = self._simple_types.get(match[3]) if match else None
        if match is None or element is None or element is NONE:
            return None
        shape = [DYNAMIC if size == "?" else int(size) for size in match[2].split("x")[:-1]]
        found = types.tensor(shape, element) if match[1] == "tensor" else types.memref(shape, element)
        self._simple_types[spelling] = found
        return found

    def _any_type(self) -> Type:
        if self.at_statement():
            self.expected("a type")
        self.descend()
        found: Type
        if self.at("!"):
            found = self.extended_type()
        elif self.at("("):
            inputs = self.bracketed("(", self.type)
            self.expect("->")
            found = types.function(inputs, self.result_types())
        else:
            found = self._builtin_type()
        self.depth -= 1
        return found

    def _builtin_type(self) -> Type:
        start, word = self.pos, self.peek_keyword()
        if word in _SCALARS:
            self.expect(word)
            return _SCALARS[word]
        if match := _INTEGER_TYPE.fullmatch(word):
            self.expect(word)
            if int(match[2]) > _MAX_INTEGER_WIDTH:
                self.fail(f"an integer type has at most {_MAX_INTEGER_WIDTH} bits", start)
            return types.integer(int(match[2]), match[1])
        if word not in _COMPOSITES:
            self.expected("a type")
        self.expect(word)
        if word == "tuple":
            return types.tuple_of(self.bracketed("<", self.type))
        self.expect("<")
        readers = {"tensor": self._tensor, "memref": self._memref, "vector": self._vector, "complex": self._complex}
        found = readers[word]()
        self.expect(">")
        return found

    def _size(self, match: re.Match[str]) -> int:
        size = DYNAMIC if match[0] == "?" else int(match[0])
        if size >= 2**63:
            self.fail("this size does not fit in 64 bits", match.start())
        return size

    def _shape(self) -> list[int] | None:
        if not self.accept("*"):
            return self.dimensions()
        self.times()
        return None

    def _element(self, container: str) -> Type:
        start, element = self.pos, self.type()
        if element is not INDEX and not isinstance(element, _ELEMENT_KINDS[container]):
            self.fail(f"a {container} can't have elements of type {element}", start)
        return element

    def _tensor(self) -> Type:
        shape, element = self._shape(), self._element("tensor")
        if shape is None or not self.accept(","):
            return types.tensor(shape, element)
        start, encoding = self.pos, None if self.at(">") else self.attribute()
        if isinstance(encoding, DialectAttr) and encoding.parameters:
            definition = self.registry.attribute(encoding.name)
            check = definition.hooks.one(ENCODING_CHECK) if definition else None
            if check and (problem := check(encoding, shape, element)):
                self.report(start, self.end, "syntax", problem)
        return types.tensor(shape, element, encoding)

    def _memref(self) -> Type:
        shape, element = self._shape(), self._element("memref")
        layout: Attribute | None = None
        space: Attribute | None = None
        while space is None and self.accept(","):
            start, extra = self.pos, self.attribute()
            if isinstance(extra, AffineMapAttr | StridedAttr):
                rank = extra.value.dims if isinstance(extra, AffineMapAttr) else len(extra.strides)
                if shape is None:
                    self.fail("an unranked memref can't have a layout", start)
                if rank != len(shape):
                    self.fail(f"this layout is for rank {rank}, but the memref has rank {len(shape)}", start)
                layout = extra
            elif isinstance(extra, DialectAttr | UnknownAttr) and self.at(","):
                layout = extra
            else:
                space = extra
        return types.memref(shape, element, layout, space)

    def _vector(self) -> Type:
        shape: list[int] = []
        scalable: list[bool] = []
        while (bracketed := self.accept("[")) or _SIZE.match(self.text, self.pos):
            match = self.take(_SIZE)
            if match is None:
                self.expected("a size")
            shape.append(self._size(match))
            scalable.append(bracketed)
            if shape[-1] <= 0:
                self.fail("the sizes of a vector must be positive numbers", match.start())
            if bracketed:
                self.expect("]")
            self.times()
        return types.vector(shape, self._element("vector"), scalable)

    def _complex(self) -> Type:
        start, element = self.pos, self.type()
        if not isinstance(element, _OPEN_KINDS):
            self.fail(f"a complex number is made of integers or floats, not of {element}", start)
        return types.complex_of(element)
