"""Shows the parameters of the call that the cursor is in."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import pairwise

from mlird.ide.results import Parameter, SignatureHelp
from mlird.ide.toy import describe
from mlird.ide.toy.cursor import in_comment, tokens_before
from mlird.toy.analysis import ToyAnalysis
from mlird.toy.lexer import CLOSERS, OPENERS
from mlird.toy.tree import FunctionHeader, Token


@dataclass(slots=True)
class _Bracket:
    callee: str | None
    commas: int = 0


def signature_help(analysis: ToyAnalysis, offset: int) -> SignatureHelp | None:
    before = tokens_before(analysis, offset)
    if not before or isinstance(before[0].piece.node, FunctionHeader) or in_comment(analysis, offset):
        return None
    call = _open_call(before)
    if call is None or call.callee is None:
        return None
    if builtin := describe.BUILTINS.get(call.callee):
        labels, documentation = [builtin.parameter], builtin.documentation
    elif function := analysis.calls.by_name.get(call.callee):
        labels, documentation = (
            describe.parameter_labels(function),
            describe.comment_above(analysis.buffer, function.header),
        )
    else:
        return None
    parameters = []
    start = len(call.callee) + len("(")
    for label in labels:
        parameters.append(Parameter(start, start + len(label)))
        start += len(label) + len(", ")
    active = call.commas if call.commas < len(labels) else None
    return SignatureHelp(f"{call.callee}({', '.join(labels)})", parameters, active, documentation)


def _open_call(before: list[Token]) -> _Bracket | None:
    brackets: list[_Bracket] = []
    for previous, token in pairwise(before):
        if token.text in OPENERS:
            brackets.append(_Bracket(previous.text if token.text == "(" and previous.type == "NAME" else None))
        elif token.text == ";":
            brackets.clear()
        elif brackets and token.text in CLOSERS:
            brackets.pop()
        elif brackets and token.text == ",":
            brackets[-1].commas += 1
    return next((bracket for bracket in reversed(brackets) if bracket.callee), None)
