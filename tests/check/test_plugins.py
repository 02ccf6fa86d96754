"""opreg check --plugin: which devices and kernels a plugin answers for, and what is never a pass."""

import shlex
import shutil

import pytest

FEW = ("--case", "small-1")


def checked(report):
    return {(kernel["device"], kernel["op"], kernel["provider"]) for kernel in report["kernels"]}


def results(report):
    return {device["name"]: device["result"] for device in report["devices"]}


def test_a_plugins_device_is_checked_with_the_composites_that_it_gets(opreg, flawed, flawed_kernels):
    report = opreg.json("check", "--plugin", flawed, *FEW)
    assert results(report) == {"flawed": "passed"}
    assert checked(report) == {("flawed", k["op"], k["provider"]) for k in flawed_kernels}
    assert checked(report) >= {("flawed", "add", "flawed")} | {
        ("flawed", op, "composite") for op in ("arange", "concat", "copy", "full", "split")
    }


def test_a_plugins_device_is_checked_with_the_portable_kernels_that_it_gets(opreg, flawed):
    report = opreg.json("check", "add", "--plugin", flawed, *FEW, env={"OPREG_FLAWED_COMPILER": 1})
    assert checked(report) == {("flawed", "add", "flawed"), ("flawed", "add", "portable")}


def test_a_plugin_of_cpu_kernels_answers_for_those_alone(opreg, plugin_path):
    report = opreg.json("check", "--plugin", plugin_path("broken"), *FEW)
    assert {(device, provider) for device, _, provider in checked(report)} == {("cpu", "broken")}


def test_kernels_for_every_device_are_checked_on_those_that_can_be_used(opreg, spread, flawed):
    report = opreg.json("check", "spread.twice", "--plugin", spread, *FEW, env={"OPREG_PLUGIN_PATH": flawed})
    assert checked(report) == {
        ("cpu", "spread.twice", "reference"),
        ("cpu", "spread.twice", "spread"),
        ("flawed", "spread.twice", "spread"),
    }
    env = {"OPREG_PLUGIN_PATH": flawed, "OPREG_FLAWED_FAULT": "no-driver"}
    report = opreg.json("check", "--plugin", spread, *FEW, env=env)
    assert (results(report)["cpu"], results(report)["flawed"]) == ("passed", "unchecked")
    nothing = opreg.json("check", "--plugin", spread, "--device", "flawed", env=env, status=1)
    assert "no driver" in nothing["error"]


def test_a_kernel_for_a_device_that_cannot_be_used_is_a_failure(opreg, spread):
    env = {"OPREG_SPREAD_DEVICE": "abacus"}
    done = opreg("check", "--plugin", spread, *FEW, env=env, status=1)
    assert "1 kernel is skipped: the device abacus is unavailable" in done.stdout
    assert "name it with --device" in done.stdout
    assert opreg.json("check", "--plugin", spread, "--device", "cpu", *FEW, env=env)["passed"] == 4


def test_each_device_that_a_plugin_adds_must_be_available(opreg, plugin_path):
    report = opreg.json("check", "add", "--plugin", plugin_path("awkward"), "--case", "odd-*", status=1)
    assert results(report) == dict.fromkeys(("driverless", "unbuilt", "vacant"), "failed") | {
        "awkward": "passed"
    }
    assert "libdriver.so is missing" in report["devices"][1]["reason"]


@pytest.mark.parametrize(
    ("fault", "words"),
    [
        ("entry-crash", "flawed.so was killed by signal 6"),
        ("entry-hang", "flawed.so did not return within 2 s"),
        ("extension-crash", "the callback extension of the device flawed was killed by signal 6"),
    ],
)
def test_a_plugin_that_crashes_or_hangs_as_it_loads_is_named(opreg, flawed, fault, words):
    timeout = 2 if "hang" in fault else 30
    env = {"OPREG_FLAWED_FAULT": fault}
    report = opreg.json("check", "--plugin", flawed, "--timeout", timeout, env=env, status=1)
    assert (report["ok"], report["kernels"]) == (False, [])
    assert words in report["error"]


@pytest.mark.parametrize("fault", ["entry-crash", "enumerate-crash"])
def test_another_plugins_crash_comes_with_a_remedy_that_works(opreg, flawed, plugin_path, fault):
    command = ("check", "add", "--plugin", plugin_path("broken"), *FEW)
    env = {"OPREG_PLUGIN_PATH": flawed, "OPREG_FLAWED_FAULT": fault}
    assert "set OPREG_DISABLE" in opreg(*command, env=env, status=1).stderr
    assert opreg.json(*command, env=env | {"OPREG_DISABLE": "flawed"})["ok"]


def test_a_kernel_for_a_dtype_that_its_device_does_not_list_is_explained(opreg, flawed):
    env = {"OPREG_FLAWED_FAULT": "other-dtype"}
    (kernel,) = opreg.json("check", "add", "--plugin", flawed, *FEW, env=env, status=1)["kernels"]
    assert "the enumerate of flawed does not list float32" in kernel["reason"]


def test_the_plugin_at_the_path_is_checked_and_not_the_installed_one(opreg, flawed, flawed_kernels, tmp_path):
    installed, built = tmp_path / "data" / "opreg" / "plugins", tmp_path / "my build"
    for folder in (installed, built):
        folder.mkdir(parents=True)
        shutil.copy(flawed, folder)
        shutil.copy(flawed.with_suffix(".json"), folder)
    assert str(installed / "flawed.so") in {plugin["path"] for plugin in opreg.json("plugins")}
    assert opreg.json("check", "--plugin", built, *FEW)["passed"] == len(flawed_kernels)
    env = {"OPREG_FLAWED_FAULT": "entry-crash"}
    assert f"loading {built}/flawed.so was" in opreg("check", "--plugin", built, env=env, status=1).stderr
    (built / "flawed.so").write_bytes(flawed.read_bytes()[:2000])
    assert "my build/flawed.so is failed" in opreg("check", "--plugin", built, status=1).stderr


def test_the_command_of_a_failure_names_its_device(opreg, flawed):
    env = {"OPREG_FLAWED_FAULT": "add-crash"}
    (kernel,) = opreg.json("check", "add", "--plugin", flawed, "--case", "odd-1", env=env, status=1)[
        "kernels"
    ]
    words = shlex.split(kernel["failures"][0]["command"])
    assert words[words.index("--device") + 1] == "flawed"


def test_bench_times_the_plugins_device(opreg, flawed):
    timings = opreg.json("bench", "add", "--plugin", flawed, "--size", "small", "--time", 1)
    assert {timing["provider"] for timing in timings} == {"flawed", "cpu"}
    env = {"OPREG_FLAWED_FAULT": "no-driver"}
    assert "no driver" in opreg("bench", "--plugin", flawed, env=env, status=1).stderr
