"""Wilcoxon's rank sum and signed rank statistics, from exact counts."""

from itertools import accumulate
from math import comb
from operator import add, sub

from mpmath import mp, mpf

from writers import Real, Values


def rank_sum_counts(few: int, many: int, last: int) -> list[int]:
    """The coefficients of the Gaussian binomial, up to the power `last`."""
    counts = [1] + [0] * last
    for i in range(1, min(few, last) + 1):
        counts[many + i :] = map(sub, counts[many + i :], counts)
        for start in range(i):
            counts[start::i] = accumulate(counts[start::i])
    return counts


def signed_rank_counts(size: int, last: int) -> list[int]:
    counts = [1] + [0] * last
    for i in range(1, min(size, last) + 1):
        counts[i:] = map(add, counts[i:], counts)
    return counts


def add_rows(out: Values, name: str, sizes: tuple[int, ...], top: int, total: int, counts: list[int]) -> None:
    sums, last = list(accumulate(counts)), len(counts) - 1
    for turn, value in enumerate(sorted({min(last, 208), last // 20, last // 2, last * 9 // 10, last})):
        is_mirrored = turn % 2 == 1
        small = mpf(sums[value]) / total
        out.density(f"d{name}", (top - value if is_mirrored else value, *sizes), mpf(counts[value]) / total)
        x = top - 1 - value if is_mirrored else value
        out.tails(f"p{name}", (x, *sizes), *((1 - small, small) if is_mirrored else (small, 1 - small)))
        # A probability within the step up to this value.
        within = small - mpf(counts[value]) / total / 100
        out.add(f"q{name}", (float(mp.log(within)), *sizes), value, log_p=True)
        if within > 1e-300:
            out.add(f"q{name}", (float(within), *sizes), top - value, lower_tail=False)


def add_integrated_rows(out: Values, name: str, sizes: tuple[int, ...], above: range, below: range) -> None:
    """For sizes too large to count, integrates the cumulants' series along a line near the saddle point.

    The statistic plus uniform numbers of `below` values each has the law of a sum of those of `above` values.
    """
    powers = [sum(i**k for i in above) - sum(i**k for i in below) for k in range(2, 82, 2)]
    series = [mp.bernoulli(k) / k / mp.factorial(k) * powers[k // 2 - 1] for k in range(80, 0, -2)] + [0]
    mean, sd = mpf(sum(above) - sum(below)) / 2, mp.sqrt(mpf(powers[0]) / 12)
    for z in (0.1, 2, 8, 34):
        x = int(mean - z * sd)
        line = [mp.mpc(-max(z, 3), mpf(j) / 4) / sd for j in range(-50, 51)]
        terms: list[Real] = [
            mp.exp(mp.polyval(series, s * s) + s * (mean - x)) / (8 * mp.pi * sd) for s in line
        ]
        lower = sum(term / -mp.expm1(s) for term, s in zip(terms, line, strict=True)).real
        out.density(f"d{name}", (x, *sizes), sum(terms).real)
        out.tails(f"p{name}", (x, *sizes), lower, 1 - lower)
        out.add(f"q{name}", (float(lower * (1 - 1e-9)), *sizes), x)


def values(out: Values) -> None:
    add_integrated_rows(out, "wilcox", (10000, 10000), range(10001, 20001), range(1, 10001))
    add_integrated_rows(out, "wilcox", (9000, 3001), range(9001, 12002), range(1, 3002))
    add_integrated_rows(out, "signrank", (10000,), range(2, 20001, 2), range(1, 10001))
    pairs = (3, 4), (20, 20), (21, 22), (1, 10000), (4, 9999), (9, 5000), (25, 1001), (60, 55), (300, 400)
    for sizes in (*pairs, (10000, 10000)):
        top = sizes[0] * sizes[1]
        counts = rank_sum_counts(min(sizes), max(sizes), top // 2 if sizes in pairs else 4000)
        add_rows(out, "wilcox", sizes, top, comb(sum(sizes), sizes[0]), counts)
    for size in (5, 28, 29, 50, 85, 200, 1000, 10000):
        top = size * (size + 1) // 2
        add_rows(
            out,
            "signrank",
            (size,),
            top,
            2**size,
            signed_rank_counts(size, top // 2 if size <= 1000 else 4000),
        )
