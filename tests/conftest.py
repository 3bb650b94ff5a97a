import logging
from pathlib import Path

import pytest

DIALECT_TESTS = set(Path(__file__).parent.glob("dialects/test_*.py"))


def pytest_addoption(parser):
    parser.addoption("--every-rule", action="store_true", help="look for rules with no case even in a partial run")


def pytest_itemcollected(item):
    """`test_every_rule.py` must run in the process that has seen the cases."""
    if item.path in DIALECT_TESTS:
        item.add_marker(pytest.mark.xdist_group("dialects"))


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(config, items):
    """`test_every_rule.py` judges the cases of the other tests, so it needs them all to have run."""
    judges = {item for item in items if item.path.name == "test_every_rule.py"}
    items.sort(key=judges.__contains__)
    is_partial = config.option.keyword or config.getoption("lf", False) or DIALECT_TESTS - {item.path for item in items}
    if is_partial and not config.option.every_rule:
        for item in judges:
            item.add_marker(pytest.mark.skip(reason="needs a run of all of tests/dialects, or --every-rule"))


@pytest.fixture(autouse=True)
def no_failure_goes_unseen(request, caplog):
    """mlird carries on after a rule or a parser hook raises. A test must not, unless marked `provokes_failure`."""
    yield
    failures = [record for record in caplog.get_records("call") if record.name == "mlird.ir.failures"]
    if failures and not request.node.get_closest_marker("provokes_failure"):
        pytest.fail(logging.Formatter().format(failures[0]), pytrace=False)
