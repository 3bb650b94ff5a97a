"""What the commands about pass dumps share."""

from __future__ import annotations

import json
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from io import BufferedReader
from typing import Any, cast

from mlird.cli.inputs import STANDARD_INPUT, display_name
from mlird.cli.progress import ProgressLine
from mlird.passes.dump import Dump, Progress
from mlird.passes.files import DumpFile, open_stream
from mlird.text.diagnostics import Refusal

_LONGEST_LINE = 200


def read_dump(names: Sequence[str], enough: Callable[[Dump], bool] | None = None, *, judging: bool = False) -> Dump:
    inputs = [_standard_input() if each == STANDARD_INPUT else each for each in names]
    dump = Dump(inputs, judging=judging)
    with showing_progress("reading") as progress:
        dump.update(progress, enough and (lambda: enough(dump)))
    if not dump.sections:
        raise Refusal(f"{display_name(names[0])}: there is no IR here")
    return dump


def _standard_input() -> DumpFile:
    return open_stream(display_name(STANDARD_INPUT), cast(BufferedReader, sys.stdin.buffer))


def print_json(value: dict[str, Any]) -> None:
    """With one line for each item of a list, which may be a generator."""
    write = sys.stdout.write
    for index, (key, part) in enumerate(value.items()):
        write(f"{',' if index else '{'}\n  {json.dumps(key)}: ")
        if isinstance(part, list | Iterator):
            write("[")
            sys.stdout.writelines(f"{',' * bool(count)}\n    {json.dumps(item)}" for count, item in enumerate(part))
            write("\n  ]")
        else:
            write(json.dumps(part))
    write("\n}\n")


def shortened(text: str) -> str:
    return text[:_LONGEST_LINE] + "..." * (len(text) > _LONGEST_LINE)


@contextmanager
def showing_progress(activity: str) -> Iterator[Progress | None]:
    line = ProgressLine()
    try:
        yield (lambda fraction: line.draw(f"{activity}: {fraction:4.0%}")) if sys.stderr.isatty() else None
    finally:
        line.clear()
