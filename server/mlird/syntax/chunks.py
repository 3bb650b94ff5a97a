"""The `// -----` chunks of a test."""

from __future__ import annotations

import re
from itertools import pairwise
from typing import Final

from mlird.directives.splitting import splitting_of
from mlird.directives.table import Directives

DASHES_LINE: Final = re.compile(r"[ \t]*+// -----[ \t]*+$")


def chunks_of(directives: Directives) -> list[tuple[int, int]]:
    """Each but the first starts at its marker's line. A test whose tool does not split it is one chunk."""
    buffer, splitting = directives.buffer, splitting_of(directives.script)
    # Only comments can be markers, and the table has them all.
    rows = directives.between(0, len(buffer)) if splitting.markers and not splitting.at_files else ()
    starts = [base for base, row in rows if base and row.text.strip() in splitting.markers]
    return list(pairwise([0, *starts, len(buffer)]))
