"""Offers what may be written at the cursor. The text before it decides, since a half-typed op has no syntax yet."""

from __future__ import annotations

import re
from collections.abc import Iterable
from itertools import chain

from mlird.ide.mlir import name_items, usage, vocabulary_items
from mlird.ide.mlir.place import CLOSERS, REACH, Place, line_before, open_brackets, open_text, place_at, tokens_before
from mlird.ide.mlir.signature_help import signature_help
from mlird.ide.results import CompletionItem, Completions
from mlird.ir.form import Kind
from mlird.ir.tree import Op
from mlird.sema.analysis import MlirAnalysis
from mlird.syntax.patterns import RESULTS

# Matched against the reversed line, since a search for a word at the end would try every start.
_WORD_BACKWARDS = re.compile(r"[0-9]*+#[\w$.-]++%|[\w$.-]*+[%^#!]|[\w$.]*+@?", re.ASCII)
_REST_OF_WORD = re.compile(r"[\w$.]*+", re.ASCII)
_REST_OF_VALUE = re.compile(r"[\w$.-]*+(?:#[0-9]++)?", re.ASCII)
_SIGILS = ("%", "^", "@", "#", "!")
_SIZES = re.compile(r"(?:[0-9]*+x)++")
_BEFORE_OP = re.compile(rf'(?:^\ufeff?|(?P<brace>\{{))[ \t]*+(?P<results>{RESULTS})?"?\Z')
_BEFORE_TYPE = frozenset({":", "->", "to", "into"})
_LEADING_ATTRIBUTE = re.compile(r" `(?:value|map|condition)`")
_TYPE_BRACKETS = frozenset({"tensor", "memref", "vector", "complex", "tuple"})


def completion(analysis: MlirAnalysis, offset: int) -> Completions:
    buffer, line = analysis.buffer, line_before(analysis, offset)
    typed, after_sizes = _typed_word(line)
    start, lead = offset - len(typed), line.removesuffix(typed)
    after = buffer.slice(offset, min(buffer.line_end(offset), offset + REACH))
    rest = (_REST_OF_VALUE if typed.startswith("%") else _REST_OF_WORD).match(after).end()  # type: ignore[union-attr]
    end, place = offset + rest, place_at(analysis, offset)
    before_op, quoted = _BEFORE_OP.search(lead), open_text(line)
    if typed[:1].isdigit() or (quoted and quoted != f'"{typed}') or (quoted and typed.startswith(_SIGILS)):
        return Completions(start, end)
    if typed.startswith(_SIGILS):
        # A long list is narrowed by what was typed, so the editor must ask again.
        return Completions(start, end, _names(analysis, place, typed, lead, start, end), is_incomplete=True)
    in_op_name = place.op is not None and place.op.form.kind is Kind.OP and place.op.span()[0] == start
    if in_op_name or (before_op and _starts_op(analysis, place, before_op, start)):
        with_snippets = not quoted and after[rest:].strip() in ("", "}")
        named = lead.rstrip(' \t"').endswith("=")
        ops = vocabulary_items.ops(analysis, place, typed, start, with_snippets, bool(quoted), named)
        return Completions(start, end, list(ops), is_incomplete="." not in typed)
    if quoted:
        return Completions(start, end, list(_within_quotes(analysis, place.op, start - len('"'))))
    items: dict[str, CompletionItem] = {}
    for item in _within_op(analysis, place, start, end, after_sizes):
        items.setdefault(item.label, item)
    return Completions(start, end, list(items.values()))


def _typed_word(line: str) -> tuple[str, bool]:
    """The word that the line ends in, and whether it follows the sizes of a shape, as in `4x?xf`."""
    word = _WORD_BACKWARDS.match(line[::-1])[0][::-1]  # type: ignore[index]
    in_shape = word[:1].isdigit() or line.removesuffix(word).endswith(("?", "*", "]"))
    sizes = _SIZES.match(word) if in_shape else None
    return (word[sizes.end() :], True) if sizes else (word, False)


