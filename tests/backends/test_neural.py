"""Beyond opreg check: the norms of extreme lines in every layer, and the tiles of attention on GPUs."""

import functools

import numpy as np
import pytest

LAYERS = [
    ("cpu", "reference", {}),
    ("cpu", "composite", {}),
    ("cpu", "cpu", {}),
    ("opencl", "portable", {}),
    ("cuda", "cuda", {}),
    ("hip", "hip", {"STANDIN_WARP": 64}),
]


@pytest.fixture
def run(on, tmp_path):
    """Runs an operation on named arrays and attributes, and gives its result."""

    ready = functools.cache(on)

    def call(device, provider, env, op, **arguments):
        for name, value in arguments.items():
            if isinstance(value, np.ndarray):
                np.save(tmp_path / name, value)
                arguments[name] = f"{name}.npy"
        words = [f"{name}={value}" for name, value in arguments.items()]
        ready(device)("run", op, *words, "--device", device, "--provider", provider, "-o", "out.npy", env=env)
        return np.load(tmp_path / "out.npy")

    return call


def extreme_lines(dtype, length):
    info, rng = np.finfo(dtype), np.random.default_rng(1)
    noise, first = rng.uniform(-1, 1, length), np.arange(length) == 0
    lines = [
        noise + 0.01 / info.eps,  # The mean dwarfs the spread.
        3 + first * 2.0 * info.eps,  # One element differs, by one ulp.
        noise + first * 1e4,
        np.full(length, 0.1),
        np.full(length, info.max),
        noise * info.max,
        (noise * 1e-4 + 0.9) * info.max,
        noise * np.sqrt(info.max) * 4,
        noise * np.sqrt(info.tiny) * 1e-4,
        noise * info.tiny * 1e3,
        np.where(first, np.inf, noise),
        np.where(first, np.nan, noise),
    ]
    return np.array(lines).astype(dtype)


@pytest.mark.parametrize(("device", "provider", "env"), LAYERS)
@pytest.mark.parametrize(("dtype", "length"), [(np.float32, 5000), (np.float64, 75)])
def test_norms_are_accurate_beside_the_result_whatever_the_mean_and_size(
    run, device, provider, env, dtype, length
):
    x = extreme_lines(dtype, length)
    for op, epsilon in [("layer_norm", 0.0), ("layer_norm", 1e-5), ("rms_norm", 0.0)]:
        with np.errstate(invalid="ignore"):
            wanted = x.astype(np.longdouble)
            for _ in range(2 if op == "layer_norm" else 0):
                wanted -= wanted.mean(1, keepdims=True)
            wanted /= np.sqrt((wanted**2).mean(1, keepdims=True) + epsilon)
        got = run(device, provider, env, op, x=x, epsilon=epsilon)
        for line, (ours, right) in enumerate(zip(got, wanted, strict=True)):
            allowed = 8 * np.finfo(dtype).eps * np.abs(np.nan_to_num(right)).max()
            np.testing.assert_allclose(ours, right, 0, allowed, err_msg=f"{op}, {epsilon}, line {line}")


@pytest.mark.parametrize(("device", "provider", "env"), LAYERS[:4])
def test_batch_norm_subtracts_the_mean_first_and_without_overflow(run, device, provider, env):
    x, mean = np.float32([[2**24 + 2, 2.0**127]]), np.float32([2**24, -(2.0**127)])
    got = run(
        device, provider, env, "batch_norm", x=x, mean=mean, variance=np.float32([9, 2.0**100]), epsilon=0
    )
    np.testing.assert_allclose(got, [[2 / 3, 2.0**78]], 2**-22)


@pytest.mark.parametrize(
    ("device", "block", "depth", "width", "causal"),
    [("cuda", 256, 70, 65, "false"), ("cuda", 32, 64, 20, "true"), ("hip", 1024, 128, 128, "true")],
)
def test_attention_over_several_tiles_of_heads_that_do_not_merge(
    run, use_sizes, device, block, depth, width, causal
):
    use_sizes(block=block, grid=3)
    rng = np.random.default_rng(2)
    shapes = {"query": (2, 1, 2, 70, depth), "key": (2, 1, 150, depth), "value": (2, 1, 2, 150, width)}
    inputs = {name: rng.uniform(-2, 2, shape).astype(np.float32) for name, shape in shapes.items()}
    mask = rng.random((70, 150)) < 0.7
    mask[3], mask[69, :64], mask[:, 5] = (
        False,
        False,
        False,
    )  # A whole row, a whole tile, and a key that is NaN.
    inputs["key"][..., 5, :] = np.nan
    query, key, value = (x.astype(float) for x in inputs.values())
    visible = np.tril(mask) if causal == "true" else mask
    weights = np.where(visible, np.exp(query @ key.swapaxes(-1, -2) / np.sqrt(depth)), 0)
    wanted = weights @ value / np.maximum(weights.sum(-1, keepdims=True), 1e-300)
    got = run(
        device,
        device,
        {"STANDIN_WARP": 64 if device == "hip" else 32},
        "attention",
        **inputs,
        mask=mask,
        causal=causal,
    )
    np.testing.assert_allclose(got, wanted, 0, 32 * 2**-23)
    assert not got[..., 3, :].any()


@pytest.mark.parametrize(("device", "provider", "env"), LAYERS)
@pytest.mark.parametrize("order", ["C", "F"])
def test_a_float32_mask_beside_float16_is_not_rounded(run, device, provider, env, order):
    rng = np.random.default_rng(3)
    query, key, value = (rng.uniform(-1, 1, (count, 8)).astype(np.float16) for count in (14, 40, 40))
    mask = np.array(
        rng.uniform(-2, 2, (14, 40)) + 5000, np.float32, order=order
    )  # float16 has steps of 4 here.
    weights = np.exp(query.astype(float) @ key.astype(float).T / np.sqrt(8) + mask - 5000)
    got = run(device, provider, env, "attention", query=query, key=key, value=value, mask=mask)
    np.testing.assert_allclose(got, weights @ value / weights.sum(-1, keepdims=True), atol=1e-3)


def test_the_tuned_attention_leaves_wide_values_to_others(on, tmp_path):
    for width, is_tuned in [(128, True), (129, False)]:
        np.save(tmp_path / "x.npy", np.ones((2, width), np.float32))
        ran = on("cuda").json("run", "attention", "x.npy", "x.npy", "x.npy", "--device", "cuda")
        assert (ran["provider"] == "cuda") == is_tuned
