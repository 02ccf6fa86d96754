"""The small functions of R's maths library, and sums of numbers that are held as logarithms."""

from decimal import Context, Decimal
from itertools import product

from mpmath import mp, mpf

from writers import Coefficients, Values


def coefficients(out: Coefficients) -> None:
    out.constants("The decimal logarithm of 2.", LOG_10_OF_2=mp.log10(2))


def add_exact(out: Values) -> None:
    for x, y in product((-2.5, 1e-300, 7.9), (-1e300, 0, 3)):
        out.add("fmax2", (x, y), max(x, y))
        out.add("fmin2", (x, y), min(x, y))
        out.add("fsign", (x, y), -abs(x) if y < 0 else abs(x))
        out.add("ftrunc", (x + y,), int(x + y))
    for scale, digits in product((-305, -20, 0, 3, 25, 307), (1, 2, 6, 11)):
        x = -2.718281828459045 * 10.0**scale
        rounded = Context(prec=digits).plus(Decimal(x))
        out.add("fprec", (x, digits), rounded)
        out.add("fround", (x, digits - 1 - scale), rounded)


def add_powers(out: Values) -> None:
    for x, power in product((1e-300, 0.3, 1 - 2**-53, 1 + 1e-10, 17.5, 1e300), (-700, -1, 1e-10, 40, 700)):
        y = float(power / mp.log(x))
        out.add("r_pow", (x, y), mpf(x) ** y)
        out.add("r_pow_di", (-x, float(int(y))), mpf(-x) ** int(y))
    for x, power in product(
        (-1 + 2**-53, -0.3, -1e-17, 1e-300, 1e-10, 0.1, 3, 1e17, 1e300), (-700, 0.5, 700)
    ):
        y = float(power / mp.log1p(x))
        out.add("pow1p", (x, y), mp.exp(y * mp.log1p(x)))
    for x, n in product((-1 - 2**-52, -1.7, -1e17), (-17, 2, 5)):
        out.add("pow1p", (x, n), (1 + mpf(x)) ** n)


def add_logarithms(out: Values) -> None:
    for x in (
        -1 + 2**-53,
        -0.9,
        -0.2929,
        -0.2928,
        -1e-5,
        -1e-140,
        1e-140,
        1e-17,
        0.01,
        0.4142,
        0.4143,
        5,
        1e300,
    ):
        out.add("log1pmx", (x,), mp.log1p(x) - x)
    for x in (1e-300, 1e-17, 0.01, 0.693, 0.694, 18, 37, 700, 1e300):
        out.add("log1pexp", (x,), x + mp.log1p(mp.exp(-x)))
        out.add("log1pexp", (-x,), mp.log1p(mp.exp(-x)))
        out.add("log1mexp", (x,), mp.log(-mp.expm1(-x)))
    for larger, gap in product((-1e300, -800, -3, 0, 1e-300, 2, 800, 1e10), (1e-300, 1e-9, 0.5, 1, 40, 690)):
        smaller = larger - gap
        out.add("logspace_add", (smaller, larger), larger + mp.log1p(mp.exp(mpf(smaller) - larger)))
        out.add("logspace_sub", (larger, smaller), larger + mp.log(-mp.expm1(mpf(smaller) - larger)))


def values(out: Values) -> None:
    with mp.workdps(400):
        add_exact(out)
        add_powers(out)
        add_logarithms(out)
