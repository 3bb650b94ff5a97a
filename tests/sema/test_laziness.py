"""What is read lazily, in part or only once gives the answers of a plain reading."""

import random
import re
from pathlib import Path
from textwrap import indent

import pytest

from mlird.ide.mlir.definition import definition
from mlird.ide.mlir.hover import hover
from mlird.ide.mlir.outline import outline
from mlird.ide.mlir.previews import preview
from mlird.ide.results import Hover
from mlird.sema.analysis import MlirAnalysis
from mlird.text.buffer import Buffer
from support.lsp_client import LspClient, position
from support.mlir import analyse
from support.mlir_features import SAMPLE
from support.snapshots import random_edit, swapped_word

SAMPLES = [SAMPLE, *(each.read_text("utf-8") for each in sorted(Path(__file__).parents[2].glob("fixtures/*.mlir")))]
BODIES = [
    "%0 = arith.addi %a, %a : !t",
    "%0 = arith.addi %a, %a lanes(2) : !t",
    "%0 = acme.twice %a : !t",
    "%0 = arith.addf %a, %a : !t",
    "%0 = func.call @f0(%a) : (!t) -> !t",
    "%0 = arith.muli %a, %gone : !t",
]


def function(name, body=BODIES[0]):
    return f"func.func @{name}(%a: !t) -> !t {{\n  {body}\n  return %0 : !t\n}}\n"


def dump(rng, sections=12, choices=BODIES):
    bodies, parts = [BODIES[0]] * 4, []
    for number in range(sections):
        bodies[rng.randrange(4)] = rng.choice(choices)
        functions = indent("".join(function(f"f{n}", body) for n, body in enumerate(bodies)), "  ")
        banner = f"// -----// IR Dump After Step{number * 7} (step) //----- //"
        parts.append(f"{banner}\n!t = {rng.choice(['i32'] * 5 + ['f32'])}\nmodule {{\n{functions}}}\n\n")
        parts += ["note: some log text\n"] * (rng.random() < 0.2)
    return "".join(parts)


def lazily(text):
    analysis = MlirAnalysis(Buffer(text), analyse("").registry, large=0)
    analysis.refresh()
    return analysis


def answers(analysis, offset):
    return hover(analysis, offset), definition(analysis, offset)


@pytest.mark.parametrize("seed", range(25))
def test_dropped_trees_answer_as_kept_ones(seed):
    rng = random.Random(seed)
    lazy = lazily(dump(rng, choices=BODIES[: 3 + seed % 4]))
    for _ in range(6):
        eager = analyse(lazy.buffer.text)
        if eager.buffer.text != lazy.buffer.text:
            break
        offsets = [rng.randrange(len(lazy.buffer)) for _ in range(rng.choice([0, 8]))]
        assert [answers(lazy, each) for each in offsets] == [answers(eager, each) for each in offsets]
        assert lazy.diagnostics() == [each for each in eager.diagnostics() if not each.faded]
        lazy.edit(*rng.choice([random_edit, swapped_word])(lazy.buffer.text, rng))
        lazy.refresh()


def test_a_dump_reads_a_repeated_section_once():
    section = f"!t = i32\nmodule {{\n{indent(function('f'), '  ')}}}\n"
    once, often = (lazily(f"// -----// IR Dump After A (a) //----- //\n{section}" * count) for count in (6, 30))
    assert often.stats.checked_ops == once.stats.checked_ops > 0
    assert often.diagnostics() == []
    assert len([tree for tree in often.trees if tree.ops]) == 30


def without_figures(answer):
    """An op's cost depends on more than an excerpt holds."""
    if not isinstance(answer, Hover):
        return answer
    return answer._replace(markdown=re.sub(r"\n\n(Cost: |It runs \d|Its length is not known).*", "", answer.markdown))


@pytest.mark.parametrize("seed", range(30))
def test_a_preview_answers_as_the_whole_file(seed):
    rng = random.Random(seed)
    text = dump(rng, 3) if seed % 5 == 0 else SAMPLES[seed % len(SAMPLES)]
    for _ in range(seed % 3):
        start, end, typed = rng.choice([random_edit, swapped_word])(text, rng)
        text = text[:start] + typed + text[end:]
    eager = lazily(text)
    for offset in rng.sample(range(len(text)), 40):
        early = preview(eager.buffer, eager.registry, (offset, offset), small=rng.choice([0, 300, 10_000]))
        for ours, theirs in zip(answers(early, offset), answers(eager, offset), strict=True) if early else ():
            assert not ours or ours in (theirs, without_figures(theirs))
    skeleton = preview(eager.buffer, eager.registry, None)
    assert skeleton is None or outline(skeleton) == outline(eager)


def test_a_preview_reads_only_what_it_needs():
    lines = "".join(f"  %v{n + 1} = arith.addi %v{n}, %v0 : i32\n" for n in range(5000))
    text = f"!t = i32\n{function('before')}func.func @long(%v0: i32) {{\n{lines}  return\n}}\n{function('after')}"
    for word, most in (("%v2500,", 4), ("%0 : !t", 5)):
        offset = text.rindex(word)
        early = preview(Buffer(text), analyse("").registry, (offset, offset))
        assert "i32" in hover(early, offset).markdown
        assert early.stats.parsed_ops <= most
    assert preview(Buffer(text), analyse("").registry, None).stats.parsed_ops == 4
    assert preview(Buffer(text + "}"), analyse("").registry, (offset, offset)) is None


def test_the_server_answers_before_a_large_file_is_read():
    text = "!t = i32\n" + "".join(function(f"f{n}") for n in range(20_000))
    with LspClient() as client:
        client.initialize()
        uri = client.open("untitled:large", text)
        assert "i32" in client.ask("hover", uri, position=position(40_002, 19))["contents"]["value"]
        assert not [each for each in client.unclaimed if each.get("method") == "textDocument/publishDiagnostics"]


def test_the_first_outline_reads_no_printed_location():
    places = "".join(f'#loc{n} = loc("a.py":{n}:1)\n' for n in range(300))
    text = f"#map = affine_map<(d0) -> (d0)>\n{places}func.func @f(%a: i8 loc(#loc1)) {{\n  return\n}} loc(#loc2)\n"
    whole = analyse(text)
    early = preview(Buffer(text), whole.registry, None)
    assert outline(early) == outline(whole)
    assert early.stats.parsed_ops < 5
