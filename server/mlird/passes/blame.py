"""Gives each change to the pass that made it, or says why the dump can't."""

from __future__ import annotations

from collections.abc import Callable
from enum import StrEnum
from functools import cached_property
from typing import NamedTuple

from mlird.passes.conversions import is_beyond_its_flag
from mlird.passes.invocation import outer_log, prints_every_pass
from mlird.passes.kinds import ADAPTORS, FRAMES, RUNNERS, STOCK, Kind, hides_no_pass, kind_of, runs_no_other
from mlird.passes.limits import is_beyond_its_pass, is_well_known, op_names
from mlird.passes.nesting import Nesting
from mlird.passes.sections import UNCHANGED, BeforeAndAfter, Section, Verdict
from mlird.passes.texts import Texts

FEW_PASSES = 4
"""A dump with no more may be one of chosen passes."""
REACH = 8
"""How many sections away the pass that ran another is looked for."""


class Doubt(StrEnum):
    SKIPPED = "passes that the dump leaves out may have run in between"
    SHARED = "the change may be that of a pass that ran this one"
    RUNS_OTHERS = "it seems to run other passes, and the dump does not tell which"


class Leads(NamedTuple):
    """What a dump tells of a change for which it names no pass."""

    caller: Section | None = None
    """A pass that may have made it."""
    within: Section | None = None
    """A pass during which it was made."""


