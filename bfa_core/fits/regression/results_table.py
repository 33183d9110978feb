"""The rows of a paper's results table: each effect in words and numbers, and then how much varies."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from bfa_core.arrays import Floats
from bfa_core.fits.equation import Equation
from bfa_core.fits.interval import Interval
from bfa_core.fits.regression.effects import Effect, Step
from bfa_core.models.terms.varying import Coding
from bfa_core.models.variables import Numeric
from bfa_core.wording import listed

MAX_LOG_RATIO = 200
MAX_CORRELATIONS = 3  # for one grouping. More would bury the effects, and the summary has them all
_WITHOUT_DIRECTION = ("intercept", "threshold", "sd")


@dataclass(frozen=True)
class Wording:
    name: Callable[[str], str] = str
    rise: Callable[[str, float], str] = lambda name, size: f"{size:g}"
    value: Callable[[str, float], str] = lambda name, value: f"{value:g}"

    def term(self, effect: Effect) -> str:
        if effect.kind in ("intercept", "threshold"):
            return effect.kind.capitalize()
        return " × ".join(map(self.name, effect.names)) + "²" * (effect.kind == "square")

    def comparison(self, effect: Effect) -> str:
        match effect.kind, effect.steps:
            case "threshold", [step]:
                return f"{step.start} | {step.end}"
            case "reference", [step]:
                return f"{step.end} (reference)"
            case "level", [step]:
                text = str(step.end)
            case "square", [step]:
                text = f"per ({self.rise(step.name, step.rise or 1)})²"
            case _:
                text = " × ".join(self._step(one, len(effect.steps) > 1) for one in effect.steps)
        text += {"average slope": ", on average", "calculated": ", apart from its sources"}.get(
            effect.kind, ""
        )
        if effect.unit:
            text += f", {'between' if effect.kind == 'between' else 'within'} {self.name(effect.unit)}"
        held = [f"{self.name(name)} is {self._value(name, value)}" for name, value in effect.held]
        return f"{text}, where {listed(held)}" if held else text

    def _step(self, step: Step, is_one_of_several: bool) -> str:
        if step.rise is not None:
            return f"per {self.rise(step.name, step.rise)}"
        if isinstance(step.end, str):
            return step.end if is_one_of_several else f"{step.end} against {step.start}"
        return f"from {self._value(step.name, step.start)} to {self._value(step.name, step.end)}"

    def _value(self, name: str, value: str | float | None) -> str:
        return self.value(name, value) if isinstance(value, float) else str(value)

    def varying(self, codings: Sequence[Coding]) -> str:
        """One of the effects that differ between units."""
        names = [
            self.name(column.name)
            + ("" if isinstance(column, Numeric) or len(column.levels) == 2 else f" = {column.levels[level]}")
            for column, level in ((one.column, one.level) for one in codings)
        ]
        return " × ".join(names) or "intercept"


@dataclass(frozen=True)
class Row:
    """Numbers that do not apply, or that the data cannot tell, are NaN."""

    part: str
    kind: str  # an effect's, or "sd" or "correlation"
    term: str
    comparison: str
    estimate: float
    lower: float
    upper: float
    p_direction: float
    ratio: float
    ratio_lower: float
    ratio_upper: float


type Described = tuple[str, str, str, str, Floats | None]  # a row's words, and its draws


def result_rows(fit: Equation, effects: Sequence[Effect], interval: Interval, wording: Wording) -> list[Row]:
    described: list[Described] = [
        (one.part, one.kind, wording.term(one), wording.comparison(one), one.draws) for one in effects
    ]
    described += _variation(fit, wording)
    rows = []
    for (part, kind, term, comparison, _), (*numbers, direction) in zip(
        described, _summaries([one[-1] for one in described], interval).tolist(), strict=True
    ):
        is_ratio = fit.spec.family.link.ratio and kind not in ("threshold", "sd", "correlation")
        # The interval is found on the log scale, so that another reference just inverts it.
        ratios = (
            np.exp(np.clip(numbers, -MAX_LOG_RATIO, MAX_LOG_RATIO)).tolist() if is_ratio else [np.nan] * 3
        )
        if kind == "reference":
            numbers[0], ratios[0] = 0.0, 1.0 if is_ratio else np.nan
        direction = np.nan if kind in _WITHOUT_DIRECTION else direction
        rows.append(Row(part, kind, term, comparison, *numbers, direction, *ratios))  # type: ignore[call-arg]
    return rows


def as_frame(rows: Sequence[Row]) -> pd.DataFrame:
    """Without the columns that this model has no use for."""
    frame = pd.DataFrame(map(vars, rows))
    unused = [] if frame["part"].any() else ["part"]
    unused += ["ratio", "ratio_lower", "ratio_upper"] if frame["ratio"].isna().all() else []
    return frame.drop(columns=unused)


def _summaries(each: Sequence[Floats | None], interval: Interval) -> Floats:
    """The median, the interval and the probability of the likelier sign."""
    summaries = np.full((len(each), 4), np.nan)
    if known := [place for place, one in enumerate(each) if one is not None]:
        draws = np.sort([each[place] for place in known], axis=1)
        middle, above = draws.shape[1] // 2, (draws > 0).mean(axis=1)
        median = (draws[:, middle] + draws[:, -1 - middle]) / 2
        summaries[known] = np.column_stack([median, *interval.of(draws.T), np.maximum(above, 1 - above)])
    return summaries


def _variation(fit: Equation, wording: Wording) -> Iterator[Described]:
    model, draws = fit.spec, fit.sample.parameters
    for term in model.varying:
        title = f"Between {wording.name(term.name)}"
        sds = model.outcome.scale * draws[term.sd_key] / term.scales(in_own_units=True)
        for effect, sd in zip(term.effects, sds.T, strict=True):
            numbers = [one.column for one in effect if isinstance(one.column, Numeric)]
            per = " × ".join(wording.rise(one.name, one.step) for one in numbers)
            what = f"SD of {wording.varying(effect)}" + f", per {per}" * bool(numbers)
            yield "", "sd", title, what, sd * np.prod([one.step for one in numbers])
        pairs = list(zip(term.covariance.pairs, draws[term.cor_key].T, strict=True))
        for pair, correlation in pairs if len(pairs) <= MAX_CORRELATIONS else ():
            both = " and ".join(wording.varying(term.effects[one]) for one in pair)
            yield "", "correlation", title, f"Correlation of {both}", correlation
    # A spread that changes along a number has no one value.
    if model.family.spread and not model.spread_shape:
        groups, sigma = model.spread_groups, draws["sigma"]
        what = ("Scale" if model.family.has_heavy_tails else "SD") + ", pooled over groups" * bool(groups)
        yield (
            "",
            "sd",
            "Residual",
            what,
            model.outcome.scale * (groups.pooled(sigma) if groups else sigma[:, 0]),
        )
