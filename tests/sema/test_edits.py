"""After any edits the analysis equals a fresh one, and an edit costs what it touches."""

import random
from pathlib import Path
from textwrap import indent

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
        ('loc("a.py":1:1)', "3 : i32"),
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


MODULE = (
    "module attributes {a.b = 1} {\n"
    + indent("".join(function(f"f{n}_", 3, "arith") for n in range(100)), "  ")
    + "}\n"
)


@pytest.mark.parametrize(
    ("lead", "old", "new", "most_checked"),
    [
        ("  }\n}", "", "\n", 10),
        ("  }\n}", "", " loc(unknown)", 10),
        ("%f99_3 : i32\n  }\n", "", " ", 10),
        ("%f99_3 : i32\n  }\n", "", "  func.func private @g()\n", 10),
        ("%f99_3 : i32\n  }\n", "", "  func.func private @g()", 10),
        ("a.b = ", "1", "2", 10),
        ("a.b = ", "1", "", 110),
        ("", "func.func @f50_", "// func.func @f50_", 20),
    ],
)
@pytest.mark.parametrize("fault", ["", "("])
def test_an_edit_to_a_module_spares_its_functions(lead, old, new, most_checked, fault):
    analysis = analyse(MODULE.replace("%f7_1,", f"%f7_1{fault},"))
    place = analysis.buffer.text.index(lead + old) + len(lead)
    for before, after in ((old, new), (new, old)):
        analysis.edit(place, place + len(before), after)
        analysis.refresh()
        assert analysis.stats.parsed_ops <= 25
        assert analysis.stats.checked_ops <= most_checked
        assert snapshot(analysis) == snapshot(fresh(analysis))


def test_a_module_attribute_reaches_the_ops_that_need_it():
    launch = "gpu.launch_func @m::@k blocks in (%c, %c, %c) threads in (%c, %c, %c)"
    analysis = analyse(f"""
        module attributes {{gpu.container_module}} {{
          gpu.module @m {{ gpu.func @k() kernel {{ gpu.return }} }}
          func.func @f(%c: index) {{
            {launch}
            return
          }}
        }}""")
    start = analysis.buffer.text.index("container")
    analysis.edit(start, start, "x")
    analysis.refresh()
    assert [each.message for each in analysis.diagnostics()] == [
        "'gpu.launch_func' needs the module around it to have the attribute 'gpu.container_module'"
    ]


def test_a_line_above_a_label_spares_the_region():
    analysis = analyse(function("a", 400, "arith").replace("  return", "  cf.br ^next\n^next:\n  return"))
    start = analysis.buffer.text.index("^next:")
    analysis.edit(start, start, "  // note\n")
    analysis.refresh()
    assert analysis.stats.parsed_ops <= 15
    assert snapshot(analysis) == snapshot(fresh(analysis))


def test_a_suggestion_follows_the_names_that_are_defined():
    analysis = analyse("func.func @f() {\n  call @helper() : () -> ()\n  return\n}\nfunc.func private @helpers()\n")
    assert [each.suggestion for each in analysis.diagnostics()] == ["@helpers"]
    end = analysis.buffer.text.rindex("s(")
    analysis.edit(end, end + 1, "2")
    analysis.refresh()
    assert [each.suggestion for each in analysis.diagnostics()] == ["@helper2"]
