"""cg against SciPy's, and against direct solutions."""

import numpy as np
import pytest
from scipy import sparse
from scipy.sparse import linalg

from support.binding import Caller, CallError, context

PRECONDITIONERS = ["none", "jacobi", "l1"]


@pytest.fixture(scope="module", params=[None, "reference"], ids=["composite", "reference"])
def call(request, build):
    with context(build, request.param) as opened:
        yield Caller(*opened)


def grid(dtype=np.float64, side=12):
    """A Laplacian whose rows and columns are scaled unevenly. A complex one is Hermitian."""
    line = sparse.diags_array([-1.0, 2, -1], offsets=[-1, 0, 1], shape=(side, side))
    scales = 1 + np.arange(side**2) % 5
    turned = sparse.diags_array(scales * np.exp(1j * scales) if np.dtype(dtype).kind == "c" else scales * 1.0)
    return (turned @ sparse.kronsum(line, line) @ turned.conj()).tocsr().astype(dtype)


def true_residual(a, b, x):
    return np.linalg.norm(b - a.astype(complex) @ x) / np.linalg.norm(b.astype(complex))


@pytest.mark.parametrize("dtype", [np.float64, np.complex128])
@pytest.mark.parametrize("preconditioner", PRECONDITIONERS)
def test_the_iterates_and_their_number_are_scipys(call, draw, dtype, preconditioner):
    a = grid(dtype)
    b, x0 = draw.array((144,), dtype), draw.array((144,), dtype)
    divisors = {"none": np.ones(144), "jacobi": a.diagonal().real, "l1": abs(a).sum(1)}[preconditioner]
    iterates = []
    keep = lambda x: iterates.append(x.copy())  # noqa: E731
    linalg.cg(a, b.copy(), x0.copy(), rtol=1e-8, M=sparse.diags_array(1 / divisors), callback=keep)
    x, iterations, residual = call("cg", a, b, x0, max_iterations=5, preconditioner=preconditioner)
    assert iterations == 5
    np.testing.assert_allclose(x, iterates[4], rtol=1e-11)
    np.testing.assert_allclose(residual, true_residual(a, b, x), rtol=1e-12)
    x, iterations, residual = call("cg", a, b, x0, preconditioner=preconditioner)
    # Rounding delays the last steps, and the reference rounds less.
    assert 0.9 * len(iterates) <= iterations <= len(iterates) + 2
    assert residual <= 1e-8
    np.testing.assert_allclose(residual, true_residual(a, b, x), rtol=1e-4)


@pytest.mark.parametrize("format", ["csr", "coo", "ell", "hybrid", "banded"])
@pytest.mark.parametrize("dtype", [np.float32, np.complex64])
def test_a_goal_below_rounding_ends_early_with_the_true_residual(call, draw, format, dtype):
    a, b = grid(dtype), draw.array((144,), dtype)
    x, iterations, residual = call("cg", call(f"to_{format}", a), b, rtol=0)
    assert (x.dtype, iterations.dtype, residual.dtype) == (dtype, np.int64, np.float32)
    assert iterations < 300
    assert true_residual(a, b, x) / 4 < residual < 4 * true_residual(a, b, x) < 1e-4


def test_a_goal_below_rounding_gives_as_good_an_x_as_the_rounded_solution(call):
    """The solution is far larger than b, and takes many steps, each of which rounds it."""
    n = 400
    edges = 2.0 ** np.random.default_rng(3).integers(0, 4, n + 1)
    a = sparse.diags_array([-edges[1:-1], edges[1:] + edges[:-1], -edges[1:-1]], offsets=[-1, 0, 1]).tocsr()
    best = true_residual(a, np.ones(n), linalg.spsolve(a, np.ones(n)).astype(np.float32))
    x, _, _ = call("cg", a.astype(np.float32), np.ones(n, np.float32), rtol=0)
    assert true_residual(a, np.ones(n), x) < 2 * best


