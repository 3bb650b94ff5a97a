"""The cf dialect."""

from __future__ import annotations

from mlird.dialects.shared import branches
from mlird.sema.rules import context_rule, rule
from mlird.syntax.hooks import directive

directive("cf", "SwitchOpCases")(branches.switch_cases)

context_rule("cf.br")(branches.branch_matches_block)
context_rule("cf.cond_br")(branches.branches_match_blocks)
context_rule("cf.switch")(branches.switch_matches_blocks)
rule("cf.cond_br")(branches.weight_for_each_successor)
rule("cf.switch")(branches.cases_match_flag)
