"""The non-central chi-squared, beta, F and t distributions.

The first three compare X, of a gamma distribution whose shape is `a` plus a Poisson count with mean `m`, with
`level` Y / b, where Y has the gamma distribution of shape `b`. An infinite `b` makes Y / b one.
"""

from collections.abc import Callable
from typing import NamedTuple

from mpmath import mp, mpf

from writers import Real, Values

NEGLIGIBLE = 1e-45


class Point(NamedTuple):
    lower: Real
    upper: Real
    density: Real


def fraction(part: Callable[[int], tuple[Real, Real]]) -> Real:
    """1 / (b0 + a1 / (b1 + ...)) by Lentz's method, where `part(k)` is a_k and b_k."""
    value = ratio = part(0)[1]
    inverse, changes, k = mpf(0), [mpf(1), mpf(1)], 0
    while max(changes) > NEGLIGIBLE:
        k += 1
        above, beside = part(k)
        inverse, ratio = 1 / (beside + above * inverse), beside + above / ratio
        changes[k % 2] = abs(inverse * ratio - 1)
        value *= inverse * ratio
    return 1 / value


def beta_fraction(a: Real, b: Real, x: Real) -> Real:
    """DLMF 8.17.22."""

    def part(k: int) -> tuple[Real, Real]:
        n = k // 2
        above = -(a + n) * (a + b + n) if k % 2 else n * (b - n)
        return above * x / ((a + k - 1) * (a + k)) if k else 0, mpf(1)

    return fraction(part)


def central_term(a: Real, b: Real, level: Real) -> Real:
    """What the lower tail loses when `a` grows by one."""
    if b == mp.inf:
        return mp.exp(a * mp.log(level) - level - mp.loggamma(a + 1))
    powers = -a * mp.log1p(b / level) - b * mp.log1p(level / b)
    return mp.exp(powers + mp.loggamma(a + b) - mp.loggamma(a + 1) - mp.loggamma(b))


def central_tails(a: Real, b: Real, level: Real) -> tuple[Real, Real]:
    term = central_term(a, b, level)
    if b == mp.inf and level > a + 20:
        upper = a * term * fraction(lambda k: (k * (a - k), level + 2 * k + 1 - a))
    elif b == mp.inf:
        lower = term * mp.hyp1f1(1, a + 1, level)
        return lower, 1 - lower
    elif level / b > (a + 1) / (b + 1):
        upper = a / b * term * beta_fraction(b, a, b / (b + level))
    else:
        lower = term * beta_fraction(a, b, level / (b + level))
        return lower, 1 - lower
    return 1 - upper, upper


def by_inversion(a: Real, b: Real, m: Real, level: Real, saddle: Real) -> Point:
    """Inverts the moment generating function of X - level Y / b on a line that keeps off the pole at 0."""
    width = 1 / mp.sqrt(a / saddle**2 + 2 * m / saddle**3 + (a / saddle + m / saddle**2) ** 2 / b)
    start = 1 - saddle + (2 if saddle < 1 else -2) * width
    tail = slope = mpf(0)
    for k in range(80):
        s = mp.mpc(start, (k + 0.5) * width / 6)
        of_y = s * level if b == mp.inf else b * mp.log1p(s * level / b)
        term = mp.exp(m * s / (1 - s) - a * mp.log1p(-s) - of_y) * width / 6 / mp.pi
        tail, slope = tail + (term / s).real, slope + (term * level / (1 + s * level / b)).real
    return Point(1 - tail, tail, slope) if start > 0 else Point(-tail, 1 + tail, slope)


