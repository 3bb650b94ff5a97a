"""Times one server on one file, as an editor would see it."""

import re
from collections import defaultdict
from contextlib import contextmanager
from pathlib import Path
from statistics import median
from time import perf_counter

from benchmark.workloads import MLIR_EDITS, TOY_EDITS
from support.lsp_client import LspClient, change_params, frame, position, span

SITES = 5
SCREEN_LINES = 100


class Session:
    def __init__(self, client, text, language):
        self.client, self.text = client, text
        self.uri, self.language = f"file:///benchmark/input.{language}", language
        self.samples = defaultdict(list)
        self.version = 1
        self.is_incremental = False
        self.tokens_id = None

    @contextmanager
    def timed(self, figure):
        start = perf_counter()
        yield
        self.samples[figure].append(1000 * (perf_counter() - start))

    def open(self):
        document = {"uri": self.uri, "languageId": self.language, "version": 1, "text": self.text}
        message = frame(method="textDocument/didOpen", params={"textDocument": document})
        with self.timed("open"):
            self.client.write(message)
            errors = self.client.errors(self.uri)
        assert not errors, f"errors in a valid file: {errors[:3]}"

    def position(self, offset):
        return position(self.text.count("\n", 0, offset), offset - self.text.rfind("\n", 0, offset) - 1)

    def change(self, start, end, typed):
        """The message for an edit. It is built before the clock starts."""
        where = {"start": self.position(start), "end": self.position(end)} if self.is_incremental else None
        self.text = self.text[:start] + typed + self.text[end:]
        self.version += 1
        params = change_params(self.uri, self.version, where, typed if where else self.text)
        return frame(method="textDocument/didChange", params=params)

    def edit_and_undo(self, kind):
        for start, end in kind.sites(self.text, SITES):
            original = self.text[start:end]
            yield self.change(start, end, kind.replacement), self.position(start), kind.is_fault
            yield self.change(start, start + len(kind.replacement), original), self.position(start), False

    def time_edits(self, name, kind):
        for message, cursor, is_fault in self.edit_and_undo(kind):
            with self.timed(f"edit: {name}"):
                self.client.write(message)
                errors = self.client.errors(self.uri, self.version)
            assert is_fault or not errors, f"errors after '{name}': {errors[:3]}"
            # In a dump, what breaks a rule is only a hint.
            assert errors or not is_fault or self.text.startswith("// -----"), f"no error after '{name}' at {cursor}"

    def time_hovers(self, kind):
        for start, _ in kind.sites(self.text, SITES):
            cursor = self.position(start + 1)
            with self.timed("hover"):
                assert self.client.ask("hover", self.uri, position=cursor)

    def ask_for_views(self, cursor):
        """What VS Code asks for by itself after each edit. Gives the ids, that of the tokens last."""
        send, uri = self.client.send_feature, self.uri
        screen = span(max(cursor["line"] - SCREEN_LINES // 2, 0), 0, 0, cursor["line"] + SCREEN_LINES // 2)
        tokens = "semanticTokens/full/delta" if self.tokens_id else "semanticTokens/full"
        return [
            send("inlayHint", uri, range=screen),
            send("codeAction", uri, range={"start": cursor, "end": cursor}, context={"diagnostics": []}),
            *(send(feature, uri) for feature in ("foldingRange", "documentSymbol", "documentLink")),
            send(tokens, uri, previousResultId=self.tokens_id),
        ]

    def await_views(self, requests):
        self.tokens_id = [self.client.result(request) for request in requests][-1].get("resultId")

    def time_views(self, kind):
        with self.timed("first views"):
            self.await_views(self.ask_for_views(position(0, 0)))
        for message, cursor, _ in self.edit_and_undo(kind):
            with self.timed("edit with views"):
                self.client.write(message)
                self.client.errors(self.uri, self.version)
                self.await_views(self.ask_for_views(cursor))
        for message, cursor, _ in self.edit_and_undo(kind):
            requests = self.ask_for_views(cursor)
            self.client.result(requests[0])
            with self.timed("edit during views"):
                self.client.write(message)
                self.client.errors(self.uri, self.version)


def megabytes(client, figure):
    status = Path(f"/proc/{client.process.pid}/status").read_text()
    return int(re.search(rf"{figure}:\s*(\d+)", status)[1]) / 1024


def measure(command, text, language):
    """The median of each figure, in milliseconds or megabytes."""
    edits = TOY_EDITS if language == "toy" else MLIR_EDITS
    start = perf_counter()
    with LspClient(command) as client:
        capabilities = client.initialize()
        session = Session(client, text, language)
        session.samples["launch"].append(1000 * (perf_counter() - start))
        session.is_incremental = capabilities["textDocumentSync"]["change"] == 2
        session.open()
        session.time_hovers(edits["operand"])
        for name, kind in edits.items():
            session.time_edits(name, kind)
        session.samples["memory"].append(megabytes(client, "VmHWM"))
        if "semanticTokensProvider" in capabilities:
            session.time_views(edits["new line"])
        return {figure: median(samples) for figure, samples in session.samples.items()}
