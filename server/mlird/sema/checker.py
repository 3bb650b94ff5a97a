"""Verifies the ops of one chunk, and remembers what it found for each."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Final

from mlird.ir.definitions import OpDef, per_definition
from mlird.ir.failures import own_failure
from mlird.ir.form import Finding, Form, Kind, MarkKind, Unknown
from mlird.ir.tree import Block, Op, Region, Tree
from mlird.sema import structure
from mlird.sema.annotations import check_annotations
from mlird.sema.conformance import check_form
from mlird.sema.context import Context
from mlird.sema.names import block_named, index_values, index_within
from mlird.sema.problems import Problem, problem_of, version_note_key
from mlird.sema.rules import CONTEXT_RULE, FORM_RULE, REFERENCE, ContextRule, FormRule
from mlird.sema.unread_notes import UnreadNotes
from mlird.sema.value_checks import (
    Scope,
    arguments_are_plainly_fine,
    check_arguments,
    check_results,
    check_uses,
    is_looking_out,
    names_are_plainly_fine,
    outer_scopes,
)
from mlird.syntax.old_forms import with_todays_form
from mlird.text.diagnostics import Severity

_OPS_PER_SLICE: Final = 512


class Checker:
    def __init__(self, tree: Tree) -> None:
        self.tree = tree
        self.problems: dict[Op, list[Problem]] = {}
        self.watchers: dict[str, set[Op]] = {}
        """The ops whose rules looked up each `%name` or `@name`."""
        self.unknown_dialects: set[str] = set()
        """Those that have or had an op without a definition."""
        self.unread_notes = UnreadNotes()
        self.looking_out: set[Op] = set()
        """The ops in functions with a name that no definition in the function settles."""
        self.suggestions: dict[tuple[Op, object], str | None] = {}
        """For each undefined name that has been reported, until the defined ones change."""
        self.faded: list[Problem] | None = None
        """The hints for what is unused, once they are asked for."""
        self.ops_checked = 0
        self.progress: Callable[[Op], None] | None = None
        self._is_printed = tree.banner is not None
        self._reading: object = None
        """Stands for the first pass over the tree, while that lasts."""
        self._woken: list[Region] | None = None
        """While the tables are behind the tree: the bodies that were read meanwhile."""
        self._watched: dict[Op, set[str]] = {}
        self._context = Context(tree)

    def add_tree(self) -> None:
        # Going down the text, a location that is right once is right from there on.
        self._reading = object()
        try:
            self.add_region(self.tree.root.regions[0])
        finally:
            self._reading = None

    def add_late(self, bodies: Sequence[Region], with_their_ops: bool) -> None:
        """Checks bodies whose reading was put off, from the top down. Another check may be under way."""
        before = self._reading, self._context, self.progress
        self._reading, self._context, self.progress = object(), Context(self.tree), None
        try:
            for body in bodies:
                block = body.op.block
                if with_their_ops and block is not None:
                    self.add_ops(block, [body.op], outer_scopes(block.region))
                else:
                    self.add_region(body)
        finally:
            self._reading, self._context, self.progress = before

    def add_woken(self, body: Region) -> None:
        """Of a body that was known to be faultless, and has now been read."""
        if self._woken is None:
            self.add_late([body], with_their_ops=False)
        else:
            index_within(body)
            self._woken.append(body)

    def begin_change(self) -> None:
        self._woken = []

    def end_change(self) -> None:
        woken, self._woken = self._woken or [], None
        if woken:
            self.add_late([body for body in woken if self.tree.holds(body.op)], with_their_ops=False)

    def found_within(self, op: Op) -> tuple[set[str], set[Hashable]] | None:
        """The names outside an op that its rules and those in it have looked up, and the keys of their notes.

        None if they have found more than notes.
        """
        asked: set[str] = set()
        keys: set[Hashable] = set()
        for inner in op.walk() if self.problems or self._watched else ():
            if inner in self.problems:
                keys.update(map(version_note_key, self.problems[inner]))
                if None in keys or inner is op:
                    return None
            if inner in self._watched:
                asked |= self._watched[inner]
        outer = outer_scopes(op.regions[0])
        return {name for name in asked if name[0] != "%" or any(name in scope.values for scope in outer)}, keys

    def watch(self, op: Op, names: set[str]) -> None:
        self._watched[op] = names
        for name in names:
            self.watchers.setdefault(name, set()).add(op)

    def add_region(self, region: Region) -> None:
        index_values(region)
        outer = outer_scopes(region)
        for block in region.blocks:
            self.add_block(block, outer)

    def add_block(self, block: Block, outer: list[Scope]) -> None:
        """Its values are in their table already."""
        label = block.label
        if label is not None:
            if label.form.verdict is None:
                _judge(label.form)
            is_fine = self._is_plain(label.form) and arguments_are_plainly_fine(block, outer)
            if not is_fine or block_named(block.region, label.names[0]) is not block:
                self.check(label)
        self.add_ops(block, block.ops, outer)

    def add_ops(self, block: Block, ops: list[Op], outer: list[Scope], spared: Region | None = None) -> None:
        """Checks ops that are new, and all inside them but one region. Their results are in their table already."""
        table = block.region.values
        for op in ops:
            form = op.form
            self.ops_checked += 1
            if not self.ops_checked & _OPS_PER_SLICE - 1 and self.progress is not None:
                self.progress(op)
            if form.verdict is None:
                _judge(form)
            if form.definition is None and form.kind is Kind.OP:
                self.unknown_dialects.add(dialect_of(form))
            if op.regions:
                if op.regions[0].unread is not None and self._reading is not None:
                    continue
                for inner in op.regions:
                    if inner is not spared:
                        self.add_region(inner)
                self.check(op, names_are_plainly_fine(op, table, outer))
            elif not names_are_plainly_fine(op, table, outer):
                self.check(op)
            elif not self._is_plain(form):
                self.check(op, True)

    def with_doubtful_names(self, region: Region) -> list[Op]:
        """The ops in a region, at any depth, whose uses need more than a glance."""
        found, outer = [], outer_scopes(region)
        for block in region.blocks:
            for op in block.ops:
                if not names_are_plainly_fine(op, region.values, outer):
                    found.append(op)
                for inner in op.regions:
                    found += self.with_doubtful_names(inner)
        return found

    def _is_plain(self, form: Form) -> bool:
        return form.plain and self._has_right_locations(form)

    def _has_right_locations(self, form: Form) -> bool:
        """Whether that is known without a look."""
        if not form.has_location_alias or self._is_printed:
            return True
        return self._reading is not None and form.located_in is self._reading

    def forget(self, ops: Iterable[Op], spared: Region | None = None) -> None:
        """Drops all that is known of removed ops and those inside them, but for one region."""
        for top in ops:
            for op in (top,) if spared in top.regions else top.walk():
                self.looking_out.discard(op)
                self.problems.pop(op, None)
                if op in self._watched:
                    self._unwatch(op)

    def ops_with(self, code: str) -> Iterator[Op]:
        for op, problems in self.problems.items():
            if any(problem.code == code for problem in problems):
                yield op

    def check(self, op: Op, names_are_fine: bool = False) -> None:
        """Checks one op, but not those inside it."""
        if op.form.verdict is None:
            _judge(op.form)
        if self._watched and op in self._watched:
            self._unwatch(op)
        try:
            problems = self._problems_of(op, names_are_fine)
        except Exception as error:
            problems = [problem_of(op, own_failure(op.form, "verify", error))]
        if problems:
            self.problems[op] = problems
        elif self.problems:
            self.problems.pop(op, None)

    def _problems_of(self, op: Op, names_are_fine: bool) -> list[Problem]:
        form, is_label = op.form, op.form.kind is Kind.LABEL
        if (not names_are_fine or form.loose) and is_looking_out(op):
            self.looking_out.add(op)
        problems = [] if names_are_fine else [*check_uses(op), *check_results(op)]
        misused = bool(problems) and any(problem.code == "type-mismatch" for problem in problems)
        if form.certain and (is_label or op.regions):
            check_arguments(op, problems)
        if is_label:
            problems += structure.check_label(op)
        elif self._is_plain(form) and not op.regions:
            return problems
        if form.successors:
            structure.check_successors(op, problems)
        if form.symbol is not None:
            problems += structure.check_symbol(op)
        before = len(problems)
        if form.has_fault or form.kind is Kind.ALIAS or not self._has_right_locations(form):
            problems += structure.check_marks(op, self.tree)
            if len(problems) == before:
                form.located_in = self._reading
            elif all(problem.severity is not Severity.ERROR for problem in problems[before:]):
                before = len(problems)
        # A wrong type or a faulty literal would set off further rules, but is one mistake.
        if form.verdict and not misused and len(problems) == before:
            problems += [problem_of(op, finding) for finding in form.verdict]
        if (problem := structure.check_placement(op, self.tree)) is not None:
            problems.append(problem)
        if op.regions or (form.generic and form.definition and form.definition.regions):
            structure.check_regions(op, problems)
        if form.context_rules and not (misused or form.verdict or form.broken) and len(problems) == before:
            problems += self._run_context_rules(op, form.context_rules)
        return problems

    def _run_context_rules(self, op: Op, rules: Sequence[ContextRule]) -> list[Problem]:
        context, found = self._context, None
        for each in rules:
            try:
                found = each(op, context)
                if found and op.form.has_unread_clause and _wording(found) != _wording(each(_twin(op), context)):
                    found = None
                if found:
                    break
            except Unknown:
                found = None
            except Exception as error:
                found = problem_of(op, own_failure(op.form, "verify", error))
                break
        if context.asked:
            self.watch(op, context.asked)
            context.asked = set()
        if isinstance(found, str):
            return [Problem("op-rule", _with_reference(f"'{op.name}' {found}", op.form.definition), op)]
        return [found] if found else []

    def _unwatch(self, op: Op) -> None:
        # It has watched for the ops in an unread body, which must now do so themselves.
        if op.regions:
            op.regions[0].read()
        for name in self._watched.pop(op):
            self.watchers[name].discard(op)
            if not self.watchers[name]:
                del self.watchers[name]


def _twin(op: Op) -> Op:
    twin = Op(op.form.with_absent_unknown(), op.names, op.start, op.width, op.block)
    twin.regions = op.regions
    return twin


def _wording(found: Problem | str | None) -> str | None:
    return found.message if isinstance(found, Problem) else found


def dialect_of(form: Form) -> str:
    """Empty if the op's name has none."""
    return form.name.partition(".")[0] if "." in form.name else ""


