"""The sycl backend. `./dev test sycl` builds it; in any other build, only its absence is tested."""

import json
import shutil

import pytest

ADD = ("run", "add", "[1,2]", "[3,4]", "--dtype", "float32", "--device")


@pytest.fixture
def state(opreg):
    opreg.env["OPREG_DISABLE"] = "opencl"
    return next(each for each in opreg.json("devices") if each["name"].split(":")[0] == "sycl")


@pytest.fixture
def sycl(opreg, state):
    if state["status"] == "not compiled":
        pytest.skip("sycl is not compiled: ./dev test sycl installs DPC++ and runs this")
    assert state["status"] == "available", state["reason"]
    return opreg


def test_a_build_without_it_says_how_to_add_it(opreg, state):
    if state["status"] != "not compiled":
        pytest.skip("sycl is compiled")
    assert "-DOPREG_SYCL=ON" in opreg(*ADD, "sycl", status=1).stderr
    assert not any(kernel["available"] for kernel in opreg.json("list", "--provider", "sycl"))


def test_it_has_a_kernel_for_each_portable_one(opreg, plugin_path):
    opreg.env.update(OPREG_PLUGIN_PATH=str(plugin_path("plain")), OPREG_DISABLE="opencl,cuda,hip,webgpu")
    kernels = opreg.json("list")

    def keys(device, *providers):
        mine = [each for each in kernels if each["device"] == device and each["provider"] in providers]
        return {(each["op"], each["dtype"], each["format"]) for each in mine}

    assert keys("sycl", "sycl", "portable") == keys("plain", "portable") != set()


def test_a_call_on_the_cpu_opens_no_runtime(opreg):
    loaded = opreg(*ADD, "cpu", env={"LD_DEBUG": "files"}).stderr
    assert "plugins/sycl.so" in loaded
    assert "opreg-sycl.so" not in loaded and "libsycl" not in loaded


def test_its_callbacks(sycl):
    (device,) = sycl.json("check", "--device", "sycl", "--test", "*")["devices"]
    passed = {test["name"] for test in device["tests"] if test["result"] == "passed"}
    assert {"alignment", "threads", "streams", "events", "pinning", "timing"} <= passed


def test_its_kernels_and_the_composites(sycl, sample, reach):
    quick = () if reach == "kernels" else ("--quick",)
    report = sycl.json("check", "--device", "sycl", *sample(4), *quick, "--jobs", 2, "--timeout", 300)
    assert {"sycl", "composite"} <= {kernel["provider"] for kernel in report["kernels"]}
    assert report["devices"][0]["coverage"]["portable"] == ["r_check_stack", "r_check_user_interrupt"]


@pytest.mark.parametrize("op", ["astype", "copy", "full", "take", "tril", "argmax", "sort", "scatter_add"])
def test_a_programs_tag_names_all_that_its_launcher_asks_for(sycl, op):
    assert sycl.json("check", op, "--device", "sycl", "--provider", "sycl", "--case", "transposed-*")[
        "passed"
    ]


@pytest.mark.parametrize("call", [("pnorm", "0", "1"), ("qgamma", "2.5", "3"), ("pbeta", "7", "0.3")])
def test_statistical_functions_give_the_cpus_bits(sycl, tmp_path, call):
    words = ("run", call[0], json.dumps([i / 101 for i in range(1, 101)]), *call[1:], "--dtype", "float64")
    sycl(*words, "--device", "sycl", "-o", "sycl.npy")
    sycl(*words, "--provider", "reference", "-o", "cpu.npy")
    assert (tmp_path / "sycl.npy").read_bytes() == (tmp_path / "cpu.npy").read_bytes()


def test_a_block_that_was_not_compiled_is_named(sycl, tmp_path):
    settings = {"version": 1, "kernels": [{"op": "add", "parameters": {"block": 3}}]}
    (tmp_path / "sizes.json").write_text(json.dumps(settings))
    done = sycl(*ADD, "sycl", env={"OPREG_CONFIG": "sizes.json"}, status=1)
    assert "block 3, and it takes only" in done.stderr


def test_no_device(sycl):
    done = sycl(*ADD, "sycl", env={"ONEAPI_DEVICE_SELECTOR": "!*:*"}, status=1)
    assert "unavailable" in done.stderr and "no device" in done.stderr


def test_a_plugin_without_its_library(sycl, build, tmp_path):
    (tmp_path / "plugins").mkdir()
    alone = shutil.copy(build / "lib/opreg/plugins/sycl.so", tmp_path / "plugins")
    done = sycl(*ADD, "sycl", env={"OPREG_PLUGIN_PATH": alone}, status=1)
    assert "no runtime" in done.stderr and "opreg-sycl.so" in done.stderr


@pytest.mark.usefixtures("sycl")
def test_a_programs_own_queue_memory_and_kernel(program, build):
    """The benchmark uses those through the typed context, and fails on a wrong sum."""
    assert "add/1.6e7 ran" in program(build / "bin" / "opreg-bench-sycl")("--compare").stdout
