"""`mlird generic` and `mlird emit`: print a file as IR, or say why not."""

from __future__ import annotations

import logging
import sys
from collections.abc import Callable
from functools import partial

from mlird.cli import report
from mlird.cli.inputs import Unusable, display_name, path_of, read_document
from mlird.cli.projects import has_wrong_config, learn_projects
from mlird.tasks.memory import collector_off
from mlird.tasks.threads import call_deep
from mlird.text.diagnostics import Refusal
from mlird.workspace.documents.document import FILE_TOO_LARGE, Document
from mlird.workspace.documents.printing import generic_form, kernel_form, toy_ir
from mlird.workspace.languages import EXTENSIONS, Language, language_of
from mlird.workspace.project import Workspace


def generic(
    name: str, workspace: Workspace, language_id: str | None, *, debuginfo: bool, kernel: int | None = None
) -> int:
    if language_of(name, language_id) is Language.MLIR and has_wrong_config(learn_projects(workspace, [path_of(name)])):
        return 2
    if kernel is not None:
        return _print(name, workspace, language_id, partial(kernel_form, line=kernel - 1, debuginfo=debuginfo))
    return _print(name, workspace, language_id, partial(generic_form, name=name, debuginfo=debuginfo))


def emit(name: str, workspace: Workspace, *, infer_shapes: bool, debuginfo: bool) -> int:
    if any(name.lower().endswith(extension) for extension, language in EXTENSIONS.items() if language is Language.MLIR):
        return _fail(name, "'emit' takes a Toy program, and this is MLIR; 'mlird generic' prints MLIR")
    return _print(
        name, workspace, Language.TOY, partial(toy_ir, name=name, infer_shapes=infer_shapes, debuginfo=debuginfo)
    )


def _print(name: str, workspace: Workspace, language_id: str | None, render: Callable[[Document], str]) -> int:
    def analyse_and_render() -> str:
        if document.is_stale and document.language is Language.TOY:
            document.refresh()
        if document.obstacle is FILE_TOO_LARGE:
            raise Refusal(document.obstacle.message)
        if document.obstacle:
            raise Unusable(document.obstacle.message)
        return render(document)

    try:
        with collector_off():
            document = read_document(name, workspace, language_id, keeps_weights=True)
            text = call_deep(analyse_and_render)
    except Unusable as cause:
        return _fail(name, str(cause))
    except Refusal as refusal:
        heading = f"error: {refusal.message}"
        sys.stderr.write(report.located(display_name(name), document.buffer, refusal.start, refusal.end, heading))
        return 1
    except Exception as error:
        logging.exception("could not print %s", name)
        return _fail(name, f"mlird failed with {type(error).__name__}")
    sys.stdout.write(text if text.endswith("\n") else f"{text}\n")
    return 0


def _fail(name: str, cause: str) -> int:
    report.tell_failure(display_name(name), cause)
    return 2
