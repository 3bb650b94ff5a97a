"""Watches the server's memory over a long day of editing."""

import random
import re

from benchmark.timing import Session, megabytes
from benchmark.workloads import functions
from support.lsp_client import LspClient

EDITS = 10_000
FILES = 1_000
READINGS = 5


def memory_over_edits(command):
    """Each edit brings a name and a type that the server has not seen, and the editor's own requests follow some."""
    with LspClient(command) as client:
        client.initialize()
        session = Session(client, functions(200, random.Random(0)), "mlir")
        session.is_incremental = True
        session.open()
        start = end = re.search(r"(?m)^  return", session.text).start()
        for number in range(1, EDITS + 1):
            typed = f"  %new{number} = arith.constant dense<1> : vector<{number}xi8>\n"
            client.write(session.change(start, end, typed))
            end = start + len(typed)
            assert not client.errors(session.uri, session.version)
            if number % 20 == 0:
                session.await_views(session.ask_for_views(session.position(start)))
            if number % (EDITS // READINGS) == 0:
                yield megabytes(client, "VmRSS")


def memory_over_files(command):
    with LspClient(command) as client:
        client.initialize()
        for number in range(1, FILES + 1):
            # Every fiftieth file is large enough to be read in slices.
            text = functions(6 if number % 50 else 200, random.Random(number))
            uri = client.open(f"file:///benchmark/{number}.mlir", text)
            assert not client.errors(uri)
            client.ask("semanticTokens/full", uri)
            client.close(uri)
            client.diagnostics(uri, None)
            if number % (FILES // READINGS) == 0:
                yield megabytes(client, "VmRSS")


def print_endurance(command):
    print(f"\nendurance: resident MB after each {100 // READINGS}%")
    for title, readings in ((f"{EDITS:,} edits", memory_over_edits), (f"{FILES:,} files", memory_over_files)):
        print(f"  {title:20}{''.join(f'{value:9.1f}' for value in readings(command))}", flush=True)
