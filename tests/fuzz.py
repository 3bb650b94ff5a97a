"""Fuzzes both parsers, the verifier, the re-parse and every editor feature with atheris.

From the project's root, after `pip install atheris`: `python tests/fuzz.py mlir CORPUS -max_total_time=600`, or `toy`.
CORPUS is a folder of seed files, which the fuzzer adds to. Further arguments go to libFuzzer.
"""

import random
import re
import sys
import zlib

import atheris

with atheris.instrument_imports(include=["mlird"]):
    from mlird.dialects.bundled import bundled_registry
    from mlird.text.limits import RECURSION_LIMIT
    from support.requests import ask_everything, no_internal_errors, opened
    from support.snapshots import TYPED, random_edit

    # Most modules are imported when first needed, which would be too late to instrument them.
    for load in bundled_registry().loaders.values():
        load()
    for name in ("empty.mlir", "empty.toy"):
        ask_everything(opened("", name), 0)

TOKEN = re.compile(r"[%@^#!]?[\w.$]+|\s+|.", re.DOTALL)
NUMBERS = ["0", "-1", "1", "?", "9" * 19, "9" * 40, "1.5"]


def check(data):
    """Nothing may raise or be logged, and an edit must give what a fresh reading gives."""
    text, rng = data.decode(errors="replace"), random.Random(zlib.crc32(data))
    with no_internal_errors():
        document = opened(text, NAME)
        start, end, typed = random_edit(text, rng)
        document.edit(start, end, typed)
        document.refresh()
        assert document.diagnostics() == opened(document.buffer.text, NAME).diagnostics(), (start, end, typed)
        ask_everything(document, start)


def mutate(data, max_size, seed):
    """Changing whole tokens gets past the parsers far more often than changing bytes does."""
    rng = random.Random(seed)
    tokens = TOKEN.findall(data.decode(errors="replace"))
    if not tokens or rng.random() < 0.2:
        return atheris.Mutate(data, max_size)
    index = rng.randrange(len(tokens))
    alike = [token for token in tokens if token[0] == tokens[index][0]]
    replacement = rng.choice(NUMBERS if tokens[index].isdigit() else rng.choice([tokens, alike, alike, TYPED, [""]]))
    tokens[index : index + rng.choice([0, 1, 1, 1, 4])] = [replacement]
    return "".join(tokens).encode()[:max_size]


if __name__ == "__main__":
    NAME = f"input.{sys.argv.pop(1)}"
    sys.setrecursionlimit(RECURSION_LIMIT)
    atheris.Setup(sys.argv, check, custom_mutator=mutate)
    atheris.Fuzz()
