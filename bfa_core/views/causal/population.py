"""Whom a what-if is about: the rows that overlap, all rows, or the treated."""

from dataclasses import dataclass, replace
from functools import cached_property

from bfa_core.fits.causal.fit import DagFit, Question
from bfa_core.fits.causal.overlap import Overlap
from bfa_core.views.values import equals
from bfa_core.wording import listed
from bfa_core.work.names import Names


@dataclass(frozen=True, eq=False)
class Population:
    everyone: DagFit
    asked: Question
    choice: str  # a value of the setting ANSWER_FOR

    @cached_property
    def overlap(self) -> Overlap:
        q = self.asked
        return self.everyone.overlap(q.x, q.a, q.b, q.y, q.hold)

    @cached_property
    def fit(self) -> DagFit:
        q = self.asked
        fit = self.everyone if self.choice == "all" else self.everyone.overlapping(q.x, q.a, q.b, q.y, q.hold)
        return fit.extrapolating()

    @property
    def is_trimmed(self) -> bool:
        return self.fit.n < self.everyone.n

    @property
    def kept_rows(self) -> str:
        """What to call those that a trimmed answer is for."""
        return "Rows near the threshold" if self.overlap.threshold_in else "Rows that overlap"

    @property
    def is_treated(self) -> bool:
        return self.choice == "treated" and self.overlap.groups is not None

    @property
    def question(self) -> Question:
        q = self.asked
        return replace(q, among={q.x: q.b}) if self.is_treated else q

    @property
    def count(self) -> int:
        rows = self.fit.rows_among(self.asked.x, self.question.among)
        return self.fit.n if rows is None else len(rows)

    def condition(self, names: Names) -> str:
        """What a headline has to say first. Empty for all rows, if they overlap."""
        q, lack = self.asked, self.lack_of_overlap(names)
        treated = f" with {equals(q.x, q.b, names)}" if self.is_treated else ""
        if self.is_trimmed and self.overlap.threshold_in:
            return (
                f"{lack}. This answer is for the {self.count:,} rows{treated} nearest the threshold, and "
                "assumes that nothing else jumps there."
            )
        if self.is_trimmed:
            return f"{lack}, so this answer is for the {self.count:,} rows{treated} that overlap."
        whom = f"This answer is for the {self.count:,} rows{treated}." if treated else ""
        if not self.overlap.is_poor:
            return whom
        joint = "and" if self.overlap.threshold_in else "so"
        return f"{lack}, {joint} this answer is extrapolated by the model. {whom}".strip()

    def lack_of_overlap(self, names: Names) -> str:
        q, overlap = self.asked, self.overlap
        if overlap.groups is None:
            given = listed([names(one.name) for one in overlap.confounders], most=3)
            return (
                f"Given their {given}, {percent(1 - overlap.supported.mean())} of rows could hardly have had "
                f"both values of {names(q.x)}"
            )
        if name := overlap.threshold_in:
            return f"A threshold in {names(name)} decides {names(q.x)}, so no rows overlap"
        lacking = [1 - overlap.supported[group].mean() for group in overlap.groups]
        own, other = (q.a, q.b) if lacking[0] >= lacking[1] else (q.b, q.a)
        return (
            f"{percent(max(lacking))} of rows with {equals(q.x, own, names)} resemble hardly any with "
            f"{equals(q.x, other, names)}"
        )


def percent(share: float) -> str:
    return f"{share:.1%}" if 0 < share < 0.095 or 0.995 <= share < 1 else f"{share:.0%}"
