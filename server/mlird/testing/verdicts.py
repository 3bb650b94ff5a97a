"""What lit's result code and log mean for a test."""

from __future__ import annotations

from collections.abc import Callable

from mlird.directives.table import Directives
from mlird.testing.failures import failures_in, is_refused_by_lit, loading_fault, missing_tool, on_run_line
from mlird.testing.outcome import Outcome, Status
from mlird.testing.session import Reply

_OTHER_RELEASE = "; if it is written for another release of lit, install that in the project's .venv or on PATH"


def verdict(test: Directives, path: str, reply: Reply, how_to_get: Callable[[str], str]) -> Outcome:
    def ending(status: Status, message: str) -> Outcome:
        return Outcome(status, [on_run_line(test, message)])

    code, log = reply
    last_line = log.strip("-\n").rpartition("\n")[2].lstrip("# ")
    match code:
        case "PASS" | "FLAKYPASS":
            return Outcome(Status.PASSED)
        case "UNSUPPORTED":
            return Outcome(Status.SKIPPED, remark=log.strip())
        case "XPASS":
            return ending(Status.FAILED, "the test passes, but its XFAIL line says that it fails")
        case "STOPPED":
            return ending(Status.FAILED, log)
        case "TIMEOUT":
            return ending(Status.FAILED, "the test did not finish in the time that its suite allows")
        case "UNLOADED":
            advice = _OTHER_RELEASE if is_refused_by_lit(log) else ""
            return ending(Status.BROKEN, f"lit can't load its configuration: {loading_fault(log)}{advice}")
        case "DIED":
            return ending(Status.BROKEN, f"lit failed: {last_line}")
    if missing := missing_tool(test, log, how_to_get):
        return Outcome(Status.BROKEN, [missing])
    if code == "XFAIL":
        return Outcome(Status.PASSED, remark="it fails, as its XFAIL line says")
    if code == "UNRESOLVED":
        return ending(Status.BROKEN, last_line)
    return Outcome(Status.FAILED, failures_in(test, log, path))
