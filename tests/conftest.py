import logging

import pytest


@pytest.fixture(autouse=True)
def no_failure_goes_unseen(request, caplog):
    """mlird carries on after a rule or a parser hook raises. A test must not, unless marked `provokes_failure`."""
    yield
    failures = [record for record in caplog.get_records("call") if record.name == "mlird.ir.failures"]
    if failures and not request.node.get_closest_marker("provokes_failure"):
        pytest.fail(logging.Formatter().format(failures[0]), pytrace=False)
