"""The beta and F distributions, and the incomplete beta function that other families use."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import count

from mpmath import mp, mpf

from writers import Real, Values


@dataclass
class Beta:
    """The distribution of the odds x / (1 - x) of a beta variate."""

    a: Real
    b: Real

    def digits(self) -> int:
        """Enough for what cancels with huge and with tiny shapes."""
        return 40 + 2 * int(max(abs(mp.log10(self.a)), abs(mp.log10(self.b))))

    def kernel(self, odds: Real) -> Real:
        """x^a (1 - x)^b / B(a, b), which is the density of log(odds)."""
        a, b = mpf(self.a), mpf(self.b)
        with mp.workdps(self.digits()):
            log_beta = mp.loggamma(a) + mp.loggamma(b) - mp.loggamma(a + b)
            return mp.exp(-a * mp.log1p(1 / odds) - b * mp.log1p(odds) - log_beta)

    def tails(self, odds: Real) -> tuple[Real, Real]:
        """The lower and the upper one, by the continued fraction of DLMF 8.17.22."""
        a, b = mpf(self.a), mpf(self.b)
        with mp.workdps(self.digits()):
            is_lower = odds * (b + 1) < a + 1
            a, b, x = (a, b, odds / (1 + odds)) if is_lower else (b, a, 1 / (1 + odds))
            fraction, above, below = mp.one, mp.one, mp.zero
            small = mpf(10) ** -30 * min(1, a)
            for m in count():
                before = fraction
                odd = -(a + m) * (a + b + m) * x / ((a + 2 * m) * (a + 2 * m + 1))
                even = (m + 1) * (b - m - 1) * x / ((a + 2 * m + 1) * (a + 2 * m + 2))
                for term in (odd, even):
                    above, below = 1 + term / above, 1 / (1 + term * below)
                    fraction *= above * below
                if abs(fraction / before - 1) < small:
                    break
            tail = self.kernel(odds) / (a * fraction)
            return (tail, 1 - tail) if is_lower else (1 - tail, tail)

    def root(self, near: Real, log_p: Real, is_lower: bool) -> Real:
        """The odds at which a tail is exp(log_p), by Newton's method."""
        odds = near
        for _ in range(20):
            tail = self.tails(odds)[not is_lower]
            change = (log_p - mp.log(tail)) * tail / self.kernel(odds)
            odds *= mp.exp(change if is_lower else -change)
            if abs(change) < 1e-11 / (1 + mp.sqrt(min(self.a, self.b))):
                return odds
        raise ArithmeticError(f"no root for {self} near {near}")


def add_quantile(
    out: Values,
    op: str,
    parameters: Sequence[float],
    tails: tuple[Real, Real],
    root: Callable[[Real, bool], Real],
) -> None:
    """Adds the quantile of the smaller tail once that is rounded, and of the logarithm of a tail."""
    is_lower = bool(tails[0] < tails[1])
    tail = min(tails)
    if tail > 1e-300:
        out.add(op, (float(tail), *parameters), root(mp.log(float(tail)), is_lower), lower_tail=is_lower)
    if 1e-300 < tail < 1e-3:
        log_p = float(mp.log1p(-tail))
        value = root(mp.log(-mp.expm1(log_p)), is_lower)
        out.add(op, (log_p, *parameters), value, lower_tail=not is_lower, log_p=True)
    elif tail < 1e-300 and mp.log(tail) > -1e300:
        log_p = float(mp.log(tail))
        out.add(op, (log_p, *parameters), root(mpf(log_p), is_lower), lower_tail=is_lower, log_p=True)


def add_beta(out: Values, x: float, a: float, b: float) -> None:
    law, odds = Beta(a, b), x / (1 - mpf(x))
    tails = law.tails(odds)
    out.density("dbeta", (x, a, b), law.kernel(odds) / (x * (1 - mpf(x))))
    out.tails("pbeta", (x, a, b), *tails)
    add_quantile(out, "qbeta", (a, b), tails, lambda *target: 1 / (1 + 1 / law.root(odds, *target)))


def add_f(out: Values, f: float, df1: float, df2: float) -> None:
    law, odds = Beta(df1 / 2, df2 / 2), mpf(f) * df1 / df2
    tails = law.tails(odds)
    out.density("df", (f, df1, df2), law.kernel(odds) / f)
    out.tails("pf", (f, df1, df2), *tails)
    add_quantile(out, "qf", (df1, df2), tails, lambda *target: law.root(odds, *target) * df2 / df1)


def values(out: Values) -> None:
    with mp.workdps(700):
        for a, b in (
            (1e-10, 3e-10),
            (1e-10, 7.5),
            (0.2, 1e-5),
            (0.3, 0.6),
            (2.5, 11),
            (1, 40.5),
            (1e10, 0.1),
        ):
            for x in (1e-280, 1e-9, 0.3, 0.6, 1 - 3e-10, 1 - 2**-53):
                add_beta(out, x, a, b)
        for a, b in ((1e-10, 1e10), (0.24, 300), (0.26, 1e10), (3.5, 1e300)):
            for scaled in (1e-6, 1.4, 2.1, 6, 290):
                add_beta(out, scaled / b, a, b)
        for a, b in ((150, 700), (420, 410), (250, 1e10), (1e10, 3e9)):
            deviation = mp.sqrt(a * b / (a + b)) / (a + b)
            for z in (-15, -2.9, 0.5, 3.1, 36):
                if 0 < (x := float(a / (a + b) + z * deviation)) < 1:
                    add_beta(out, x, a, b)
        add_beta(out, 0.4, 1e300, 1e299)
        for df1, df2 in ((1e-10, 1e10), (0.7, 0.01), (3, 9), (31, 4.5), (1e10, 1)):
            for f in (1e-305, 0.03, 2.5, 1e305):
                add_f(out, f, df1, df2)
        for f in (0.9993, 1.00002, 2):
            add_f(out, f, 1e10, 3e10)
        add_f(out, 1e-12, 2, 9)
        add_f(out, 1 + 2**-52, 1e34, 3e34)
