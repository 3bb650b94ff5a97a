"""The commands about lit tests. Each runs the test on a copy of its text, away from the loop."""

from __future__ import annotations

from functools import partial
from typing import Any

from lsprotocol import types

from mlird.ide.results import Span
from mlird.lsp.routes import Query, Routes
from mlird.text.diagnostics import Diagnostic, Refusal

routes = Routes()


def _prepared(query: Query, line: int | None) -> tuple[Any, Any, Span | None]:
    from mlird.testing.chunks import chunk_at
    from mlird.testing.jobs import directives_of
    from mlird.testing.runner import Runner

    test = directives_of(query.document)
    chunk = None if line is None else chunk_at(test, test.buffer.line_offset(line))
    return Runner.for_file(query.server.project, query.document.path), test, chunk


@routes.document_command("mlird.runTest")
async def run_test(query: Query, line: int | None = None, is_quiet: bool = False) -> dict[str, object]:
    (runner, test, chunk), version = _prepared(query, line), query.lane.version
    outcome = await query.server.in_thread(partial(runner.run, test, chunk))
    failures = [Diagnostic(each.start, each.end, "test-failed", each.text) for each in outcome.failures]
    if query.lane.version != version:
        raise Refusal("the test was edited while it ran")
    kept = [each for each in query.document.reports.get("test", ()) if chunk and not chunk[0] <= each.start < chunk[1]]
    query.lane.report("test", [*dict.fromkeys([*kept, *failures])])
    if not is_quiet:
        kind = types.MessageType.Warning if failures else types.MessageType.Info
        reason = failures[0].message.partition("\n")[0] if failures else outcome.remark
        verb = {"skipped": "was skipped", "broken": "could not run"}.get(outcome.status, outcome.status)
        query.server.tell(f"the {'chunk' if chunk else 'test'} {verb}{reason and ': '}{reason}", kind)
    listed = [{"range": query.range(each), "message": each.message} for each in failures]
    return {"status": outcome.status.value, "failures": listed, "log": outcome.log}


@routes.document_command("mlird.testOutput")
async def test_output(query: Query, line: int | None = None) -> str:
    from mlird.testing.jobs import output_of

    runner, test, chunk = _prepared(query, line)
    return output_of(await query.server.in_thread(partial(runner.run, test, chunk, record=True)))


@routes.document_command("mlird.testChunks")
def test_chunks(query: Query) -> list[dict[str, object]]:
    """With the first symbol of each."""
    from mlird.syntax.chunks import chunks_of

    chunks = [Span(*each) for each in chunks_of(query.analysis.directives)]
    outline = {each.start: each.children for each in query.features.outline(query.analysis)}
    names = [next((each.name for each in outline.get(start, ()) if each.name[0] == "@"), "") for start, _ in chunks]
    listed = zip(query.ranges(chunks), names, strict=True) if len(chunks) > 1 else ()
    return [{"range": span, "name": name or f"line {span.start.line + 1}"} for span, name in listed]
