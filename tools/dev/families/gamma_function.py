"""The gamma and beta functions, and binomial coefficients."""

from collections.abc import Callable, Sequence

from mpmath import mp, mpf

from writers import Coefficients, Real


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
