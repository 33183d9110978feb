"""Markov chains for any family, side by side in one array.

A normal approximation to each row's likelihood whitens the latent values, afresh for each value of the
hyperparameters. So there is no funnel, whether the data say much or little about a unit. The white values
take Hamiltonian steps, in which their normal part is followed exactly (Shahbaba et al. 2014), and the
hyperparameters take Metropolis steps. The approximation affects only the speed: every step is accepted or
refused by the exact density.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple, Self

import numpy as np

from bfa_core.arrays import Floats, Mask
from bfa_core.inference.latent.factor import Factor
from bfa_core.inference.latent.likelihood import Likelihood
from bfa_core.inference.latent.problem import Prior, Problem
from bfa_core.inference.latent.sums import Sums
from bfa_core.inference.latent.walker import Walker, accept

TURN = 1.75  # radians. A quarter turn makes an independent draw of a normal.
WANTED_ACCEPTANCE = 0.8
MIN_STRETCH, MAX_STRETCH = 1.5, 3
MAX_LEAPS = 50  # to a plain turn


class Approximation(NamedTuple):
    """The log likelihood as x'target − x'(sums)x / 2, in the latent values x."""

    weights: Floats  # of the rows
    sums: Sums
    target: Floats

    @classmethod
    def of(cls, problem: Problem, eta: Floats, scores: Floats, curvatures: Floats) -> Self:
        """With this score and curvature at each row's eta."""
        weights = np.maximum(curvatures, 0)
        target = problem.gradient((scores + weights * (eta - problem.offset))[:, None])
        return cls(weights, Sums.of(problem, weights), target)


@dataclass
class Frame:
    """What turns white values into latent ones, under each chain's covariances."""

    prior: Prior
    factor: Factor
    centre: Floats

    @classmethod
    def of(cls, problem: Problem, approximation: Approximation, points: Floats) -> Self:
        # Without groupings, all chains share one factor.
        prior = problem.prior(points if problem.groupings else points[:, :1])
        factor = Factor(approximation.sums, prior)
        return cls(prior, factor, factor.whiten(approximation.target))

    def latent(self, white: Floats) -> Floats:
        return self.factor.colour(self.centre + white)

    def adopt(self, other: Self, chains: Mask) -> None:
        self.factor.adopt(other.factor, chains)
        for own, others in zip(self._arrays(), other._arrays(), strict=True):
            np.copyto(own, others, where=chains)

    def _arrays(self) -> list[Floats]:
        return [self.centre, self.prior.log_root, *self.prior.groupings]


class WhiteDesign:
    """Without groupings the frame never moves, so it is folded into the design, which may be rounded.

    That only steers the chains. Whether a step is taken still rests on the unrounded design.
    """

    def __init__(self, problem: Problem, frame: Frame, precision: type) -> None:
        root, self.precision = frame.factor.corner_root[..., 0], precision
        self.design: Floats = (problem.fixed @ root.T).astype(precision)
        self.prior: Floats = (root * frame.prior.fixed.T @ root.T).astype(precision)
        self.centre, self.offset = frame.centre, problem.offset[:, None]

    def gradient(self, white: Floats, scores_at: Callable[[Floats], Floats]) -> Floats:
        moved: Floats = (self.centre + white).astype(self.precision)
        scores: Floats = scores_at(self.design @ moved + self.offset).astype(self.precision)
        return self.design.T @ scores - self.prior @ moved


class Place(NamedTuple):
    white: Floats
    latent: Floats
    eta: Floats
    height: Floats  # the log density


