"""Starts the server on standard input and output."""

from __future__ import annotations

import contextlib
import functools
import gc
import logging
import os
import sys
from collections.abc import Iterator
from typing import NoReturn

import attrs

from mlird.workspace.project import Workspace
from mlird.workspace.threads import call_deep


def serve(workspace: Workspace) -> NoReturn:
    # The protocol gets its own descriptor, so that a stray `print` lands in the log and not in a message.
    output = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    logging.basicConfig(format="mlird: %(levelname)s: %(message)s")
    logging.getLogger("pygls").setLevel(logging.ERROR)
    # The thread that reads messages must get its turn quickly while an analysis runs.
    sys.setswitchinterval(0.001)

    gc.disable()
    with _lean_attrs_classes():
        import lsprotocol.types  # noqa: F401
    from mlird.lsp.memory import tune_collector
    from mlird.lsp.server import Server
    from mlird.lsp.transport import Connection

    server = Server(Connection(os.fdopen(0, "rb"), output), workspace)
    tune_collector()
    try:
        status = call_deep(server.run)
    except OSError:
        # The client has gone.
        status = 1
    except KeyboardInterrupt:
        status = 130
    except Exception:
        logging.exception("the server failed")
        status = 1
    # An orderly exit would free each tree node by node, and wait for the thread that blocks on standard input.
    os._exit(status)


@contextlib.contextmanager
def _lean_attrs_classes() -> Iterator[None]:
    """Most of the launch goes into generating methods for lsprotocol's classes. Leave out those we never call."""
    define = attrs.define
    attrs.define = functools.partial(
        define, slots=False, repr=False, eq=False, match_args=False, on_setattr=attrs.setters.NO_OP
    )
    try:
        yield
    finally:
        attrs.define = define
