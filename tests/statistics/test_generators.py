"""The generators: Philox's known answers, the fit of each distribution, and what an element depends on."""

import ctypes as ct

import numpy as np
import pytest
from scipy import stats

from support.binding import CallError
from support.distributions import DISTRIBUTIONS, LAWS

DRAWN = [(name, law) for name, law in LAWS if "r" in DISTRIBUTIONS[name].forms]
# The seeds are fixed, so a test passes or fails in every run. A right generator fails one in 1 / LEVEL.
LEVEL = 1e-4
COUNT = 60000

# From the known-answer tests of Random123, for Philox4x32-10: the counter, the key, and the result.
KNOWN_ANSWERS = [
    ("00000000 00000000 00000000 00000000", "00000000 00000000", "6627e8d5 e169c58d bc57ac4c 9b00dbd8"),
    ("ffffffff ffffffff ffffffff ffffffff", "ffffffff ffffffff", "408f276d 41c83b0e a20bc7c6 6d5451fd"),
    ("243f6a88 85a308d3 13198a2e 03707344", "a4093822 299f31d0", "d16cfe09 94fdcceb 5001e420 24126ea1"),
]


def joined(text):
    words = [int(word, 16) for word in text.split()]
    return [low | high << 32 for low, high in zip(words[::2], words[1::2], strict=True)]


def test_philox_gives_its_published_answers(opreg, program, tmp_path):
    wrapper = "void run(uint64_t *w) { *(philox_words *)w = philox(*(philox_words *)w, w[2]); }"
    program("cc")(
        "-shared", "-fPIC", "-xc", "-", "-o", "philox.so", input=opreg("source", "philox").stdout + wrapper
    )
    for counter, key, result in KNOWN_ANSWERS:
        words = (ct.c_uint64 * 3)(*joined(counter), *joined(key))
        ct.CDLL(str(tmp_path / "philox.so")).run(words)
        assert words[:2] == joined(result)


def test_the_first_uniform_draw_is_the_leading_bits_of_philox(call):
    assert call("unif_rand", n=(16,))[0] == ((joined(KNOWN_ANSWERS[0][2])[0] >> 12) + 0.5) / 2**52


@pytest.mark.parametrize(("name", "law"), DRAWN, ids=str)
def test_draws_fit_their_distribution(call, name, law):
    draws = call("r" + name, *law, n=(COUNT,), seed=2026)
    levels = np.concatenate([[0.0005, 0.003], np.linspace(0.02, 0.98, 25), [0.997, 0.9995]])
    edges = np.unique(call("q" + name, levels, *law))
    expected = COUNT * np.diff(call("p" + name, edges, *law), prepend=0, append=1)
    seen = np.bincount(np.searchsorted(edges, draws), minlength=len(expected))
    assert not seen[expected == 0].any()
    assert stats.chisquare(seen[expected > 0], expected[expected > 0]).pvalue > LEVEL
    assert not DISTRIBUTIONS[name].discrete or (draws == np.floor(draws)).all()


@pytest.mark.parametrize(
    ("op", "law"), [("unif_rand", "uniform"), ("norm_rand", "norm"), ("exp_rand", "expon")]
)
def test_the_basic_draws_fit_and_are_independent(call, op, law):
    draws, others = (call(op, n=(COUNT,), seed=seed) for seed in (1, 2))
    assert stats.kstest(draws, law).pvalue > LEVEL
    assert stats.pearsonr(draws[1:], draws[:-1]).pvalue > LEVEL
    assert stats.pearsonr(draws, others).pvalue > LEVEL


def test_indices_are_uniform_in_their_low_bits_and_their_high_ones(call):
    assert stats.chisquare(np.bincount(call("r_unif_index", 7, n=(COUNT,)).astype(int))).pvalue > LEVEL
    large = call("r_unif_index", 3 * 2.0**51, n=(COUNT,)).astype(np.int64)
    for part in (large % 8, large >> 50):
        assert stats.chisquare(np.bincount(part)).pvalue > LEVEL
    got = call("r_unif_index", [0, 1, np.nan, 2.0**60], n=(4,))
    assert np.array_equal(got, [0, 0, np.nan, np.nan], equal_nan=True)


def test_multinomial_draws_fit(call):
    prob = np.array([2, 0, 5, 3])
    draws = call("rmultinom", 4, prob, n=(COUNT,), seed=5)
    outcomes, seen = np.unique(draws, axis=0, return_counts=True)
    assert len(outcomes) == 15
    assert stats.chisquare(seen, COUNT * stats.multinomial.pmf(outcomes, 4, prob / 10)).pvalue > LEVEL


def test_a_multinomial_has_any_number_of_classes_and_a_bad_law_spoils_its_own_draw(call):
    assert (call("rmultinom", 1e6, np.ones(5000), n=(3,)).sum(axis=1) == 1e6).all()
    draws = call("rmultinom", [5, 5, 5, 5, -1], [[1, 1], [0, 0], [-1, 2], [np.nan, 1], [1, 1]], n=(5,))
    assert draws[0].sum() == 5
    assert np.isnan(draws[1:]).all()


@pytest.mark.parametrize("name", dict(DRAWN))
def test_an_element_depends_on_the_seed_and_its_number_alone(call, name):
    law, start = DISTRIBUTIONS[name].laws[0], 2**32 - 100
    whole = call("r" + name, *law, n=(30, 20), seed=-7, offset=start).ravel()
    spread = [np.full(77, parameter, float) for parameter in law]
    assert np.array_equal(call("r" + name, *spread, n=(77,), seed=-7, offset=start + 93), whole[93:170])
    assert not np.array_equal(call("r" + name, *law, n=(600,), seed=8, offset=start), whole)
    assert np.isnan(call("r" + name, np.nan, *law[1:], n=(9,))).all()


def test_parameters_must_broadcast_to_n(call):
    with pytest.raises(CallError, match=r"shape \[3\], which does not broadcast to n, \[2\]"):
        call("rnorm", [1, 2, 3], n=(2,))
