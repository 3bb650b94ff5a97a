"""How a dialect's module declares what its definitions can't say: MLIR has these parts in C++.

A module makes `hooks = Hooks()` and decorates functions with its methods. A package joins those of its modules, in the
order in which their rules run. Keys name the dialect's own ops, types and attributes; wherever an op's name may stand,
so may a trait or an interface, for the whole family.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Any, TypeAlias, TypeVar

from mlird.ir.hooks import Hook, HookKind
from mlird.sema import annotations as annotating
from mlird.sema import explanations, rules
from mlird.syntax import hooks as parsing
from mlird.syntax.builtin_types import ENCODING_CHECK, EncodingCheck
from mlird.syntax.dialect_parser import ATTRIBUTE_SYNTAX, TYPE_SYNTAX
from mlird.syntax.parameter_format import PARAMETER_DIRECTIVE

_F = TypeVar("_F")
Decorator: TypeAlias = Callable[[_F], _F]


class Hooks:
    def __init__(self, *parts: Hooks) -> None:
        self.declared: list[Hook] = [hook for part in parts for hook in part.declared]

    def add(self, kind: HookKind[Any], keys: Iterable[str], unlisted: bool = False) -> Callable[[_F], _F]:
        """Declares a hook of any kind."""

        def declare(value: _F) -> _F:
            self.declared += [Hook(kind, key, value, unlisted) for key in keys]
            return value

        return declare

    # A syntax hook reads with the methods of its parser and never backtracks. It raises `Unsupported` for text that it
    # can't judge. Ops with the same lines of their own share what it has read, so it may ask of a region only whether
    # that is empty or starts with a label.

    def syntax(self, *ops: str) -> Decorator[parsing.OpSyntax]:
        """Reads all that follows the name of these ops, but for a trailing location."""
        return self.add(parsing.OP_SYNTAX, ops)

    def marks(self, *ops: str) -> Decorator[parsing.OpSyntax]:
        """Adds marks to the text of an op that has been read, in its custom or its generic form."""
        return self.add(parsing.MARKS, ops)

    def family_syntax(self, choose: parsing.FamilySyntax) -> parsing.FamilySyntax:
        """Chooses the syntax of the dialect's ops that have C++ syntax and no hook of their own."""
        self.declared.append(Hook(parsing.FAMILY_SYNTAX, "", choose))
        return choose

    def directive(self, *names: str, unlisted: bool = False) -> Callable[[_F], _F]:
        """Reads `custom<name>(...)` in the formats of ops. Pass `unlisted` if only other versions' formats have it.

        It gets the parser and a string for each argument: the name in `$x`, `type($x)` or `ref(...)`; `ALL_OPERANDS` or
        `ALL_RESULTS`; `attr-dict`; or a string argument's word. It stores what it reads under those names. At the start
        of an optional group it returns False if it is absent.
        """
        return self.add(parsing.DIRECTIVE, names, unlisted)

    def parameter_directive(self, *names: str, unlisted: bool = False) -> Callable[[_F], _F]:
        """Likewise for types and attributes: it gets the parser, the parameters so far, and the names."""
        return self.add(PARAMETER_DIRECTIVE, names, unlisted)

    def infers(self, *ops: str) -> Decorator[parsing.Inference]:
        """Gives the types of all results where the text and the definition leave one out. It may raise `Unknown`."""
        return self.add(parsing.INFERENCE, ops)

    def type_syntax(self, *names: str, unlisted: bool = False) -> Callable[[_F], _F]:
        """Reads what follows `!dialect.mnemonic`. Pass `unlisted` for a type that exists in C++ alone."""
        return self.add(TYPE_SYNTAX, names, unlisted)

    def attribute_syntax(self, *names: str, unlisted: bool = False) -> Callable[[_F], _F]:
        """Likewise for `#dialect.mnemonic`."""
        return self.add(ATTRIBUTE_SYNTAX, names, unlisted)

    def encoding_check(self, *names: str) -> Decorator[EncodingCheck]:
        """Gets the attribute, and the shape and element type of a tensor that it encodes. Says why they don't fit."""
        return self.add(ENCODING_CHECK, names)

    # A rule runs only on an op that was read by its real syntax and fits its definition. It returns None if all is
    # well, and raises `Unknown` (as the accessors of `Form` and `Context` do) if it can't know. Its message continues
    # the op's name: `expects 2 indices, but found 1`. Only the first failing rule of an op is shown.

    def rule(self, *ops: str) -> Decorator[rules.FormRule]:
        """A rule about the op's own types and attributes. It runs once for all ops that share the form.

        Without names it is for every op of the dialect, and runs before their other rules.
        """
        return self.add(rules.FORM_RULE, ops or [""])

    def context_rule(self, *ops: str) -> Decorator[rules.ContextRule]:
        """A rule that looks beyond the op's form.

        It runs again whenever one of these changes, and may depend on nothing else: the op; anything inside it (but
        keep that cheap, for it runs at each edit there); the forms and block arguments of the ops around it; and what
        it asked the `Context` for. So a rule about siblings or users belongs to their parent.
        """
        return self.add(rules.CONTEXT_RULE, ops)

    def annotation_rule(self, *keys: str) -> Decorator[annotating.AnnotationRule]:
        """A context rule for an attribute with one of these names, on any op or on a parameter or result of a function.

        It also runs on an op that was not read by its real syntax, whose types are then guesses.
        """
        return self.add(annotating.ANNOTATION_RULE, keys, unlisted=True)

    def checks_own_terminator(self, *ops: str) -> None:
        """They have a rule of their own for how their blocks must end."""
        self.declared += [Hook(rules.OWN_TERMINATOR_CHECK, op, True) for op in ops]

    def implied_region(self, *ops: str) -> Decorator[rules.ImpliedRegion]:
        """Gives the lines, in generic form, of a region that the custom syntax leaves out. It may raise `Unknown`."""
        return self.add(rules.IMPLIED_REGION, ops)

    def implied_attributes(self, *ops: str) -> Decorator[rules.ImpliedAttributes]:
        """Gives the attributes that MLIR works out where they are left out. It may raise `Unknown`."""
        return self.add(rules.IMPLIED_ATTRIBUTES, ops)

    def implied_holder(self, op: str, holder: str) -> None:
        """In generic form, its operands and all regions but the first belong to a `holder` in its second region."""
        self.declared.append(Hook(rules.IMPLIED_HOLDER, op, holder))

    def implied_terminator(self, *ops: str) -> Decorator[rules.ImpliedTerminator]:
        """Gives the lines of the terminator that the custom syntax adds, where that is more than a bare op."""
        return self.add(rules.IMPLIED_TERMINATOR, ops)

    def reference(self, find: Callable[[str], str | None]) -> Callable[[str], str | None]:
        """Gives the web address for an op's name. The op's hover and the messages about its rules link there."""
        self.declared.append(Hook(rules.REFERENCE, "", find))
        return find

    # An explanation is Markdown for a hover, or None; `mlird.text.markdown` escapes the user's text. It may raise
    # `Unknown`.

    def explains_op(self, *ops: str) -> Decorator[explanations.OpExplanation]:
        """Shown on the op's name and on its results, if no rule about its form fails."""
        return self.add(explanations.OP_EXPLANATION, ops)

    def explains_attribute(self, *names: str) -> Decorator[explanations.AttributeExplanation]:
        """Shown on the attribute and its aliases. On a tensor that it encodes, or a value of one, it gets that type."""
        return self.add(explanations.ATTRIBUTE_EXPLANATION, names)

    def explains_type(self, *names: str) -> Decorator[explanations.TypeExplanation]:
        """Shown on the type, on its aliases and on its values."""
        return self.add(explanations.TYPE_EXPLANATION, names)

    def explains_value(self, explain: explanations.ValueExplanation) -> explanations.ValueExplanation:
        """Asked about every value, whichever dialect's op defines it."""
        self.declared.append(Hook(explanations.VALUE_EXPLANATION, "", explain))
        return explain
