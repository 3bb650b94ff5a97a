"""Standard input, as pygls's reader needs it."""

from __future__ import annotations

import contextlib
import re
import sys
from collections.abc import Callable
from typing import BinaryIO

from mlird.text.limits import MAX_FILE_SIZE
from mlird.text.regex import regex

# Escapes make a message longer than the file in it.
MAX_MESSAGE_SIZE = 2 * MAX_FILE_SIZE
_CHUNK_SIZE = 1024 * 1024
# Searched for, not matched: after too small a length, the rest of that body precedes the next header.
_CONTENT_LENGTH = regex(rb"content-length:\s*(\d{1,20})\s*$", re.IGNORECASE)


class Input:
    """pygls goes deaf at a length that is spelt in another way, and allocates whatever a length says."""

    def __init__(self, stream: BinaryIO, refuse: Callable[[Exception], None]) -> None:
        self._stream = stream
        self._refuse = refuse
        if sys.platform == "linux":
            import fcntl

            # Each read waits for the interpreter lock, so a large file arrives sooner through a wide pipe.
            with contextlib.suppress(OSError):
                fcntl.fcntl(stream, fcntl.F_SETPIPE_SZ, _CHUNK_SIZE)

    def readline(self) -> bytes:
        line = self._stream.readline()
        if not (match := _CONTENT_LENGTH.search(line)):
            return line
        if 0 < (length := int(match[1])) <= MAX_MESSAGE_SIZE:
            return b"Content-Length: %d\r\n" % length
        limit = f"a file is larger than the limit of {MAX_FILE_SIZE >> 20} MB, and is not read"
        self._refuse(MemoryError(limit) if length else ValueError("it is empty"))
        while length and (skipped := len(self._stream.read(min(length, _CHUNK_SIZE)))):
            length -= skipped
        return b"\r\n"

    def read(self, n: int) -> bytes:
        return self._stream.read(n)
