"""Compiles an op's declarative assembly format to a function that reads it."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from operator import methodcaller
from typing import Any

from mlird.ir.attributes import UNIT, ArrayAttr, DenseArrayAttr
from mlird.ir.definitions import Arity, Group, OpDef, Spelling, per_definition
from mlird.ir.formats import (
    ALL_OPERANDS,
    ALL_REGIONS,
    ALL_RESULTS,
    ALL_SUCCESSORS,
    Clauses,
    Custom,
    Directive,
    Element,
    Literal,
    OptionalGroup,
    Space,
    Variable,
    argument_name,
    flattened,
)
from mlird.ir.types import I32, Type
from mlird.syntax import hooks
from mlird.syntax.novelties import Pace, pace_of
from mlird.syntax.op_parser import OpParser
from mlird.syntax.scanner import Unsupported

Step = Callable[[OpParser], Any]
Bridge = Callable[[Element, Step], Step]

_DICTIONARIES = {
    "attr-dict": OpParser.attr_dict,
    "attr-dict-with-keyword": OpParser.attr_dict_with_keyword,
    "prop-dict": OpParser.prop_dict,
}


class NeedsCpp(Unsupported):
    """The text is right so far, and has come to a part of its format that only the project's C++ can read."""


def syntax_of(definition: OpDef) -> hooks.OpSyntax | None:
    """What reads the op's custom form; None if only its C++ can."""
    return _syntax(definition)[0]


def knows_syntax(definition: OpDef) -> bool:
    """Whether all of its custom form can be read. Of a project's op, `syntax_of` may read only the start."""
    return _syntax(definition)[1]


def bridged_syntax(definition: OpDef, bridge: Bridge) -> hooks.OpSyntax | None:
    """Its format, where `bridge` wraps each step that may raise `Unsupported`."""
    try:
        return _Compiler(definition, bridge).compile(definition.format or ())
    except (Unsupported, ValueError, TypeError, IndexError):
        return None


def default_dialect_of(definition: OpDef) -> str | None:
    """The dialect of names without a prefix in the op's regions: empty for none, None if we can't know."""
    if definition.default_dialect == "" and not definition.bundled and not knows_syntax(definition):
        # Its C++ may put clauses between braces, and a word there need not be the name of an op.
        return None
    return definition.default_dialect


@per_definition
def _syntax(definition: OpDef) -> tuple[hooks.OpSyntax | None, bool]:
    if read := definition.hooks.one(hooks.OP_SYNTAX):
        return read, True
    if definition.format is not None:
        compiler = _Compiler(definition)
        try:
            is_intrinsic = pace_of(definition) is Pace.INTRINSICS
            elements = _with_optional_defaults(definition, definition.format) if is_intrinsic else definition.format
            return compiler.compile(elements), compiler.is_whole
        except (Unsupported, ValueError, TypeError, IndexError):
            # The others come of a format that is half written: llvm-tblgen does not check it.
            return None, False
    choose = definition.hooks.one(hooks.FAMILY_SYNTAX)
    read = choose(definition) if choose and definition.has_custom_syntax else None
    return read, read is not None


def _with_optional_defaults(definition: OpDef, elements: Sequence[Element]) -> Sequence[Element]:
    """Newer versions leave out `word = $attribute` where that has its default."""
    for index in range(len(elements) - 2):
        word, equals, value = clause = elements[index : index + 3]
        field = definition.fields.get(value.name) if isinstance(value, Variable) else None
        if (
            field
            and field.optional
            and isinstance(word, Literal)
            and word.text.isidentifier()
            and equals == Literal("=")
        ):
            rest = _with_optional_defaults(definition, elements[index + 3 :])
            return [*elements[:index], OptionalGroup(tuple(clause), (), value), *rest]
    return elements


