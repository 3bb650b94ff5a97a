"""Struct definitions: their members and layouts, and which of them a definition can see."""

from __future__ import annotations

from dataclasses import replace

from mlird.syntax.foreign_types import builtin_name_for
from mlird.text.limits import MAX_NESTING
from mlird.toy.findings import ToyFinding, misspelled, redefinition, warning
from mlird.toy.model import Definition, Member, Struct
from mlird.toy.tree import Damaged, Declaration, Piece, StructHeader, Token
from mlird.toy.types import UNRANKED, Type, struct_type


class Structs:
    """All structs of a file. `doubts` holds the names that damaged headers may have been meant to define."""

    def __init__(self, definitions: list[list[Piece]], doubts: frozenset[str]) -> None:
        self.all = [Struct(pieces) for pieces in definitions]
        self.by_name: dict[str, Struct] = {}
        self.doubts = doubts
        self._order = {struct: index for index, struct in enumerate(self.all)}
        for struct in self.all:
            self._declare(struct)
        for struct in self.all:
            self._read_members(struct)

    def resolve(self, name: Token, user: Definition, visible: int, findings: list[ToyFinding]) -> Struct | None:
        """The struct that `name` means to a definition below the first `visible` structs."""
        struct = self.by_name.get(name.text)
        if struct is None:
            if name.text not in self.doubts:
                message, candidates = f"unknown struct '{name.text}'", ["var", *self.by_name]
                found = misspelled(name, "toy-unknown-struct", message, candidates, len(findings))
                is_number = builtin_name_for(name.text) is not None
                if is_number or not (found.suggestion or self.by_name):
                    is_parameter = name.piece is user.pieces[0]
                    how = "by its name alone" if is_parameter else "with 'var'"
                    fix = "var" if is_number and not is_parameter else None
                    found = replace(found, message=f"{message}: a tensor is declared {how}", suggestion=fix)
                findings.append(found)
            return None
        user.names[name] = struct
        if self._order[struct] < visible:
            return struct
        if struct is user:
            findings.append(ToyFinding(name, "toy-unknown-struct", f"struct '{name.text}' cannot contain itself"))
        else:
            message = f"struct '{name.text}' must be defined before it is used"
            related = ((struct.name or struct.header, "defined here"),)
            findings.append(ToyFinding(name, "toy-unknown-struct", message, related=related))
        return None

    def _declare(self, struct: Struct) -> None:
        assert isinstance(struct.header, StructHeader)
        name = struct.name = struct.header.name
        if name:
            struct.names[name] = struct
            first = self.by_name.setdefault(name.text, struct)
            if first is not struct and first.name and not name.piece.fault:
                struct.findings.append(redefinition("struct", name, first.name))

    def _read_members(self, struct: Struct) -> None:
        types: list[Type | None] = []
        struct.is_damaged = not struct.is_closed or any(piece.is_damaged for piece in struct.pieces)
        for piece in struct.pieces:
            declaration = piece.node.declaration if isinstance(piece.node, Damaged) else piece.node
            if isinstance(declaration, Declaration):
                types.append(self._read_member(struct, declaration, len(types)))
        if struct.is_damaged:
            return
        if not types:
            struct.findings.append(
                ToyFinding(struct.pieces[-1].node, "toy-syntax", "a struct needs at least one member")
            )
        elif all(types):
            struct.layout = struct_type(tuple(member for member in types if member))
            if struct.layout.depth > MAX_NESTING:
                message = f"structs nest more than {MAX_NESTING} levels deep here"
                struct.findings.append(ToyFinding(struct.name or struct.header, "nesting-too-deep", message))
                struct.layout = None

    def _read_member(self, struct: Struct, declaration: Declaration, position: int) -> Type | None:
        name, damaged = declaration.name, declaration.piece.is_damaged
        findings = [] if damaged else struct.findings
        inner = self.resolve(declaration.struct, struct, self._order[struct], findings) if declaration.struct else None
        unsure = damaged or (declaration.struct is not None and inner is None)
        member = struct.names[name] = Member(name, inner, unsure, struct, position)
        first = struct.members.setdefault(name.text, member)
        if first is not member:
            message = f"'{name.text}' always means the first member of that name"
            findings.append(warning(name, "toy-duplicate-member", message, (first.name, "the first member")))
        if declaration.shape and declaration.shape.sizes:
            message = "a member cannot have a shape: it takes the shape of its value"
            findings.append(ToyFinding(declaration.shape, "toy-member-shape", message))
        return inner.layout if inner else None if unsure else UNRANKED
