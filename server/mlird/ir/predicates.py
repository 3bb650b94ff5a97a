"""Compiles predicate trees to functions of one subject: a type, an attribute or a form.

A tree is JSON: a number, a boolean, None for what can't be known, or a list that starts with the name of an operation.
docs/catalog.md lists those. The logic has three values, and None passes through all but a decided `and` or `or`.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any, TypeAlias

from mlird.ir import types
from mlird.ir.attributes import Attribute, DenseArrayAttr, DialectAttr, UnknownAttr
from mlird.ir.definitions import Arity
from mlird.ir.form import Form, Unknown
from mlird.ir.functions import FUNCTIONS, QUALITIES, items
from mlird.ir.kinds import KINDS, BuiltinKind
from mlird.ir.registry import Registry
from mlird.ir.types import DialectType, IntegerType, ShapedType, Type, UnknownType

Tree: TypeAlias = Any
_Compiled: TypeAlias = Callable[[Any], Any]

_UNKNOWN = (UnknownType, UnknownAttr, type(None))
# Types are interned weakly, so remembering every one would keep those of closed files alive.
_REMEMBERED = 256


class Compiler:
    """The registry says which interfaces the types and attributes of dialects implement."""

    def __init__(self, registry: Registry) -> None:
        self._registry = registry

    def constraint(self, tree: Tree) -> Callable[[Any], bool | None]:
        test = self.predicate(tree)
        match tree:
            case ["and", ["is", "DenseArrayAttr"], ["of", ["element", ["self"]], ["is_type", text]]]:
                # Every slice has three of these, each of them new.
                wanted = _scalar(text)
                return lambda subject: (
                    (isinstance(subject, DenseArrayAttr) and subject.element is wanted) or test(subject)
                )
        of_type = lru_cache(_REMEMBERED)(test)
        return lambda subject: of_type(subject) if isinstance(subject, Type) else test(subject)

    def predicate(self, tree: Tree) -> Callable[[Any], bool | None]:
        compiled = self._compile(tree)
        return lambda subject: verdict if isinstance(verdict := compiled(subject), bool) else None

    def derivation(self, tree: Tree) -> Callable[[Type], Sequence[Type] | None]:
        compiled = self._compile(tree)

        @lru_cache(_REMEMBERED)
        def derive(source: Type) -> Sequence[Type] | None:
            found = compiled(source)
            if isinstance(found, Type):
                return (found,)
            return found if isinstance(found, tuple) and all(isinstance(each, Type) for each in found) else None

        return derive

    def constant_type(self, tree: Tree) -> Type | None:
        found = self._compile(tree)(None)
        return found if isinstance(found, Type) else None

    def _compile(self, tree: Tree) -> _Compiled:
        match tree:
            case None | int():
                return _constant(tree)
            case ["self"]:
                return lambda subject: subject
            case ["text", text]:
                return _constant(text)
            case ["type", text]:
                return _constant(_scalar(text))
            case ["dialect_type", name, exact]:
                return _constant(types.dialect_type(name, "", {}, exact=True) if exact else types.dialect_type(name))
            case ["called", _, inner]:
                return self._compile(inner)
            case ["and" | "or" as head, *children]:
                return _junction([self._compile(child) for child in children], decisive=head == "or")
            case ["not", inner]:
                test = self._compile(inner)
                return lambda subject: not verdict if isinstance(verdict := test(subject), bool) else None
            case ["if", *parts]:
                return _choice(*map(self._compile, parts))
            case ["of", step, inner]:
                reach, test = self._compile(step), self._compile(inner)
                return lambda subject: None if (part := reach(subject)) is None else test(part)
            case ["all", inner]:
                return _every(self._compile(inner))
            case ["named" | "present" | "operand" | "result" | "count" as head, key]:
                return lambda form: _of_form(form, head, key) if isinstance(form, Form) else None
            case ["element_or_self" | "booleans_like" as head, inner]:
                reach = self._compile(inner)
                return lambda subject: self._elementwise(reach(subject), head == "booleans_like")
            case [name, *arguments] if name in FUNCTIONS:
                return _application(FUNCTIONS[name], [self._compile(each) for each in arguments])
        test = self._atom(tree)
        # Those that ask what a thing is make no sense for a list or a number.
        subjects = object if tree[0] in ("has", "among", "compare", "within_bits") else (Type, Attribute)
        return lambda subject: (
            test(subject) if isinstance(subject, subjects) and not isinstance(subject, _UNKNOWN) else None
        )

    def _atom(self, tree: Tree) -> _Compiled:
        match tree:
            case ["is", name]:
                kind = KINDS[name]
                return lambda subject: self._is_of_kind(subject, kind)
            case ["is_type", text]:
                wanted = _scalar(text)
                return lambda subject: subject is wanted
            case ["is_integer", signedness, width]:
                return lambda subject: (
                    isinstance(subject, IntegerType)
                    and signedness in (None, subject.signedness)
                    and width in (None, subject.width)
                )
            case ["is_dialect", name]:
                return lambda subject: self._is_named(subject, name)
            case ["in_dialect", name]:
                prefix = name[1:] and f"{name[1:]}."
                return lambda subject: isinstance(subject, DialectType) and subject.name.startswith(prefix)
            case ["implements", interface, True]:
                return lambda subject: self._implements(subject, interface)
            case ["implements", interface, False]:
                # C++ may attach this one to any type or attribute, so the lack of a declaration proves nothing.
                return lambda subject: self._implements(subject, interface) or None
            case ["has", quality]:
                return QUALITIES[quality]
            case ["among", *options]:
                return self._compile(["or", *(["==", ["self"], option] for option in options)])
            case ["compare", operator, bound]:
                return self._compile([operator, ["self"], bound])
            case ["within_bits", mask]:
                return lambda subject: not subject & ~mask if isinstance(subject, int) else None
        return _constant(None)

    def _is_of_kind(self, subject: Any, kind: BuiltinKind) -> bool | None:
        if isinstance(subject, kind.classes):
            return kind.refinement is None or kind.refinement(subject)
        if isinstance(subject, DialectAttr) and kind.interface == "TypedAttr" and subject.type is not None:
            return True
        return self._implements(subject, kind.interface) if kind.interface else False

    def _is_named(self, subject: Any, name: str) -> bool | None:
        if not isinstance(subject, (DialectType, DialectAttr)):
            return False
        if subject.name == name[1:]:
            return True
        # A dialect's own parser may take other spellings than the mnemonics that it declares.
        dialect = name[1:].partition(".")[0]
        if subject.name.partition(".")[0] != dialect or dialect in _SPELLED_ONE_WAY:
            return False
        # A name that a project's dialect lacks may have become the subject's.
        find = self._registry.type if name[0] == "!" else self._registry.attribute
        return None if self._traits(subject) is None or find(name[1:]) is None else False

    def _implements(self, subject: Any, interface: str) -> bool | None:
        """Whether a dialect's definition declares it."""
        if not isinstance(subject, (DialectType, DialectAttr)):
            return False
        traits = self._traits(subject)
        return None if traits is None else interface in traits

    def _traits(self, subject: DialectType | DialectAttr) -> frozenset[str] | None:
        find = self._registry.type if isinstance(subject, DialectType) else self._registry.attribute
        definition = find(subject.name)
        return None if definition is None else definition.traits

    def _elementwise(self, subject: Any, booleans: bool) -> Type | None:
        """The element type of a shaped type or a scalar itself; or with `booleans`, the same shape of `i1`."""
        subject = FUNCTIONS["type_of"](subject)
        if isinstance(subject, ShapedType):
            return subject.with_element(types.I1) if booleans else subject.element
        if not isinstance(subject, Type) or isinstance(subject, UnknownType):
            return None
        if self._implements(subject, "ShapedType") is not False:
            return None
        return types.I1 if booleans else subject


