"""Runs the project's own `*-opt` tool on saved documents, in the background."""

from __future__ import annotations

import asyncio
from functools import partial
from pathlib import Path

from lsprotocol import types

from mlird.lsp.lane import Lane
from mlird.lsp.server import Server
from mlird.text.diagnostics import Diagnostic, Severity
from mlird.workspace import cache
from mlird.workspace.config import Config
from mlird.workspace.notices import MISSING_TOOL
from mlird.workspace.programs import Unavailable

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
    if program is None and not programs.untrusted:
        program = await _offered_tool(server, path)
    if program is not None:
        from mlird.workspace import opt_tool

        text = await lane.ask(lambda: lane.document.buffer.text)
        verdict = workspace.opt_findings[path] = await server.in_thread(partial(opt_tool.verify, program, config, text))
        is_accepted = verdict.accepted and not verdict.reports
        status.tool = f"{Path(program).name} {'accepted' if is_accepted else 'reported on'} {path.name}"
        status.send()
        lane.publish_again()


async def _offered_tool(server: Server, path: Path) -> str | None:
    """That of the Python environment, if the user has said yes. The question comes once for a project and a tool."""
    tools = [each for package in server.project.bindings_for(path).packages for each in package.opt_tools]
    tool = next((each for each in tools if each.is_file()), None)
    if tool is None:
        return None
    key = cache.key_of(["offer", str(server.project.root_of(path)), str(tool)])
    if (answer := cache.load(key)) is None:
        cache.store(key, _NEVER)
        question = f"mlird: your Python environment has {tool.name}. Verify each saved file with it too?"
        choices = [types.MessageActionItem(each) for each in (_USE, _NEVER)]

        async def ask() -> None:
            params = types.ShowMessageRequestParams(types.MessageType.Info, question, choices)
            if chosen := await server.window_show_message_request_async(params):
                cache.store(key, chosen.title)

        # An edit cancels the run, but must not lose the answer.
        await asyncio.shield(server.spawn(ask()))
        answer = cache.load(key)
    return str(tool) if answer == _USE else None
