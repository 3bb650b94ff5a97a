"""The strings in which a script names ops and passes. A wrong op silently matches nothing."""

from __future__ import annotations

import re
from collections.abc import Iterator

from mlird.dialects.hooks import Hooks
from mlird.ir.attributes import ArrayAttr, StringAttr
from mlird.ir.form import Finding, MarkKind
from mlird.ir.registry import Registry
from mlird.skeleton.patterns import NOT_CODE
from mlird.syntax.op_parser import OpParser
from mlird.syntax.versions import judge_missing_op
from mlird.text.diagnostics import Severity
from mlird.text.spelling import nearest

hooks = Hooks()

_OP_NAMES = {
    "transform.structured.match": "ops",
    "transform.match.operation_name": "op_names",
    "transform.get_parent_op": "op_name",
}
# The passes that scripts run most. Any other name may be a project's, so only a near miss of these is reported.
PASSES = re.findall(
    r"\S+",
    """
    affine-loop-fusion affine-scalrep arith-expand buffer-deallocation-pipeline buffer-hoisting buffer-loop-hoisting
    buffer-results-to-out-params canonicalize convert-arith-to-llvm convert-bufferization-to-memref convert-cf-to-llvm
    convert-elementwise-to-linalg convert-func-to-llvm convert-index-to-llvm convert-linalg-to-affine-loops
    convert-linalg-to-loops convert-linalg-to-parallel-loops convert-scf-to-cf convert-vector-to-llvm
    convert-vector-to-scf eliminate-empty-tensors empty-tensor-to-alloc-tensor expand-strided-metadata
    finalize-memref-to-llvm fold-memref-alias-ops gpu-kernel-outlining linalg-fold-unit-extent-dims
    linalg-fuse-elementwise-ops linalg-generalize-named-ops loop-invariant-code-motion lower-affine one-shot-bufferize
    promote-buffers-to-stack reconcile-unrealized-casts remove-dead-values symbol-dce tosa-to-arith tosa-to-linalg
    tosa-to-linalg-named tosa-to-tensor
    """,
)


def _strings_of(p: OpParser, attribute: str) -> Iterator[tuple[int, int, str]]:
    """Where the op's text spells the strings of an attribute, without their quotes."""
    found = p.form.attributes.get(attribute)
    listed = found.elements if isinstance(found, ArrayAttr) else [found]
    values = {each.value for each in listed if isinstance(each, StringAttr)}
    for token in NOT_CODE.finditer(p.text, p.origin + p.form.name_end, p.end):
        if token[0][0] == '"' and token[0][1:-1] in values and not p.text.endswith("loc(", 0, token.start()):
            yield token.start() + 1, token.end() - 1, token[0][1:-1]


@hooks.marks(*_OP_NAMES)
def op_names(p: OpParser) -> None:
    for start, end, name in _strings_of(p, _OP_NAMES[p.form.name]):
        p.mark(MarkKind.OP_NAME, start, end, name)
        if finding := _judge_op(p.registry, name):
            p.mark(MarkKind.FAULT, start, end, finding)


def _judge_op(registry: Registry, name: str) -> Finding | None:
    found = None if not name or registry.op(name) else judge_missing_op(registry, name, name)
    # An op that is not registered needs no dialect.
    if found is None or not ("." in name or found.suggestion):
        return None
    message = f"mlird knows no op '{name}', so this may match nothing"
    if found.suggestion:
        message += f"; did you mean '{found.suggestion}'?"
    is_renamed = found.is_certain and "." in name
    return Finding("unmatched-name", message, None, None, Severity.WARNING, found.suggestion, is_renamed)


@hooks.marks("transform.apply_registered_pass")
def pass_name(p: OpParser) -> None:
    for start, end, name in _strings_of(p, "pass_name"):
        if name not in PASSES and (guess := nearest(name, PASSES, 1)):
            message = f"mlird knows no pass '{name}'; did you mean '{guess}'?"
            p.report(start, end, "unmatched-name", message, Severity.WARNING, guess)
