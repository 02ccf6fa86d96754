"""The incomplete gamma function, and the gamma, chi-squared and Poisson distributions."""

from functools import partial
from itertools import product

from mpmath import mp, mpf

from writers import Coefficients, Real, Values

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


def log_poisson(count: Real, mean: Real) -> Real:
    return count * mp.log(mean) - mean - mp.loggamma(mpf(count) + 1)


def gamma_tails(shape: Real, point: Real) -> tuple[Real, Real]:
    """P and Q. mpmath's own is slow or fails for large shapes, so there the smaller tail is an integral."""
    a, x = mpf(shape), mpf(point)
    if a < 2000:
        return mp.gammainc(a, 0, x, regularized=True), mp.gammainc(a, x, regularized=True)
    width = mp.sign(x - a + 0.25) / (abs(x - a) / x + 1 / mp.sqrt(a))
    with mp.workdps(40):
        area = mp.quad(
            lambda u: mp.exp((a - 1) * mp.log1p(u * width / x) - u * width),
            [0, 4, 16, 70],
            method="gauss-legendre",
        )
    tail = abs(width) * area * mp.exp(log_poisson(a - 1, x))
    return (1 - tail, tail) if width > 0 else (tail, 1 - tail)


def gamma_quantile(a: float, log_p: Real, is_lower: bool, start: float) -> Real:
    """Newton's method on the logarithms of x and of the tail, which is concave in it."""
    x = mpf(start)
    for _ in range(50):
        tail = gamma_tails(a, x)[not is_lower]
        move = (log_p - mp.log(tail)) * tail / (a * mp.exp(log_poisson(a, x)))
        x *= mp.exp(move if is_lower else -move)
        if abs(move) < 1e-13:
            return x
    raise ArithmeticError(f"no quantile of {log_p} for the shape {a}")


def points_of(a: float) -> list[float]:
    """Both sides of each change of method, tails near 1e-300, and tails far beyond."""
    if a < 2000:
        return [1e-280, 1e-9, 0.59 * a, 0.61 * a, a + 1.9, a + 2.6, 1.5 * a + 30, 3 * a + 660, 1e100]
    return [0.3 * a, *(a + z * a**0.5 for z in (-36, -3, 0.01, 7, 36)), 40 * a]


def gamma_values(out: Values) -> None:
    scale = 0.3
    for a in (1e-200, 1e-10, 0.02, 0.9, 1, 7.3, 63.9, 64.1, 700, 3e4, 1e10):
        for q in (x * scale for x in points_of(a)):
            x = mpf(q) / scale
            lower, upper = gamma_tails(a, x)
            out.density("dgamma", (q, a, scale), mp.exp(log_poisson(a, x)) * a / q)
            out.tails("pgamma", (q, a, scale), lower, upper)
            is_lower, smaller = bool(lower < upper), min(lower, upper)
            p, log_p = float(smaller), float(mp.log(smaller))
            if p > 1e-307:
                root = gamma_quantile(a, mp.log(p), is_lower, float(x))
                out.add("qgamma", (p, a, scale), root * scale, lower_tail=is_lower)
            if log_p > -1e30:
                root = gamma_quantile(a, log_p, is_lower, float(x))
                out.add("qgamma", (log_p, a, scale), root * scale, lower_tail=is_lower, log_p=True)
    # The quotient of the point by the scale underflows.
    x = mpf(1e-300) / 1e100
    out.tails("pgamma", (1e-300, 0.1, 1e100), *gamma_tails(0.1, x))
    out.density("dgamma", (1e-300, 0.1, 1e100), mp.exp(log_poisson(0.1, x)) * 0.1 / 1e-300)


def chisq_values(out: Values) -> None:
    for df in (1, 5, 300):
        for x in (1e-12, 3.84, 1200):
            out.density("dchisq", (x, df), mp.exp(log_poisson(df / 2 - 1, mpf(x) / 2)) / 2)
            out.tails("pchisq", (x, df), *gamma_tails(df / 2, x / 2))
        for p in (0.95, 1 - 2**-53):
            out.add("qchisq", (p, df), 2 * gamma_quantile(df / 2, mp.log(1 - mpf(p)), False, df + 40))


def poisson_values(out: Values) -> None:
    for mean, z in product((1e-10, 0.7, 45.2, 1e10, 1e17), (-30, -2, 0, 5, 36)):
        k = float(max(0, round(mean + z * max(1, mean**0.5))))
        upper, lower = gamma_tails(mpf(k) + 1, mean)
        mass = mp.exp(log_poisson(k, mean))
        out.density("dpois", (k, mean), mass)
        out.density("dpois_raw", (k + 0.5, mean), mp.exp(log_poisson(k + 0.5, mean)))
        out.tails("ppois", (k, mean), lower, upper)
        if mean < 1e15:
            # Halfway through the jump at k.
            middle = lower - mass / 2 if lower < upper else upper + mass / 2
            out.add("qpois", (mp.log(middle), mean), k, lower_tail=bool(lower < upper), log_p=True)


def binomial_values(out: Values) -> None:
    for size, p, z in product((0.7, 30, 1e10), (2**-40, 0.375), (-30, -1, 0.5, 30)):
        x = min(size, max(0, size * p + z * (size * p) ** 0.5))
        mass = mp.binomial(size, x) * mpf(p) ** x * mpf(1 - p) ** (size - mpf(x))
        out.density("dbinom_raw", (x, size, p, 1 - p), mass)


def values(out: Values) -> None:
    gamma_values(out)
    chisq_values(out)
    poisson_values(out)
    binomial_values(out)
