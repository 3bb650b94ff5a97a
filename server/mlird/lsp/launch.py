"""Puts the server together, and starts it on standard input and output."""

from __future__ import annotations

import gc
import io
import logging
import os
import sys
from typing import NoReturn

from mlird.tasks.memory import tune_collector
from mlird.tasks.threads import call_deep
from mlird.workspace.project import Workspace


def serve(workspace: Workspace) -> NoReturn:
    # The protocol gets its own descriptor, so that a stray `print` lands in the log and not in a message.
    output = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(line_buffering=True)
    logging.basicConfig(format="mlird: %(levelname)s: %(message)s")
    # It would log a traceback for each refused or superseded request. The server logs the real faults.
    logging.getLogger("pygls").setLevel(logging.CRITICAL)
    # The thread that reads messages must get its turn quickly while an analysis runs.
    sys.setswitchinterval(0.001)

    # Most of the launch goes into lsprotocol's classes, none of which is garbage.
    gc.disable()
    from mlird.lsp import (
        bytecode,
        checks,
        documents,
        dumps,
        features,
        graphs,
        lifecycle,
        lit_tests,
        renaming,
        searches,
        slices,
        toy,
    )
    from mlird.lsp.server import Server

    server = Server(workspace)
    basics = (lifecycle, documents, features)
    for module in (*basics, slices, graphs, searches, renaming, dumps, lit_tests, checks, toy, bytecode):
        module.routes.install(server)
    tune_collector()

    status: object = 1
    try:
        call_deep(lambda: server.start_io(os.fdopen(0, "rb"), output))
    except SystemExit as end:
        status = end.code
    except KeyboardInterrupt:
        status = 130
    except OSError:
        pass  # The client has gone.
    except Exception:
        logging.exception("the server failed")
    server.stop_threads()
    # An orderly exit would free each tree node by node, and wait for the thread that blocks on standard input.
    os._exit(status if isinstance(status, int) else 1)
