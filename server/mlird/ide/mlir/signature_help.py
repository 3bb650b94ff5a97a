"""Shows what a call, a branch or an op takes, and which part the cursor is at."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import pairwise

from mlird.ide.markdown import code_block, paragraphs, shorten
from mlird.ide.mlir import describe, manual, usage
from mlird.ide.mlir.cursor import Role, bare_parameters, declaration_of, names_in
from mlird.ide.mlir.place import (
    CLOSERS,
    OPENERS,
    TOKEN,
    line_before,
    open_brackets,
    open_text,
    place_at,
    starts_next_op,
    tokens_before,
)
from mlird.ide.results import Parameter, SignatureHelp
from mlird.ir.attributes import name_text
from mlird.ir.definitions import Arity, OpDef
from mlird.ir.tree import Argument, Op
from mlird.ir.types import function
from mlird.sema.analysis import MlirAnalysis
from mlird.text.regex import regex

_DICTIONARY = regex(r"\{\w+ = [^{}]*\}")


def signature_help(analysis: MlirAnalysis, offset: int) -> SignatureHelp | None:
    op = place_at(analysis, offset).op
    if op is None or offset <= op.span()[1] or open_text(line_before(analysis, offset)).startswith("//"):
        return None
    if starts_next_op(analysis, op, offset):
        return None
    tokens, definition = tokens_before(analysis, op, offset), op.form.definition
    if found := _target(analysis, op, tokens, offset):
        return found
    if definition is None:
        return None
    if op.form.generic or not usage.usages(definition):
        return _declared(definition, tokens)
    return _spelled(definition, min(sum(op.form.result_counts), usage.MOST_RESULTS), tokens)


def _target(analysis: MlirAnalysis, op: Op, tokens: list[str], offset: int) -> SignatureHelp | None:
    """Inside the parentheses that follow a function's or a block's name."""
    bracket = next((each for each in open_brackets(tokens) if tokens[each.opener] == "("), None)
    if bracket is None or not bracket.opener or tokens[bracket.opener - 1][0] not in '@^"':
        return None
    before = [each for each in names_in(op) if each.role in (Role.SYMBOL, Role.BLOCK) and each.end < offset]
    declaration = declaration_of(analysis, max(before, key=lambda each: each.end)) if before else None
    if declaration is None or declaration.op is op or ":" in tokens[bracket.opener :]:
        return None
    target = declaration.op
    if declaration.role is Role.BLOCK and target.block:
        return _listed(target.name, [_typed(each) for each in target.block.arguments], "", bracket.commas)
    signature = describe.function_type(target)
    labels = [_typed(each) for region in target.regions[:1] for block in region.blocks[:1] for each in block.arguments]
    if signature and len(labels) != len(signature.inputs):
        names = [f"{target.names[slot]}: " for slot in bare_parameters(target)]
        labels = ["".join(names[n : n + 1]) + shorten(each.text) for n, each in enumerate(signature.inputs)]
    results = function((), signature.results).text.removeprefix("()") if signature and signature.results else ""
    comment = describe.comment_above(analysis.buffer, target)
    return _listed(f"@{name_text(declaration.text[1:])}", labels, shorten(results), bracket.commas, comment)


def _typed(argument: Argument) -> str:
    return f"{argument.name}: {shorten(argument.type.text)}" if argument.type else argument.name


def _listed(
    name: str, labels: Sequence[str], tail: str, active: int, documentation: str = "", notes: Sequence[str] = ()
) -> SignatureHelp:
    parameters, start = [], len(name) + len("(")
    for index, label in enumerate(labels):
        parameters.append(Parameter(start, start + len(label), notes[index] if notes else ""))
        start += len(label) + len(", ")
    label = f"{name}({', '.join(labels)}){tail}"
    return SignatureHelp(label, parameters, active if active < len(labels) else None, documentation)


def _declared(definition: OpDef, tokens: list[str]) -> SignatureHelp:
    """For the generic form, and for a syntax that only C++ knows."""
    parts = [manual.group_part(group) for group in definition.operands]
    count = sum(token[0] == "%" for token in tokens[:-1])
    variadic = [index for index, group in enumerate(definition.operands) if group.arity is Arity.VARIADIC]
    active = len(parts) if ":" in tokens else min([count, *variadic])
    tail = manual.signature(definition).partition(")")[2]
    labels, notes = [part.label for part in parts], [part.admits for part in parts]
    return _listed(definition.name, labels, tail, active, manual.summary(definition), notes)


def _spelled(definition: OpDef, results: int, tokens: list[str]) -> SignatureHelp:
    """The form that has most of the words written so far, above the op's other forms."""
    forms, words = usage.usages(definition), set(filter(str.isidentifier, tokens))
    form = max(forms, key=lambda each: _fit(each, words, results))
    template, others = form.on_one_line(results), [definition.name + each.shown() for each in forms if each != form]
    parts = [*map(manual.group_part, definition.operands), *map(manual.field_part, definition.fields.values())]
    notes = {part.name: part.admits for part in parts}
    pieces = usage.BLANK.split(template)
    label, parameters = definition.name, []
    for index, piece in enumerate(pieces):
        if index % 2:
            parameters.append(Parameter(len(label), len(label) + len(piece), notes.get(piece.lstrip("%@^"), "")))
        label += piece
    active = _active_blank(template, tokens) if parameters else None
    documentation = paragraphs(manual.summary(definition), code_block("\n".join(others)) if others else None)
    return SignatureHelp(label, parameters, active, documentation)


