"""Keeps track of which rules have refused a case, for `dialects/test_every_rule.py`."""

from contextlib import suppress

from mlird.ir.form import Unknown
from mlird.sema.conformance import check_form
from mlird.sema.context import Context
from mlird.sema.rules import CONTEXT_RULE, FORM_RULE
from mlird.sema.traits import TRAIT_RULES

REFUSING = set()
"""The rules that gave the error of a case in this run of the tests."""


def note_refusal(analysis, error):
    """Asks the rules again, since a compiled verifier can't be watched at work."""
    for tree in analysis.trees:
        for op in tree.root.walk():
            if op.form.definition and op.form.certain:
                rule, message = next(_refusals(op, tree), (None, None))
                if rule and message in error.message:
                    REFUSING.add(rule)


def _refusals(op, tree):
    form, hooks = op.form, op.form.definition.hooks
    if check_form(form):
        for trait, rule in TRAIT_RULES.items():
            if form.has_trait(trait) and (mismatch := rule(form)):
                yield rule, mismatch[0]
        return
    if len(op.regions) < sum(not region.variadic for region in form.definition.regions):
        return
    for kind, arguments in ((FORM_RULE, [form]), (CONTEXT_RULE, [op, Context(tree)])):
        for rule in hooks.all(kind):
            with suppress(Unknown):
                if found := rule(*arguments):
                    yield rule, found if isinstance(found, str) else found.message
