"""What editors ask for after each edit is kept between edits, and still equals a fresh answer."""

import random
from pathlib import Path

import pytest

from mlird.lsp import features, stretches
from mlird.sema.crew import Crew
from mlird.text import answers
from mlird.text.diagnostics import Diagnostic
from support.lsp_client import span
from support.requests import ask, opened, query_for
from support.snapshots import random_edit

FIXTURES = Path(__file__).parents[2] / "fixtures"
SAMPLES = sorted([*FIXTURES.glob("*.mlir"), *FIXTURES.glob("*.toy")])
VIEWS = (features.folding, features.links, features.inlay_hints, features.range_tokens)


def patched(data, delta):
    for edit in delta["edits"]:
        data = data[: edit["start"]] + edit["data"] + data[edit["start"] + edit["deleteCount"] :]
    return data


@pytest.mark.parametrize("seed", range(24))
def test_kept_answers_equal_fresh_ones(seed, tmp_path, monkeypatch):
    rng, sample = random.Random(seed), SAMPLES[seed % len(SAMPLES)]
    (tmp_path / "shift.py").touch()
    document = opened(sample.read_text(encoding="utf-8"), tmp_path / sample.name)
    tokens, _ = ask(features.file_tokens, document)
    for _ in range(10):
        for _ in range(rng.choice([1, 1, 2])):
            document.edit(*random_edit(document.buffer.text, rng))
        document.refresh()
        fresh = opened(document.buffer.text, document.path)
        lines = sorted(rng.randrange(document.buffer.line_count) for _ in range(2))
        asked = [(view, where) for view in VIEWS for where in ({"range": span(lines[0], 0, 9, lines[1])}, {})]
        expected = [ask(view, fresh, **where)[0] for view, where in asked]
        with monkeypatch.context() as patch:
            patch.setattr(answers, "SPAN_SIZE", 60)
            assert [ask(view, document, **where)[0] for view, where in asked] == expected
            delta, _ = ask(features.file_tokens, document, previousResultId=tokens["resultId"])
        tokens = {"resultId": delta["resultId"], "data": patched(tokens["data"], delta)}
        assert tokens["data"] == expected[-1]["data"]


@pytest.mark.parametrize("view", [*VIEWS, features.file_tokens])
def test_an_edit_costs_only_the_sections_near_it(view):
    body = "".join(f"  %v{n + 1} = arith.cmpi eq, %v{n}, %v0 : i1\n" for n in range(3000))
    document = opened(f"func.func @f(%v0: i1) {{\n{body}  return\n}}\n", Path("a.mlir"))
    assert ask(view, document)[1] > 10
    middle = document.buffer.line_offset(1500)
    document.edit(middle, middle, "  %new = arith.constant true\n")
    document.refresh()
    assert ask(view, document)[1] <= 3


def test_a_toy_edit_costs_only_the_functions_whose_meaning_it_changes():
    body = "".join(f"  var x{n + 1} = x{n} * x0;\n" for n in range(40))
    functions = "".join(f"def f{n}(x0) {{\n{body}  return x40;\n}}\n" for n in range(120))
    document = opened(f"{functions}def main() {{\n  print(f0([1, 2]));\n}}\n", Path("a.toy"))
    hints, sections_read = ask(features.inlay_hints, document)
    assert (hints[0]["label"], sections_read > 10) == (": tensor<2xf64>", True)
    end_of_list = document.buffer.text.index("]")
    document.edit(end_of_list, end_of_list, ", 3")
    document.refresh()
    hints, sections_read = ask(features.inlay_hints, document)
    assert (hints[0]["label"], sections_read <= 3) == (": tensor<3xf64>", True)


def test_an_unknown_result_id_gets_all_tokens():
    document = opened("%a = arith.constant 1 : i32\n", Path("a.mlir"))
    first, _ = ask(features.file_tokens, document)
    assert ask(features.file_tokens, document, previousResultId="other")[0]["data"] == first["data"]


def test_a_report_lasts_until_the_next_edit():
    document = opened("", "a.mlir")
    lane = query_for(document).lane
    lane.report("run", [Diagnostic(0, 0, "old", "")])
    lane.report("run", [Diagnostic(0, 0, "new", "")])
    assert [item.code for item in document.diagnostics()] == ["new"]
    document.edit(0, 0, " ")
    document.refresh()
    assert document.diagnostics() == []


@pytest.mark.parametrize("is_dump", [False, True])
@pytest.mark.parametrize("view", [features.folding, features.links, features.inlay_hints, features.file_tokens])
def test_views_that_other_processes_compute_are_the_same(view, is_dump, tmp_path, monkeypatch):
    (tmp_path / "net.py").touch()
    body = "".join(f'  %v{n + 1} = arith.cmpi eq, %v0, %v0 : i8 loc("net.py":{n + 1}:2)\n' for n in range(40))
    banner = "// -----// IR Dump After CSE (cse) //----- //\n" * is_dump
    text = "".join(f"{banner}func.func @f{n}(%v0: i8) {{\n{body}  return\n}}\n\n" for n in range(40))

    def answer(document):
        found = ask(view, document)[0]
        return found["data"] if view is features.file_tokens else found

    expected, forks = answer(opened(text, tmp_path / "a.mlir")), []
    document = opened(text, tmp_path / "a.mlir")
    ask(features.range_tokens, document, range=span(500, 0, 9, 520))
    monkeypatch.setattr(stretches, "SHARED_FROM", 1)
    monkeypatch.setattr(stretches, "PER_JOB", 5_000)
    monkeypatch.setattr(Crew, "workers_for", lambda _, size: forks.append(size) or 1)
    assert expected and answer(document) == expected
    assert answer(document) == expected and len(forks) == 1
