"""Student's t distribution."""

from mpmath import mp, mpf

from families.beta import Beta, add_quantile
from writers import Coefficients, Real, Values


def coefficients(out: Coefficients) -> None:
    # The power -1 / 2 of the series of sinh(v / 2) / (v / 2) in v^2, by Miller's recurrence.
    base = [1 / (4**n * mp.factorial(2 * n + 1)) for n in range(11)]
    terms = [mp.one]
    for n in range(1, len(base)):
        terms.append(mp.fsum((k / 2 - n) * base[k] * terms[n - k] for k in range(1, n + 1)) / n)
    out.array("student_terms", "Of the even powers of v in sqrt((v / 2) / sinh(v / 2)).", terms)


def add_point(out: Values, t: float, df: float) -> None:
    law, odds = Beta(0.5, df / 2), mpf(t) ** 2 / df
    beyond = law.tails(odds)[1] / 2
    tails = (beyond, 1 - beyond) if t < 0 else (1 - beyond, beyond)

    def root(log_p: Real, is_lower: bool) -> Real:
        size = mp.sqrt(df * law.root(odds, log_p + mp.log(2), is_lower=False))
        return -size if is_lower else size

    out.density("dt", (t, df), law.kernel(odds) / abs(t))
    out.tails("pt", (t, df), *tails)
    if beyond < 0.5 - 1e-15:
        add_quantile(out, "qt", (df,), tails, root)


def values(out: Values) -> None:
    with mp.workdps(700):
        for df in (1e-10, 0.3, 1, 2.5, 9, 70, 1e4, 1e10, 1e300):
            for t in (-1e-9, 0.02, -0.9, 2.2, -9, 36, -1e5, 1e100, -1e299):
                add_point(out, t, df)
        for log_p in (-0.6931471805599, -0.69314718056, -0.5, -0.9):
            out.add("qt", (log_p, 1), -1 / mp.tan(mp.pi * mp.exp(log_p)), log_p=True)