@pytest.mark.parametrize("preconditioner", PRECONDITIONERS)
@pytest.mark.parametrize(("dtype", "power"), [(np.float32, 100), (np.float64, 900)])
def test_scaling_by_powers_of_two_changes_nothing_else(call, draw, preconditioner, dtype, power):
    a, b = grid(dtype), draw.array((144,), dtype)
    x, iterations, _ = call("cg", a, b, rtol=1e-4, preconditioner=preconditioner)
    for of_a, of_b in [(0, power), (0, -power), (power, power), (-power, -power), (power, 0), (-power, 0)]:
        scaled = a * dtype(2.0**of_a), b * dtype(2.0**of_b)
        got, count, residual = call("cg", *scaled, rtol=1e-4, preconditioner=preconditioner)
        assert count == iterations
        assert residual <= 1e-4
        np.testing.assert_allclose(np.ldexp(got, of_a - of_b), x, atol=1e-5 * abs(x).max())


def test_nothing_is_iterated_where_nothing_is_to_do(call):
    a, ones = grid(), np.ones(144)
    for arguments, limit, wanted, residual in [
        ((a, 0 * ones, ones), None, 0 * ones, 0),
        ((a, a @ ones, ones), None, ones, 0),
        ((a, -ones), 0, 0 * ones, 1),
        ((sparse.csr_array((0, 0)), ones[:0]), None, ones[:0], 0),
    ]:
        got = call("cg", *arguments, max_iterations=limit)
        assert (got[0].tobytes(), got[1], got[2]) == (wanted.tobytes(), 0, residual)


@pytest.mark.parametrize("far", [1e6, 1e30])
def test_a_far_start_is_overcome_and_may_be_the_output(call, far):
    a, x = grid(), np.full(144, far)
    _, _, residual = call.into((x, np.zeros((), int), np.zeros(())), "cg", a, np.ones(144), x, rtol=1e-7)
    assert residual <= 1e-7
    np.testing.assert_allclose(x, linalg.spsolve(a, np.ones(144)), rtol=1e-5)


@pytest.mark.parametrize("preconditioner", PRECONDITIONERS)
@pytest.mark.parametrize(
    ("a", "b", "x0", "message"),
    [
        ([[1, 1], [1, 0]], [1, 1], None, "not positive definite: its diagonal has 0 in row 1"),
        ([[-2, 0], [0, 1]], [0, 0], None, "its diagonal has -2 in row 0"),
        ([[1, 0], [0, np.nan]], [1, 1], None, "its diagonal has nan in row 1"),
        ([[np.inf, 0], [0, 1]], [1, 1], None, "its diagonal has inf in row 0"),
        ([[1, 3], [3, 1]], [1, -1], None, "not positive definite.*iteration 1 met a direction"),
        ([[1, 1], [1, 1]], [1, -1], None, "not positive definite.*iteration 1 met a direction"),
        ([[1, np.nan], [np.nan, 1]], [1, 1], None, "(?i)nan"),
        ([[1, 0], [0, 1]], [1, np.inf], None, "b holds NaN or an infinity"),
        ([[1, 0], [0, 1]], [1, 1], [np.nan, 0], "x0 holds NaN"),
    ],
)
def test_a_system_that_cannot_be_solved_is_refused(call, preconditioner, a, b, x0, message):
    a, b, x0 = sparse.csr_array(np.array(a, float)), np.array(b, float), x0 and np.array(x0)
    with pytest.raises(CallError, match=message):
        call("cg", a, b, x0, preconditioner=preconditioner)


def test_one_triangle_of_a_matrix_is_named_as_the_cause_of_divergence(build, draw):
    with context(build) as opened, pytest.raises(CallError, match=r"a is not symmetric.*both triangles"):
        Caller(*opened)("cg", sparse.tril(grid(), format="csr"), draw.array((144,), float))