class _Compiler:
    def __init__(self, definition: OpDef, bridge: Bridge | None = None) -> None:
        self.definition = definition
        self.bridge = bridge
        self.is_whole = True
        """No step hands over to C++."""
        self.operands = {group.name: group for group in definition.operands}
        self.groups = {group.name: group for group in definition.results} | self.operands
        self.regions = {region.name: region.variadic for region in definition.regions} | {ALL_REGIONS: True}
        self.successors = {each.name: each.variadic for each in definition.successors} | {ALL_SUCCESSORS: True}

    def compile(self, elements: Sequence[Element]) -> hooks.OpSyntax:
        spelled = {
            argument_name(argument)
            for element in flattened(elements)
            if isinstance(element, Directive) and element.name in ("type", "functional-type")
            for argument in element.arguments
        }
        # A result whose type the text may spell is absent, not inferred, if the text leaves it out.
        omissible = [g.name for g in self.definition.results if g.name in spelled and g.arity is not Arity.ONE]
        steps = [self._absent_results(omissible)] if omissible else []
        return self._sequence(elements, before=steps)

    def _absent_results(self, names: list[str]) -> Step:
        absent: dict[str, Sequence[Type]] = dict.fromkeys(names, ())
        return lambda p: p.typed.update(absent)

    def _sequence(self, elements: Sequence[Element], flag: Element | None = None, before: Sequence[Step] = ()) -> Step:
        """`flag` is an element whose presence these elements stand for, if it is a unit attribute."""
        steps = list(before)
        for element in elements:
            if element == flag and self._is_unit(element):
                steps.append(self._set_unit(argument_name(element)))
            elif flag and self._is_valued_field(element):
                # What the group began with has promised a value.
                steps.append(self._bridged(element, self._field(argument_name(element))))
            elif not isinstance(element, Space):
                steps.append(self._bridged(element, self._step(element)))

        def run(p: OpParser) -> None:
            for step in steps:
                step(p)

        return run

    def _bridged(self, element: Element, step: Step) -> Step:
        if self.bridge is None or isinstance(element, (Literal, OptionalGroup, Clauses)):
            return step
        while isinstance(element, Directive) and element.name == "qualified":
            element = element.arguments[0]
        return self.bridge(element, step)

    def _is_unit(self, element: Element) -> bool:
        field = self.definition.fields.get(element.name) if isinstance(element, Variable) else None
        return field is not None and field.spelling is Spelling.UNIT

    def _is_valued_field(self, element: Element) -> bool:
        return isinstance(element, Variable) and element.name in self.definition.fields and not self._is_unit(element)

    def _needs_cpp(self) -> Step:
        if self.definition.bundled and self.bridge is None:
            raise Unsupported
        self.is_whole = False
        return _hand_over

    def _set_unit(self, name: str) -> Step:
        return lambda p: p.attributes.__setitem__(name, UNIT)

    def _step(self, element: Element) -> Step:
        if isinstance(element, Literal):
            return methodcaller("expect", element.text)
        if isinstance(element, OptionalGroup):
            return self._optional(element)
        if isinstance(element, Clauses):
            return self._clauses(element)
        if isinstance(element, Custom):
            return self._custom(element)
        if isinstance(element, Directive):
            if element.name in _DICTIONARIES:
                return _DICTIONARIES[element.name]
            if element.name == "type":
                return self._types(argument_name(element))
            if element.name == "functional-type":
                return self._function_type(*map(argument_name, element.arguments))
            if element.name == "qualified":
                return self._step(element.arguments[0])
            if element.name == "enum":
                return self._bare_enum(argument_name(element))
        return self._variable(argument_name(element))

    def _bare_enum(self, name: str) -> Step:
        """`enum($x)`: the cases alone, whatever brackets the attribute's own format has."""
        field = self.definition.fields.get(name)
        if field is None or field.enum is None:
            return self._needs_cpp()
        enum = field.enum

        def read(p: OpParser) -> None:
            p.set_enum(name, *p.enum(enum))

        return _when(methodcaller("at_enum", enum), read) if field.optional else read

    def _variable(self, name: str) -> Step:
        if name in self.operands or name == ALL_OPERANDS:
            return self._operands(name, self.operands.get(name))
        if name in self.regions:
            return _repeated(methodcaller("region", name), methodcaller("at", "{"), self.regions[name])
        if name in self.successors:
            return _repeated(methodcaller("successor", name), OpParser.at_successor, self.successors[name])
        if name not in self.definition.fields:
            raise Unsupported
        read = self._field(name)
        return _when(methodcaller("at_field", name), read) if self.definition.fields[name].optional else read

    def _field(self, name: str) -> Step:
        field, read = self.definition.fields[name], methodcaller("field", name)
        if field.spelling is Spelling.UNKNOWN:
            return self._needs_cpp()
        if field.constraint.may_parse_itself and not self.definition.bundled:
            return lambda p: read(p) if p.at_attribute() else _hand_over(p)

        def boxed(p: OpParser) -> None:
            if p.peek_keyword() in ("none", "some"):
                raise NeedsCpp
            read(p)
            p.attributes[name] = ArrayAttr((p.attributes[name],))

        return boxed if field.is_boxed else read

    def _operands(self, name: str, group: Group | None) -> Step:
        def one(p: OpParser) -> None:
            p.uses[name] = [p.operand()]

        def many(p: OpParser) -> None:
            p.uses[name] = p.operands()

        def lists(p: OpParser) -> None:
            inner = p.separated(lambda: p.operands("(")) if p.at("(") else []
            p.uses[name] = [use for uses in inner for use in uses]
            p.attributes[sizes] = DenseArrayAttr(I32, [len(uses) for uses in inner])

        if group is None or group.arity is Arity.VARIADIC:
            sizes = (group and group.sizes_attribute) or ""
            return lists if sizes else many
        return one if group.arity is Arity.ONE else _when(OpParser.at_operand, one)

    def _types(self, name: str) -> Step:
        group = self.groups.get(name)
        if group is None and name not in (ALL_OPERANDS, ALL_RESULTS):
            raise Unsupported
        definition = group.constraint.definition if group else None

        def one(p: OpParser) -> None:
            p.typed[name] = [p.stripped_type(definition) if definition else p.type()]

        def optional(p: OpParser) -> None:
            p.typed[name] = [p.stripped_type(definition)] if p.at_type() or (definition and p.at("<")) else []

        def many(p: OpParser) -> None:
            p.typed[name] = p.optional_types()

        def lists(p: OpParser) -> None:
            inner = p.separated(lambda: p.bracketed("(", p.type)) if p.at("(") else []
            p.typed[name] = [each for types in inner for each in types]

        if group is None or group.arity is Arity.VARIADIC:
            return lists if group and group.sizes_attribute else many
        read = one if group.arity is Arity.ONE else optional
        if not group.constraint.may_parse_itself or self.definition.bundled:
            return read
        # To such a class, even `i32` may mean a type of its own.
        return lambda p: read(p) if p.at("!") else _hand_over(p)

    def _function_type(self, inputs: str, results: str) -> Step:
        def read(p: OpParser) -> None:
            signature = p.function_type()
            p.typed[inputs], p.typed[results] = signature.inputs, signature.results

        return read

    def _custom(self, element: Custom) -> Step:
        hook = self.definition.hooks.named(hooks.DIRECTIVE, element.name)
        if hook is None:
            return self._needs_cpp()
        names = [argument_name(argument) for argument in element.arguments]
        return lambda p: hook(p, *names)

    def _optional(self, group: OptionalGroup) -> Step:
        first, *rest = (element for element in group.present if not isinstance(element, Space))
        begin, present = self._bridged(first, self._attempt(first)), self._sequence(rest, group.anchor)
        absent = self._sequence(group.absent, group.anchor)
        return lambda p: absent(p) if begin(p) is False else present(p)

    def _attempt(self, element: Element) -> Step:
        """Reads the first element of an optional group, or returns False."""
        if isinstance(element, Literal):
            return methodcaller("accept", element.text)
        if isinstance(element, Custom):
            return self._custom(element)
        return _when(self._lookahead(element), self._step(element))

    def _lookahead(self, element: Element) -> Step:
        while isinstance(element, Directive) and element.name == "qualified":
            element = element.arguments[0]
        name = argument_name(element)
        if isinstance(element, Directive) and element.name in ("type", "functional-type"):
            return OpParser.at_type
        if name in self.operands and self.operands[name].sizes_attribute:
            return methodcaller("at", "(")
        if name in self.operands or name == ALL_OPERANDS:
            return OpParser.at_operand
        if name in self.regions:
            return methodcaller("at", "{")
        if name in self.successors:
            return OpParser.at_successor
        field = self.definition.fields.get(name)
        if field and field.enum and isinstance(element, Directive) and element.name == "enum":
            return methodcaller("at_enum", field.enum)
        if field:
            return methodcaller("at_field", name)
        raise Unsupported

    def _clauses(self, element: Clauses) -> Step:
        clauses: dict[str, Step] = {}
        for clause in element.clauses:
            keyword, *rest = (part for part in clause if not isinstance(part, Space))
            clauses[argument_name(keyword)] = self._sequence(rest, rest[0] if len(rest) == 1 else None)

        def read(p: OpParser) -> None:
            seen: set[str] = set()
            while keyword := p.peek_keyword() if p.peek_keyword() in clauses else next(filter(p.at, clauses), ""):
                if keyword in seen:
                    p.fail(f"'{keyword}' may be given only once")
                seen.add(keyword)
                p.expect(keyword)
                clauses[keyword](p)

        return read


def _hand_over(_: OpParser) -> None:
    raise NeedsCpp


def _when(is_next: Step, read: Step) -> Step:
    """Reads something optional, and tells whether it was there."""

    def attempt(p: OpParser) -> bool:
        if not is_next(p):
            return False
        read(p)
        return True

    return attempt


def _repeated(read: Step, is_next: Step, variadic: bool) -> Step:
    return _when(is_next, lambda p: p.separated(lambda: read(p))) if variadic else read
