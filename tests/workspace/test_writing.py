import errno
import os
import re
from pathlib import Path

import pytest

from mlird.workspace import writing
from mlird.workspace.writing import Change, Unwritable, write_files

OLD, NEW = b"the old text\n", b"new\n"


@pytest.fixture(params=["alone", "linked"])
def file(request, tmp_path_factory, tmp_path):
    """One that is replaced, and one that must be overwritten."""
    path = tmp_path / "a.mlir"
    path.write_bytes(OLD)
    if request.param == "linked":
        os.link(path, tmp_path_factory.mktemp("other") / "twin.mlir")
    return path


def change_of(path, old=OLD):
    return Change(str(path), old, NEW)


def test_the_mode_and_the_links_stay(file):
    file.chmod(0o750)
    before, link = file.stat(), file.with_name("link.mlir")
    link.symlink_to(file.name)
    write_files(change_of(link))
    after = file.stat()
    assert (file.read_bytes(), after.st_mode, after.st_nlink) == (NEW, before.st_mode, before.st_nlink)
    assert link.is_symlink() and sorted(os.listdir(file.parent)) == ["a.mlir", "link.mlir"]


@pytest.mark.skipif(os.name != "posix" or os.geteuid() != 0, reason="only root can give a file away")
def test_the_owner_stays(file):
    os.chown(file, 1234, 5678)
    write_files(change_of(file))
    assert (file.read_bytes(), file.stat().st_uid, file.stat().st_gid) == (NEW, 1234, 5678)


def test_extended_attributes_stay(file):
    try:
        os.setxattr(file, "user.origin", b"nightly")
    except (AttributeError, OSError):
        pytest.skip("this file system has no extended attributes")
    write_files(change_of(file))
    assert (file.read_bytes(), os.getxattr(file, "user.origin")) == (NEW, b"nightly")


def test_a_file_that_does_not_change_is_not_touched(file):
    file.chmod(0o444)
    before = file.stat()
    write_files(Change(str(file), OLD, OLD))
    assert (file.stat().st_ino, file.stat().st_mtime_ns) == (before.st_ino, before.st_mtime_ns)


@pytest.mark.parametrize(
    ("spoil", "old", "cause"),
    [
        (lambda path: path.chmod(0o444), OLD, "it is read-only"),
        (lambda path: path.write_bytes(b"edited"), OLD, "it changed while"),
        (Path.unlink, OLD, "No such file"),
        (lambda path: path.unlink() or path.mkdir(), OLD, "not a file"),
        (Path.touch, None, "it exists already"),
    ],
)
def test_one_refusal_stops_every_change(file, spoil, old, cause):
    made, last = file.with_name("made.mlir"), file.with_name("last.mlir")
    last.write_bytes(OLD)
    spoil(last)
    with pytest.raises(Unwritable, match=cause) as raised:
        write_files(change_of(file), change_of(made, None), change_of(last, old))
    assert (raised.value.name, file.read_bytes()) == (str(last), OLD)
    assert set(os.listdir(file.parent)) <= {"a.mlir", "last.mlir"}


def test_a_late_refusal_undoes_the_earlier_changes(file):
    before, made = file.stat(), file.with_name("made.mlir")
    with pytest.raises(Unwritable, match="it changed while"):
        write_files(change_of(made, None), change_of(file), change_of(file)._replace(new=b"other"))
    assert (file.read_bytes(), file.stat().st_ino, os.listdir(file.parent)) == (OLD, before.st_ino, ["a.mlir"])


def test_several_files_are_written_and_made(file):
    made = file.with_name("made.mlir")
    write_files(change_of(file), change_of(made, None))
    assert (file.read_bytes(), made.read_bytes(), made.stat().st_mode) == (NEW, NEW, file.stat().st_mode)


@pytest.mark.parametrize("file", ["linked"], indirect=True)
def test_the_old_text_outlives_a_disk_that_fails(file, monkeypatch):
    store = writing._store

    def fail_halfway(path, content, mode):
        store(path, content[:2] if path.name == file.name else content, mode)
        if path.name == file.name:
            raise OSError(errno.EIO, "Input/output error")

    monkeypatch.setattr(writing, "_store", fail_halfway)
    with pytest.raises(Unwritable) as raised:
        write_files(change_of(file))
    assert Path(re.search("its old text is in (.*)", str(raised.value))[1]).read_bytes() == OLD
