"""From a question in plain words to the page and the model that answer it."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from scipy import stats

from bfa_core.causal import Dag
from bfa_core.errors import InputError
from bfa_core.fits.crosstab.tally import MAX_LEVELS
from bfa_core.fits.ordered_scales import usual_family
from bfa_core.models.families import FAMILIES, FOR_TWO_VALUES, USUAL
from bfa_core.models.families.ordinal import Ordinal
from bfa_core.models.families.unordered import Unordered
from bfa_core.wording import quoted
from bfa_core.work import declared
from bfa_core.work.column_uses import Use, counts_events, is_named_as_count, is_named_as_groups
from bfa_core.work.dataset import Dataset
from bfa_core.work.names import PLAIN_NAMES, Names
from bfa_core.work.outcome import two_values
from bfa_core.work.question import ASSUMED, Question
from bfa_core.work.setting import Setting

MOST_GROUPINGS = 3  # with more, most combinations of their levels would have no rows
MOST_CODES = 4  # so few different numbers are compared as groups, which assumes no straight line
TOP_RATING = 7


class Kind(NamedTuple):
    model: str
    outcome: str  # completes "because the outcome ..."


KINDS = {
    "normal": Kind("a linear model", "is a measurement"),
    "robust": Kind("a robust linear model", "may have wild values"),
    "positive": Kind("a model for positive amounts", "is an amount with a long tail of high values"),
    "binary": Kind("a yes/no (logistic) model", "has two possible values"),
    "count": Kind("a model for counts", "looks like a count"),
    "ordinal": Kind("an ordinal model", "looks like a rating"),
    "unordered": Kind("a model for choices", "is one of several labels in no order"),
}


@dataclass(frozen=True)
class Route:
    page: str
    model: str
    why: str
    settings: Mapping[Setting, Any]  # those that pose the question on that page
    outcome: str
    family: str | None  # None where the page needs none


def suitable_family(data: Dataset, name: str) -> str:
    if two_values(data, name):
        return FOR_TWO_VALUES
    if name not in data.measures:
        return usual_family(data.frame, name)
    values = data.frame[name].dropna().to_numpy(dtype=float)
    if len(values) < 10 or not np.isfinite(values).all() or not np.ptp(values):
        return USUAL
    low, high, skew = values.min(), values.max(), stats.skew(values)
    if name in data.coded and is_named_as_groups(name):
        return "unordered"
    is_count = counts_events(name, values)
    if is_count and is_named_as_count(name):
        return "count"
    is_scale = not (values % 1).any() and low >= 0 and (high <= TOP_RATING or (low <= 1 and high == 10))
    # Counts start at 0 and trail off, which few ratings do.
    if is_scale and (low > 0 or skew <= 0.5):
        return "ordinal"
    if is_count and skew > 0.5:
        return "count"
    # A tail that is still long without the highest few values is no accident.
    trimmed = np.sort(values)[: -max(1, len(values) // 50)]
    is_skewed = np.ptp(trimmed) and stats.skew(trimmed) > max(0.8, 4.5 / np.sqrt(len(values)))
    return "positive" if is_skewed and 0 <= low < 2 * values.std() else USUAL


def route(data: Dataset, question: Question, family: str | None = None, names: Names = PLAIN_NAMES) -> Route:
    """`family` is the outcome's, if the visitor has chosen one. Raises InputError if there is no answer."""
    units = _units_among(data, question)
    question = replace(question, causes=tuple(name for name in question.causes if name not in units))
    _require_answerable(data, question)
    found = _Router(data, question, family or suitable_family(data, question.outcome), names).best()
    if units:
        return replace(
            found, why=f"{found.why}. Rows with the same {names.listed(units, 'or')} are allowed for"
        )
    return found


def _units_among(data: Dataset, question: Question) -> list[str]:
    """Every model groups its rows by these. They are compared only if nothing else is asked."""
    units = [name for name in question.causes if name in data.units and name != question.changed]
    is_asked_about = len(question.causes) == 1 and question.causes[0] in data.groupings
    return [] if is_asked_about and not question.again else units


def _require_answerable(data: Dataset, question: Question) -> None:
    for name in (question.outcome, *question.causes, *question.again):
        count = data.remembered(f"values:{name}", None, data.frame[name].nunique)
        if count < 2:
            raise InputError(f"{quoted(name)} never varies, so it cannot be related to anything.")
        is_alone = name == question.outcome and name not in data.scales and not _is_table(data, question)
        if name in data.categories and count > (most := Unordered.most_levels if is_alone else MAX_LEVELS):
            raise InputError(
                f"{quoted(name)} has {count:,} different labels, and at most {most} can be compared. Choose "
                "another column, or merge its levels on the Data page."
            )


def _is_table(data: Dataset, question: Question) -> bool:
    columns = question.outcome, *question.causes
    is_plain = not (question.again or question.changed)
    return is_plain and len(columns) == 2 and all(name in data.categories for name in columns)


