"""The spirv dialect's types, in the one spelling that MLIR prints, and what rules need to know about them."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from mlird.dialects.hooks import Hooks
from mlird.dialects.shared.types import is_a
from mlird.ir.definitions import EnumDef
from mlird.ir.form import Unknown
from mlird.ir.types import (
    DYNAMIC,
    DialectType,
    FloatType,
    IntegerType,
    ShapedType,
    Type,
    UnknownType,
    VectorType,
    dialect_type,
    element_of,
    shape_text,
)
from mlird.syntax.dialect_parser import DialectParser
from mlird.syntax.scanner import Unsupported
from mlird.text.regex import regex

hooks = Hooks()

_IMAGE_PARTS = {
    "dim": "dim", "depth": "image_depth_info", "arrayed": "image_arrayed_info", "sampling": "image_sampling_info",
    "sampler": "image_sampler_use_info", "format": "image_format",
}  # fmt: skip
_SELF_REFERENCE = regex(r"!spirv\.struct<[\w$.]+>")
_INTEGER_WIDTHS = (1, 8, 16, 32, 64)


def pointer(pointee: Type, storage: str) -> DialectType:
    return _make("ptr", f"{pointee.text}, {storage}", pointeeType=pointee, storage=storage)


def part(subject: Type, name: str) -> Any:
    """A part of one of the dialect's types, by the name that its reader below gives it."""
    if not isinstance(subject, DialectType) or not subject.parameters or name not in subject.parameters:
        raise Unknown
    return subject.parameters[name]


def inner(subject: Type, name: str) -> Type:
    """A part that is a type."""
    found: Type = part(subject, name)
    if isinstance(found, UnknownType):
        raise Unknown
    return found


def is_recursive(subject: Type) -> bool:
    """A part of a recursive struct is spelled differently once it stands alone."""
    return not subject.exact and _SELF_REFERENCE.search(subject.text) is not None


def component(subject: Type) -> Type:
    """The element of a vector or of a cooperative matrix; any other type itself."""
    if is_a(subject, "spirv.coopmatrix"):
        return inner(subject, "elementType")
    return subject.element if isinstance(subject, VectorType) else subject


def is_composite(subject: Type) -> bool:
    composites = (
        "spirv.array",
        "spirv.rtarray",
        "spirv.struct",
        "spirv.matrix",
        "spirv.coopmatrix",
        "spirv.arm.tensor",
    )
    return is_a(subject, *composites) or (isinstance(subject, VectorType) and len(subject.shape) == 1)


def length(composite: Type) -> int | None:
    """How many members it has; None if it has no plain count of them."""
    if isinstance(composite, ShapedType):
        return composite.element_count
    if is_a(composite, "spirv.struct"):
        return len(part(composite, "members"))
    return int(part(composite, "length")) if is_a(composite, "spirv.array", "spirv.matrix") else None


def member(composite: Type, index: int) -> Type:
    if isinstance(composite, ShapedType):
        return composite.element
    if is_a(composite, "spirv.struct"):
        found: Type = part(composite, "members")[index]
        return found
    return inner(composite, "column" if is_a(composite, "spirv.matrix") else "elementType")


def member_at(composite: Type, position: Sequence[int]) -> Type | str:
    """The type at a position in nested composites, or else a rule's message."""
    for index in position:
        if not is_composite(composite):
            return f"expects a composite to index with {index}, but found {composite}"
        count = length(composite)
        if count is not None and not 0 <= index < count:
            return f"expects an index below {count} into {composite}, but found {index}"
        composite = member(composite, index)
    return composite


def enum_of(p: DialectParser, attribute: str) -> EnumDef:
    """The enum that `#spirv.attribute` holds."""
    definition = p.registry.attribute(f"spirv.{attribute}")
    if definition is None or not definition.parameters or definition.parameters[0].enum is None:
        raise Unsupported
    return definition.parameters[0].enum


def read_case(p: DialectParser, attribute: str) -> str:
    return p.case(enum_of(p, attribute))


def _make(mnemonic: str, body: str, canonical: bool = True, **parts: Any) -> DialectType:
    nested = [each for each in (*parts.values(), *parts.get("members", ())) if isinstance(each, Type)]
    return dialect_type(f"spirv.{mnemonic}", f"<{body}>", parts, canonical and all(each.exact for each in nested))


def _in_brackets(mnemonic: str) -> Callable[[Callable[[DialectParser], Type]], None]:
    def register(read_body: Callable[[DialectParser], Type]) -> None:
        @hooks.type_syntax(f"spirv.{mnemonic}", unlisted=True)
        def read(p: DialectParser) -> Type:
            p.expect("<")
            found = read_body(p)
            p.expect(">")
            return found

    return register


def _read_element(p: DialectParser) -> Type:
    start, found = p.pos, p.type()
    if isinstance(found, VectorType):
        fits = len(found.shape) == 1 and found.shape[0] <= 4
        wanted = "a vector of at most 4 elements"
    elif isinstance(found, IntegerType):
        fits, wanted = found.width in _INTEGER_WIDTHS, "an integer of 1, 8, 16, 32 or 64 bits"
    else:
        is_own = isinstance(found, DialectType) and found.name.startswith("spirv.")
        fits, wanted = is_own or isinstance(found, FloatType | UnknownType), "a number, a vector or a spirv type"
    if not fits:
        p.fail(f"expected {wanted} inside a spirv type, but found {found}", start)
    return found


def _read_sizes(p: DialectParser, count: int, example: str) -> list[int]:
    start, sizes = p.pos, p.dimensions()
    if len(sizes) != count or DYNAMIC in sizes:
        p.fail(f"expected {'a fixed size' if count == 1 else 'two fixed sizes'} here, as in '{example}'", start)
    return sizes


