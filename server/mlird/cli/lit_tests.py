"""`mlird test`."""

from __future__ import annotations

import argparse
import json
import os
import sys
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

from mlird.cli import report
from mlird.cli.inputs import Unusable, path_of
from mlird.cli.places import offset_of, place_of, read_test
from mlird.cli.projects import has_wrong_config, learn_projects
from mlird.cli.selection import select_files
from mlird.directives.table import Directives
from mlird.ide.results import Span
from mlird.testing.chunks import chunk_at
from mlird.testing.jobs import directives_of
from mlird.testing.runner import Outcome, Runner, Status
from mlird.text.diagnostics import Refusal
from mlird.text.plurals import counted
from mlird.workspace.project import Workspace


class _Test(NamedTuple):
    name: str
    directives: Directives
    runner: Runner
    chunk: Span | None

    @property
    def title(self) -> str:
        return f"{self.name}:{self.directives.buffer.line_of(self.chunk.start) + 1}" if self.chunk else self.name


def test(arguments: argparse.Namespace, workspace: Workspace) -> int:
    places, failures = [], []
    for path, line in map(place_of, arguments.paths):
        selection = select_files([path], [])
        places += [(name, line, not os.path.isdir(path)) for name in selection.names]
        failures += selection.failures
    if has_wrong_config(learn_projects(workspace, [path_of(name) for name, _, _ in places], with_dialects=False)):
        return 2
    tests = []
    for name, line, is_named in dict.fromkeys(places):
        try:
            _, document = read_test(name, workspace)
            directives = directives_of(document)
            if is_named or directives.is_test:
                chunk = None if line is None else chunk_at(directives, offset_of(document, line))
                runner = Runner.for_file(workspace, document.path, arguments.timeout)
                tests.append(_Test(name, directives, runner, chunk))
        except Unusable as cause:
            failures.append((name, str(cause)))
        except Refusal as refusal:
            report.tell_failure(name, refusal.message)
            return 2
    for failure in failures or ([] if tests else [(arguments.paths[0], "no file here has a RUN line")]):
        report.tell_failure(*failure)
    counts = Counter(outcome.status for outcome in _run(tests, arguments))
    summary = ", ".join(f"{counts[each]} {each}" for each in Status if counts[each] or each is Status.FAILED)
    print(f"{counted(len(tests), 'test')}: {summary}", file=sys.stderr)
    return 2 if failures or counts[Status.BROKEN] or not tests else int(bool(counts[Status.FAILED]))


def _run(tests: list[_Test], arguments: argparse.Namespace) -> list[Outcome]:
    stop, outcomes = threading.Event(), []
    pool = ThreadPoolExecutor(os.cpu_count())
    try:
        runs = pool.map(lambda each: each.runner.run(each.directives, each.chunk, stop), tests)
        for each, outcome in zip(tests, runs, strict=True):
            outcomes.append(outcome)
            if arguments.format == "text":
                _print(each, outcome, arguments.verbose)
    finally:
        stop.set()
        pool.shutdown(cancel_futures=True)
    if arguments.format == "json":
        print(json.dumps({"tests": list(map(_as_json, tests, outcomes))}, indent=2))
    return outcomes


def _print(test: _Test, outcome: Outcome, is_verbose: bool) -> None:
    print(report.printable(f"{outcome.status}: {test.title}{outcome.remark and f' ({outcome.remark})'}"))
    for each in outcome.failures:
        sys.stdout.write(
            report.located(test.name, test.directives.buffer, each.start, each.end, f"error: {each.message}")
        )
        if each.actual:
            print(report.printable(f"note: nearest line of the output: {each.actual}"))
    if is_verbose and outcome.failures:
        print(*map(report.printable, outcome.log.splitlines()), sep="\n")
    sys.stdout.flush()


def _as_json(test: _Test, outcome: Outcome) -> dict[str, object]:
    places = test.directives.buffer.positions(each.start for each in outcome.failures)
    failures = [
        {"line": line + 1, "column": column + 1, "message": each.message, "actual": each.actual}
        for each, (line, column) in zip(outcome.failures, places, strict=True)
    ]
    return {"file": test.name, "status": outcome.status, "remark": outcome.remark, "failures": failures}
