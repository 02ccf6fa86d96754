"""The elementary functions that the statistical ones are built on."""

from mpmath import mp, mpf

from writers import Coefficients, Real


def leading(value: Real, bits: int = 53) -> Real:
    with mp.workprec(bits):
        return +value


def coefficients(out: Coefficients) -> None:
    pi, log_2 = +mp.pi, mp.log(2)
    out.constants(
        "log(2). The high part has 40 bits, so its product with any exponent is exact.",
        LOG_2=log_2,
        LOG_2_HIGH=leading(log_2, 40),
        LOG_2_LOW=log_2 - leading(log_2, 40),
        ONE_OVER_LOG_2=1 / log_2,
    )
    out.constants("Pi, and what rounding it loses.", PI=pi, PI_LOW=pi - leading(pi))
    out.constants(
        "The factors of normal densities.",
        ROOT_2=mp.sqrt(2),
        ROOT_2_PI=mp.sqrt(2 * pi),
        ONE_OVER_ROOT_2_PI=1 / mp.sqrt(2 * pi),
        LOG_ROOT_2_PI=mp.log(2 * pi) / 2,
        LOG_PI=mp.log(pi),
    )
    out.constants("Euler's constant.", EULER=+mp.euler)
    out.constants("What rounding 2 / 3 loses.", TWO_THIRDS_LOW=mpf(2) / 3 - leading(mpf(2) / 3))
    reach = log_2 / 2 * mpf("1.001")
    out.minimax(
        "exp_terms",
        "expm1(r) = r + r^2 p(r) for |r| up to log(2) / 2.",
        lambda r: (mp.expm1(r) - r) / r**2,
        (-reach, reach),
        11,
        lambda r: r * r / mp.expm1(r) + mp.sign(r) / 1000,
    )

    def atanh_rest(z: Real) -> Real:
        return (2 * mp.atanh(mp.sqrt(z)) / mp.sqrt(z) - 2) / z

    near = (0, (3 - 2 * mp.sqrt(2)) ** 2 * mpf("1.001"))
    about = "log((1 + s) / (1 - s)) = {} for |s| up to 0.1716."
    out.minimax("log_terms", about.format("2 s + s^3 p(s^2)"), atanh_rest, near, 7, lambda z: z / 2)
    out.minimax(
        "long_log_terms",
        about.format("2 s + 2 s^3 / 3 + s^5 p(s^2)"),
        lambda z: (atanh_rest(z) - mpf(2) / 3) / z,
        near,
        9,
    )
    quarter = (0, mpf(1) / 16)
    out.minimax(
        "sine_terms",
        "sin(pi r) = pi r + r^3 p(r^2) for |r| up to 1 / 4.",
        lambda z: (mp.sinpi(mp.sqrt(z)) / mp.sqrt(z) - pi) / z,
        quarter,
        6,
        lambda z: z / pi,
    )
    out.minimax(
        "cosine_terms",
        "cos(pi r) = 1 + r^2 p(r^2) for |r| up to 1 / 4.",
        lambda z: (mp.cospi(mp.sqrt(z)) - 1) / z,
        quarter,
        7,
        lambda z: z,
    )
    out.minimax(
        "arctangent_terms",
        "atan(t) = t + t^3 p(t^2) for |t| up to 1 / 2.",
        lambda z: (mp.atan(mp.sqrt(z)) / mp.sqrt(z) - 1) / z,
        (0, mpf(1) / 4),
        12,
        lambda z: z,
    )