class Chains:
    """`points` holds the covariances' coordinates, and then those of the family's parameters."""

    def __init__(
        self, problem: Problem, approximation: Approximation, points: Floats, walker: Walker, walked: Mask
    ) -> None:
        self.problem, self.likelihood, self.points = problem, Likelihood(problem), points
        self.walker, self.walked = walker, walked  # the coordinates that it moves
        self.own = slice(problem.point_spans[-1].stop if problem.groupings else 0, None)
        self._frame_by(approximation)
        self.turn, self.leap, self.is_tuning = TURN, TURN / 4, True
        self.strides = np.full((len(points[self.own]), 1), 2 / np.sqrt(len(problem.y)))
        self.place = self._place(self.frame, points, np.zeros((problem.size, points.shape[1])))

    def step(self, rng: np.random.Generator) -> None:
        self._move_latent_values(rng)
        if self.problem.groupings:
            for _ in range(1 + self.walked.sum() // 4):
                self._move_hyperparameters(rng)
        self._move_family_parameters(rng)

    def scatter(self, rng: np.random.Generator) -> None:
        self.place = self._place(self.frame, self.points, 0.7 * rng.standard_normal(self.place.white.shape))

    def reframe(self, approximation: Approximation) -> None:
        """Whiten by another approximation, and keep the latent values."""
        problem, place = self.problem, self.place
        frame = self._frame_by(approximation)
        seen = problem.gradient(approximation.weights[:, None] * (place.eta - problem.offset[:, None]))
        white = frame.factor.whiten(seen + problem.pull(frame.prior, place.latent)) - frame.centre
        self.place = self._place(frame, self.points, white)

    def _frame_by(self, approximation: Approximation) -> Frame:
        problem = self.problem
        self.approximation, self.frame = approximation, Frame.of(problem, approximation, self.points)
        # Where the approximation is rough, white values still follow the hyperparameters a little.
        self.drift = np.zeros((problem.size, self.walked.sum()))
        is_plain = not problem.groupings and isinstance(problem.fixed, np.ndarray)
        self.white_design = WhiteDesign(problem, self.frame, self.likelihood.precision) if is_plain else None
        return self.frame

    def _place(self, frame: Frame, points: Floats, white: Floats) -> Place:
        problem, latent = self.problem, frame.latent(white)
        eta = problem.eta(latent)
        height = self.likelihood.total(eta, points[self.own])
        height += frame.prior.log_root + frame.factor.log_determinant
        height -= np.einsum("in,in->n", latent, problem.pull(frame.prior, latent)) / 2
        height += problem.log_hyperprior(points) + self.likelihood.log_priors(points[self.own]).sum(axis=0)
        return Place(white, latent, eta, height)

    def _go(self, proposed: Place, chains: Mask) -> None:
        for own, others in zip(self.place, proposed, strict=True):
            np.copyto(own, others, where=chains)

    def _force(self, white: Floats) -> Floats:
        """The gradient of what the normal approximation misses."""
        scores_at = partial(self.likelihood.scores, points=self.points[self.own])
        if self.white_design:
            return self.white_design.gradient(white, scores_at) + white
        problem, frame, latent = self.problem, self.frame, self.frame.latent(white)
        scores = scores_at(problem.eta(latent))
        return frame.factor.whiten(problem.gradient(scores) - problem.pull(frame.prior, latent)) + white

    def _move_latent_values(self, rng: np.random.Generator) -> None:
        white, leaps = self.place.white, int(np.ceil(self.turn / self.leap))
        momentum = rng.standard_normal(white.shape)
        energy = (momentum**2).sum(axis=0) / 2 - self.place.height
        angle = self.turn / leaps * rng.uniform(0.7, 1.2, len(energy))
        # A chain that meets a steep wall gets away when its turn for short leaps comes.
        angle[rng.random(len(energy)) < 0.05] *= 0.3
        for leap in range(leaps + 1):
            turn = angle / 2 if leap in (0, leaps) else angle
            cos, sin = np.cos(turn), np.sin(turn)
            white, momentum = cos * white + sin * momentum, cos * momentum - sin * white
            if leap < leaps:
                momentum += angle * self._force(white)
        proposed = self._place(self.frame, self.points, white)
        moved = accept(energy + proposed.height - (momentum**2).sum(axis=0) / 2, rng)
        self._go(proposed, moved)
        if self.is_tuning:
            # Where the posterior is far wider than its approximation, crossing it takes longer.
            variance = self.place.white.var(axis=1).mean()
            self.turn = TURN * (min(variance, MAX_STRETCH) if variance > MIN_STRETCH else 1)
            self.leap = np.clip(
                self.leap * np.exp(0.7 * (moved.mean() - WANTED_ACCEPTANCE)), TURN / MAX_LEAPS, 1
            )

    def _move_hyperparameters(self, rng: np.random.Generator) -> None:
        points = self.points.copy()
        points[self.walked], correction = self.walker.propose(points[self.walked], rng)
        frame = Frame.of(self.problem, self.approximation, points)
        shift = self.drift @ (points - self.points)[self.walked]
        proposed = self._place(frame, points, self.place.white + shift)
        moved = accept(proposed.height - self.place.height + correction, rng)
        self._go(proposed, moved)
        self.frame.adopt(frame, moved)
        self.points[:, moved] = points[:, moved]
        if self.is_tuning:
            self.walker.tune(moved)

    def _move_family_parameters(self, rng: np.random.Generator) -> None:
        """By random walks. Given eta, the groups' values are independent, so each is accepted on its own."""
        likelihood, points, eta = self.likelihood, self.points[self.own], self.place.eta
        for parameter, span in likelihood.spans.items():
            proposed = points.copy()
            proposed[span] += self.strides[span] * rng.standard_normal(points[span].shape)
            after, before = (likelihood.heights(eta, one, parameter) for one in (proposed, points))
            moved = accept(after - before, rng)
            np.copyto(points[span], proposed[span], where=moved)
            self.place.height[:] += np.where(moved, after - before, 0).sum(axis=0)
            if self.is_tuning:
                self.strides[span] *= np.exp(moved.mean(axis=1, keepdims=True) - 0.44)
