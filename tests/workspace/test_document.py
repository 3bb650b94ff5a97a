import pytest

from mlird.text.diagnostics import Severity
from mlird.text.limits import MAX_DIAGNOSTICS
from mlird.workspace.documents import document as document_module
from mlird.workspace.documents.document import Document
from mlird.workspace.languages import Language
from mlird.workspace.project import Workspace
from support.word_server import WordAnalysis


class WordWorkspace(Workspace):
    def new_analysis(self, buffer, language, *_):
        return WordAnalysis(buffer, language, self.without)


def read(text):
    document = Document(WordWorkspace(), text, Language.MLIR)
    document.refresh()
    return document


def codes(document):
    return [diagnostic.code for diagnostic in document.diagnostics()]


def test_the_cap_keeps_errors_before_hints_and_counts_the_rest():
    diagnostics = read("meh " * (MAX_DIAGNOSTICS + 5) + "bad bad").diagnostics()
    (notice,) = (item for item in diagnostics if item.code == "too-many-diagnostics")
    assert notice.message == "7 more diagnostics are not shown; the limit is 1,000 for a file"
    assert notice.severity is Severity.HINT
    assert len(diagnostics) == MAX_DIAGNOSTICS + 1
    assert [item.code for item in diagnostics[-2:]] == ["bad", "bad"]


def test_a_file_is_read_only_while_it_is_within_the_size_limit(monkeypatch):
    monkeypatch.setattr(document_module, "MAX_FILE_SIZE", 5)
    document = read("so bad")
    assert codes(document) == ["file-too-large"]
    document.edit(0, 1, "")
    document.refresh()
    assert codes(document) == ["bad"]


@pytest.mark.parametrize("is_applied", [True, False])
def test_a_failing_edit_loses_no_text(is_applied):
    def edit(start, end, text):
        if is_applied:
            document.buffer.replace(start, end, text)
        raise ZeroDivisionError

    document = read("a word")
    document.analysis.edit = edit
    document.edit(2, 6, "bad")
    document.refresh()
    assert (document.buffer.text, codes(document)) == ("a bad", ["bad"])


def test_a_failing_reparse_falls_back_to_a_fresh_analysis():
    document = read("word")
    document.analysis.refresh = lambda pause: 1 / 0
    document.edit(0, 4, "bad")
    document.refresh()
    assert codes(document) == ["bad"]


def test_a_relative_path_is_found_above_the_file_or_in_a_folder(tmp_path):
    for name in ("project/model.py", "other/layer.py"):
        (tmp_path / name).parent.mkdir()
        (tmp_path / name).touch()
    workspace, beside = Workspace(folders=(tmp_path / "other",)), tmp_path / "project/build/a.mlir"
    assert workspace.find_file("./model.py", beside) == tmp_path / "project/model.py"
    assert workspace.find_file("layer.py", None) == tmp_path / "other/layer.py"
    assert Workspace().find_file(str(tmp_path / "other/layer.py"), None) == tmp_path / "other/layer.py"
    assert [workspace.find_file(name, beside) for name in ("", "missing.py", "nul\0", "x" * 5000)] == [None] * 4
