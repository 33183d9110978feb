"""`crosstab`: how one category goes with another."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy import stats

from bfa_core.arrays import Floats
from bfa_core.errors import InputError, require_one_of
from bfa_core.fits.crosstab import association
from bfa_core.fits.crosstab.script import crosstab_script
from bfa_core.fits.crosstab.tally import Tally, tally
from bfa_core.fits.fit import Fit, check_run_options
from bfa_core.fits.interval import DEFAULT_INTERVAL, Interval
from bfa_core.inference.posterior import DRAWS, Diagnostics
from bfa_core.models.units import ClusterChoice, Clusters
from bfa_core.wording import PossibleUnits, mention, phrase, quoted, quoted_list

FIXED = ("total", "rows", "columns")
FEW_EXPECTED = 5
FALSE_ALARMS = 0.05  # the chance that any cell stands out in a table with no association
EXACT_BELOW, MAX_EXACT_CASES, SHUFFLES = 25, 1e6, 9999


@dataclass(frozen=True)
class ChiSquaredTest:
    """Pearson's, without Yates's correction. Where rows are grouped, `p` allows for that."""

    statistic: float
    df: int
    p: float
    exact_p: float | None  # for independent rows with few expected: Fisher's for 2 x 2, or else simulated


@dataclass(frozen=True, eq=False, repr=False)
class Crosstab(Fit):
    """The first column's levels are the rows of every table.

    `draws` holds `cramers_v`, the `odds_ratio` of a 2 x 2 table, and each cell's share of its row.
    """

    tally: Tally
    shares: Floats  # draws of each cell's share of all cases

    @property
    def names(self) -> tuple[str, str]:
        first, second = (str(levels.name) for levels in self.tally.levels)
        return first, second

    @property
    def n(self) -> int:
        return int(self.tally.table.sum())

    @property
    def clusters(self) -> tuple[str, ...]:
        return () if self.tally.unit is None else (self.tally.unit,)

    @property
    def counts(self) -> pd.DataFrame:
        return self._labelled(self.tally.table.astype(np.int64))

    @property
    def expected(self) -> pd.DataFrame:
        """The counts that no association would give."""
        table = self.tally.table
        return self._labelled(np.outer(table.sum(axis=1), table.sum(axis=0)) / table.sum())

    def percentages(self, of: str = "rows") -> pd.DataFrame:
        """Adding up to 100 in each of the "rows", in each of the "columns", or in the "total"."""
        return self._labelled(100 * _shares_of(self.tally.table, of))

    def share_draws(self, of: str = "rows") -> Floats:
        """The same as proportions, for each draw, row and column."""
        return _shares_of(self.shares, of)

    def cramers_v(self) -> Floats:
        """Draws of the strength of association, from 0 for none to 1 for complete."""
        return self.draws["cramers_v"].to_numpy(copy=True)

    def odds_ratio(self) -> Floats:
        """Draws of the odds of the second column's later level, in the later row over the earlier."""
        if "odds_ratio" not in self.draws:
            raise InputError("An odds ratio needs two levels in each column. Merge or filter levels.")
        return self.draws["odds_ratio"].to_numpy(copy=True)

    def log_bayes_factor(self, fixed: str = "total") -> float:
        """The natural log of BF10, for association against none. Where rows are grouped it is approximate.

        fixed: what the design set beforehand: only the "total", or the totals of the "rows" or "columns".
        """
        require_one_of("fixed", fixed, FIXED)
        table = association.effective_table(self.tally.table, self.tally.dependence)
        return association.log_bayes_factor(table, fixed)

    def classical(self) -> ChiSquaredTest:
        table = self.tally.table
        p = association.p_value(table, self.tally.dependence)
        df = int(association.independent_rows(table).df)
        return ChiSquaredTest(association.chi_squared(table), df, p, self._exact_p)

    @cached_property
    def _exact_p(self) -> float | None:
        counts, expected = self.counts.to_numpy(), self.expected.to_numpy()
        if self.clusters or expected.min() >= FEW_EXPECTED or self.n > MAX_EXACT_CASES:
            return None
        if counts.shape == (2, 2):
            return float(stats.fisher_exact(counts).pvalue)
        shuffled = stats.random_table(counts.sum(axis=1), counts.sum(axis=0), seed=self.seed).rvs(SHUFFLES)
        statistics = ((shuffled - expected) ** 2 / expected).sum(axis=(1, 2))
        as_large = (statistics >= association.chi_squared(self.tally.table) - 1e-9).sum()
        return float((1 + as_large) / (1 + SHUFFLES))

    def cells(self) -> pd.DataFrame:
        """One row for each cell. `residual` is in SDs, and `stands_out` allows for the number of cells."""
        table, expected, dependence = self.tally.table, self.expected.to_numpy(), self.tally.dependence
        rows, columns = np.broadcast_arrays(table.sum(axis=1)[:, None], table.sum(axis=0))
        variance = expected * (1 - rows / self.n) * (1 - columns / self.n)
        residuals = (table - expected) / np.sqrt(variance * dependence.by_cell)
        tails = stats.t.sf(np.abs(residuals), dependence.unit_df)
        # With few expected, the normal curve would make too much of one or two cases.
        rare = variance < EXACT_BELOW
        if self.n <= MAX_EXACT_CASES:
            count, chance = table[rare], stats.hypergeom(self.n, rows[rare], columns[rare])
            exact = np.minimum(chance.cdf(count), chance.sf(count - 1)) - chance.pmf(count) / 2
        else:
            exact = np.minimum(stats.poisson.cdf(table, expected), stats.poisson.sf(table - 1, expected))[
                rare
            ]
        if self.clusters:
            is_rare = (expected < FEW_EXPECTED)[rare]
            exact = np.where(is_rare, np.maximum(exact, tails[rare]), tails[rare])
        tails[rare] = exact
        # Two levels mirror each other, and so are one question.
        questions = np.prod([1 if size == 2 else size for size in table.shape])
        found = {"count": self.counts.to_numpy(), "expected": expected, "residual": residuals}
        found["stands_out"] = 2 * tails * questions < FALSE_ALARMS
        index = pd.MultiIndex.from_product(list(self.tally.levels))
        return pd.DataFrame({name: one.ravel() for name, one in found.items()}, index=index)

    @property
    def data(self) -> pd.DataFrame:
        return self.cells()["count"].reset_index(allow_duplicates=True)

    def script(self, data_file: str | None = None, *, interval: Interval = DEFAULT_INTERVAL) -> str:
        """It holds the counts themselves, so it reads no file."""
        return crosstab_script(self.tally, self.seed, interval)

    def _labelled(self, cells: np.ndarray) -> pd.DataFrame:
        return pd.DataFrame(cells, *self.tally.levels)


