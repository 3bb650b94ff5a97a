"""Every feature must give a well-formed answer for every unfinished or broken text."""

import random
from contextlib import suppress
from itertools import pairwise

import pytest

from mlird.ide.toy.completion import completion
from mlird.ide.toy.definition import definition
from mlird.ide.toy.folding import folding
from mlird.ide.toy.formatting import formatting
from mlird.ide.toy.hover import hover
from mlird.ide.toy.inlay_hints import inlay_hints
from mlird.ide.toy.outline import outline
from mlird.ide.toy.quick_fixes import quick_fixes
from mlird.ide.toy.references import references
from mlird.ide.toy.rename import prepare_rename, rename
from mlird.ide.toy.selection import selection
from mlird.ide.toy.semantic_tokens import semantic_tokens
from mlird.ide.toy.signature_help import signature_help
from mlird.text.diagnostics import Refusal
from mlird.toy.emit import emit
from support.toy import PROGRAMS, analyze, applied, random_edit


def ask_everything(analysis, offset):
    text = analysis.buffer.text
    size = len(text)
    ranges = [
        *analysis.diagnostics(),
        *filter(None, [hover(analysis, offset)]),
        *definition(analysis, offset),
        *references(analysis, offset),
        *outline(analysis),
        *folding(analysis),
        *(edit for fix in quick_fixes(analysis, 0, size) for edit in fix.edits),
    ]
    with suppress(Refusal):
        ranges += filter(None, [prepare_rename(analysis, offset)])
        ranges += rename(analysis, offset, "renamed")
    assert all(0 <= each.start <= each.end <= size for each in ranges)
    assert all(hint.offset <= size for hint in inlay_hints(analysis, 0, size))
    completions = completion(analysis, offset)
    assert completions.start <= offset <= completions.end
    if signature := signature_help(analysis, offset):
        assert all(each.end < len(signature.label) for each in signature.parameters)
    assert all(
        outer.start <= inner.start <= inner.end <= outer.end for inner, outer in pairwise(selection(analysis, offset))
    )
    assert all(left[1] <= right[0] for left, right in pairwise(semantic_tokens(analysis, 0, size)))
    with suppress(Refusal):
        assert emit(analysis, infer_shapes=offset % 2 == 0).startswith("module {")
    tidy = applied(text, formatting(analysis, "  ", range(len(text))).edits)
    assert [line.lstrip(" \t\ufeff") for line in tidy.splitlines()] == [
        line.lstrip(" \t\ufeff") for line in text.splitlines()
    ]
    assert tidy == text or formatting(analyze(tidy), "  ", range(len(tidy))).edits == []


@pytest.mark.parametrize("path", PROGRAMS, ids=lambda path: path.name)
def test_typing_a_fixture(path):
    analysis = analyze("")
    for offset, character in enumerate(path.read_text()):
        analysis.edit(offset, offset, character)
        analysis.refresh()
        ask_everything(analysis, offset + 1)


@pytest.mark.parametrize("seed", range(9))
def test_breaking_a_fixture(seed):
    rng = random.Random(seed)
    analysis = analyze(PROGRAMS[seed % len(PROGRAMS)].read_text())
    for _ in range(25):
        start, end, typed = random_edit(rng, analysis.buffer.text)
        analysis.edit(start, end, typed)
        analysis.refresh()
        ask_everything(analysis, start)
