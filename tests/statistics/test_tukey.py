"""The studentized range beside R and Student's t, and with extreme parameters."""

import numpy as np
from numpy import inf, nan
from scipy import stats

from support.statistics import FORMS, assert_close, grid


def test_edge_cases_are_rs(call, rmath):
    laws = [nan, 0.5, 1, 2], [nan, 1, 2, 3], [nan, 1.9, 2, inf]
    for op, points in (("ptukey", [nan, -inf, -1, 0, inf]), ("qtukey", [nan, -inf, 0, 1, 2])):
        inputs = grid(points, *laws)
        # R's ptukey forgives a bad parameter where q is not positive.
        is_valid = (inputs[1] >= 1) & (inputs[2] >= 2) & (inputs[3] >= 2)
        for form in FORMS:
            wanted = np.where(is_valid, rmath(op, *inputs, *form.values()), nan)
            assert_close(call(op, *inputs, **form), wanted, inputs)
    assert_close(
        call("ptukey", 3, [inf, 1], [3, inf], 5), rmath("ptukey", 3, [inf, 1], [3, inf], 5, True, False)
    )


def test_ordinary_arguments_agree_with_r_to_its_own_accuracy(call, rmath):
    random = np.random.default_rng(11)
    q, law = (
        random.uniform(0.5, 8, 60),
        (*random.integers((1, 2), (4, 20), (60, 2)).T, random.uniform(10, 200, 60)),
    )
    assert np.abs(call("ptukey", q, *law) - rmath("ptukey", q, *law, True, False)).max() < 1e-7


def test_the_range_of_two_is_students_t(call):
    q, df = grid(np.geomspace(0.1, 40, 12), [2, 2.7, 9, 150, 1e6])
    assert_close(call("ptukey", q, 1, 2, df, lower_tail=False), 2 * stats.t.sf(q / np.sqrt(2), df), [q, df])


def test_q_undoes_p_for_extreme_parameters(call):
    laws = [(1, 3, 1e300), (1e300, 2, 2), (1e300, 1e300, 40), (1, 1e100, 1e5), (1e10, 5.5, inf), (1, 1e6, 2)]
    ranges, means, df = np.array(laws).T
    for lower_tail in (True, False):
        form = {"lower_tail": lower_tail, "log_p": True}
        for log_p in (-1.0, -300.0):
            q = call("qtukey", log_p, ranges, means, df, **form)
            less, more = (
                call("ptukey", q * factor, ranges, means, df, **form) for factor in (1 - 1e-12, 1 + 1e-12)
            )
            assert ((less - log_p) * (more - log_p) < 0).all(), (form, log_p, q)
