"""What MLIR calls the number types of C, NumPy and Rust."""

from __future__ import annotations

from mlird.text.regex import regex

_UNSIZED = {"bool": "i1", "boolean": "i1", "char": "i8", "short": "i16", "int": "i32", "integer": "i32", "long": "i64"}
_UNSIZED |= {"uint": "ui32", "half": "f16", "bfloat": "bf16", "float": "f32", "double": "f64"}
_UNSIZED |= {"size_t": "index", "usize": "index"}
_PREFIXES = {"int": "i", "uint": "ui", "u": "ui", "float": "f", "fp": "f", "bfloat": "bf"}
_SIZED = regex(r"(u?int|u)([0-9]{1,3})(?:_t)?|(float|fp)(16|32|64|128)|(bfloat)(16)")


def builtin_name_for(word: str) -> str | None:
    if sized := _SIZED.fullmatch(word):
        prefix, width = filter(None, sized.groups())
        return _PREFIXES[prefix] + width
    return _UNSIZED.get(word)
