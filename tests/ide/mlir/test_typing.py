from mlird.ide.mlir.formatting import formatting
from mlird.ide.mlir.hover import hover
from mlird.text.limits import MAX_NESTING
from support.mlir import analyse
from support.mlir_features import SAMPLE, ask_at, ask_whole


def test_every_feature_answers_while_a_file_is_typed():
    analysis = analyse("")
    for offset, character in enumerate(SAMPLE):
        analysis.edit(offset, offset, character)
        analysis.refresh()
        ask_at(analysis, offset + 1)
        ask_whole(analysis)
    assert analysis.buffer.text == SAMPLE


def test_every_feature_answers_everywhere():
    analysis = analyse(SAMPLE)
    for offset in range(len(SAMPLE) + 1):
        ask_at(analysis, offset)


def test_every_feature_answers_at_the_deepest_nesting():
    depth = MAX_NESTING - 1
    source = '%x = "a.b"() : () -> i1\n' + "a.r {\n" * depth + "a.c %x\n" + "}\n" * depth
    analysis, offset = analyse(source), source.rindex("%x")
    ask_at(analysis, offset)
    ask_whole(analysis)
    assert "%x : i1" in hover(analysis, offset).markdown
    assert max(len(edit.text) for edit in formatting(analysis, "  ", range(len(source))).edits) == 2 * depth
