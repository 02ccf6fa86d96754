"""opreg check on a device whose callbacks are broken on purpose: tests/plugins/flawed."""

import subprocess

import pytest

# The device's fault: the first test that fails, the callback that it names, what it calls the fault, and
# words of its message.
FAULTS = {
    "enumerate-crash": ("enumerate", "enumerate", "crash", "signal 6"),
    "zeroed": ("enumerate", "enumerate", "value", "alignment = 0"),
    "odd-alignment": ("enumerate", "enumerate", "value", "48, which is no power of two"),
    "wide-block": ("enumerate", "enumerate", "value", "usual_block = 32"),
    "endless": ("enumerate", "enumerate", "value", "return OPREG_NOT_FOUND"),
    "wrong-end": ("enumerate", "enumerate", "error", "device 2"),
    "any-name": ("extensions", "extension", "value", "a name that it cannot know"),
    "partial-table": ("extensions", "extension", "value", "without `free`"),
    "sizeless-table": ("extensions", "extension", "value", "struct_size is 0"),
    "any-version": ("versions", "extension", "value", "a version that it cannot have"),
    "busy": ("open", "open", "error", "the driver is shut down"),
    "open-crash": ("open", "open", "crash", "signal 6"),
    "close-crash": ("open", "close", "crash", "signal 6"),
    "streams.create-crash": ("open", "streams.create", "crash", "signal 6"),
    "allocate-crash": ("allocate", "allocate", "crash", "1 byte"),
    "free-crash": ("allocate", "free", "crash", "the handle 0x"),
    "null-handle": ("allocate", "allocate", "value", "gave NULL"),
    "same-handle": ("allocate", "allocate", "value", "still in use"),
    "misaligned": ("alignment", "allocate", "value", "promised an alignment of 64"),
    "copy-crash": ("round-trip", "copy", "crash", "OPREG_TO_DEVICE"),
    "up-nothing": ("round-trip", "copy", "value", "either may be at fault"),
    "down-late": ("round-trip", "copy", "value", "8192 of 8192 bytes wrong"),
    "down-ignores-to": ("copy-to-host", "copy", "value", "to.offset = 512, from.offset = 0"),
    "down-ignores-from": ("copy-to-host", "copy", "value", "to.offset = 0, from.offset = 512"),
    "down-short": ("copy-to-host", "copy", "value", "1 of 1 bytes wrong in host memory: at offset 0 is 0xff"),
    "down-long": ("copy-to-host", "copy", "overrun", "3 bytes of host memory"),
    "up-ignores-to": ("copy-to-device", "copy", "value", "to.offset = 512, from.offset = 0"),
    "up-ignores-from": ("copy-to-device", "copy", "value", "to.offset = 0, from.offset = 512"),
    "up-short": ("copy-to-device", "copy", "value", "OPREG_TO_DEVICE, 1 byte,"),
    "up-long": ("copy-to-device", "copy", "overrun", "3 bytes of device memory"),
    "up-late": ("copy-to-device", "copy", "value", "is 0x00"),
    "overlaps": ("distinct", "allocate", "value", "overlaps another allocation"),
    "within-unsupported": ("copy-within", "copy", "error", "not written yet"),
    "within-ignores-to": ("copy-within", "copy", "value", "to.offset = 512"),
    "within-ignores-from": ("copy-within", "copy", "value", "from.offset = 512, in one allocation"),
    "within-short": ("copy-within", "copy", "value", "OPREG_WITHIN_DEVICE, 1 byte,"),
    "within-long": ("copy-within", "copy", "overrun", "from offset 1"),
    "within-16-bit": ("copy-large", "copy", "value", "OPREG_WITHIN_DEVICE"),
    "leaks": ("free", "free", "value", "does not give the memory back"),
    "never-full": ("too-large", "allocate", "accepted", "OPREG_OUT_OF_MEMORY"),
    "wrong-refusal": ("too-large", "allocate", "error", "OPREG_OUT_OF_MEMORY"),
    "opens-once": ("reopen", "open", "error", "after the device was closed"),
    "one-thread": ("threads", "allocate", "error", "no current context"),
    "hasty-wait": ("streams", "streams.wait", "value", "before the queued copies had ended"),
    "streams.record-crash": ("events", "streams.record", "crash", "signal 6"),
    "never-follows": ("events", "streams.follow", "value", "did not hold the stream back"),
    "pinned-misaligned": ("pinning", "pinning.allocate", "value", "aligned to 64"),
    "pinning.free-crash": ("pinning", "pinning.free", "crash", "signal 6"),
    "peer-offset": ("peers", "peers.copy", "value", "from device 1 to 0"),
    "peer-late": ("peers", "peers.copy", "value", "256 of 256 bytes wrong"),
    "backwards": ("timing", "timing.between", "value", "not a positive time"),
    "constant-time": ("timing", "timing.between", "value", "but 1000 ns for both"),
}
COMPILER_FAULTS = {
    "compiler.compile-crash": ("launch", "compiler.compile", "crash", "signal 6"),
    "no-compiler": ("launch", "compiler.compile", "error", "cc did not like it"),
    "one-group": ("launch", "compiler.launch", "value", "a grid of 5"),
    "extra-group": ("launch", "compiler.launch", "overrun", "from offset 4"),
    "hides-errors": ("compile-error", "compiler.compile", "accepted", "OPREG_COMPILE_FAILED"),
    "no-log": ("compile-error", "compiler.compile", "value", "nothing to `log`"),
    "saves-nothing": ("binaries", "compiler.load", "error", "the 0 bytes that save gave"),
}


def results_of(report):
    (device,) = report["devices"]
    return {test["name"]: test["result"] for test in device["tests"]}


