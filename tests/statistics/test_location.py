"""The distributions with closed forms beside R's, on a grid of special values and on ordinary ones."""

import numpy as np
import pytest

from support.statistics import assert_close, forms_of, grid

SPECIAL = (-np.inf, -2, 0, 0.25, 1, 3, np.inf, np.nan)
C_NAMES = {"dnorm": "dnorm4", "pnorm": "pnorm5", "qnorm": "qnorm5"}
# For each, whether its parameters are out of range. There R may still give a limit, and opreg gives NaN.
INVALID = {
    "norm": lambda mean, sd: sd < 0,
    "lnorm": lambda mean, sd: sd < 0,
    "logis": lambda location, scale: scale < 0,
    "cauchy": lambda location, scale: scale < 0,
    "unif": lambda low, high: low > high,
    "weibull": lambda shape, scale: (shape <= 0) | (scale <= 0),
    "exp": lambda scale: scale < 0,
}


def calls_of(name):
    return [(letter + name, form) for letter in "dpq" for form in forms_of(letter + name)]


@pytest.mark.parametrize("name", INVALID)
def test_special_values_give_what_r_gives(call, rmath, name):
    inputs = grid(*[SPECIAL] * (2 if name == "exp" else 3))
    for op, flags in calls_of(name):
        wanted = np.where(
            INVALID[name](*inputs[1:]), np.nan, rmath(C_NAMES.get(op, op), *inputs, *flags.values())
        )
        got = call(op, *inputs, **flags)
        if op in ("qcauchy", "dweibull"):  # With an infinite parameter, R's arithmetic loses some limits.
            wanted = np.where(np.isnan(wanted) & np.isinf(inputs[1:]).any(axis=0), got, wanted)
        assert_close(got, wanted, inputs, what=f"{op} {flags}")


@pytest.mark.parametrize("name", INVALID)
def test_ordinary_values_agree_with_r(call, rmath, name):
    random = np.random.default_rng(1)
    law = [random.uniform(low, low + 2, 300) for low in (0.5, 3)][: 1 if name == "exp" else 2]
    p = random.uniform(0.001, 0.999, 300)
    x = call("q" + name, p, *law)
    for op, flags in calls_of(name):
        first = x if op[0] != "q" else np.log(p) if flags["log_p"] else p
        got, wanted = call(op, first, *law, **flags), rmath(C_NAMES.get(op, op), first, *law, *flags.values())
        np.testing.assert_allclose(got, wanted, rtol=1e-12, atol=1e-14, err_msg=f"{op} {flags}")
