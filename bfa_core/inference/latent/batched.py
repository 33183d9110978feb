"""Linear algebra on many small matrices at once. A matrix fills the first two axes of its array."""

import numpy as np
from scipy import sparse
from scipy.linalg import lapack

from bfa_core.arrays import Floats

# Beyond this size, a call to LAPACK for each matrix beats a NumPy operation for each column.
SMALL = 10
CACHED_CELLS = 30_000


def inverse_root(matrices: Floats) -> tuple[Floats, Floats]:
    """The inverse of each Cholesky factor, and its log determinant. NaN where there is none."""
    size = len(matrices)
    if size > SMALL:
        stacked = np.moveaxis(matrices.reshape(size, size, -1), -1, 0)
        inverse = _along_last_axis([*map(_one_inverse_root, stacked)]).reshape(matrices.shape)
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
    root, failed = lapack.dpotrf(matrix.T, lower=True)  # in the order that LAPACK reads
    return np.full_like(matrix, np.nan) if failed else lapack.dtrtri(root, lower=True, overwrite_c=True)[0]


def lower_inverse(lower: Floats) -> Floats:
    inverse = np.zeros(lower.shape)
    for row in range(len(lower)):
        inverse[row, row] = 1 / lower[row, row]
        inverse[row, :row] = -(lower[row, :row, None] * inverse[:row, :row]).sum(axis=0) * inverse[row, row]
    return inverse


def gram(roots: Floats, links: Floats) -> Floats:
    """The sum over units of (root @ links)'(root @ links). Units run along the last axis but one."""
    size, units = links.shape[1:3]
    if size <= SMALL and units < roots.shape[-1]:
        white = np.einsum("abjn,brjn->arjn", roots, links)
        return np.einsum("arjn,asjn->rsn", white, white)
    roots, links = (np.ascontiguousarray(np.moveaxis(one, -1, 0)) for one in (roots, links))
    links = np.broadcast_to(links, (len(roots), *links.shape[1:]))
    total, step = np.zeros((len(roots), size, size)), max(1, CACHED_CELLS // (size * units))
    for some in (slice(first, first + step) for first in range(0, len(roots), step)):
        for effect in range(roots.shape[1]):
            white = roots[some, effect, 0, None] * links[some, 0]
            for earlier in range(1, effect + 1):
                white += roots[some, effect, earlier, None] * links[some, earlier]
            total[some] += white @ white.mT
    return np.moveaxis(total, 0, -1)


def sparse_gram(roots: Floats, links: sparse.csr_array) -> Floats:
    """The same for links over (effects × units, columns)."""
    grams = []
    for root in np.moveaxis(roots, -1, 0):
        white = (
            sparse.block_array([[sparse.diags_array(one) for one in row] for row in root], format="csr")
            @ links
        )
        grams.append((white.T.tocsr() @ white).toarray())
    return _along_last_axis(grams)


def _along_last_axis(matrices: list[Floats]) -> Floats:
    # A single matrix can be large enough for a copy to matter.
    return matrices[0][..., None] if len(matrices) == 1 else np.moveaxis(np.array(matrices), 0, -1)


def times(matrices: Floats, vectors: Floats) -> Floats:
    """Over (..., rows, columns, points) and (..., columns, points). The points may share their matrices."""
    if matrices.shape[-1] == 1:
        return matrices[..., 0] @ vectors
    return np.einsum("...rcn,...cn->...rn", matrices, vectors)
