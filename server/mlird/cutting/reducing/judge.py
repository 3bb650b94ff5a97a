"""Learns how the command fails, and finds the first of some candidates on which it fails in that way."""

from __future__ import annotations

import math
import re
import threading
from collections import deque
from collections.abc import Callable, Iterable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from dataclasses import dataclass
from itertools import count
from time import monotonic
from typing import TypeVar

from mlird.cutting.reducing.command import Command
from mlird.cutting.reducing.failures import Clues, Failure, Outcome, clues_in, failure_of
from mlird.text.diagnostics import Refusal

_T = TypeVar("_T")

_RUN_REPRODUCER = "--run-reproducer"
_PATIENCE = 10
"""With no time limit, a candidate gets this many times as long as the input took, and as many seconds more."""
_POLLING_SECONDS = 0.05


class Interrupted(Exception):
    pass


@dataclass(frozen=True, slots=True)
class Options:
    wanted: re.Pattern[str] | None = None
    timeout: float | None = None
    jobs: int = 1


class Judge:
    def __init__(self, command: Command, options: Options, stop: threading.Event, tick: Callable[[], None]) -> None:
        """It calls `tick` now and then while it waits."""
        self.command, self.options, self._stop, self._tick = command, options, stop, tick
        self.failure: Failure | None = None
        self.clues = Clues()
        self._timeout = options.timeout or math.inf

    def learn(self, text: str) -> None:
        """Raises `Refusal` unless the command fails on the text, each time alike, and because of the text."""
        started = monotonic()
        outcome = self._outcome(text)
        if self._failure(outcome) is None and outcome.status == 0 and "mlir_reproducer" in text:
            outcome = self._with_own_pipeline(text) or outcome
        self.failure, self.clues = self._failure(outcome), clues_in(outcome, self.options.wanted)
        if self.failure is None:
            ending = "ran out of time" if outcome.status is None else f"ended with status {outcome.status}"
            cause = f"its output does not match; it {ending}" if self.options.wanted else "it does not fail"
            raise Refusal(f"nothing to reduce: when the command is run on this input, {cause}")
        self._timeout = self.options.timeout or _PATIENCE * (monotonic() - started + 1)
        self.confirm(text, "the input")
        if self._failure(self._outcome("")) == self.failure:
            cause = "the command fails in the same way on an empty file, so the input is not the cause"
            raise Refusal(f"{cause}: {self._first_words(outcome)}")

    def confirm(self, text: str, name: str) -> None:
        if (again := self._failure(self._outcome(text))) != self.failure:
            then = f"with {again}" if again else "not at all"
            raise Refusal(f"the command fails at random on {name}: first with {self.failure}, and then {then}")

    def first_failing(self, candidates: Iterable[tuple[str, _T]]) -> _T | None:
        """Runs ahead on other cores, the further the more have passed: what follows a hit is wasted."""
        waiting, running, cancel = iter(candidates), deque[tuple[Future[Outcome], _T]](), threading.Event()
        with ThreadPoolExecutor(self.options.jobs) as pool:
            try:
                for width in count(2):
                    while len(running) < min(width, self.options.jobs) and not (running and running[0][0].done()):
                        self._check_stop()
                        if (candidate := next(waiting, None)) is None:
                            break
                        running.append(
                            (pool.submit(self.command.run, candidate[0], self._timeout, cancel), candidate[1])
                        )
                    if not running:
                        break
                    future, subject = running.popleft()
                    if self._failure(self._awaited(future)) == self.failure:
                        return subject
            finally:
                cancel.set()
        return None

    def _with_own_pipeline(self, text: str) -> Outcome | None:
        """An *-opt tool runs the pipeline of a crash reproducer only when it is told to."""
        self.command.words.append(_RUN_REPRODUCER)
        outcome = self._outcome(text)
        return None if _RUN_REPRODUCER in self._first_words(outcome) else outcome

    def _first_words(self, outcome: Outcome) -> str:
        return outcome.output.strip().partition("\n")[0][:300] or str(self.failure)

    def _failure(self, outcome: Outcome) -> Failure | None:
        return failure_of(outcome, self.options.wanted)

    def _outcome(self, text: str) -> Outcome:
        with ThreadPoolExecutor(1) as pool:
            return self._awaited(pool.submit(self.command.run, text, self._timeout, self._stop))

    def _awaited(self, future: Future[Outcome]) -> Outcome:
        while not self._stop.is_set() and not wait([future], _POLLING_SECONDS).done:
            self._tick()
        self._check_stop()
        return future.result()

    def _check_stop(self) -> None:
        if self._stop.is_set():
            raise Interrupted
