import random
import re

import pytest

from support.mlir import analyse
from support.snapshots import fresh, random_edit, snapshot, swapped_word


def flow(rng, blocks):
    """Some of its uses are not dominated, and some blocks can't be reached."""
    lines = ["func.func @f(%c: i1, %v: i32) {", "  %a0 = arith.addi %v, %v : i32", "  cf.br ^bb1(%v : i32)"]
    for number in range(1, blocks):
        first, second = (f"^bb{min(rng.randint(max(number - 1, 1), number + 2), blocks)}" for _ in range(2))
        lines += [
            f"^bb{number}(%p{number}: i32):  // a comment",
            f"  %a{number} = arith.addi %p{number}, %a{rng.randrange(number)} : i32",
            *["  scf.if %c {", f"    acme.use %a{rng.randrange(number)}", "  }"] * (rng.random() < 0.3),
            f"  cf.cond_br %c, {first}(%a{number} : i32), {second}(%v : i32)",
        ]
    return "\n".join([*lines, f"^bb{blocks}(%last: i32):", "  return", "}", ""])


def keys(offset, text):
    return [(offset + count, offset + count, key) for count, key in enumerate(text)]


@pytest.mark.parametrize("seed", range(12))
def test_each_key_of_a_label_gives_what_a_fresh_reading_gives(seed):
    rng = random.Random(seed)
    analysis = analyse(text := flow(rng, 6))
    line = text.find("\n", rng.randrange(len(text) - 4))
    for edit in [*keys(line, rng.choice(["\n^bb30:", "\n^x(%a1: i32):"])), *[None] * 8]:
        analysis.edit(*edit or rng.choice([random_edit, swapped_word])(analysis.buffer.text, rng))
        analysis.refresh()
        assert snapshot(analysis) == snapshot(fresh(analysis)), analysis.buffer.text


@pytest.mark.parametrize("before", ["\n^bb100(", "\n  %a100 ="])
def test_a_new_label_costs_the_blocks_beside_it(before):
    text = flow(random.Random(1), 200)
    analysis = analyse(text := re.sub(r"(use|,) %a\d+", r"\1 %v", text))
    for edit in keys(text.index(before), "\n^new(%x: i32):"):
        analysis.edit(*edit)
        analysis.refresh()
        assert max(analysis.stats.parsed_ops, analysis.stats.checked_ops) < 60


def test_a_branch_that_is_gone_takes_its_fault_along_and_brings_it_back():
    text = """func.func @f(%c: i1) {
  cf.cond_br %c, ^a, ^b
^a:
  %x = arith.constant 1 : i32
  cf.br ^b
^b:
  %y = arith.addi %x, %x : i32
  return
}"""
    analysis, start = analyse(text), text.index("^b")
    for target, codes in (("^a", []), ("^b", ["dominance"])):
        analysis.edit(start, start + 2, target)
        analysis.refresh()
        assert [each.code for each in analysis.diagnostics() if not each.faded] == codes
