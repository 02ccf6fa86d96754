"""The command on the awkward device."""

import json

import pytest


@pytest.fixture
def awkward(opreg, plugin_path):
    opreg.env["OPREG_PLUGIN_PATH"] = str(plugin_path("awkward"))
    opreg.env["OPREG_DISABLE"] = "opencl,cuda,cublas,hip,sycl,webgpu"
    return opreg


def test_devices_lists_each_with_its_state(awkward):
    found = {device.pop("name"): device for device in awkward.json("devices")}
    assert [(name, device["status"]) for name, device in found.items()] == [
        ("cpu", "available"),
        ("awkward:0", "available"),
        ("awkward:1", "available"),
        ("driverless", "unavailable"),
        ("unbuilt", "not compiled"),
        ("vacant", "unavailable"),
    ]
    second = found["awkward:1"]
    assert (second["description"], second["memory_bytes"]) == ("Awkward 1", 1 << 20)
    assert "float32" in second["dtypes"] and "float64" not in second["dtypes"]
    assert "-DUNBUILT=ON" in found["unbuilt"]["reason"]
    assert "Awkward 1" in awkward("devices").stdout
    awkward("doctor")


def test_the_matrix_has_one_column_for_each_type_of_device(awkward):
    heading, row = awkward("list", "add", "--matrix").stdout.splitlines()
    assert heading.split()[:5] == ["OPERATION", "cpu", "awkward", "driverless", "(unavailable)"]
    assert "unbuilt (not compiled)" in heading
    assert row.split()[:4] == ["add", "numeric", "float32", "-"]


def test_run_takes_float32_where_there_is_no_float64(awkward):
    assert awkward("run", "add", "[0.1,2]", "[0.2,1]", "--device", "awkward:1").stdout == "[0.3, 3.0]\n"
    assert "[2.0]" in awkward("run", "split", "[1,2]", "sizes=[1,1]", "--device", "awkward").stdout
    assert awkward.json("run", "add", "1", "2", "--device", "awkward")["provider"] == "awkward"
    assert (
        "has no float64"
        in awkward("run", "add", "1", "2", "--device", "awkward", "--dtype", "f64", status=1).stderr
    )


@pytest.mark.parametrize("fault", ["late", "loss", "download"])
def test_a_run_that_fails_late_leaves_the_output_file(awkward, tmp_path, fault):
    (tmp_path / "y.npy").write_text("old")
    done = awkward(
        "run",
        "add",
        "1",
        "2",
        "--device",
        "awkward",
        "-o",
        "y.npy",
        env={"OPREG_AWKWARD_FAULT": fault},
        status=1,
    )
    assert "awkward:0" in done.stderr
    assert (tmp_path / "y.npy").read_text() == "old"


def test_a_trace_shows_transfers_and_fallbacks(awkward, tmp_path):
    def events(op, **env):
        awkward("run", op, "[1,2]", "[3,4]", "--device", "awkward", env={"OPREG_TRACE": "t.json", **env})
        found = json.loads((tmp_path / "t.json").read_text())["traceEvents"]
        return [
            (e["cat"], e["name"], e["args"]["device"], e["args"].get("bytes"))
            for e in found
            if "device" in e["args"]
        ]

    upload = ("transfer", "upload", "awkward", 8)
    assert events("add") == [
        upload,
        upload,
        ("call", "add", "awkward", None),
        ("transfer", "download", "awkward", 8),
    ]
    assert events("multiply", OPREG_FALLBACK=1) == [("fallback", "multiply", "cpu", None)]


def test_the_settings_turn_falling_back_on_and_the_environment_off(awkward, tmp_path):
    def explain(text, status=0, **env):
        (tmp_path / "s.json").write_text(f'{{"version": 1, {text}}}')
        done = awkward(
            "explain", "exp", "--device", "awkward", env={"OPREG_CONFIG": "s.json", **env}, status=status
        )
        return done.stdout + done.stderr

    assert "falls back" in explain('"fallback": true, "device_cache_mib": 0')
    assert "no kernel for exp on awkward" in explain('"fallback": true', 1, OPREG_FALLBACK=0)
    assert "true or false" in explain('"fallback": "yes"', 1)
    assert "device_cache_mib" in explain('"device_cache_mib": -1', 1)
    assert "not 0 or 1" in explain('"fallback": true', 1, OPREG_FALLBACK="on")


def test_check_and_bench_reach_the_device(awkward):
    env = {"OPREG_AWKWARD_MIB": 1024, "OPREG_FALLBACK": 1}
    report = awkward.json("check", "--device", "awkward:1", "--quick", env=env)
    listed = awkward.json("list", "--device", "awkward")
    assert (report["passed"] + report["need_ranks"], report["failed"]) == (len(listed), 0)
    assert {kernel["provider"] for kernel in listed} == {"awkward", "composite", "mpi", "portable"}
    assert "awkward" in awkward("bench", "add", "--device", "awkward", "--size", "small", env=env).stdout


@pytest.mark.parametrize(
    ("fault", "words"),
    [
        ("overrun", "written after out"),
        ("late", "an index is out of range"),
        ("open", "another process has it"),
    ],
)
def test_check_finds_faults_on_the_device(awkward, fault, words):
    env = {"OPREG_AWKWARD_FAULT": fault}
    done = awkward("check", "add", "--device", "awkward", "--case", "odd-*", env=env, status=1)
    assert words in done.stdout


def test_the_composites_conform_on_the_cpu(opreg, reach):
    cases = () if reach == "kernels" else ("--quick",)
    assert opreg.json("check", "--provider", "composite", "--jobs", 2, *cases)["ok"]


NEURAL = (
    "relu sigmoid silu softplus gelu softmax log_softmax layer_norm rms_norm batch_norm linear attention "
    "conv2d max_pool2d avg_pool2d embedding embedding_grad sgd"
)
PRIMITIVES = "add subtract multiply divide exp sqrt maximum equal where sum max matmul astype erf log log1p"


@pytest.mark.parametrize("op", NEURAL.split())
def test_a_neural_operation_takes_only_the_primitives(opreg, tmp_path, op):
    settings = {"version": 1, "kernels": [{"op": "*", "prefer": "composite"}]}
    (tmp_path / "settings.json").write_text(json.dumps(settings))
    env = {"OPREG_CONFIG": tmp_path / "settings.json", "OPREG_TRACE": tmp_path / "trace.json"}
    opreg("check", op, "--provider", "composite", "--quick", "--no-fork", env=env)
    events = json.loads((tmp_path / "trace.json").read_text())["traceEvents"]
    calls = {(event["name"], event["args"].get("provider")) for event in events}
    assert (op, "composite") in calls
    assert {name for name, provider in calls if provider == "cpu"} <= set(PRIMITIVES.split())