def assert_first_failure(report, name, callback, fault, words):
    test = next(test for test in report["devices"][0]["tests"] if test["result"] == "failed")
    failure = test["failure"]
    assert (test["name"], failure["callback"], failure["fault"]) == (name, callback, fault), failure
    assert words in failure["detail"] + failure["call"]
    assert not report["ok"]


def test_the_device_without_a_fault_passes_every_test(opreg, flawed):
    report = opreg.json("check", "--plugin", flawed, "--test", "*", env={"OPREG_FLAWED_COMPILER": 1})
    names = opreg("check", "--test", "nothing", status=2).stderr.split("tests:")[1].splitlines()[0].split()
    assert results_of(report) == dict.fromkeys(names, "passed")
    assert set(names) == {expected[0] for expected in (FAULTS | COMPILER_FAULTS).values()}
    assert report["kernels"] == []


@pytest.mark.parametrize("fault", FAULTS)
def test_the_first_test_to_fail_names_the_faulty_callback(opreg, flawed, fault):
    report = opreg.json(
        "check", "--plugin", flawed, "--test", "*", env={"OPREG_FLAWED_FAULT": fault}, status=1
    )
    assert_first_failure(report, *FAULTS[fault])


@pytest.mark.parametrize("fault", COMPILER_FAULTS)
def test_a_faulty_compiler_is_named(opreg, flawed, fault):
    env = {"OPREG_FLAWED_FAULT": fault, "OPREG_FLAWED_COMPILER": 1}
    report = opreg.json("check", "--plugin", flawed, "--test", COMPILER_FAULTS[fault][0], env=env, status=1)
    assert_first_failure(report, *COMPILER_FAULTS[fault])


@pytest.mark.parametrize(("callback", "test"), [("enumerate", "enumerate"), ("copy", "round-trip")])
def test_a_callback_that_hangs_is_named(opreg, flawed, callback, test):
    env = {"OPREG_FLAWED_FAULT": f"{callback}-hang"}
    report = opreg.json("check", "--plugin", flawed, "--test", test, "--timeout", 2, env=env, status=1)
    assert_first_failure(report, test, callback, "hang", "within 2 s")


def test_a_device_that_claims_no_limit_must_still_refuse_the_impossible(opreg, flawed):
    env = {"OPREG_FLAWED_FAULT": "boundless"}
    report = opreg.json("check", "--plugin", flawed, "--test", "too-large", env=env, status=1)
    assert_first_failure(report, "too-large", "allocate", "accepted", f"{1 << 62} bytes")


def test_kernels_are_skipped_where_the_basic_callbacks_fail(opreg, flawed, flawed_kernels):
    count = len(flawed_kernels)
    env = {"OPREG_FLAWED_FAULT": "up-ignores-to"}
    text = opreg("check", "--plugin", flawed, env=env, status=1).stdout
    assert text.count("FAILED") == text.count("repeat:") == 1
    assert f"{count} kernels are skipped: the device failed the test copy-to-device" in text
    assert f"0 of {count} kernels passed, {count} skipped" in text
    report = opreg.json("check", "--plugin", flawed, env=env, status=1)
    assert (report["kernels"], report["skipped"], results_of(report)["copy-within"]) == ([], count, "skipped")


def test_kernels_are_checked_where_only_an_extension_fails(opreg, flawed, flawed_kernels):
    count = len(flawed_kernels)
    report = opreg.json(
        "check", "--plugin", flawed, "--quick", env={"OPREG_FLAWED_FAULT": "backwards"}, status=1
    )
    assert (report["passed"], report["failed"], results_of(report)["timing"]) == (count, 0, "failed")


@pytest.mark.parametrize("more", ["", " --no-fork"])
def test_the_command_of_a_failure_repeats_it(opreg, flawed, more):
    report = opreg.json("check", "--plugin", flawed, env={"OPREG_FLAWED_FAULT": "down-short"}, status=1)
    (failure,) = [test["failure"] for test in report["devices"][0]["tests"] if test["failure"]]
    env = opreg.env | {"ASAN_OPTIONS": "detect_leaks=0"}  # A test that fails frees nothing.
    again = subprocess.run(
        failure["command"] + more, shell=True, env=env, capture_output=True, text=True, check=False
    )
    assert again.returncode == 1
    assert f"test copy-to-host: copy {failure['detail']}" in again.stdout


def test_only_the_extensions_that_are_offered_are_tested(opreg, flawed):
    report = opreg.json("check", "--plugin", flawed, "--quick", env={"OPREG_FLAWED_BARE": 1})
    assert list(results_of(report))[-1] == "threads"
    env = {"OPREG_FLAWED_FAULT": "unreachable"}
    assert results_of(opreg.json("check", "--plugin", flawed, "--test", "p*", env=env)) == {
        "pinning": "passed",
        "peers": "skipped",
    }


def test_a_plugin_does_not_answer_for_the_callbacks_of_anothers_device(opreg, spread, flawed):
    env = {"OPREG_PLUGIN_PATH": flawed, "OPREG_FLAWED_FAULT": "backwards"}
    assert results_of(opreg.json("check", "--plugin", spread, "--device", "flawed", "--quick", env=env)) == {}
    assert results_of(opreg.json("check", "--device", "flawed:1", "--test", "timing", env=env, status=1))


@pytest.mark.parametrize(
    ("arguments", "status", "words"),
    [
        (["--test", "open"], 1, "no test 'open' applies to cpu"),
        (["--test", "opne"], 2, "tests: enumerate"),
        (["add", "--test", "open"], 2, "no PATTERN"),
    ],
)
def test_a_run_that_can_test_nothing_says_why(opreg, arguments, status, words):
    assert words in opreg("check", *arguments, status=status).stderr
