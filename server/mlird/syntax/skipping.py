"""Reads an op again without the clauses that its definition lacks.

Each attempt gets a copy of the op's text in which those clauses are blanks. So neither formats nor hand-written syntax
need to know of them, and ops that have none cost nothing.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice

from mlird.ir.attributes import UnknownAttr
from mlird.ir.form import Finding, Form, Mark, MarkKind
from mlird.ir.tree import Region
from mlird.skeleton.code import without_comments, without_strings
from mlird.syntax.clauses import Clause, clause_starts, clauses_at, is_slip, reshaped_parts
from mlird.syntax.novelties import Pace, is_misspelt, pace_of
from mlird.syntax.op_parser import OpParser
from mlird.syntax.scanner import CLOSERS, ParseError, Scanner, Unsupported, WrongCase, shown
from mlird.text.diagnostics import Severity
from mlird.text.regex import regex

_WINDOW = 2_000
_MOST_ATTEMPTS = 24
_PLACE = regex(r"(?P<body>\{[ \t\r]*+\n)|->|[][(){}<>]|\s++|\Z")
_ADDITION = regex(r"->|(?:, *)?([A-Za-z_]\w*) *= *(?=%)")


class Attempt:
    """Its parser, its clauses and its error count from the op's start."""

    __slots__ = ("clauses", "error", "p", "regions")

    def __init__(
        self, p: OpParser, clauses: Sequence[Clause], error: ParseError | None = None, regions: Sequence[Region] = ()
    ) -> None:
        self.p = p
        self.clauses = clauses
        self.error = error
        self.regions = regions


