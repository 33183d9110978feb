"""A pair of columns, and their correlation overall or by group."""

from collections.abc import Hashable, Sequence
from contextlib import nullcontext, suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import pandas as pd

from bfa_core.errors import InputError
from bfa_core.fits.correlation.fit import CorrelationFit, correlate
from bfa_core.fits.correlation.groups import GroupedCorrelation, correlate_groups
from bfa_core.fits.correlation.influence import BothModels, both_models
from bfa_core.inference.posterior import Progress
from bfa_core.models.correlation.model import RhoPrior
from bfa_core.views.correlation.figures import rho_figure, scatter_figure
from bfa_core.views.correlation.methods import (
    modelled_how,
    other_priors,
    scales_sentence,
    strays_sentence,
    worth_sentence,
)
from bfa_core.views.correlation.sentences import (
    classical_note,
    correlation_sentence,
    difference_sentence,
    excluded_sentence,
    prior_name,
    units_sentence,
)
from bfa_core.views.parts import Columns, Figure, Part, Parts, Slot, words
from bfa_core.views.view import Allowed, Analysis, Context
from bfa_core.wording import mention, phrase, without_possible_units
from bfa_core.work.declared import EXCLUDED
from bfa_core.work.setting import Setting

FLAT = RhoPrior(1.0, 1.0)
_FIGURE_HELP = (
    "The shaded areas show where the model expects 50% and 95% of new observations. In the margins, grey "
    "bars are your data and any blue curves are a few plausible fits. A larger point stands for more rows."
)


def exclusions_of(context: Context, x: str, y: str) -> Setting:
    turned = EXCLUDED.of(y, x, context.data.rows_id)
    return turned if turned in context.settings else EXCLUDED.of(x, y, context.data.rows_id)


def excluded_rows(context: Context, x: str, y: str) -> tuple[Hashable, ...]:
    """The stored rows that this pair would otherwise use."""
    frame, stored = context.data.frame, context.settings[exclusions_of(context, x, y)]
    return tuple(frame.loc[frame.index.isin(stored), list({x, y})].dropna().index.tolist()) if stored else ()


@dataclass(frozen=True)
class Request:
    x: str
    y: str
    by: str | None
    model: str
    engine: str
    prior: RhoPrior
    exclude: tuple[Hashable, ...]
    clusters: str | tuple[str, ...] = ()
    time: str | None = None

    def run(self, context: Context) -> CorrelationFit | GroupedCorrelation:
        arguments = {name: value for name, value in vars(self).items() if name != "by" or value is not None}
        run = correlate if self.by is None else correlate_groups

        def under(prior: RhoPrior, progress: Progress) -> CorrelationFit | GroupedCorrelation:
            stated: dict[str, Any] = arguments | {"prior": prior}
            return run(context.data.frame, **stated, progress=progress)

        def work_out(progress: Progress) -> CorrelationFit | GroupedCorrelation:
            """The fit under the flat prior is kept, so that a step of the slider only reweights its draws."""
            if self.engine == "auto":
                with suppress(InputError) if self.prior != FLAT else nullcontext():
                    key, fit = replace(self, prior=FLAT), partial(under, FLAT, progress)
                    flat = context.data.remembered("flat correlation", key, fit)
                    return flat if self.prior == FLAT else flat.with_prior(self.prior, progress)
            return under(self.prior, progress)

        return context.worked_out("correlation", self, work_out)


def _notices(fit: CorrelationFit, context: Context) -> list[str]:
    notices = fit.notices if context.for_report else without_possible_units(fit.notices)
    return list(map(context.names, notices))


@dataclass(frozen=True, eq=False)
class Pair:
    """Whether or not it can be fitted."""

    request: Request


