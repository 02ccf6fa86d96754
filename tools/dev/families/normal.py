"""The normal and log-normal distributions."""

from mpmath import mp, mpf

from writers import Coefficients, Real, Values

# Probabilities next to 0, 1 / 2 and 1, and logarithms of them.
PLAIN = (5e-324, 1e-300, 1e-20, 4e-4, 6e-4, 0.2, 0.5 - 2**-54, 0.5 + 1e-9, 0.975, 1 - 2**-53)
LOGARITHMS = (-1e300, -1e10, -800, -700, -3, -0.6931471805599453, -0.69, -1e-5, -1e-300)


def upper_tail(z: Real) -> Real:
    return mp.erfc(z / mp.sqrt(2)) / 2


def quantile_of_log(log_p: Real) -> Real:
    """Of the lower tail."""
    if log_p > -1:
        if log_p > -mpf("0.2"):
            return -quantile_of_log(mp.log(-mp.expm1(log_p)))
        return mp.sqrt(2) * mp.erfinv(2 * mp.exp(log_p) - 1)
    z = mp.sqrt(-2 * log_p)
    for _ in range(12 if log_p > -1e40 else 0):
        z += (mp.log(upper_tail(z)) - log_p) * upper_tail(z) / mp.npdf(z)
    return -z


def coefficients(out: Coefficients) -> None:
    def scaled_tail(t: Real) -> Real:
        s = t + mpf("0.5")
        z = 4 * s / (1 - s)
        return (2 * upper_tail(z) * mp.exp(z * z / 2) / (1 - s) - 1) / s

    out.minimax(
        "normal_tail_terms",
        "With s = z / (z + 4), 2 Q(z) exp(z^2 / 2) = (1 - s) (1 + s p(s - 1 / 2)) for any z from 0 up.",
        scaled_tail,
        (-0.5, 0.5),
        23,
    )

    def middle(t: Real) -> Real:
        u = mp.sqrt(-mp.expm1(-t - mpf("3.125")))
        return mp.sqrt(2) * mp.erfinv(u) / u

    out.minimax(
        "normal_middle_terms",
        "With u = 2 P(z) - 1 and w = -log(1 - u^2), z = u p(w - 3.125) for w up to 6.25.",
        middle,
        (-3.125, 3.125),
        23,
    )
    out.minimax(
        "normal_far_terms",
        "With d = -log Q(z), z = sqrt(d) p(log(d) - 4) for d from 7 to 750.",
        lambda t: -quantile_of_log(-mp.exp(t + 4)) / mp.exp(t / 2 + 2),
        (mp.log(7) - 4, mp.log(750) - 4),
        8,
    )


def values(out: Values) -> None:
    for mean, sd in ((0.0, 1.0), (3.0, 1e-10), (-1e10, 1e10), (0.0, 1e-200)):
        for size in (0, 1e-20, 0.3, 1, 2.5, 8.3, 21.1, 37.4, 38.4, 44.4, 1e4, 1e12):
            for x in (mean + size * sd, mean - size * sd):
                z = (mpf(x) - mean) / sd
                out.density("dnorm", (x, mean, sd), mp.npdf(z) / sd)
                out.tails("pnorm", (x, mean, sd), upper_tail(-z), upper_tail(z))
    for mean, sd in ((0.0, 1.0), (0.3, 1e-5), (-91.8, 1e-10), (7.3, 1e-10), (-200.0, 12.0), (0.0, 1e10)):
        for size in (-37, -5.5, -1e-9, 0.4, 3, 36, 50):
            x = float(mp.exp(min(max(mean + size * sd, -700), 700)))
            z = (mp.log(x) - mean) / sd
            out.density("dlnorm", (x, mean, sd), mp.npdf(z) / (sd * mpf(x)))
            out.tails("plnorm", (x, mean, sd), upper_tail(-z), upper_tail(z))
    for p, log_p in [(p, False) for p in PLAIN] + [(p, True) for p in LOGARITHMS]:
        z = quantile_of_log(mpf(p) if log_p else mp.log(p))
        for lower, side in ((True, z), (False, -z)):
            for sd in (1.0, 1e-10):
                out.add("qnorm", (p, 0, sd), side * sd, lower_tail=lower, log_p=log_p)
                if abs(z) < 1e9:
                    out.add("qlnorm", (p, 2, sd), mp.exp(2 + side * sd), lower_tail=lower, log_p=log_p)
