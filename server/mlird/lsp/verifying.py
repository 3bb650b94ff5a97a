"""Runs the project's own `*-opt` tool on saved documents, in the background."""

from __future__ import annotations

from functools import partial
from pathlib import Path

from mlird.lsp.lane import Lane
from mlird.lsp.server import Server
from mlird.workspace.config import Config
from mlird.workspace.programs import Unavailable


async def verify(server: Server, lane: Lane, path: Path) -> None:
    workspace = server.project
    project = workspace.project_of(path)
    config = project.config if project else Config()
    programs = workspace.programs(workspace.root_of(path) or path.parent)
    try:
        program = programs.chosen(workspace.choices.opt_tool, config.opt_tool)
    except Unavailable as cause:
        server.tell_once(str(cause))
        return
    if program is not None:
        from mlird.workspace import opt_tool

        text = await lane.ask(lambda: lane.document.buffer.text)
        workspace.opt_findings[path] = await server.in_thread(partial(opt_tool.verify, program, config, text))
        lane.publish_again()
