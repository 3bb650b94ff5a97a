"""Where a test's RUN lines cut it."""

from __future__ import annotations

import re
from itertools import pairwise

from mlird.directives.script import Script
from mlird.directives.table import Directives
from mlird.skeleton.chunks import DASHES, Splitting
from mlird.text.regex import regex

# The suite's configuration may hide any flag behind a substitution, other than those for paths.
_MAY_SPLIT = regex(r"split-input-file(?!=)|%(?![sStTp]\b)")
_OWN_MARKER = regex(r"--?split-input-file=(.*)", re.DOTALL)
_JOINS_FILES = regex(r"\bcat\b")


def splitting_of(script: Script) -> Splitting:
    """A file with no RUN line is cut at dashes."""
    if not script.lines:
        return Splitting()
    commands = " ".join(script.lines)
    flags = (_OWN_MARKER.fullmatch(word) for command in script.commands for word in command.arguments)
    markers = [*[DASHES] * bool(_MAY_SPLIT.search(commands)), *(flag[1] or DASHES for flag in flags if flag)]
    at_files = "split-file" in commands
    return Splitting(tuple(dict.fromkeys(markers)), at_files, at_files and bool(_JOINS_FILES.search(commands)))


def chunks_of(directives: Directives) -> list[tuple[int, int]]:
    """Each but the first starts at its marker's line. A test whose tool does not split it is one chunk."""
    buffer, splitting = directives.buffer, splitting_of(directives.script)
    # Only comments can be markers, and the table has them all.
    rows = directives.between(0, len(buffer)) if splitting.markers and not splitting.at_files else ()
    starts = [base for base, row in rows if base and row.text.strip() in splitting.markers]
    return list(pairwise([0, *starts, len(buffer)]))
