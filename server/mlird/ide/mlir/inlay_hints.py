"""Shows the type of each result that the op's own text does not spell out."""

from __future__ import annotations

from contextlib import suppress

from mlird.ide.markdown import shorten
from mlird.ide.mlir.declared import best_form
from mlird.ide.mlir.place import REACH
from mlird.ide.mlir.search import ops_between
from mlird.ide.mlir.type_hover import type_reader
from mlird.ide.results import InlayHint
from mlird.ir.form import Form
from mlird.ir.tree import Op, start_of
from mlird.ir.types import FunctionType, Type, UnknownType
from mlird.sema.analysis import MlirAnalysis
from mlird.skeleton.patterns import NOT_CODE, SUFFIX_ID
from mlird.syntax.scanner import ParseError, TooDeep, Unsupported
from mlird.text.regex import regex

_LONGEST_LABEL = 60
_TYPE_START = regex(
    rf"{NOT_CODE.pattern}|[%^#@]{SUFFIX_ID}"
    r"|(?P<type>!|\b(?:tensor|memref|vector|complex|tuple|index|none|[su]?i[0-9]+|[bt]?f[0-9]\w*)\b(?!\.))"
)
_COUNT = regex(r"[ \t]*+:[ \t]*+[0-9]++|")


def inlay_hints(analysis: MlirAnalysis, start: int, end: int) -> list[InlayHint]:
    hints = []
    labels: dict[Form, list[tuple[int, str]]] = {}
    readings: dict[Form, Form] = {}
    for op, base in ops_between(analysis, start, end):
        if not op.form.result_counts or op.form.generic:
            continue
        if op.form not in readings:
            readings[op.form] = best_form(analysis, op)
        form = account.form if (account := analysis.account_of(op)) else readings[op.form]
        if not form.certain:
            continue
        if form not in labels:
            labels[form] = _labels(analysis, op, form, base)
        for slot, label in labels[form]:
            offset = base + op.place(op.form.spots[slot]) + len(op.names[slot])
            offset += _COUNT.match(analysis.buffer.slice(offset, offset + 30)).end()  # type: ignore[union-attr]
            if start <= offset <= end:
                hints.append(InlayHint(offset, label))
    return hints


def _labels(analysis: MlirAnalysis, op: Op, form: Form, base: int) -> list[tuple[int, str]]:
    """Each result name that needs a hint, by its slot."""
    spelled, first = {each.text for each in _spelled_types(analysis, op, base)}, 0
    labels = []
    for slot, count in enumerate(form.result_counts):
        group = form.result_types[first : first + count]
        first += count
        known = [each for each in group if each and not isinstance(each, UnknownType)]
        if len(known) == count and not spelled.issuperset(each.text for each in known):
            text = ", ".join(each.text for each in known)
            labels.append((slot, f": {shorten(text if count == 1 else f'({text})', _LONGEST_LABEL)}"))
    return labels


def _spelled_types(analysis: MlirAnalysis, op: Op, base: int) -> set[Type]:
    """The outermost types in the op's own text. Of a long stretch, only the two ends are read."""
    cuts = [base + op.place(op.form.name_end)]
    for region in sorted((each for each in op.regions if each.width), key=start_of):
        cuts += [base + region.start, base + region.start + region.width]
    cuts.append(base + op.width)
    found: set[Type] = set()
    for low, high in zip(cuts[::2], cuts[1::2], strict=True):
        middle = min(high, low + REACH)
        tail = analysis.buffer.slice(max(middle, high - REACH), high)
        for text in (analysis.buffer.slice(low, middle), tail.rpartition('"')[2]):
            found.update(_types_in(analysis, text, base))
    return found


def _types_in(analysis: MlirAnalysis, text: str, offset: int) -> list[Type]:
    found: list[Type] = []
    reader, position = type_reader(analysis, text, offset), 0
    while match := _TYPE_START.search(text, position):
        position = match.end()
        if match["type"]:
            with suppress(ParseError, Unsupported, TooDeep):
                reader.advance(match.start())
                each = reader.type()
                found += [each, *each.results] if isinstance(each, FunctionType) else [each]
                position = reader.end
    return found
