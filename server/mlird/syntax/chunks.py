"""The `// -----` chunks of a test."""

from __future__ import annotations

import re
from itertools import pairwise
from typing import Final

from mlird.directives.table import Directives
from mlird.syntax.markers import splitting_of

DASHES_LINE: Final = re.compile(r"[ \t]*+// -----[ \t]*+$")


def chunks_of(directives: Directives) -> list[tuple[int, int]]:
    """Each but the first starts at its marker's line. A test whose tool does not split it is one chunk."""
    buffer, splitting = directives.buffer, splitting_of(directives.script)
    is_split = splitting.at_dashes and not splitting.at_files
    # Only comments can be markers, and the table has them all.
    rows = directives.between(0, len(buffer)) if is_split else ()
    starts = [base for base, row in rows if base and "-----" in row.text and DASHES_LINE.match(row.text)]
    return list(pairwise([0, *starts, len(buffer)]))
