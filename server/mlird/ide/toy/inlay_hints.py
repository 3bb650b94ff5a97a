"""Shows the inferred shapes of variables, parameters and results, where every call agrees on them."""

from __future__ import annotations

from collections.abc import Iterator

from mlird.ide.results import InlayHint
from mlird.ide.toy.cursor import pieces_in
from mlird.ide.toy.describe import settled_type
from mlird.toy import tree
from mlird.toy.analysis import ToyAnalysis
from mlird.toy.lexer import tokens_of
from mlird.toy.model import Function, Op, Variable
from mlird.toy.types import UNRANKED, TensorType, spell

_MAX_LABEL_LENGTH = 60


def inlay_hints(analysis: ToyAnalysis, start: int, end: int) -> list[InlayHint]:
    text = analysis.buffer.text
    hints = []
    for piece in pieces_in(analysis, start, end):
        node = piece.node
        if isinstance(node, tree.Declaration | tree.FunctionHeader):
            function = analysis.definition_at(node.start)
            if isinstance(function, Function):
                hints += [hint for hint in _hints(analysis, function, node, text) if start <= hint.offset <= end]
    return hints


def _hints(
    analysis: ToyAnalysis, function: Function, node: tree.Declaration | tree.FunctionHeader, text: str
) -> Iterator[InlayHint]:
    for declaration in [node] if isinstance(node, tree.Declaration) else node.parameters:
        variable = function.names.get(declaration.name)
        spelled_out = declaration.struct or (declaration.shape and declaration.shape.sizes)
        if isinstance(variable, Variable) and not spelled_out and (shape := _shape(analysis, function, variable.value)):
            yield InlayHint(declaration.name.end, f": {shape}")
    if node is function.header and function.result and (shape := _shape(analysis, function, function.result)):
        for closer in [token for token in tokens_of(text, node.piece) if token.text == ")"][-1:]:
            yield InlayHint(closer.end, f"-> {shape}", pad_left=True)


def _shape(analysis: ToyAnalysis, function: Function, value: Op) -> str | None:
    found = settled_type(analysis, function, value)
    return spell(found, _MAX_LABEL_LENGTH) if isinstance(found, TensorType) and found != UNRANKED else None
