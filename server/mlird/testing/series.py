"""What runs that belong together share, so that lit starts and loads a configuration once for all of them."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from threading import Lock

from mlird.testing.session import Session
from mlird.testing.ways import Folder


class Series:
    """It does not notice a change to a configuration, so it should be brief. Any threads may use it."""

    def __init__(self) -> None:
        self.folders: dict[Path, Folder] = {}
        self._idle: list[Session] = []
        self._is_closed = False
        self._lock = Lock()

    @contextmanager
    def session(self) -> Iterator[Session]:
        with self._lock:
            session = self._idle.pop() if self._idle else Session()
        try:
            yield session
        finally:
            with self._lock:
                self._idle.append(session)
            if self._is_closed:
                self.close()

    def close(self) -> None:
        """From now on, a session ends when its run does."""
        with self._lock:
            self._is_closed, idle, self._idle = True, self._idle, []
        for session in idle:
            session.close()
