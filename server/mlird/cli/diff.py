"""`mlird diff`."""

from __future__ import annotations

import argparse
import os
import sys

from mlird.cli.dumps import print_json, read_dump
from mlird.cli.inputs import Unusable, display_name, path_of, read_decoded
from mlird.cli.projects import has_wrong_config, learn_projects
from mlird.cli.report import printable
from mlird.passes.diff import ADDED, REMOVED, Diff, Hunk
from mlird.passes.dump import Dump
from mlird.passes.pictures import listing_of_file
from mlird.passes.sections import Picture
from mlird.passes.wording import outcome
from mlird.text.diagnostics import Refusal
from mlird.text.limits import MAX_FILE_SIZE
from mlird.view.operations import Viewer
from mlird.workspace.project import Workspace

_BOLD = "1"
_COLOURS = {REMOVED: "31", ADDED: "32", "@": "36"}


def diff(arguments: argparse.Namespace, workspace: Workspace) -> int:
    names, number = arguments.dump, arguments.section
    if has_wrong_config(learn_projects(workspace, [path_of(names[-1])], quiet=True)):
        return 2
    found, titles = _of_files(names, workspace) if number is None else _of_pass(names, number, workspace)
    hunks = found.hunks(max(arguments.unified, 0))
    if arguments.format == "json":
        verdict = {"changed": found.differs, "uncompared": sorted(set(found.uncompared))}
        print_json({"old": titles[0], "new": titles[1], **verdict, "hunks": map(_as_json, hunks)})
    elif hunks:
        is_terminal = sys.stdout.isatty() and not os.environ.get("NO_COLOR")
        is_coloured = arguments.color == "always" or (arguments.color == "auto" and is_terminal)
        lines = [(_BOLD, f"--- {titles[0]}"), (_BOLD, f"+++ {titles[1]}")]
        lines += [(_COLOURS.get(line[0], ""), line) for hunk in hunks for line in (hunk.header, *hunk.lines)]
        for colour, line in lines:
            print(f"\x1b[{colour}m{printable(line)}\x1b[m" if colour and is_coloured else printable(line))
    if found.caveat:
        sys.stdout.flush()
        print(
            printable(f"mlird: {'' if found.differs else 'no difference found, but '}{found.caveat}"), file=sys.stderr
        )
    return 2 if found.differs is None else int(found.differs)


def _of_files(names: list[str], workspace: Workspace) -> tuple[Diff, list[str]]:
    if len(names) != 2:
        raise Refusal("diff takes two files, or a dump and --section N")
    viewer, listings = Viewer(workspace.registry_for(path_of(names[-1]))), []
    for name in names:
        try:
            content = read_decoded(name, workspace, keeps_weights=True)
        except Unusable as cause:
            raise Refusal(f"{display_name(name)}: {cause}") from None
        if content is None:
            raise Refusal(f"{display_name(name)}: this file is over {MAX_FILE_SIZE >> 20} MiB")
        listings.append(listing_of_file(content.decode("utf-8-sig", "surrogateescape"), viewer))
    return Diff(*listings), [display_name(name) for name in names]


def _of_pass(names: list[str], number: int, workspace: Workspace) -> tuple[Diff, list[str]]:
    dump = read_dump(names, lambda dump: 0 < number <= len(dump.sections) and dump.sections[number - 1].is_settled)
    dump.registry, section = workspace.registry_for(path_of(names[-1])), dump.section(number)
    change = section.change or dump.change_listed_later(section)
    if change is None:
        raise Refusal(f"section {number} has nothing to be compared with: {outcome(dump, section)}")
    titles = [
        f"{_place(dump, side)}\t{when} {section.short_name}"
        for side, when in zip(change, ("before", "after"), strict=True)
    ]
    return Diff(*map(dump.listing, change)), titles


def _place(dump: Dump, picture: Picture) -> str:
    section = dump.sections[picture[0].section]
    return f"{section.file.name} (section {section.number})"


def _as_json(hunk: Hunk) -> dict[str, object]:
    return {"oldLine": hunk.old_line + 1, "newLine": hunk.new_line + 1, "symbol": hunk.symbol, "lines": hunk.lines}