def mixture(a: Real, b: Real, m: Real, level: Real, first: Real = 0) -> Point:
    """The density is by log(level). The counts are `first`, `first` + 1 and so on."""
    a, b, m, level = mpf(a), mpf(b), mpf(m), mpf(level)
    with mp.extradps(int(mp.log10(1 + a + m + level + (b if b < mp.inf else 0)) * 2)):
        scaled = level / (1 + level / b)
        linear, constant = a - m * scaled / b, m * scaled * (1 + a / b)
        root = mp.sqrt(linear**2 + 4 * constant)
        peak = 2 * constant / (root + linear) if linear > 0 else (root - linear) / 2
        if b > 3000 and peak + (0 if first else a) > 3000:
            point = by_inversion(a, b, m, level, m / peak)
            if not first or peak > 3000:
                return point
        spread = mp.sqrt(peak)
        stride = int(spread / 3) if peak > 3000 else 1
        least = max(0, int(peak - 13 * spread))
        counts = [mpf(j) + first for j in range(least, int(peak + 13 * spread) + 30, stride)]
        weights = [stride * mp.exp(j * mp.log(m) - m - mp.loggamma(j + 1)) for j in counts]
        terms = [central_term(a + j, b, level) for j in counts]
        if stride > 1:
            lowers, uppers = map(list, zip(*(central_tails(a + j, b, level) for j in counts), strict=True))
        else:
            lowers, uppers = (
                [central_tails(a + counts[-1], b, level)[0]],
                [central_tails(a + counts[0], b, level)[1]],
            )
            for k in range(len(counts) - 1):
                lowers.insert(0, lowers[0] + terms[-2 - k])
                uppers.append(uppers[-1] + terms[k])
        lower, upper = mp.fdot(weights, lowers), mp.fdot(weights, uppers)
        slope = mp.fdot(weights, [(a + j) * term for j, term in zip(counts, terms, strict=True)])
        whole = mp.erf(mp.sqrt(m)) if first else 1
        # The counts are those that matter to the tail on the level's side of the mean.
        if level < a + m:
            return Point(lower, upper if m < 1 else whole - lower, slope)
        return Point(lower if peak < m + 1 else whole - upper, upper, slope)


def nchisq(x: float, df: float, ncp: float) -> Point:
    point = mixture(mpf(df) / 2, mp.inf, mpf(ncp) / 2, mpf(x) / 2)
    return point._replace(density=point.density / x)


def nbeta(x: float, a: float, b: float, ncp: float) -> Point:
    point = mixture(a, b, mpf(ncp) / 2, mpf(x) * b / (1 - mpf(x)))
    return point._replace(density=point.density / x / (1 - mpf(x)))


def nf(x: float, df1: float, df2: float, ncp: float) -> Point:
    point = mixture(mpf(df1) / 2, mpf(df2) / 2, mpf(ncp) / 2, mpf(x) * df1 / 2)
    return point._replace(density=point.density / x)


def opposite_t(size: Real, df: Real, ncp: Real) -> Point:
    """At -size, where neither that nor `ncp` is negative: the mean of Phi(-size S - ncp) over log(S)."""
    peak = 2 * (df + 1) / (size * ncp + mp.sqrt((size * ncp) ** 2 + 4 * (df + size**2) * (df + 1)))
    constant = mp.log(2) + df / 2 * mp.log(df / 2) - mp.loggamma(df / 2)
    width, lower, density = 1 / mp.sqrt(df + 9), mpf(0), mpf(0)
    for direction in (1, -1):
        v, term = mpf(direction) / 12, mpf(1)
        while term > lower * 1e-25 or abs(v) < 1:
            stretch = mp.exp(-v / 3 - 4)
            s = peak * mp.exp(width * (v - stretch))
            weight = mp.exp(constant + df * (mp.log(s) - s * s / 2)) * width * (1 + stretch / 3) / 6
            term = weight * mp.ncdf(-size * s - ncp)
            lower, density = lower + term, density + weight * s * mp.npdf(size * s + ncp)
            v += mpf(direction) / 6
    return Point(lower, 1 - lower, density)


def nt(x: float, df: float, ncp: float) -> Point:
    if ncp < 0:
        upper, lower, density = nt(-x, df, -ncp)
        return Point(lower, upper, density)
    if x <= 0:
        return opposite_t(-mpf(x), mpf(df), mpf(ncp))
    even, odd = (mixture(0.5, mpf(df) / 2, mpf(ncp) ** 2 / 2, mpf(x) ** 2 / 2, first) for first in (0, 0.5))
    lower = mp.ncdf(-ncp) + (even.lower + odd.lower) / 2
    return Point(lower, (even.upper + odd.upper) / 2, (even.density + odd.density) / x)


