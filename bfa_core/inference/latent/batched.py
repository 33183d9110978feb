"""Linear algebra on many small matrices at once. A matrix fills the first two axes of its array."""

import numpy as np
from scipy.linalg import lapack

from bfa_core.arrays import Floats

# Beyond this size, a call to LAPACK for each matrix beats a NumPy operation for each column.
SMALL = 10


def inverse_root(matrices: Floats) -> tuple[Floats, Floats]:
    """The inverse of each Cholesky factor, and its log determinant. NaN where there is none."""
    size = len(matrices)
    if size > SMALL:
        stacked = np.moveaxis(matrices.reshape(size, size, -1), -1, 0)
        inverse = np.moveaxis(np.array([*map(_one_inverse_root, stacked)]), 0, -1).reshape(matrices.shape)
        return inverse, np.log(np.diagonal(inverse)).sum(axis=-1)
    left, inverse, determinant = matrices, np.zeros(matrices.shape), 1.0
    for row in range(size):
        inverse[row, row] = scale = 1 / np.sqrt(left[0, 0])
        inverse[row, :row] *= scale
        determinant = determinant * scale
        if row + 1 < size:
            column = left[1:, 0] * scale
            left = left[1:, 1:] - column[:, None] * column
            inverse[row + 1 :, : row + 1] -= column[:, None] * inverse[row, : row + 1]
    return inverse, np.log(determinant)


def _one_inverse_root(matrix: Floats) -> Floats:
    root, failed = lapack.dpotrf(matrix, lower=True)
    return np.full_like(matrix, np.nan) if failed else lapack.dtrtri(root, lower=True, overwrite_c=True)[0]


def lower_inverse(lower: Floats) -> Floats:
    inverse = np.zeros(lower.shape)
    for row in range(len(lower)):
        inverse[row, row] = 1 / lower[row, row]
        inverse[row, :row] = -(lower[row, :row, None] * inverse[:row, :row]).sum(axis=0) * inverse[row, row]
    return inverse


def gram(columns: Floats) -> Floats:
    """The cross-products of the columns of (effects, columns, units, points), for each point."""
    effects, size, units, points = columns.shape
    if size <= 4 and points > 8:
        return np.einsum("arjn,asjn->rsn", columns, columns)
    stacked = np.ascontiguousarray(columns.transpose(3, 1, 0, 2)).reshape(points, size, effects * units)
    return np.moveaxis(stacked @ stacked.mT, 0, -1)


def product(subscripts: str, matrices: Floats, vectors: Floats) -> Floats:
    """`np.einsum`, but as one matrix product where all the points share their matrices."""
    if matrices.shape[-1] == 1 and matrices.size > 1000:
        return np.einsum(subscripts.replace("n,", ","), matrices[..., 0], vectors, optimize=True)
    return np.einsum(subscripts, matrices, vectors)
