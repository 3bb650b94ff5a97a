"""Runs the project's own `*-opt` tool on saved documents, in the background."""

from __future__ import annotations

import asyncio
from functools import partial
from pathlib import Path

from lsprotocol import types

from mlird.lsp.lane import Lane
from mlird.lsp.server import Server
from mlird.text.diagnostics import Diagnostic, Severity
from mlird.workspace.config import Config
from mlird.workspace.notices import MISSING_TOOL
from mlird.workspace.offers import offer_for
from mlird.workspace.programs.finding import Unavailable

_USE, _NEVER = "Use it", "No"


async def verify(server: Server, lane: Lane, path: Path) -> None:
    workspace, status = server.project, server.status
    project, root = workspace.project_of(path), workspace.root_of(path) or path.parent
    config, programs = project.config if project else Config(), workspace.programs(root)
    try:
        program = programs.opt_tool(workspace.choices.opt_tool, config.opt_tool)
    except Unavailable as cause:
        status.report("tool", [str(cause)])
        lane.report("tool", [Diagnostic(0, 0, MISSING_TOOL, f"not verified by a tool: {cause}", Severity.WARNING)])
        return
    status.report("tool", [])
    program = program or await offered_tool(server, path)
    if program is not None:
        from mlird.workspace.programs import opt_tool

        text = await lane.ask(lambda: lane.document.buffer.text)
        verdict = workspace.opt_findings[path] = await server.in_thread(partial(opt_tool.verify, program, config, text))
        is_accepted = verdict.accepted and not verdict.reports
        status.tool = f"{Path(program).name} {'accepted' if is_accepted else 'reported on'} {path.name}"
        status.send()
        lane.publish_again()


async def offered_tool(server: Server, path: Path) -> str | None:
    """That of the Python environment, if the user has said yes. The question comes once for a project and a tool."""
    is_trusted = not server.project.programs(server.project.root_of(path) or path.parent).untrusted
    offer = offer_for(server.project, path) if is_trusted else None
    if offer is None:
        return None

    async def ask() -> None:
        question = f"mlird: your Python environment has {offer.tool.name}. Verify and decode files with it too?"
        choices = [types.MessageActionItem(each) for each in (_USE, _NEVER)]
        params = types.ShowMessageRequestParams(types.MessageType.Info, question, choices)
        chosen = await server.window_show_message_request_async(params)
        offer.store(chosen is not None and chosen.title == _USE)

    if offer.answer is None:
        offer.store(False)
        # An edit cancels the run, but must not lose the answer.
        await asyncio.shield(server.spawn(ask()))
    return str(offer.tool) if offer.answer else None
