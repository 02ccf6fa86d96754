"""What opreg check ends with, and writes for machines: coverage, the next primitives, JUnit, progress."""

import signal
import subprocess
from xml.etree import ElementTree

import pytest

FEW = ("--case", "small-1")


def coverage_of(opreg, *arguments, **env):
    (device,) = opreg.json("check", *arguments, *FEW, env=env)["devices"]
    return device["coverage"]


def steps_of(coverage):
    return [
        ({f"{each['op']}:{each['dtype']}" for each in step["primitives"]}, set(step["unlocks"]))
        for step in coverage["next"]
    ]


def test_coverage_counts_each_operation_once_under_what_serves_it(opreg, flawed):
    env = {"OPREG_PLUGIN_PATH": flawed}
    listed = {kernel["op"] for kernel in opreg.json("list", "--device", "flawed", env=env)}
    declared = {kernel["op"] for kernel in opreg.json("list", "--device", "cpu")}
    collectives = opreg.json("list", "--device", "flawed", "--provider", "mpi", env=env)
    other = sorted({kernel["op"] for kernel in collectives})
    coverage = coverage_of(opreg, "add", "--plugin", flawed)
    assert (coverage["own"], coverage["portable"], coverage["other"]) == (["add"], [], other)
    assert "all_reduce" in other
    assert coverage["composite"] == sorted(listed - {"add", *other})
    assert coverage["missing"] == sorted(declared - listed)
    coverage = coverage_of(opreg, "add", "--plugin", flawed, OPREG_FLAWED_COMPILER=1)
    served = coverage["own"] + coverage["portable"] + coverage["composite"] + other
    assert sorted(served + coverage["missing"]) == sorted(declared)
    assert (coverage["own"], coverage["next"]) == (["add"], [])
    assert {"exp", "matmul", "softmax", "sort"} <= set(coverage["portable"])
    # The device has float32 alone, so it could hold no index and no bool.
    assert {"take", "argmax", "less", "where", "spmv", "bitwise_and"} <= set(coverage["missing"])


def test_what_other_plugins_serve_is_counted_apart(opreg, spread):
    coverage = coverage_of(opreg, "--plugin", spread, "--device", "cpu")
    assert coverage["own"] == ["spread.fourfold", "spread.twice"]
    assert "add" in coverage["other"]


def asked_until(steps, op):
    """The primitives of the steps up to the one that unlocks `op`."""
    last = next(index for index, (_, unlocks) in enumerate(steps) if op in unlocks)
    return set().union(*(primitives for primitives, _ in steps[: last + 1]))


def test_the_primitives_that_a_device_has_are_not_asked_for(opreg, flawed):
    steps = steps_of(coverage_of(opreg, "--plugin", flawed))
    assert ({"matmul:float32"}, {"conv2d", "linear", "vecdot"}) in steps
    asked = asked_until(steps, "softmax")
    assert {f"{op}:float32" for op in ("max", "subtract", "exp", "sum", "divide")} <= asked
    assert "add:float32" not in asked
    assert sum(len(primitives) for primitives, _ in steps) == len(set().union(*(each for each, _ in steps)))
    bare = steps_of(coverage_of(opreg, "--plugin", flawed, OPREG_FLAWED_BARE=1))
    assert {"add:float32", "multiply:float32"} <= asked_until(bare, "scaled_sum")


def test_needs_are_followed_through_other_composites(opreg, flawed, spread):
    env = {"OPREG_FLAWED_BARE": 1, "OPREG_PLUGIN_PATH": spread}
    bare = coverage_of(opreg, "--plugin", flawed, **env)
    asked = asked_until(steps_of(bare), "spread.fourfold")
    assert "add:float32" in asked
    assert "spread.twice:float32" not in asked
    # With add, the device has what the step promised.
    served = coverage_of(opreg, "--plugin", flawed, OPREG_PLUGIN_PATH=spread)["composite"]
    assert set(served) - set(bare["composite"]) == {"spread.twice", "spread.fourfold"}


def test_a_circle_of_composites_is_broken_by_writing_one_of_them(opreg, flawed, spread):
    env = {"OPREG_PLUGIN_PATH": spread, "OPREG_SPREAD_CIRCLE": 1, "OPREG_DISABLE": "composite"}
    steps = steps_of(coverage_of(opreg, "--plugin", flawed, **env))
    assert steps == [({"spread.twice:float32"}, {"spread.fourfold"})]


