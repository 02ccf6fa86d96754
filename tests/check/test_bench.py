"""opreg bench: what it times, and what it will not. No test depends on how long anything takes."""

import signal

import pytest


@pytest.fixture
def bench(opreg, plugin_path):
    def run(*arguments, fault="", status=0):
        arguments = (*arguments, "--plugin", plugin_path("broken"), "--time", 1)
        return opreg.json("bench", *arguments, env={"OPREG_BROKEN_FAULT": fault}, status=status)

    return run


def test_every_provider_of_a_key_is_timed_on_the_same_three_calls(bench):
    rows = bench("exp", "--threads", 2)
    assert {"broken", "reference"} <= {row["provider"] for row in rows}
    for provider in {row["provider"] for row in rows}:
        calls = [(row["size"], row["call"]) for row in rows if row["provider"] == provider]
        assert calls == [
            ("small", "x=float32[8, 8]"),
            ("medium", "x=float32[128, 128]"),
            ("large", "x=float32[1024, 1024]"),
        ]
    assert all(row["result"] == "timed" and row["threads"] == 2 and row["ns"] > 0 for row in rows)


def test_the_rate_counts_the_bytes_of_inputs_and_outputs(bench):
    (row,) = bench("add", "--dtype", "float64", "--size", "small", "--provider", "broken")
    assert row["gb_per_s"] * row["ns"] == pytest.approx(3 * 64 * 8)


@pytest.mark.parametrize(
    ("op", "dtype", "flops"),
    [
        ("matmul", "f32", 2 * 8**3),
        ("matmul", "complex64", 8 * 8**3),
        ("add", "f64", 64),
        ("copy", "f32", None),
    ],
)
def test_the_arithmetic_is_that_of_the_declaration(opreg, op, dtype, flops):
    arguments = ("bench", op, "--dtype", dtype, "--size", "small", "--time", 1, "--provider", "cpu")
    (row,) = opreg.json(*arguments)
    assert (row["gflop_per_s"] and round(row["gflop_per_s"] * row["ns"])) == flops
    assert (" GFLOP/s " in opreg(*arguments).stdout) == (flops is not None)


def test_the_best_of_the_cpu_stands_beside_a_devices_kernel(opreg, plugin_path):
    arguments = ("bench", "add", "--plugin", plugin_path("awkward"), "--dtype", "f32", "--size", "small")
    arguments += ("--time", 1)
    rows = opreg.json(*arguments)
    assert [(row["device"], row["provider"], row["result"]) for row in rows] == [
        ("awkward", "awkward", "timed"),
        ("cpu", "cpu", "timed"),
    ]
    assert "\n  cpu (host) " in opreg(*arguments).stdout
    assert opreg.json(*arguments, env={"OPREG_DISABLE": "cpu"})[-1]["device"] == "cpu"
    assert len(opreg.json(*arguments, "--provider", "awkward")) == 1


def test_a_plugin_is_timed_on_each_device_that_it_has_kernels_for(opreg, plugin_path):
    arguments = ("bench", "spread.twice", "--plugin", plugin_path("spread"), "--size", "small", "--time", 1)
    env = {"OPREG_PLUGIN_PATH": plugin_path("awkward"), "OPREG_DISABLE": "opencl,cuda,cublas,hip,sycl,webgpu"}
    rows = opreg.json(*arguments, env=env)
    assert {row["device"] for row in rows if row["provider"] == "spread"} == {"cpu", "awkward"}
    assert all(row["gflop_per_s"] * row["ns"] == pytest.approx(64) for row in rows)
    done = opreg(*arguments, env=env | {"OPREG_SPREAD_DEVICE": "absent"}, status=1)
    assert "absent" in done.stderr
    assert " on awkward" in done.stdout


def test_a_call_that_a_small_device_has_no_room_for_is_left_out(opreg, plugin_path):
    arguments = ("add", "--plugin", plugin_path("awkward"), "--dtype", "f32", "--time", 1)
    done = opreg("bench", *arguments)
    assert "the large call of add with float32 is too large for awkward" in done.stderr
    assert done.stdout.count(" on awkward\n") == 2
    [key] = opreg.json("tune", *arguments, "--dry-run")
    assert [size["size"] for size in key["sizes"]] == ["small", "medium"]


def test_every_installed_kernel_gets_a_case(opreg, cpu_kernels):
    def keys(rows):
        return sorted((row["op"], row["dtype"], row["format"], row["provider"]) for row in rows)

    rows = opreg.json("bench", "--size", "small", "--time", 1)
    assert keys(rows) == keys(cpu_kernels)
    assert all(row["result"] == "timed" for row in rows)


def test_a_wrong_kernel_is_not_timed_and_the_others_are(bench):
    rows = {
        row["provider"]: row for row in bench("exp", "--size", "small", fault="beyond-tolerance", status=1)
    }
    assert (rows["broken"]["result"], rows["broken"]["ns"]) == ("failed", None)
    assert "expected" in rows["broken"]["reason"]
    assert rows["reference"]["result"] == "timed"


def test_a_kernel_that_declines_is_shown_and_is_no_failure(bench):
    rows = bench("add", "--dtype", "int32", "--size", "small", fault="declines-all")
    assert [row["result"] for row in rows if row["provider"] == "broken"] == ["declined"]


def test_a_kernel_that_crashes_is_named(opreg, plugin_path):
    env = {"OPREG_BROKEN_FAULT": "crashes-always"}
    done = opreg(
        "bench", "add", "--dtype=f32", "--plugin", plugin_path("broken"), env=env, status=-signal.SIGABRT
    )
    assert "the kernel of broken for add with float32 crashed" in done.stderr


def test_a_kernel_that_cannot_be_compared_is_not_timed(opreg, plugin_path):
    done = opreg("bench", "--plugin", plugin_path("broken_vendor"), status=1)
    assert "acme.picky with float64 is not timed" in done.stderr
    assert "nothing was timed" in done.stderr


def test_the_table_names_the_call_and_each_provider(opreg):
    lines = opreg("bench", "matmul", "--dtype", "f32", "--size", "small", "--time", 1).stdout.splitlines()
    assert lines[0] == "matmul x1=float32[8, 8], x2=float32[8, 8]"
    assert any(line.split()[0] == "reference" and " ns " in line and " GB/s " in line for line in lines[1:])


def test_an_unknown_size_is_wrong_usage(opreg):
    assert "small, medium or large" in opreg("bench", "--size", "big", status=2).stderr
