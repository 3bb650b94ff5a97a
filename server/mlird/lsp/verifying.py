"""Has the `*-opt` tool that the user named verify a document, in the background."""

from __future__ import annotations

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from mlird.lsp.lane import Lane
from mlird.text.diagnostics import Diagnostic, Severity
from mlird.workspace.notices import MISSING_TOOL

if TYPE_CHECKING:
    from mlird.lsp.server import Server


async def verify(server: Server, lane: Lane, path: Path, *, is_saved: bool = True) -> None:
    """Only a save is told that the tool can't run."""
    from mlird.workspace.programs.compilers import Compilers
    from mlird.workspace.programs.finding import Unavailable

    workspace, status, compilers = server.project, server.status, Compilers(server.project, path)
    try:
        tool = compilers.named()
    except Unavailable as cause:
        if is_saved:
            status.report("tool", [str(cause)])
            lane.report("tool", [Diagnostic(0, 0, MISSING_TOOL, f"not verified by a tool: {cause}", Severity.WARNING)])
        return
    status.report("tool", [])
    if tool is None:
        return
    from mlird.workspace.programs import opt_tool

    text = await lane.ask(lambda: lane.document.buffer.text)
    verdict = await server.in_thread(partial(opt_tool.verify, tool.command[0], compilers.config, text))
    workspace.opt_findings[path] = verdict
    if verdict.accepted or verdict.reports:
        status.tool = f"{tool.name} {'reported on' if verdict.reports else 'accepted'} {path.name}"
        status.send()
    lane.publish_again()
