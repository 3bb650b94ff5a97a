import random
from itertools import count

import pytest

from mlird.text.buffer import Buffer
from mlird.toy import analysis as analysis_module
from mlird.toy.analysis import ToyAnalysis
from support.toy import PROGRAMS, analyze, dump, in_main, random_edit


@pytest.mark.parametrize("seed", range(24))
def test_any_series_of_edits_equals_a_fresh_analysis(seed):
    rng = random.Random(seed)
    analysis = analyze(PROGRAMS[seed % len(PROGRAMS)].read_text())
    for _ in range(20):
        for _ in range(rng.choice([1, 1, 3])):
            analysis.edit(*random_edit(rng, analysis.buffer.text))
        analysis.refresh()
        assert dump(analysis) == dump(analyze(analysis.buffer.text))


def test_an_edit_costs_what_it_touches():
    rng = random.Random(1)
    text = "".join(f"def f{n}(a) {{\n  var b = a * [1, 2];\n  return b + a;\n}}\n" for n in range(100))
    analysis = analyze(text)
    for _ in range(150):
        start, typed = rng.randrange(len(text)), rng.choice("{}()[];,.=+#\n a")
        for edit in [(start, start, typed), (start, start + 1, "")]:
            analysis.edit(*edit)
            analysis.refresh()
            assert analysis.stats.reparsed_pieces <= 8
    assert analysis.diagnostics() == []


def test_one_statement_of_a_long_function_is_reparsed():
    text = in_main("".join(f"  var v{n} = [{n}];\n" for n in range(500)))
    analysis = analyze(text)
    start = text.index("[250]") + 1
    analysis.edit(start, start, "1, ")
    analysis.refresh()
    assert (analysis.stats.reparsed_pieces, analysis.stats.reparsed_characters) == (1, len("\n  var v250 = [1, 250];"))


def test_a_changed_callee_is_inferred_again_with_its_callers_only():
    text = "def f(a) { return a; }\ndef other() { return 1; }\n" + in_main("print(f([[1, 2]]) + [[1, 2]]);")
    analysis = analyze(text)
    start = text.index("a; }")
    analysis.edit(start, start + 1, "transpose(a)")
    assert [each.code for each in analysis.diagnostics()] == ["toy-shape-mismatch"]
    assert (analysis.stats.lowered_functions, analysis.stats.inferred_specializations) == (1, 3)


@pytest.mark.parametrize("seed", range(12))
def test_an_interrupted_refresh_loses_nothing(seed, monkeypatch):
    monkeypatch.setattr(analysis_module, "monotonic", count().__next__)
    rng = random.Random(seed)
    analysis = ToyAnalysis(Buffer(PROGRAMS[seed % len(PROGRAMS)].read_text()))
    interruptions = 0

    def pause(fraction):
        assert 0 <= fraction <= 1
        if rng.random() < 0.15:
            raise InterruptedError

    for _ in range(15):
        try:
            analysis.refresh(pause)
        except InterruptedError:
            interruptions += 1
        if rng.random() < 0.5:
            analysis.edit(*random_edit(rng, analysis.buffer.text))
    analysis.refresh()
    assert interruptions
    assert dump(analysis) == dump(analyze(analysis.buffer.text))
