"""`mlird rename`: gives an op, a type or an attribute of a project another name."""

from __future__ import annotations

import argparse
import sys
from codecs import BOM_UTF8
from collections.abc import Callable, Iterator
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from mlird.ide.project_rename import FileChange, Left, Plan
    from mlird.workspace.project import Workspace
    from mlird.workspace.writing import Change

_MOST_QUOTED = 50
_MOST_QUOTED_OF_A_FILE = 3
_EPILOG = "exit status: 0 if it is renamed, 1 if it is refused or --check shows changes, 2 if the command could not run"


def add_commands(add_command: Callable[[str, str], argparse.ArgumentParser]) -> None:
    command = add_command("rename", "rename an op, a type or an attribute throughout its project")
    command.epilog = _EPILOG
    command.add_argument("old", metavar="OLD", help="the full name: pix.blur, '!pix.image' or '#pix.edge'")
    command.add_argument("new", metavar="NEW", help="the new name, in the same dialect")
    command.add_argument("path", nargs="?", default=".", metavar="PATH", help="a file or folder of the project")
    command.add_argument("--check", action="store_true", help="only show the changes")


def run(arguments: argparse.Namespace, workspace: Workspace) -> int:
    from mlird.cli import report
    from mlird.cli.formatting import line_diff
    from mlird.cli.projects import has_wrong_config, learn_projects, project_file
    from mlird.text.diagnostics import Refusal
    from mlird.text.plurals import counted
    from mlird.workspace.writing import Unwritable, write_files

    file = project_file(arguments.path)
    if file is None or has_wrong_config(learn_projects(workspace, [file])):
        return 2
    try:
        found = _plan(arguments.old, arguments.new, workspace, file)
        changes = [_change(path, change) for path, change in found.changes.items()]
        if arguments.check:
            sys.stdout.buffer.writelines(row for name, old, new in changes for row in line_diff(name, old or b"", new))
        else:
            write_files(*changes)
    except Refusal as refusal:
        print(report.printable(f"mlird: {refusal.message}"), file=sys.stderr)
        return 1
    except Unwritable as cause:
        report.tell_failure(cause.name, f"{cause}, so nothing is renamed")
        return 2
    for row in _listed(found.left):
        # The diff must stay fit for `patch`.
        print(report.printable(row), file=sys.stderr if arguments.check else sys.stdout)
    sys.stdout.flush()
    places = counted(sum(len(each.edits) for each in found.changes.values()), "place")
    outcome = "would change" if arguments.check else "changed"
    left = counted(len(found.left), "mention")
    print(f"{places} in {counted(len(changes), 'file')} {outcome}, {left} left", file=sys.stderr)
    return int(arguments.check)


def _listed(left: list[Left]) -> Iterator[str]:
    """A long list quotes one line of a file that has many, and gives the numbers of the others."""
    from mlird.cli.projects import short_name

    for path, group in groupby(left, key=lambda each: each.path):
        mentions = list(group)
        quoted = len(mentions) if len(left) <= _MOST_QUOTED or len(mentions) <= _MOST_QUOTED_OF_A_FILE else 1
        yield from (f"{short_name(path)}:{line + 1}: left as it is: {text}" for _, line, text in mentions[:quoted])
        if others := [each.line + 1 for each in mentions[quoted:]]:
            yield f"  and {len(others):,} more, on lines {_runs(others)}"


def _runs(numbers: list[int]) -> str:
    """Such as `3, 7-9`."""
    runs = ([number for _, number in run] for _, run in groupby(enumerate(numbers), key=lambda it: it[1] - it[0]))
    return ", ".join(f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs)


def _plan(old: str, new: str, workspace: Workspace, file: Path) -> Plan:
    from mlird.ide.project_rename import definition_of, new_mnemonic, plan, target_of
    from mlird.text.diagnostics import Refusal

    registry = workspace.registry_for(file)
    # A shell makes sigils awkward, so one may be left out where that is clear.
    names = [each for each in (old, f"!{old}", f"#{old}") if definition_of(each, registry)] or [old]
    if names[0] != old and len(names) > 1:
        raise Refusal(f"'{old}' is both a type and an attribute: write '!{old}' or '#{old}'")
    target = target_of(names[0], workspace, file)
    found = plan(target, new_mnemonic(target, new, registry), {})
    found.leave_others(target, workspace)
    return found


def _change(path: Path, change: FileChange) -> Change:
    from mlird.cli.projects import short_name
    from mlird.text.edits import edited
    from mlird.workspace.writing import Change

    with open(path, "rb") as stream:
        mark = BOM_UTF8 * (stream.read(len(BOM_UTF8)) == BOM_UTF8)
    old, new = (mark + each.encode("utf-8", "surrogateescape") for each in (change.text, edited(*change)))
    return Change(short_name(path), old, new)
