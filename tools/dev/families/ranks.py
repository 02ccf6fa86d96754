"""Wilcoxon's rank sum and signed rank statistics, from exact counts."""

from itertools import accumulate
from math import comb
from operator import add, sub

from mpmath import mp, mpf

from writers import Values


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


def values(out: Values) -> None:
    """For the largest sizes, only the far tail can be counted in good time."""
    pairs = (3, 4), (20, 20), (21, 22), (1, 10000), (4, 9999), (9, 5000), (25, 1001), (60, 55), (300, 400)
    for sizes in (*pairs, (10000, 10000)):
        top = sizes[0] * sizes[1]
        counts = rank_sum_counts(min(sizes), max(sizes), top // 2 if sizes in pairs else 4000)
        add_rows(out, "wilcox", sizes, top, comb(sum(sizes), sizes[0]), counts)
    for size in (5, 28, 29, 50, 85, 200, 1000, 10000):
        top = size * (size + 1) // 2
        add_rows(out, "signrank", (size,), top, 2**size, signed_rank_counts(size, top // 2 if size <= 1000 else 4000))