_SPELLED_ONE_WAY = frozenset({"gpu", "llvm", "spirv"})
"""Dialects with types that have no record, which `is_dialect` may name all the same."""


def _constant(value: Any) -> _Compiled:
    return lambda _: value


def _scalar(text: str) -> Type:
    if text in types.FLOAT_WIDTHS:
        return types.floating(text)
    if text in ("index", "none"):
        return types.INDEX if text == "index" else types.NONE
    signedness, _, width = text.partition("i")
    return types.integer(int(width), signedness)


def _junction(tests: Sequence[_Compiled], decisive: bool) -> _Compiled:
    def run(subject: Any) -> bool | None:
        answer: bool | None = not decisive
        for test in tests:
            verdict = test(subject)
            if verdict is decisive:
                return bool(verdict)
            if verdict is not answer:
                answer = None
        return answer

    return run


def _choice(test: _Compiled, then: _Compiled, otherwise: _Compiled) -> _Compiled:
    return lambda subject: None if (yes := test(subject)) is None else (then if yes else otherwise)(subject)


def _every(test: _Compiled) -> _Compiled:
    def run(subject: Any) -> bool | None:
        listed = items(subject)
        if listed is None:
            return None
        verdicts = {test(each) for each in listed}
        return False if False in verdicts else None if None in verdicts else True

    return run


def _application(function: Callable[..., Any], arguments: Sequence[_Compiled]) -> _Compiled:
    def run(subject: Any) -> Any:
        values = [argument(subject) for argument in arguments]
        return None if None in values else function(*values)

    return run


def _of_form(form: Form, question: str, key: Any) -> Any:
    if question == "count":
        return len(form.operand_types if key == "operands" else form.result_types)
    if question in ("operand", "result"):
        listed = form.operand_types if question == "operand" else form.result_types
        return listed[key] if key < len(listed) else None
    if form.definition is None or key in form.definition.fields:
        return form.attributes.get(key) if question == "named" else None
    try:
        is_result, start, end = form.span(key)
    except (Unknown, KeyError):
        return None
    group = next(
        each for each in (form.definition.results if is_result else form.definition.operands) if each.name == key
    )
    found = (form.result_types if is_result else form.operand_types)[start:end]
    if group.arity is Arity.VARIADIC:
        return tuple(found) if question == "named" else None
    return bool(found) if question == "present" else found[0] if found else None
