"""The studentized range, by fine trapezoid rules in gmpy2's numbers, since mpmath's are too slow for them."""

import math
from collections.abc import Callable
from functools import cache
from itertools import count

import gmpy2
from mpmath import mp, mpf

from writers import Real, Values

BITS = 128
Law = tuple[float, float, float]


def lattice_sum(term: Callable[[int], Real], start: int) -> Real:
    """Sums a sequence with one peak, outwards from `start`, or from past it where its terms underflow."""
    while not (total := term(start)):
        start += 1
    for side in (-1, 1):
        for k in count(start + side, side):
            value = term(k)
            total += value
            if value <= total * 1e-19:
                break
    return total


def range_tail(w: Real, means: float, is_lower: bool) -> Real:
    """Integrates over the least of the numbers."""
    n, root = gmpy2.mpfr(means) - 1, gmpy2.sqrt(2 * gmpy2.const_pi())
    if w > 1e4:
        return gmpy2.mpfr(int(is_lower))
    if w < 1e-10:
        lower = gmpy2.sqrt(n + 1) * (w / root) ** n
        return lower if is_lower else 1 - lower
    bend = means * (1 + w) * gmpy2.exp(-w * w / 8) if is_lower else 0
    spacing = gmpy2.mpfr(0.5 / math.sqrt(2 + bend + 8 * math.log(means)))

    def tail(z: Real) -> Real:
        return gmpy2.erfc(z / gmpy2.sqrt(2)) / 2

    def term(k: int) -> Real:
        z = k * spacing - w / 2
        above = tail(z)
        inside = n * gmpy2.log1p(-tail(z + w) / above)
        return gmpy2.exp(-z * z / 2) * above**n * (gmpy2.exp(inside) if is_lower else -gmpy2.expm1(inside))

    return (n + 1) * spacing / root * lattice_sum(term, 0)


@cache
def log_range_share(w: Real, means: float) -> Real:
    """The logarithm of the range's lower tail, from the smaller tail."""
    if means == 2:
        return gmpy2.log(gmpy2.erf(w / 2)) if w < 1 else gmpy2.log1p(-gmpy2.erfc(w / 2))
    if means * gmpy2.erfc(w / math.sqrt(8)) > 1:
        return gmpy2.log(range_tail(w, means, True))
    return gmpy2.log1p(-range_tail(w, means, False))


def tukey_tail(q: float, law: Law, is_lower: bool) -> Real:
    """The nodes are on a lattice in log(w), so that laws share the tails of their ranges."""
    ranges, means, df = law

    def of_ranges(w: Real) -> Real:
        log_share = ranges * log_range_share(w, means)
        return gmpy2.exp(log_share) if is_lower else -gmpy2.expm1(log_share)

    with gmpy2.context(precision=BITS):
        shape, log_q = gmpy2.mpfr(df) / 2, gmpy2.log(gmpy2.mpfr(q))
        if df == math.inf:
            return mpf(str(of_ranges(gmpy2.mpfr(q))))
        sharpness = max(16, 8 * math.log(ranges * means), 3 * math.sqrt(df + min(ranges * means, 300)))
        spacing = gmpy2.exp2(-math.ceil(math.log2(sharpness)))
        factor = shape * gmpy2.log(shape) - gmpy2.lgamma(shape)[0]

        def term(k: int) -> Real:
            x = k * spacing - log_q
            return gmpy2.exp(factor + shape * (2 * x - gmpy2.exp(2 * x))) * of_ranges(gmpy2.exp(k * spacing))

        start = log_q if is_lower else log_q - gmpy2.log1p(gmpy2.exp(2 * log_q) / (2 * df)) / 2
        return mpf(str(2 * spacing * lattice_sum(term, int(start / spacing))))


def values(out: Values) -> None:
    inf = math.inf
    cases: dict[Law, tuple[float, ...]] = {
        (1, 2, 2): (1e-290, 0.5, 9, 1e140),
        (1, 2, 1e10): (1e-8, 3, 50, 1000),
        (3.5, 2, 2.5): (1e-70, 1, 6, 1e200),
        (200, 2, 700): (0.5, 4, 5, 80),
        (1e6, 2, 3): (1, 6, 1e4),
        (1e30, 2, 30): (14, 17, 60),
        (1e100, 2, 2): (10, 30, 40, 1e3),
        (1, 3, 2): (1e-140, 0.3, 3, 1e100),
        (1, 3, 12): (0.01, 1.5, 3.77, 12, 1e20),
        (2, 3, 5): (0.1, 2, 8),
        (1, 3, 1e5): (0.7, 45),
        (1, 2.5, 20): (0.2, 4, 100),
        (1, 10, 4): (1e-30, 1, 3, 7, 1e60),
        (3, 10, 60): (1e-9, 2, 4, 20),
        (1, 100, 8): (0.002, 3, 6, 300),
        (1, 1e4, 25): (1, 7, 10, 1e5),
        (1, 3, inf): (1e-100, 0.99, 1.01, 5, 20, 23, 52, 300),
        (2, 7.25, inf): (0.3, 2.5, 3, 9, 18),
        (1, 256, inf): (0.2, 3, 5.5, 6, 14),
        (1, 1e4, inf): (0.5, 4, 7.5, 8, 16, 40),
        (1, 1e10, inf): (5, 11.8, 12.5, 13.5, 20),
    }
    for law, points in cases.items():
        for q in points:
            is_lower = q * q < 1 + 3.5 * math.log(law[0] * law[1] ** 2 / 4)
            tail = tukey_tail(q, law, is_lower)
            out.tails("ptukey", (q, *law), *((tail, 1 - tail) if is_lower else (1 - tail, tail)))
            # Rounding the probability moves its quantile by under 2e-13.
            out.add("qtukey", (float(mp.log(tail)), *law), q, lower_tail=is_lower, log_p=True)
            if tail > 1e-300:
                out.add("qtukey", (float(tail), *law), q, lower_tail=is_lower)
