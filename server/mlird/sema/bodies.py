"""Verifies the many functions of a large chunk on all cores.

Another process only vouches for the bodies in which it finds nothing. Those stay unread until someone looks at them,
and are then checked like any others. Until then their ops watch, for them, the names that their rules have looked up.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cached_property, partial
from typing import NamedTuple

from mlird.sema.checker import Checker
from mlird.sema.crew import Crew
from mlird.sema.names import index_values
from mlird.syntax.models import Library
from mlird.syntax.postponing import Body, Postponed
from mlird.tasks.forks import shared_out
from mlird.tasks.slices import Pause


class _Voucher(NamedTuple):
    asked: set[str]
    doubts: list[int]
    lookaheads: list[tuple[int, int]]


class _Report(NamedTuple):
    vouchers: list[_Voucher | None]
    unknown_dialects: list[str]


class Bodies:
    def __init__(self, checker: Checker, postponed: Postponed, library: Library) -> None:
        self._checker, self._postponed, self._source = checker, postponed, library.source
        self._first_library: Library | None = library
        """Until the first reading ends."""

    def verify(self, crew: Crew, pause: Pause | None) -> bool:
        """The whole tree. False if it is wrong, and must be read again with nothing put off."""
        postponed = self._postponed
        for body in postponed.gather(self._checker.tree.root, self._library):
            self._note(body.doubts, body.lookaheads)
        for body in postponed.bodies:
            body.region.unread = partial(self._wake, body)
        if not postponed.is_misread:
            self._checker.add_tree()
            self._share_out(list(_jobs(postponed.bodies, crew.per_job)), crew, pause)
        self._first_library, postponed.bodies = None, []
        return not postponed.is_misread

    def _share_out(self, jobs: Sequence[Sequence[Body]], crew: Crew, pause: Pause | None) -> None:
        done = 0

        def waiting(_: float = 0) -> None:
            if pause:
                pause(done / len(jobs))

        def here(number: int) -> _Report | None:
            self._check(jobs[number], pause and waiting)
            return None

        workers = crew.workers_for(sum(body.end - body.start for body in self._postponed.bodies))
        for number, report in shared_out(len(jobs), here, lambda it: self._report(jobs[it]), workers, waiting):
            if report:
                self._check(self._not_vouched_for(jobs[number], report), pause and waiting)
            if self._postponed.is_misread:
                return
            done += 1
            waiting()

    def _check(self, bodies: Sequence[Body], progress: Pause | None) -> None:
        self._postponed.read(bodies, self._library, progress)
        if not self._postponed.is_misread:
            self._checker.add_late([body.region for body in bodies], with_their_ops=True)
            for body in bodies:
                self._note(body.doubts, body.lookaheads)

    def _report(self, bodies: Sequence[Body]) -> _Report:
        self._check(bodies, None)
        found = [None if self._postponed.is_misread else self._checker.asked_within(it.region.op) for it in bodies]
        vouchers = [
            None if asked is None else _Voucher(asked, body.doubts, body.lookaheads)
            for body, asked in zip(bodies, found, strict=True)
        ]
        return _Report(vouchers, list(self._checker.unknown_dialects))

    def _not_vouched_for(self, bodies: Sequence[Body], report: _Report) -> list[Body]:
        self._checker.unknown_dialects.update(report.unknown_dialects)
        left = []
        for body, voucher in zip(bodies, report.vouchers, strict=True):
            if voucher is None or body.is_read:
                left.append(body)
                continue
            self._note(voucher.doubts, voucher.lookaheads)
            if voucher.asked:
                self._checker.watch(body.region.op, voucher.asked)
        return left

    def _note(self, doubts: list[int], lookaheads: list[tuple[int, int]]) -> None:
        tree = self._checker.tree
        tree.doubts += doubts
        tree.lookaheads += lookaheads
        if doubts:
            tree.balance = self._postponed.balance()

    def _wake(self, body: Body) -> None:
        self._postponed.read([body], self._library, None)
        if self._first_library is None:
            self._checker.add_late([body.region], with_their_ops=False)
            return
        # A rule looks into it before its turn.
        for op in body.region.op.walk():
            for region in op.regions:
                index_values(region)

    @property
    def _library(self) -> Library:
        return self._first_library or self._later_library

    @cached_property
    def _later_library(self) -> Library:
        return Library(self._source.registry, self._source.verbatim)


def _jobs(bodies: Sequence[Body], size: int) -> Iterator[list[Body]]:
    job: list[Body] = []
    for body in bodies:
        job.append(body)
        if body.end - job[0].start >= size or body is bodies[-1]:
            yield job
            job = []
