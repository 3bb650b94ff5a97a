"""`mlird checks`."""

from __future__ import annotations

import argparse
import sys
from codecs import BOM_UTF8

from mlird.cli import report
from mlird.cli.inputs import Unusable, path_of
from mlird.cli.places import offset_of, place_of, read_test
from mlird.cli.projects import has_wrong_config, learn_projects
from mlird.tasks.threads import call_deep
from mlird.testing.notes import summary_of
from mlird.testing.runner import Runner
from mlird.testing.updates import Draft, Update
from mlird.text.diagnostics import Refusal
from mlird.text.edits import edited
from mlird.workspace.project import Workspace
from mlird.workspace.writing import Change, Unwritable, write_files


def checks(arguments: argparse.Namespace, workspace: Workspace) -> int:
    name, line = place_of(arguments.file)
    if has_wrong_config(learn_projects(workspace, [path_of(name)], quiet=True)):
        return 2
    try:
        old, document = read_test(name, workspace)
        runner = Runner.for_file(workspace, document.path, arguments.timeout)
    except (Unusable, Refusal) as cause:
        report.tell_failure(name, str(cause))
        return 2
    try:
        offset = None if line is None else offset_of(document, line)
        edits, notes = call_deep(lambda: _proved(Update(document, runner, offset, afresh=arguments.replace)))
        text = edited(document.buffer.text, edits)
        new = BOM_UTF8 * old.startswith(BOM_UTF8) + text.encode(errors="surrogateescape")
        if not arguments.write:
            sys.stdout.buffer.write(new)
        else:
            write_files(Change(name, old, new))
    except (Unusable, Unwritable) as cause:
        report.tell_failure(name, str(cause))
        return 2
    except Refusal as refusal:
        heading = f"error: {refusal.message}; nothing is written"
        sys.stderr.write(report.located(name, document.buffer, refusal.start, refusal.end, heading))
        return 1
    for note in notes:
        place = f"{name}:{document.buffer.line_of(note.offset) + 1}"
        print(*map(report.printable, f"{place}: {note.text}".split("\n")), sep="\n", file=sys.stderr)
    unsaved = "; add --write to change the file" if edits and not arguments.write else ""
    print(report.printable(f"{name}: {summary_of(edits, notes)}{unsaved}"), file=sys.stderr)
    return 0


def _proved(update: Update) -> Draft:
    update.survey()
    return update.proved(update.drafts())
