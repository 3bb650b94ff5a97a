"""Keeps what was imported on disk, under a digest of all that went into it. Any entry may be lost or damaged."""

from __future__ import annotations

import contextlib
import json
import os
import time
import zlib
from functools import cache
from hashlib import sha256
from itertools import count
from pathlib import Path
from typing import Any

from mlird import __version__

_UNUSED_SECONDS = 30 * 24 * 3600
_SUFFIXES = (".entry", ".unfinished")


def key_of(inputs: object) -> str:
    return sha256(json.dumps([_importer_digest(), inputs]).encode()).hexdigest()[:40]


def code_stamp() -> list[tuple[str, int]]:
    """For the key of something that any part of mlird may bear on."""
    walk = os.walk(Path(__file__).parents[1])
    paths = [os.path.join(folder, name) for folder, _, names in walk for name in names if not name.endswith(".pyc")]
    return [(path, os.stat(path).st_mtime_ns) for path in sorted(paths)]


def load(key: str) -> Any:
    """None if there is no sound entry."""
    try:
        path = _folder() / f"{key}.entry"
        checksum, _, body = path.read_bytes().partition(b"\n")
    except (OSError, RuntimeError):
        return None
    if checksum != _checksum(key, body):
        return None
    with contextlib.suppress(OSError):
        os.utime(path)
    return json.loads(body)


def store(key: str, value: object) -> None:
    """Does nothing where the cache can't be written."""
    import tempfile

    body = json.dumps(value).encode()
    with contextlib.suppress(OSError, RuntimeError):
        _folder().mkdir(parents=True, exist_ok=True)
        with tempfile.NamedTemporaryFile(dir=_folder(), suffix=".unfinished", delete=False) as stream:
            stream.write(_checksum(key, body) + b"\n" + body)
        os.replace(stream.name, _folder() / f"{key}.entry")


def scratch_file(name: str, text: str) -> Path:
    """For an editor to show."""
    (folder := _folder() / "shown").mkdir(parents=True, exist_ok=True)
    (folder / name).write_text(text, "utf-8", "replace")
    return folder / name


def new_scratch_file(stem: str, suffix: str, text: str) -> Path:
    """Likewise, under a name that no other text has."""
    names = (f"{stem}{f'-{number}' * (number > 1)}{suffix}" for number in count(1))
    paths = (_folder() / "shown" / name for name in names)
    path = next(each for each in paths if not each.exists() or each.read_text("utf-8", "replace") == text)
    return scratch_file(path.name, text)


def prune() -> None:
    with contextlib.suppress(OSError, RuntimeError):
        for path in _folder().iterdir():
            if path.suffix in _SUFFIXES and path.stat().st_mtime < time.time() - _UNUSED_SECONDS:
                path.unlink()


def _folder() -> Path:
    """Raises `RuntimeError` for a user with no home."""
    bases = (os.environ.get(name, "") for name in ("XDG_CACHE_HOME", "LOCALAPPDATA"))
    return Path(next(filter(os.path.isabs, bases), None) or Path.home() / ".cache", "mlird")


def _checksum(key: str, body: bytes) -> bytes:
    return f"{key} {zlib.crc32(body)}".encode()


@cache
def _importer_digest() -> str:
    """The version alone would not do for an install from git."""
    files = sorted(path for path in (Path(__file__).parents[1] / "ods").iterdir() if path.suffix in (".py", ".lark"))
    return sha256(b"".join([__version__.encode(), *map(Path.read_bytes, files)])).hexdigest()
