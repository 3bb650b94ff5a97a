"""The ways to make a program smaller. Each lists what it could take away, and gives the text without some of that."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any, NamedTuple

from mlird.cutting.brackets import Bracketed, bracketed
from mlird.cutting.copying import text_of
from mlird.cutting.plans import Cut
from mlird.cutting.program import Program, arguments_of
from mlird.cutting.signatures import is_return
from mlird.cutting.stripping import ELIDED, LONG_CONSTANT, location_edits, weights
from mlird.ir.attributes import ElementsAttr
from mlird.ir.tree import Argument, Op, Value
from mlird.ir.types import FloatType, ShapedType
from mlird.skeleton.code import Span
from mlird.syntax.metadata import OPENER
from mlird.text.edits import TextEdit, edited
from mlird.view.spans import written_parts

_SHORT_CONSTANT = 40
_OF_SYMBOLS = frozenset({"sym_name", "function_type"})


@dataclass(frozen=True, slots=True)
class Move:
    name: str
    items: Callable[[Program], Sequence[Any]]
    without: Callable[[Program, Sequence[Any]], Iterator[str]]
    """There may be several ways."""


def with_only(program: Program, ops: Collection[Op], replaced: Mapping[Value, Value] | None = None) -> str:
    """And the ops around them. An argument goes only with its last user."""
    kept = {*ops, *(each for op in ops for each in op.ancestors())}
    return text_of(program, Cut(kept, spared=set(_idle_arguments(program)), replaced=replaced or {}))


def with_constants(program: Program, ops: Collection[Op]) -> set[Op]:
    """A compiler often takes another way for an operand that is no constant."""
    found = set(ops)
    for _ in range(2):
        sources = {each.defining_op for op in found for each in program.used_by(op)}
        found.update(each for each in sources if each and _is_constant(program, each))
    return found


def _is_constant(program: Program, op: Op) -> bool:
    """Or is made of constants alone, as a list of sizes is."""
    sources = (each.defining_op for each in program.used_by(op))
    return not op.regions and program.is_used(op) and all(each and not program.mentions(each) for each in sources)


def _droppable(program: Program) -> list[Op]:
    """Any other terminator goes with its op."""
    return [op for op in program.ops if not program.is_terminator(op) or _ends_a_function_block(program, op)]


def _ends_a_function_block(program: Program, op: Op) -> bool:
    return op.parent is not None and program.is_terminator(op) and program.is_function(op.parent)


def _without_ops(program: Program, gone: Sequence[Op], keeps_constants: bool = False) -> Iterator[str]:
    endings = {op for op in gone if _ends_a_function_block(program, op)}
    others = set(gone) - endings
    left = [op for op in _droppable(program) if op not in others]
    choices = [[op for op in left if op not in endings]]
    if others and any(op.form.successors for op in endings):
        choices.append(left)
    for ops in choices:
        if keeps_constants:
            yield with_only(program, with_constants(program, [op for op in ops if not _is_constant(program, op)]))
        else:
            yield with_only(program, ops)


def _branching(program: Program) -> list[Op]:
    return [op for op in program.ops if program.is_function(op) and len(op.regions[0].blocks) > 1]


def _flattened(program: Program, functions: Sequence[Op]) -> Iterator[str]:
    return _without_ops(program, [each for op in functions for each in program.terminators(op)[:-1]])


def _holders(program: Program) -> list[Op]:
    holders = (op for op in program.ops if op.regions and not program.is_function(op))
    return [op for op in holders if not all(map(program.is_terminator, program.inside(op)))]


def _hoisted(program: Program, holders: Sequence[Op]) -> Iterator[str]:
    yield text_of(program, Cut(set(program.ops).difference(holders), spared=set(_idle_arguments(program))))


def _links(program: Program) -> list[tuple[Value, Value]]:
    """The result of each op in the middle of a chain, and an operand that could stand for it."""
    found = []
    for op in program.ops:
        results = program.results(op)
        if len(results) == 1 and program.is_used(op) and (type := program.type_text(results[0])):
            alike = [each for each in program.used_by(op) if each.defining_op and program.type_text(each) == type]
            found += [(results[0], each) for each in alike[:1]]
    return found


def _bypassed(program: Program, links: Sequence[tuple[Value, Value]]) -> Iterator[str]:
    replaced: dict[Value, Value] = {}
    for result, operand in links:
        replaced[result] = replaced.get(operand, operand)
    gone = {each for value in replaced for each in value.holder.walk()}
    yield with_only(program, [op for op in program.ops if op not in gone], replaced)


def _doubtful_terminators(program: Program) -> list[TextEdit]:
    last = (op for op in program.ops if op.form.definition is None and program.is_terminator(op))
    return [TextEdit(*program.view.span(op), "") for op in last if not is_return(op)]


def _idle_arguments(program: Program) -> list[Argument]:
    entries = (op.regions[0].blocks[0] for op in program.ops if program.is_function(op))
    values = (each for block in entries for each in arguments_of(block) if not program.users(each))
    return [each.owner for each in values if isinstance(each.owner, Argument)]


def _without_arguments(program: Program, gone: Sequence[Argument]) -> Iterator[str]:
    yield text_of(program, Cut(program.ops, spared=set(_idle_arguments(program)).difference(gone)))


def _locations(program: Program) -> list[list[TextEdit]]:
    edits = list(location_edits(program.text))
    return [edits] if edits else []


def _constants(program: Program) -> list[TextEdit]:
    found = []
    for op in program.ops:
        text = program.own_text(op)
        for start, end, value, _ in written_parts(program.view, op) if "dense" in text or "#" in text else ():
            if isinstance(value, ElementsAttr) and isinstance(value.type, ShapedType):
                is_long = value.kind != "dense" or value.literal is None or len(value.literal) > _SHORT_CONSTANT
                one = "1.0" if isinstance(value.type.element, FloatType) else "1"
                found += [TextEdit(start, end, f"dense<{one}> : {value.type.text}")] * is_long
    return found


def _long_literals(program: Program) -> list[TextEdit]:
    """Also where no splat would do, or the syntax keeps the type apart."""
    spans = (span for span in weights(program.text) if not program.text.startswith(OPENER, span[0]))
    return [TextEdit(start, end, ELIDED) for start, end in spans if end - start > LONG_CONSTANT]


def _with_edits(program: Program, edits: Sequence[TextEdit]) -> Iterator[str]:
    """Also without the aliases and resources that are no longer needed."""
    changed = Program.read(edited(program.text, edits), program.view.viewer)
    yield with_only(changed, changed.ops)


class _Entry(NamedTuple):
    dictionary: Bracketed
    span: Span


def _entries(program: Program) -> list[_Entry]:
    """Of the dictionaries of ops, but for those that an op is known to need."""
    found, text = list[_Entry](), program.text
    for op in program.ops:
        fields = op.form.definition.fields if op.form.definition else {}
        dictionary, position = None, program.view.span(op)[0]
        for start, end, _, key in written_parts(program.view, op) if "{" in program.own_text(op) else ():
            if key and (dictionary is None or end > dictionary.end):
                dictionary = bracketed(text, text.rindex("{", position, start), program.view.span(op)[1])
            position = end
            if key and dictionary and key not in _OF_SYMBOLS and (key not in fields or fields[key].optional):
                found += [_Entry(dictionary, span) for span in dictionary.items if span[0] < end <= span[1]]
    return found


def _without_entries(program: Program, gone: Sequence[_Entry]) -> Iterator[str]:
    edits, text = [], program.text
    for (start, end, items), entries in groupby(gone, lambda each: each.dictionary):
        spans = {each.span for each in entries}
        if left := [text[slice(*span)] for span in items if span not in spans]:
            edits.append(TextEdit(start, end, f"{{{', '.join(left)}}}"))
            continue
        if text[start - 1 : start] + text[end : end + 1] == "<>":
            start, end = start - 1, end + 1
        before = text[max(start - 20, 0) : start]
        edits.append(TextEdit(start - len(before) + len(before.rstrip(" ").removesuffix(" attributes")), end, ""))
    return _with_edits(program, edits)


MOVES = (
    Move("joining blocks", _branching, _flattened),
    Move(
        "dropping ops",
        lambda program: [op for op in _droppable(program) if not _is_constant(program, op)],
        lambda program, gone: _without_ops(program, gone, keeps_constants=True),
    ),
    Move("hoisting regions", _holders, _hoisted),
    Move("bypassing ops", _links, _bypassed),
    Move("dropping constants", _droppable, _without_ops),
    Move("dropping last ops", _doubtful_terminators, _with_edits),
    Move("dropping arguments", _idle_arguments, _without_arguments),
    Move("dropping locations", _locations, lambda program, edits: _with_edits(program, edits[0])),
    Move("shrinking constants", _constants, _with_edits),
    Move("eliding constants", _long_literals, _with_edits),
    Move("dropping attributes", _entries, _without_entries),
)
