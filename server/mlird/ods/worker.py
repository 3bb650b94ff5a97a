"""The child process that imports a project's `.td` files: a job on each line of its input, an answer on its output.

Decoding TableGen's records holds the interpreter's lock for long, and the server must go on answering meanwhile.
"""

from __future__ import annotations

import gc
import json
import os
import sys
from dataclasses import asdict
from functools import cache
from pathlib import Path
from typing import Any

from mlird.ods.classes import full_name
from mlird.ods.format_checks import format_mistake
from mlird.ods.importer import import_dialects
from mlird.ods.places import failure_in_format
from mlird.ods.records import Record, Records, TableGenError, run_tablegen
from mlird.ods.salvage import failure_of, salvage


def main() -> None:
    gc.disable()
    try:
        for line in sys.stdin:
            print(json.dumps(import_folder(**json.loads(line))), flush=True)
            gc.collect()
    except (BrokenPipeError, KeyboardInterrupt):
        # Our parent has gone. An orderly exit would complain of the output that it can't flush.
        os._exit(1)


def import_folder(tblgen: str, folder: str, files: list[dict[str, Any]], upstream: list[str]) -> dict[str, Any]:
    """Compiles each of `files` that no earlier one included. One that need not compile may be a fragment.

    What the `upstream` folders define is left out, but for what lies in `folder` itself.
    """

    @cache
    def is_foreign(path: Path | None) -> bool:
        return path is not None and path.parent != Path(folder) and any(map(path.is_relative_to, upstream))

    runs: list[Records] = []
    read: set[Path] = set()
    failures: dict[str, list[dict[str, Any]]] = {}
    format_failures, is_repeatable = [], True

    def has_sound_format(record: Record) -> bool:
        if mistake := format_mistake(record):
            message = f"{mistake.message} (until this is mended, the syntax of '{full_name(record)}' is not checked)"
            if failure := failure_in_format(record, mistake.offset, message):
                format_failures.append(asdict(failure))
        return mistake is None

    for file in files:
        path, includes = Path(file["path"]), list(map(Path, file["includes"]))
        if path in read:
            continue
        run: Records | None = None
        try:
            run = run_tablegen(tblgen, path, includes)
        except TableGenError as error:
            # A crash or a timeout says nothing about the files.
            is_repeatable = is_repeatable and "error: " in str(error)
            if file["must_compile"]:
                met = [failure_of(error, path)]
                run = salvage(tblgen, path, includes, met, is_foreign)
                failures[file["path"]] = list(map(asdict, met))
        if run:
            runs.append(run)
            read.update(run.files)

    def is_wanted(record: Record) -> bool:
        return not is_foreign(record.location()[0])

    dialects = import_dialects(runs, documented=True, is_wanted=is_wanted, has_sound_format=has_sound_format)
    return {
        "parts": [
            # The data stays text until a file names the dialect.
            {"dialect": name, "home": data["home"], "data": json.dumps(data, separators=(",", ":"))}
            for name, data in dialects.items()
        ],
        "failures": failures,
        "format_failures": format_failures,
        "read": sorted(map(str, read)),
        "is_repeatable": is_repeatable,
    }
