"""The reference relu, sigmoid, silu, softplus and gelu."""

from decimal import Decimal, localcontext
from math import inf, nan

import numpy as np
import pytest

from support.binding import CallError

PI = Decimal("3.141592653589793238462643383279502884197169399375105820974944592307816406286")


def normal_distribution(x):
    """By the series x + x^3 / 3 + x^5 / (3 * 5) + ..., times the density."""
    total, term = Decimal(0), x
    for odd in range(3, 600, 2):
        total, term = total + term, term * x * x / odd
    return Decimal("0.5") + total * (-x * x / 2).exp() / (2 * PI).sqrt()


def tanh_gelu(x):
    power = (2 * (2 / PI).sqrt() * (x + Decimal("0.044715") * x**3)).exp()
    return x / 2 * (1 + (power - 1) / (power + 1))


@pytest.mark.parametrize(
    ("op", "attributes", "function"),
    [
        ("sigmoid", {}, lambda x: x.exp() / (1 + x.exp())),
        ("silu", {}, lambda x: x * x.exp() / (1 + x.exp())),
        ("softplus", {}, lambda x: (1 + x.exp()).ln()),
        ("gelu", {}, lambda x: x * normal_distribution(x)),
        ("gelu", {"approximate": "tanh"}, tanh_gelu),
    ],
)
def test_results_are_the_nearest_numbers(reference, same, rounded, op, attributes, function, floating):
    x = [-5, -2.5, -1, -0.125, 0.25, 1, 3, 7]
    with localcontext() as context:
        context.prec = 70
        wanted = rounded([function(Decimal(value)) for value in x], floating)
    same(reference(op, np.array(x, floating), **attributes), wanted)


def test_special_values_and_saturation(reference, same, floating):
    x = np.array([0.0, -0.0, inf, -inf, nan, 1024, -1024], floating)
    gated = np.array([0, -0.0, inf, nan, nan, 1024, -0.0], floating)
    same(reference("relu", x), np.array([0, 0, inf, 0, nan, 1024, 0], floating))
    same(reference("sigmoid", x), np.array([0.5, 0.5, 1, 0, nan, 1, 0], floating))
    same(reference("softplus", x[2:]), np.array([inf, 0, nan, 1024, 0], floating))
    same(reference("silu", x), gated)
    same(reference("gelu", x), gated)
    same(reference("gelu", x, approximate="tanh"), gated)


def test_softplus_is_its_argument_only_above_20(reference):
    assert (reference("softplus", np.array([20, 20.5])) == [20, 20.5]).tolist() == [False, True]


def test_relu_of_integers(reference, same):
    same(reference("relu", np.array([-(2**63), -1, 0, 2**63 - 1])), [0, 0, 0, 2**63 - 1])


def test_an_unknown_approximation_is_refused(reference):
    with pytest.raises(CallError, match=r"gelu: approximate.*fast"):
        reference("gelu", np.ones(2), approximate="fast")
