"""Tells whether a pass changed anything, at the least cost that settles it."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from itertools import chain, compress, tee, zip_longest
from operator import ne
from typing import TYPE_CHECKING

from mlird.passes.sections import BeforeAndAfter, Picture, SectionSpan, Verdict
from mlird.passes.texts import Texts
from mlird.skeleton.aliases import Aliases, printed_definitions
from mlird.skeleton.code import squeezed, with_aliases, with_names, without_comments, without_locations
from mlird.skeleton.shapes import same_shape, without_identities

if TYPE_CHECKING:
    from mlird.passes.listing import Listing

_FIRST_BATCH = 1 << 10
_LARGEST_BATCH = 1 << 16


def verdict_on(texts: Texts, change: BeforeAndAfter, listing: Callable[[Picture], Listing]) -> Verdict:
    old, new = change
    same_aliases = _same_aliases(texts, old[0], new[0])
    if _are_one_text(texts, change, same_aliases):
        return Verdict(False, 0)
    if are_in_one_form(texts, change):
        if growth := -texts.op_count(old) + texts.op_count(new):
            return Verdict(True, growth)
        if (changed := _lines_differ(texts, change, same_aliases)) is not None:
            return Verdict(changed, 0)
    from mlird.passes.comparison import Comparison

    ours, theirs = listing(old), listing(new)
    changed = Comparison(ours, theirs).differs
    return Verdict(changed, None if changed is None else changed * (_op_count(theirs) - _op_count(ours)))


def differs(texts: Texts, change: BeforeAndAfter, listing: Callable[[Picture], Listing]) -> bool | None:
    """Quicker than a verdict, since it stops at the first line that differs."""
    old, new = change
    same_aliases = _same_aliases(texts, old[0], new[0])
    if not _are_one_text(texts, change, same_aliases) and are_in_one_form(texts, change):
        found = _lines_differ(texts, change, same_aliases)
        if found is not None:
            return found
    return verdict_on(texts, change, listing).changed


def _are_one_text(texts: Texts, change: BeforeAndAfter, same_aliases: bool) -> bool:
    old, new = change
    return same_aliases and len(old) == len(new) == 1 and _same_text(texts, old[0], new[0])


def are_in_one_form(texts: Texts, change: BeforeAndAfter) -> bool:
    """Two prints in one form by one compiler spell the same IR alike."""
    return len({_is_generic(texts, span) for span in (*change.old, *change.new)} - {None}) == 1


def _op_count(listing: Listing) -> int:
    return sum(row.node is not None and row.op not in ("", "^") for row in listing.rows)


def _is_generic(texts: Texts, span: SectionSpan) -> bool | None:
    """None for a span that starts with no op."""
    first = texts.of(span.section)[span.start : min(span.start + 200, span.end)].lstrip()[:1]
    return None if first in "}%^" else first == '"'


def _same_text(texts: Texts, old: SectionSpan, new: SectionSpan) -> bool:
    is_as_long = old.end - old.start == new.end - new.start
    return is_as_long and texts.of(old.section).startswith(texts.at(new), old.start)


def _same_aliases(texts: Texts, old: SectionSpan, new: SectionSpan) -> bool:
    """Whether each alias that both define, locations aside, has one definition."""
    ours, theirs = texts.above(old.section), texts.above(new.section)
    return ours == theirs or not ours or not theirs or _attributes(ours) == _attributes(theirs)


def _attributes(above: str) -> list[tuple[str, str]]:
    return [each for each in printed_definitions(above).items() if not each[1].startswith("loc(")]


def _lines_differ(texts: Texts, change: BeforeAndAfter, same_aliases: bool) -> bool | None:
    """Stops at the first line that settles it. None if it takes the values behind the names to tell."""
    old, new = change
    for picture in change:
        if any(span.section != picture[0].section and texts.above(span.section) for span in picture):
            return None
    our_aliases, their_aliases = texts.aliases(old[0].section), texts.aliases(new[0].section)
    pairs: Iterator[tuple[str, str]]
    (ours, our_copy), (theirs, their_copy) = tee(_lines(texts, old)), tee(_lines(texts, new))
    pairs = zip_longest(ours, theirs, fillvalue="")
    if same_aliases:
        pairs = compress(pairs, map(ne, chain(our_copy, [""]), chain(their_copy, ["}"])))
    else:
        del our_copy, their_copy
    is_renamed, seen = False, set[tuple[str, str]]()
    for our_text, their_text in pairs:
        if our_text == their_text and "#" not in our_text and "!" not in our_text:
            continue
        codes = _code(our_text, our_aliases), _code(their_text, their_aliases)
        if same_shape(*codes):
            continue
        shapes = with_names(codes[0], _sigil), with_names(codes[1], _sigil)
        if shapes not in seen and not same_shape(*(without_identities(squeezed(each))[0] for each in shapes)):
            return True if all(shapes) and texts.sections[new[0].section].has_banner else None
        is_renamed = True
        seen.add(shapes)
    return None if is_renamed else False


def _code(line: str, aliases: Aliases) -> str:
    code = without_locations(without_comments(line)).rstrip().removeprefix("builtin.")
    return with_aliases(code, aliases.value)


def _sigil(name: str) -> str:
    return name[0]


def _lines(texts: Texts, picture: Picture) -> Iterator[str]:
    """Those that are not blank, without indentation, and without a copy of the whole text."""

    def batches() -> Iterator[list[str]]:
        size = _FIRST_BATCH
        for index, start, end, _ in picture:
            text = texts.of(index)
            while start < end:
                stop = text.find("\n", start + size, end) + 1 or end
                yield text[start:stop].split("\n")
                start, size = stop, min(2 * size, _LARGEST_BATCH)

    return filter(None, map(str.strip, chain.from_iterable(batches())))
