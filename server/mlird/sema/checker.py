"""Verifies the ops of one chunk, and remembers what it found for each."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace

from mlird.ir.definitions import OpDef, per_definition
from mlird.ir.failures import own_failure
from mlird.ir.form import Finding, Form, Kind, MarkKind, Unknown
from mlird.ir.tree import Block, Op, Region, Tree
from mlird.sema import structure
from mlird.sema.annotations import check_annotations
from mlird.sema.conformance import check_form
from mlird.sema.context import Context
from mlird.sema.names import index_values
from mlird.sema.problems import Problem, problem_of
from mlird.sema.rules import CONTEXT_RULE, FORM_RULE, REFERENCE, ContextRule, FormRule
from mlird.sema.value_checks import (
    check_arguments,
    check_results,
    check_uses,
    is_looking_out,
    names_are_plainly_fine,
    outer_scopes,
)
from mlird.text.diagnostics import Severity

_OPS_PER_SLICE = 512
_CHECKED_MARKS = (MarkKind.FAULT, MarkKind.LOCATION_ALIAS, MarkKind.ANNOTATION)


class Checker:
    def __init__(self, tree: Tree) -> None:
        self.tree = tree
        self.problems: dict[Op, list[Problem]] = {}
        self.watchers: dict[str, set[Op]] = {}
        """The ops whose rules looked up each `%name` or `@name`."""
        self.unknown_dialects: Counter[str] = Counter()
        """How many ops without a definition each dialect has."""
        self.looking_out: set[Op] = set()
        """The ops in functions with a name that no definition in the function settles."""
        self.suggestions: dict[tuple[Op, object], str | None] = {}
        """For each undefined name that has been reported, until the defined ones change."""
        self.faded: list[Problem] | None = None
        """The hints for what is unused, once they are asked for."""
        self.ops_checked = 0
        self.progress: Callable[[Op], None] | None = None
        self._watched: dict[Op, set[str]] = {}
        self._context = Context(tree)

    def add_region(self, region: Region) -> None:
        index_values(region)
        for block in region.blocks:
            if block.label:
                self.check(block.label)
            self.add_ops(block, block.ops)

    def add_ops(self, block: Block, ops: Sequence[Op], spared: Region | None = None) -> None:
        """Checks ops that are new, and all inside them but one region. Their results are in their table already."""
        table, outer = block.region.values, outer_scopes(block)
        for op in ops:
            form = op.form
            self.ops_checked += 1
            if self.progress and not self.ops_checked % _OPS_PER_SLICE:
                self.progress(op)
            if form.verdict is None:
                _judge(form)
            if form.definition is None and form.kind is Kind.OP:
                self.unknown_dialects[dialect_of(form)] += 1
            for inner in op.regions:
                if inner is not spared:
                    self.add_region(inner)
            names_are_fine = names_are_plainly_fine(op, table, outer)
            if not (names_are_fine and form.plain) or op.regions:
                self.check(op, names_are_fine)

    def forget(self, ops: Iterable[Op], spared: Region | None = None) -> None:
        """Drops all that is known of removed ops and those inside them, but for one region."""
        for top in ops:
            for op in (top,) if spared in top.regions else top.walk():
                self.looking_out.discard(op)
                self.problems.pop(op, None)
                if op in self._watched:
                    self._unwatch(op)
                if op.form.definition is None and op.form.kind is Kind.OP:
                    self.unknown_dialects[dialect_of(op.form)] -= 1
        self.unknown_dialects = +self.unknown_dialects

    def ops_with(self, code: str) -> Iterator[Op]:
        for op, problems in self.problems.items():
            if any(problem.code == code for problem in problems):
                yield op

    def check(self, op: Op, names_are_fine: bool = False) -> None:
        """Checks one op, but not those inside it."""
        if op in self._watched:
            self._unwatch(op)
        try:
            problems = self._problems_of(op, names_are_fine)
        except Exception as error:
            problems = [problem_of(op, own_failure(op.form, "verify", error))]
        if problems:
            self.problems[op] = problems
        else:
            self.problems.pop(op, None)

    def _problems_of(self, op: Op, names_are_fine: bool) -> list[Problem]:
        form = op.form
        if (form.loose or not names_are_fine) and is_looking_out(op):
            self.looking_out.add(op)
        problems = [] if names_are_fine else [*check_uses(op), *check_results(op)]
        misused = bool(problems) and any(problem.code == "type-mismatch" for problem in problems)
        if form.certain and (op.regions or form.kind is Kind.LABEL):
            problems += check_arguments(op)
        if form.plain and not op.regions:
            return problems
        if form.kind is Kind.LABEL:
            problems += structure.check_label(op)
        if form.successors:
            problems += structure.check_successors(op)
        if form.symbol:
            problems += structure.check_symbol(op)
        before = len(problems)
        if form.marks or form.kind is Kind.ALIAS:
            problems += structure.check_marks(op, self.tree)
            if all(problem.severity is not Severity.ERROR for problem in problems[before:]):
                before = len(problems)
        # A wrong type or a faulty literal would set off further rules, but is one mistake.
        if form.verdict and not misused and len(problems) == before:
            problems += [problem_of(op, finding) for finding in form.verdict]
        if problem := structure.check_placement(op, self.tree):
            problems.append(problem)
        if op.regions or (form.generic and form.definition and form.definition.regions):
            problems += structure.check_regions(op)
        if not (misused or form.verdict or form.broken) and len(problems) == before:
            rules = _rules(form.definition)[1] if form.certain and form.definition else ()
            if form.marks and any(mark.kind is MarkKind.ANNOTATION for mark in form.marks):
                rules = [*rules, check_annotations]
            if rules:
                problems += self._run_context_rules(op, rules)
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
            self._watched[op], context.asked = context.asked, set()
            for name in self._watched[op]:
                self.watchers.setdefault(name, set()).add(op)
        if isinstance(found, str):
            return [Problem("op-rule", _with_reference(f"'{op.name}' {found}", op.form.definition), op)]
        return [found] if found else []

    def _unwatch(self, op: Op) -> None:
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
    definition, placed = form.definition, False
    form.verdict = ()
    if definition is not None:
        rules, _, placed = _rules(definition)
        try:
            findings = (check_form(form) or _run_form_rules(form, rules)) if form.certain else ()
            if findings:
                form.verdict = [replace(each, message=_with_reference(each.message, definition)) for each in findings]
        except Exception as error:
            form.verdict = [own_failure(form, "verify", error)]
    special = placed or form.verdict or form.successors or form.symbol or form.loose
    marked = form.marks and any(mark.kind in _CHECKED_MARKS for mark in form.marks)
    form.plain = form.kind is Kind.OP and not special and not marked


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
