"""Frames messages on a pair of byte streams."""

from __future__ import annotations

import contextlib
import json
import logging
import re
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from queue import SimpleQueue
from typing import BinaryIO

from mlird.text.limits import MAX_FILE_SIZE
from mlird.workspace.threads import start_deep_thread

logger = logging.getLogger(__name__)

# Escapes make a message longer than the file in it.
MAX_MESSAGE_SIZE = 2 * MAX_FILE_SIZE
_CHUNK_SIZE = 1024 * 1024
# Searched for, not matched: after too small a length, the rest of that body precedes the next header.
_CONTENT_LENGTH = re.compile(rb"content-length:\s*(\d{1,20})\s*$", re.IGNORECASE)

END_OF_INPUT = object()


@dataclass(frozen=True, slots=True)
class Unreadable:
    """Stands in for a message that could not be decoded."""

    reason: str
    is_too_large: bool = False


class Connection:
    """Reads on a thread of its own, so that the server can see what is waiting without blocking."""

    def __init__(self, source: BinaryIO, sink: BinaryIO) -> None:
        self._source = source
        self._sink = sink
        self._inbox: SimpleQueue[object] = SimpleQueue()

    def start(self) -> None:
        if sys.platform == "linux":
            import fcntl

            # Each read waits for the interpreter lock, so a large file arrives sooner through a wide pipe.
            with contextlib.suppress(OSError):
                fcntl.fcntl(self._source, fcntl.F_SETPIPE_SZ, _CHUNK_SIZE)
        start_deep_thread(self._read_all)

    @property
    def has_waiting(self) -> bool:
        return not self._inbox.empty()

    def receive(self) -> object:
        """Waits for the next decoded message, posted event, `Unreadable` or `END_OF_INPUT`."""
        return self._inbox.get()

    def post(self, event: Callable[[], None]) -> None:
        """Has the loop call `event`, in turn with the messages. For other threads."""
        self._inbox.put(event)

    def send(self, body: str) -> None:
        encoded = body.encode()
        self._sink.write(b"Content-Length: %d\r\n\r\n%b" % (len(encoded), encoded))
        self._sink.flush()

    def _read_all(self) -> None:
        try:
            for length in self._lengths():
                self._inbox.put(self._read_body(length))
        except OSError as error:
            logger.error("could not read from the client: %s", error)
        finally:
            self._inbox.put(END_OF_INPUT)

    def _lengths(self) -> Iterator[int]:
        """Yields at the start of each body."""
        length = None
        for line in self._source:
            if match := _CONTENT_LENGTH.search(line):
                length = int(match[1])
            elif length is not None and line.isspace():
                yield length
                length = None

    def _read_body(self, length: int) -> object:
        if length > MAX_MESSAGE_SIZE:
            while length and (skipped := len(self._source.read(min(length, _CHUNK_SIZE)))):
                length -= skipped
            return Unreadable(f"a file is larger than the limit of {MAX_FILE_SIZE >> 20} MB, and is not read", True)
        try:
            # One expression, so that the bytes are freed before the JSON is parsed: two copies at most are alive.
            return json.loads(self._source.read(length).decode())
        except (ValueError, RecursionError) as error:
            return Unreadable(f"the message is not JSON in UTF-8: {error}")
        except MemoryError:
            return Unreadable(f"there is too little memory to read a message of {length >> 20} MB", True)
