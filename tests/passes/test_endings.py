"""Dumps whose end is missing."""

import pytest

from mlird.passes.runs import Runs
from support.dumps import HELPER, INLINED, LOWERED, ONCE, TWICE, after, before, counting, dump_of, module, outcomes

LAST = module(INLINED.replace("arith.muli %0, %0", "acme.square %0"))
LOCATED = LAST.rstrip() + ' loc(#loc1)\n#loc = loc("a":1:1)\n#loc1 = loc(callsite(#loc at #loc))\n'


def both(name, old, new, *inner):
    return [before(name, old), *inner, after(name, new)]


SECTIONS = [
    *both("Start", module(TWICE, HELPER), module(TWICE, HELPER)),
    *both("CSE", TWICE, ONCE),
    *both("Fold", ONCE, ONCE),
    *both("CSE", HELPER, HELPER),
    *both("Fold", HELPER, HELPER),
    *both(
        "Inliner",
        module(ONCE, HELPER),
        module(INLINED),
        *both("Canonicalizer", HELPER, HELPER),
        *both("Canonicalizer", ONCE, ONCE),
        *both("Canonicalizer", INLINED, INLINED),
    ),
    *both("Lower", module(INLINED), LOCATED),
    *both("End", LAST, module(HELPER)),
]


@pytest.mark.parametrize("banner", ["Before", "After", "IR Dump"])
def test_a_cut_changes_no_verdict_and_parts_no_run_from_itself(banner):
    text = "".join(each for each in SECTIONS if banner in each.partition("\n")[0])
    whole = dump_of(text)
    for end in range(100, len(text), 11):
        if text[:end].rstrip().endswith(("\n}", "#loc))")):
            continue  # Nothing shows that this is not the end of the run.
        cut = dump_of(text[:end])
        for section in filter(lambda each: each.is_whole, cut.sections):
            assert cut.verdict(section).changed in (None, whole.verdict(whole.section(section.number)).changed), end
        assert Runs(whole, cut).outcome().first is Runs(cut, whole).outcome().first is None, end


def test_a_difference_above_the_cut_is_still_found():
    old, new = (after("A", TWICE) + after("B", op) + after("C", op) for op in (ONCE, LOWERED))
    assert Runs(dump_of(old), dump_of(new[:-40])).outcome().first.at.section.name == "B"


def test_a_failed_pass_that_is_cut_off_can_be_shown():
    runs = Runs(dump_of(after("A", TWICE), after("C", TWICE)), dump_of(after("B", TWICE), after("D", ONCE, True)[:-40]))
    parting = runs.outcome().first
    assert parting.at.section.name == "D" and runs.listings(parting)[1].rows == []


def test_a_dump_may_lack_its_last_line_break():
    assert outcomes(dump_of(after("A", TWICE), after("B", ONCE).rstrip())) == ["first sight", "changed, -1 op"]


def test_the_count_of_rounds_is_no_work_of_a_pass_if_the_iterator_never_ends():
    first_round = counting(0, module(ONCE))
    start = [after(name, module(ONCE)) for name in "ABCDE"]
    assert outcomes(dump_of(*start, after("Fold", first_round)))[-1] == "changed, maybe by its caller"
    rounds = [before("IREE-Util-Fixed-Point-Iterator", module(ONCE)), *(before(name, first_round) for name in "ABCDE")]
    dump = dump_of(*rounds)
    assert dump.verdict(dump.section(1)).changed is None