@dataclass(frozen=True)
class _Router:
    data: Dataset
    question: Question
    family: str
    names: Names

    @property
    def groups(self) -> list[str]:
        return [name for name in self.question.causes if self._names_groups(name)]

    @property
    def amounts(self) -> list[str]:
        return [name for name in self.question.causes if not self._names_groups(name)]

    @property
    def codes(self) -> list[str]:
        """The numbers that a page must be told to take as categories."""
        return [name for name in self.groups if name in self.data.coded and not two_values(self.data, name)]

    def _names_groups(self, name: str) -> bool:
        if name in self.data.coded:
            return is_named_as_groups(name) or self.data.frame[name].nunique() <= MOST_CODES
        return name in self.data.categories

    def best(self) -> Route:
        question = self.question
        if question.changed:
            return self.what_if(question.changed)
        if len(question.causes) == 1 and not question.again and (found := self.of_two_columns()):
            return found
        if question.again or (not self.amounts and len(self.groups) <= MOST_GROUPINGS):
            return self.comparison()
        return self.regression()

    def what_if(self, x: str) -> Route:
        y, others = self.question.outcome, [name for name in self.question.causes if name != x]
        arrows = [*((one, end) for one in others for end in (x, y)), (x, y)]
        dag = Dag(nodes=(*others, x, y), arrows=tuple(arrows), exposure=x, outcome=y)
        both, they = f"both {self.names(x)} and {self.names(y)}", self.names.listed(others)
        assumed = f"nothing affects {both}"
        if others:
            assumed = (
                f"nothing but {they} affects {both}. Leave out any column that {self.names(x)} itself affects"
            )
        settings = {declared.DAG: dag.to_text(), declared.HELD: [], ASSUMED: True}
        settings[declared.CODES["counterfactuals"]] = self.codes
        why = f"you ask what a change would do. Its diagram starts from your assumption that {assumed}"
        return Route("counterfactuals", KINDS[self.family].model, why, settings, y, self.family)

    def of_two_columns(self) -> Route | None:
        data, y, (x,) = self.data, self.question.outcome, self.question.causes
        both = self.names.listed([y, x])
        family, partner = FAMILIES[self.family], FAMILIES[suitable_family(data, x)]
        if isinstance(family, Ordinal) and isinstance(partner, Ordinal) and data.uses[x] is Use.OUTCOME:
            return self._correlation(
                "polychoric", "a model for ratings (polychoric)", f"{both} both look like ratings"
            )
        is_amount = not family.is_discrete
        # Where the design or the calendar sets x, a slope says more than a correlation.
        if is_amount and self.amounts and data.uses[x] is not Use.TIME and x not in data.coded:
            return self._correlation("auto", "the model that suits their shapes", f"{both} are both numbers")
        is_choice = isinstance(family, Unordered) or data.counts
        if is_choice and self.groups and y in data.groupings:
            settings = {**self.comparison().settings, declared.SHOW_AS.of(y): "table"}
            why = f"{both} are both categories"
            return Route("categorical", "a table of counts", why, settings, y, self.family)
        return None

    def _correlation(self, kind: str, model: str, why: str) -> Route:
        y, (x,) = self.question.outcome, self.question.causes
        settings = {declared.X: x, declared.Y: y, declared.GROUP: None, declared.RHO_MODEL: kind}
        return Route("correlation", model, why, settings, y, None)

    def comparison(self) -> Route:
        y, again = self.question.outcome, self.question.again
        settings = {
            declared.OUTCOME["categorical"]: y,
            declared.CATEGORIES: self.groups,
            declared.COVARIATES: self.amounts,
            declared.REPEATED: list(again),
            declared.PAIRED: None,
        }
        if y in self.data.groupings and self.groups:
            settings[declared.SHOW_AS.of(y)] = "model"
        if again:
            design = f"it is compared with {self.names.listed(again)} within each individual"
        elif self.groups:
            design = f"the rows fall into groups by {self.names.listed(self.groups)}"
        else:
            design = "nothing splits the rows into groups"
        return self._modelled("categorical", design, settings)

    def regression(self) -> Route:
        causes = self.question.causes
        settings = {
            declared.OUTCOME["regression"]: self.question.outcome,
            declared.PREDICTORS: list(causes),
            declared.CODES["regression"]: self.codes,
        }
        design = (
            "may depend on several things" if len(causes) > 1 else f"may change with {self.names(causes[0])}"
        )
        return self._modelled("regression", design, settings)

    def _modelled(self, page: str, design: str, settings: Mapping[Setting, Any]) -> Route:
        y, kind = self.question.outcome, KINDS[self.family]
        return Route(
            page, kind.model, f"{self.names(y)} {kind.outcome} and {design}", settings, y, self.family
        )
