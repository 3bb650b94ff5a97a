"""Tells a change that a well-known pass can't have made."""

from __future__ import annotations

from bisect import bisect_right
from collections import Counter
from operator import attrgetter

from mlird.passes.conversions import CONVERSIONS, is_beyond
from mlird.passes.kinds import ONLY_MOVE, SPARE_BODIES, STOCK, Kind, kind_of
from mlird.passes.sameness import are_in_one_form
from mlird.passes.sections import BeforeAndAfter, Picture, Section, SectionSpan, Verdict
from mlird.passes.texts import Texts
from mlird.skeleton.layout import all_extents, printed_op_names
from mlird.skeleton.symbols import mentions

_MADE_BY_FOLDING = (
    "affine", "arith", "bufferization", "builtin", "cf", "complex", "func", "index", "linalg", "llvm", "math", "memref",
    "scf", "shape", "tensor", "ub", "vector",
)  # fmt: skip


def is_well_known(section: Section) -> bool:
    """We know what its pass can't do, and that it runs no other."""
    return kind_of(section.pass_key) in STOCK or section.pass_key in CONVERSIONS


def is_beyond_its_pass(texts: Texts, section: Section, found: Verdict) -> bool:
    key, change = section.pass_key, section.change
    if not is_well_known(section) or change is None or found.growth is None or section.failed:
        return False
    kind, (old, new) = kind_of(key), change
    if not are_in_one_form(texts, change):
        return False  # The generic form spells out ops and dialects that the custom one implies.
    if (kind is Kind.REMOVER and found.growth >= 0) or (key in ONLY_MOVE and found.growth):
        return True
    names = op_names(texts, new)
    if conversion := CONVERSIONS.get(key):
        return is_beyond(conversion, op_names(texts, old), names)
    if not _mentions(texts, new) <= _mentions(texts, old):
        return True
    if kind is Kind.REMOVER:
        # An op that is printed alone has its dialect, which it may lack inside another.
        alone = {texts.sections[span.section].target.partition(" ")[0] for span in new}
        made = (names - op_names(texts, old)).keys() - alone - {"builtin.module"}
        return bool(made) or (key in SPARE_BODIES and _changes_a_body(texts, change))
    words = {f"{dialect}." for name in names if (dialect := name.partition(".")[0]) not in _MADE_BY_FOLDING}
    for span in old:
        text = texts.of(span.section)
        words = {word for word in words if text.find(word, span.start, span.end) < 0}
    return bool(words)


def op_names(texts: Texts, picture: Picture) -> Counter[str]:
    found = Counter[str]()
    for span in picture:
        found.update(printed_op_names(texts.of(span.section), span.start, span.end))
    return found


def _mentions(texts: Texts, picture: Picture) -> set[str]:
    return {name for span in picture for name in mentions(texts.of(span.section), span.start, span.end)}


def _changes_a_body(texts: Texts, change: BeforeAndAfter) -> bool:
    old, new = (_functions(texts, picture) for picture in change)
    pairs = ((old[symbol], spans) for symbol, spans in new.items() if len(spans) == len(old.get(symbol, ())) == 1)
    return any(_line_count(texts, ours[0]) != _line_count(texts, theirs[0]) for ours, theirs in pairs)


def _line_count(texts: Texts, span: SectionSpan) -> int:
    return texts.of(span.section).count("\n", span.start, span.end - 1)


def _functions(texts: Texts, picture: Picture) -> dict[str, list[SectionSpan]]:
    spans: dict[int, list[SectionSpan]] = {}
    for span in picture:
        spans.setdefault(span.section, []).append(span)
    found: dict[str, list[SectionSpan]] = {}
    for index, own in spans.items():
        for heading, start, end, _, _ in all_extents([texts.extent(index)]):
            shown = own[max(bisect_right(own, start, key=attrgetter("start")) - 1, 0)]
            if heading.has_signature and shown.start <= start < shown.end:
                found.setdefault(heading.symbol, []).append(SectionSpan(index, start, end))
    return found