def crosstab(
    frame: pd.DataFrame,
    a: str,
    b: str,
    counts: str | None = None,
    *,
    clusters: ClusterChoice = "auto",
    seed: int = 0,
) -> Crosstab:
    """The table of a's levels against b's, and how strongly they go together.

    counts: the column that says how many cases each row stands for.
    clusters: the column that names the units within which rows repeat, as for `regress`.
    """
    check_run_options("auto", seed)
    tallied, rng = tally(frame, a, b, counts, Clusters.of(clusters)), np.random.default_rng(seed)
    shares = association.share_draws(tallied.tables, tallied.dependence, DRAWS, rng)
    draws = {"cramers_v": association.cramers_v_draws(tallied.table, shares, tallied.dependence, rng)}
    if shares.shape[1:] == (2, 2):
        draws["odds_ratio"] = shares[:, 0, 0] / shares[:, 0, 1] * shares[:, 1, 1] / shares[:, 1, 0]
    names = [f"share[{b}={column} | {a}={row}]" for row in tallied.levels[0] for column in tallied.levels[1]]
    draws |= dict(zip(names, _shares_of(shares, "rows").reshape(DRAWS, -1).T, strict=True))
    diagnostics = Diagnostics("direct", DRAWS)
    return Crosstab(
        pd.DataFrame(draws), diagnostics, tallied.rows, _notices(tallied), int(seed), tallied, shares
    )


def _shares_of(cells: Floats, of: str) -> Floats:
    require_one_of("of", of, FIXED)
    axes: dict[str, tuple[int, ...]] = {"rows": (-1,), "columns": (-2,), "total": (-2, -1)}
    return cells / cells.sum(axis=axes[of], keepdims=True)


def _notices(tallied: Tally) -> tuple[str, ...]:
    notices = []
    if tallied.passed_over:
        notices.append(
            phrase(
                f"A table allows for one grouping, here {quoted(mention(tallied.unit))}, which matters "
                f"most. To allow for {quoted_list(map(mention, tallied.passed_over))} too, fit a model."
            )
        )
    if tallied.possible_units:
        notices.append(
            phrase(
                f"Rows with the same {quoted_list(map(mention, tallied.possible_units), 'or')} are alike. "
                "If that names a unit with several rows, group the rows by it, or the result is too "
                "certain.",
                PossibleUnits,
            )
        )
    return tuple(notices)
