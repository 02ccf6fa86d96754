"""The logistic, Cauchy, uniform and Weibull distributions."""

from collections.abc import Iterator

from mpmath import mp, mpf

from families.normal import LOGARITHMS, PLAIN
from writers import Real, Values


def tails_of_levels() -> Iterator[tuple[float, dict[str, bool], Real, Real]]:
    """A probability as a caller gives it, its form, and the lower and upper tails that it stands for."""
    for p, log_p in [(p, False) for p in PLAIN[1:]] + [(p, True) for p in LOGARITHMS[1:]]:
        given, other = (mp.exp(p), -mp.expm1(p)) if log_p else (mpf(p), 1 - mpf(p))
        yield p, {"lower_tail": True, "log_p": log_p}, given, other
        yield p, {"lower_tail": False, "log_p": log_p}, other, given


def values(out: Values) -> None:
    for location, scale in ((0.0, 1.0), (2.0, 1e-10), (-3.0, 1e10)):
        for size in (-1e200, -720, -30, -0.4, 0, 1e-9, 3, 680, 1e12):
            x = location + size * scale
            z = (mpf(x) - location) / scale
            if abs(z) < 1e20:
                lower, upper = 1 / (1 + mp.exp(-z)), 1 / (1 + mp.exp(z))
                out.density("dlogis", (x, location, scale), lower * upper / scale)
                out.tails("plogis", (x, location, scale), lower, upper)
            out.density("dcauchy", (x, location, scale), 1 / (mp.pi * scale * (1 + z * z)))
            out.tails("pcauchy", (x, location, scale), mp.atan2(1, -z) / mp.pi, mp.atan2(1, z) / mp.pi)
    for low, high in ((0.0, 1e10), (-1e-10, 0.0), (-1e308, 1.5e308)):
        width = mpf(high) - low
        for x in (float(low + width * share) for share in (1e-290, 0.3, 1 - mpf(2) ** -40)):
            out.density("dunif", (x, low, high), 1 / width)
            out.tails("punif", (x, low, high), (mpf(x) - low) / width, (high - mpf(x)) / width)
    for shape, scale in ((1e-10, 1.0), (0.4, 1e10), (3.0, 1e-10), (1e10, 3.0)):
        for power in (-1000, -600, -20, -1e-8, 0.5, 6.4, 20):
            x = float(scale * mp.exp(min(max(power / shape, -600), 600)))
            hazard = (mpf(x) / scale) ** shape
            out.density("dweibull", (x, shape, scale), shape * hazard / x * mp.exp(-hazard))
            out.tails("pweibull", (x, shape, scale), -mp.expm1(-hazard), mp.exp(-hazard))
    for p, form, lower, upper in tails_of_levels():
        out.add("qlogis", (p, 0, 2), 2 * mp.log(lower / upper), **form)
        z = mp.cot(mp.pi * upper) if upper < lower else -mp.cot(mp.pi * lower)
        out.add("qcauchy", (p, 0, 1e-60), z * 1e-60, **form)
        out.add("qunif", (p, -4, 0), -4 * upper, **form)
        hazard = -mp.log(upper) if upper < lower else -mp.log1p(-lower)
        for shape in (0.7, 1e10):
            out.add("qweibull", (p, shape, 3), 3 * hazard ** (1 / mpf(shape)), **form)
