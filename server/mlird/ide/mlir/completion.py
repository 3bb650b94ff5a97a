"""Offers what may be written at the cursor. The text before it decides, since a half-typed op has no syntax yet."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import chain, permutations

from mlird.ide.mlir import members, name_items, op_items, op_strings, usage, vocabulary_items
from mlird.ide.mlir.lookahead import Lookahead
from mlird.ide.mlir.new_names import is_new_name
from mlird.ide.mlir.place import CLOSERS, REACH, Place, line_before, open_brackets, open_text, place_at, tokens_before
from mlird.ide.mlir.signature_help import signature_help
from mlird.ide.results import CompletionItem, CompletionKind, Completions
from mlird.ir.form import Kind
from mlird.ir.tree import Op
from mlird.sema.analysis import MlirAnalysis
from mlird.skeleton.patterns import RESULTS, SUFFIX_ID
from mlird.text.regex import regex

# Matched against the reversed line, since a search for a word at the end would try every start.
_WORD_BACKWARDS = regex(r"[0-9]*+#[\w$.-]++%|[\w$.-]*+[%^#!]|[\w$.]*+@?", re.ASCII)
_REST_OF_WORD = regex(r"[\w$.]*+", re.ASCII)
_REST_OF_VALUE = regex(r"[\w$.-]*+(?:#[0-9]++)?", re.ASCII)
_SIGILS = ("%", "^", "@", "#", "!")
_SIZES = regex(r"(?:[0-9]*+x)++")
_BEFORE_OP = regex(rf'(?:^\ufeff?|(?P<brace>\{{))[ \t]*+(?P<results>{RESULTS})?"?\Z')
_BEFORE_TYPE = frozenset({":", "->", "to", "into"})
_LEADING_ATTRIBUTE = regex(r" `(?:value|map|condition)`")
_TYPE_BRACKETS = frozenset({"tensor", "memref", "vector", "complex", "tuple"})
_INTEGER_TYPE = regex(r"([su]?i)([0-9]+)")
_BEFORE_OP_NAME = regex(rf'{RESULTS}"?\Z')
_RESULT = regex(rf"%{SUFFIX_ID}(?:[ \t]*+:[ \t]*+([0-9]++))?")
_AFFINE = frozenset({"affine_map", "affine_set"})
_FIRST, _LAST = -2, 9


@dataclass(frozen=True, slots=True)
class _Word:
    """The word at the cursor."""

    typed: str
    """Its part before the cursor."""
    start: int
    end: int
    lead: str
    """What its line holds before it."""
    tail: str
    after_sizes: bool


def completion(analysis: MlirAnalysis, offset: int) -> Completions:
    buffer, line = analysis.buffer, line_before(analysis, offset)
    typed, after_sizes = _typed_word(line)
    after = buffer.slice(offset, min(buffer.line_end(offset), offset + REACH))
    rest = (_REST_OF_VALUE if typed.startswith("%") else _REST_OF_WORD).match(after).end()  # type: ignore[union-attr]
    word = _Word(typed, offset - len(typed), offset + rest, line.removesuffix(typed), after[rest:], after_sizes)
    items = list(_items(analysis, place_at(analysis, offset), word))
    is_incomplete = _grows(items, typed)
    items = items if rest else _with_near_widths(_for_whole_word(items, typed), typed)
    return Completions(word.start, word.end, items, is_incomplete or not items)


def _grows(items: list[CompletionItem], typed: str) -> bool:
    """Whether typing on can bring other items. If not, the editor filters the list itself, and it is never stale."""
    if not typed or sum(each.label.startswith(_SIGILS) for each in items) >= name_items.MOST_ITEMS:
        return True
    names_dialects = any(each.detail == vocabulary_items.DIALECT for each in items)
    return names_dialects and (typed.startswith(_SIGILS) or len(typed) < op_items.SHORTEST_DIALECT_PREFIX)


def _with_near_widths(items: list[CompletionItem], typed: str) -> list[CompletionItem]:
    """An editor that filters the list would take a finished `i4` for the start of `i64`, unless both are in it."""
    listed = {each.label for each in items}
    if not typed.isalpha() or "i32" not in listed:
        return items
    near = dict.fromkeys(
        f"{found[1]}{''.join(digits)}"
        for each in items
        if (found := _INTEGER_TYPE.fullmatch(each.label)) and each.label[0] == typed[0]
        for count in range(len(found[2]))
        for digits in permutations(found[2], count + 1)
    )
    return [*items, *(CompletionItem(name, CompletionKind.CLASS, rank=_LAST) for name in near if name not in listed)]


def _items(analysis: MlirAnalysis, place: Place, word: _Word) -> Iterable[CompletionItem]:
    typed, start, lead = word.typed, word.start, word.lead
    before_op, quoted = _BEFORE_OP.search(lead), open_text(lead + typed)
    if typed[:1].isdigit() or (quoted and quoted != f'"{typed}') or (quoted and typed.startswith(_SIGILS)):
        return ()
    if typed.startswith(_SIGILS):
        # Until `on_type` has mended a sigil that is typed twice, the name starts at the first.
        start -= lead.endswith(typed[0])
        if is_new_name(analysis, place.op, typed[0], start, word.end):
            return name_items.missing_blocks(place) if typed[0] == "^" else ()
        return _names(analysis, place, typed, lead, start, word.end)
    in_op_name = place.op is not None and place.op.form.kind is Kind.OP and place.op.span()[0] == start
    if in_op_name or (before_op and _starts_op(analysis, place, before_op, start)):
        results = _named_results(lead) if lead.rstrip(' \t"').endswith("=") else 0
        op_start = op_items.OpStart(place.region, results, bool(quoted), word.tail.strip() in ("", "}"))
        return op_items.ops(analysis, op_start, typed, start)
    if place.op is not None:
        first = start - len('"') * bool(quoted)
        if named := members.items(analysis, place.op, tokens_before(analysis, place.op, first), first, bool(quoted)):
            return named
        if quoted and op_strings.takes_op_name(analysis, place.op, tokens_before(analysis, place.op, first), start):
            return op_strings.items(analysis.registry, typed)
    if quoted:
        return _within_quotes(analysis, place.op, start - len('"'))
    items: dict[str, CompletionItem] = {}
    for item in _within_op(analysis, place, start, word.end, word.after_sizes):
        items.setdefault(item.label, item)
    return items.values()


def _for_whole_word(items: list[CompletionItem], typed: str) -> list[CompletionItem]:
    """An open list takes Enter and Tab for itself. So a finished word gets none, unless longer words start with it."""
    same = [each for each in items if each.label == typed and each.detail != vocabulary_items.DIALECT]
    if not same and _INTEGER_TYPE.fullmatch(typed) and any(each.label == "i32" for each in items):
        same = [CompletionItem(typed, CompletionKind.CLASS)]
    others = [each for each in items if each.label != typed]
    if same and same[0].snippet is None:
        others = [each for each in others if each.label.startswith(typed)]
        if len(same) + len(others) == 1:
            return []
    return [each._replace(rank=_FIRST) for each in same] + others


def _named_results(lead: str) -> int:
    """How many results `%a, %b:2 =` names."""
    named = _BEFORE_OP_NAME.search(lead)
    return sum(int(count[:4] or 1) for count in _RESULT.findall(named[0])) if named else 1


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
    heads = {tokens[each.opener - 1] for each in brackets if each.opener}
    if not heads.isdisjoint(_AFFINE) or (after_sizes and (bracket != "<" or head == "dense")):
        # The names of dimensions are free, and `0xFF` is a number.
        return ()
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
    return _next_part(analysis, place, op, tokens, start, end)


def _next_part(
    analysis: MlirAnalysis, place: Place, op: Op, tokens: list[str], start: int, end: int
) -> Iterable[CompletionItem]:
    """The op's usual form says what is likely, and its real syntax rules out what is impossible."""
    definition, last, ahead = op.form.definition, tokens[-1] if tokens else "", Lookahead(analysis, op, start)
    forms = usage.usages(definition) if definition and not tokens else []
    if forms and _LEADING_ATTRIBUTE.match(forms[0].text):
        return _any_attribute(analysis, start)
    types = vocabulary_items.types(analysis, start)
    keywords = vocabulary_items.keywords(analysis.registry, definition, tokens, ahead) if definition else ()
    expected = _sigil_expected(analysis, op, tokens, start)
    if ahead.is_known and expected in ("", "%"):
        expected = "%" if ahead.takes("%trial") else ""
    is_use = expected and not is_new_name(analysis, op, expected, start, end)
    names = _names(analysis, place, expected, "", start, end) if is_use else []
    if ahead.is_known:
        is_type = ahead.takes("!trial.type") and expected != "@"
    else:
        in_list = last in ("(", ",") and not _BEFORE_TYPE.isdisjoint(tokens) and expected not in ("%", "^")
        is_type = in_list or (last in _BEFORE_TYPE and not (last == "to" and expected == "%"))
    if is_type:
        return chain(name_items.operand_types(op, tokens), types, names if ahead.is_known else ())
    return chain(names, keywords if definition else types)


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
