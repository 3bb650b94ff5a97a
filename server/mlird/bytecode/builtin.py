"""How the builtin dialect encodes its attributes and types."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Final

from mlird.bytecode import affine, elements
from mlird.bytecode.cursor import Foreign
from mlird.bytecode.entries import Encodings, Entry, Reader
from mlird.ir.attributes import name_text, quoted

_WIDEST_INTEGER: Final = (1 << 24) - 1
_HIGHEST_RANK: Final = 16


def _joined(entries: Iterable[Entry]) -> str:
    return ", ".join(each.text for each in entries)


def _array(r: Reader) -> Entry:
    return Entry(f"[{_joined(r.listed(r.attribute))}]", "Array")


def _dictionary(r: Reader) -> Entry:
    def entry() -> str:
        name, value = name_text(r.attribute_of("String").bare), r.attribute()
        return name if value.kind == "Unit" else f"{name} = {value.text}"

    body = ", ".join(r.listed(entry))
    return Entry(f"{{{body}}}", "Dictionary", body)


def _string(r: Reader, is_typed: bool = False) -> Entry:
    value = r.string()
    return Entry(quoted(value) + (f" : {r.type().text}" if is_typed else ""), "String", value)


def _symbol(r: Reader, is_nested: bool = False) -> Entry:
    path = [f"@{name_text(r.attribute_of('String').bare)}"]
    path += r.listed(lambda: r.attribute_of("SymbolRef").text) if is_nested else []
    return Entry("::".join(path), "SymbolRef")


def _number(r: Reader, kind: str) -> Entry:
    scalar = r.type().text
    width = elements.width_of(scalar)
    if width is None or width > _WIDEST_INTEGER:
        raise Foreign(f"it has a number of the type {scalar[:40]}")
    if width > 64:
        words = b"".join((word % (1 << 64)).to_bytes(8, "little") for word in r.numbers())
        bits = int.from_bytes(words, "little")
        r.entries.budget.reserve(width // 4)
    else:
        bits = r.byte() if width <= 8 else r.signed()
    text = elements.scalar_text(bits, scalar)
    return Entry(text if scalar == "i1" else f"{text} : {scalar}", kind, text)


def _place(r: Reader, is_range: bool = False) -> Entry:
    name = quoted(r.attribute_of("String").bare)
    numbers = r.listed(r.number) if is_range else [r.number(), r.number()]
    forms = ("{}:0:0", "{}:{}", "{}:{}:{}", "{}:{}:{} to :{}", "{}:{}:{} to {}:{}")
    return r.entries.location(r.pick(forms, "form of a range", len(numbers)).format(name, *numbers))


def _fused(r: Reader, has_metadata: bool = False) -> Entry:
    parts = ", ".join(r.listed(r.location))
    return r.entries.location(f"fused{f'<{r.attribute().text}>' if has_metadata else ''}[{parts}]")


def _named(r: Reader) -> Entry:
    name, inner = quoted(r.attribute_of("String").bare), r.location()
    return r.entries.location(name if inner == "unknown" else f"{name}({inner})")


def _resource(r: Reader) -> Entry:
    subject, key = r.type(), r.pick(r.entries.file.handles, "resource")
    return Entry(f"dense_resource<{name_text(key)}> : {subject.text}", "Elements")


def _dense_array(r: Reader) -> Entry:
    scalar, count, raw = r.type().text, r.number(), r.blob()
    size = -(-(elements.width_of(scalar) or 0) // 8)
    if not size or len(raw) != size * count:
        raise r.fault("an array's size does not fit its bytes")
    r.entries.budget.reserve(len(raw))
    values = ", ".join(elements.scalars(raw, scalar, size))
    return Entry(f"array<{scalar}{values and ': '}{values}>", "DenseArray")


def _dense_strings(r: Reader) -> Entry:
    subject, is_splat = r.type(), r.number()
    shape = subject.shape or ()
    if len(shape) > _HIGHEST_RANK and not is_splat:
        raise Foreign("it has strings in a tensor of a very high rank")
    values = [quoted(r.string()) for _ in range(1 if is_splat else r.bounded(elements.count_of(shape)))]
    literal = elements.nested(values, () if is_splat else shape) if values else ""
    return Entry(f"dense<{literal}> : {subject.text}", "Elements", literal, shape)


def _sparse(r: Reader) -> Entry:
    subject, indices, values = r.type(), r.attribute_of("Elements"), r.attribute_of("Elements")
    if indices.shape is None or values.shape is None or indices.bare.startswith('"'):
        raise Foreign("it has a large sparse literal")
    return Entry(f"sparse<{indices.bare and f'{indices.bare}, {values.bare}'}> : {subject.text}", "Elements")


def _distinct(r: Reader) -> Entry:
    number, inner = r.position, r.attribute()
    return Entry(f"distinct[{number}]<{'' if inner.kind == 'Tree' else inner.text}>", "Distinct")


def _integer_type(r: Reader) -> Entry:
    width, signedness = divmod(r.number(), 4)
    return Entry(f"{r.pick(('', 's', 'u'), 'signedness', signedness)}i{width}")


def _function_type(r: Reader) -> Entry:
    return Entry(f"({_joined(r.listed(r.type))}) -> {results_text([each.text for each in r.listed(r.type)])}")


def results_text(results: Sequence[str]) -> str:
    return results[0] if len(results) == 1 and results[0][:1] != "(" else f"({', '.join(results)})"


def _shaped(
    r: Reader, name: str, *, is_ranked: bool = True, has_extra: bool = False, is_scalable: bool = False
) -> Entry:
    """The extra is a tensor's encoding or a memref's memory space."""
    extras = [r.attribute().text] if has_extra else []
    scalable = r.listed(r.byte) if is_scalable else []
    shape, element = r.numbers() if is_ranked else None, r.type().text
    if name == "memref" and shape is not None and (layout := r.attribute().text) != affine.identity_text(len(shape)):
        extras.insert(0, layout)
    sizes = ["*"] if shape is None else ["?" if size < 0 else str(size) for size in shape]
    sizes = [f"[{size}]" if any(scalable[at : at + 1]) else size for at, size in enumerate(sizes)]
    return Entry(f"{name}<{', '.join(['x'.join([*sizes, element]), *extras])}>", shape=shape, element=element)


def _fixed(text: str, kind: str = "") -> Callable[[Reader], Entry]:
    return lambda r: Entry(text, kind)


_ATTRIBUTES: Final[Sequence[Callable[[Reader], Entry]]] = (
    _array,
    _dictionary,
    _string,
    partial(_string, is_typed=True),
    _symbol,
    partial(_symbol, is_nested=True),
    lambda r: Entry(r.type().text, "Type"),
    _fixed("unit", "Unit"),
    partial(_number, kind="Integer"),
    partial(_number, kind="Float"),
    lambda r: r.entries.location(f"callsite({r.location()} at {r.location()})"),
    _place,
    _fused,
    partial(_fused, has_metadata=True),
    _named,
    lambda r: Entry("loc(unknown)", "Location", "unknown"),
    _resource,
    _dense_array,
    elements.dense,
    _dense_strings,
    _sparse,
    _distinct,
    partial(_place, is_range=True),
    affine.affine_map,
    affine.affine_set,
    affine.strided,
)
_TYPES: Final[Sequence[Callable[[Reader], Entry]]] = (
    _integer_type,
    _fixed("index"),
    _function_type,
    *map(_fixed, ("bf16", "f16", "f32", "f64", "f80", "f128")),
    lambda r: Entry(f"complex<{r.type().text}>"),
    partial(_shaped, name="memref"),
    partial(_shaped, name="memref", has_extra=True),
    _fixed("none"),
    partial(_shaped, name="tensor"),
    partial(_shaped, name="tensor", has_extra=True),
    lambda r: Entry(f"tuple<{_joined(r.listed(r.type))}>"),
    partial(_shaped, name="memref", is_ranked=False),
    partial(_shaped, name="memref", is_ranked=False, has_extra=True),
    partial(_shaped, name="tensor", is_ranked=False),
    partial(_shaped, name="vector"),
    partial(_shaped, name="vector", is_scalable=True),
    *map(_fixed, ("tf32", "f8E5M2", "f8E4M3", "f8E4M3FN", "f8E5M2FNUZ", "f8E4M3FNUZ", "f8E4M3B11FNUZ", "f8E3M4")),
    *map(_fixed, ("f4E2M1FN", "f6E2M3FN", "f6E3M2FN", "f8E8M0FNU", "token")),
)
BUILTIN: Final = Encodings(dict(enumerate(_ATTRIBUTES)), dict(enumerate(_TYPES)))
