"""Threads on which the deepest nesting that mlird allows can't overflow the stack."""

from __future__ import annotations

import sys
import threading
from collections.abc import Callable
from typing import TypeVar

from mlird.text.limits import RECURSION_LIMIT

T = TypeVar("T")

# Recursion through C, as in `str.join` or `__eq__`, takes several hundred bytes of stack for each Python frame.
_STACK_SIZE = 64 * 1024 * 1024


def start_deep_thread(function: Callable[[], object]) -> threading.Thread:
    sys.setrecursionlimit(RECURSION_LIMIT)
    threading.stack_size(_STACK_SIZE)
    thread = threading.Thread(target=function, daemon=True)
    thread.start()
    return thread


def call_deep(function: Callable[[], T]) -> T:
    """Calls the function on such a thread, and waits for what it returns or raises."""
    results: list[T] = []
    errors: list[BaseException] = []

    def run() -> None:
        try:
            results.append(function())
        except BaseException as error:
            errors.append(error)

    start_deep_thread(run).join()
    if errors:
        raise errors.pop()
    return results.pop()
