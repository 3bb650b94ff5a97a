"""The command that writes a test's CHECK lines."""

from __future__ import annotations

from functools import partial

from lsprotocol import types

from mlird.lsp.routes import Query, Routes
from mlird.text.diagnostics import Refusal

routes = Routes()

_MOST_WARNINGS = 3


@routes.document_command("mlird.updateChecks")
async def update_checks(query: Query, line: int | None = None, is_chunk: bool = False, afresh: bool = False) -> None:
    from mlird.testing.notes import summary_of
    from mlird.testing.runner import Runner
    from mlird.testing.updates import Update

    server, buffer = query.server, query.document.buffer
    runner, offset = Runner.for_file(server.project, query.document.path), line and buffer.line_offset(line)
    update = Update(query.document, runner, offset, is_chunk=is_chunk, afresh=afresh)
    try:
        await server.test_runs.run(query.lane, update.survey)
        edits, notes = await server.test_runs.run(query.lane, partial(update.proved, update.drafts()))
    except Refusal as refusal:
        place = f"line {buffer.line_of(refusal.start) + 1}: " if refusal.end else ""
        raise Refusal(f"nothing is written: {place}{refusal.message}", refusal.start, refusal.end) from None
    # The edit moves the lines, so they are counted first.
    warnings = [f"Line {buffer.line_of(each.offset) + 1}: {each.warning}" for each in notes if each.warning]
    if not edits or await server.apply_edit(query.workspace_edit(edits)):
        kind = types.MessageType.Warning if warnings else types.MessageType.Info
        server.tell(". ".join([summary_of(edits, notes), *warnings[:_MOST_WARNINGS]]), kind)
