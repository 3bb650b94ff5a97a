"""Tells each failure of a dump once: the innermost pass, the compiler's message, and the op that it blames."""

from __future__ import annotations

import os
import shlex
from pathlib import Path
from typing import NamedTuple

from mlird.passes.blame import REACH
from mlird.passes.complaints import Complaint, Place, complaint_in
from mlird.passes.dump import Dump
from mlird.passes.extract import input_of, pipeline_of
from mlird.passes.options import Options, options_in
from mlird.passes.sections import Section
from mlird.passes.tools import tool_for
from mlird.skeleton.code import locations, without_comments, without_locations
from mlird.skeleton.layout import printed_ops_named
from mlird.skeleton.statements import Skeleton, Statement
from mlird.text.diagnostics import Refusal
from mlird.text.regex import regex
from mlird.text.sources import source_line

# Symbols and shapes, which the custom and the generic form of an op spell alike.
_MARKS = regex(r"@([\w$.]++)|\b(\d++(?:x\w++))")
_OWN_NAME = regex(r"%(?!arg\d|c\d|cst)[A-Za-z_]\w*+")


class BlamedOp(NamedTuple):
    line: int
    """In the section's file, from 0."""
    text: str


class Failure(NamedTuple):
    section: Section
    """That of the pass; if that is not known, the last before the failure."""
    is_of_its_pass: bool
    callers: list[Section]
    """The passes that ran it, and failed with it."""
    complaint: Complaint
    op: BlamedOp | None
    """None unless just one op of the section fits."""
    source_file: Path | None
    source: str
    command: str
    """Runs the pass again. Empty if the dump lacks its input."""
    guesses_tool: bool
    options: Options
    """Those in the command."""
    lacks_banners: bool
    """A dump with a "Before" section for each pass would tell which failed."""


def failures_of(dump: Dump) -> list[Failure]:
    found = []
    for section, *callers in dump.blame.nesting.failures:
        logs = (complaint_in(dump.texts.log_before(each.index)) for each in (section, *callers))
        found.append(_failure(dump, section, True, callers, next(filter(None, logs), Complaint())))
    last = dump.sections[-1] if dump.sections else None
    complaint = complaint_in(dump.texts.log_after(last.index)) if last and last.has_banner else None
    # What follows a failed pass is only its echo, unless the compiler then crashed.
    if last and complaint and (not found or (complaint.is_crash and not last.failed)):
        running = _running(dump, complaint)
        found.append(_failure(dump, running or last, running is not None, [], complaint))
    return found


def _running(dump: Dump, complaint: Complaint) -> Section | None:
    """The pass that was at work when the dump ended."""
    blame, last = dump.blame, dump.sections[-1]
    if complaint.running:
        named = (each for each in reversed(dump.sections) if each.is_before and each.name == complaint.running)
        return next((each for each in named if each not in blame.nesting.partners), None)
    if not blame.nesting.partners and (complaint.is_of_next_tool or _may_be_in_output(dump, complaint)):
        return None
    if last.is_before:
        # Unless the dump is of chosen passes, as those of one name are.
        return last if len({each.name for each in dump.sections}) > 1 or len(dump.sections) == 1 else None
    partners = blame.nesting.partners
    if not all(each in partners for each in dump.sections if not each.is_before):
        return blame.nesting.parents.get(last)
    # With both banners for each pass, it is the innermost that has not ended.
    opened = [each for each in dump.sections if each.is_before and each not in partners]
    is_whole = len({each.name for each in partners}) > 1 or len(opened) == 1
    return opened[-1] if 0 < len(opened) < REACH and is_whole else None


