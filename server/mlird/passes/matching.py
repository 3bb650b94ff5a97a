"""Pairs the ops of two versions of some IR, from the strongest evidence to the weakest."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Callable, Hashable, Iterable, Iterator
from functools import partial
from operator import attrgetter

from mlird.passes.candidates import Candidates, Likeness, Operands, Side
from mlird.passes.listing import LABEL, NONE, Listing, Row
from mlird.passes.roles import is_cast
from mlird.skeleton.shapes import same_shape

Key = Callable[[int], Hashable]

_SHAPE: Likeness = attrgetter("shape")
_NAME: Likeness = attrgetter("op")
_ROUNDS = 3
_LEAST_PROGRESS = 50
"""A round that pairs no more than one op in so many is not repeated."""
_MOST_EDITED_IN_PLACE = 2
_LARGEST_TABLE = 10_000
_MOST_TWINS = 64


class Matching:
    def __init__(self, old: Listing, new: Listing, *, by_location: bool = False) -> None:
        self.old, self.new = old, new
        self.forward = [NONE] * len(old.rows)
        self.backward = [NONE] * len(new.rows)
        self.values: dict[int, int] = {}
        """From old to new."""
        self.guesses: set[int] = set()
        """Old rows that were paired only because they stand in the same place. Good enough for a diff."""
        self._taken: set[int] = set()
        self._by_location = by_location
        self._olds: list[int] = []
        self._news: list[int] = []
        """The first rows of the ops that are being paired."""
        self._our_free: list[int] = []
        self._their_free: list[int] = []
        self._alike: dict[Likeness, Candidates] = {}
        self._places = [NONE] * len(new.rows)
        """Of each row among `_news`."""
        self._fresh: list[int] = []
        """The old ops that were paired since their arguments were last looked at."""
        for olds, news in self._scopes():
            self._olds, self._news = self._our_free, self._their_free = olds, news
            self._alike.clear()
            for place, index in enumerate(news):
                self._places[index] = place
            self._pair_ops()
            for index in news:
                self._places[index] = NONE

    def is_equal_op(self, ours: int) -> bool:
        """Whether an op and its partner differ in nothing but names, and what their regions hold."""
        our_rows, their_rows = self.old.rows, self.new.rows
        old, new = our_rows[ours], their_rows[self.forward[ours]]
        if not same_shape(old.shape, new.shape) or list(map(self.values.get, old.values)) != new.values:
            return False
        return [our_rows[each].shape for each in old.tail] == [their_rows[each].shape for each in new.tail]

    def pair(self, ours: int, theirs: int) -> None:
        self._pair_rows(ours, theirs)
        self._fresh.append(ours)
        our_tail, their_tail = self.old.rows[ours].tail, self.new.rows[theirs].tail
        if not our_tail:
            return
        if len(our_tail) != len(their_tail):
            shorter = min(len(our_tail), len(their_tail))
            our_tail, their_tail = (
                [*tail[: shorter - 1], tail[-1]] if shorter else [] for tail in (our_tail, their_tail)
            )
        for each in zip(our_tail, their_tail, strict=True):
            self._pair_rows(*each)

    def _pair_rows(self, ours: int, theirs: int) -> None:
        self.forward[ours], self.backward[theirs] = theirs, ours
        old, new = self.old.rows[ours].defined, self.new.rows[theirs].defined
        if len(old) != len(new):
            one, other = self.old.rows[ours], self.new.rows[theirs]
            count = 1 if one.op == LABEL else one.results * (one.results == other.results)
            old, new = old[:count], new[:count]
        for index in range(min(len(old), len(new))):
            self._identify(old[index], new[index])

    def _identify(self, ours: int, theirs: int) -> None:
        if ours not in self.values and theirs not in self._taken:
            self.values[ours] = theirs
            self._taken.add(theirs)

    def _scopes(self) -> Iterator[tuple[list[int], list[int]]]:
        """Pairs the symbols by name, and gives the ops in each pair. The ops of all other symbols come last."""
        old, new = self.old.rows, self.new.rows
        ours = [index for index, row in enumerate(old) if row.symbol]
        theirs = [index for index, row in enumerate(new) if row.symbol]
        self._pair_renamed(ours, theirs)
        for depth in (1, 2, 4):
            self._pair_unique(ours, theirs, _path(old, depth), _path(new, depth))
        self._pair_unique(ours, theirs, _path(old, 4), _path(new, 4), in_order=True)
        for rows, scopes, partners in ((old, ours, self.forward), (new, theirs, self.backward)):
            scopes[:] = [index for index in scopes if partners[index] == NONE and rows[index].scope == NONE]
        if len(ours) == len(theirs) == 1 and old[ours[0]].op == new[theirs[0]].op:
            self.pair(ours[0], theirs[0])
        olds = _grouped(_heads(old), lambda index: _scope(old, index, self.forward, own=False))
        news = _grouped(_heads(new), lambda index: _scope(new, index, self.backward, own=True))
        for scope in sorted(olds.keys() & news.keys(), key=lambda each: each == NONE):
            yield olds[scope], news[scope]

    def _pair_renamed(self, ours: list[int], theirs: list[int]) -> None:
        """A symbol whose body now has a new name, and no longer its old one. A wrapper may have taken that."""
        old, new = self.old.rows, self.new.rows
        names = {old[index].symbol for index in ours}
        if fresh := [index for index in theirs if new[index].symbol not in names]:
            kept = {(new[index].symbol, _body(new, index)) for index in theirs}
            left = [index for index in ours if (old[index].symbol, _body(old, index)) not in kept]
            self._pair_unique(left, fresh, partial(_body, old), partial(_body, new))

    def _pair_ops(self) -> None:
        if self._pair_in_place():
            return
        if self._by_location:
            for likeness in (_NAME, _SHAPE):
                self._pair_unique(self._olds, self._news, _located(self.old, likeness), _located(self.new, likeness))
        for likeness in (_SHAPE, _name_and_type, _NAME):
            for _ in range(_ROUNDS):
                if not self._round(likeness):
                    break
        self._pair_replaced()
        self._pair_neighbours(_NAME, guess=True)
        self._identify_arguments()

    def _round(self, likeness: Likeness) -> bool:
        """Whether another may find more."""
        left = len(self._free_olds())
        if not left or not self._free_news():
            return False
        self._pair_by_operands(_SHAPE)
        self._pair_by_users(_SHAPE)
        if likeness is not _SHAPE:
            self._pair_by_operands(likeness)
            self._pair_by_users(likeness)
        self._identify_arguments()
        self._pair_by_operands(_SHAPE, settle_twins=True)
        self._pair_by_some_operands(likeness)
        self._pair_by_users(likeness)
        self._pair_neighbours(likeness)
        self._identify_arguments()
        return left - len(self._free_olds()) > left // _LEAST_PROGRESS

    def _free_olds(self) -> list[int]:
        self.old.pause()
        self._our_free = [index for index in self._our_free if self.forward[index] == NONE]
        return self._our_free

    def _free_news(self) -> list[int]:
        self._their_free = [index for index in self._their_free if self.backward[index] == NONE]
        return self._their_free

    def _free_alike(self, likeness: Likeness) -> Candidates:
        self.old.pause()
        found = self._alike.get(likeness)
        if found is None:
            ours = Side(self.old.rows, self.forward, self._our_free)
            found = self._alike[likeness] = Candidates(
                likeness, ours, Side(self.new.rows, self.backward, self._their_free)
            )
        found.narrow()
        return found

    def _pair_in_place(self) -> bool:
        """Most functions are as they were, or nearly."""
        olds, news, old, new = self._free_olds(), self._free_news(), self.old, self.new
        if len(olds) != len(news):
            return False
        pairs = list(zip(olds, news, strict=True))
        if any(old.rows[ours].shape != new.rows[theirs].shape for ours, theirs in pairs):
            return False
        if self._by_location and any(old.location(ours) != new.location(theirs) for ours, theirs in pairs):
            return False
        values: dict[int, int] = {}
        for ours, theirs in pairs:
            values.update(zip(old.rows[ours].defined, new.rows[theirs].defined, strict=False))
        edited = sum(
            any(values.get(one, self.values.get(one, other)) != other for one, other in uses)
            for uses in (zip(old.rows[ours].uses, new.rows[theirs].uses, strict=False) for ours, theirs in pairs)
        )
        if edited > _MOST_EDITED_IN_PLACE or (edited and self._by_location):
            return False
        for each in pairs:
            self.pair(*each)
        self._identify_arguments()
        return True

    def _pair_unique(
        self, olds: list[int], news: list[int], our_key: Key, their_key: Key, *, in_order: bool = False
    ) -> None:
        """Those with a key that no other has. With `in_order`, also those whose key is as common on both sides."""
        theirs = _grouped((index for index in news if self.backward[index] == NONE), their_key)
        for key, ours in _grouped((index for index in olds if self.forward[index] == NONE), our_key).items():
            if key is not None and len(ours) == len(theirs.get(key, ())) and (in_order or len(ours) == 1):
                for each in zip(ours, theirs[key], strict=True):
                    self.pair(*each)

    def _pair_by_operands(self, likeness: Likeness, *, settle_twins: bool = False) -> None:
        """Goes down the text, so that each pair makes the operands of the next known."""
        rows, values, alike, seen = self.old.rows, self.values, self._free_alike(likeness), set[Operands]()
        for place, index in enumerate(alike.olds.free):
            uses, kind = rows[index].uses, alike.olds.kinds[place]
            if self.forward[index] != NONE or not (uses or likeness is _SHAPE):
                continue
            known = [kind]
            for each in uses:
                known.append(values.get(each, NONE))
            if NONE in known or (key := tuple(known)) in seen or not (theirs := alike.news.taking(key)):
                continue
            seen.add(key)
            ours = alike.olds.taking((kind, *uses))
            if len(ours) == len(theirs) == 1:
                self.pair(index, theirs[0])
            elif settle_twins:
                self._pair_twins(ours, theirs)

    def _pair_twins(self, ours: list[int], theirs: list[int]) -> None:
        """Ops that are the same in all but their place. Where some are merged, it is the first that stays."""
        old, new = self.old, self.new
        self._pair_unique(
            ours,
            theirs,
            lambda index: self.forward[parent] if (parent := old.rows[index].parent) != NONE else None,
            lambda index: new.rows[index].parent,
            in_order=True,
        )
        ours = [index for index in ours if self.forward[index] == NONE]
        theirs = [index for index in theirs if self.backward[index] == NONE]
        if len(ours) > len(theirs):
            used = [index for index in ours if any(old.users[value] for value in old.rows[index].defined)]
            ours = used if len(used) >= len(theirs) else ours
        is_merged = len(theirs) == 1 and bool(ours) and old.rows[ours[0]].results > 0
        if len(ours) == len(theirs) or (is_merged and self._stays_put(ours[0], theirs[0])):
            for each in zip(ours, theirs, strict=False):
                self.pair(*each)

    def _stays_put(self, ours: int, theirs: int) -> bool:
        """False if what is known of the op's users speaks against the pair."""
        successors = self._successors(ours)
        return not successors or theirs in successors

    def _pair_by_some_operands(self, likeness: Likeness) -> None:
        """The others may be arguments that are new, as after a loop has become branches."""
        old, new = self.old, self.new

        def key(like: Hashable, known: list[int | None]) -> Hashable:
            return (like, *known) if any(each is not None for each in known) else None

        alike = self._free_alike(likeness)
        self._pair_unique(
            alike.olds.free,
            alike.news.free,
            lambda index: key(likeness(old.rows[index]), list(map(self.values.get, old.rows[index].uses))),
            lambda index: key(
                likeness(new.rows[index]), [v if v in self._taken else None for v in new.rows[index].uses]
            ),
        )

    def _pair_by_users(self, likeness: Likeness) -> None:
        """Goes up the text, so that each pair makes the users of the next known."""
        old, new = self.old, self.new
        for index in reversed(self._free_alike(likeness).olds.free):
            if self.forward[index] != NONE or len(found := self._successors(index)) != 1:
                continue
            theirs = found.pop()
            like = likeness(new.rows[theirs])
            if self.backward[theirs] == NONE and likeness(old.rows[index]) == like:
                rivals = (each for each in self._predecessors(theirs) if self.forward[each] == NONE)
                first = min((each for each in rivals if likeness(old.rows[each]) == like), default=index)
                if first == index:
                    self.pair(index, theirs)

    def _successors(self, ours: int) -> set[int]:
        return _stand_ins(self.old, self.new, self.forward, ours)

    def _predecessors(self, theirs: int) -> set[int]:
        return _stand_ins(self.new, self.old, self.backward, theirs)

    def successor(self, ours: int) -> int:
        """The op whose result all the users of an old op take now, if there is one."""
        found = self._successors(ours)
        users = [user for value in self.old.rows[ours].defined for user in self.old.users[value]]
        is_clear = len(found) == 1 and self.guesses.isdisjoint(users) and not any(map(self._ends_in_cast, users))
        return found.pop() if is_clear else NONE

    def _ends_in_cast(self, ours: int) -> bool:
        """Then its partner takes what the op was lowered to, and not what the op took."""
        theirs = self.forward[ours]
        return theirs != NONE and is_cast(self.new.rows[theirs].op) and not is_cast(self.old.rows[ours].op)

    def _pair_replaced(self) -> None:
        """An op that a new one of another name has replaced for all its users."""
        old, new = self.old, self.new
        for index in reversed(self._free_olds()):
            theirs = self.successor(index)
            if theirs == NONE or self.backward[theirs] != NONE or self._predecessors(theirs) != {index}:
                continue
            are_ops = LABEL not in (old.rows[index].op, new.rows[theirs].op)
            if are_ops and new.rows[theirs].results and old.rows[index].results:
                self.pair(index, theirs)
        if self._by_location:
            self._pair_unique(
                self._olds, self._news, _outcomes(old, self._free_olds()), _outcomes(new, self._free_news())
            )
        self._pair_by_operands(lambda row: row.op.rpartition(".")[2])
        self._pair_by_operands(lambda row: is_cast(row.op) if row.results else row)
        self._pair_sole_users()

    def _pair_sole_users(self) -> None:
        """Ops that alone use a value, and make the same type of it, as where a lowering adds operands."""
        old, new = self.old, self.new
        for index in self._free_olds():
            heirs = {
                users[0]
                for value in old.rows[index].uses
                if len(old.users[value]) == 1
                and value in self.values
                and len(users := new.users[self.values[value]]) == 1
            }
            if len(heirs) == 1 and self.backward[theirs := heirs.pop()] == NONE:
                one, other = old.rows[index], new.rows[theirs]
                is_alike = one.results == other.results > 0 and one.type == other.type
                if is_alike and len(old.rows[index].uses) <= len(new.rows[theirs].uses):
                    self.pair(index, theirs)

    def _identify_arguments(self) -> None:
        """Those that paired ops use in the same place."""
        old, new = self.old, self.new
        fresh, self._fresh = sorted(self._fresh), []
        for index in fresh:
            ours, theirs = old.rows[index].uses, new.rows[self.forward[index]].uses
            for place in range(len(ours) if len(ours) == len(theirs) else 0):
                one, other = ours[place], theirs[place]
                if one not in self.values and _is_argument(old, one) and _is_argument(new, other):
                    self._identify(one, other)

    def _pair_neighbours(self, likeness: Likeness, *, guess: bool = False) -> None:
        """Ops that stand between the same two pairs."""
        old, new = self.old.rows, self.new.rows
        alike = self._free_alike(likeness)
        if not alike.olds.free:
            return
        our_free, their_free = set(alike.olds.free), set(alike.news.free)
        places = [NONE if (each := self.forward[index]) == NONE else self._places[each] for index in self._olds]
        our_end = their_end = -1
        for anchor in [*rising(places), len(places)]:
            our_start, their_start = our_end, their_end
            our_end, their_end = anchor, places[anchor] if anchor < len(places) else len(self._news)
            if our_end - our_start == 1 or their_end - their_start == 1:
                continue
            ours = [index for index in self._olds[our_start + 1 : our_end] if index in our_free]
            theirs = [index for index in self._news[their_start + 1 : their_end] if index in their_free] if ours else []
            if not theirs:
                continue
            if guess:
                self._guess(ours, theirs)
            else:
                self._pair_unique(
                    ours, theirs, lambda index: likeness(old[index]), lambda index: likeness(new[index]), in_order=True
                )

    def _guess(self, ours: list[int], theirs: list[int]) -> None:
        """The likeliest order-keeping pairs of ops with one name."""
        if len(ours) * len(theirs) > _LARGEST_TABLE:
            half, their_half = len(ours) // 2, len(theirs) // 2
            self._guess(ours[:half], theirs[:their_half])
            self._guess(ours[half:], theirs[their_half:])
            return
        self.old.pause()
        best = [[0] * (len(theirs) + 1) for _ in range(len(ours) + 1)]
        for i in reversed(range(len(ours))):
            for j in reversed(range(len(theirs))):
                score = self._score(ours[i], theirs[j])
                best[i][j] = max(best[i + 1][j], best[i][j + 1], score and score + best[i + 1][j + 1])
        i = j = 0
        while best[i][j]:
            if (score := self._score(ours[i], theirs[j])) and best[i][j] == score + best[i + 1][j + 1]:
                self.pair(ours[i], theirs[j])
                self.guesses.add(ours[i])
                i, j = i + 1, j + 1
            elif best[i][j] == best[i + 1][j]:
                i += 1
            else:
                j += 1

    def _score(self, ours: int, theirs: int) -> int:
        old, new = self.old.rows[ours], self.new.rows[theirs]
        if old.op != new.op:
            return 0
        uses = zip(self.old.rows[ours].uses, self.new.rows[theirs].uses, strict=False)
        return 1 + 2 * (old.shape == new.shape) + sum(self.values.get(one) == other for one, other in uses)


