"""Counts how often a project's files use each op in its custom form."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from mlird.ir.registry import Registry
from mlird.skeleton.patterns import BARE_ID, RESULTS
from mlird.text.regex import regex
from mlird.workspace.index.entries import read
from mlird.workspace.tablegen.survey import sources_in

_FIRST_WORD = regex(rf"^[ \t]*+(?:{RESULTS})?+({BARE_ID})", re.MULTILINE)


def custom_uses(root: Path, registry: Registry, dialects: Sequence[str]) -> Counter[str]:
    """Of the ops of these dialects that start a line. One with no prefix counts where the file names its dialect."""
    uses = Counter[str]()
    for path in sources_in(str(root)):
        with suppress(OSError):
            words = Counter(_FIRST_WORD.findall(read(Path(path))))
            prefixes = {word.partition(".")[0] for word in words if "." in word}.intersection(dialects)
            for word, count in words.items():
                bare = [f"{prefix}.{word}" for prefix in sorted(prefixes)] if "." not in word else []
                names = [word] if word.partition(".")[0] in prefixes else bare
                uses.update(dict.fromkeys([name for name in names if registry.op(name)][:1], count))
    return uses