class Skipper:
    def __init__(self, first: OpParser, read: Callable[[OpParser], Sequence[Region]]) -> None:
        """`first` has failed to read the op with `read`."""
        self.first = first
        self.read = read
        self.reach = first.pos
        """How far any attempt has looked, in the first parser's text."""
        self._text = ""
        self._pace = pace_of(first.definition)
        self._attempts_left = _MOST_ATTEMPTS

    def best_attempt(self, error: ParseError) -> Attempt | None:
        """One that reads the whole op; else one that fails well past a clause; else None."""
        first, failure = self.first, self.first.pos - self.first.origin
        if not _may_be_clause(first, error, self._pace):
            return None
        self._extend(failure)
        return self._beyond((), failure, error)

    def read_region(self, p: OpParser, braced: bool) -> Region:
        outer, origin = self.first.again(), self.first.origin
        outer.end, outer.pos = origin + p.end, origin + p.pos
        region = outer.blocks.read_region(outer, braced)
        self._extend(outer.pos - origin)
        p.text += self._text[len(p.text) :]
        p.advance(outer.end - origin)
        return region

    def balance(self, position: int) -> int:
        return self.first.blocks.balance(self.first.origin + position)

    def _extend(self, position: int) -> None:
        text, origin = self.first.text, self.first.origin
        if position + _WINDOW > len(self._text):
            end = text.find("\n", origin + position + _WINDOW)
            self._text = text[origin : end if end >= 0 else len(text)]

    def _beyond(self, skipped: Sequence[Clause], failure: int, error: ParseError) -> Attempt | None:
        best = None
        for clause in chain(self._candidates(skipped, failure), self._reshapes(skipped, failure, error)):
            attempt = self._attempt([*skipped, clause])
            if attempt is None or self._is_own_word(clause, attempt):
                continue
            if attempt.error and attempt.p.pos >= clause.end and _may_be_clause(attempt.p, attempt.error, self._pace):
                attempt = self._beyond(attempt.clauses, attempt.p.pos, attempt.error) or attempt
            if attempt.error is None:
                if clause.stand_in is None or _results_fit(attempt.p.form):
                    return attempt
                continue
            if best is None and not clause.is_bare and (attempt.p.end > clause.end or has_extra_types(attempt)):
                best = attempt
        return best

    def _is_own_word(self, clause: Clause, attempt: Attempt) -> bool:
        """Whether the op's syntax looks for the clause's word in another place. Only a format lists its words."""
        text, word = attempt.p.text, clause.keys[0] if clause.keys else None
        if not (word and self._text[clause.start : clause.end].lstrip(", \t\r\n").startswith(word)):
            return False
        if (attempt.error and attempt.p.pos < clause.end) or (clause.attributes and self.first.definition.format):
            return False
        for place in islice(_places(text[: attempt.p.end], self.first.form.name_end), _MOST_ATTEMPTS):
            p = self._parser_of(f"{text[:place]} _")
            p.watched, p.wanted = place + 1, []
            with suppress(ParseError, Unsupported):
                self.read(p)
            if word in p.wanted:
                return True
        return False

    def _candidates(self, skipped: Sequence[Clause], failure: int) -> Iterator[Clause]:
        fields = self.first.definition.fields
        for start in clause_starts(self._parser(skipped), failure):

            def reader(start: int = start) -> OpParser:
                p = self._parser(skipped)
                p.advance(len(p.text[:start].rstrip()))
                return p

            p = reader()
            if p.pos != start or p.pos == p.end or 0 <= p.column() <= p.indent:
                continue
            comma = p.end - 1 if p.text[p.end - 1] == "," else None
            wanted: list[str] | None = None
            for clause in clauses_at(reader):
                self.reach = max(self.reach, self.first.origin + clause.end)
                opens_body = p.text.startswith(" {", clause.end)
                if clause.end <= failure or (clause.is_bare and p.on_new_line() and not opens_body):
                    continue
                wanted = self._wanted_at(skipped, start) if wanted is None else wanted
                is_entry = p.text.rfind("{", 0, start) > p.text.rfind("}", 0, start)
                is_entry = is_entry and not fields.keys().isdisjoint(clause.keys)
                if not is_entry and not is_slip(clause, p.definition, wanted):
                    yield from _with_commas(clause, None if clause.is_bare else comma, p.text)

    def _reshapes(self, skipped: Sequence[Clause], failure: int, error: ParseError) -> Iterator[Clause]:
        if self._pace is Pace.STEADY or isinstance(error, WrongCase):
            return
        p = self._parser(skipped)
        p.advance(len(p.text[:failure].rstrip()))
        word = p.peek_keyword()
        if p.pos == failure and not (word and is_misspelt(word, self._wanted_at(skipped, failure))):
            for part in reshaped_parts(p, self._pace):
                self.reach = max(self.reach, self.first.origin + part.end)
                yield part

    def _wanted_at(self, skipped: Sequence[Clause], position: int) -> list[str]:
        attempt = self._attempt(skipped, position)
        return [word for word in attempt.p.wanted if word.isidentifier()] if attempt else []

    def _attempt(self, clauses: Sequence[Clause], watched: int | None = None) -> Attempt | None:
        self._attempts_left -= 1
        if self._attempts_left < 0:
            return None
        p = self._parser(clauses)
        if watched is not None:
            p.watched, p.wanted = watched, []
        for clause in clauses:
            p.attributes.update(clause.attributes or {})
        attempt: Attempt | None = Attempt(p, clauses)
        try:
            attempt = Attempt(p, clauses, None, self.read(p))
        except ParseError as error:
            attempt = Attempt(p, clauses, error)
        except Unsupported:
            attempt = None
        self.reach = max(self.reach, self.first.origin + p.end)
        is_cut_short = p.pos >= len(p.text) and self.first.origin + len(p.text) < len(self.first.text)
        return None if is_cut_short and attempt and attempt.error else attempt

    def _parser(self, clauses: Sequence[Clause]) -> OpParser:
        text = self._text
        for clause in clauses:
            text = text[: clause.start] + (clause.stand_in or "").rjust(clause.end - clause.start) + text[clause.end :]
        return self._parser_of(text)

    def _parser_of(self, text: str) -> OpParser:
        first, scanner = self.first, Scanner(text)
        scanner.watched, scanner.wanted = first.watched - first.origin, first.wanted
        return first.after_head(OpParser(scanner, first.source, self, first.setting, first.indent))


def _places(text: str, start: int) -> Iterator[int]:
    """Where a word may be put in: in no brackets, and before the op's first body."""
    depth = 0
    for token in _PLACE.finditer(without_strings(without_comments(text)), start):
        if token["body"]:
            return
        depth += (token[0] in CLOSERS) - (token[0] in CLOSERS.values())
        if not depth and not token[0].strip():
            yield token.start()


def has_extra_types(attempt: Attempt) -> bool:
    """Whether all that is left wrong is the types of the values that were skipped."""
    is_miscounted = attempt.error is not None and attempt.error.message.startswith("expected a type for each")
    return is_miscounted and any(clause.has_values for clause in attempt.clauses)


