from mlird.cli.report import as_text, located
from mlird.text.buffer import Buffer
from mlird.text.diagnostics import Diagnostic, Related, Severity


def excerpt(text, word):
    start = text.index(word)
    return located("a", Buffer(text), start, start + len(word), "here").splitlines()[1:]


def test_the_caret_allows_for_tabs_and_wide_characters():
    assert excerpt('\t"日本" word', "word") == ['\t"日本" word', "\t       ^~~~"]


def test_the_caret_ends_with_the_line():
    assert excerpt("a bc\r\nd", "bc\r\nd") == ["a bc", "  ^~"]


def test_only_the_neighbourhood_of_a_long_line_is_shown():
    line, caret = excerpt("0" * 100_000 + "word" + "1" * 100_000, "word")
    assert line == "..." + "0" * 60 + "word" + "1" * 96 + "..."
    assert caret.index("^") == line.index("word")


def test_a_file_cannot_send_commands_to_the_terminal():
    assert excerpt("\x1b[2J word", "word") == ["\ufffd[2J word", "     ^~~~"]


def test_related_places_follow_as_notes():
    diagnostic = Diagnostic(2, 3, "twice", "again", Severity.WARNING, (Related(0, 1, "first"),))
    assert as_text("a", Buffer("x\nx"), diagnostic) == "a:2:1: warning: again [twice]\nx\n^\na:1:1: note: first\nx\n^\n"
