"""Fixtures that put the command on a backend: a real one, or one whose driver is a stand-in."""

import json
import platform
import shutil
from pathlib import Path

import pytest


@pytest.fixture
def on(opreg, build, plugin_path):
    """Gives the command, ready for a type of device, or skips the test where that cannot be had."""

    def prepare(device):
        if device == "plain":
            opreg.env["OPREG_PLUGIN_PATH"] = str(plugin_path("plain"))
        elif device in ("cuda", "hip"):
            if platform.machine() != "x86_64":
                pytest.skip("the stand-in drivers are for x86-64")
            opreg.env["LD_LIBRARY_PATH"] = str(build / "tests" / "standins" / "lib")
        found = next(each for each in opreg.json("devices") if each["name"].split(":")[0] == device)
        if found["status"] == "not compiled" or (
            device in ("opencl", "webgpu") and found["status"] != "available"
        ):
            pytest.skip(f"{device} is {found['status']}: {found['reason']}")
        return opreg

    return prepare


@pytest.fixture
def on_oclgrind(on, tmp_path):
    """The command on oclgrind, which looks for races and bad accesses."""
    opreg = on("opencl")
    launcher = shutil.which("oclgrind")
    drivers = launcher and list(Path(launcher).resolve().parent.parent.glob("lib*/**/liboclgrind-rt-icd.so"))
    if not drivers:
        pytest.skip("oclgrind is not installed")
    (tmp_path / "oclgrind.icd").write_text(f"{drivers[0]}\n")
    opreg.env.update(OCL_ICD_VENDORS=str(tmp_path / "oclgrind.icd"), OCLGRIND_DATA_RACES="1")
    # Inlining a function that returns a struct leaves an intrinsic that oclgrind does not know.
    opreg.env.update(OCLGRIND_NUM_THREADS="1", OCLGRIND_BUILD_OPTIONS="-fno-inline")
    return opreg


@pytest.fixture
def use_sizes(opreg, tmp_path):
    """Gives every kernel the parameters that are named, through the settings."""

    def write(**parameters):
        settings = {"version": 1, "kernels": [{"op": "*", "parameters": parameters}]}
        (tmp_path / "sizes.json").write_text(json.dumps(settings))
        opreg.env["OPREG_CONFIG"] = "sizes.json"

    return write


@pytest.fixture
def traced(opreg, tmp_path):
    """Runs the command, and gives what it printed and its trace's events, apart from those of loading."""

    def run(*arguments, **env):
        done = opreg(*arguments, env={"OPREG_TRACE": "trace.json", **env})
        events = json.loads((tmp_path / "trace.json").read_text())["traceEvents"]
        return done.stdout, [event for event in events if event.get("cat", "load") != "load"]

    return run
