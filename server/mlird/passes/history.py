"""Finds the last sight of each section's op, and so the IR on both sides of each pass.

A section shows a module or one op inside it, so the IR is kept as a tree of last sights.
"""

from __future__ import annotations

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence

from mlird.passes.files import kernel_of
from mlird.passes.sections import UNCHANGED, BeforeAndAfter, Missing, Picture, Section, SectionSpan
from mlird.passes.texts import Texts
from mlird.skeleton.code import with_names, without_locations
from mlird.skeleton.layout import Extent
from mlird.skeleton.statements import Heading
from mlird.skeleton.symbols import first_mention, mentions
from mlird.text.regex import regex

_Key = tuple[str, str]

_MOST_MODULES = 8
_MOST_RIVALS = 200
_SAMPLE = 1 << 16
_LEAST_LIKENESS = 0.5
_INDENT = 2
_PRIVATE = regex(r' private @|sym_visibility = "private"')


class _Op:
    """An op that a pass may run on."""

    __slots__ = (
        "first",
        "indent",
        "inner",
        "key",
        "mentions",
        "name",
        "parent",
        "passes",
        "place",
        "seen",
        "span",
        "turn",
        "waiting",
    )

    def __init__(self, heading: Heading, span: SectionSpan, parent: _Op | None = None, indent: int = 0) -> None:
        self.key, self.name, self.parent = heading.key, heading.name.removeprefix("builtin."), parent
        self.span, self.indent = span, indent
        """Its last sight."""
        self.place = SectionSpan(*span[:3], indent) if indent else span
        """Where it stands in its parent's last sight."""
        self.turn = 0
        """Its index among its parent's `inner`."""
        self.first: Picture = ()
        """Its first section of its own since then, with the ops inside it as they were first seen."""
        self.passes: set[str] = set()
        """Those that have run on it since then."""
        self.inner: list[_Op] | None = None
        """None until they are needed."""
        self.seen: dict[_Op, None] = {}
        """Those of `inner` that have been seen since, or hold one that has."""
        self.waiting: Section | None = None
        """The "Before" section whose outcome is still to come."""
        self.mentions: frozenset[str] | None = None


