"""Tells where a name is being declared, so that no name that exists is offered there."""

from __future__ import annotations

from mlird.ide.mlir.lookahead import Lookahead
from mlird.ide.mlir.place import REACH, line_before, open_brackets, tokens_before
from mlird.ir.form import Kind
from mlird.ir.tree import Op
from mlird.sema.analysis import MlirAnalysis
from mlird.skeleton.patterns import SUFFIX_ID
from mlird.text.regex import regex

_BEFORE_RESULT = regex(rf"[ \t\ufeff]*+(?:%{SUFFIX_ID}(?::[0-9]++)?[ \t]*+,[ \t]*+)*+")
_ASSIGNED = regex(r"[ \t]*+=(?!=)")
_DECLARING_OP = regex(r"(?:func|module|global)\Z")
"""While the name is typed, nothing else of an unknown op is there to go by."""
_AWAITS_MORE = frozenset(",=")


def is_new_name(analysis: MlirAnalysis, op: Op | None, sigil: str, start: int, end: int) -> bool:
    """`op` is the one whose text the name from `start` to `end` is in, or goes on from."""
    buffer, lead = analysis.buffer, line_before(analysis, start)
    if op is None or op.offset >= start:
        return sigil != "@"
    tokens = tokens_before(analysis, op, start)
    if _BEFORE_RESULT.fullmatch(lead) and _starts_statement(analysis, op, tokens, start):
        return sigil != "@"
    if sigil == "@":
        return _declares_symbol(op) and not any(token[0] == "@" for token in tokens)
    if sigil != "%":
        return False
    if op.form.kind is Kind.LABEL or _ASSIGNED.match(buffer.slice(end, min(buffer.line_end(end), end + REACH))):
        return True
    ahead = Lookahead(analysis, op, start)
    return ahead.takes_new_value if ahead.is_known else _is_in_declarations(op, tokens)


def _starts_statement(analysis: MlirAnalysis, op: Op, tokens: list[str], start: int) -> bool:
    line_start = analysis.buffer.line_start(start)
    if op.offset >= line_start:
        return True
    if open_brackets(tokens) or _AWAITS_MORE.intersection(tokens[-1:]):
        return False
    # An op such as `return` takes a lone value on the next line for its own.
    return start - line_start <= op.offset - analysis.buffer.line_start(op.offset)


def _declares_symbol(op: Op) -> bool:
    if definition := op.form.definition:
        return "SymbolOpInterface" in definition.traits
    return not op.form.result_counts and _DECLARING_OP.search(op.name) is not None and "_" not in op.name


def _is_in_declarations(op: Op, tokens: list[str]) -> bool:
    """Without the op's syntax: at the start of an entry of `(%a = %b, ...)`, or of a function's parameters."""
    brackets = open_brackets(tokens)
    if not brackets or tokens[-1] not in ("(", ","):
        return False
    opener = brackets[-1].opener
    head = tokens[opener - 1] if opener else ""
    assigns = tokens[opener + 2 : opener + 3] == ["="] or head == "iter_args"
    return assigns or (head.startswith("@") and _declares_symbol(op))
