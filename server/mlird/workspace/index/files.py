"""Keeps the entries of a project's files up to date. It may be used from any thread."""

from __future__ import annotations

import os
import threading
from collections.abc import Mapping, Sequence
from math import inf
from pathlib import Path

from mlird.workspace.index.entries import Entry, entry_of, read
from mlird.workspace.tablegen.survey import sources_in


class Index:
    def __init__(self) -> None:
        self.entries: Mapping[Path, Entry] = {}
        """Replaced as a whole, so it can be read with no lock."""
        self._lock = threading.Lock()

    def refresh(self, roots: Sequence[Path], stop: threading.Event, largest: float = inf) -> Mapping[Path, Entry]:
        """Scans the files that are new or have changed, and leaves out those of them that have more bytes."""
        with self._lock:
            entries = {}
            for path in (Path(each) for root in roots for each in sources_in(str(root))):
                if stop.is_set():
                    return self.entries
                try:
                    status = os.stat(path)
                    stamp, known = (status.st_mtime_ns, status.st_size), self.entries.get(path)
                    if known and known.stamp == stamp:
                        entries[path] = known
                    elif status.st_size <= largest:
                        entries[path] = entry_of(path, read(path), stamp)
                except OSError:
                    continue
            self.entries = entries
            return entries
