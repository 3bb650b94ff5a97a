"""Offers what may be written at the cursor. The text before it decides, since a half-typed op has no syntax yet."""

from __future__ import annotations

import re
from collections.abc import Iterable
from itertools import chain

from mlird.ide.mlir import name_items, vocabulary_items
from mlird.ide.mlir.place import REACH, Place, line_before, open_brackets, open_text, place_at, tokens_before
from mlird.ide.results import CompletionItem, Completions
from mlird.ir.form import Kind
from mlird.sema.analysis import MlirAnalysis
from mlird.syntax.patterns import RESULTS

# Matched against the reversed line, since a search for a word at the end would try every start.
_WORD_BACKWARDS = re.compile(r"[0-9]*+#[\w$.-]++%|[\w$.-]*+[%^#!]|[\w$.]*+@?", re.ASCII)
_REST_OF_WORD = re.compile(r"[\w$.]*+", re.ASCII)
_REST_OF_VALUE = re.compile(r"[\w$.-]*+(?:#[0-9]++)?", re.ASCII)
_SIZES = re.compile(r"(?:[0-9]*+x)++")
_BEFORE_OP = re.compile(rf'(?:^\ufeff?|(?P<brace>\{{))[ \t]*+(?P<results>{RESULTS})?"?\Z')
_BEFORE_TYPE = frozenset({":", "->", "to", "into"})
_TYPE_BRACKETS = frozenset({"tensor", "memref", "vector", "complex", "tuple"})


def completion(analysis: MlirAnalysis, offset: int) -> Completions:
    line = line_before(analysis, offset)
    typed = _WORD_BACKWARDS.match(line[::-1])[0][::-1]  # type: ignore[index]
    sizes = (
        _SIZES.match(typed) if typed[:1].isdigit() or line[: len(line) - len(typed)].endswith(("?", "*", "]")) else None
    )
    typed = typed[sizes.end() :] if sizes else typed
    start, lead = offset - len(typed), line[: len(line) - len(typed)]
    after = analysis.buffer.slice(offset, min(analysis.buffer.line_end(offset), offset + REACH))
    rest = (_REST_OF_VALUE if typed.startswith("%") else _REST_OF_WORD).match(after).end()  # type: ignore[union-attr]
    end, place = offset + rest, place_at(analysis, offset)
    before_op = _BEFORE_OP.search(lead)
    if ((quoted := open_text(line)) and not (before_op and quoted == f'"{typed}')) or typed[:1].isdigit():
        return Completions(start, end)

    if typed.startswith("%"):
        items, is_incomplete = name_items.values(analysis, place, typed, start, end)
    elif typed.startswith("^"):
        items, is_incomplete = name_items.first(name_items.blocks(analysis, place, typed))
    elif typed.startswith("@"):
        items, is_incomplete = name_items.first(name_items.symbols(analysis, place, typed, lead))
    elif typed.startswith(("#", "!")):
        items, _ = name_items.first(name_items.aliases(analysis, typed, start, lead))
        items, is_incomplete = [*items, *vocabulary_items.dialect_names(analysis, typed)], True
    elif before_op and _starts_op(place, before_op, start):
        with_snippets = not quoted and after[rest:].strip() in ("", "}")
        items = list(vocabulary_items.ops(analysis, place, typed, start, with_snippets, generic=bool(quoted)))
        is_incomplete = "." not in typed
    else:
        items, is_incomplete = [] if quoted else list(_within_op(analysis, place, start, bool(sizes))), False
    return Completions(start, end, items, is_incomplete)


def _starts_op(place: Place, before_op: re.Match[str], start: int) -> bool:
    """A line's first word may also continue an op, and a brace may also open a dictionary."""
    op = place.op
    if op is None or before_op["results"] or op.span()[0] >= start - 1:
        return True
    return not before_op["brace"] and op.form.broken and op.offset + op.width <= start + 1


def _within_op(analysis: MlirAnalysis, place: Place, start: int, after_sizes: bool) -> Iterable[CompletionItem]:
    op = place.op
    tokens = tokens_before(analysis, op, start) if op else []
    brackets = open_brackets(tokens)
    opener = brackets[-1].opener if brackets else None
    last, bracket = tokens[-1] if tokens else "", "" if opener is None else tokens[opener]
    head = tokens[opener - 1] if opener else ""
    definition = op.form.definition if op else None
    types = vocabulary_items.types(analysis, start)
    if after_sizes or (bracket == "<" and head in _TYPE_BRACKETS):
        return types
    if bracket == "{" and last in ("{", ","):
        return vocabulary_items.attribute_names(definition, tokens[opener:]) if definition else ()
    if bracket == "<" and (cases := list(vocabulary_items.cases_in_angles(analysis, definition, head))):
        return cases
    if last == "=" and not (op and op.form.kind is Kind.ALIAS and op.name[0] == "!"):
        return chain(vocabulary_items.attribute_values(definition, tokens[-2] if len(tokens) > 1 else ""), types)
    if last in _BEFORE_TYPE or definition is None or (last in ("(", ",") and _BEFORE_TYPE.intersection(tokens)):
        return types
    return vocabulary_items.keywords(definition, tokens)