class History:
    def __init__(self, texts: Texts) -> None:
        self._texts = texts
        self._by_key: dict[_Key, dict[_Op, None]] = {}
        self._unopened: dict[_Op, None] = {}
        self._modules: dict[_Op, None] = {}
        """The ops at the top that hold others, oldest first."""
        self._loose: dict[_Op, None] = {}
        """The ops that have not been seen inside anything, but for `builtin.module`."""
        self._missed: dict[_Op, Section] = {}
        """The loose ops that a module has lacked since their last sight, with its section."""
        self._last: _Op | None = None

    def add(self, section: Section) -> list[Section]:
        """Gives the sections whose change is known now."""
        span, heading = section.span, section.heading
        assert span is not None and heading is not None
        sight = _Op(heading, span)
        if heading.has_signature:
            sight.inner = []
        op = self._find(section, sight)
        if op is not None:
            section.links = (BeforeAndAfter(self._picture(op), (span,)),)
            if not section.is_before:
                section.change = section.links[0]
        pairs = self._absorb(section, sight, op)
        if self._missed:
            self._take_back([*([_root(op)] if op else []), *(old for old, _ in pairs)])
        removed = self._miss(section, sight, op, pairs) if self._loose else []
        if op is None and (pairs or removed) and not section.is_before:
            # It is new to the dump, but ops inside it are not.
            patches = [(found.place, link.old) for (_, found), link in zip(pairs, section.links, strict=True)]
            section.change, section.is_partial = BeforeAndAfter(_spliced(span, patches + removed), (span,)), True
        if op is not None:
            self._answer(op, section)
            if op.seen and any(_waiting_inside(op)):
                pairs += self._counterparts(op, sight)
            pairs.append((op, sight))
        settled = self._settle(pairs) if any(old.waiting for old, _ in pairs) else []
        if op is None or not op.first:
            sight.first = _with_first_sights(sight, _firsts(pairs))
        self._last = op = self._replace(op, sight)
        op.passes.add(section.name)
        section.turns = _turns(op)
        if section.is_before:
            op.waiting = section
        elif section.banner and section.banner.flag:
            # A pass's own steps, which have no flag, come before its outcome.
            op.waiting = None
        return settled if section.is_before else [*settled, section]

    def repeat(self, section: Section, twin: Section) -> bool:
        """A quick way for a section with the text of an earlier one. False unless that is the last sight of its op."""
        assert twin.heading is not None
        rivals = self._by_key.get(twin.heading.key, ())
        if len(rivals) != 1:
            return False
        (op,), span, is_before = rivals, section.span, section.is_before
        if op.span.section != twin.index or op.inner or span is None or op in self._missed:
            return False
        if op.waiting and not (op.waiting is twin and (is_before or twin.name == section.name)):
            return False
        link = BeforeAndAfter((op.span,), (span,))
        if op.waiting:
            twin.change, twin.verdict = link if is_before else None, UNCHANGED
        if not is_before:
            section.change, section.verdict = link, UNCHANGED
        section.links, section.turns, self._last = (link,), twin.turns, op
        op.span, op.waiting = span, section if is_before else None
        op.passes.add(section.name)
        return True

    def conclude(self) -> None:
        """The dump ends here for now. What a pass did to a module may show in the ops that were printed since."""
        for op in self._modules:
            if op.waiting and op.seen:
                patches = [(each.place, each.first) for each in _first_seen(op)]
                op.waiting.change = BeforeAndAfter((op.span,), _spliced(op.span, patches))
                op.waiting.is_partial, op.waiting.verdict = True, None

    def _find(self, section: Section, sight: _Op) -> _Op | None:
        last, key = self._last, sight.key
        if last is not None and not section.has_banner:
            previous = self._texts.sections[last.span.section]
            return _root(last) if kernel_of(previous.file.name) == kernel_of(section.file.name) else None
        if last is None or last.key != key or len(self._by_key[key]) > 1 or self._may_hold_namesake(last):
            for op in list(self._unopened):
                self._open(op)
        rivals = list(self._by_key.get(key, ()))[-_MOST_RIVALS:]
        if len(rivals) > 1:
            # A key has no dialect, so `module @m` shares it with a `vm.module @m` inside.
            rivals = [op for op in rivals if op.name == sight.name] or rivals
        if key[1] and sight.inner is None:
            rivals = [op for op in rivals if not self._is_only_a_namesake(op, sight)]
        if len(rivals) == 1 and key[1]:
            return rivals[0]
        if not rivals:
            # A module may have been renamed.
            renamed = (op for op in reversed(self._modules) if op.name == sight.name)
            return next((op for op in renamed if self._overlap(op, sight) >= _LEAST_LIKENESS), None)
        if len(rivals) == 1 and self._shares_a_symbol(rivals[0], sight):
            return rivals[0]
        overlaps = [self._overlap(op, sight) for op in rivals]
        best = max(overlaps)
        if current := self._current(rivals, len(_turns(rivals[overlaps.index(best)])), sight):
            return current
        rivals = [op for op, overlap in zip(rivals, overlaps, strict=True) if overlap == best]
        is_akin = bool(best or key[1]) or not (sight.mentions and all(op.mentions for op in rivals))
        if len(rivals) == 1 and is_akin:
            return rivals[0]
        lines = self._lines(sight)

        def rank(op: _Op) -> tuple[bool, bool, float, bool, bool]:
            own, is_awaited = self._lines(op), not section.is_before and _awaits(op, section)
            if section.banner and is_awaited:
                return True, True, 1.0, True, True
            # What a pass has tidied up may be less like its old self than like a namesake that is tidy already.
            return False, is_akin and lines <= own, _likeness(own, lines), section.name not in op.passes, op is last

        found = max(rivals, key=rank)
        return found if is_akin or rank(found)[2] >= _LEAST_LIKENESS else None

    def _current(self, rivals: list[_Op], depth: int, sight: _Op) -> _Op | None:
        """The inner module whose turn it is, if the sight has all its symbols. Another may have those it gained."""
        op = self._last
        while op and len(_turns(op)) > depth:
            op = op.parent
        is_rival = op and depth > 1 and op.key[0] == "module" and op in rivals and self._mentions(op)
        return op if op and is_rival and self._mentions(op) <= self._mentions(sight) else None

    def _is_only_a_namesake(self, op: _Op, sight: _Op) -> bool:
        """As the `vm.module @module` of one executable is to that which a pass has just made in the next."""
        turns = _turns(op)
        is_elsewhere = len(turns) > 1 and self._last is not None and _turns(self._last)[:1] not in ((), turns[:1])
        return is_elsewhere and bool(self._mentions(op)) and self._overlap(op, sight) < _LEAST_LIKENESS

    def _may_hold_namesake(self, op: _Op) -> bool:
        if op.inner is not None or self._heading(op).has_signature:
            return False
        text, word = self._texts.of(op.span.section), op.key[1] or op.key[0]
        return text.find(word, text.find("\n", op.span.start), op.span.end) >= 0

    def _heading(self, op: _Op) -> Heading:
        """Of the section of its last sight."""
        heading = self._texts.sections[op.span.section].heading
        assert heading is not None
        return heading

    def _shares_a_symbol(self, op: _Op, sight: _Op) -> bool:
        """A quick yes: the first symbol that the one names is in the other."""
        first = first_mention(self._texts.of(sight.span.section), sight.span.start, sight.span.end)
        return first is not None and self._texts.of(op.span.section).find(first, op.span.start, op.span.end) >= 0

    def _overlap(self, op: _Op, other: _Op) -> float:
        """The share of symbols that both name, their own aside."""
        ours, theirs = self._mentions(op), self._mentions(other)
        common = len(ours & theirs)
        return common and common / (len(ours) + len(theirs) - common)

    def _mentions(self, op: _Op) -> frozenset[str]:
        if op.mentions is None:
            text, (_, start, end, _) = self._texts.of(op.span.section), op.span
            op.mentions = frozenset(mentions(text, start, end) - {op.key[1]})
        return op.mentions

    def _lines(self, op: _Op) -> Counter[str]:
        sample = self._texts.of(op.span.section)[op.span.start : min(op.span.start + _SAMPLE, op.span.end)]
        return Counter(map(str.strip, with_names(without_locations(sample), lambda name: "").split("\n")))

    def _open(self, op: _Op) -> list[_Op]:
        if op.inner is None:
            self._adopt(op, self._texts.inner(op.span.section))
            if op in self._unopened:
                del self._unopened[op]
                self._register(op)
        return op.inner or []

    def _adopt(self, op: _Op, extents: list[Extent]) -> None:
        op.inner = []
        for extent in extents:
            child = _Op(extent.heading, SectionSpan(op.span.section, extent.start, extent.end), op, extent.indent)
            child.turn = len(op.inner)
            self._adopt(child, extent.inner)
            op.inner.append(child)

    def _register(self, op: _Op) -> None:
        for each in _inside(op):
            self._by_key.setdefault(each.key, {})[each] = None

    def _unregister(self, op: _Op) -> None:
        for each in (op, *_inside(op)):
            rivals = self._by_key[each.key]
            del rivals[each]
            if not rivals:
                del self._by_key[each.key]
            self._unopened.pop(each, None)
        self._modules.pop(op, None)
        self._loose.pop(op, None)

    def _replace(self, op: _Op | None, sight: _Op) -> _Op:
        if op is None:
            op = sight
        else:
            self._unregister(op)
            op.key, op.name, op.span, op.indent = sight.key, sight.name, sight.span, 0
            op.inner, op.seen, op.mentions = sight.inner, {}, sight.mentions
            for child in op.inner or ():
                child.parent = op
        op.first = op.first or sight.first
        self._by_key.setdefault(op.key, {})[op] = None
        if op.inner is None:
            self._unopened[op] = None
        self._register(op)
        if op.parent is None:
            if op.key[0] == "module" or op.inner:
                self._modules[op] = None
            if op.name != "module":
                self._loose[op] = None
            if len(self._modules) > _MOST_MODULES:
                self._unregister(next(iter(self._modules)))
        child = op
        while child.parent is not None:
            child.parent.seen[child] = None
            child = child.parent
        return op

    def _absorb(self, section: Section, sight: _Op, op: _Op | None) -> list[tuple[_Op, _Op]]:
        """Ops that had only been seen alone, and now show up inside this one."""
        pairs, modules = [], self._modules_since(op)
        if (modules or len(self._loose) > (op in self._loose)) and self._open(sight):
            inside: dict[_Key, list[_Op]] = {}
            for each in _inside(sight):
                inside.setdefault(each.key, []).append(each)
            for loose in [each for each in (*self._loose, *modules) if each is not op and each.key in inside]:
                found = self._closest(loose, inside[loose.key])
                if loose not in self._loose and not loose.key[1] and self._overlap(loose, found) < _LEAST_LIKENESS:
                    continue
                section.links += (BeforeAndAfter(self._picture(loose), (found.span._replace(shift=-found.indent),)),)
                pairs.append((loose, found))
                self._unregister(loose)
        return pairs

    def _modules_since(self, op: _Op | None) -> list[_Op]:
        """Those that the op's "Before" pass may have made inside it."""
        if op is None or op.waiting is None:
            return []
        return [each for each in self._modules if each.span.section > op.span.section and each not in self._loose]

    def _miss(
        self, section: Section, sight: _Op, op: _Op | None, pairs: list[tuple[_Op, _Op]]
    ) -> list[tuple[SectionSpan, Picture]]:
        """Notes the loose ops that a module lacks. Gives those that its pass removed, each with a place in it."""
        if not section.has_banner or sight.name != "module" or (op and op.parent):
            return []
        gone = [each for each in self._loose if each not in self._missed]
        if not gone:
            return []
        # The module may be an inner one, beside which they live on. A private symbol would have a user there.
        named = {symbol for old, _ in pairs for symbol in self._mentions(old)}
        are_removed = op is None and not section.is_before and bool(pairs or not self._open(sight))
        are_removed = are_removed and all(each.key[1] in named or self._is_private(each) for each in gone)
        section.missing = tuple(Missing(self._picture(each), are_removed) for each in gone)
        self._missed.update(dict.fromkeys(gone, section))
        if not are_removed:
            return []
        text, (index, start, end, _) = self._texts.of(section.index), sight.span
        last_line, patches = max(text.rfind("\n", start, end - 1) + 1, start), []
        kept = sorted((old.span.section, new.place.start) for old, new in pairs if new.parent is sight)
        for picture, _ in section.missing:
            following = bisect_left(kept, (picture[0].section, 0))
            place = kept[following][1] if following < len(kept) else last_line
            patches.append((SectionSpan(index, place, place, _INDENT), picture))
        return patches

    def _is_private(self, op: _Op) -> bool:
        text = self._texts.of(op.span.section)
        return bool(_PRIVATE.search(text, op.span.start, text.find("\n", op.span.start) + 1 or op.span.end))

    def _take_back(self, seen: list[_Op]) -> None:
        """An op that shows up again was never in the module that lacked it, and so the others may not have been."""
        for op in seen:
            if section := self._missed.pop(op, None):
                if section.change and section.missing[0].is_removed:
                    theirs = {span.section for each in section.missing for span in each.picture}
                    old = tuple(span for span in section.change.old if span.section not in theirs)
                    section.change = section.change._replace(old=old) if section.links else None
                    section.verdict, section.is_beyond_its_pass = None, False
                others = (each.picture for each in section.missing if each.picture[0].section != op.span.section)
                section.missing = tuple(Missing(picture, False) for picture in others)

    def _counterparts(self, old: _Op, new: _Op) -> list[tuple[_Op, _Op]]:
        """Of the ops inside `old` that have been seen since it was."""
        by_key: dict[_Key, list[_Op]] = {}
        for each in self._open(new):
            by_key.setdefault(each.key, []).append(each)
        pairs = []
        for each in old.seen:
            if rivals := by_key.get(each.key):
                found = self._closest(each, rivals)
                rivals.remove(found)
                pairs += [(each, found), *self._counterparts(each, found)]
        return pairs

    def _closest(self, op: _Op, rivals: list[_Op]) -> _Op:
        if len(rivals) == 1:
            return rivals[0]
        lines = self._lines(op)
        return max(
            rivals[:_MOST_RIVALS], key=lambda each: (self._overlap(op, each), _likeness(lines, self._lines(each)))
        )

    def _answer(self, op: _Op, section: Section) -> None:
        """Where a pass has both banners, its change is listed under "After"."""
        if op.waiting and not section.is_before and _awaits(op, section):
            op.waiting.change, op.waiting.verdict, op.waiting = None, UNCHANGED, None

    def _settle(self, pairs: list[tuple[_Op, _Op]]) -> list[Section]:
        """A "Before" pass made what comes next: this sight, but with the first sights of the ops inside it."""
        settled = []
        firsts = _firsts(pairs) if len(pairs) > 1 else {}
        for old, new in pairs:
            if old.waiting is None or old.waiting.span is None:
                continue
            old.waiting.change = BeforeAndAfter((old.waiting.span,), _with_first_sights(new, firsts))
            old.waiting.is_partial, old.waiting.verdict = False, None
            settled.append(old.waiting)
        return settled

    def _picture(self, op: _Op) -> Picture:
        if not op.seen and not op.indent:
            return (op.span,)
        return _spliced(op.span, [(each.place, self._picture(each)) for each in op.seen], -op.indent)


