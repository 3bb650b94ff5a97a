"""Joins the spans of a picture into IR that stands alone, and reads that or a whole file into a listing."""

from __future__ import annotations

from mlird.directives.splitting import splitting_of
from mlird.directives.table import Directives
from mlird.passes.listing import Anchor, Listing, Origin
from mlird.passes.sections import Picture
from mlird.passes.texts import Texts
from mlird.skeleton.aliases import printed_definitions
from mlird.skeleton.chunks import Chunk
from mlird.skeleton.cleaning import with_line_feeds
from mlird.skeleton.code import aliases_in, with_aliases, without_locations
from mlird.skeleton.roles import Role
from mlird.text.buffer import Buffer
from mlird.view.operations import Viewer


def listing_of_file(text: str, viewer: Viewer) -> Listing:
    text, origins, line = with_line_feeds(text), [], 0
    for chunk in splitting_of(Directives(Buffer(text)).script).chunks(text):
        own = text[chunk.start : chunk.end]
        clean = chunk.clean(own)
        # Cleaning moves what stands before the first line's code to a line of its own.
        first = line - (clean.count("\n") - own.count("\n"))
        origins.append(Origin(viewer.read(clean, chunk), [Anchor(0, 0, first)]))
        line += own.count("\n")
    return Listing(origins)


def listing_of(texts: Texts, picture: Picture, viewer: Viewer) -> Listing:
    first, parts = picture[0].section, _parts(texts, picture)
    above, code = texts.above(first), "".join(parts)
    if len(above) * 4 > len(code):
        above = _definitions(texts, first, without_locations(code))[0]
    anchors, offset, counted = [], len(above), dict[int, tuple[int, int]]()
    for span, part in zip(picture, parts, strict=True):
        text = texts.of(span.section)
        position, line = counted.get(span.section, (0, texts.sections[span.section].line))
        line += text.count("\n", position, span.start) - text.count("\n", span.start, position)
        counted[span.section] = span.start, line
        anchors += [Anchor(offset, span.section, line)] * bool(part)
        offset += len(part)
    view = viewer.read(above + code, Chunk(0, offset, Role.OUTPUT), texts.aliases(first))
    return Listing([Origin(view, anchors)], any(span.section != first for span in picture))


def text_of(texts: Texts, picture: Picture) -> tuple[str, str, str]:
    """The code, between the aliases and resources that it needs."""
    first, code = picture[0].section, "".join(_parts(texts, picture))
    above, below = _definitions(texts, first, code)
    _, start, metadata = texts.below(first).partition("{-#")
    return above, code, below + (f"\n{start}{metadata}" if start and "dense_resource" in above + code else "")


def _parts(texts: Texts, picture: Picture) -> list[str]:
    """Only the aliases of the first span's section are left in them."""
    parts = []
    for span in picture:
        text = texts.at(span)
        if span.section != picture[0].section and (texts.above(span.section) or texts.below(span.section).strip()):
            text = with_aliases(text, texts.aliases(span.section).value)
        if span.shift > 0:
            text = f"\n{text}".replace("\n", "\n" + " " * span.shift)[1:].removesuffix(" " * span.shift)
        elif span.shift < 0:
            text = f"\n{text}".replace("\n" + " " * -span.shift, "\n")[1:]
        parts.append(text if text.endswith("\n") or not text else f"{text}\n")
    return parts


def _definitions(texts: Texts, index: int, code: str) -> tuple[str, str]:
    """Those that some code needs, above and below a section's op."""
    pending, needed = aliases_in(code), set[str]()
    while pending:
        if (name := pending.pop()) not in needed:
            needed.add(name)
            pending += aliases_in(texts.aliases(index).definitions.get(name, ""))
    if not needed:
        return "", ""
    above, below = (
        "".join([f"{name} = {value}\n" for name, value in printed_definitions(text).items() if name in needed])
        for text in (texts.above(index), texts.below(index))
    )
    return above, below
