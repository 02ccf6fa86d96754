"""opreg check --sample: which kernels it takes."""

from collections import Counter
from itertools import pairwise

import pytest


def taken(opreg, *arguments):
    report = opreg.json("check", "--case", "small-1", "--no-fork", *arguments, status=None)
    return [
        (kernel["op"], kernel["provider"], kernel["dtype"], kernel["format"]) for kernel in report["kernels"]
    ]


def groups(kernels):
    return Counter((op, provider) for op, provider, _, _ in kernels)


@pytest.mark.parametrize("count", [1, 3])
def test_each_operation_and_provider_gets_that_many_kernels(opreg, count):
    whole, sample = taken(opreg, "[a-m]*"), taken(opreg, "[a-m]*", "--sample", count)
    assert set(sample) < set(whole)
    assert groups(sample) == {group: min(size, count) for group, size in groups(whole).items()}


def test_operations_get_different_dtypes(opreg):
    assert len({dtype for _, _, dtype, _ in taken(opreg, "--sample", 1)}) >= 6


def test_seeds_in_a_row_reach_every_kernel(opreg):
    chosen = ("soft[mp]*", "--provider", "cpu")
    whole = taken(opreg, *chosen)
    seeds = range(5, 5 + 2 * max(groups(whole).values()))
    samples = [taken(opreg, *chosen, "--sample", "1/2", "--seed", seed) for seed in seeds]
    assert {kernel for sample in samples for kernel in sample} == set(whole)
    assert {len(first) + len(second) for first, second in pairwise(samples)} == {len(groups(whole))}


def test_no_provider_is_left_out(opreg):
    providers = {kernel["provider"] for kernel in opreg.json("list", "--device", "cpu")} - {"reference"}
    sample = taken(opreg, "--sample", "1/1000", "--seed", 777)
    assert sorted(provider for _, provider, _, _ in sample) == sorted(providers)


@pytest.mark.parametrize("text", ["0", "-1", "1/0", "1/", "/2", "1/2/3", "two", "1 ", "99999999999999999999"])
def test_a_malformed_sample_is_wrong_usage(opreg, text):
    assert f"--sample takes N or N/M, each from 1 to 1000000, not '{text}'" in (
        opreg("check", "add", "--sample", text, status=2).stderr
    )