def _spliced(span: SectionSpan, patches: Sequence[tuple[SectionSpan, Picture]], shift: int = 0) -> Picture:
    """Each patch is a place in the span, whose `shift` is its indentation, and what to show there."""
    spans, position = [], span.start
    for place, picture in sorted(patches):
        if place.start < position:
            continue  # It lies inside the patch before it.
        if position < place.start:
            spans.append(SectionSpan(span.section, position, place.start, shift))
        spans += [each._replace(shift=each.shift + place.shift + shift) for each in picture]
        position = place.end
    return (*spans, SectionSpan(span.section, position, span.end, shift))


def _firsts(pairs: list[tuple[_Op, _Op]]) -> dict[_Op, Picture]:
    return {new: old.first for old, new in pairs if old.first}


def _with_first_sights(sight: _Op, firsts: dict[_Op, Picture]) -> Picture:
    patches, pending = [], list(sight.inner or ()) if firsts else []
    while pending:
        each = pending.pop()
        if each in firsts:
            patches.append((each.place, firsts[each]))
        else:
            pending += each.inner or ()
    return _spliced(sight.span, patches, -sight.indent)


def _awaits(op: _Op, section: Section) -> bool:
    return op.waiting is not None and op.waiting.name == section.name


def _root(op: _Op) -> _Op:
    return _root(op.parent) if op.parent else op


def _turns(op: _Op) -> tuple[int, ...]:
    return (*_turns(op.parent), op.turn) if op.parent else ()


def _inside(op: _Op) -> Iterator[_Op]:
    for each in op.inner or ():
        yield each
        if each.inner:
            yield from _inside(each)


def _first_seen(op: _Op) -> Iterator[_Op]:
    for each in op.seen:
        yield from [each] if each.first else _first_seen(each)


def _waiting_inside(op: _Op) -> Iterator[bool]:
    for each in op.seen:
        yield each.waiting is not None or op.waiting is not None
        yield from _waiting_inside(each)


def _likeness(ours: Counter[str], theirs: Counter[str]) -> float:
    return 2 * (ours & theirs).total() / (ours.total() + theirs.total() or 1)
