"""`mlird diff`."""

from __future__ import annotations

import argparse
import gc
import os
import sys
from typing import NamedTuple

from mlird.cli.dumps import print_json, read_dump
from mlird.cli.inputs import Unusable, display_name, path_of, read_decoded
from mlird.cli.projects import has_wrong_config, learn_projects
from mlird.cli.report import printable
from mlird.passes.diff import ADDED, REMOVED, Diff, Hunk
from mlird.passes.dump import Dump
from mlird.passes.files import BANNER_WORDS, DumpFile
from mlird.passes.pictures import listing_of_file
from mlird.passes.sections import Picture
from mlird.passes.wording import caveat, outcome
from mlird.tasks.forks import side_by_side
from mlird.tasks.memory import collector_off
from mlird.text.diagnostics import Refusal
from mlird.text.limits import MAX_FILE_SIZE
from mlird.view.operations import Viewer
from mlird.workspace.project import Workspace

_HEAD_SIZE = 4 << 20
_BOLD = {REMOVED: "1", ADDED: "1"}
_COLOURS = {REMOVED: "31", ADDED: "32", "@": "36"}


class _Subject(NamedTuple):
    diff: Diff
    hunks: list[Hunk]
    titles: list[str]
    doubt: str = ""


def diff(arguments: argparse.Namespace, workspace: Workspace) -> int:
    # Both versions stay to the end, so there is no garbage to look for.
    with collector_off():
        status = _diff(arguments, workspace)
        gc.freeze()
    return status


def _diff(arguments: argparse.Namespace, workspace: Workspace) -> int:
    names, number = arguments.dump, arguments.section
    if has_wrong_config(learn_projects(workspace, [path_of(names[-1])], quiet=True)):
        return 2
    context = max(arguments.unified, 0)
    subject = _of_files(names, context, workspace) if number is None else _of_pass(names, number, context, workspace)
    found, hunks, titles, doubt = subject
    # What was not compared may differ.
    differs = (found.differs or None) if doubt else found.differs
    if arguments.format == "json":
        verdict = {"changed": differs, "uncompared": sorted(set(found.uncompared)), "doubt": doubt or None}
        print_json({"old": titles[0], "new": titles[1], **verdict, "hunks": map(hunk_as_json, hunks)})
    else:
        print_hunks(hunks, titles, arguments.color)
    if doubt:
        sys.stdout.flush()
        print(printable(f"mlird: {doubt}"), file=sys.stderr)
    if found.caveat:
        sys.stdout.flush()
        print(
            printable(f"mlird: {'' if found.differs else 'no difference found, but '}{found.caveat}"), file=sys.stderr
        )
    return 2 if differs is None else int(differs)


def _of_files(names: list[str], context: int, workspace: Workspace) -> _Subject:
    if len(names) != 2:
        raise Refusal("diff takes two files, or a dump and --section N")
    if all(map(_is_dump, names)):
        print("mlird: these are dumps; 'mlird compare' names the pass at which they part", file=sys.stderr)
    viewer, listings = Viewer(workspace.registry_for(path_of(names[-1]))), []
    for name in names:
        try:
            content = read_decoded(name, workspace, keeps_weights=True)
        except Unusable as cause:
            raise Refusal(f"{display_name(name)}: {cause}") from None
        if content is None:
            raise Refusal(f"{display_name(name)}: this file is over {MAX_FILE_SIZE >> 20} MiB")
        listings.append(listing_of_file(content.decode("utf-8-sig", "surrogateescape"), viewer))
    found = Diff(*listings)
    return _Subject(found, found.hunks(context), [display_name(name) for name in names])


def _is_dump(name: str) -> bool:
    return os.path.isfile(name) and DumpFile(name).read(0, _HEAD_SIZE).count(BANNER_WORDS) > 1


def _of_pass(names: list[str], number: int, context: int, workspace: Workspace) -> _Subject:
    dump = read_dump(names, lambda dump: dump.tells_all_of(number))
    dump.registry, section = workspace.registry_for(path_of(names[-1])), dump.section(number)
    change = dump.blame.change(section)
    if change is None:
        raise Refusal(f"section {number} has nothing to be compared with: {outcome(dump, section)}")

    def compare() -> tuple[Diff, list[Hunk]]:
        found = Diff(*map(dump.listing, change))
        return found, found.hunks(context)

    # Whose work the change is takes a look at every section.
    # Two processes can't read one copy of a stream, since they would share its position.
    may_fork = all(each.file.is_on_disk for each in dump.sections)
    compared, doubt = side_by_side(compare, lambda: caveat(dump, section), may_fork)
    sides = ("last seen before" if doubt else "before", "after")
    titles = [f"{_place(dump, side)}\t{when} {section.short_name}" for side, when in zip(change, sides, strict=True)]
    return _Subject(*compared, titles, doubt)


def _place(dump: Dump, picture: Picture) -> str:
    section = dump.sections[picture[0].section]
    return f"{section.file.name} (section {section.number})"


def print_hunks(hunks: list[Hunk], titles: list[str], colours: str) -> None:
    is_terminal = sys.stdout.isatty() and not os.environ.get("NO_COLOR")
    is_coloured = colours == "always" or (colours == "auto" and is_terminal)

    def show(lines: list[str], colours: dict[str, str]) -> None:
        lines = list(map(printable, lines))
        if is_coloured:
            lines = [f"\x1b[{colours[line[0]]}m{line}\x1b[m" if line[0] in colours else line for line in lines]
        print("\n".join(lines))

    if hunks:
        show([f"--- {titles[0]}", f"+++ {titles[1]}"], _BOLD)
    for hunk in hunks:
        show([hunk.header, *hunk.lines], _COLOURS)


def hunk_as_json(hunk: Hunk) -> dict[str, object]:
    return {"oldLine": hunk.old_line + 1, "newLine": hunk.new_line + 1, "symbol": hunk.symbol, "lines": hunk.lines}
