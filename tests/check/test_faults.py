"""opreg check on kernels that are broken on purpose: tests/plugins/broken."""

import json
import shutil
import subprocess

import pytest

# The plugin's fault: the operation that has it, what check calls it, and words of the message.
FAULTS = {
    "tail": ("add", "value", "is 1000.0, expected"),
    "0-d": ("add", "value", "out is 1000.0"),
    "rank-16": ("add", "value", "is 1000.0"),
    "threads": ("add", "value", "; 1 of"),
    "strides": ("add", "value", "expected"),
    "negative-strides": ("add", "value", "expected"),
    "output-strides": ("add", "value", "expected"),
    "alignment": ("add", "value", "expected"),
    "broadcast": ("add", "value", "expected"),
    "in-place": ("add", "value", "expected"),
    "nan": ("add", "value", "is 0.0, expected nan"),
    "infinity": ("add", "value", "inf"),
    "signed-zero": ("add", "value", "is 0.0, expected -0.0"),
    "flushes": ("add", "value", "0.0, expected"),
    "writes-before": ("add", "overrun", "1 byte was written before out, starting -1 bytes"),
    "writes-after": ("add", "overrun", "1 byte was written after out"),
    "writes-between": ("add", "overrun", "between the elements of out, starting +4 bytes"),
    "unwritten": ("add", "unwritten", "was not written; 1 of"),
    "changes-input": ("add", "input", "to 1000.0"),
    "reads-after": ("add", "crash", "the kernel of broken"),
    "crash": ("add", "crash", "the kernel of broken was killed by signal 6"),
    "exit": ("add", "crash", "ended its process"),
    "error": ("add", "error", "the device is on fire"),
    "declines-late": ("add", "error", "only an accepts hook can decline"),
    "declines-late-aloud": ("add", "error", "only an accepts hook can decline"),
    "rounding-mode": ("add", "mode", "rounding"),
    "beyond-tolerance": ("exp", "value", "is allowed"),
    "clamps": ("exp", "value", "is 0.0, expected"),
    "varies": ("exp", "unstable", "other bits"),
    "last-item": ("split", "value", "out[2]["),
    "counts-zeros": ("nonzero", "error", "the result is int64["),
    "empty": ("sum", "value", "expected 0.0"),
    "reads-output": ("sum", "value", "is nan"),
    "naive-sum": ("sum", "value", "is allowed"),
    "starts-at-lowest": ("max", "value", "expected -inf"),
    "drops-nan": ("max", "value", "expected nan"),
    "no-shift": ("softmax", "value", "is nan"),
    "empty-row": ("spmv", "value", "expected"),
    "unsorted": ("spmv", "value", "expected"),
    "repeats": ("spmv", "value", "expected"),
    "index-type": ("spmv", "value", "expected"),
    "needs-y": ("spmv", "error", "y is NULL"),
    "ignores-alpha": ("spmv", "value", "expected"),
    "reads-y": ("spmv", "value", "is nan"),
    "keeps-values": ("spmv", "value", "expected"),
    "packs-wrongly": ("spmv", "value", "expected"),
}


@pytest.fixture
def check(opreg, plugin_path):
    def run(fault, *arguments, status=1):
        env = {"OPREG_BROKEN_FAULT": fault}
        return opreg.json("check", *arguments, "--plugin", plugin_path("broken"), env=env, status=status)

    return run


def assert_repeats(opreg, failure):
    """The command is run as a user would paste it, without the environment of the run that printed it."""
    done = subprocess.run(
        failure["command"],
        shell=True,
        cwd=opreg.folder,
        env=opreg.env,
        capture_output=True,
        text=True,
        check=False,
    )
    assert done.returncode == 1, done.stdout + done.stderr
    detail = failure["detail"].replace("\n", "\n  ")
    assert f"case {failure['case']}: {detail}\n    call:   {failure['call']}\n" in done.stdout
    assert f"repeat: {failure['command']}\n" in done.stdout
    assert "; 1 case compared" in done.stdout


def results(report):
    return {kernel["dtype"]: kernel["result"] for kernel in report["kernels"]}


def test_a_right_plugin_passes(check):
    report = check("", status=0)
    assert report["ok"]
    assert report["passed"] == len(report["kernels"]) == 11
    assert all(kernel["provider"] == "broken" and kernel["passed"] > 100 for kernel in report["kernels"])


@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_is_caught_and_its_command_repeats_it(check, opreg, fault):
    op, name, words = FAULTS[fault]
    report = check(fault, op, "--dtype", "float32")
    assert (report["ok"], report["failed"]) == (False, 1)
    failure = report["kernels"][0]["failures"][0]
    assert failure["fault"] == name
    assert words in failure["detail"]
    assert_repeats(opreg, failure)