def _name_and_type(row: Row) -> Hashable:
    return row.op, row.type


def rising(values: list[int]) -> list[int]:
    """The places of the most values that rise from each to the next. None of them is `NONE`."""
    ends: list[int] = []
    lasts: list[int] = []
    before = [NONE] * len(values)
    for index, value in enumerate(values):
        if value == NONE:
            continue
        length = len(ends) if not ends or value > ends[-1] else bisect_left(ends, value)
        before[index] = lasts[length - 1] if length else NONE
        if length == len(ends):
            ends.append(value)
            lasts.append(index)
        else:
            ends[length], lasts[length] = value, index
    chain, index = [], lasts[-1] if lasts else NONE
    while index != NONE:
        chain.append(index)
        index = before[index]
    return chain[::-1]


def _stand_ins(here: Listing, there: Listing, partners: list[int], index: int) -> set[int]:
    """The rows on the other side that define what the partners of this row's users use in its place."""
    found = set()
    row = here.rows[index]
    for number in range(1 if row.op == LABEL else row.results):
        value = row.values[number]
        users = here.users[value]
        for count in range(min(len(users), _MOST_TWINS)):
            partner = partners[users[count]]
            if partner != NONE:
                ours, theirs = here.rows[users[count]].uses, there.rows[partner].uses
                for place in range(len(ours) if len(ours) == len(theirs) else 0):
                    if ours[place] == value:
                        found.add(there.definers[theirs[place]])
    return found


