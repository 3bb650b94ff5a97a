"""Verifies the many functions of a large chunk on all cores.

Of a body with no fault, only a voucher is kept. It stays unread until someone looks at it, and is then
checked like any other. Until then its op watches, for it, the names that its rules have looked up.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Sequence
from functools import cached_property, partial
from typing import NamedTuple

from mlird.sema.checker import Checker
from mlird.sema.crew import Crew
from mlird.sema.names import index_within
from mlird.syntax.models import Library
from mlird.syntax.postponing import Body, Postponed
from mlird.tasks.forks import shared_out
from mlird.tasks.slices import Pause


class _Voucher(NamedTuple):
    asked: set[str]
    notes: set[Hashable]
    doubts: list[int]
    lookaheads: list[tuple[int, int]]


class _Report(NamedTuple):
    vouchers: list[_Voucher | None]
    unknown_dialects: set[str]


class Bodies:
    def __init__(self, checker: Checker, postponed: Postponed, library: Library) -> None:
        self._checker, self._postponed, self._source = checker, postponed, library.source
        self._first_library: Library | None = library
        """Until the first reading ends."""
        self._vouched: set[Body] = set()

    def verify(self, crew: Crew, pause: Pause | None) -> bool:
        """The whole tree. False if it is wrong, and must be read again with nothing put off."""
        postponed = self._postponed
        self._note_all(postponed.gather(self._checker.tree.root, self._library))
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
            bodies = jobs[number]
            was_read, report = any(body.is_read for body in bodies), self._report(bodies, pause and waiting)
            # A problem may point into another body.
            if crew.keeps_trees or was_read or None in report.vouchers:
                self._note_all(bodies)
                return None
            self._drop(bodies)
            return report

        workers = crew.workers_for(sum(body.end - body.start for body in self._postponed.bodies))
        for number, report in shared_out(len(jobs), here, lambda it: self._report(jobs[it], None), workers, waiting):
            if report:
                self._check(left := self._not_vouched_for(jobs[number], report), pause and waiting)
                self._note_all(left)
            if self._postponed.is_misread:
                return
            done += 1
            waiting()

    def _check(self, bodies: Sequence[Body], progress: Pause | None) -> None:
        self._postponed.read(bodies, self._library, progress)
        if not self._postponed.is_misread:
            self._checker.add_late([body.region for body in bodies], with_their_ops=True)

    def _drop(self, bodies: Sequence[Body]) -> None:
        self._checker.forget(body.region.op for body in bodies)
        for body in bodies:
            body.forget()
            body.region.unread = partial(self._wake, body)

    def _report(self, bodies: Sequence[Body], progress: Pause | None) -> _Report:
        self._check(bodies, progress)
        found = [None if self._postponed.is_misread else self._checker.found_within(it.region.op) for it in bodies]
        vouchers = [
            None if each is None else _Voucher(*each, body.doubts, body.lookaheads)
            for body, each in zip(bodies, found, strict=True)
        ]
        return _Report(vouchers, self._checker.unknown_dialects)

    def _not_vouched_for(self, bodies: Sequence[Body], report: _Report) -> list[Body]:
        self._checker.unknown_dialects.update(report.unknown_dialects)
        left = []
        for body, voucher in zip(bodies, report.vouchers, strict=True):
            if voucher is None or body.is_read:
                left.append(body)
                continue
            self._vouched.add(body)
            self._note(voucher.doubts, voucher.lookaheads)
            self._checker.unread_notes.add(body.region, voucher.notes)
            if voucher.asked:
                self._checker.watch(body.region.op, voucher.asked)
        return left

    def _note_all(self, bodies: Sequence[Body]) -> None:
        for body in bodies:
            self._note(body.doubts, body.lookaheads)

    def _note(self, doubts: list[int], lookaheads: list[tuple[int, int]]) -> None:
        tree = self._checker.tree
        tree.doubts += doubts
        tree.lookaheads += lookaheads
        if doubts:
            tree.balance = self._postponed.balance()

    def _wake(self, body: Body) -> None:
        self._postponed.read([body], self._library, None)
        if body in self._vouched:
            self._checker.add_woken(body.region)
        else:
            # A rule looks into it before its turn.
            index_within(body.region)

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
