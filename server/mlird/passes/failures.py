"""Tells each failure of a dump once: the innermost pass, the compiler's message, and the op that it blames."""

from __future__ import annotations

import os
import shlex
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from mlird.passes.blame import REACH
from mlird.passes.complaints import Complaint, Place, complaint_in
from mlird.passes.dump import Dump
from mlird.passes.extract import input_of, pipeline_of
from mlird.passes.options import Options, options_in
from mlird.passes.sections import Section
from mlird.passes.suspects import BlamedOp, blamed_op, complaints_of, has_rival, name_in
from mlird.passes.tools import tool_for
from mlird.text.diagnostics import Refusal
from mlird.text.regex import regex
from mlird.text.sources import source_line

_OWN_NAME = regex(r"%(?!arg\d|c\d|cst)[A-Za-z_]\w*+")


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
    chains = dump.blame.nesting.failures
    told = complaints_of(dump, chains)
    found = [_failure(dump, section, True, callers, told.get(section, Complaint())) for section, *callers in chains]
    last = dump.sections[-1] if dump.sections else None
    complaint = complaint_in(dump.texts.log_after(last.index)) if last and last.has_banner else None
    # What follows a failed pass is only its echo, unless the compiler then crashed.
    if last and complaint and (not found or (complaint.is_crash and not last.failed)):
        running = _running(dump, complaint)
        found.append(_failure(dump, running or last, running is not None, [], complaint))
    return [*_unmarked_failures(dump), *found]


def _unmarked_failures(dump: Dump) -> Iterator[Failure]:
    """No "Before" banner tells of a failure, after which the passes on the other ops still run."""
    last_on_their_ops = [each for each in dump.sections[:-1] if each.has_error and each.change is None]
    for section in last_on_their_ops if all(each.is_before for each in dump.sections) else ():
        if complaint := complaint_in(dump.texts.log_after(section.index)):
            yield _failure(dump, section, _shows_each_start(dump), [], complaint)


def _shows_each_start(dump: Dump) -> bool:
    """Unless the dump is of chosen passes, as those of one name are."""
    is_varied = len({each.name for each in dump.sections}) > 1
    return len(dump.sections) == 1 or (is_varied and not dump.blame.is_of_chosen_passes)


def _running(dump: Dump, complaint: Complaint) -> Section | None:
    """The pass that was at work when the dump ended."""
    blame, last = dump.blame, dump.sections[-1]
    if complaint.running:
        named = (each for each in reversed(dump.sections) if each.is_before and each.name == complaint.running)
        return next((each for each in named if each not in blame.nesting.partners), None)
    if not blame.nesting.partners and (complaint.is_of_next_tool or _may_be_in_output(dump, complaint)):
        return None
    if last.is_before:
        is_known = _shows_each_start(dump) and (blame.nesting.partners or not has_rival(dump, complaint))
        return last if is_known else None
    partners = blame.nesting.partners
    if not all(each in partners for each in dump.sections if not each.is_before):
        return blame.nesting.parents.get(last)
    # With both banners for each pass, it is the innermost that has not ended.
    opened = [each for each in dump.sections if each.is_before and each not in partners]
    is_whole = len({each.name for each in partners}) > 1 or len(opened) == 1
    return opened[-1] if 0 < len(opened) < REACH and is_whole else None


def _may_be_in_output(dump: Dump, complaint: Complaint) -> bool:
    """Whether its place may be in the result of the last pass, which the next tool has read, and not in the input."""
    name = name_in(complaint)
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
    is_elsewhere = not is_known and section.is_before
    is_elsewhere = is_elsewhere and (_may_be_in_output(dump, complaint) or has_rival(dump, complaint))
    op = None if is_elsewhere else blamed_op(dump, section, complaint)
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
    return bool(section.banner and section.banner.flag and section.is_whole)


def _command(dump: Dump, section: Section, options: Options) -> tuple[str, bool]:
    """With whether its tool is a guess."""
    given = shlex.join(["mlird", "passes", *dump.names, "--input", str(section.number)])
    tool, is_guess = tool_for(dump, section)
    return f"{given} | {shlex.quote(tool)} --pass-pipeline={shlex.quote(pipeline_of(dump, section, options))}", is_guess