def test_the_text_ends_with_coverage_and_the_next_primitives(opreg, flawed):
    ending = opreg("check", "--plugin", flawed, "--quick").stdout.split("\n\n")[-1].splitlines()
    served = {
        kernel["op"] for kernel in opreg.json("list", "--device", "flawed", env={"OPREG_PLUGIN_PATH": flawed})
    }
    assert ending[0].startswith(f"coverage on flawed: {len(served)} of ")
    assert ending[1].split(maxsplit=1) == ["1", "by the plugin's own kernels: add"]
    assert "  matmul in float32 would unlock conv2d, linear, vecdot" in ending


def junit_of(opreg, *arguments, fault="none", status=1):
    """Gives each case's ending by its class and name, and checks the suites' counts."""
    opreg("check", *arguments, "--junit", "out.xml", env={"OPREG_FLAWED_FAULT": fault}, status=status)
    endings = {}
    for suite in ElementTree.parse(opreg.folder / "out.xml").getroot():
        assert int(suite.get("tests")) == len(suite)
        for count, tag in (("failures", "failure"), ("errors", "error"), ("skipped", "skipped")):
            assert int(suite.get(count)) == len(suite.findall(f"testcase/{tag}"))
        endings |= {(case.get("classname"), case.get("name")): next(iter(case), None) for case in suite}
    assert not list(opreg.folder.glob(".opreg-*"))
    return endings


def test_junit_has_a_case_for_each_test_and_kernel(opreg, flawed):
    endings = junit_of(opreg, "--plugin", flawed, "--quick", status=0)
    report = opreg.json("check", "--plugin", flawed, "--quick")
    tests = [("flawed.callbacks", test["name"]) for test in report["devices"][0]["tests"]]
    kernels = [("flawed.kernels", f"{k['op']} float32 dense {k['provider']}") for k in report["kernels"]]
    assert endings == dict.fromkeys(tests + kernels)


def test_junit_has_the_failures(opreg, flawed):
    kernel = ("flawed.kernels", "add float32 dense flawed")
    failure = junit_of(opreg, "--plugin", flawed, "--quick", fault="add-crash")[kernel]
    assert (failure.tag, failure.get("type")) == ("failure", "crash")
    assert "--provider flawed" in failure.text
    endings = junit_of(opreg, "--plugin", flawed, fault="down-short")
    assert endings["flawed.callbacks", "copy-to-host"].get("message").startswith("copy left 1 of 1 bytes")
    assert endings[kernel].tag == "skipped"


def test_junit_escapes_whatever_a_plugin_says(opreg, flawed):
    error = junit_of(opreg, "--plugin", flawed, fault="no-driver")["flawed.callbacks", "available"]
    assert error.get("message").endswith('no driver <&"\ufffd\ufffd\ufffdé]]>')


def test_junit_never_shows_a_run_that_failed_as_clean(opreg, flawed, plugin_path):
    def errors(*arguments, **options):
        endings = junit_of(opreg, *arguments, **options).values()
        return " ".join(each.get("message") for each in endings if each is not None and each.tag == "error")

    assert "signal 6" in errors("--plugin", flawed, fault="entry-crash")
    assert "No such file" in errors("--plugin", "missing.so")
    assert "nothing to check" in errors("exp", "--plugin", flawed)
    assert "no kernel to compare with" in errors("--plugin", plugin_path("broken_vendor"))


@pytest.mark.parametrize("path", ["no/such/folder.xml", "."])
def test_a_junit_file_that_cannot_be_written_stops_the_run_before_it_starts(opreg, flawed, path):
    env = {"OPREG_FLAWED_FAULT": "entry-crash"}
    (line,) = opreg("check", "--plugin", flawed, "--junit", path, env=env, status=1).stderr.splitlines()
    assert f"--junit {path}: cannot write it" in line


def test_a_junit_file_that_fills_up_fails_the_run(opreg, flawed):
    assert not opreg.json("check", "--plugin", flawed, *FEW, "--junit", "/dev/full", status=1)["ok"]


def test_an_interrupted_run_leaves_the_old_junit_file(opreg, flawed, tmp_path):
    (tmp_path / "out.xml").write_text("old")
    words = [opreg.path, "check", "--plugin", flawed, "--junit", tmp_path / "out.xml"]
    env = opreg.env | {"OPREG_FLAWED_FAULT": "copy-hang"}
    with subprocess.Popen(words, env=env, stdout=subprocess.PIPE) as run:
        assert run.stdout.readline() == b"on flawed:\n"
        run.send_signal(signal.SIGTERM)
    assert (tmp_path / "out.xml").read_text() == "old"
    assert not list(tmp_path.glob(".opreg-*"))


def test_a_long_run_logs_its_progress_where_there_is_no_terminal(opreg):
    done = opreg("check", "--provider", "composite", *FEW, "--json")
    assert 9 <= len(done.stderr.splitlines()) <= 10
    assert all(line.endswith("] kernels checked on cpu") for line in done.stderr.splitlines())
