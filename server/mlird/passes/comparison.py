"""Which rows of two listings are the same, which differ, and of which that can't be told."""

from __future__ import annotations

from mlird.passes.listing import NONE, Listing, Row
from mlird.passes.matching import Matching, rising
from mlird.skeleton.shapes import same_shape


def are_same(old: Listing, new: Listing) -> bool:
    """Values are numbered as they appear, so the numbers agree just when only their names differ."""
    if len(old.rows) != len(new.rows):
        return False
    identities = _Identities(old, new)
    for ours, theirs in zip(old.rows, new.rows, strict=True):
        if ours.values != theirs.values or not same_shape(ours.shape, theirs.shape):
            return False
        if ours.identities and not identities.agree(ours, theirs):
            return False
    return True


class Comparison:
    def __init__(self, old: Listing, new: Listing) -> None:
        self.old, self.new = old, new
        self.matching = None if are_same(old, new) else Matching(old, new)
        self.equal: set[int] = set()
        """The first rows of the old ops that mean what their partners mean, whatever their regions hold."""
        self.uncompared: list[str] = []
        """The name of each op that one side has in generic form, and the other in a syntax that we can't read."""
        self._unread: set[int] = set()
        if self.matching is not None:
            self._compare(self.matching)

    @property
    def differs(self) -> bool | None:
        """None if nothing differs but what could not be compared."""
        if self.matching is None:
            return False
        old, new, forward = self.old.rows, self.new.rows, self.matching.forward
        partners = [theirs if old[ours].head in self.equal else NONE for ours, theirs in enumerate(forward)]
        if not self._unread and NONE in partners:
            return True
        kept = rising(partners)
        for is_new, rows, same in ((False, old, set(kept)), (True, new, {partners[each] for each in kept})):
            if any(index not in same and not self.is_in_doubt(is_new, index) for index in range(len(rows))):
                return True
        return None if self.uncompared else False

    def is_in_doubt(self, is_new: bool, index: int) -> bool:
        """Whether a row with no partner may be one that a syntax which we can't read leaves out."""
        if not self._unread or self.matching is None:
            return False
        rows = (self.new if is_new else self.old).rows
        row = rows[index]
        if row.head == index:
            is_last = index + 1 < len(rows) and rows[index + 1].head == row.parent
            if not (row.is_generic and is_last and not row.values):
                return False
        holder = row.parent if row.head == index else row.head
        return holder != NONE and (self.matching.backward[holder] if is_new else holder) in self._unread

    def _compare(self, matching: Matching) -> None:
        old, new, identities = self.old.rows, self.new.rows, _Identities(self.old, self.new)
        for index, partner in enumerate(matching.forward):
            ours = old[index]
            if partner == NONE or ours.head != index:
                continue
            theirs = new[partner]
            # What one op implies is not what another op has written out.
            if ours.is_implied != theirs.is_implied and ours.parent != NONE and ours.parent not in self.equal:
                continue
            if matching.is_equal_op(index):
                if not ours.identities or identities.agree(ours, theirs):
                    self.equal.add(index)
            elif may_be_same(matching, index, partner):
                self.equal.add(index)
                self._unread.add(index)
                self.uncompared.append(max(ours.op, theirs.op, key=len))


def may_be_same(matching: Matching, index: int, partner: int) -> bool:
    ours, theirs = matching.old.rows[index], matching.new.rows[partner]
    if ours.is_generic == theirs.is_generic or not (theirs if ours.is_generic else ours).is_text:
        return False
    if not has_same_name(ours, theirs) or ours.results != theirs.results:
        return False
    return {matching.values.get(each) for each in matching.old.rows[index].uses} == set(matching.new.rows[partner].uses)


def has_same_name(ours: Row, theirs: Row) -> bool:
    """In the region of an unknown op, a name may lack its dialect."""
    return ours.op == theirs.op or ours.op.endswith(f".{theirs.op}") or theirs.op.endswith(f".{ours.op}")


class _Identities:
    """Pairs the numbers of `distinct[...]` as they come."""

    def __init__(self, old: Listing, new: Listing) -> None:
        self._can_tell = not (old.is_spliced or new.is_spliced)
        self._forward: dict[tuple[object, str], str] = {}
        self._backward: dict[tuple[object, str], str] = {}

    def agree(self, ours: Row, theirs: Row) -> bool:
        for one, other in zip(ours.identities, theirs.identities, strict=False) if self._can_tell else ():
            if (
                self._forward.get((ours.origin, one), other) != other
                or self._backward.get((theirs.origin, other), one) != one
            ):
                return False
            self._forward[ours.origin, one], self._backward[theirs.origin, other] = other, one
        return True