def _outcomes(listing: Listing, rows: list[int]) -> Key:
    """Of the ops with one location, those whose results go to ops with another have that location as their key."""
    locations = {index: listing.location(index) for index in rows}

    def key(index: int) -> Hashable:
        row, location = listing.rows[index], locations.get(index)
        if not location or row.op == LABEL or locations.get(row.parent) == location:
            return None
        users = [user for value in row.values[: row.results] for user in listing.users[value]]
        return location if not users or any(locations.get(user) != location for user in users) else None

    return key


def _located(listing: Listing, likeness: Likeness) -> Key:
    return lambda index: (likeness(listing.rows[index]), at) if (at := listing.location(index)) else None


def _is_argument(listing: Listing, value: int) -> bool:
    row = listing.rows[listing.definers[value]]
    return value not in row.values[: 1 if row.op == LABEL else row.results]


def _body(rows: list[Row], index: int) -> Hashable:
    """None for one that is too short to tell it by."""
    inside = rows[index + 1 : (rows[index].tail or [index])[-1]]
    return tuple(map(_SHAPE, inside)) if len(inside) > 1 else None


def _path(rows: list[Row], depth: int) -> Key:
    def key(index: int) -> Hashable:
        symbols: list[str] = []
        while index != NONE and len(symbols) < depth:
            symbols.append(rows[index].symbol)
            index = rows[index].scope
        return tuple(symbols)

    return key


def _scope(rows: list[Row], index: int, partners: list[int], *, own: bool) -> int:
    """The new row of the nearest symbol around a row that both sides have."""
    scope = rows[index].scope
    while scope != NONE and partners[scope] == NONE:
        scope = rows[scope].scope
    return scope if own or scope == NONE else partners[scope]


def _heads(rows: list[Row]) -> Iterator[int]:
    return (index for index, row in enumerate(rows) if row.head == index)


def _grouped(indices: Iterable[int], key: Key) -> dict[Hashable, list[int]]:
    groups: dict[Hashable, list[int]] = {}
    for index in indices:
        groups.setdefault(key(index), []).append(index)
    return groups
