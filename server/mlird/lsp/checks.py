"""The command that writes a test's CHECK lines."""

from __future__ import annotations

from lsprotocol import types

from mlird.lsp.routes import Query, Routes
from mlird.text.diagnostics import Refusal

routes = Routes()


@routes.document_command("mlird.updateChecks")
async def update_checks(query: Query, line: int | None = None) -> None:
    from mlird.testing.jobs import CheckWriter
    from mlird.testing.runner import Runner

    runner = Runner.for_file(query.server.project, query.document.path)
    offset = None if line is None else query.document.buffer.line_offset(line)
    writer, version = CheckWriter(query.document, runner, offset), query.lane.version
    edits = writer.edits(await query.server.in_thread(writer.run))
    if query.lane.version != version:
        raise Refusal("the test was edited while it ran, so nothing is written")
    if edits:
        await query.server.workspace_apply_edit_async(types.ApplyWorkspaceEditParams(query.workspace_edit(edits)))
    else:
        query.server.tell("the CHECK lines are up to date", types.MessageType.Info)
