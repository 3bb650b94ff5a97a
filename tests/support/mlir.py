"""Analyses small inline MLIR sources."""

import re
import shutil
import subprocess
import sys
from textwrap import dedent

import pytest

from mlird.dialects.bundled import bundled_registry
from mlird.sema.analysis import MlirAnalysis
from mlird.sema.names import resolve
from mlird.text.buffer import Buffer
from mlird.text.diagnostics import Severity
from mlird.text.limits import RECURSION_LIMIT
from mlird.view.generic import print_generic
from support.refusals import note_refusal
from support.snapshots import check_edits, edits_of, whole_line

sys.setrecursionlimit(RECURSION_LIMIT)

ORACLE = shutil.which("mlir-opt-22")
needs_oracle = pytest.mark.skipif(ORACLE is None, reason="needs mlir-opt-22")


def analyse(source, without=(), registry=None):
    # Since Python 3.14, dedent also takes the CR from an empty line.
    text = source if "\r" in source else dedent(source)
    analysis = MlirAnalysis(Buffer(text.lstrip("\n")), registry or bundled_registry(frozenset(without)))
    analysis.refresh()
    return analysis


def at_cursor(source, without=()):
    """The analysis of a source without its `$0`, and the offset where that stood."""
    text = dedent(source).lstrip("\n")
    analysis = MlirAnalysis(Buffer(text.replace("$0", "")), bundled_registry(frozenset(without)))
    analysis.refresh()
    return analysis, text.index("$0")


def errors_of(analysis):
    return [each for each in analysis.diagnostics() if each.severity is Severity.ERROR]


def errors(source, without=()):
    """The line from 1, the code and the marked text of each error."""
    analysis = analyse(source, without)
    buffer = analysis.buffer
    return [(buffer.line_of(e.start) + 1, e.code, buffer.slice(e.start, e.end)) for e in errors_of(analysis)]


def run_oracle(text):
    flags = ["--allow-unregistered-dialect", "--mlir-print-op-generic", "--mlir-print-local-scope"]
    return subprocess.run([ORACLE, *flags], input=text, capture_output=True, text=True, check=False)


def check_valid(source, round_trip=True):
    """No error, and every op read by its real syntax. Where mlir-opt is there, it reads our generic form alike."""
    analysis = analyse(source)
    assert [each.message for each in errors_of(analysis)] == []
    ops = [op for tree in analysis.trees for op in tree.root.walk() if op.form.definition]
    assert [op.name for op in ops if not op.form.certain] == []
    text = analysis.buffer.text
    printed = print_generic(text, analysis.registry) if round_trip else None
    if ORACLE:
        expected = run_oracle(text)
        assert expected.returncode == 0, expected.stderr
        if printed is not None:
            found = run_oracle(printed)
            assert found.stdout == expected.stdout, found.stderr
    check_edits(analysis, edits_of(text, 3))


def check_error(source, oracle=ORACLE, registry=None):
    """One error, on the line with a `// error: words` comment, with those words. mlir-opt refuses the source too.

    Pass `oracle=None` for a dialect that mlir-opt lacks, and ask its own compiler in another test.
    """
    analysis = analyse(source, registry=registry)
    text = analysis.buffer.text
    marker = re.search(r"// error: (.*)", text)
    found = [(analysis.buffer.line_of(each.start), each.message) for each in errors_of(analysis)]
    assert [line for line, _ in found] == [analysis.buffer.line_of(marker.start())], found
    assert marker[1] in found[0][1]
    if oracle:
        assert run_oracle(text).returncode != 0, "mlir-opt accepts this"
    note_refusal(analysis, errors_of(analysis)[0])
    check_edits(analysis, [whole_line(text, marker.start()), *edits_of(text, 2)])


def type_of(source, name):
    """The type of the first value with this name, as text."""
    for tree in analyse(source).trees:
        for op in tree.root.walk():
            if name in op.names:
                found = resolve(op, op.names.index(name)).likely_type
                return found and found.text
    raise AssertionError(f"no {name}")