def _names(analysis: MlirAnalysis, place: Place, typed: str, lead: str, start: int, end: int) -> list[CompletionItem]:
    if typed[0] == "%":
        return name_items.values(analysis, place, typed, start, end)
    if typed[0] == "^":
        return name_items.first(name_items.blocks(place, typed))
    if typed[0] == "@":
        return name_items.first(name_items.symbols(place, typed, lead))
    aliases = name_items.first(name_items.aliases(analysis, typed, start, lead))
    return [*aliases, *vocabulary_items.dialect_names(analysis, typed, start)]


def _starts_op(analysis: MlirAnalysis, place: Place, before_op: re.Match[str], start: int) -> bool:
    """A line's first word may also continue an op, and a brace may also open a dictionary."""
    op, buffer = place.op, analysis.buffer
    if op is None or before_op["results"] or op.span()[0] >= start - len('"'):
        return True
    if before_op["brace"] or op.form.certain or open_brackets(tokens_before(analysis, op, start)):
        return False
    return start - buffer.line_start(start) <= op.offset - buffer.line_start(op.offset)


def _within_quotes(analysis: MlirAnalysis, op: Op | None, quote: int) -> Iterable[CompletionItem]:
    if op is None or op.form.definition is None:
        return ()
    return vocabulary_items.cases_in_quotes(analysis.registry, op.form.definition, tokens_before(analysis, op, quote))


def _within_op(
    analysis: MlirAnalysis, place: Place, start: int, end: int, after_sizes: bool
) -> Iterable[CompletionItem]:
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
    assigns_value = len(tokens) > 1 and tokens[-2][0] == "%"
    if last == "=" and assigns_value:
        return name_items.values(analysis, place, "%", start, end)
    if last == "=" and not (op and op.form.kind is Kind.ALIAS and op.name[0] == "!"):
        return chain(vocabulary_items.attribute_values(definition, tokens[-2] if len(tokens) > 1 else ""), types)
    if bracket == "[" and any(tokens[each.opener] == "{" for each in brackets):
        return _any_attribute(analysis, start)
    if op is None or op.form.kind is not Kind.OP:
        return types
    if definition and not tokens and _LEADING_ATTRIBUTE.match(usage.template(definition) or ""):
        return _any_attribute(analysis, start)
    expected = _sigil_expected(analysis, op, tokens, start)
    is_type = last in ("(", ",") and _BEFORE_TYPE.intersection(tokens) and expected not in ("%", "^")
    if (last in _BEFORE_TYPE and not (last == "to" and expected == "%")) or is_type:
        return chain(name_items.operand_types(op, tokens), types)
    names = _names(analysis, place, expected, "", start, end) if expected else []
    return chain(names, vocabulary_items.keywords(analysis.registry, definition, tokens) if definition else types)


def _any_attribute(analysis: MlirAnalysis, offset: int) -> Iterable[CompletionItem]:
    aliases = name_items.first(name_items.aliases(analysis, "#", offset, ""))
    return chain(aliases, vocabulary_items.attribute_values(None, ""))


def _sigil_expected(analysis: MlirAnalysis, op: Op, tokens: list[str], offset: int) -> str:
    """How the name starts that the op's syntax has at the cursor, if it has one there."""
    last = tokens[-1] if tokens else ","
    definition = op.form.definition
    declares = definition is not None and "SymbolOpInterface" in definition.traits
    if declares or last.startswith(_SIGILS) or last in CLOSERS:
        return ""
    if last in ("(", "[") and ":" not in tokens[-2:] and "->" not in tokens[-2:]:
        return "%"
    if definition is None or op.form.generic:
        return "%" if last == "," and ":" not in tokens else ""
    found = signature_help(analysis, offset)
    if found is None or found.active_parameter is None:
        return ""
    blank = found.parameters[found.active_parameter].start
    # With nothing typed, a keyword may stand before the first blank.
    sigil = found.label[blank if tokens else len(definition.name) + len(" ")]
    is_argument = found.label[0] in "@^"
    return "%" if is_argument else sigil if sigil in "%^@" else ""
