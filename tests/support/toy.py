"""Helpers for the tests of Toy files."""

import sys
from pathlib import Path

from mlird.text.buffer import Buffer
from mlird.text.limits import RECURSION_LIMIT
from mlird.toy.analysis import ToyAnalysis
from mlird.toy.model import Variable
from mlird.toy.types import spell

FIXTURES = Path(__file__).parents[2] / "fixtures"
PROGRAMS = sorted(FIXTURES.rglob("*.toy"))
_TYPED = [*"{}()[]<>;,.=+*#\n\r 1a", "", "", "", "var ", "def ", "struct", "return ", "\ufeff", "\0", "def f() {"]

sys.setrecursionlimit(max(sys.getrecursionlimit(), RECURSION_LIMIT))


def analyze(text):
    analysis = ToyAnalysis(Buffer(text))
    analysis.refresh()
    return analysis


def at_cursor(source):
    """The analysis of `source` without its `$0`, and the offset of that marker."""
    return analyze(source.replace("$0", "")), source.index("$0")


def in_main(body, above=""):
    return f"{above}def main() {{\n{body}\n}}\n"


def problems(text):
    """The code and the marked text of each diagnostic."""
    return [(each.code, text[each.start : each.end]) for each in analyze(text).diagnostics()]


def variable_types(text):
    """The type of each variable of the last function."""
    function = analyze(text).functions[-1]
    types = {variable.name.text: function.generic.types.get(variable.value) for variable in function.variables}
    return {name: found and spell(found) for name, found in types.items()}


def applied(text, edits):
    for edit in sorted(edits, key=lambda edit: edit.start, reverse=True):
        text = text[: edit.start] + edit.text + text[edit.end :]
    return text


def random_edit(rng, text):
    start = rng.randint(0, len(text))
    end = min(len(text), start + rng.choice([0, 0, 1, 1, 3, 40]))
    return start, end, rng.choice([*_TYPED, rng.choice(text.splitlines(keepends=True) or [""])])


def dump(analysis):
    """Diagnostics, bindings and types, in a form that two analyses can be compared by."""
    bindings = sorted(
        (name.start, symbol.name.start, type(symbol).__name__)
        for definition in analysis.definitions
        for name, symbol in definition.names.items()
    )
    types = [
        (name.start, [each.types.get(symbol.value) for each in analysis.specializations(function)])
        for function in analysis.functions
        for name, symbol in function.names.items()
        if isinstance(symbol, Variable)
    ]
    return analysis.diagnostics(), bindings, types, [(piece.start, piece.length) for piece in analysis.pieces]
