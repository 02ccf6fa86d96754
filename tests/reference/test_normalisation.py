"""The reference log_softmax, layer_norm, rms_norm and batch_norm."""

from math import exp, inf, log, nan

import numpy as np
import pytest

from support.binding import CallError


def test_log_softmax_is_the_logarithm_of_each_share(reference, same, floating):
    x = np.array([[5, 5, 5, 5], [3, -inf, 3, -inf], [-1000, 1000, 0, 8]], floating)
    wanted = np.array([[-log(4)] * 4, [-log(2), -inf] * 2, [-2000, 0, -1000, -992]]).astype(floating)
    np.testing.assert_array_equal(reference("log_softmax", x).astype(float), wanted.astype(float))
    same(reference("log_softmax", x.T, axis=0), reference("log_softmax", x).T)


def test_log_softmax_keeps_the_digits_of_a_result_near_zero(reference):
    assert reference("log_softmax", np.array([0.0, -100]))[0] == pytest.approx(-exp(-100), 1e-15, 0)


def test_log_softmax_of_a_masked_or_infinite_row_is_nan(reference, same):
    same(reference("log_softmax", np.array([[-inf, -inf], [1, inf], [1, nan]])), np.full((3, 2), nan))


def test_layer_norm_by_hand(reference, same, floating):
    # The mean is 4 and the variance 9. With epsilon, the deviation is 4.
    x, weight, bias = (np.array(v, floating) for v in ([1, 7, 7, 1], [4, 8, -4, 0], [1, 2, 3, 4]))
    same(reference("layer_norm", x, epsilon=7.0), np.array([-0.75, 0.75, 0.75, -0.75], floating))
    same(reference("layer_norm", x, None, bias, epsilon=0.0), np.array([0, 3, 4, 3], floating))
    square = [v.reshape(2, 2) for v in (x, weight, bias)]
    same(reference("layer_norm", *square, axis=0, epsilon=7.0), np.array([[-2, 8], [0, 4]], floating))


def test_rms_norm_by_hand(reference, same, floating):
    x, weight = np.array([[1, -7], [0, 0]], floating), np.array([8, 16], floating)
    same(reference("rms_norm", x, weight, epsilon=39.0), np.array([[1, -14], [0, 0]], floating))


@pytest.mark.parametrize("layout", ["NCHW", "NHWC"])
def test_batch_norm_by_hand(reference, same, floating, layout):
    order = (0, 1, 2) if layout == "NCHW" else (0, 2, 1)
    x = np.array([[[1, 3, 7], [2, 6, -2]]], floating).transpose(order)
    given = [np.array(v, floating) for v in ([1, 2], [3, 15], [2, -1], [1, 5])]
    wanted = np.array([[[1, 3, 7], [5, 4, 6]]], floating).transpose(order)
    same(reference("batch_norm", x, *given, epsilon=1.0, layout=layout), wanted)


@pytest.mark.parametrize("op", ["log_softmax", "layer_norm", "rms_norm"])
@pytest.mark.parametrize("shape", [(0, 3), (3, 0)])
def test_an_empty_input_gives_an_empty_output(reference, op, shape):
    assert reference(op, np.ones(shape)).shape == shape


@pytest.mark.parametrize(
    ("op", "shapes", "attributes", "message"),
    [
        ("log_softmax", [(2, 3)], {"axis": 2}, "axis.* 2"),
        ("layer_norm", [(2, 3)], {"axis": -3}, "axis.* -3"),
        ("layer_norm", [(2, 3)], {"epsilon": -1.0}, "epsilon.* -1"),
        ("layer_norm", [(2, 3), (2,)], {}, r"weight.*\[2\].*\[3\]"),
        ("layer_norm", [(2, 3), (2, 3), (3,)], {"axis": 0}, r"bias.*\[3\].*\[2, 3\]"),
        ("rms_norm", [(2, 3), (1,)], {}, r"weight.*\[1\].*\[3\]"),
        ("batch_norm", [(3,), (3,), (3,)], {}, r"x.*\[3\]"),
        ("batch_norm", [(2, 3, 4), (3,), (4,)], {}, r"variance.*\[4\].*\[3\]"),
        ("batch_norm", [(2, 3, 4), (3,), (3,)], {"layout": "NHWC"}, r"mean.*\[3\].*\[4\]"),
    ],
)
def test_an_error_names_what_is_wrong(reference, op, shapes, attributes, message):
    with pytest.raises(CallError, match=f"(?s){op}.*{message}"):
        reference(op, *map(np.ones, shapes), **attributes)
