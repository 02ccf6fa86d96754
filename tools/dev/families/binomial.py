"""The binomial, negative binomial and geometric distributions."""

from collections.abc import Sequence

from mpmath import mp, mpf

from families.beta import Beta
from writers import Real, Values


def add_count(out: Values, name: str, inputs: Sequence[float], mass: Real, lower: Real, upper: Real) -> None:
    """The quantiles are of probabilities a millionth of the mass below and above the count's own."""
    k, *parameters = inputs
    out.density(f"d{name}", inputs, mass)
    out.tails(f"p{name}", inputs, lower, upper)
    is_lower, tail = bool(lower < upper), min(lower, upper)
    nudge = min(mass, tail) / 1e6 * (1 if is_lower else -1)
    log_p = bool(tail < 1e-300)
    if abs(nudge) > 1e-12 * tail * (-mp.log(tail) if log_p else 1) and k < 2**53:
        for p, quantile in ((tail - nudge, k), (tail + nudge, k + 1)):
            given = float(mp.log(p) if log_p else p)
            out.add(f"q{name}", (given, *parameters), quantile, lower_tail=is_lower, log_p=log_p)


def counts(mean: Real, variance: Real, limit: float = mp.inf) -> list[float]:
    spread = [float(mp.floor(mean + z * (mp.sqrt(variance) + 1))) for z in (-30, -0.7, 4, 35, 2000)]
    return [k for k in (0.0, *spread) if 0 <= k < limit]


def add_failures(out: Values, name: str, size: float, parameter: float, odds: Real) -> None:
    """`odds` are those of a success."""
    for k in counts(size / odds, size * (1 + odds) / odds**2):
        mass = Beta(size, k).kernel(odds) / k if k else mp.exp(-size * mp.log1p(1 / odds))
        inputs = (k, parameter) if name == "geom" else (k, size, parameter)
        add_count(out, name, inputs, mass, *Beta(size, mpf(k) + 1).tails(odds))


def values(out: Values) -> None:
    with mp.workdps(700):
        for size, prob in ((12, 0.3), (40, 1e-10), (900, 0.995), (1e10, 2e-10), (1e10, 0.4), (1e18, 0.7)):
            odds = prob / (1 - mpf(prob))
            for k in counts(mpf(size) * prob, size * prob * (1 - prob), size):
                law = Beta(mpf(k) + 1, size - mpf(k))
                mass = law.kernel(odds) / (prob * law.b)
                add_count(out, "binom", (k, size, prob), mass, *law.tails(odds)[::-1])
        for size, prob in ((1e-10, 0.01), (0.4, 1e-10), (6.5, 0.3), (1e10, 1 - 1e-9), (1e10, 0.2)):
            add_failures(out, "nbinom", size, prob, prob / (1 - mpf(prob)))
        for size, mu in ((1e-10, 5), (3.5, 1e-10), (2, 1e10), (1e10, 700), (1e300, 12.5)):
            add_failures(out, "nbinom_mu", size, mu, mpf(size) / mu)
        for prob in (1e-200, 1e-4, 0.3, 1 - 1e-10):
            add_failures(out, "geom", 1, prob, prob / (1 - mpf(prob)))
