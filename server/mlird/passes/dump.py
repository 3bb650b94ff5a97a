"""A dump's sections, kept up to date while the compiler writes it."""

from __future__ import annotations

import os
from collections.abc import Callable, Hashable, Sequence
from itertools import islice
from typing import TYPE_CHECKING

from mlird.passes.blame import FEW_PASSES, REACH, Blame, judge
from mlird.passes.files import MAX_SECTIONS, DumpFile, files_of, open_file, reproducer_in
from mlird.passes.history import History
from mlird.passes.kinds import hides_no_pass
from mlird.passes.sameness import verdict_on
from mlird.passes.sections import BeforeAndAfter, Picture, Section, Verdict, cut
from mlird.passes.texts import Texts
from mlird.skeleton.layout import Layout, heading_of, layout_of, layout_of_file
from mlird.text.diagnostics import Refusal
from mlird.text.plurals import counted

if TYPE_CHECKING:
    from mlird.ir.registry import Registry
    from mlird.passes.listing import Listing
    from mlird.view.operations import Viewer

Progress = Callable[[float], None]

_TAIL = 1 << 16
_MANY_SECTIONS = 1000
_SHORT_DUMP = 200, 1 << 20
"""In sections, and in bytes."""


class Dump:
    """Raises `Refusal` for input that can't be read, or is past a limit."""

    def __init__(self, inputs: Sequence[str | DumpFile], *, judging: bool = False) -> None:
        """Each input is a file, a folder, or text. With `judging`, verdicts are given while the text is in memory."""
        self._inputs, self._judging = inputs, judging
        self._opened: dict[str, tuple[Hashable, DumpFile]] = {}
        self.registry: Registry | None = None
        """By default, the bundled dialects."""
        self.pause: Callable[[], None] = lambda: None
        """Called now and then while IR is read or matched. It may raise, to stop that."""
        self._viewer: Viewer | None = None
        self._restart()

    def _restart(self) -> None:
        self.sections: list[Section] = []
        self.reproducers: list[DumpFile] = []
        """Those among its files. They are no phases."""
        self.texts = Texts(self.sections)
        self._history = History(self.texts)
        self._stamps: list[tuple[DumpFile, tuple[int, int]]] = []
        self._tail = b""
        self._blame: Blame | None = None

    def update(self, progress: Progress | None = None, enough: Callable[[], bool] | None = None) -> bool:
        """Reads what is new, and says whether anything was. After `enough` has said so, the rest is left unread."""
        stamps = [(file, file.stamp()) for file in self._files()]
        if stamps == self._stamps:
            return False
        self._blame = None
        try:
            if not (self._has_only_grown(stamps) and self._read(stamps, progress, enough)):
                self._restart()
                self._read(stamps, progress, enough)
        except BaseException:
            self._restart()
            raise
        return True

    def section(self, number: int) -> Section:
        if not 1 <= number <= len(self.sections):
            raise Refusal(f"there is no section {number}: the dump has {counted(len(self.sections), 'section')}")
        return self.sections[number - 1]

    def section_at(self, name: str, line: int) -> Section | None:
        """The one that holds a line of a file, counted from 0."""
        path = os.path.abspath(name)
        file = next((each for each, _ in self._stamps if os.path.abspath(each.name) == path), None)
        return next((each for each in reversed(self.sections) if each.file is file and each.line <= line), None)

    @property
    def names(self) -> list[str]:
        """Of its inputs, as on a command line. Text is given on standard input."""
        return [each if isinstance(each, str) else "-" for each in self._inputs]

    @property
    def blame(self) -> Blame:
        if self._blame is None:
            self._blame = Blame(self.texts, self.compare)
        return self._blame

    def verdict(self, section: Section) -> Verdict:
        return self.blame.verdict(section)

    def tells_all_of(self, number: int) -> bool:
        """Whether the sections that are still to be read can't alter what is known of this one."""
        sections = self.sections
        if not 0 < number < len(sections) - REACH or not sections[number - 1].is_settled or sections[-1].is_function:
            return False
        is_short = len(sections) < _SHORT_DUMP[0] and sections[-1].end < _SHORT_DUMP[1]
        if is_short and all(hides_no_pass(each.pass_key) for each in sections):
            return False  # A later section may show that passes are left out.
        # The "After" section of a pass that runs others may be far off.
        return not sections[number - 1].is_before and len({each.name for each in sections[-4 * REACH :]}) > FEW_PASSES

    @property
    def viewer(self) -> Viewer:
        # Most verdicts need no parser.
        from mlird.dialects.bundled import bundled_registry
        from mlird.view.operations import Viewer

        if self._viewer is None:
            self._viewer = Viewer(self.registry or bundled_registry(frozenset()), lambda: self.pause())
        return self._viewer

    def listing(self, picture: Picture) -> Listing:
        from mlird.passes.pictures import listing_of

        return listing_of(self.texts, picture, self.viewer)

    def compare(self, change: BeforeAndAfter) -> Verdict:
        return verdict_on(self.texts, change, self.listing)

    def _files(self) -> list[DumpFile]:
        files = []
        for each in self._inputs:
            if isinstance(each, DumpFile):
                files.append(each)
            else:
                files += map(self._file, files_of([each]))
        return files

    def _file(self, name: str) -> DumpFile:
        """A packed file is read into a copy, which must be made again when the file is written anew."""
        version = _version_of(name)
        known, file = self._opened.get(name, (None, None))
        if file is None or (known != version and not file.is_on_disk):
            file = open_file(name, self.pause)
            self._opened[name] = version, file
        return file

    def _has_only_grown(self, stamps: list[tuple[DumpFile, tuple[int, int]]]) -> bool:
        """A compiler that runs again writes the same file anew."""
        count = len(self._stamps)
        if not self.sections or len(stamps) < count or stamps[: count - 1] != self._stamps[:-1]:
            return False
        (file, old), (same, new) = self._stamps[-1], stamps[count - 1]
        if file is not same or self.sections[-1].file is not file or not self.sections[-1].has_banner:
            return file is same and old == new
        return old == new or (old[0] < new[0] and file.read(old[0] - len(self._tail), old[0]) == self._tail)

    def _read(
        self,
        stamps: list[tuple[DumpFile, tuple[int, int]]],
        progress: Progress | None,
        enough: Callable[[], bool] | None,
    ) -> bool:
        """False if the text that was added changes what had been concluded."""
        total, done = sum(size for _, (size, _) in stamps) or 1, 0
        for index, (file, stamp) in enumerate(stamps):
            is_known = index < len(self._stamps)
            if not (is_known and self._stamps[index][1] == stamp):
                last = self.sections[-1] if is_known else None
                for section, text in cut(file, stamp[0], last.start, last.line) if last else cut(file, stamp[0]):
                    if not section.has_banner and self._is_beside_a_dump(stamps) and reproducer_in(file):
                        self.reproducers.append(file)
                    elif last is None:
                        self._add(section, text)
                    elif not self._extend(last, section):
                        return False
                    last = None
                    if progress:
                        progress((done + section.end) / total)
                    if enough and enough():
                        return True
            done += stamp[0]
        self._history.conclude()
        self._stamps = stamps
        if stamps:
            file, (size, _) = stamps[-1]
            self._tail = file.read(max(size - _TAIL, 0), size)
        return True

    def _is_beside_a_dump(self, stamps: list[tuple[DumpFile, tuple[int, int]]]) -> bool:
        """Of a file without banners."""
        if self.sections:
            return self.sections[-1].has_banner
        return any(section.has_banner for file, (size, _) in stamps[1:2] for section, _ in islice(cut(file, size), 1))

    def _add(self, section: Section, text: bytes | None = None) -> None:
        if len(self.sections) == MAX_SECTIONS:
            raise Refusal(f"{section.file.name}:{section.line + 1}: a dump may have {MAX_SECTIONS:,} sections")
        if (
            len(self.sections) == _MANY_SECTIONS
            and section.file.stamp()[0] * _MANY_SECTIONS > section.end * MAX_SECTIONS // 2
        ):
            section.file.check_limits(self.pause)
        section.index = len(self.sections)
        self.sections.append(section)
        if text and (twin := self.texts.twins.twin_of(section, text)) and self._history.repeat(section, twin):
            return
        self.texts.load(section, text)
        section.layout = layout = self._layout(section)
        if layout is not None:
            section.heading = heading_of(self.texts.of(section.index), layout)
            if layout.is_whole:
                settled = self._history.add(section)
                for each in settled if self._judging else ():
                    judge(self.texts, each, self.compare)

    def _extend(self, last: Section, longer: Section) -> bool:
        self.texts.forget(last.index)
        if last.layout is None or not last.layout.is_whole:
            self.sections.pop()
            self._add(longer)
            return True
        before, last.end = last.layout, longer.end
        last.layout = self._layout(last)
        return last.layout is not None and last.layout[:3] == before[:3]

    def _layout(self, section: Section) -> Layout | None:
        text = self.texts.of(section.index)
        if not section.has_banner:
            return layout_of_file(text)
        layout = layout_of(text) if section.banner else None
        section.has_error = text.find("error: ", layout.op_end if layout and layout.is_whole else 0) >= 0
        return layout


def _version_of(name: str) -> Hashable:
    """None for a pipe, which can be read only once."""
    if not os.path.isfile(name):
        return None
    status = os.stat(name)
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns
