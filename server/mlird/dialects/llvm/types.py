"""The llvm dialect's types, in the one spelling that MLIR prints, and what rules need to know about them."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from mlird.dialects.hooks import Hooks
from mlird.dialects.shared.types import is_a
from mlird.ir.attributes import quoted
from mlird.ir.form import MarkKind, Unknown
from mlird.ir.types import DialectType, FloatType, IntegerType, Type, UnknownType, VectorType, dialect_type
from mlird.skeleton.patterns import STRING
from mlird.syntax.dialect_parser import DialectParser
from mlird.syntax.old_forms import judge_old_text
from mlird.text.regex import regex

hooks = Hooks()

_PREFIX = "!llvm."

FLOATS = frozenset({"bf16", "f16", "f32", "f64", "f80", "f128", "!llvm.ppc_fp128"})

_PLAIN = {
    word: dialect_type(f"llvm.{word}", "", {}, exact=True)
    for word in ("void", "token", "label", "metadata", "ppc_fp128", "x86_amx")
}
VOID = _PLAIN["void"]

_LENGTH = regex(r"-?(?:0x[0-9a-fA-F]{1,16}|[0-9]{1,20})")
_SELF_REFERENCE = regex(f"struct<{STRING}>")
_NO_MEMBER = ("llvm.void", "llvm.label", "llvm.metadata", "llvm.func", "llvm.token")


def pointer(space: int = 0) -> DialectType:
    return dialect_type("llvm.ptr", f"<{space}>" if space else "", {"addressSpace": space}, exact=True)


def array(length: int, element: Type) -> DialectType:
    parameters = {"numElements": length, "elementType": element}
    return dialect_type("llvm.array", f"<{length} x {_nested(element)}>", parameters, element.exact)


def struct(members: Sequence[Type], name: str | None = None, packed: bool = False) -> DialectType:
    head = ("" if name is None else f"{quoted(name)}, ") + "packed " * packed
    body = f"<{head}({', '.join(map(_nested, members))})>"
    parameters = {"name": name, "body": tuple(members)}
    return dialect_type("llvm.struct", body, parameters, all(each.exact for each in members))


def function(result: Type, inputs: Sequence[Type], variadic: bool) -> DialectType:
    body = f"<{_nested(result)} ({', '.join([*map(_nested, inputs), *['...'] * variadic])})>"
    parameters = {"returnType": result, "params": tuple(inputs), "varArg": variadic}
    return dialect_type("llvm.func", body, parameters, all(each.exact for each in (result, *inputs)))


def is_foreign(subject: Type) -> bool:
    """Whether it is not known or belongs to another dialect, which may have made it compatible with this one."""
    return isinstance(subject, UnknownType) or (isinstance(subject, DialectType) and subject.name[:5] != "llvm.")


def is_incompatible(subject: Type) -> bool:
    """Whether LLVM IR certainly has no such type. Only the outermost type counts."""
    if isinstance(subject, VectorType):
        return len(subject.shape) != 1 or is_incompatible(subject.element)
    if isinstance(subject, IntegerType):
        return bool(subject.signedness)
    if isinstance(subject, FloatType):
        return subject.text not in FLOATS
    return not isinstance(subject, DialectType | UnknownType)


def incompatible_part(subject: Type) -> Type | None:
    """The type itself, or a member at any depth, if LLVM IR certainly has no such type."""
    if not isinstance(subject, DialectType):
        return subject if is_incompatible(subject) else None
    if subject.name not in ("llvm.struct", "llvm.array") or not subject.parameters:
        return None
    parts = members(subject) if subject.name == "llvm.struct" else array_parts(subject)[1:]
    return next(filter(None, map(incompatible_part, parts)), None)


def address_space(subject: Type) -> int:
    if not isinstance(subject, DialectType) or subject.name != "llvm.ptr" or subject.parameters is None:
        raise Unknown
    return int(subject.parameters.get("addressSpace", 0))


def array_parts(subject: Type) -> tuple[int, Type]:
    if not isinstance(subject, DialectType) or subject.name != "llvm.array" or not subject.parameters:
        raise Unknown
    return subject.parameters["numElements"], subject.parameters["elementType"]


def members(subject: Type) -> Sequence[Type]:
    """Those of a struct."""
    if not isinstance(subject, DialectType) or subject.name != "llvm.struct" or not subject.parameters:
        raise Unknown
    found: Sequence[Type] = subject.parameters["body"]
    return found


def function_parts(subject: Type) -> tuple[Sequence[Type], Sequence[Type], bool]:
    """The inputs, the results, and whether it is variadic."""
    if not isinstance(subject, DialectType) or subject.name != "llvm.func" or not subject.parameters:
        raise Unknown
    result = subject.parameters["returnType"]
    return subject.parameters["params"], [] if is_a(result, "llvm.void") else [result], subject.parameters["varArg"]


def member_at(container: Type, position: Sequence[int]) -> Type | str:
    """The type at a position in nested structs and arrays, or else a rule's message."""
    for index in position:
        if is_a(container, "llvm.array"):
            length, element = array_parts(container)
        elif is_a(container, "llvm.struct"):
            length = len(members(container))
            element = members(container)[index] if 0 <= index < length else container
        else:
            return f"expects a struct or an array to index with {index}, but found {container}"
        if not 0 <= index < length:
            return f"expects a position below {length} in {container}, but found {index}"
        container = element
    # A part of a recursive struct is spelled differently once it stands alone.
    if not container.exact and _SELF_REFERENCE.search(container.text):
        raise Unknown
    return container


