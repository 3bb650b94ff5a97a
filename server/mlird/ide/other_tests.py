"""The mentions of a name in the directives of a lit test that is in another language than MLIR."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterator
from itertools import accumulate

from mlird.directives.table import Directives
from mlird.ide.mentions import Mention, Mentions, Wanted
from mlird.skeleton.code import with_blanks
from mlird.text.buffer import Buffer
from mlird.text.regex import regex

# In a log, lit has put a path in the place of `%s`.
_RUN_LINE = regex(r"^[ \t]*+([/#;*%!]++|--)?[ \t]*+RUN:.*%s", re.MULTILINE)
_HUNK = regex(r"^@@ -\d", re.MULTILINE)
_QUOTING = (".rst", ".adoc", ".html", ".tex", ".mdx", ".log", ".orig", ".bak", "~")
"""Files that quote a test, or keep an old one."""


def in_directives(what: Wanted, name: str, text: str) -> list[Mention]:
    """There are none unless the file of this name is a test."""
    run = _RUN_LINE.search(text) if "RUN:" in text and not name.endswith(_QUOTING) else None
    if run is None or _HUNK.search(text):
        return []
    spans = list(_directives(text))
    code = "\n".join(
        each for each in with_blanks(text, spans).split("\n") if not each.lstrip().startswith(run[1] or ())
    )
    comments = [f"//{text[start:end]}\n" for start, end in spans]
    starts = [0, *accumulate(map(len, comments))]
    found = []
    for each in Mentions(what, "".join(comments), code).all():
        index = bisect_right(starts, each.start) - 1
        shift = spans[index][0] - starts[index] - len("//")
        found.append(Mention(each.start + shift, each.mnemonic_start + shift, each.end + shift, each.sense))
    return found


def _directives(text: str) -> Iterator[tuple[int, int]]:
    """From each one's label to the end of its line."""
    for base, row in Directives(Buffer(text), leader="").between(0, len(text)):
        if label := row.check if row.check and row.check.is_live else row.keyword or next(iter(row.expectations), None):
            yield base + label.start, base + len(row.text)
