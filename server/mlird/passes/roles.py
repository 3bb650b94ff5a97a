"""What an op is for, to judge by its name. Dialects that have never been seen use the same words."""

from __future__ import annotations

import re
from functools import lru_cache

from mlird.text.regex import regex

PRODUCT, CONVOLUTION = "matmul", "convolution"

_FAMILIES = {
    PRODUCT: r"[ab]?mm|addmm|baddbmm|gemm|einsum|linear|contract|outerproduct|fma|fmuladd|(?:\w+_)?dot(?:_\w+)?"
    r"|\w*(?:matmul|matvec|vecmat|mma|mfma)\w*",
    CONVOLUTION: r"(?:\w+_)?conv(?:olution|[123]d|_\w+)?",
    "reduce": r"sum|(?:\w+_)?reduc(?:e|tion)(?:_\w+)?",
    "transpose": r"t|trans|permute|transpose",
    "reshape": r"view|_unsafe_view|reshape|flatten|(?:un)?squeeze|(?:expand|collapse)_shape|expand_dims",
    "slice": r"slice|extract_slice|subview",
    "branch": r"for|forall|parallel|while|if|cond_br",
}
_CAST = regex(r"(?:\w+_)?cast|(?:to|from)_(?:builtin_tensor|tensor|buffer|memref|i\d+)")
_GLUE = regex(
    r"\w*cast|convert_layout|to_layout|\w*constant\w*|const|undef|poison|zero|empty|fill|dim|size|\w*alloca?|assert\w*"
    r"|assume\w*|yield|return|terminator|br|splat|broadcast\w*|shuffle\w*|subview|getelementptr|apply|ListConstruct"
    r"|(?:to|from)_(?:builtin_tensor|tensor|buffer|memref|elements|i\d+)|(?:insert|extract)_?(?:value|element|slice)?"
    r"|local_load"
)
_WAITING = regex(r"wait|barrier|fence|commit")
_TYPE_SUFFIX = regex(r"[if]\d++|[su]")
_ARITHMETIC = regex(
    r"[fsu]?(add|sub|mul|div|rem|neg|cmp|max|min|and|or|xor|abs)(?:tract|tiply|ide|imum|num)?[su]?[fi]?"
)


@lru_cache(maxsize=4096)
def purpose(name: str) -> str:
    """One word for the ops of all dialects that do one thing."""
    words = _words(name)
    for family, pattern in _FAMILIES.items():
        if any(re.fullmatch(pattern, word) for word in words) and not _WAITING.search(name):
            return family
    arithmetic = _ARITHMETIC.fullmatch(words[-1].replace("icmp", "cmp"))
    return arithmetic[1] if arithmetic else words[-1]


@lru_cache(maxsize=4096)
def is_glue(name: str) -> bool:
    """Whether it only fits the work of other ops together."""
    return purpose(name) == "reshape" or bool(_WAITING.search(name)) or any(map(_GLUE.fullmatch, _words(name)))


@lru_cache(maxsize=4096)
def is_cast(name: str) -> bool:
    """Such as a lowering puts around the ops that do the work."""
    return any(map(_CAST.fullmatch, _words(name)))


def is_call(name: str) -> bool:
    return purpose(name) in ("call", "call_intrinsic", "call_opaque", "inline_asm", "extern_elementwise")


def is_write(name: str) -> bool:
    return purpose(name) in ("transfer_write", "store")


def _words(name: str) -> list[str]:
    """Without the dialect and the types that some names end in. PyTorch's have a namespace, and end in an overload."""
    dialect, *words = name.split(".")
    words = words[1:2] if dialect == "torch" and words[:1] in (["aten"], ["prim"], ["prims"]) else words
    return [word for word in words if not _TYPE_SUFFIX.fullmatch(word)] or [dialect]
