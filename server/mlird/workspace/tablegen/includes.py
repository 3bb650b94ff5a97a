"""Which `.td` file includes which, and the include folders that make `llvm-tblgen` find them."""

from __future__ import annotations

import os
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import takewhile

from mlird.ods.upstream import digest
from mlird.text.regex import regex

_INCLUDE = regex(rb'include\s*"([^"\n\0]+)"')
# What comes before the word in a comment, or in a piece of C++.
_NOT_TABLEGEN = regex(rb"//|#")


@dataclass(frozen=True, slots=True)
class TdFile:
    text: bytes
    digest: str
    names: tuple[str, ...]
    """What it includes, as written."""

    @property
    def is_lit_test(self) -> bool:
        """Such a file may be wrong on purpose, and its dialect is made up."""
        return b"// RUN:" in self.text


def read_source(path: str) -> TdFile:
    """A file that can't be read counts as empty: `llvm-tblgen` will say what is wrong."""
    try:
        with open(path, "rb") as stream:
            text = stream.read()
    except OSError:
        text = b""
    names = [
        os.fsdecode(match[1])
        for match in _INCLUDE.finditer(text)
        if not _NOT_TABLEGEN.search(text, text.rfind(b"\n", 0, match.start()) + 1, match.start())
    ]
    return TdFile(text, digest(text), tuple(names))


def closeness(path: str, other: str) -> int:
    """How many leading folders two paths share."""
    pairs = zip(path.split(os.sep)[:-1], other.split(os.sep)[:-1], strict=False)
    return len(list(takewhile(lambda pair: pair[0] == pair[1], pairs)))


def _nearest(folders: Sequence[str], beside: str) -> list[str]:
    return sorted(folders, key=lambda folder: -closeness(folder + os.sep, beside + os.sep))


class IncludeGraph:
    """Looks for a name in the `given` folders, beside its includer, in the `built` folders, in the tree, and `last`."""

    def __init__(self, given: Sequence[str], built: Sequence[str], tree: Iterable[str], last: Sequence[str]) -> None:
        self._by_name: dict[str, list[str]] = defaultdict(list)
        for path in tree:
            self._by_name[os.path.basename(path)].append(path)
        self._given = given
        self._built = built
        self._last = last
        self.sources: dict[str, TdFile] = {}
        self._is_file = cache(os.path.isfile)
        self._find = cache(self._search)
        self._edges: dict[str, list[tuple[str, str]]] = {}
        self._closures: dict[str, dict[str, str]] = {}

    def source(self, path: str) -> TdFile:
        if path not in self.sources:
            self.sources[path] = read_source(path)
        return self.sources[path]

    def included(self, path: str) -> list[tuple[str, str]]:
        """The files that it includes directly, each with the folder in which it was found."""
        if path not in self._edges:
            beside = os.path.dirname(path)
            self._edges[path] = [found for name in self.source(path).names if (found := self._find(name, beside))]
        return self._edges[path]

    def closure(self, path: str) -> dict[str, str]:
        """The file and all that it leads to, each with the folder in which it was found."""
        if path not in self._closures:
            found, pending = {path: os.path.dirname(path)}, [path]
            for includer in pending:
                for file, folder in self.included(includer):
                    if file not in found:
                        found[file] = folder
                        pending.append(file)
            self._closures[path] = found
        return self._closures[path]

    def folders_for(self, path: str) -> list[str]:
        used = dict.fromkeys(folder for file in self.closure(path) for _, folder in self.included(file))
        ranked = (*self._given, *(folder for folder in used if folder not in self._last), *self._last)
        return [folder for folder in dict.fromkeys(ranked) if folder in used]

    def _search(self, name: str, beside: str) -> tuple[str, str] | None:
        suffix = os.sep + os.path.normpath(name)
        inferred = [path[: -len(suffix)] for path in self._by_name[os.path.basename(name)] if path.endswith(suffix)]
        for folder in (*self._given, beside, *_nearest(self._built, beside), *_nearest(inferred, beside), *self._last):
            if self._is_file(path := os.path.join(folder, name)):
                return os.path.normpath(path), folder
        return None