@dataclass(frozen=True, eq=False)
class Correlated(Pair, Analysis):
    fit: CorrelationFit
    groups: GroupedCorrelation | None = None
    levels: Sequence[str] = ()  # the group that `fit` is of, and the one that it is compared with

    @property
    def about(self) -> Sequence[str]:
        return [self.request.x, self.request.y, *filter(None, [self.request.by])]

    @property
    def lead(self) -> str:
        return self.lead_for(self.levels[0]) if self.groups else ""

    def lead_for(self, level: str) -> str:
        return phrase(f"{mention(self.request.by)} = {level}. ")

    @property
    def title(self) -> str:
        by = f", by {mention(self.request.by)}" if self.groups else ""
        return phrase(f"Correlation of {mention(self.request.x)} and {mention(self.request.y)}{by}")

    @property
    def allowed(self) -> Allowed:
        bases = [fit.basis for fit in (self.groups.fits.values() if self.groups else [self.fit])]
        units = list(dict.fromkeys(name for basis in bases for name in basis.clusters))
        possible = list(dict.fromkeys(name for basis in bases for name in basis.possible_units))
        allowed = [phrase(f"repeated rows per {mention(name)}") for name in units]
        if self.fit.time:
            allowed.append(phrase(f"the order of {mention(self.fit.time)}"))
        return Allowed(allowed, units, self.fit.time, possible)

    @property
    def incomplete(self) -> list[str]:
        """A group's fit knows only of its own rows."""
        fits = self.groups.fits.values() if self.groups else [self.fit]
        names = [name for fit in fits for name in fit.rows.missing]
        return list(dict.fromkeys([*names, *filter(None, [self.request.by])]))

    def fits(self, context: Context) -> dict[str, CorrelationFit]:
        if self.groups and context.for_report:
            return {context.names(self.lead_for(level)): fit for level, fit in self.groups.fits.items()}
        return {context.names(self.lead): self.fit}

    def both_models(self, context: Context) -> BothModels:
        return context.worked_out("both models", self.fit, lambda progress: both_models(self.fit, progress))

    def with_all_rows(self, context: Context) -> CorrelationFit | None:
        fitted = replace(self.request, exclude=()).run(context)
        return fitted.fits.get(self.levels[0]) if isinstance(fitted, GroupedCorrelation) else fitted

    def answer(self, context: Context) -> Parts:
        if not self.groups:
            yield from self._answer_of(self.fit, "", context)
            return
        others = {level: fit for level, fit in self.groups.fits.items() if fit is not self.fit}
        if others:
            yield words(
                "answer",
                difference_sentence(
                    self.groups, self.levels[0], self.levels[1], context.interval, context.names
                ),
            )
        about = [
            context.names(self.lead_for(level)) + one
            for level, fit in others.items()
            for one in _notices(fit, context)
        ]
        yield words("notice", *map(context.names, self.groups.notices), *about[:2])

    def _answer_of(self, fit: CorrelationFit, lead: str, context: Context) -> Parts:
        yield words("answer", lead + correlation_sentence(fit, context.interval, context.names))
        yield words("note", classical_note(fit, context.interval))
        yield words("notice", *_notices(fit, context))

    def picture(self, context: Context) -> Parts:
        interval = context.interval
        rho = rho_figure(self.groups.fits if self.groups else {"Posterior": self.fit}, interval)
        caption = f"Prior and posterior of the correlation, with the {interval.in_words}."
        side: list[Part] = [Figure("prior and posterior of the correlation", rho, caption), Slot("prior")]
        yield Columns([self._scatters(context), side], (7, 6))
        if self.groups:
            for lead, fit in self.fits(context).items():
                yield from self._answer_of(fit, lead, context)

    def _scatters(self, context: Context) -> Parts:
        for lead, fit in self.fits(context).items():
            figure = scatter_figure(fit, context.data.name_rows, names=context.names)
            yield Figure("the data under the fitted model", figure, lead + _FIGURE_HELP)
            how = f"{fit.model.capitalize()} model."
            yield words(
                "note",
                f"{lead}{context.names(fit.rows)} {how} {strays_sentence(fit, context.data.name_rows)}",
                help=f"{_FIGURE_HELP} Hover over a point to see its row.",
            )

    def methods(self, context: Context) -> str:
        fits, request, names = list(self.fits(context).values()), self.request, context.names
        rows = names(self.fit.rows)
        if self.groups:
            total = sum(fit.n for fit in fits)
            rows = (
                f"Each level of {names(request.by)} was fitted separately, to {total:,} complete rows in all."
            )
        if request.exclude:
            excluded = pd.Index(request.exclude)
            rows += f" {excluded_sentence(excluded, context.data.name_rows, most=len(excluded))}"
        for fit in fits:
            details = [
                scales_sentence(fit, names),
                units_sentence(fit),
                worth_sentence(fit),
                names(fit.basis.sentence),
            ]
            for one in (strays_sentence(fit, context.data.name_rows), *details):
                rows += "" if one in rows else f" {one}"
        return (
            f"We estimated the correlation ρ of {names(self.fit.x.name)} and {names(self.fit.y.name)} by "
            f"{modelled_how(fits)}. {rows} The prior was (ρ + 1) / 2 ~ {prior_name(request.prior)}"
            f"{other_priors(fits)}."
        )
