"""Each rule has a case that it refuses. These tests run last, and judge the cases that `check_error` has seen."""

import pytest

from mlird.dialects.binding import SHARED, hooks_of
from mlird.dialects.bundled import bundled_registry
from mlird.sema.rules import CONTEXT_RULE, FORM_RULE
from mlird.sema.traits import TRAIT_RULES
from support.refusals import REFUSING


@pytest.mark.parametrize("dialect", [SHARED, *bundled_registry().loaders])
def test_each_rule_of_a_dialect_refuses_a_case(dialect):
    rules = [hook for hook in hooks_of(dialect).hooks if hook.kind in (FORM_RULE, CONTEXT_RULE)]
    idle = {hook.value: hook.key for hook in rules if hook.value not in REFUSING}
    names = [f"{getattr(rule, 'func', rule).__name__} ({key})" for rule, key in idle.items()]
    assert not names, f"no case for {', '.join(names)}"


def test_each_rule_of_a_trait_refuses_a_case():
    assert [trait for trait, rule in TRAIT_RULES.items() if rule not in REFUSING] == []
