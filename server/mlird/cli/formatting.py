"""`mlird format`: indents files as an editor's Format Document does, or shows what that would change."""

from __future__ import annotations

import logging
import os
import sys
from codecs import BOM_UTF8
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import PurePath

from mlird.cli import report
from mlird.cli.inputs import STANDARD_INPUT, Unusable, display_name, document_of, path_of, read_source
from mlird.cli.progress import ProgressLine
from mlird.cli.projects import has_wrong_config, learn_projects
from mlird.cli.selection import Selection
from mlird.ide.formatting import format_document
from mlird.ide.results import Formatting
from mlird.tasks.memory import collector_off
from mlird.tasks.threads import call_deep
from mlird.text.diagnostics import failure_of
from mlird.text.edits import edited
from mlird.text.plurals import counted
from mlird.workspace.documents.document import Document
from mlird.workspace.languages import EXTENSIONS, Language, language_of
from mlird.workspace.project import Needs, Workspace
from mlird.workspace.writing import Change, Unwritable, write_files

_CONTEXT_LINES = 3
_FOREIGN = f"left alone, since its name does not end in {', '.join(EXTENSIONS)}; if it is MLIR or Toy, pass --language"


def format_files(selection: Selection, workspace: Workspace, language_id: str | None, *, only_check: bool) -> int:
    foreign = dict.fromkeys(name for name in selection.names if not language_id and is_foreign(name))
    names = [name for name in selection.names if name not in foreign]
    refused = [*selection.failures, *((name, _FOREIGN) for name in foreign)]
    failures = len(refused)
    has_mlir = any(language_of(name, language_id) is Language.MLIR for name in names)
    if has_wrong_config(learn_projects(workspace, map(path_of, names), with_dialects=has_mlir)):
        return 2
    for name, cause in refused:
        report.tell_failure(name, cause)
    progress, changed, done = ProgressLine(len(names), "formatting"), 0, 0
    for name in names:
        try:
            changed += _format_file(name, workspace, language_id, only_check, progress)
            done += 1
        except (Unusable, Unwritable) as cause:
            progress.clear()
            report.tell_failure(display_name(name), str(cause))
            failures += 1
        progress.finish_file()
    progress.clear()
    if names != [STANDARD_INPUT] and (done or not failures):
        outcome = "would change" if only_check else "changed"
        print(f"{counted(done, 'file')} read: {changed:,} {outcome}", file=sys.stderr)
    return 2 if failures else 1 if changed and only_check else 0


def is_foreign(name: str) -> bool:
    """Most text can be read as unknown ops, and a change would harm it."""
    return name != STANDARD_INPUT and PurePath(name).suffix.lower() not in EXTENSIONS and os.path.exists(name)


def _format_file(
    name: str, workspace: Workspace, language_id: str | None, only_check: bool, progress: ProgressLine
) -> bool:
    """Tells whether its text is not yet formatted."""
    old = read_source(name)
    document = document_of(name, old, workspace, language_id)
    document.needs = Needs.TREES
    with collector_off():
        edits, obstacles = call_deep(partial(_formatting, document))
    for offset, cause in obstacles:
        progress.clear()
        report.tell_failure(f"{display_name(name)}:{document.buffer.line_of(offset) + 1}", cause)
    assert old is not None
    new = old
    if edits:
        text = edited(document.buffer.text, edits)
        new = BOM_UTF8 * old.startswith(BOM_UTF8) + text.encode("utf-8", "surrogateescape")
    if only_check and new != old:
        progress.clear()
        sys.stdout.buffer.writelines(line_diff(display_name(name), old, new))
        sys.stdout.buffer.flush()
    elif name == STANDARD_INPUT and not only_check:
        sys.stdout.buffer.write(new)
    else:
        write_files(Change(name, old, new))
    return new != old


def _formatting(document: Document) -> Formatting:
    if document.is_stale:
        document.refresh()
    if document.obstacle:
        raise Unusable(document.obstacle.message)
    try:
        return format_document(document)
    except Exception as error:
        logging.exception("could not format %s", document.path)
        raise Unusable(f"mlird {failure_of(error)}") from None


def line_diff(name: str, old: bytes, new: bytes) -> Iterator[bytes]:
    """A unified one. Each line stays in its place, so there is no need for difflib's slow search."""
    before, after = old.split(b"\n"), new.split(b"\n")
    last = len(before) - 1
    hunks: list[list[int]] = []
    for number in (number for number in range(len(before)) if before[number] != after[number]):
        start, end = max(number - _CONTEXT_LINES, 0), min(number + _CONTEXT_LINES + 1, last + bool(before[last]))
        if hunks and start <= hunks[-1][1]:
            hunks[-1][1] = end
        else:
            hunks.append([start, end])

    def row(sign: bytes, lines: Sequence[bytes], number: int) -> bytes:
        return sign + lines[number] + b"\n" + b"\\ No newline at end of file\n" * (number == last)

    # After a tab, `patch` takes a name with spaces whole.
    heading = os.fsencode(report.printable(name)) + b"\t" * (" " in name)
    yield b"--- %s\n+++ %s\n" % (heading, heading)
    for start, end in hunks:
        yield b"@@ -%d,%d +%d,%d @@\n" % ((start + 1, end - start) * 2)
        for number in range(start, end):
            is_same = before[number] == after[number]
            yield row(b" ", before, number) if is_same else row(b"-", before, number) + row(b"+", after, number)
