"""Reads the types of torch-mlir, and spells them as it prints them."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from typing import Final, NamedTuple

from mlird.dialects.hooks import Hooks
from mlird.ir import types
from mlird.ir.attributes import StringAttr
from mlird.ir.form import Unknown
from mlird.ir.types import DYNAMIC, ComplexType, DialectType, FloatType, IntegerType, Type
from mlird.syntax.dialect_parser import DialectParser
from mlird.syntax.scanner import Unsupported

hooks = Hooks()

TENSORS: Final = ("torch.vtensor", "torch.tensor")
_QUANTIZED_BITS: Final = {"!torch.qint8": 8, "!torch.quint8": 8, "!torch.qint16": 16, "!torch.qint32": 32}


class Tensor(NamedTuple):
    """None stands for what its type leaves open."""

    shape: tuple[int, ...] | None
    element: Type | None


def tensor_of(subject: Type | None) -> Tensor:
    if not isinstance(subject, DialectType) or subject.name not in TENSORS or subject.parameters is None:
        raise Unknown
    return Tensor(subject.parameters["optionalSizes"], subject.parameters["optionalDtype"])


def element_bytes(element: Type | None) -> int | None:
    """As PyTorch stores it: a boolean takes a byte, and other types of fewer bits are packed in various ways."""
    if isinstance(element, ComplexType):
        return (half := element_bytes(element.element)) and 2 * half
    bits = element.width if isinstance(element, IntegerType | FloatType) else _QUANTIZED_BITS.get(str(element), 0)
    return 1 if bits == 1 else bits // 8 if bits and bits % 8 == 0 else None


def renamed(subject: Type, name: str) -> Type:
    """The same tensor with, or without, value semantics."""
    tensor_of(subject)
    assert isinstance(subject, DialectType)
    return types.dialect_type(name, subject.body, subject.parameters, subject.exact)


def _tensor(name: str, p: DialectParser) -> Type:
    """`<[2,?],f32>`, `<*,unk>`, or nothing. A sparse one has its encoding as a third part."""
    shape, element, sparsity = None, None, None
    if p.accept("<"):
        if not p.accept("*"):
            shape = tuple(p.bracketed("[", lambda: _size(p)))
        p.expect(",")
        element = None if p.accept("unk") else _element(p)
        sparsity = p.attribute() if p.accept(",") else None
        p.expect(">")
    sizes = "*" if shape is None else f"[{','.join('?' if size == DYNAMIC else str(size) for size in shape)}]"
    body = f"<{sizes},{element or 'unk'}{f',{sparsity.text}' if sparsity else ''}>"
    exact = (element is None or element.exact) and (sparsity is None or sparsity.is_exact)
    parameters = {"optionalSizes": shape, "optionalDtype": element, "optionalSparsity": sparsity}
    return types.dialect_type(name, "" if body == "<*,unk>" else body, parameters, exact)


def _size(p: DialectParser) -> int:
    start, size = p.pos, p.size()
    if DYNAMIC != size < -1:
        p.fail(f"expected a size or '?', but found {size}", start)
    return DYNAMIC if size < 0 else size


def _element(p: DialectParser) -> Type:
    start, found = p.pos, p.type()
    if isinstance(found, IntegerType) and not found.signedness and found.width > 1:
        p.fail(f"the integers of a torch tensor have a sign: expected s{found} or u{found}, but found {found}", start)
    return found


def _inner(p: DialectParser) -> Type:
    """Inside another, a type goes without `!torch.`."""
    name = f"torch.{p.peek_keyword()}"
    if p.at(">") or p.at(","):
        p.expected("a type such as 'int'")
    if p.registry.type(name) is None:
        raise Unsupported
    p.keyword()
    p.descend()
    found = _READERS[name](p) if name in _READERS else types.dialect_type(name, "", {}, True)
    p.depth -= 1
    return found


def _container(name: str, parameters: Sequence[str], p: DialectParser) -> Type:
    """With a type for each of the parameters, or with any number if there are none."""
    start, held = p.pos, p.bracketed("<", lambda: _inner(p))
    if parameters and len(held) != len(parameters):
        p.fail(f"expected {'two types' if parameters[1:] else 'one type'} in '!{name}', but found {len(held)}", start)
    body = ", ".join(each.text.removeprefix("!torch.") for each in held)
    parts = dict(zip(parameters, held, strict=True)) if parameters else {"containedTypes": tuple(held)}
    return types.dialect_type(name, f"<{body}>", parts, all(each.exact for each in held))


def _module(p: DialectParser) -> Type:
    p.expect("<")
    name = p.string()
    p.expect(">")
    return types.dialect_type("torch.nn.Module", f"<{StringAttr(name).text}>", {"className": name}, True)


_CONTAINERS: Final = {
    "torch.list": ["containedType"],
    "torch.optional": ["containedType"],
    "torch.dict": ["keyType", "valueType"],
    "torch.tuple": [],
    "torch.union": [],
}
_READERS: Final[dict[str, Callable[[DialectParser], Type]]] = {
    **{name: partial(_tensor, name) for name in TENSORS},
    **{name: partial(_container, name, parameters) for name, parameters in _CONTAINERS.items()},
    "torch.nn.Module": _module,
}
for _name, _read in _READERS.items():
    hooks.type_syntax(_name)(_read)
