"""What lowering passes can't do. A dump that shows one doing it has left out another pass."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple


class Conversion(NamedTuple):
    """Dialects."""

    takes: tuple[str, ...]
    makes: tuple[str, ...]
    erases_dead_code: bool = False
    spares: tuple[str, ...] = ()
    """It takes out no op of these."""
    one_for_one: tuple[tuple[str, str], ...] = ()
    """Ops, each with the op that is made only from it."""


_LOOPS = ("affine", "cf", "func", "linalg", "math", "memref", "scf", "tensor")
_COMMON = (*_LOOPS, "arith", "bufferization", "vector")
# No op of these is ever printed without its dialect, wherever a pass moves it.
_PLAIN = ("arith", "cf", "linalg", "llvm", "math", "memref", "tensor", "vector")
_OF_AFFINE = (
    ("affine.for", "scf.for"), ("affine.if", "scf.if"), ("affine.parallel", "scf.parallel"),
    ("affine.load", "memref.load"), ("affine.store", "memref.store"),
)  # fmt: skip
CONVERSIONS = {
    "lower-affine": Conversion(
        ("affine",), ("scf", "memref", "vector"), spares=("arith", "memref", "vector"), one_for_one=_OF_AFFINE
    ),
    "convert-scf-to-cf": Conversion(("scf",), ("cf",), spares=_PLAIN),
    "convert-arith-to-llvm": Conversion(("arith",), ("llvm", "vector")),
    "convert-cf-to-llvm": Conversion(("cf",), ("llvm",)),
    "convert-complex-to-llvm": Conversion(("complex",), ("llvm",)),
    "convert-func-to-llvm": Conversion(("func", "cf"), ("llvm",)),
    "convert-index-to-llvm": Conversion(("index",), ("llvm",)),
    "convert-math-to-llvm": Conversion(("math",), ("llvm",)),
    "convert-ub-to-llvm": Conversion(("ub",), ("llvm",)),
    "finalize-memref-to-llvm": Conversion(("memref",), ("llvm",)),
    "reconcile-unrealized-casts": Conversion(("builtin",), (), spares=_PLAIN),
    "convert-linalg-to-loops": Conversion(("linalg",), _LOOPS, erases_dead_code=True),
    "convert-linalg-to-affine-loops": Conversion(("linalg",), _LOOPS, erases_dead_code=True),
    "convert-linalg-to-parallel-loops": Conversion(("linalg",), _LOOPS, erases_dead_code=True),
}
"""By their flags."""

# Any conversion may fold the ops that it has no rule for.
_CONSTANTS = ("arith", "builtin", "complex", "index", "ub")
_NEVER_FOLDED = frozenset({
    "affine.for", "affine.parallel", "affine.store", "cf.br", "cf.cond_br", "func.func", "gpu.launch",
    "linalg.batch_matmul", "linalg.fill", "linalg.generic", "linalg.matmul", "memref.alloc", "memref.store", "scf.for",
    "scf.forall", "scf.parallel", "scf.while", "tensor.empty",
})  # fmt: skip


def is_beyond(conversion: Conversion, old: Counter[str], new: Counter[str]) -> bool:
    """Given the names of the ops on both sides of the pass."""
    if _dialects(new).difference(_dialects(old), conversion.makes, _CONSTANTS):
        return True
    growths = [new[source] + new[made] - old[source] - old[made] for source, made in conversion.one_for_one]
    if any(growth > 0 for growth in growths):
        return True
    # A loop that is folded away takes its body with it.
    if not any(growths) and not _dialects(old - new).isdisjoint(conversion.spares):
        return True
    gone = _dialects((old.keys() - new.keys()) & _NEVER_FOLDED)
    return not conversion.erases_dead_code and not gone.issubset(conversion.takes)


def is_beyond_its_flag(flag: str, old: Counter[str], new: Counter[str]) -> bool:
    """A flag such as `convert-vector-to-scf` or `affine-loop-tile` names the dialects that its pass works on.

    This is only a sign: such a pass may also erase dead code, or lower the ops around its own.
    """
    words = tuple(flag.split("-"))
    subjects = set(flag.partition("-to-")[0].split("-")) & {*_dialects(old), *_COMMON, "gpu", "tosa"}
    if not subjects:
        return False
    made = new.keys() - old.keys()
    if subjects.isdisjoint(_dialects(old)) and any(not name.endswith((".constant", ".poison")) for name in made):
        return True
    return is_beyond(Conversion(words, (*words, *_COMMON)), old, new)


def _dialects(names: Iterable[str]) -> set[str]:
    return {name.partition(".")[0] for name in names if "." in name}