@pytest.mark.parametrize(("fault", "dtype"), [("one-dtype", "float64"), ("saturates", "int32")])
def test_a_fault_in_one_dtype_fails_that_kernel_alone(check, fault, dtype):
    assert results(check(fault, "add")) == dict.fromkeys(["int32", "float32", "float64"], "passed") | {
        dtype: "failed"
    }


@pytest.mark.parametrize(("fault", "dtype"), [("rounds-twice", "bfloat16"), ("bool-bytes", "bool")])
def test_a_fault_behind_one_dtype_attribute_is_caught(check, opreg, fault, dtype):
    failure = check(fault, "astype")["kernels"][0]["failures"][0]
    assert f"dtype={dtype}" in failure["call"]
    assert_repeats(opreg, failure)


def test_an_error_within_the_tolerance_passes_and_is_measured(check):
    # One step to the next float is between a half and one epsilon, and exp allows three.
    assert 1 / 6 < check("within-tolerance", "exp", status=0)["kernels"][0]["worst"] <= 0.334


def test_other_cases_and_kernels_go_on_after_a_crash(check):
    report = check("crash", "[ae]*", "--dtype", "float32")
    add, exp = report["kernels"]
    assert (add["result"], exp["result"]) == ("failed", "passed")
    assert add["failures"][0]["case"] == "length-17"
    assert add["passed"] > 100


def test_a_hang_is_a_named_failure_and_other_kernels_go_on(check, opreg):
    add, exp = check("hang", "[ae]*", "--dtype", "f32", "--case", "length-*", "--timeout", 2)["kernels"]
    assert exp["result"] == "passed"
    (failure,) = add["failures"]
    assert (failure["fault"], failure["case"]) == ("hang", "length-17")
    assert_repeats(opreg, failure)


def test_declined_cases_are_counted_and_are_no_failure(check):
    (kernel,) = check("declines-some", "add", "--dtype", "int32", status=0)["kernels"]
    assert kernel["declined"] > 10
    assert kernel["passed"] > 10


def test_a_kernel_that_declines_everything_does_not_pass(check):
    (kernel,) = check("declines-all", "add", "--dtype", "int32")["kernels"]
    assert (kernel["result"], kernel["reason"]) == ("unchecked", "it declined every case")


def test_empty_cases_alone_are_no_pass_unless_only_they_are_asked_for(check):
    (kernel,) = check("declines-work", "add", "--dtype", "int32")["kernels"]
    assert (kernel["result"], kernel["reason"]) == ("unchecked", "it declined every case but empty ones")
    assert check("", "add", "--case", "empty-1", status=0)["passed"] == 3


def test_a_yardstick_that_breaks_down_leaves_the_kernel_unchecked(opreg, plugin_path):
    env = {"OPREG_BROKEN_FAULT": "error", "OPREG_PLUGIN_PATH": plugin_path("broken")}
    done = opreg("check", "add", "--dtype=f32", "--provider=cpu", "--against=broken", env=env, status=1)
    assert "unchecked add" in done.stdout
    assert " refused\n  float32: broken failed on " in done.stdout
    assert "the device is on fire" in done.stdout


@pytest.mark.parametrize(
    "command",
    [
        ["plugins"],
        ["devices"],
        ["list"],
        ["doctor"],
        ["show", "add"],
        ["explain", "add"],
        ["run", "add", "[1.5]", "[2.5]"],
    ],
)
def test_what_a_plugin_prints_stays_out_of_every_commands_json(opreg, plugin_path, command):
    done = opreg(
        *command, "--json", env={"OPREG_BROKEN_FAULT": "prints", "OPREG_PLUGIN_PATH": plugin_path("broken")}
    )
    assert json.loads(done.stdout)
    assert "a driver's banner" in done.stderr


def test_what_a_kernel_prints_stays_out_of_the_json(check):
    assert check("prints", "add", "--case", "small-1", status=0)["cases"] == 3


def test_the_command_survives_an_awkward_path_and_keeps_the_seed(opreg, plugin_path, tmp_path):
    folder = tmp_path / "it's a $folder"
    folder.mkdir()
    shutil.copy(plugin_path("broken"), folder)
    env = {"OPREG_BROKEN_FAULT": "nan", "OPREG_BROKEN_NOTE": "a b; c"}
    report = opreg.json("check", "add", "--plugin", folder.name, "--seed", 7, "--quick", env=env, status=1)
    assert_repeats(opreg, report["kernels"][1]["failures"][0])