def _nested(inner: Type) -> str:
    return inner.text.removeprefix("!llvm.")


def _read_nested(p: DialectParser, role: str = "", forbidden: Sequence[str] = ()) -> Type:
    """Any type, or one of this dialect without its prefix."""
    start, word = p.pos, p.peek_keyword()
    if word in _READERS:
        p.expect(word)
        p.descend()
        found = _READERS[word](p)
        p.depth -= 1
    else:
        found = p.type()
    if isinstance(found, DialectType) and found.name in forbidden:
        p.fail(f"{found} can't be {role}", start)
    return found


def _read_pointer(p: DialectParser) -> Type:
    # Within another type of the dialect, a pointer lacks its prefix.
    start = p.end - len("ptr")
    if p.at("<") and (old := judge_old_text(p.registry, "!llvm.ptr", _PREFIX + p.text[start : start + 500], 0)):
        end, short = start + old[0] - len(_PREFIX), (old[1].suggestion or "").removeprefix(_PREFIX)
        p.mark(MarkKind.FAULT, start, end, replace(old[1], suggestion=short))
        p.advance(end)
        return _DEFAULT_POINTER
    if not p.accept("<"):
        return _DEFAULT_POINTER
    space = p.optional_integer()
    if space is None and not p.at(">"):
        p.expected("the number of an address space (a pointer has no element type)")
    p.expect(">")
    return pointer(space or 0)


def _read_array(p: DialectParser) -> Type:
    """`<length x type>`"""
    p.expect("<")
    length = p.take(_LENGTH) or p.expected("the length of the array")
    p.expect("x")
    element = _read_nested(p, "the element of an array", _NO_MEMBER)
    p.expect(">")
    return array(int(length[0], 16 if "x" in length[0] else 10) % 2**64, element)


def _read_struct(p: DialectParser) -> Type:
    """`<"name", packed (types)>`, `<"name", opaque>`, or `<"name">` inside the struct of that name."""
    p.expect("<")
    name = p.string() if p.at('"') else None
    if name is not None:
        if p.accept(">"):
            return dialect_type("llvm.struct", f"<{quoted(name)}>")
        p.expect(",")
        if p.accept("opaque"):
            p.expect(">")
            return dialect_type("llvm.struct", f"<{quoted(name)}, opaque>", {"name": name, "body": ()}, exact=True)
    packed = p.accept("packed")
    body = p.bracketed("(", lambda: _read_nested(p, "a member of a struct", _NO_MEMBER))
    p.expect(">")
    return struct(body, name, packed)


def _read_function(p: DialectParser) -> Type:
    """`<result (types, ...)>`"""
    p.expect("<")
    result = _read_nested(p, "the result of a function", ("llvm.func", "llvm.metadata", "llvm.label"))

    def parameter() -> Type | None:
        if not p.accept("..."):
            return _read_nested(p, "a parameter of a function", ("llvm.void", "llvm.func"))
        if not p.at(")"):
            p.expected("')'")
        return None

    inputs = p.bracketed("(", parameter)
    p.expect(">")
    return function(result, [each for each in inputs if each is not None], None in inputs)


def _read_target(p: DialectParser) -> Type:
    """`<"name", types, integers>`"""
    p.expect("<")
    name = p.string()
    types: list[Type] = []
    numbers: list[int] = []
    while p.accept(","):
        if numbers or p.peek().isdigit() or p.at("-"):
            numbers.append(p.integer() % 2**32)
        else:
            types.append(_read_nested(p))
    p.expect(">")
    body = f"<{', '.join([quoted(name), *map(str, [*types, *numbers])])}>"
    parameters = {"extTypeName": name, "typeParams": types, "intParams": numbers}
    return dialect_type("llvm.target", body, parameters, all(each.exact for each in types))


def _read_plain(found: Type, p: DialectParser) -> Type:
    return found


_DEFAULT_POINTER = pointer()
_READERS: dict[str, Callable[[DialectParser], Type]] = {
    "ptr": _read_pointer,
    "array": _read_array,
    "struct": _read_struct,
    "func": _read_function,
    "target": _read_target,
    **{word: partial(_read_plain, found) for word, found in _PLAIN.items()},
}
for _word, _reader in _READERS.items():
    hooks.type_syntax(f"llvm.{_word}", unlisted=_word in _PLAIN)(_reader)
