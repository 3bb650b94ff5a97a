"""Resolves the names in one function, and lowers its body to operations. Callees are left to calls.py."""

from __future__ import annotations

from collections.abc import Callable

from mlird.text.diagnostics import Severity
from mlird.text.spelling import nearest
from mlird.toy import tree
from mlird.toy.findings import ToyFinding, earlier_chapter, misspelled, redefinition, warning
from mlird.toy.literals import declared_type, literal_type
from mlird.toy.model import BUILTINS, Function, Kind, Op, Slot, Struct, Variable
from mlird.toy.structs import Structs
from mlird.toy.tree import Node, Piece, Token, is_name, ungrouped
from mlird.toy.types import UNRANKED, Type


def lower_function(pieces: list[Piece], structs: Structs, structs_above: int, tick: Callable[[], None]) -> Function:
    lowering = _Lowering(Function(pieces, structs_above=structs_above), structs)
    lowering.header()
    for piece in pieces[1:]:
        lowering.statement(piece)
        tick()
    return lowering.finish()


class _Lowering:
    def __init__(self, function: Function, structs: Structs) -> None:
        self.function = function
        self.structs = structs
        self.scope: dict[str, Variable] = {}
        self.doubts: set[str] = set()
        self.undeclared: list[tuple[Token, int]] = []
        """Each unknown variable, and how many variables were declared before it."""
        self.unreachable: list[Node] = []
        self.checked = True
        """False in damaged text, and after a `return`, where toyc reports only what its parser sees."""

    @property
    def findings(self) -> list[ToyFinding]:
        return self.function.findings if self.checked else []

    def header(self) -> None:
        function, header = self.function, self.function.header
        assert isinstance(header, tree.FunctionHeader)
        self.checked = not header.piece.is_damaged
        self.doubts |= header.piece.doubts
        name = function.name = header.name
        if name:
            function.names[name] = function
            if name.text in BUILTINS:
                message = f"this function can never be called: '{name.text}(...)' always means the builtin"
                self.findings.append(warning(name, "toy-builtin-name", message))
        for position, parameter in enumerate(header.parameters):
            struct = self._struct(parameter)
            declared: Type | None = struct.layout if struct else None if parameter.struct else UNRANKED
            value = Op(Kind.PARAMETER, parameter, (), declared if self.checked else None, position)
            function.ops.append(value)
            function.parameters.append(self._declare(parameter, struct, value))

    def statement(self, piece: Piece) -> None:
        function, node = self.function, piece.node
        if isinstance(node, Token):
            return
        if function.exit:
            self.unreachable.append(node)
        self.checked = not function.exit and not piece.is_damaged
        if isinstance(node, tree.Declaration):
            self._declaration(node)
        elif isinstance(node, tree.Evaluation):
            self._evaluation(node)
        elif isinstance(node, tree.Return):
            value = self._value(node.value) if node.value else None
            if not function.exit:
                function.exit, function.result = node, value
        elif isinstance(node, tree.Damaged):
            for mention in node.mentions:
                self._value(mention)
            if node.declaration:
                self._declare(node.declaration, self._struct(node.declaration), Op(Kind.UNKNOWN, node))
            self.doubts |= piece.doubts

    def finish(self) -> Function:
        function, findings = self.function, self.function.findings
        self._report_undeclared()
        whole = function.is_closed and not any(piece.fault for piece in function.pieces)
        function.may_return_value = function.result is not None or not whole or self._return_is_mistyped()
        if self.unreachable:
            first, last = self.unreachable[0], self.unreachable[-1]
            message = "this never runs, because it follows a 'return'"
            findings.append(ToyFinding(first, "toy-unreachable", message, Severity.WARNING, faded_through=last))
        if function.name and function.title == "main" and (function.parameters or function.result):
            message = "toyc can only run a 'main' that has no parameters and returns nothing"
            findings.append(warning(function.name, "toy-main-signature", message))
        for name in function.names:
            if name.text == "struct":
                findings.append(earlier_chapter(name, "'struct' as a name"))
        return function

    def _return_is_mistyped(self) -> bool:
        """`returnx;` and `retrun(x);` parse, and their one error is an unknown name."""
        names = [*(name for name, _ in self.undeclared), *(call.callee for call, _ in self.function.calls[-1:])]
        return any(name.text.startswith("return") or nearest(name.text, ["return"]) for name in names)

    def _report_undeclared(self) -> None:
        variables, findings = self.function.variables, self.function.findings
        for name, visible in self.undeclared:
            if later := self.scope.get(name.text):
                message = f"variable '{name.text}' is used before the end of its declaration"
                related = ((later.name, "declared here"),)
                findings.append(ToyFinding(name, "toy-unknown-variable", message, related=related))
                self.function.names[name] = later
            else:
                message = f"unknown variable '{name.text}'"
                candidates = (variables[index].name.text for index in range(visible))
                findings.append(misspelled(name, "toy-unknown-variable", message, candidates, len(findings)))

    def _struct(self, declaration: tree.Declaration) -> Struct | None:
        name, function = declaration.struct, self.function
        return self.structs.resolve(name, function, function.structs_above, self.findings) if name else None

    def _declare(self, declaration: tree.Declaration, struct: Struct | None, value: Op) -> Variable:
        name = declaration.name
        unsure = name.piece.is_damaged or (declaration.struct is not None and struct is None)
        is_parameter = value.kind is Kind.PARAMETER and value.node is declaration
        variable = Variable(name, struct, unsure, value, name.piece.node, is_parameter)
        first = self.scope.get(name.text)
        if first and not first.name.piece.is_damaged:
            self.findings.append(redefinition("variable", name, first.name))
        self.scope[name.text] = self.function.names[name] = variable
        self.function.variables.append(variable)
        return variable

    def _declaration(self, node: tree.Declaration) -> None:
        assert node.initializer is not None
        value = self._value(node.initializer)
        struct = self._struct(node)
        if node.struct:
            value = self._op(Kind.EXPECT_STRUCT, node, value, type=struct.layout if struct else None)
        elif node.shape and node.shape.sizes:
            value = self._op(Kind.RESHAPE, node, value, type=declared_type(node.shape, self.findings))
        self._declare(node, struct, value)

    def _evaluation(self, node: tree.Evaluation) -> None:
        value = ungrouped(node.value)
        if isinstance(value, tree.Call) and value.callee.text == "print":
            self._builtin(Kind.PRINT, value)
            return
        self._value(node.value)
        first, reads_member = node.value, False
        while isinstance(first, tree.Binary):
            reads_member |= first.operator.text == "."
            first = first.left
        if is_name(first) or (isinstance(first, tree.Call) and first is not node.value):
            what = "a statement that starts with a name and is neither a call nor a declaration"
            # No chapter has both structs and such statements.
            fault = ToyFinding(node.value, "toy-syntax", f"Toy does not allow {what}")
            self.function.findings.append(fault if reads_member else earlier_chapter(node.value, what))

    def _op(self, kind: Kind, node: Node, *operands: Op, type: Type | None = None, position: int = 0) -> Op:
        op = self.function.values[node] = Op(kind, node, operands, type, position)
        if self.checked:
            self.function.ops.append(op)
        return op

    def _value(self, node: Node) -> Op:
        # A chain of operators leans left, and may be far longer than the nesting limit.
        chain: list[tree.Binary] = []
        while isinstance(node, tree.Binary):
            chain.append(node)
            node = node.left
        value = self.function.values[node] = self._atom(node)
        for link in reversed(chain):
            value = self._access(link, value) if link.operator.text == "." else self._arithmetic(link, value)
        return value

    def _atom(self, node: Node) -> Op:
        if isinstance(node, tree.Group):
            return self._value(node.inner)
        if isinstance(node, tree.Call):
            return self._call(node)
        if not isinstance(node, Token) or node.type == "NUMBER":
            return self._op(Kind.CONSTANT, node, type=literal_type(node, self.function.findings))
        if variable := self.scope.get(node.text):
            self.function.names[node] = variable
            return variable.value
        if self.checked and node.text not in self.doubts:
            self.undeclared.append((node, len(self.function.variables)))
        return Op(Kind.UNKNOWN, node)

    def _arithmetic(self, node: tree.Binary, left: Op) -> Op:
        right = self._value(node.right)
        if node.operator.text == "-":
            return self._fault(node.operator, "toy-subtraction", "Toy has no subtraction, only '+' and '*'")
        return self._op(Kind.ADD if node.operator.text == "+" else Kind.MUL, node, left, right)

    def _access(self, node: tree.Binary, left: Op) -> Op:
        name, holder = ungrouped(node.right), self._holder(node.left)
        if not isinstance(name, Token) or name.type != "NAME":
            for part in name.arguments if isinstance(name, tree.Call) else [name]:
                self._value(part)
            return self._fault(node.operator, "toy-member-access", "expected the name of a member after '.'")
        if holder is None or holder.struct is None:
            if holder.unsure if holder else left.kind is Kind.UNKNOWN:
                return Op(Kind.UNKNOWN, node)
            subject = f"'{holder.name.text}'" if holder else "the left side"
            message = f"{subject} is not declared with a struct name, so it has no member '{name.text}'"
            return self._fault(name, "toy-member-access", message)
        struct = holder.struct
        if member := struct.members.get(name.text):
            self.function.names[name] = member
            return self._op(Kind.ACCESS, node, left, position=member.position)
        if not struct.is_damaged:
            message = f"struct '{struct.title}' has no member '{name.text}'"
            self.findings.append(misspelled(name, "toy-unknown-member", message, struct.members, len(self.findings)))
        return Op(Kind.UNKNOWN, node)

    def _holder(self, node: Node) -> Slot | None:
        node = ungrouped(node)
        if isinstance(node, tree.Binary) and node.operator.text == ".":
            node = ungrouped(node.right)
        symbol = self.function.names.get(node) if isinstance(node, Token) else None
        return symbol if isinstance(symbol, Slot) else None

    def _call(self, node: tree.Call) -> Op:
        if node.callee.text == "transpose":
            return self._builtin(Kind.TRANSPOSE, node)
        arguments = [self._value(argument) for argument in node.arguments]
        if node.callee.text == "print":
            return self._fault(node.callee, "toy-no-value", "'print' gives no value, so it must be a whole statement")
        op = self._op(Kind.CALL, node, *arguments)
        self.function.calls.append((node, op if self.checked else None))
        return op

    def _builtin(self, kind: Kind, node: tree.Call) -> Op:
        arguments = [self._value(argument) for argument in node.arguments]
        if len(arguments) == 1:
            return self._op(kind, node, arguments[0])
        message = f"'{node.callee.text}' takes 1 argument, but is given {len(arguments)}"
        # toyc's parser counts the arguments of print, so that holds after a `return` too.
        findings = self.function.findings if kind is Kind.PRINT else self.findings
        findings.append(ToyFinding(node.callee, "toy-argument-count", message))
        return Op(Kind.UNKNOWN, node)

    def _fault(self, node: Node, code: str, message: str) -> Op:
        self.findings.append(ToyFinding(node, code, message))
        return Op(Kind.UNKNOWN, node)
