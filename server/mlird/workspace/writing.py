"""The one routine that writes to a user's files. It changes their text, and nothing else about them."""

from __future__ import annotations

import os
import shutil
import stat
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import NamedTuple


class Change(NamedTuple):
    name: str
    old: bytes | None
    """What the file held when it was read. None for a file that is to be made."""
    new: bytes


class Unwritable(Exception):
    """The message is the cause."""

    def __init__(self, name: str, cause: str) -> None:
        super().__init__(cause)
        self.name = name


def write_files(*changes: Change) -> None:
    """Makes all of the changes, or raises `Unwritable` and makes none. A file that would stay the same is not touched.

    A file is replaced in one step by a copy with its owner, mode and extended attributes. Where no copy can stand in
    for it, as when it has hard links, it is overwritten, and its old text stays in a backup until that is done.
    """
    with ExitStack() as cleanup, ExitStack() as rollback:
        writes = [_Write(change) for change in changes if change.new != change.old]
        for write in writes:
            cleanup.callback(write.clean_up)
            with _blaming(write.change):
                write.prepare()
        for write in writes:
            with _blaming(write.change):
                write.check()
                rollback.callback(write.undo)
                write.commit()
        rollback.pop_all()


@contextmanager
def _blaming(change: Change) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise Unwritable(change.name, f"can't be written: {error.strerror}") from None


class _Write:
    def __init__(self, change: Change) -> None:
        self.change = change
        self._path = Path(os.path.realpath(change.name))
        self._scratch: Path | None = None
        self._is_in_place = False

    def check(self) -> None:
        name, old, new = self.change
        if old is None:
            if os.path.lexists(name):
                raise Unwritable(name, "is not written: it exists already")
            return
        mode = os.stat(name).st_mode
        if not stat.S_ISREG(mode):
            raise Unwritable(name, "can't be written: this is not a file")
        # Root has access to any file, so the mode counts too.
        if not mode & 0o222 or not os.access(self._path, os.W_OK):
            raise Unwritable(name, "can't be written: it is read-only")
        # It may have been written under another of its names.
        if self._path.read_bytes() not in (old, new):
            raise Unwritable(name, "is not written: it changed while it was being worked on")

    def prepare(self) -> None:
        self.check()
        _, old, new = self.change
        is_beside = old is None or os.access(self._path.parent, os.W_OK)
        self._scratch = Path(tempfile.mkdtemp(prefix=".mlird-", dir=self._path.parent if is_beside else None))
        self._draft, self._backup = self._scratch / "new", self._scratch / "old"
        # This also finds a full disk before any file is touched.
        _store(self._draft, new, "xb")
        if old is not None and not (is_beside and self._make_stand_in()):
            self._is_in_place = True
            _store(self._backup, old, "xb")

    def _make_stand_in(self) -> bool:
        """Tells whether the draft could be given all that the file has."""
        # Elsewhere Python sees neither extended attributes nor access lists.
        if sys.platform != "linux":
            return False
        status = self._path.stat()
        if status.st_nlink > 1 or status.st_dev != self._draft.stat().st_dev:
            return False
        try:
            os.chown(self._draft, status.st_uid, status.st_gid)
            attributes = {key: os.getxattr(self._path, key) for key in os.listxattr(self._path)}
            for inherited in set(os.listxattr(self._draft)) - attributes.keys():
                os.removexattr(self._draft, inherited)
            for key, value in attributes.items():
                os.setxattr(self._draft, key, value)
            shutil.copymode(self._path, self._draft)
            # This also fails on a file that is mounted, which nothing can replace.
            os.link(self._path, self._backup)
        except OSError:
            return False
        return True

    def commit(self) -> None:
        if self._is_in_place:
            _store(self._path, self.change.new, "r+b")
        else:
            self._draft.replace(self._path)

    def undo(self) -> None:
        name, old, _ = self.change
        try:
            if old is None:
                self._path.unlink(missing_ok=True)
            elif not self._is_in_place:
                self._backup.replace(self._path)
            elif self._path.read_bytes() != old:
                _store(self._path, old, "r+b")
        except OSError as error:
            cause = f"could not be put back as it was: {error.strerror}"
            if old is not None:
                self._scratch = None
                cause += f"; its old text is in {self._backup}"
            raise Unwritable(name, cause) from None

    def clean_up(self) -> None:
        if self._scratch:
            shutil.rmtree(self._scratch, ignore_errors=True)


def _store(path: Path, content: bytes, mode: str) -> None:
    # Cut only afterwards, so that the old text's room on the disk is still there if it has to come back.
    with open(path, mode) as stream:
        stream.write(content)
        stream.truncate()
        stream.flush()
        os.fsync(stream.fileno())
