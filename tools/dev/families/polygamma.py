"""The derivatives of log gamma."""

from mpmath import mp, mpf

from families.gamma_function import in_two_parts, rational
from writers import Coefficients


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
