"""After any edits the analysis equals a fresh one, and an edit costs what it touches."""

import random
from pathlib import Path

import pytest

from support.mlir import analyse
from support.snapshots import fresh, random_edit, snapshot

SAMPLES = [path.read_text(encoding="utf-8") for path in sorted(Path(__file__).parents[2].glob("fixtures/**/*.mlir"))]


@pytest.mark.parametrize("seed", range(60))
def test_random_edits_equal_a_fresh_analysis(seed):
    rng = random.Random(seed)
    analysis, undo = analyse(SAMPLES[seed % len(SAMPLES)]), []
    for _ in range(12):
        for _ in range(rng.choice([1, 1, 2])):
            text = analysis.buffer.text
            if undo and rng.random() < 0.4:
                analysis.edit(*undo.pop())
            else:
                start, end, typed = random_edit(text, rng)
                undo.append((start, start + len(typed), text[start:end]))
                analysis.edit(start, end, typed)
        analysis.refresh()
        assert snapshot(analysis) == snapshot(fresh(analysis))


def function(name, ops, dialect):
    body = "".join(f"  %{name}{n + 1} = {dialect}.addi %{name}{n}, %{name}0 : i32\n" for n in range(ops))
    return f"func.func @{name}(%{name}0: i32) -> i32 {{\n{body}  return %{name}{ops} : i32\n}}\n"


@pytest.mark.parametrize("dialect", ["arith", "acme"])
@pytest.mark.parametrize(
    ("old", "new", "most_checked"),
    [
        ("%b200, %b0", "%typo, %b0", 10),
        ("  %b201 =", "  %new = arith.constant 1 : i32\n  %b201 =", 10),
        ("%b201 =", "%renamed =", 10),
        ("%b200, %b0 : i32", "%b200, %b0 : i32 {", 10),
        ("%b200, %b0 : i32", "%b200, %b0 : i32 }", 10),
        ("%b200, %b0", '%b200, "%b0', 10),
        ("%b200, %b0", "%b200, (%b0", 10),
        ("func.func @c", "// note\nfunc.func @c", 450),
        ("@b(%b0: i32)", "@b(%b0: i64)", 450),
    ],
)
def test_an_edit_and_its_undoing_cost_little(dialect, old, new, most_checked):
    analysis = analyse("".join(function(name, 400, dialect) for name in "abc"))
    start = analysis.buffer.text.index(old)
    for before, after in ((old, new), (new, old)):
        analysis.edit(start, start + len(before), after)
        analysis.refresh()
        assert analysis.stats.parsed_ops <= 15
        assert analysis.stats.checked_ops <= most_checked
        assert snapshot(analysis) == snapshot(fresh(analysis))


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("!t = i32", "!t = i64"),
        ("!t = i32", "!typo = i32"),
        ("!t = i32", "!t = "),
        ('"a.py"', '"b.py"'),
        ("#l =", "#m ="),
    ],
)
def test_an_edit_to_an_alias_reads_only_its_users(old, new):
    body = function("a", 400, "arith").replace("%a7, %a0 : i32", "%a7, %a0 : !u loc(#l)")
    analysis = analyse(f'!t = i32\n!u = !t\n{body}#l = loc("a.py":1:1)\n')
    start = analysis.buffer.text.index(old)
    for before, after in ((old, new), (new, old)):
        analysis.edit(start, start + len(before), after)
        analysis.refresh()
        assert analysis.stats.parsed_ops <= 15
        assert snapshot(analysis) == snapshot(fresh(analysis))


def test_an_edit_reads_only_its_own_unit():
    analysis = analyse("// -----\n".join([function("a", 50, "arith")] * 5))
    analysis.edit(0, 0, "// -----\n")
    analysis.refresh()
    assert analysis.stats.parsed_ops < 60
    assert snapshot(analysis) == snapshot(fresh(analysis))


def test_a_refresh_that_is_cut_short_loses_nothing():
    class Cancelled(Exception):
        pass

    def cancel(_):
        raise Cancelled

    analysis = analyse("")
    analysis.edit(0, 0, function("a", 1000, "arith").replace("%a7,", "%gone,"))
    with pytest.raises(Cancelled):
        analysis.refresh(cancel)
    analysis.refresh()
    assert [each.code for each in analysis.diagnostics() if not each.faded] == ["undefined-value"]
