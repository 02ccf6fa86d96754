"""The gamma and beta functions, and binomial coefficients."""

import math
from collections.abc import Callable, Sequence
from itertools import combinations_with_replacement, product

from mpmath import mp, mpf

from writers import Coefficients, Real, Values


def rational(
    out: Coefficients,
    name: str,
    about: str,
    function: Callable[[Real], Real],
    place: Callable[[Real], Real],
    counts: tuple[int, int],
) -> None:
    """NAME_above / NAME_below meets `function` at the `place` of each of Chebyshev's nodes on (0, 1)."""

    def points(count: int) -> list[Real]:
        return [place((1 - mp.cospi((i + mpf(0.5)) / count)) / 2) for i in range(count)]

    upper, lower = counts
    pairs = [(x, function(x)) for x in points(upper + lower - 1)]
    rows = [[x**k for k in range(upper)] + [-y * x**k for k in range(1, lower)] for x, y in pairs]
    terms = list(mp.lu_solve(mp.matrix(rows), mp.matrix([y for _, y in pairs])))
    above, below = [float(term) for term in terms[:upper]], [1.0, *map(float, terms[upper:])]
    error = max(
        abs(mp.polyval(above[::-1], x) / mp.polyval(below[::-1], x) / function(x) - 1) for x in points(200)
    )
    out.polynomial(f"{name}_above", f"{about} Its relative error is {float(error):.1e}.", above)
    out.polynomial(f"{name}_below", f"The denominator of {name}_above.", below)


def stirling_error(x: Real) -> Real:
    return mp.loggamma(x) - (x - 0.5) * mp.log(x) + x - mp.log(2 * mp.pi) / 2


def lgamma_zero(halves: int) -> Real:
    """The zero of log |gamma| between -halves / 2 and half a unit lower."""
    pole, side = (halves + 1) // 2, 1 if halves % 2 else -1
    log_distance = mp.findroot(
        lambda t: mp.log(abs(mp.gamma(side * mp.exp(t) - pole))),
        (-mp.loggamma(pole + 1) - 0.2, -mp.loggamma(pole + 1) - 0.1),
        tol=1e-80,
    )
    return side * mp.exp(log_distance) - pole


def in_two_parts(numbers: Sequence[Real]) -> list[Real]:
    return [part for number in numbers for part in (float(number), number - float(number))]


def coefficients(out: Coefficients) -> None:
    rational(
        out,
        "lgamma",
        "lgamma(x) = (x - 1) (x - 2) p(x) / q(x) for x from 3 / 4 to 4.",
        lambda x: mp.loggamma(x) / ((x - 1) * (x - 2)),
        lambda t: 0.75 * (mpf(16) / 3) ** t,
        (8, 9),
    )
    rational(
        out,
        "stirling",
        "The error of Stirling's formula is p(x) / q(x) for x from 1 on.",
        stirling_error,
        lambda t: 2 / t - 1,
        (8, 9),
    )
    out.minimax(
        "stirling_terms",
        "The error of Stirling's formula is p(1 / x^2) / x for x from 4 on.",
        lambda z: stirling_error(1 / mp.sqrt(z)) / mp.sqrt(z),
        (0, mpf(1) / 16),
        8,
        lambda z: mpf(1) / 4,
    )
    out.array(
        "stirling_series",
        "The terms of Stirling's series (DLMF 5.11.1).",
        [mp.bernoulli(2 * k) / (2 * k * (2 * k - 1)) for k in range(1, 9)],
    )
    out.array(
        "lgamma_zeros",
        "The zeros of lgamma from -2 to -17, one in each half of a unit, each as the sum of two doubles.",
        in_two_parts([lgamma_zero(halves) for halves in range(4, 34)]),
    )
    out.array(
        "factorials", "All factorials that a double holds, from 0!.", [mp.factorial(n) for n in range(171)]
    )


def around(zero: Real) -> list[float]:
    """The doubles next to a zero, and two further off."""
    x = float(zero)
    return [math.nextafter(x, -math.inf), x, math.nextafter(x, math.inf), x + 1e-9, x - 1e-3]


def gamma_values(out: Values) -> None:
    sizes = (1e-300, 1e-17, 1e-5, 0.2, 0.26, 0.5, 0.74, 0.76, 1.5, 2.9, 3.99, 4.01, 9.3, 23.9, 24.1, 170.6)
    zeros = [1, 2, *map(lgamma_zero, (4, 5, 6, 7, 10, 15, 24, 29, 33))]
    far = (4e4 + 0.5, 1e10, 1e300, -171.0000000001, -1e10 - 0.25, -2.5, -2.6)
    for x in (*sizes, *(-size for size in sizes), *far, *(x for zero in zeros for x in around(zero))):
        if x > 0 or x % 1:
            gamma = mp.gamma(x)
            out.add("gammafn", (x,), gamma)
            out.add("lgammafn", (x,), mp.log(abs(gamma)))
            out.add("lgammafn_sign", (x,), mp.log(abs(gamma)), mp.sign(gamma))
    for x in (*sizes, *(-size for size in sizes), 1 + 2**-52, 2**-53 - 1, 1e10):
        out.add("lgamma1p", (x,), mp.log(abs(mp.gamma(1 + mpf(x)))))


def beta_values(out: Values) -> None:
    sizes = (1e-300, 1e-10, 0.4, 1, 1.0001, 2.5, 37, 480.5, 1e10, 1e300)
    for a, b in combinations_with_replacement(sizes, 2):
        logarithm = mp.loggamma(a) + mp.loggamma(b) - mp.loggamma(mpf(a) + b) if a != 1 else -mp.log(b)
        out.add("beta", (b, a), mp.exp(logarithm))
        out.add("lbeta", (a, b), logarithm)
    for n, k in product(
        (-1e10, -40.5, -3, 1e-10, 0.5, 7.25, 56, 60 + 1e-9, 171, 1000, 1e10), (2, 7, 29, 30, 55, 500)
    ):
        coefficient = mp.ff(n, k) / mp.factorial(k)
        out.add("choose", (n, k), coefficient)
        out.add("lchoose", (n, k), mp.log(abs(coefficient)))


def values(out: Values) -> None:
    with mp.workdps(340):
        gamma_values(out)
        beta_values(out)
