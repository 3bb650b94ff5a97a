"""Verifies the many chunks of a large file on all cores, and keeps only their summaries."""

from __future__ import annotations

import gc
from collections.abc import Callable, Hashable, Iterator, Sequence

from mlird.sema.checker import Checker
from mlird.sema.crew import Crew
from mlird.sema.reading import Reader
from mlird.sema.summary import Summary
from mlird.skeleton.chunks import Chunk, Opener
from mlird.tasks.forks import shared_out
from mlird.tasks.slices import Pause

_MOST_GARBAGE = 50_000


def summaries(
    chunks: Sequence[Chunk], reader: Reader, summarize: Callable[[Checker], Summary], crew: Crew, pause: Pause | None
) -> Iterator[tuple[Chunk, Summary]]:
    library, total, done = reader.library(), sum(chunk.end - chunk.start for chunk in chunks), 0
    # A pass that changes nothing prints the same again. Texts are known by their hashes, so that none is kept.
    seen: dict[Hashable, Summary] = {}

    def waiting(_: float = 0) -> None:
        if pause:
            pause(done / max(total, 1))

    def summary_of(chunk: Chunk, pause: Pause | None) -> Summary:
        text = reader.text_of(chunk)
        head = text.find("\n") + 1 if chunk.opener is Opener.BANNER else 0
        key = hash(text[head:]), chunk.role, chunk.banner and " Failed" in chunk.banner
        if key not in seen:
            checker = reader.read(chunk, text, library, pause)
            seen[key] = summarize(checker).moved(-head)
            checker.tree.root.free_regions()
            # Compiled closures are cycles, and the collector is off while a large file is read.
            if gc.get_count()[0] > _MOST_GARBAGE:
                gc.collect(0)
        return seen[key].moved(head)

    here, there = (lambda n: summary_of(chunks[n], waiting)), (lambda n: summary_of(chunks[n], None))
    for number, summary in shared_out(len(chunks), here, there, crew.workers_for(total), waiting):
        done += chunks[number].end - chunks[number].start
        yield chunks[number], summary
        waiting()
