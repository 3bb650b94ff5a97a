"""Tells when the processes of a running test take too much memory."""

from __future__ import annotations

import mmap
import os
import subprocess
from collections.abc import Iterator
from pathlib import Path

# lit and FileCheck hold all that a program prints, and little else.
_MOST_FOR_A_READER = 256 << 20


class Watch:
    """Over the group of processes that a driver belongs to."""

    def __init__(self, driver: int, megabytes: float) -> None:
        self.is_running = False
        """The configuration is loaded, with whatever it imports."""
        self._driver, self._megabytes = driver, megabytes
        self._size_of_lit = 0

    def excess(self) -> str | None:
        """What is wrong, if anything is."""
        try:
            members = list(_members(os.getpgid(self._driver))) if os.name == "posix" else []
        except ProcessLookupError:
            return None
        for process, name, size in members:
            if process == self._driver and self.is_running:
                self._size_of_lit = self._size_of_lit or size
                held = size - self._size_of_lit
            else:
                held = size if "filecheck" in name.lower() else 0
            if held > _MOST_FOR_A_READER:
                return "the test was stopped, because it prints too much"
        if sum(size for _, _, size in members) > self._megabytes * (1 << 20):
            return f"the test took more than {self._megabytes:g} MB; 'test-memory' in mlird.toml sets the limit"
        return None


def _members(group: int) -> Iterator[tuple[int, str, int]]:
    """The id, the name and the resident bytes of each."""
    if not os.path.exists("/proc/self/stat"):
        table = subprocess.run(["ps", "-A", "-o", "pgid=,pid=,rss=,comm="], capture_output=True, check=False).stdout
        rows = (line.split(None, 3) for line in os.fsdecode(table).splitlines())
        yield from ((int(row[1]), row[-1], int(row[2]) << 10) for row in rows if int(row[0]) == group)
        return
    for process in map(int, filter(str.isdecimal, os.listdir("/proc"))):
        try:
            if os.getpgid(process) == group:
                name, _, fields = os.fsdecode(Path(f"/proc/{process}/stat").read_bytes()).rpartition(")")
                yield process, name, int(fields.split()[21]) * mmap.PAGESIZE
        except OSError:
            continue
