"""`mlird compare`."""

from __future__ import annotations

import argparse
import sys

from mlird.cli.diff import hunk_as_json, print_hunks
from mlird.cli.dumps import print_json, read_dump
from mlird.cli.inputs import STANDARD_INPUT, display_name, path_of
from mlird.cli.projects import has_wrong_config, learn_projects
from mlird.cli.report import printable
from mlird.passes import wording
from mlird.passes.diff import Diff
from mlird.passes.runs import Runs
from mlird.text.diagnostics import Refusal
from mlird.workspace.project import Workspace


def compare(arguments: argparse.Namespace, workspace: Workspace) -> int:
    names = arguments.old, arguments.new
    if names == (STANDARD_INPUT, STANDARD_INPUT):
        raise Refusal("only one of the runs can be standard input")
    if has_wrong_config(learn_projects(workspace, [path_of(names[1])], quiet=True)):
        return 2
    old, new = (read_dump([name]) for name in names)
    old.registry = new.registry = workspace.registry_for(path_of(names[1]))
    runs = Runs(old, new)
    found = runs.outcome()
    diff = Diff(*runs.listings(found.first)) if found.first else None
    hunks = diff.hunks(max(arguments.unified, 0)) if diff else []
    if arguments.format == "json":
        lone = (pair for pair in runs.pairs if not all(pair))
        rest = {"unmatched": map(wording.pair_as_json, lone), "hunks": map(hunk_as_json, hunks)}
        print_json({**wording.outcome_as_json(found), **rest})
    else:
        if found.first:
            print(printable(f"the runs {wording.parting_phrase(found.first)}"))
            titles = [
                f"{each.file.name} (section {each.number})" if each else f"{display_name(name)} (lacks the pass)"
                for name, each in zip(names, found.first.at, strict=True)
            ]
            print_hunks(hunks, titles, arguments.color)
        print(printable(wording.outcome_summary(found)))
    if diff and diff.caveat:
        sys.stdout.flush()
        print(printable(f"mlird: {diff.caveat}"), file=sys.stderr)
    return 1 if found.first else 2 if found.uncompared or not found.compared else 0
