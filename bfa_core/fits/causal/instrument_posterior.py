"""The posterior of a slope that instruments identify. Exported scripts quote this file."""

import numpy as np


def slope_posterior(
    x: np.ndarray,
    y: np.ndarray,
    instruments: np.ndarray,
    given: np.ndarray,
    groups: np.ndarray,
    largest: float,
    seed: int,
    draws: int = 4000,
) -> tuple[np.ndarray, float]:
    """Draws of the slope of y on x, and the instruments' F statistic. Only `groups` are independent.

    Under the true slope, y - slope * x is unrelated to the instruments. Anderson and Rubin's statistic
    for that is valid however weak they are, and gives the likelihood. Where they are weak it is
    flat, and the wide prior remains.
    """
    unit = y.std() / x.std()
    columns = np.column_stack([(x - x.mean()) / x.std(), (y - y.mean()) / y.std(), instruments])
    weights, _, used, _ = np.linalg.lstsq(given, columns)
    both, z = np.hsplit(columns - given @ weights, [2])
    z, sizes, _ = np.linalg.svd(z, full_matrices=False)
    z = z[:, sizes > 1e-8 * np.sqrt(len(x))]
    count, independent = z.shape[1], groups.max() + 1
    freedom = min(independent - count, len(x) - used - count)
    if not count or freedom < 3:
        raise ValueError("too little information")

    # The instruments' effects on x and on y, with a covariance that allows any spread.
    on_x, on_y = (effects := z.T @ both).T
    errors = (both - z @ effects) / np.sqrt(np.maximum(1 - (z**2).sum(axis=1), 0.01))[:, None]
    scores = np.array([np.bincount(groups, error * one) for error in errors.T for one in z.T])
    covariance = scores @ scores.T * independent / freedom + 1e-12 * np.eye(2 * count)
    (xx, xy), (yx, yy) = (np.hsplit(half, 2) for half in np.vsplit(covariance, 2))
    strength = float(on_x @ np.linalg.solve(xx, on_x) / count)

    # A grid that is fine near the two-stage estimate, and reaches as far as the prior does.
    reach, size = min(15, largest / unit), on_x @ on_x + 1e-12
    best = on_x @ on_y / size
    error = np.sqrt(abs(np.trace(yy - best * (xy + yx) + best**2 * xx)) / count / size)
    near = best + error * np.tan(np.linspace(-1.57, 1.57, 1000))
    edges = np.union1d(np.linspace(-reach, reach, 1000), near.clip(-reach, reach))
    slopes = (edges[1:] + edges[:-1]) / 2
    gaps, b = (on_y - slopes[:, None] * on_x)[..., None], slopes[:, None, None]
    misfit = (gaps * np.linalg.solve(yy - b * (xy + yx) + b**2 * xx, gaps)).sum(axis=(1, 2))
    # Instruments show an F of 1 by chance alone, and that much of their evidence is discounted.
    real = 1 - 1 / max(strength, 1)
    log_density = -real * (freedom + 1) / 2 * np.log1p(misfit / freedom) - (slopes / 2.5) ** 2 / 2
    mass = np.r_[0, np.cumsum(np.exp(log_density - log_density.max()) * np.diff(edges))]
    shares = (np.random.default_rng(seed).permutation(draws) + 0.5) / draws
    return unit * np.interp(shares * mass[-1], mass, edges), strength
