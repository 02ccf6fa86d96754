"""The Bessel functions I, K, J and Y."""

from collections.abc import Callable
from functools import cache, partial

from mpmath import mp, mpf

from families.elementary import leading
from writers import Coefficients, Real, Values

DEBYE_PAIRS = 8
# The range of 1 - x / order that Debye's expansions leave to Olver's, at the order 100.
TURNING = (-0.48, 0.38)


@cache
def debye_polynomial(k: int) -> dict[int, Real]:
    """U_k of DLMF 10.41.9, as the coefficient of each power."""
    if k == 0:
        return {0: mpf(1)}
    terms = dict.fromkeys(range(k, 3 * k + 1, 2), mpf(0))
    for power, term in debye_polynomial(k - 1).items():
        terms[power + 1] += term * (mpf(power) / 2 + mpf(1) / (8 * (power + 1)))
        terms[power + 3] -= term * (mpf(power) / 2 + mpf(5) / (8 * (power + 3)))
    return terms


def debye_at(k: int, p: Real) -> Real:
    return sum(term * p**power for power, term in debye_polynomial(k).items())


def olver_zeta(d: Real) -> Real:
    """DLMF 10.20.2 and 10.20.3, at z = 1 - d."""
    t = mp.sqrt(abs(d * (2 - d)))
    return mp.sign(d) * mp.cbrt(1.5 * (mp.atanh(t) - t if d > 0 else t - mp.atan(t))) ** 2


def olver_term(n: int, d: Real) -> Real:
    """A_k for n = 2 k and B_k for n = 2 k + 1 (DLMF 10.20.10 and 10.20.11, with u and v of 9.7.2)."""
    root, p = mp.sqrt(olver_zeta(d)), 1 / mp.sqrt(d * (2 - d))
    total = 0
    for j in range(n + 1):
        u = mp.rf(j + mpf(1) / 2, 2 * j) / (54**j * mp.factorial(j))
        total += (u if n % 2 else u * (6 * j + 1) / (1 - 6 * j)) * (1.5 / root**3) ** j * debye_at(n - j, p)
    return mp.re(-total / root if n % 2 else total)


def coefficients(out: Coefficients) -> None:
    out.constants("What rounding log(2) loses.", BESSEL_LOG_2_LOW=mp.ln2 - leading(+mp.ln2))
    over_pi = 1 / mp.pi
    out.constants(
        "1 / pi, and what rounding it loses.",
        BESSEL_OVER_PI=over_pi,
        BESSEL_OVER_PI_LOW=over_pi - leading(over_pi),
    )
    with mp.workprec(1300):
        digits = [int(mp.ldexp(1 / mp.pi, 48 * place)) % 2**48 for place in range(1, 25)]
    out.array("bessel_digits_over_pi", "The digits of 1 / pi in base 2^48.", digits)
    out.minimax(
        "bessel_gamma_even",
        "(1 / gamma(1 - m) + 1 / gamma(1 + m)) / 2 = p(m^2) for |m| up to 1 / 2.",
        lambda z: (mp.rgamma(1 - mp.sqrt(z)) + mp.rgamma(1 + mp.sqrt(z))) / 2,
        (0, 0.25),
        8,
    )
    out.minimax(
        "bessel_gamma_odd",
        "(1 / gamma(1 - m) - 1 / gamma(1 + m)) / 2 = m p(m^2) for |m| up to 1 / 2.",
        lambda z: (mp.rgamma(1 - mp.sqrt(z)) - mp.rgamma(1 + mp.sqrt(z))) / (2 * mp.sqrt(z)),
        (0, 0.25),
        8,
    )
    out.polynomial(
        "bessel_sinh_ratio",
        "sinh(s) = s p(s^2) for |s| up to 1, by Taylor's series.",
        [1 / mp.factorial(2 * k + 1) for k in range(9)],
    )
    out.minimax(
        "debye_lag_terms",
        "t - 2 atanh(t) = t p(t^2) for t up to 0.29.",
        lambda z: 1 - 2 * mp.atanh(mp.sqrt(z)) / mp.sqrt(z),
        (0, 0.29**2),
        10,
    )
    out.array(
        "debye_terms",
        "U_k(p) / p^k (DLMF 10.41.9) in falling powers of p^2. An odd k, led by 0, alternates with k + 1.",
        [
            debye_polynomial(k).get(k + 2 * j, 0)
            for pair in range(1, DEBYE_PAIRS + 1)
            for j in range(2 * pair, -1, -1)
            for k in (2 * pair - 1, 2 * pair)
        ],
    )
    out.array(
        "airy_anchors",
        "Ai, Ai', Bi and Bi' at each multiple of 1 / 2 from -11.5 to 11.5.",
        [f(mpf(k) / 2, derivative=n) for k in range(-23, 24) for f in (mp.airyai, mp.airybi) for n in (0, 1)],
    )
    about = f"at z = 1 - d, for d from {TURNING[0]} to {TURNING[1]}."
    out.minimax(
        "olver_stretch", f"zeta / d of DLMF 10.20.2 {about}", lambda d: olver_zeta(d) / d, TURNING, 24
    )
    with mp.workdps(120):
        for n, count in enumerate((18, 16, 12, 10, 5, 3), 1):
            name = f"{'ab'[n % 2]}{n // 2}"
            out.minimax(
                f"olver_{name}",
                f"{name.upper()} of DLMF 10.20(i) {about}",
                partial(olver_term, n),
                TURNING,
                count,
            )