class Blame:
    """For the sections that have been read so far."""

    def __init__(self, texts: Texts, compare: Callable[[BeforeAndAfter], Verdict]) -> None:
        self._texts, self._sections, self._compare = texts, texts.sections, compare
        self._evidence: dict[Section, Verdict] = {}
        self._verdicts: dict[Section, Verdict] = {}
        self._doubts: dict[Section, Doubt | None] = {}
        self.nesting = Nesting(texts)

    def change(self, section: Section) -> BeforeAndAfter | None:
        """The IR on both sides of a section's pass, as near to it as the dump shows."""
        return self.nesting.changes.get(self.last_of(section), section.change)

    def last_of(self, section: Section) -> Section:
        """Of the sections of one pass, that under which its change is listed."""
        return self.nesting.partners.get(section, section) if section.is_before else section

    def is_partial(self, section: Section) -> bool:
        return section.is_partial and section not in self.nesting.partners

    def evidence(self, section: Section) -> Verdict:
        """Whether the IR differs across the pass, whoever did that."""
        if section in self.nesting.unended:
            return Verdict(None)
        if section not in self.nesting.changes:
            return section.verdict or judge(self._texts, section, self._compare)
        if section not in self._evidence:
            change = self.nesting.changes[section]
            found = self._compare(change) if change else UNCHANGED if section.is_before else Verdict(None)
            self._evidence[section] = Verdict(found.changed or None) if self.is_partial(section) else found
        return self._evidence[section]

    def verdict(self, section: Section) -> Verdict:
        """What the pass did, with those that it ran."""
        found = self._verdicts.get(section)
        if found is None:
            found, doubt = self.evidence(section), self.doubt(section)
            found = found if doubt is None else Verdict((doubt is Doubt.RUNS_OTHERS and found.changed) or None)
            self._verdicts[section] = found
        return found

    def doubt(self, section: Section) -> Doubt | None:
        if section not in self._doubts:
            self._doubts[section] = self._doubt(section)
        return self._doubts[section]

    def suspect(self, earlier: Section, later: Section) -> Section | None:
        """The pass that is printed for the step from one sight to the next."""
        if not later.is_before:
            return later
        parents = self.nesting.parents
        return self.last_of(earlier) if earlier.is_before else parents.get(later) or parents.get(earlier)

    def culprit(self, suspect: Section | None) -> Section | None:
        """The innermost pass that is certain to have made a section's change."""
        doubt = suspect and self.doubt(suspect)
        if suspect is None or doubt is None or doubt is Doubt.RUNS_OTHERS:
            return suspect
        return self.culprit(self.nesting.parents.get(suspect)) if doubt is Doubt.SHARED else None

    def doer(self, suspect: Section | None) -> Section | None:
        """The culprit, unless it is only known to have been running."""
        culprit = self.culprit(suspect)
        return None if culprit and suspect and culprit is not suspect and self.only_ran(culprit, suspect) else culprit

    def only_ran(self, outer: Section, inner: Section) -> bool:
        """Whether what the inner pass shows, and did not do, may be the work of a third."""
        return kind_of(outer.pass_key) in FRAMES or self.nesting.workers.get(inner, outer) is not outer

    def leads(self, suspect: Section | None) -> Leads:
        if suspect is None or self.doubt(suspect) is not Doubt.SHARED:
            return Leads()
        return Leads(self.nesting.workers.get(suspect), self.culprit(suspect))

    def _doubt(self, section: Section) -> Doubt | None:
        nesting = self.nesting
        if section.change is None or not section.has_banner or section in nesting.partners:
            return None
        if self.is_of_chosen_passes:
            return Doubt.SKIPPED
        if not self.evidence(section).changed:
            return Doubt.RUNS_OTHERS if section in nesting.unbounded or section in self._runners else None
        if self._spans_a_cut(section):
            return Doubt.SKIPPED
        if self._may_show_caller(section):
            return Doubt.SHARED
        if section in nesting.unbounded or section in self._runners:
            return Doubt.RUNS_OTHERS
        if self._meets_other_banner(section):
            return Doubt.SKIPPED
        return Doubt.SHARED if section.is_beyond_its_pass else None

    def _spans_a_cut(self, section: Section) -> bool:
        """Whether a section between the two sights is cut off, and so hides the work of its pass."""
        assert section.change is not None
        if not self._cut_off:
            return False
        sights = [span.section for picture in section.change for span in picture]
        between = (each for each in self._cut_off if min(sights) < each.index < max(sights))
        return any(each.target == section.target or not (each.is_function and section.is_function) for each in between)

    @cached_property
    def _cut_off(self) -> list[Section]:
        return [each for each in self._sections if each.layout and not each.layout.is_whole]

    def _meets_other_banner(self, section: Section) -> bool:
        """As with `--mlir-print-ir-before=a --mlir-print-ir-after=b`."""
        assert section.change is not None
        other = self._sections[section.change[section.is_before][0].section]
        return other.is_before != section.is_before and not {section, other} & self.nesting.parents.keys()

    def _may_show_caller(self, section: Section) -> bool:
        nesting, parent = self.nesting, self.nesting.parents.get(section)
        if section not in nesting.exposed:
            # An adaptor does nothing by itself.
            return kind_of(section.pass_key) in ADAPTORS and section not in nesting.changes
        kind = parent and kind_of(parent.pass_key)
        if kind is Kind.ITERATOR:
            return not self.evidence(section).growth
        return kind is not Kind.INLINER or nesting.changes_symbols(section)

    def leaves_out(self, key: str) -> bool:
        """Whether the dump is of chosen passes, and this is none of them."""
        return key not in self._keys and (self.is_of_chosen_passes or self._has_gaps)

    @cached_property
    def _has_gaps(self) -> bool:
        """As with `--mlir-print-ir-before=cse --mlir-print-ir-after=cse`."""
        starts = filter(self.follows_an_end, self._sections if len(self._keys) <= FEW_PASSES else ())
        return any(self._compare(link).changed for each in starts for link in each.links)

    def follows_an_end(self, section: Section) -> bool:
        """Whether no printed pass was at work between the last sight and this "Before" section."""
        if not section.is_before or section not in self.nesting.partners or section in self.nesting.parents:
            return False
        return not any(self._sections[span.section].is_before for link in section.links for span in link.old)

    @cached_property
    def _keys(self) -> set[str]:
        return {each.pass_key for each in self._sections}

    @property
    def may_leave_out_passes(self) -> bool:
        """The dump shows no sign of that, but has so few passes that they may be chosen ones."""
        is_short = len(self._unpaired) > 1 and len({each.name for each in self._sections}) <= FEW_PASSES
        return is_short and self._prints_every_pass is None and not self.is_of_chosen_passes

    @cached_property
    def _unpaired(self) -> list[Section]:
        partners = self.nesting.partners
        return [each for each in self._sections if each.has_banner and not each.failed and each not in partners]

    @cached_property
    def _prints_every_pass(self) -> bool | None:
        return prints_every_pass(outer_log(self._texts))

    @cached_property
    def is_of_chosen_passes(self) -> bool:
        """As with `--mlir-print-ir-after=cse`."""
        if self._prints_every_pass is not None:
            return not self._prints_every_pass
        sections = self._unpaired
        names = {each.name for each in sections}
        if len(names) == 1 and len({each.target for each in sections}) < len(sections):
            return True
        if len(names) <= FEW_PASSES and any(map(self._hints_at_a_gap, sections)):
            return True
        # Among many passes, one that we don't know may have done the hidden work, and then run the one that shows it.
        if len(names) > FEW_PASSES:
            if not all(hides_no_pass(each.pass_key) for each in sections):
                return False
            sections = [each for each in sections if each not in self.nesting.exposed]
        return any(map(self._is_caught, sections))

    def _hints_at_a_gap(self, section: Section) -> bool:
        """Signs that are too weak to count among many passes."""
        nesting = self.nesting
        if section.change is None or section.is_partial or kind_of(section.pass_key) in RUNNERS:
            return False
        if section in nesting.parents or section in nesting.exposed or not self.evidence(section).changed:
            return False
        other = self._sections[section.change[section.is_before][0].section]
        if kind_of(section.pass_key) in STOCK:
            # Hardly a pipeline has it twice in a row.
            return (other.name, other.target) == (section.name, section.target) and not nesting.unbounded
        old, new = (op_names(self._texts, picture) for picture in section.change)
        return is_beyond_its_flag(section.pass_key, old, new)

    @cached_property
    def _runners(self) -> set[Section]:
        """Next to a pass that shows another's work, those up to the first that seems to have done nothing."""
        found = set()
        unsettled = (each for each in self._sections if each.verdict is None or each.is_beyond_its_pass)
        for section in filter(self._is_caught, unsettled):
            index = section.index
            near = self._sections[max(index - REACH, 0) : index][::-1]
            for each in near if section.is_before else self._sections[index + 1 : index + 1 + REACH]:
                if not runs_no_other(each.pass_key):
                    found.add(each)
                    if self.evidence(each).changed is False:
                        break
        return found

    def _is_caught(self, section: Section) -> bool:
        nesting = self.nesting
        if not is_well_known(section) or section in nesting.parents or section in nesting.partners:
            return False
        return bool(self.evidence(section).changed) and section.is_beyond_its_pass


def judge(texts: Texts, section: Section, compare: Callable[[BeforeAndAfter], Verdict]) -> Verdict:
    """Compares the two sights around a section's pass. It is quickest while their text is in memory."""
    if section.verdict is None:
        found = compare(section.change) if section.change else Verdict(None)
        section.is_beyond_its_pass = bool(found.changed) and is_beyond_its_pass(texts, section, found)
        section.verdict = Verdict(found.changed or None) if section.is_partial else found
    return section.verdict
