"""Draws sparse matrices of every format, and has SciPy say what their conversions must give."""

import numpy as np
from scipy import sparse

from support.binding import Matrix

FORMATS = ["csr", "coo", "ell", "hybrid", "banded"]


def whole_numbers(rng, shape, dtype):
    """Their sums are exact, and some are zero."""
    values = rng.integers(-3, 4, shape).astype(dtype)
    return values + 1j * rng.integers(-1, 2, shape).astype(dtype) if values.dtype.kind == "c" else values


def drawn(rng, format, shape, dtype, index):
    """A matrix in no order, and SciPy's matrix of its entries."""
    m, n = shape
    if format == "hybrid":
        (ell, first), (coo, second) = (drawn(rng, half, shape, dtype, index) for half in ("ell", "coo"))
        places = np.concatenate([first.row, second.row]), np.concatenate([first.col, second.col])
        both = sparse.coo_array((np.concatenate([first.data, second.data]), places), shape)
        return Matrix(format, shape, ell.parts + coo.parts), both
    count = int(rng.integers(0, 6 * m)) if format in ("csr", "coo") else int(rng.integers(0, 7))
    if format == "banded":
        values, offsets = whole_numbers(rng, (count, m), dtype), rng.integers(-m, n + 1, count)
        rows, columns = np.broadcast_arrays(np.arange(m), np.arange(m) + offsets[:, None])
        values[(columns < 0) | (columns >= n)] = np.nan
        parts, kept = (values, offsets), (values != 0) & ~np.isnan(values)
    elif format == "rows":
        values, ids = whole_numbers(rng, (count, n), dtype), rng.integers(0, m, count)
        rows, columns = np.broadcast_arrays(ids[:, None], np.arange(n))
        parts, kept = (values, ids), values != 0
    elif format == "ell":
        values, columns = whole_numbers(rng, (m, count), dtype), rng.integers(-n // 3, n, (m, count)).clip(-1)
        rows, kept = np.broadcast_to(np.arange(m)[:, None], values.shape), columns >= 0
        values[~kept] = np.nan
        parts = values, columns
    else:
        values, columns = whole_numbers(rng, count, dtype), rng.integers(0, n, count)
        rows, kept = (m * rng.random(count) ** 3).astype(int), np.ones(count, bool)
        if format == "csr":
            rows.sort()
        parts = values, columns, np.searchsorted(rows, np.arange(m + 1)) if format == "csr" else rows
    matrix = Matrix(format, shape, (parts[0], *(part.astype(index) for part in parts[1:])))
    return matrix, sparse.coo_array((values[kept], (rows[kept], columns[kept])), shape)


def canonical_parts(entries, format):
    """What a conversion gives, from SciPy's sorting and adding."""
    csr = entries.tocsr()
    coo, lengths, m = csr.tocoo(), np.diff(csr.indptr), csr.shape[0]
    if format in ("csr", "coo"):
        return csr.data, csr.indices, csr.indptr if format == "csr" else coo.row
    if format == "banded":
        offsets, bands = np.unique(coo.col - coo.row, return_inverse=True)
        values = np.zeros((len(offsets), m), csr.dtype)
        values[bands, coo.row] = coo.data
        return values, offsets
    width = lengths.max() if format == "ell" else np.sort(lengths)[::-1][(m - 1) // 3]
    slots = np.arange(csr.nnz) - csr.indptr[coo.row]
    values, columns, fits = np.zeros((m, width), csr.dtype), np.full((m, width), -1), slots < width
    values[coo.row[fits], slots[fits]], columns[coo.row[fits], slots[fits]] = coo.data[fits], coo.col[fits]
    return (values, columns) + (() if format == "ell" else (coo.data[~fits], coo.col[~fits], coo.row[~fits]))


def assert_canonical(got, entries, format, index):
    assert (got.format, got.shape) == (format, entries.shape)
    assert (got.parts[0].dtype, got.parts[1].dtype) == (entries.dtype, index)
    for ours, theirs in zip(got.parts, canonical_parts(entries, format), strict=True):
        assert ours.shape == theirs.shape
        np.testing.assert_array_equal(ours, theirs)
