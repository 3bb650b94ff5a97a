"""What is known of a pass by its flag: what it can't do, and whether it runs others."""

from __future__ import annotations

import re
from enum import Enum, auto
from functools import lru_cache


class Kind(Enum):
    OTHER = auto()
    REMOVER = auto()
    """One of MLIR's own, which only takes ops away."""
    CLEANER = auto()
    """One of MLIR's own, which lowers nothing."""
    INLINER = auto()
    """It runs the canonicalizer on each function, or what its options name, and inlines in between."""
    FUNCTION_ADAPTOR = auto()
    """It only runs passes on the ops inside its own, which are functions as a rule."""
    ADAPTOR = auto()
    """It only runs passes on the ops inside its own."""
    DRIVER = auto()
    """It only runs passes on its own op."""
    ITERATOR = auto()
    """It runs passes on its own op in rounds, and counts those in an attribute of the op."""
    WORKER = auto()
    """It does work of its own, between passes that help it."""


STOCK = (Kind.REMOVER, Kind.CLEANER)
ADAPTORS = (Kind.FUNCTION_ADAPTOR, Kind.ADAPTOR)
FRAMES = (*ADAPTORS, Kind.DRIVER, Kind.ITERATOR)
"""They leave the work to the passes that they run."""
RUNNERS = (Kind.INLINER, *FRAMES, Kind.WORKER)

# The oldest banners have a name and no flag.
_KINDS = {
    Kind.REMOVER: "cse|symbol-dce|CSE|SymbolDCE",
    Kind.CLEANER: "canonicalize|Canonicalizer|sccp|remove-dead-values|loop-invariant-code-motion",
    Kind.INLINER: "inline|Inliner",
    Kind.FUNCTION_ADAPTOR: ".*-pipeline-adaptor",
    Kind.ADAPTOR: "iree-hal-(?:configure|translate|translate-all|serialize-all)-executables|hierarchical-runner",
    Kind.ITERATOR: "iree-util-fixed-point-iterator",
    Kind.DRIVER: r".*fixed-point.*|.*-(?:dynamic|based|with)-pipeline"
    r"|.*-lower-executable-(?:target|using-transform-dialect)"
    r"|iree-hal-\w+-target-executable-variants|iree-hal-link-(?:all|target)-executables|iree-auto-input-conversion"
    r"|iree-codegen-bufferize-copy-only-dispatches|.*-materialize-homogeneous-encodings"
    r"|torch-lower-to-backend-contract",
    Kind.WORKER: r"sparsification-and-bufferization|iree-convert-to-llvm|.*-configure-crypto-context|populate-scale-\w+"
    r"|secret-insert-mgmt-\w+|generate-param-bfv|split-preprocessing|optimize-relinearization|ilp-bootstrap-placement"
    r"|inline-activations|rotation-analysis|arith-to-cggi-quart",
}
ONLY_MOVE = ("loop-invariant-code-motion",)
SPARE_BODIES = ("symbol-dce", "SymbolDCE")
"""They take away whole symbols, and leave the others as they are."""
WITHOUT_OPTIONS = frozenset({
    "cse", "symbol-dce", "sccp", "loop-invariant-code-motion", "lower-affine", "reconcile-unrealized-casts",
    "convert-linalg-to-loops", "convert-linalg-to-affine-loops", "convert-linalg-to-parallel-loops",
})  # fmt: skip
_UPSTREAM = (
    "affine|amdgpu|arith|async|bufferization|cf|complex|func|gpu|index|linalg|math|memref|nvgpu|scf|shape|tensor|tosa"
    "|ub|vector"
)
_LEAVES = (
    rf"(?:convert-|lower-|finalize-)?(?:{_UPSTREAM})(?:-.*)?|convert-to-llvm|convert-elementwise-to-linalg"
    r"|one-shot-bufferize|buffer-.*|ownership-based-buffer-deallocation|eliminate-empty-tensors|promote-buffers-to-stack"
    r"|empty-tensor-to-alloc-tensor|expand-(?:strided-metadata|realloc)|fold-(?:memref-alias|tensor-subset)-ops"
    r"|reconcile-unrealized-casts|mem2reg|sroa|strip-debuginfo|symbol-privatize|control-flow-sink"
)
"""MLIR's own passes, which run no others."""
_HELPERS = r"annotate-.*|.*-normalize|reconcile-unrealized-casts|empty-tensor-to-alloc-tensor|.*spars.*"


@lru_cache(maxsize=4096)
def kind_of(key: str) -> Kind:
    return next((kind for kind, keys in _KINDS.items() if re.fullmatch(keys, key)), Kind.OTHER)


@lru_cache(maxsize=4096)
def runs_no_other(key: str) -> bool:
    return kind_of(key) in STOCK or (kind_of(key) is Kind.OTHER and bool(re.fullmatch(_LEAVES, key)))


def hides_no_pass(key: str) -> bool:
    """It runs no others, or we know where their sections are."""
    return runs_no_other(key) or kind_of(key) is Kind.INLINER


def may_help(key: str) -> bool:
    """Whether it is of the passes that a worker runs."""
    kind = kind_of(key)
    return kind in (*STOCK, Kind.FUNCTION_ADAPTOR) or (kind is Kind.OTHER and bool(re.fullmatch(_HELPERS, key)))