def _read_stride(p: DialectParser) -> str:
    if not p.accept(","):
        return ""
    p.expect("stride")
    p.expect("=")
    start, stride = p.pos, p.integer()
    if stride <= 0:
        p.fail(f"expected a stride above 0, but found {stride}", start)
    return f", stride={stride}"


@_in_brackets("ptr")
def _read_pointer(p: DialectParser) -> Type:
    """`type, StorageClass`"""
    pointee = _read_element(p)
    p.expect(",")
    return pointer(pointee, read_case(p, "storage_class"))


@_in_brackets("array")
def _read_array(p: DialectParser) -> Type:
    """`length x type, stride=4`"""
    start, [count] = p.pos, _read_sizes(p, 1, "4 x f32")
    if not count:
        p.fail("expected a length above 0, but found 0", start)
    element = _read_element(p)
    return _make("array", f"{count} x {element.text}{_read_stride(p)}", length=count, elementType=element)


@_in_brackets("rtarray")
def _read_runtime_array(p: DialectParser) -> Type:
    """`type, stride=4`"""
    element = _read_element(p)
    return _make("rtarray", element.text + _read_stride(p), elementType=element)


@_in_brackets("matrix")
def _read_matrix(p: DialectParser) -> Type:
    """`columns x vector`"""
    start, [count] = p.pos, _read_sizes(p, 1, "3 x vector<3xf32>")
    if not 2 <= count <= 4:
        p.fail(f"expected 2 to 4 columns, but found {count}", start)
    start, column = p.pos, _read_element(p)
    floats = isinstance(column, VectorType) and isinstance(column.element, FloatType | UnknownType)
    if not floats and not isinstance(column, UnknownType):
        p.fail(f"expected a vector of floats as the column of a matrix, but found {column}", start)
    return _make("matrix", f"{count} x {column.text}", length=count, column=column, elementType=element_of(column))


@_in_brackets("coopmatrix")
def _read_cooperative_matrix(p: DialectParser) -> Type:
    """`rows x columns x type, Scope, Use`"""
    (rows, columns), element = _read_sizes(p, 2, "8x16xf32"), _read_element(p)
    p.expect(",")
    scope = read_case(p, "scope")
    p.expect(",")
    use = read_case(p, "coop_matrix_use_khr")
    body = f"{rows}x{columns}x{element.text}, {scope}, {use}"
    return _make("coopmatrix", body, shape=(rows, columns), elementType=element, scope=scope, use=use)


@_in_brackets("image")
def _read_image(p: DialectParser) -> Type:
    """`type, Dim, Depth, Arrayed, Sampling, SamplerUse, Format`"""
    element = _read_element(p)
    cases: dict[str, Any] = {}
    for name, attribute in _IMAGE_PARTS.items():
        p.expect(",")
        cases[name] = read_case(p, attribute)
    return _make("image", ", ".join([element.text, *cases.values()]), elementType=element, **cases)


@_in_brackets("sampled_image")
def _read_sampled_image(p: DialectParser) -> Type:
    start, image = p.pos, p.type()
    if not isinstance(image, UnknownType):
        if not is_a(image, "spirv.image"):
            p.fail(f"expected a !spirv.image, but found {image}", start)
        if part(image, "dim") in ("SubpassData", "Buffer"):
            p.fail(f"expected an image that can be sampled, but found one of '{part(image, 'dim')}'", start)
    return _make("sampled_image", image.text, imageType=image)


@_in_brackets("arm.tensor")
def _read_tensor(p: DialectParser) -> Type:
    """`sizes x type` or `* x type`"""
    start, shape = p.pos, None
    if p.accept("*"):
        p.times()
    else:
        shape = tuple(p.dimensions())
        if not shape or 0 in shape or 0 < shape.count(DYNAMIC) < len(shape):
            p.fail("expected sizes that are all above 0 or all '?', as in '2x3xf32'", start)
    element = _read_element(p)
    return _make("arm.tensor", shape_text(shape) + element.text, shape=shape, elementType=element)


def _read_decoration(p: DialectParser) -> str:
    name = read_case(p, "decoration")
    return f"{name}={p.attribute().short_text}" if p.accept("=") else name


@_in_brackets("struct")
def _read_struct(p: DialectParser) -> Type:
    """`name, (type [offset, Decoration=value], ...), Decoration`, or `name` inside the struct of that name."""
    name = None if p.at("(") else p.optional_keyword() or p.expected("'(' or the name of the struct")
    if name and p.at(">"):
        return dialect_type("spirv.struct", f"<{name}>")
    if name:
        p.expect(",")
    members: list[Type] = []
    offsets: list[int] = []
    canonical = True

    def decorations(present: bool) -> list[str]:
        nonlocal canonical
        found = p.separated(lambda: _read_decoration(p)) if present else []
        # MLIR sorts them, and a value has several spellings.
        canonical = canonical and len(found) < 2 and "=" not in "".join(found)
        return found

    def read_member() -> str:
        start, notes = p.pos, list[str]()
        members.append(p.type())
        if p.accept("["):
            if (offset := p.optional_integer()) is not None:
                offsets.append(offset)
                notes.append(str(offset))
            if not p.at("]") and notes:
                p.expect(",")
            notes += decorations(not p.at("]") or p.text[p.end - 1] == ",")
            p.expect("]")
        if offsets and len(offsets) != len(members):
            p.fail("expected an offset on every member of the struct or on none", start)
        return members[-1].text + (f" [{', '.join(notes)}]" if notes else "")

    listed = f"({', '.join(p.bracketed('(', read_member))})"
    body = ", ".join([*([name] if name else []), listed, *decorations(p.accept(","))])
    return _make("struct", body, canonical, members=tuple(members))
