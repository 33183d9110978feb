"""The correlation of every pair among several columns."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import combinations

import numpy as np
import pandas as pd

from bfa_core.arrays import Floats, Mask
from bfa_core.errors import InputError, require_one_of
from bfa_core.fits.correlation.fit import fit_model
from bfa_core.fits.correlation.scales import numbered
from bfa_core.fits.fit import check_run_options
from bfa_core.fits.interval import Interval
from bfa_core.inference.posterior import COMPILING, Progress, no_progress
from bfa_core.models.columns import column, numbers
from bfa_core.models.correlation.basis import Basis
from bfa_core.models.correlation.choice import MODELS
from bfa_core.models.correlation.dependence import ClusterNames, Layout, allowing_for
from bfa_core.models.correlation.model import RhoPrior, correlation_model
from bfa_core.models.correlation.partial import given_columns, partial_model
from bfa_core.models.correlation.scores import Ranks
from bfa_core.models.counts import as_cases
from bfa_core.wording import mention, phrase

MAX_COLUMNS = 30


@dataclass(frozen=True, eq=False)
class Cell:
    """One pair. Only rho is kept, as hundreds of whole fits would fill the memory."""

    rows: int  # that have both columns
    n: int  # the pairs that were fitted, which are fewer for changes
    rho: Floats | None  # draws, or None if the pair cannot be fitted
    model: str
    note: str  # why it cannot, or the fit's notices
    basis: Basis = field(default_factory=Basis)


@dataclass(frozen=True, eq=False)
class CorrelationMatrix:
    columns: tuple[str, ...]
    given: tuple[str, ...]
    deletion: str
    total_rows: int
    cells: Mapping[tuple[str, str], Cell]  # each pair once, in the order of `columns`
    _summaries: dict[Interval, pd.DataFrame] = field(default_factory=dict, init=False, repr=False)

    def summary(self, prob: float = 0.95, kind: str = "hdi") -> pd.DataFrame:
        """A row for each pair. The numbers are NaN where `note` says why it cannot be fitted."""
        interval = Interval(prob, kind)
        if interval not in self._summaries:
            rows = [
                (*pair, c.n, *_numbers(c.rho, interval), c.model, c.note) for pair, c in self.cells.items()
            ]
            names = ["x", "y", "n", "median", "lower", "upper", "p_positive", "model", "note"]
            self._summaries[interval] = pd.DataFrame(rows, columns=names)
        return self._summaries[interval].copy()


def _numbers(rho: Floats | None, interval: Interval) -> list[float]:
    return [np.nan] * 4 if rho is None else [np.median(rho), *interval.of(rho), (rho > 0).mean()]


def correlate_matrix(
    frame: pd.DataFrame,
    columns: Sequence[str],
    given: Sequence[str] = (),
    deletion: str = "pairwise",
    prior: tuple[float, float] = (1, 1),
    model: str = "auto",
    seed: int = 0,
    progress: Progress = no_progress,
    *,
    clusters: ClusterNames = "auto",
    time: str | None = "auto",
    counts: str | None = None,
) -> CorrelationMatrix:
    """`correlate` for every pair of `columns`. A pair that cannot be fitted stops no other.

    given: number or category columns to adjust for, which makes the correlations partial.
    deletion: "pairwise" uses the rows that a pair has, "listwise" those that all the columns have.
    """
    check_run_options("auto", seed)
    require_one_of("deletion", deletion, ("pairwise", "listwise"))
    require_one_of("model", model, MODELS)
    RhoPrior.checked(prior)
    names, held = _names(frame, columns), _names(frame, given)
    if not 2 <= len(names) <= MAX_COLUMNS:
        raise InputError(f"A matrix needs from 2 to {MAX_COLUMNS} different columns, not {len(names)}.")
    if both := [name for name in held if name in names]:
        raise InputError(f"“{both[0]}” cannot be both in the matrix and adjusted for. Take it out of one.")

    frame = as_cases(frame, counts, [*names, *held], clusters)
    frame, scales = numbered(frame, names)
    layout = Layout.of_units(frame, clusters, time, exclude=held).with_time(frame, time)
    adjusters = given_columns(frame, held)
    usable = ~np.isnan(adjusters).any(axis=1)
    present = {name: column(frame, name).notna().to_numpy() for name in names}
    if deletion == "listwise":
        usable &= np.logical_and.reduce(list(present.values()))
    pairs = list(combinations(names, 2))

    @cache
    def read(name: str) -> tuple[Floats, Ranks]:
        """Each column is sorted once, for all its pairs."""
        values = numbers(frame, name)
        return values, Ranks.of(values[usable & present[name]])

    def among(name: str, rows: Mask) -> tuple[Floats, Ranks]:
        values, ranks = read(name)
        if np.count_nonzero(rows) < len(ranks.codes):
            ranks = ranks.among(rows[usable & present[name]])
        return values if rows.all() else values[rows], ranks

    def cell(done: int, x: str, y: str) -> Cell:
        def report(share: float, doing: str) -> None:
            place = f"Fitting pair {done + 1:,} of {len(pairs):,}"
            progress((done + share) / len(pairs), doing if doing == COMPILING else place)

        rows = usable & present[x] & present[y]
        count = int(rows.sum())
        report(0, "")
        try:
            (xs, of_x), (ys, of_y) = among(x, rows), among(y, rows)
            pair = pd.DataFrame(
                {x: xs, y: ys}, index=frame.index if rows.all() else frame.index[rows], copy=False
            )
            spec = correlation_model(pair, x, y, prior, model, scales=scales, ranks={x: of_x, y: of_y})
            if held:
                spec = partial_model(spec, adjusters[rows], model)
            spec = allowing_for(spec, layout.among(rows), model)
            # The PyMC model knows nothing of an adjustment, so it cannot stand in for a partial fit.
            fit = fit_model(spec, "importance" if held else "auto", seed, report)
        except InputError as error:
            return Cell(count, count, None, "", str(error))
        rho = fit.draws["rho"].to_numpy(copy=True)
        return Cell(count, fit.n, rho, fit.model, phrase(" ".join(map(mention, fit.notices))), spec.basis)

    cells = {pair: cell(done, *pair) for done, pair in enumerate(pairs)}
    return CorrelationMatrix(names, held, deletion, len(frame), cells)


def _names(frame: pd.DataFrame, names: Sequence[str]) -> tuple[str, ...]:
    if not np.iterable(names):
        raise InputError(f"Give the columns as a list of names, not {names!r}.")
    listed = [names] if isinstance(names, str) else list(names)
    for name in listed:
        column(frame, name)
    return tuple(dict.fromkeys(listed))
