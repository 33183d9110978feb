"""Errors that depend on each other through time, as a mixture of a fixed list of patterns.

Given its pattern, a series of errors can be turned into independent ones, so a normal regression stays
exact. Each pattern is scaled so that sigma stays the errors' SD over the observed times.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
from scipy.linalg import lapack

from bfa_core.arrays import Floats, Integers
from bfa_core.models.design import Design
from bfa_core.models.least_squares import LeastSquares
from bfa_core.models.times import steps_between

INDEPENDENT_SHARE = 0.5  # of the prior over processes
# Each noise and momentum, with its share of the prior for one memory.
SHAPES = {(0, 0): 6, (0.7, 0): 1, (4, 0): 1, (24, 0): 1, (0, 0.4): 1, (0, 0.7): 1, (0, 0.9): 1}
# The variance of a straight trend, as a multiple of the process's, with its prior probability.
TRENDS = {0: 0.85, 1: 0.05, 12: 0.05, 150: 0.05}
LONGEST_MEMORY = 10  # times the whole span, over which that is as good as a random walk
RANDOM_WALK_WEIGHT = 6  # that memory's prior probability, beside any other's


class Process(NamedTuple):
    """A level that fades and gets a push of variance 1 at each step. It has noise or momentum, not both."""

    memory: float  # the steps in which it fades by a factor of e
    noise: float  # the variance of an error of measurement
    momentum: float  # the correlation of one push with the next

    @property
    def phi(self) -> float:
        return float(np.exp(-1 / self.memory))

    def covariances(self, lags: Floats) -> Floats:
        """Of the level, at evenly spaced times."""
        phi, psi = self.phi, self.momentum
        if not psi:
            return phi**lags / (1 - phi**2)
        mixed = (1 - psi**2) * phi ** (lags + 1) - (1 - phi**2) * psi ** (lags + 1)
        return mixed / ((phi - psi) * (1 - phi**2) * (1 - phi * psi))

    def variance_over(self, when: Floats) -> float:
        """What is expected of a series about its own mean."""
        apart = np.linspace(1, len(when) - 1, min(len(when) - 1, 200))
        shared = self.covariances(apart * np.ptp(when) / (len(when) - 1))
        return float(
            self.covariances(np.zeros(1))[0] + self.noise - np.average(shared, weights=len(when) - apart)
        )

    def surprises(self, steps: Floats, table: Floats) -> tuple[Floats, Floats]:
        """What the earlier rows do not predict of each row, in SDs, and the logs of those SDs."""
        kept = np.exp(-steps / self.memory)
        pushed = np.expm1(-2 * steps / self.memory) / np.expm1(-2 / self.memory)
        variances, new = np.append(self.covariances(np.zeros(1)), pushed), table.copy()
        new[1:] -= kept[:, None] * table[:-1]
        if self.noise:
            # Noise makes these overlap with their neighbours: a tridiagonal covariance.
            diagonal = variances + self.noise * (1 + np.append(0, kept**2))
            variances, below, _ = lapack.dpttrf(diagonal, -self.noise * kept)
            new = lapack.dtbtrs([np.ones(len(new)), np.append(below, 0)], new, uplo="L")[0]
        new = new / np.sqrt(variances)[:, None]
        if self.momentum:
            carried = self.momentum ** steps[1:]
            new[2:] = (new[2:] - carried[:, None] * new[1:-1]) / np.sqrt(1 - carried**2)[:, None]
            variances[2:] *= 1 - carried**2
        return new, np.log(variances) / 2


INDEPENDENT = Process(1e-9, 0, 0)


class Fitted(NamedTuple):
    """Generalised least squares under one pattern."""

    data: LeastSquares  # only `root`, `best` and `rss` are the pattern's own
    log_weight: float  # its prior probability, over the root of the determinant of its covariance
    stretch: float  # sigma², over the variance of a push


@dataclass(frozen=True, eq=False)
class SerialErrors:
    """A pattern is a process with a trend. They are numbered by process, and within that by trend."""

    time: str
    when: Floats  # each row's time, in steps from the first
    processes: dict[Process, float]  # with their prior probabilities
    trends: dict[int, float]
    design: Design
    data: LeastSquares

    @classmethod
    def of(cls, time: str, times: Floats, design: Design, data: LeastSquares) -> Self:
        order, when = times.argsort(), np.zeros(len(times))
        when[order[1:]] = steps_between(times[order]).cumsum()
        # More rows can tell finer differences apart.
        count = int(np.clip(1.1 * np.sqrt(len(when)), 8, 26))
        memories = [float(f"{one:.3g}") for one in np.geomspace(0.6, LONGEST_MEMORY * when.max(), count)]
        weights = dict.fromkeys(memories, 1) | {memories[-1]: RANDOM_WALK_WEIGHT}
        shares = {Process(one, *shape): weights[one] * SHAPES[shape] for one in memories for shape in SHAPES}
        shares = {one: share for one, share in shares.items() if one.phi > one.momentum + 0.02}
        scale = (1 - INDEPENDENT_SHARE) / sum(shares.values())
        processes = {INDEPENDENT: INDEPENDENT_SHARE} | {one: scale * share for one, share in shares.items()}
        # Where the predictors hold time itself, its slope is the trend.
        has_trend = LeastSquares.of(design, _line(when)).rss < 1e-3 * len(when)
        return cls(time, when, processes, {0: 1.0} if has_trend else TRENDS, design, data)

    @cached_property
    def order(self) -> Integers:
        return self.when.argsort()

    @cached_property
    def _table(self) -> Floats:
        """In the order of time: the design's orthonormal columns, the plain residuals, and a trend's line."""
        columns = self.design.matrix(self.design.observed()) @ self.data.inverse_root
        columns = np.broadcast_to(columns, (len(self.when), columns.shape[1]))
        return np.column_stack([columns, self.data.residuals, _line(self.when)])[self.order]

    def surprises(self, process: Process) -> Iterator[tuple[Floats, Floats]]:
        """For each trend: those of the orthonormal columns and the plain residuals, and their log SDs."""
        new, log_sds = process.surprises(np.diff(self.when[self.order]), self._table)
        table, line, variance = new[:, :-1], new[:, -1:], process.variance_over(self.when)
        # What the earlier rows say of the trend's slope.
        products, squares = (np.cumsum(one, axis=0) - one for one in (line * table, line**2))
        for trend in self.trends:
            doubt = trend * variance / (1 + trend * variance * squares)
            sds = np.sqrt(1 + doubt * line**2)
            yield (table - line * doubt * products) / sds, log_sds + np.log(sds[:, 0])

    @cached_property
    def fits(self) -> list[Fitted]:
        triangles, log_weights, data = [], [], self.data
        for process, share in self.processes.items():
            for (table, log_sds), chance in zip(self.surprises(process), self.trends.values(), strict=True):
                triangles.append(np.linalg.qr(table, mode="r"))
                log_weights.append(np.log(share * chance) - log_sds.sum())
        factors = np.array(triangles)
        roots, steps = factors[:, :-1, :-1], np.linalg.solve(factors[:, :-1, :-1], factors[:, :-1, -1:])
        bests, rss = data.best + steps[..., 0] @ data.inverse_root.T, factors[:, -1, -1] ** 2
        # On any other scale, sigma would have a separate peak for each trend.
        about_mean = data.squared_errors(bests) - ((bests - data.best) @ data.column_sums) ** 2 / data.n
        fits = []
        for k, ratio in enumerate(about_mean / rss):
            stretch = float(f"{ratio:.4g}")
            own = replace(data, root=stretch**0.5 * roots[k] @ data.root, best=bests[k], rss=stretch * rss[k])
            fits.append(Fitted(own, log_weights[k] + data.n * np.log(stretch) / 2, stretch))
        return fits

    def patterns_of(self, coefficients: Floats, sigma: Floats) -> Integers:
        """A draw of the pattern for each draw of the other parameters."""
        logs = [one.log_weight - one.data.squared_errors(coefficients) / (2 * sigma**2) for one in self.fits]
        return (logs + np.random.default_rng(0).gumbel(size=(len(logs), len(sigma)))).argmax(axis=0)

    @property
    def autocorrelations(self) -> Floats:
        """Of errors one step apart, over the observed times, under each pattern."""
        halved_squares = [
            (one.noise - np.diff(one.covariances(np.arange(2.0)))[0]) / one.variance_over(self.when)
            for one in self.processes
        ]
        trends = np.array(list(self.trends))
        return (1 - np.add.outer(halved_squares, trends / (2 * self.when.var(ddof=1))) / (1 + trends)).ravel()

    def log_likelihoods(self, coefficients: Floats, sigma: Floats) -> Iterator[Floats]:
        """Of each row given the earlier ones, over (draws, rows in time's order), some draws at a time."""
        processes, trends = np.divmod(self.patterns_of(coefficients, sigma), len(self.trends))
        weights = np.column_stack([(self.data.best - coefficients) @ self.data.root.T, np.ones(len(sigma))])
        for number in np.unique(processes):
            for trend, (table, log_sds) in enumerate(self.surprises(list(self.processes)[number])):
                own = (processes == number) & (trends == trend)
                push = sigma[own, None] / self.fits[number * len(self.trends) + trend].stretch ** 0.5
                yield (
                    -((weights[own] @ table.T / push) ** 2) / 2 - log_sds - np.log(push * np.sqrt(2 * np.pi))
                )


def _line(when: Floats) -> Floats:
    return (when - when.mean()) / when.std(ddof=1)
