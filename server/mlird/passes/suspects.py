"""Finds the op that an error blames, and the pass that it belongs to where its place in the log does not tell.

With threads, MLIR holds errors back until the passes on all ops have ended, and then prints them in the ops' order.
"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import takewhile
from operator import attrgetter
from typing import NamedTuple

from mlird.passes.complaints import Complaint, complaint_in, errors_in
from mlird.passes.dump import Dump
from mlird.passes.sections import Section
from mlird.skeleton.code import locations, without_comments, without_locations
from mlird.skeleton.layout import printed_ops_named
from mlird.skeleton.statements import Skeleton, Statement
from mlird.text.regex import regex

# Symbols and shapes, which the custom and the generic form of an op spell alike.
_MARKS = regex(r"@([\w$.]++)|\b(\d++(?:x\w++))")
_MOST_RIVALS = 64
_UNTOLD = "one of the errors below section {}; --mlir-disable-threading makes a dump that tells which"


class BlamedOp(NamedTuple):
    line: int
    """In the section's file, from 0."""
    text: str


def complaints_of(dump: Dump, chains: list[list[Section]]) -> dict[Section, Complaint]:
    """For the first pass of each chain of failures, as far as the log has any."""
    above = ((chain[0], complaint_in(dump.texts.log_before(chain[0].index))) for chain in chains)
    found = {section: complaint for section, complaint in above if complaint}
    taken = {each.index - 1 for chain in chains if chain[0] in found for each in chain}
    silent = [chain[0] for chain in chains if chain[0] not in found]
    for section in dump.sections[silent[0].index :] if silent else ():
        if section.has_error and section.index not in taken:
            waiting = [each for each in silent if each.index <= section.index and each not in found]
            errors = list(errors_in(dump.texts.log_after(section.index))) if waiting else []
            untold = Complaint(_UNTOLD.format(section.number))
            found |= {each: error or untold for each, error in _shared_out(dump, errors, waiting).items()}
    return found


def _shared_out(dump: Dump, errors: list[Complaint], failed: list[Section]) -> dict[Section, Complaint | None]:
    """The first error of each pass, or None if several may be that."""
    failed = sorted(failed, key=attrgetter("turns"))
    is_in_order = len({each.turns for each in failed} - {()}) == len(failed)
    alike: dict[tuple[tuple[Section, ...], str], list[Complaint]] = {}
    for error in errors:
        rivals = [each for each in failed if _holds_its_op(dump, each, error)] if len(failed) <= _MOST_RIVALS else []
        alike.setdefault((tuple(rivals or failed), error.op_name), []).append(error)
    found: dict[Section, Complaint | None] = {}
    for (sections, _), own in alike.items():
        is_told = len(sections) == 1 or (len(own) == len(sections) and (is_in_order or len(set(own)) == 1))
        found = (dict(zip(sections, own, strict=False)) if is_told else dict.fromkeys(sections)) | found
    return found


def _last_passes(dump: Dump) -> dict[Section, bool]:
    """In a "Before" dump, the innermost pass on each op that was at work at the end, the latest first.

    Each comes with whether it stopped short of passes that ran on other ops.
    """
    courses: dict[object, list[str]] = {}
    found, around = {}, set[object]()
    for section in takewhile(lambda each: each.turns or each.is_function, reversed(dump.sections)):
        op = section.turns or section.target
        holders = [section.turns[:depth] for depth in range(len(section.turns))]
        if op not in around and courses.keys().isdisjoint(holders):
            found[section] = op
        courses.setdefault(op, []).append(section.pass_key)
        around.update([op, *holders])
    starts = {course[start:] for course in set(map(tuple, courses.values())) for start in range(1, len(course))}
    return {section: tuple(courses[op]) in starts for section, op in found.items()}


def has_rival(dump: Dump, complaint: Complaint) -> bool:
    """Whether what ends a "Before" dump may as well be of a pass on another op, in another thread."""
    last, stops = dump.sections[-1], _last_passes(dump)
    others = [each for each in stops if each is not last and not each.has_error]
    if any(map(stops.get, others)):
        return True
    return not stops.get(last) and any(_holds_its_op(dump, each, complaint) for each in others)


def blamed_op(dump: Dump, section: Section, complaint: Complaint) -> BlamedOp | None:
    """None unless just one op of the section fits."""
    ops = list(_ops_at(dump, section, complaint))
    if len(ops) > 1:
        ops = [op for op in ops if _is_spelled_alike(op[1], complaint)]
    return BlamedOp(dump.texts.line_of(section.index, ops[0][0]), ops[0][1]) if len(ops) == 1 else None


def name_in(complaint: Complaint) -> str:
    """Where the source is MLIR, its line tells."""
    if not (complaint.echo and complaint.place and complaint.place.file.endswith((".mlir", "<stdin>"))):
        return ""
    heading = Skeleton(complaint.echo).heading(Statement(0, len(complaint.echo), []))
    return heading.name if heading else ""


def _holds_its_op(dump: Dump, section: Section, complaint: Complaint) -> bool:
    return any(_is_spelled_alike(line, complaint) for _, line in _ops_at(dump, section, complaint))


def _is_spelled_alike(line: str, complaint: Complaint) -> bool:
    text = complaint.op_text
    marks = ((f"@{symbol}", f'"{symbol}"') if symbol else (shape,) for symbol, shape in _MARKS.findall(line))
    return not text or all(any(each in text for each in spellings) for spellings in marks)


def _ops_at(dump: Dump, section: Section, complaint: Complaint) -> Iterator[tuple[int, str]]:
    """The offset and first line of each op with the name that it blames, and its place if the dump has locations."""
    name, place = complaint.op_name or name_in(complaint), complaint.place
    if section.span is None or not name:
        return
    text, aliases = dump.texts.of(section.index), dump.texts.aliases(section.index)
    for op in printed_ops_named(text, name, section.span.start, section.span.end):
        last = text[max(text.rfind("\n", op.start, op.end), op.start) : op.end]
        own = [aliases.expand(last[start:end]) for start, end in locations(last) if end == len(last)]
        if not (own and place) or f'{place.file}":{place.line}:{place.column}' in own[0]:
            yield op.start, without_locations(without_comments(text[op.start : op.end].partition("\n")[0])).strip()
