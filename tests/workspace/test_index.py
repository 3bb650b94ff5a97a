from threading import Event

from mlird.workspace.index.files import Index


def test_a_large_file_is_scanned_only_for_a_search_and_then_stays(tmp_path):
    (tmp_path / "small.mlir").write_text("a.small\n")
    (tmp_path / "large.mlir").write_text("a.first\n" * 10_000 + "  yield\n// a.comment\n")
    index = Index()
    assert [path.name for path in index.refresh([tmp_path], Event(), largest=1000)] == ["small.mlir"]
    names = index.refresh([tmp_path], Event())[tmp_path / "large.mlir"].names
    assert names == {"a.first": 0, "yield": 10_000, "a.comment": -1}
    assert len(index.refresh([tmp_path], Event(), largest=1000)) == 2
