"""The incomplete gamma function, and the gamma, chi-squared and Poisson distributions."""

from functools import partial

from mpmath import mp, mpf

from writers import Coefficients, Real

LEAST_UNIFORM_SHAPE = 64


def temme_series(orders: int, terms: int) -> list[list[Real]]:
    """Taylor's series of each c_k(eta), by DLMF 8.12.11. With m = x / a - 1, m m' = eta (1 + m)."""
    m = [mpf(0), mpf(1)]
    for n in range(2, terms + 2 * orders + 2):
        m.append(m[n - 1] / (n + 1) - mp.fsum(m[i] * m[n + 1 - i] for i in range(2, n)) / 2)
    inverse = [mpf(1)]
    for n in range(1, len(m) - 1):
        inverse.append(-mp.fsum(m[i + 1] * inverse[n - i] for i in range(1, n + 1)))
    series = [inverse[1:]]
    while len(series) < orders:
        last = series[-1]
        series.append([(n + 2) * last[n + 2] - last[1] * series[0][n] for n in range(len(last) - 2)])
    return series


def coefficients(out: Coefficients) -> None:
    counts = (12, 11, 9, 8, 6, 5, 3)
    for order, (count, series) in enumerate(zip(counts, temme_series(len(counts), 30), strict=True)):
        weight = mpf(LEAST_UNIFORM_SHAPE) ** -order
        out.minimax(
            f"temme_{order}",
            f"c_{order}(eta) of DLMF 8.12.8 from -0.471 to 0.435, weighed by {LEAST_UNIFORM_SHAPE}^-{order}.",
            partial(mp.polyval, series[::-1]),
            (-0.471, 0.435),
            count,
            partial(lambda constant, _: constant, weight),
        )