def _may_be_in_output(dump: Dump, complaint: Complaint) -> bool:
    """Whether its place may be in the result of the last pass, which the next tool has read, and not in the input."""
    name = _name_in(complaint)
    if complaint.is_crash or not name or not complaint.op_name.endswith(name):
        return False
    sights = [(each.span, not each.links) for each in dump.sections if each.span]
    if not any(name in dump.texts.at(span) for span, is_first in sights if is_first):
        return True
    # In what MLIR prints, a value is defined in a function in a module, and has none of the user's names.
    last = dump.texts.at(sights[-1][0])
    is_handwritten = complaint.indent < 4 and complaint.echo.startswith("%")
    is_handwritten |= not set(_OWN_NAME.findall(complaint.echo)).issubset(_OWN_NAME.findall(last))
    return complaint.may_be_of_verifier and not is_handwritten


def _failure(dump: Dump, section: Section, is_known: bool, callers: list[Section], complaint: Complaint) -> Failure:
    place = complaint.place
    path = place and _source_file(section, place)
    source = complaint.echo or (source_line(path, place.line - 1) if path and place else "")
    is_elsewhere = not is_known and section.is_before and _may_be_in_output(dump, complaint)
    op = None if is_elsewhere else _blamed_op(dump, section, complaint)
    can_rerun = is_known and _can_rerun(dump, section)
    options = options_in(dump, section) if can_rerun else Options("")
    command, guesses_tool = _command(dump, section, options) if can_rerun else ("", False)
    has_banners = len({each.name for each in dump.sections if each.is_before}) > 1
    lacks_banners = not (is_known or has_banners or complaint.is_of_next_tool)
    return Failure(
        section, is_known, callers, complaint, op, path, source, command, guesses_tool, options, lacks_banners
    )


def _source_file(section: Section, place: Place) -> Path | None:
    folders = Path(os.path.abspath(section.file.name)).parents
    return next((path for folder in (*folders, Path.cwd()) if os.path.isfile(path := folder / place.file)), None)


def _can_rerun(dump: Dump, section: Section) -> bool:
    try:
        input_of(dump, section)
    except Refusal:
        return False
    return bool(section.banner and section.banner.flag and section.layout and section.layout.is_whole)


def _command(dump: Dump, section: Section, options: Options) -> tuple[str, bool]:
    """With whether its tool is a guess."""
    given = shlex.join(["mlird", "passes", *dump.names, "--input", str(section.number)])
    tool, is_guess = tool_for(dump, section)
    return f"{given} | {shlex.quote(tool)} --pass-pipeline={shlex.quote(pipeline_of(dump, section, options))}", is_guess


def _blamed_op(dump: Dump, section: Section, complaint: Complaint) -> BlamedOp | None:
    name, place = complaint.op_name or _name_in(complaint), complaint.place
    if section.span is None or not name:
        return None
    text, aliases = dump.texts.of(section.index), dump.texts.aliases(section.index)

    def first_line(op: Statement) -> str:
        return without_locations(without_comments(text[op.start : op.end].partition("\n")[0])).strip()

    def is_there(op: Statement) -> bool:
        """True too where the dump has no locations."""
        last = text[max(text.rfind("\n", op.start, op.end), op.start) : op.end]
        own = [aliases.expand(last[start:end]) for start, end in locations(last) if end == len(last)]
        return not (own and place) or f'{place.file}":{place.line}:{place.column}' in own[0]

    ops = list(filter(is_there, printed_ops_named(text, name, section.span.start, section.span.end)))
    if len(ops) > 1 and complaint.op_text:
        marks = ([one or other for one, other in _MARKS.findall(first_line(op))] for op in ops)
        ops = [op for op, own in zip(ops, marks, strict=True) if all(mark in complaint.op_text for mark in own)]
    return BlamedOp(dump.texts.line_of(section.index, ops[0].start), first_line(ops[0])) if len(ops) == 1 else None


def _name_in(complaint: Complaint) -> str:
    """Where the source is MLIR, its line tells."""
    if not (complaint.echo and complaint.place and complaint.place.file.endswith((".mlir", "<stdin>"))):
        return ""
    heading = Skeleton(complaint.echo).heading(Statement(0, len(complaint.echo), []))
    return heading.name if heading else ""