@per_definition
def _rules(definition: OpDef) -> tuple[Sequence[FormRule], Sequence[ContextRule], bool]:
    """Its rules, and whether anything about it depends on where it stands."""
    in_context = definition.hooks.all(CONTEXT_RULE)
    placed = bool(in_context or definition.parents or definition.regions or "Terminator" in definition.traits)
    return definition.hooks.all(FORM_RULE), in_context, placed


def fits_definition(form: Form) -> bool:
    """Whether it was read by its real syntax, and the rules about its own types and attributes find nothing."""
    if form.verdict is None:
        _judge(form)
    return form.certain and not form.verdict


def reference_of(definition: OpDef) -> str | None:
    """The address of the page that specifies an op of another project than LLVM."""
    find = definition.hooks.one(REFERENCE)
    return find(definition.name) if find else None


def _with_reference(message: str, definition: OpDef | None) -> str:
    address = definition and reference_of(definition)
    return f"{message}; see {address}" if address else message


def _judge(form: Form) -> None:
    definition, placed, original = form.definition, False, form.original
    form.verdict = ()
    if definition is not None:
        rules, in_context, placed = _rules(definition)
        form.context_rules = in_context if form.certain else ()
        try:
            if original is not None and original.verdict is not None:
                form.verdict = original.verdict
            elif form.certain and (findings := check_form(form) or _run_form_rules(form, rules)):
                findings = with_todays_form(form, findings)
                form.verdict = [replace(each, message=_with_reference(each.message, definition)) for each in findings]
        except Exception as error:
            form.verdict = [own_failure(form, "verify", error)]
    is_annotated = False
    for mark in form.marks:
        form.has_fault = form.has_fault or mark.kind is MarkKind.FAULT
        form.has_location_alias = form.has_location_alias or mark.kind is MarkKind.LOCATION_ALIAS
        is_annotated = is_annotated or mark.kind is MarkKind.ANNOTATION
    if is_annotated:
        form.context_rules = [*form.context_rules, check_annotations]
    special = placed or form.verdict or form.successors or form.symbol or form.loose or form.has_fault or is_annotated
    form.plain = (form.kind is Kind.OP or (form.kind is Kind.LABEL and form.certain)) and not special


def _run_form_rules(form: Form, rules: Sequence[FormRule]) -> Sequence[Finding]:
    for each in rules:
        try:
            found = each(form)
            # A fault stands only if it is the same whatever the unread clause may say.
            if found and form.has_unread_clause and found != each(form.with_absent_unknown()):
                continue
        except Unknown:
            continue
        if found:
            return [Finding("op-rule", f"'{form.name}' {found}") if isinstance(found, str) else found]
    return ()
