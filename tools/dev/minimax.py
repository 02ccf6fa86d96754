"""Fits polynomials with the least largest weighted error, in decimal arithmetic, and rounds them."""

import math
import struct
from collections.abc import Callable, Sequence
from decimal import Decimal
from itertools import groupby
from typing import NamedTuple

Function = Callable[[Decimal], Decimal]
MOST_ROUNDS = 20


class Point(NamedTuple):
    x: Decimal
    y: Decimal
    weight: Decimal


def to_float32(value: Decimal) -> Decimal:
    return Decimal(struct.unpack("f", struct.pack("f", float(value)))[0])


def to_float64(value: Decimal) -> Decimal:
    return Decimal(float(value))


def nodes(low: Decimal, high: Decimal, count: int) -> list[Decimal]:
    """Points strictly inside the interval, which crowd towards its ends as Chebyshev's nodes do."""
    steps = (Decimal(2 * i + 1) / (2 * count) for i in range(count))
    return [low + (high - low) * t * t * (3 - 2 * t) for t in steps]


def errors(points: Sequence[Point], coefficients: Sequence[Decimal]) -> list[Decimal]:
    found = []
    for x, y, weight in points:
        value = Decimal(0)
        for coefficient in reversed(coefficients):
            value = value * x + coefficient
        found.append((value - y) * weight)
    return found


def largest_error(points: Sequence[Point], coefficients: Sequence[Decimal]) -> Decimal:
    return max(map(abs, errors(points, coefficients)))


def solve(rows: list[list[Decimal]]) -> list[Decimal]:
    """Gauss-Jordan elimination. Each row ends with its right-hand side."""
    for i in range(len(rows)):
        pivot = max((abs(rows[j][i]), j) for j in range(i, len(rows)))[1]
        rows[i], rows[pivot] = rows[pivot], rows[i]
        unit = [value / rows[i][i] for value in rows[i]]
        rows = [[a - row[i] * b for a, b in zip(row, unit, strict=True)] for row in rows]
        rows[i] = unit
    return [row[-1] for row in rows]


def peaks(error: Sequence[Decimal], count: int) -> list[int]:
    """Where the error peaks with alternating signs: at most `count` places, among them the highest."""
    runs = groupby(range(len(error)), key=lambda i: error[i] > 0)
    places = [max(run, key=lambda i: abs(error[i])) for _, run in runs]
    while len(places) > count:
        places.pop(0 if abs(error[places[0]]) < abs(error[places[-1]]) else -1)
    return places


def remez(points: Sequence[Point], terms: int) -> list[Decimal]:
    """Remez's exchange on these points. The lowest power's coefficient comes first."""
    places = [(len(points) - 1) * i // terms for i in range(terms + 1)]
    rounds = []
    for _ in range(MOST_ROUNDS):
        chosen = [points[place] for place in places]
        rows = [
            [*(x**power for power in range(terms)), (-1) ** i / weight, y]
            for i, (x, y, weight) in enumerate(chosen)
        ]
        rounds.append(solve(rows)[:terms])
        previous, places = places, peaks(errors(points, rounds[-1]), terms + 1)
        if places == previous or len(places) <= terms:
            break
    return min(rounds, key=lambda coefficients: largest_error(points, coefficients))


def fit(points: Sequence[Point], terms: int, rounded: Function) -> list[Decimal]:
    """Rounds the best polynomial. Where it helps, the higher terms are fitted again after each rounding."""
    best = [rounded(value) for value in remez(points, terms)]
    rest = points
    for done in range(1, min(terms, 4)):
        rest = [Point(x, (y - best[done - 1]) / x, weight * abs(x)) for x, y, weight in rest]
        refitted = best[:done] + [rounded(value) for value in remez(rest, terms - done)]
        best = min(best, refitted, key=lambda candidate: largest_error(points, candidate))
    return best


def split(value: Decimal, bits: Sequence[int]) -> list[Decimal]:
    """Parts with these numbers of significant bits, whose sum is close to `value`."""
    parts = []
    for count in bits:
        unit = Decimal(2) ** (math.frexp(value)[1] - count)
        parts.append(round(value / unit) * unit)
        value -= parts[-1]
    return parts
