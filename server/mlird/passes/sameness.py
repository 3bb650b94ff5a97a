"""Tells whether a pass changed anything, at the least cost that settles it."""

from __future__ import annotations

import re
from collections.abc import Iterator
from io import BytesIO
from itertools import chain, compress, islice, tee, zip_longest
from operator import ne

from mlird.passes.lines import same_shape
from mlird.passes.listing import Listing
from mlird.passes.printed import count_lines
from mlird.passes.sections import BeforeAndAfter, Picture, Piece, Verdict
from mlird.passes.texts import Texts

_DEFINITION = re.compile(r"^[#!][^ ]++ = (?!loc\()[^\r\n]*+", re.MULTILINE)


def verdict_on(texts: Texts, change: BeforeAndAfter) -> Verdict:
    old, new = change
    same_aliases = _same_aliases(texts, old[0], new[0])
    if same_aliases and len(old) == len(new) == 1 and _same_bytes(texts, old[0], new[0]):
        return Verdict(False, 0)
    growth = -texts.op_count(old) + texts.op_count(new)
    if growth:
        return Verdict(True, growth)
    differs = _lines_differ(texts, change, same_aliases)
    return Verdict(not are_same(texts.listing(old), texts.listing(new)) if differs is None else differs, 0)


def are_same(old: Listing, new: Listing) -> bool:
    """Values are numbered as they appear, so the numbers agree just when only their names differ."""
    return len(old.rows) == len(new.rows) and all(
        ours.values == theirs.values and same_shape(ours.shape, theirs.shape)
        for ours, theirs in zip(old.rows, new.rows, strict=True)
    )


def _same_bytes(texts: Texts, old: Piece, new: Piece) -> bool:
    is_as_long = old.end - old.start == new.end - new.start
    return is_as_long and texts.of(old.section).startswith(texts.view(new), old.start)


def _same_aliases(texts: Texts, old: Piece, new: Piece) -> bool:
    """Whether each alias that both define, locations aside, has one definition."""
    ours, theirs = texts.aliases(old.section).above, texts.aliases(new.section).above
    if ours == theirs or not ours or not theirs:
        return True
    return _DEFINITION.findall(ours) == _DEFINITION.findall(theirs)


def _lines_differ(texts: Texts, change: BeforeAndAfter, same_aliases: bool) -> bool | None:
    """Stops at the first line that settles it. None if it takes the values behind the names to tell."""
    old, new = change
    for picture in change:
        if any(piece.section != picture[0].section and texts.aliases(piece.section).above for piece in picture):
            return None
    our_aliases, their_aliases = texts.aliases(old[0].section), texts.aliases(new[0].section)
    pairs: Iterator[tuple[bytes, bytes]]
    (ours, our_copy), (theirs, their_copy) = tee(_lines(texts, old)), tee(_lines(texts, new))
    pairs = zip_longest(ours, theirs, fillvalue=b"")
    if same_aliases:
        pairs = compress(pairs, map(ne, chain(our_copy, [b""]), chain(their_copy, [b"}"])))
    else:
        del our_copy, their_copy
    read, is_renamed = texts.reader.read, False
    for our_text, their_text in pairs:
        if our_text == their_text and b"#" not in our_text and b"!" not in our_text:
            continue
        our_line, their_line = read(our_text.decode(errors="replace")), read(their_text.decode(errors="replace"))
        if not same_shape(our_aliases.shape(our_line), their_aliases.shape(their_line)):
            return True if our_line.shape and their_line.shape else None
        is_renamed = is_renamed or our_line.names != their_line.names
    return None if is_renamed else False


def _lines(texts: Texts, picture: Picture) -> Iterator[bytes]:
    """Those that are not blank, without indentation, and without a copy of the whole text."""

    def of_piece(piece: Piece) -> Iterator[bytes]:
        text = texts.of(piece.section)
        stream = BytesIO(text)
        stream.seek(piece.start)
        return islice(stream, count_lines(text[piece.start : piece.end - 1]) + 1)

    return filter(None, map(bytes.strip, chain.from_iterable(map(of_piece, picture))))