def note_clauses(attempt: Attempt, into: OpParser, text: str) -> None:
    """Gives the form what the skipped clauses say, or leave open. `text` starts with the op."""
    form, definition = into.form, into.definition
    dialect = into.registry.dialect(definition.dialect)
    origin = dialect.origin if dialect else "its dialect"
    for clause in attempt.clauses:
        written = text[clause.start : clause.end]
        start = clause.start + len(written) - len(written.lstrip(", \t\r\n"))
        what = shown(" ".join(written.strip(", \t\r\n").split()))
        form.shareable = form.shareable and "%" not in what
        if clause.stand_in is not None:
            finding = _of_other_version(f"'{definition.name}' has no {what} here in {origin}")
        elif clause.attributes is None:
            message = (
                f"'{definition.name}' has no clause {what} in {origin}; it may be another version's, and is skipped"
            )
            finding = Finding("unlisted-syntax", message, severity=Severity.WARNING)
            form.has_unread_clause = True
        else:
            message = f"{origin} writes {what} in another way; this is read as other versions of '{definition.name}' do"
            finding = Finding("unlisted-syntax", message, severity=Severity.HINT)
        into.marks += [*clause.marks, Mark(MarkKind.FAULT, start, clause.end, finding)]
    into.marks.sort(key=lambda mark: mark.start)
    if form.has_unread_clause and form.certain:
        for field in definition.fields.values():
            if not field.optional:
                form.attributes.setdefault(field.name, UnknownAttr("?"))


def novelty_at(p: OpParser, error: ParseError) -> tuple[int, int, Finding] | None:
    """What to say if the op may be right in another version, though no part of it can be skipped."""
    if not (isinstance(error, WrongCase) and error.may_be_new and p.definition.bundled):
        return _addition_of_a_fork(p, error)
    word = shown(p.text[error.start : error.end])
    return error.start, error.end, _of_other_version(f"mlird knows no case {word} in '{p.definition.name}'")


def _of_other_version(what: str) -> Finding:
    message = f"{what}; it may be another version's, so this is not verified"
    return Finding("unlisted-syntax", message, severity=Severity.WARNING)


def _addition_of_a_fork(p: OpParser, error: ParseError) -> tuple[int, int, Finding] | None:
    """Forks of a downstream dialect give its ops a result or a named operand more, which changes their types too."""
    definition, match = p.definition, _ADDITION.match(p.text, error.start)
    dialect = p.registry.dialect(definition.dialect)
    if not (match and dialect and dialect.downstream and _may_be_clause(p, error)):
        return None
    if is_slip(Clause(*match.span(), [match[1]]), definition, ()) if match[1] else definition.results:
        return None
    what = f"operand '{match[1]}'" if match[1] else "result"
    message = f"'{definition.name}' has no {what} in {dialect.origin}; it may be a fork's, so this is not verified"
    return *match.span(), Finding("unlisted-syntax", message, severity=Severity.WARNING)


def _results_fit(form: Form) -> bool:
    """Another op's text may be read as this one's, given enough changes."""
    groups = form.definition.results if form.definition else ()
    pairs = zip(groups, form.result_types, strict=False)
    return not any(found and group.constraint.check(found) is False for group, found in pairs)


def _may_be_clause(p: OpParser, error: ParseError, pace: Pace = Pace.STEADY) -> bool:
    """The op's own syntax stopped at the next token, not that of a type or an attribute."""
    is_here = error.start == p.pos or (error.end == p.end and p.column() > p.indent)
    # No compiler prints a last clause on a line of its own, and an op that has lost its first line looks like one.
    is_here = is_here and not (p.on_new_line() and error.message.startswith("expected the end"))
    is_at_attribute = pace is Pace.INTRINSICS and error.message.startswith(("expected an attribute", "expected '<'"))
    is_own = p.depth <= p.setting.depth + is_at_attribute
    return is_here and error.code == "syntax" and is_own and not p.form.broken


def _with_commas(clause: Clause, before: int | None, text: str) -> Iterator[Clause]:
    """In a list of clauses, one comma goes with it."""
    spans = [(clause.start if before is None else before, clause.end)]
    if before is not None:
        spans.append((clause.start, clause.end))
    if text.startswith(",", clause.end) and not clause.is_bare:
        spans.append((clause.start, clause.end + 1))
    for start, end in spans:
        yield Clause(start, end, clause.keys, clause.is_bare, clause.attributes, clause.marks, clause.has_values)
