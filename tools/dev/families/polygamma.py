"""The derivatives of log gamma."""

from functools import partial

from mpmath import mp, mpf

from families.gamma_function import around, in_two_parts, rational
from writers import Coefficients, Real, Values


def coefficients(out: Coefficients) -> None:
    zero = mp.findroot(mp.digamma, 1.46)
    out.constants("The positive zero of digamma.", DIGAMMA_ZERO=zero, DIGAMMA_ZERO_LOW=zero - float(zero))
    rational(
        out,
        "digamma",
        "digamma(x) = (x - DIGAMMA_ZERO) p(x) / (x q(x)) for x up to 4.",
        lambda x: x * mp.digamma(x) / (x - zero),
        lambda t: 5**t - 1,
        (9, 8),
    )
    out.minimax(
        "digamma_terms",
        "digamma(x) = log(x) - 1 / (2 x) - p(1 / x^2) / x^2 for x from 4 on.",
        lambda z: (-mp.log(z) / 2 - mp.sqrt(z) / 2 - mp.digamma(1 / mp.sqrt(z))) / z,
        (0, mpf(1) / 16),
        9,
        lambda z: 2 * mp.sqrt(z),
    )
    out.array(
        "bernoulli_terms",
        "B(2 k) / (2 k)! from k = 1, each as the sum of two doubles.",
        in_two_parts([mp.bernoulli(2 * k) / mp.factorial(2 * k) for k in range(1, 13)]),
    )


def polygamma(n: int, x: Real) -> Real:
    """mpmath's own takes a step for each unit below 0."""
    if x > 0:
        return mp.psi(n, x)
    mirrored = mp.psi(n, mp.ceil(x) - x)
    return (mp.psi(n, x - mp.floor(x)) - (-1) ** n * mirrored) + (-1) ** n * mp.psi(n, 1 - mpf(x))


def zero_above(n: int, pole: int) -> Real:
    ends = (pole + mpf("0.01"), pole + mpf("0.6")) if n == 0 else (pole + mpf("0.45"), pole + mpf("0.55"))
    return mp.findroot(partial(polygamma, n), ends, solver="anderson")


def values(out: Values) -> None:
    sizes = (1e-10, 0.02, 0.5, 0.9, 2.3, 3.99, 4.01, 10.3, 13.5, 150.7, 1e4 + 0.1, 1e10 + 0.75)
    points = (*sizes, *(-size for size in sizes), 1e-300, 1e300)
    zeros = [mp.findroot(mp.digamma, 1.46), *(zero_above(0, -pole) for pole in (1, 2, 9, 1000, 10**9))]
    for x in (*points, *(x for zero in zeros for x in around(zero))):
        out.add("digamma", (x,), polygamma(0, x))
    for x in points:
        for n, op in enumerate(("trigamma", "tetragamma", "pentagamma"), 1):
            out.add(op, (x,), polygamma(n, x))
        for n in (0, 4, 9, 30, 100):
            value = polygamma(n, x)
            out.add("psigamma", (x, n), value)
            out.add("dpsifn", (x, n), (-1) ** (n + 1) * value / mp.factorial(n))
    for n, pole in ((2, -1), (2, -300), (4, -2), (8, -1)):
        for x in around(zero_above(n, pole)):
            out.add("psigamma", (x, n), polygamma(n, x))
    for x in sizes:
        out.add("dpsifn", (x, 0), mp.log(x) - mp.digamma(x), kode=2)
        out.add("dpsifn", (x, 2), mp.zeta(3, x), kode=2)
