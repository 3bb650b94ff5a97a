"""`mlird test`."""

from __future__ import annotations

import argparse
import json
import os
import sys
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import NamedTuple

from mlird.cli import report
from mlird.cli.inputs import Unusable, path_of
from mlird.cli.places import offset_of, place_of, read_test
from mlird.cli.projects import has_wrong_config, learn_projects
from mlird.cli.selection import select_files
from mlird.directives.table import Directives
from mlird.ide.results import Span
from mlird.tasks.forks import core_count
from mlird.testing.chunks import chunk_at
from mlird.testing.jobs import directives_of
from mlird.testing.outcome import Outcome, Status
from mlird.testing.runner import Runner
from mlird.testing.series import Series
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
    tests, series = [], Series()
    for name, line, is_named in dict.fromkeys(places):
        try:
            _, document = read_test(name, workspace)
            directives = directives_of(document)
            if is_named or directives.is_test:
                chunk = None if line is None else chunk_at(directives, offset_of(document, line))
                runner = Runner.for_file(workspace, document.path, arguments.timeout, series)
                tests.append(_Test(name, directives, replace(runner, is_named=is_named), chunk))
        except Unusable as cause:
            failures.append((name, str(cause)))
        except Refusal as refusal:
            report.tell_failure(name, refusal.message)
            return 2
    for failure in failures or ([] if tests else [(arguments.paths[0], "no file here has a RUN line")]):
        report.tell_failure(*failure)
    counts = Counter(outcome.status for outcome in _run(tests, series, arguments))
    summary = ", ".join(f"{counts[each]} {each}" for each in Status if counts[each] or each is Status.FAILED)
    print(f"{counted(len(tests), 'test')}: {summary}", file=sys.stderr)
    return 2 if failures or counts[Status.BROKEN] or not tests else int(bool(counts[Status.FAILED]))


def _run(tests: list[_Test], series: Series, arguments: argparse.Namespace) -> list[Outcome]:
    stop, outcomes, caveats = threading.Event(), [], {""}
    # Two runs of one file would share its `%t`.
    turns = {each.runner.path: threading.Lock() for each in tests}

    def run(test: _Test) -> Outcome:
        with turns[test.runner.path]:
            return test.runner.run(test.directives, test.chunk, stop)

    pool = ThreadPoolExecutor(core_count())
    try:
        for each, outcome in zip(tests, pool.map(run, tests), strict=True):
            outcomes.append(replace(outcome, log=""))
            if outcome.caveat not in caveats:
                caveats.add(outcome.caveat)
                print(report.printable(f"mlird: note: {outcome.caveat}"), file=sys.stderr)
            if arguments.format == "text":
                _print(each, outcome, arguments.verbose)
    finally:
        stop.set()
        pool.shutdown(cancel_futures=True)
        series.close()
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
    verdict = {"status": outcome.status, "remark": outcome.remark, "caveat": outcome.caveat}
    return {"file": test.name, **verdict, "failures": failures}
