"""The commands about lit tests. Each runs the test on a copy of its text, away from the loop."""

from __future__ import annotations

from collections import Counter
from functools import partial
from typing import TYPE_CHECKING

from lsprotocol import types

from mlird.ide.results import Span
from mlird.lsp.routes import Query, Routes
from mlird.text.diagnostics import Diagnostic, Refusal

if TYPE_CHECKING:
    from mlird.directives.table import Directives
    from mlird.testing.outcome import Outcome
    from mlird.testing.runner import Runner
    from mlird.testing.series import Series

routes = Routes()


@routes.document_command("mlird.runTest")
async def run_test(
    query: Query, place: int | str | None = None, is_quiet: bool = False, series: str = ""
) -> dict[str, object]:
    listed = _chunks(query)
    chunk = _chunk(query, place, listed)
    with query.server.test_runs.series(series) as shared:
        runner, test = _prepared(query, shared)
        whole, known = await query.server.test_runs.run(query.lane, partial(runner.run_with_chunks, test, chunk))
    outcome = known[chunk] if chunk else whole
    # What an earlier run found in another chunk stands, unless this one knows better.
    earlier = query.document.reports.get("test", ()) if chunk and whole.failures else ()
    kept = [each for each in earlier if chunk and not chunk.start <= each.start < chunk.end]
    shown = [outcome] if chunk else [whole, *known.values()]
    query.lane.report("test", [*dict.fromkeys([*kept, *(found for each in shown for found in _diagnostics(each))])])
    if not is_quiet:
        _tell(query, "chunk" if chunk else "test", outcome)
    return {
        **_verdict(query, outcome),
        "log": outcome.log,
        "caveat": outcome.caveat,
        "file": _verdict(query, whole),
        "chunks": {key: _verdict(query, known[span]) for key, (span, _) in listed.items() if span in known},
    }


@routes.document_command("mlird.testOutput")
async def test_output(query: Query, line: int | None = None) -> str:
    from mlird.testing.jobs import output_of

    (runner, test), chunk = _prepared(query), _chunk(query, line, {})
    return output_of(await query.server.test_runs.run(query.lane, partial(runner.run, test, chunk, record=True)))


@routes.document_command("mlird.testChunks")
def test_chunks(query: Query) -> list[dict[str, object]]:
    listed = _chunks(query)
    ranges = query.ranges([span for span, _ in listed.values()])
    return [{"id": key, "range": at, "name": listed[key][1]} for key, at in zip(listed, ranges, strict=True)]


def _chunks(query: Query) -> dict[str, tuple[Span, str]]:
    """Each under an id that edits elsewhere leave alone, and named after its first symbol."""
    from mlird.directives.splitting import chunks_of

    chunks = [Span(*each) for each in chunks_of(query.analysis.directives)]
    if len(chunks) == 1:
        return {}
    outline = {each.start: each.children for each in query.features.outline(query.analysis)}
    buffer, counts, listed = query.document.buffer, Counter[str](), {}
    for chunk in chunks:
        symbol = next((each.name for each in outline.get(chunk.start, ()) if each.name[0] == "@"), "")
        counts[symbol] += 1
        listed[f"{symbol}#{counts[symbol]}"] = chunk, symbol or f"line {buffer.line_of(chunk.start) + 1}"
    return listed


def _chunk(query: Query, place: int | str | None, listed: dict[str, tuple[Span, str]]) -> Span | None:
    from mlird.testing.chunks import chunk_at

    if isinstance(place, str):
        if place not in listed:
            raise Refusal("the test no longer has this chunk")
        return listed[place][0]
    return None if place is None else chunk_at(query.analysis.directives, query.document.buffer.line_offset(place))


def _prepared(query: Query, series: Series | None = None) -> tuple[Runner, Directives]:
    from mlird.testing.jobs import directives_of
    from mlird.testing.runner import Runner

    return Runner.for_file(query.server.project, query.document.path, None, series), directives_of(query.document)


def _diagnostics(outcome: Outcome) -> list[Diagnostic]:
    return [Diagnostic(each.start, each.end, "test-failed", each.text) for each in outcome.failures]


def _verdict(query: Query, outcome: Outcome) -> dict[str, object]:
    failures = [{"range": query.range(each), "message": each.message} for each in _diagnostics(outcome)]
    return {"status": outcome.status.value, "remark": outcome.remark, "failures": failures}


def _tell(query: Query, subject: str, outcome: Outcome) -> None:
    kind = types.MessageType.Warning if outcome.failures else types.MessageType.Info
    reason = outcome.failures[0].message if outcome.failures else outcome.remark
    verb = {"skipped": "was skipped", "broken": "could not run"}.get(outcome.status, outcome.status)
    caveat = outcome.caveat and f". Note: {outcome.caveat}"
    query.server.tell(f"the {subject} {verb}{reason and ': '}{reason}{caveat}", kind)