def add(out: Values, law: Callable[..., Point], x: float, *parameters: float) -> None:
    """The density, the smaller tail and its quantile, as logarithms where they are too small for a double."""
    name, (lower, upper, density) = law.__name__, law(x, *parameters)
    is_lower, tail = bool(lower < upper), min(lower, upper)
    is_far = bool(tail < 1e-300)
    if 1e-300 < density < 1e300:
        out.add(f"d{name}", (x, *parameters), density)
    else:
        out.add(f"d{name}", (x, *parameters), mp.log(density), log=True)
    exact = mp.log(tail) if is_far else tail
    out.add(f"p{name}", (x, *parameters), exact, lower_tail=is_lower, log_p=is_far)
    if not is_far:
        out.add(f"p{name}", (x, *parameters), mp.log1p(-tail), lower_tail=not is_lower, log_p=True)
    # Newton's step makes up for the rounding of the probability. A quantile that this moves far is ill-posed.
    rate = density / (tail if is_far else 1) * (1 if is_lower else -1)
    if abs(exact) < 100 * abs(rate * x):
        quantile = x + (float(exact) - exact) / rate
        out.add(f"q{name}", (float(exact), *parameters), quantile, lower_tail=is_lower, log_p=is_far)


def values(out: Values) -> None:
    for df, ncp in (
        (1e-10, 1e-10),
        (0.3, 7),
        (5, 150),
        (900.7, 3),
        (2.2, 700),
        (1e10, 40),
        (3.3, 1e10),
        (7e19, 1e20),
    ):
        mean, spread = df + ncp, (2 * df + 4 * ncp) ** 0.5
        near = [mean + z * spread for z in (-35, -6, -0.1, 2, 33)]
        for x in (mean * 1e-100, mean / 9, *near, mean * 2 + 1100, mean * 1e30):
            if x > 0:
                add(out, nchisq, x, df, ncp)
    for shapes in ((1e-10, 1e-10, 1e-10), (0.4, 2.5, 9), (30, 1e-10, 200), (7, 90.5, 3000), (500, 800, 900)):
        for x in (1e-200, 1e-6, 0.2, 0.55, 0.96, 1 - 1e-9):
            add(out, nbeta, x, *shapes)
    for x in (0.1, 0.4998, 0.500003, 0.5001):
        add(out, nbeta, x, 5e9, 1e10, 1e10)
    for x in (0.5, 1 - 1e-7, 1 - 1e-9, 1 - 1e-15):
        add(out, nbeta, x, 1.5, 4.2, 1e10)
    for df1, df2, ncp in (
        (1e-10, 3, 2),
        (4, 0.1, 25),
        (6, 1e10, 80),
        (1e10, 7, 1e4),
        (3, 300, 1e10),
        (2, 5, 1e100),
    ):
        for ratio in (1e-150, 0.004, 0.9, 12, 1e100):
            add(out, nf, ratio * (1 + ncp / df1), df1, df2, ncp)
    add(out, nf, 1e308, 1e10, 1, 6)
    add(out, nf, 1e-308, 1e-3, 1e10, 6)
    for df, ncp in ((1e-10, 1), (0.3, -0.01), (1, 6), (8.5, -30), (60, 200), (1e4, 3), (1e10, -20)):
        for x in (-1e250, -700, -9, -0.02, 0, 1e-200, 0.6, 45, 1e30, 0.93 * ncp):
            add(out, nt, x, df, ncp)
    for df, ncp in ((4, 1e10), (1e10, 123456.7), (1e19, 1e10)):
        for ratio in (-1, 0.1, 1 - 20 / df**0.5 if df > 4 else 0.7, 1 + 3 / df**0.5, 1e9):
            add(out, nt, ratio * ncp, df, ncp)
