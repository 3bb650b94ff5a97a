"""Finds the bytecode that JAX wraps: the module of a serialized export, and a kernel in an op's attributes."""

from __future__ import annotations

import struct
from base64 import b64decode
from collections.abc import Iterable, Iterator

from mlird.ir.attributes import Attribute, DictionaryAttr, StringAttr
from mlird.text.encodings import BYTECODE_MAGIC
from mlird.text.regex import regex

_MODULE_FIELD = 30
"""Where the FlatBuffers table `Exported` lists `mlir_module_serialized`."""
_IN_BASE64 = regex(r'"(TUzv(?:[A-Za-z0-9+/]{4})*+(?:[A-Za-z0-9+/]{2}==|[A-Za-z0-9+/]{3}=)?)"')


def module_in(data: memoryview) -> memoryview | None:
    """The data itself if it is bytecode, or the bytecode in what `jax.export.Exported.serialize` gives."""
    if bytes(data[: len(BYTECODE_MAGIC)]) == BYTECODE_MAGIC:
        return data

    def number(form: str, offset: int) -> int:
        if offset < 0:
            raise struct.error
        return int(struct.unpack_from(form, data, offset)[0])

    try:
        table = number("<I", 0)
        place = table + number("<H", table - number("<i", table) + _MODULE_FIELD)
        vector = place + number("<I", place)
        module = data[vector + 4 : vector + 4 + number("<I", vector)]
    except struct.error:
        return None
    return module if bytes(module[: len(BYTECODE_MAGIC)]) == BYTECODE_MAGIC else None


def kernel_in(attributes: dict[str, Attribute]) -> bytes | None:
    """Pallas puts one in a custom call's configuration: in JSON for a TPU, and as a string of its own for a GPU."""
    for text in _strings(value for name, value in attributes.items() if name.endswith("backend_config")):
        if found := _IN_BASE64.search(text):
            return b64decode(found[1])
        if text.startswith("ML") and (raw := text.encode(errors="surrogateescape")).startswith(BYTECODE_MAGIC):
            return raw
    return None


def _strings(values: Iterable[Attribute]) -> Iterator[str]:
    for value in values:
        if isinstance(value, StringAttr):
            yield value.value
        elif isinstance(value, DictionaryAttr):
            yield from _strings(value.entries.values())
