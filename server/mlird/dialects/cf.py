"""The cf dialect."""

from __future__ import annotations

from mlird.dialects.hooks import Hooks
from mlird.dialects.shared import branches

hooks = Hooks()

hooks.directive("SwitchOpCases")(branches.switch_cases)

hooks.context_rule("cf.br")(branches.branch_matches_block)
hooks.context_rule("cf.cond_br")(branches.branches_match_blocks)
hooks.context_rule("cf.switch")(branches.switch_matches_blocks)
hooks.rule("cf.cond_br")(branches.weight_for_each_successor)
hooks.rule("cf.switch")(branches.cases_match_flag)