def _fit(form: usage.Usage, words: set[str], results: int) -> tuple[int, bool]:
    return len(words.intersection(form.keywords)), form.needs_results == bool(results)


def _active_blank(template: str, tokens: list[str]) -> int | None:
    """A dictionary's entries may come in any order, so there the key decides, and elsewhere they are left out."""
    brackets = open_brackets(tokens)
    if brackets and tokens[brackets[0].opener] == "{" and "{ `" not in template:
        entries = _outside_brackets(tokens[brackets[0].opener + 1 :])
        keys = [token for (_, before), (_, token) in pairwise([(0, ","), *entries]) if before == ","]
        key = keys[-1].strip('"') if len(keys) > brackets[0].commas else ""
        entry = re.search(rf"[{{ ]{re.escape(key)} = ", template) if key else None
        return _blanks_in(template[: entry.start()]) if entry else None
    active = _blank_reached(usage.BLANK.split(_DICTIONARY.sub("", template))[:-1:2], tokens)
    dictionary = _DICTIONARY.search(template)
    if dictionary and active >= _blanks_in(template[: dictionary.start()]):
        active += _blanks_in(dictionary[0])
    return active


def _blanks_in(template: str) -> int:
    return len(usage.BLANK.findall(template))


def _outside_brackets(tokens: list[str]) -> list[tuple[int, str]]:
    """Each with its place among the tokens."""
    found, depth = [], 0
    for position, token in enumerate(tokens):
        if depth <= 0:
            found.append((position, token))
        depth += (token in OPENERS) - (token in CLOSERS)
    return found


def _blank_reached(gaps: Sequence[str], tokens: list[str]) -> int:
    """The last blank whose fixed text before it has been typed. Bracketed text that the template lacks is skipped."""
    # A sigil or a quote beside a blank is part of the blank's token.
    fixed = [TOKEN.findall(re.sub('[…@"]', "", gap)) for gap in gaps]
    first, position = _last_keyword(fixed, tokens)
    if position < len(tokens) and tokens[position] in fixed[first] and _is_landmark(tokens[position]):
        del fixed[first][: fixed[first].index(tokens[position])]
    for index, literals in enumerate(fixed[first:], first):
        if index and not literals:
            position += 1
        for literal in literals:
            # The `(` of `: (types)` need not be there yet.
            if position == len(tokens) and tokens[-1:] == [":"] and literal == "(" and ":" in literals:
                return index
            depth = 0
            while position < len(tokens) and (depth > 0 or tokens[position] != literal):
                depth += (tokens[position] in OPENERS) - (tokens[position] in CLOSERS)
                position += 1
            position += 1
        if position > len(tokens):
            return max(index - 1, 0)
    return len(gaps) - 1


def _is_landmark(token: str) -> bool:
    return token.isidentifier() or token == "->"


def _last_keyword(fixed: list[list[str]], tokens: list[str]) -> tuple[int, int]:
    """The gap and the token to start from. A keyword that the template has just once allows for omitted clauses."""
    for position, token in reversed(_outside_brackets(tokens)):
        gaps = [index for index, literals in enumerate(fixed) for literal in literals if literal == token]
        if _is_landmark(token) and len(gaps) == 1:
            return gaps[0], position
    return 0, 0
