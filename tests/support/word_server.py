"""The real server around a language of plain words, which lets tests steer an analysis without any timing.

The words `bad` and `meh` are an error and a faded hint. `crash` fails the analysis. `hold` keeps it busy until
another document with `release` has been analysed.
"""

import re
import sys
import weakref
from typing import ClassVar

from mlird.directives.table import Directives
from mlird.ide import languages, results
from mlird.ide.features import Features
from mlird.text.diagnostics import Diagnostic, Refusal, Related, Severity
from mlird.workspace.project import Workspace

COMMAND = [sys.executable, "-P", __file__]
WORD = re.compile(r"\w+")


class WordAnalysis:
    is_released = False
    alive: ClassVar = weakref.WeakSet()

    def __init__(self, buffer, language, without):
        self.buffer, self.language, self.without = buffer, language, without
        self.directives = Directives(buffer)
        self.refreshes = 0
        self.alive.add(self)

    @property
    def changed(self):
        return [(0, len(self.buffer))]

    def edit(self, start, end, text):
        self.buffer.replace(start, end, text)

    def refresh(self, pause=None):
        self.refreshes += 1
        # Each word points back here, as the nodes of a real tree point at their parents.
        self.words = [[start, end, self.buffer.slice(start, end), self] for start, end in self.buffer.finditer(WORD)]
        WordAnalysis.is_released |= bool(self.spans("release"))
        if self.spans("crash"):
            raise ZeroDivisionError
        if self.spans("hold"):
            while not self.is_released:
                pause(0.5)

    def diagnostics(self):
        bad = self.spans("bad")
        errors = [Diagnostic(*span, "bad", "a bad word", related=(Related(*bad[0], "the first"),)) for span in bad]
        hints = [Diagnostic(*span, "meh", "a dull word", Severity.HINT, faded=True) for span in self.spans("meh")]
        return sorted(errors + hints, key=lambda item: item.start)

    def spans(self, word):
        return [results.Span(start, end) for start, end, text, _ in self.words if text == word]

    def word_at(self, offset):
        return next(word[:3] for word in self.words if word[0] <= offset <= word[1])


def hover(analysis, offset):
    start, end, word = analysis.word_at(offset)
    print("a stray print")
    facts = {
        "text": lambda: analysis.buffer.text,
        "language": lambda: analysis.language,
        "without": lambda: ",".join(sorted(analysis.without)),
        "refreshes": lambda: str(analysis.refreshes),
        "alive": lambda: str(len(analysis.alive)),
        "boom": lambda: 1 / 0,
    }
    return results.Hover(start, end, facts[word]() if word in facts else f"**word** `{word}`")


def references(analysis, offset):
    spans = analysis.spans(analysis.word_at(offset)[2])
    return [results.Reference(*span, is_declaration=span == spans[0]) for span in spans]


def rename(analysis, offset, new_name):
    start, end, word = analysis.word_at(offset)
    if not WORD.fullmatch(new_name):
        raise Refusal("that is not a word", start, end)
    return [results.TextEdit(*span, new_name) for span in analysis.spans(word)]


def definition(analysis, offset):
    word = analysis.word_at(offset)[2]
    return [results.FileLocation(f"{word}.py", 1, 2)] if word.endswith("_file") else analysis.spans(word)[:1]


def completion(analysis, offset):
    items = [
        results.CompletionItem("late", results.CompletionKind.KEYWORD, rank=1),
        results.CompletionItem("call", results.CompletionKind.FUNCTION, "detail", "`docs`", "call($1)"),
    ]
    return results.Completions(*analysis.word_at(offset)[:2], items, is_incomplete=True)


def outline(analysis):
    first, second = (word[:3] for word in analysis.words[:2])
    child = results.OutlineSymbol(second[2], results.SymbolKind.FIELD, *second[:2], *second[:2])
    return [results.OutlineSymbol(first[2], results.SymbolKind.STRUCT, 0, second[1], *first[:2], children=[child])]


FEATURES = {
    "hover": hover,
    "definition": definition,
    "references": references,
    "highlights": references,
    "prepare_rename": lambda analysis, offset: results.RenameTarget(*analysis.word_at(offset)),
    "rename": rename,
    "completion": completion,
    "signature_help": lambda *_: results.SignatureHelp(
        "😀(a, b)", [results.Parameter(2, 3), results.Parameter(5, 6)], 1
    ),
    "inlay_hints": lambda analysis, start, end: [results.InlayHint(analysis.word_at(start)[1], ": word")],
    "outline": outline,
    "symbols": lambda analysis, at: outline(analysis),
    "folding": lambda analysis, start, end: [results.Fold(start, end, keep_last_line=True), results.Fold(0, 1)],
    "selection": lambda analysis, at: [results.Span(*analysis.word_at(at)[:2]), results.Span(0, len(analysis.buffer))],
    "semantic_tokens": lambda analysis, start, end: [
        (*span, results.TokenKind.VARIABLE, results.TokenModifier.READONLY)
        for span in analysis.buffer.finditer(WORD, start, end)
    ],
    "links": lambda analysis, *_: [
        results.Link(start, end, results.FileLocation(f"{word}.py", 1, 2)) for start, end, word, _ in analysis.words
    ],
    "quick_fixes": lambda analysis, start, end: [
        results.QuickFix("Be good", [results.TextEdit(item.start, item.end, "good")], item, is_preferred=True)
        for item in analysis.diagnostics()
    ],
    "formatting": lambda analysis, indent, within: results.Formatting([results.TextEdit(0, 0, indent)]),
    "actions": [
        lambda analysis, *_: [results.Action("Sort", "words.sort", [2], "source.sort") for _ in analysis.spans("sort")],
        lambda analysis, *_: [results.Action("Odd", "words.odd", [{1}]) for _ in analysis.spans("unsendable")],
    ],
    "lenses": [
        lambda analysis, _: [results.Lens(*span, "Mend", "words.mend", [1]) for span in analysis.spans("bad")],
        lambda analysis, document: [results.Lens(0, 0, document.language)],
    ],
}

if __name__ == "__main__":
    from mlird.cli.main import main

    Workspace.new_analysis = lambda self, buffer, language, *_: WordAnalysis(buffer, language, self.without)
    languages.features_of = lambda language: Features(**FEATURES)
    sys.exit(main())
