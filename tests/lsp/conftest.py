import itertools

import pytest

from support import word_server
from support.lsp_client import LspClient

_numbers = itertools.count()


@pytest.fixture
def fresh():
    """A server for the language of words, not yet initialized."""
    with LspClient(word_server.COMMAND) as client:
        yield client


@pytest.fixture(scope="module")
def words():
    """A server for the language of words, shared by a module's tests."""
    with LspClient(word_server.COMMAND) as client:
        client.initialize()
        yield client


@pytest.fixture(scope="module")
def server():
    """The real thing, shared by a module's tests."""
    with LspClient() as client:
        client.initialize()
        yield client


@pytest.fixture
def uri():
    return f"untitled:Untitled-{next(_numbers)}"
