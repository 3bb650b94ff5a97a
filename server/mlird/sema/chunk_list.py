"""A file's chunks, kept in place under edits."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence

from mlird.ir.tree import start_of
from mlird.skeleton import logs
from mlird.skeleton.chunks import Chunk, Opener, Splitting
from mlird.skeleton.cleaning import margin_of, with_line_feeds
from mlird.skeleton.roles import Role
from mlird.syntax.damage import Damage
from mlird.text.buffer import Buffer


class ChunkList:
    def __init__(self, buffer: Buffer) -> None:
        self.buffer = buffer
        self.splitting = Splitting()
        self.all: list[Chunk] = []
        self._markers_changed = False
        self._log_changed = False
        """An edit may have moved the border between IR and log text."""

    def index_at(self, offset: int) -> int:
        return max(bisect_right(self.all, offset, key=start_of) - 1, 0)

    def at(self, offset: int) -> Chunk:
        return self.all[self.index_at(offset)]

    def between(self, start: int, end: int) -> Sequence[Chunk]:
        """Those that overlap or touch a range."""
        return self.all[self.index_at(start) : bisect_right(self.all, end, key=start_of)]

    def starting(self, start: int, end: int) -> Sequence[Chunk]:
        return self.all[bisect_left(self.all, start, key=start_of) : bisect_left(self.all, end, key=start_of)]

    def note_edit(self, start: int, before: str, after: str, is_first: bool) -> None:
        """Of the whole lines at an offset. Only for the first edit since a refresh are the chunks still in place."""
        chunk, may_have_marker = self.at(start), self.splitting.may_have_marker
        if may_have_marker(before) or may_have_marker(after) or "\x1b" in after or not chunk.is_clean:
            self._markers_changed = True
        elif is_first and chunk.role is Role.SOURCE:
            self._log_changed = self._log_changed or logs.has_log(with_line_feeds(after), 0, len(after))
        else:
            self._log_changed = self._log_changed or logs.may_shape_output(before) or logs.may_shape_output(after)
        if start == 0 and margin_of(after):
            self._markers_changed = True

    def cut_all(self, splitting: Splitting) -> Iterator[Chunk]:
        self.splitting, self.all = splitting, []
        self._markers_changed = self._log_changed = False
        return self.cut(slice(0, 0))

    def follow(self, damage: Damage) -> tuple[Chunk | None, slice]:
        """Moves the chunks that follow an edit.

        Gives the chunk that holds it, if no border has moved; and those to cut anew if one has.
        """
        chunks, index, last = self.all, self.index_at(damage.start), self.index_at(damage.end)
        # Where log text starts and ends depends on all that stands between two markers.
        first, after = self._opening_index(index), last + 1
        if self._markers_changed:
            first = self._opening_index(max(first - 1, 0))
        while after < len(chunks) and chunks[after].continues:
            after += 1
        edited = chunks[index]
        edited.end += damage.growth
        for later in chunks[last + 1 :] if damage.growth else ():
            later.start += damage.growth
            later.end += damage.growth
        around = slice(0 if chunks[first].start == 0 else first, after)
        is_local = index == last and not self._markers_changed
        if is_local and self._log_changed:
            old, new = (_borders(each) for each in (chunks[around], list(self._chunks_in(around))))
            is_local = old == new
        self._markers_changed = self._log_changed = False
        return edited if is_local else None, around

    def cut(self, around: slice) -> Iterator[Chunk]:
        """Gives the chunks that take the place of some, as it finds them."""
        found = []
        for chunk in self._chunks_in(around):
            found.append(chunk)
            yield chunk
        self.all[around] = found

    def _chunks_in(self, around: slice) -> Iterator[Chunk]:
        start = self.all[around.start].start if around.start else 0
        following = self.all[around.stop] if around.stop < len(self.all) else None
        text = with_line_feeds(self.buffer.slice(start, following.start if following else len(self.buffer)))
        chunks = self.splitting.chunks(text, following is not None and following.opener is Opener.BANNER, start)
        # A file has a chunk before its first marker; a later stretch of it starts with a marker.
        return (chunk for chunk in chunks if chunk.end > chunk.start or start == 0)

    def _opening_index(self, index: int) -> int:
        while self.all[index].continues:
            index -= 1
        return index


def _borders(chunks: list[Chunk]) -> list[tuple[int, Role, str | None]]:
    return [(chunk.start, chunk.role, chunk.banner) for chunk in chunks]