def along_ray(power: Callable[[Real], Real], start: Real, degrees: int, most: Real = mp.inf) -> Real:
    """The integral of exp(power) from a saddle point, in a direction in which it dies away."""
    direction, top, digits = mp.expjpi(mpf(degrees) / 180), power(start), mp.dps
    length = 1 / mp.sqrt(mpf(10) ** (digits - 30))
    while length < most and mp.re(power(start + length * direction) - top) > -50:
        length *= 1.5
    length = min(length, most)

    def integrand(share: Real) -> Real:
        with mp.workdps(digits):
            return mp.exp(power(start + share * length * direction) - top)

    with mp.workdps(22):
        integral = mp.quad(integrand, [0, 1], method="gauss-legendre")
    return integral * length * direction * mp.exp(top)


def by_contours(x: Real, nu: Real) -> dict[str, Real]:
    """For orders from 100 on, where mpmath's series are slow: DLMF 10.9.17, 10.9.18, 10.32.9 and 10.32.12."""

    def modified(t: Real) -> Real:
        return x * mp.cosh(t) - nu * t

    def ordinary(t: Real) -> Real:
        return x * mp.sinh(t) - nu * t

    saddle = mp.asinh(nu / x)
    i = mp.im(along_ray(modified, saddle, 90)) / mp.pi
    k = (along_ray(lambda t: -modified(t), saddle, 0) - along_ray(lambda t: -modified(t), saddle, 180)) / 2
    saddle = mp.acosh(nu / x)
    if x > nu:
        path = along_ray(ordinary, saddle, 55) - along_ray(ordinary, saddle, 200)
    else:
        path = along_ray(ordinary, saddle, 70) - along_ray(ordinary, -saddle, 180)
        path += along_ray(ordinary, -saddle, 0, 2 * saddle)
    return {"i": i, "k": mp.re(k), "j": mp.im(path) / mp.pi, "y": -mp.re(path) / mp.pi}


def all_four(x: float, nu: float) -> dict[str, Real]:
    if abs(nu) < 100:
        with mp.workdps(30):
            return {kind: getattr(mp, f"bessel{kind}")(nu, x) for kind in "ikjy"}
    of = by_contours(mpf(x), mpf(abs(nu)))
    if nu > 0:
        return of
    sine, cosine = mp.sinpi(-nu), mp.cospi(nu)
    return {
        "i": of["i"] + 2 / mp.pi * sine * of["k"],
        "k": of["k"],
        "j": cosine * of["j"] - sine * of["y"],
        "y": sine * of["j"] + cosine * of["y"],
    }


def add_values(out: Values, x: float, nu: float, kinds: str = "ikjy") -> None:
    """A value beyond a double's range goes to the _ex form, if that can hold it."""

    def add(kind: str, value: Real, **attributes: bool) -> None:
        mantissa, exponent = mp.frexp(value)
        if 1000 < abs(exponent) < 2**53:
            out.add(f"bessel_{kind}_ex", (x, nu), mantissa, exponent, **attributes)
        else:
            saturated = mp.ldexp(mantissa, max(-2000, min(exponent, 2000)))
            out.add(f"bessel_{kind}", (x, nu), saturated, **attributes)

    with mp.workdps(40 + max(0, int(mp.log10(max(x, abs(nu)))))):
        of = all_four(x, nu)
        for kind in kinds:
            add(kind, of[kind])
            if kind in "ik" and x > 1:
                add(kind, of[kind] * mp.exp(-x if kind == "i" else x), scaled=True)


def values(out: Values) -> None:
    for nu in (0, 1e-10, 0.5, 1, 2.5000001, 7.3, 24.9, 25.1, 60, 99.5, -1e-10, -0.5, -3, -12.7, -40.5):
        for x in (5e-324, 1e-10, 1.99, 2.01, 11, 24.9, 25.1, 90, 800, 1e10, 1e300):
            add_values(out, x, nu)
    for nu in (100, 1000.25, -1000.25, 1e6, 1e10, 1e20):
        # Across the turning point, and both edges of the expansion that spans it.
        for offset in (-8.5, -7.5, -1, 0, 2.2, 8.7, 10.5):
            add_values(out, nu + offset * nu ** (1 / 3) if nu > 0 else offset * 10 - nu, nu, "jy")
    for nu in (150.5, -1e4 - 0.3, 1e10, 1e14):
        # I and K are near 1 where x is 0.6627 of the order.
        for ratio in (1e-300, 0.1, 0.6627434193, 0.8, 1.3, 1.5, 40, abs(nu) / 100, abs(nu)):
            add_values(out, abs(nu) * ratio, nu)
    for x, nu in ((1e300, 1e300), (1e300, 1e151), (1e30, 1e17), (1.7e308, 3.5)):
        add_values(out, x, nu)
    for exponent in range(39, 1024, 24):  # Every digit of 1 / pi.
        add_values(out, 1.2345678901234567 * 2.0**exponent, 0.25, "j")
