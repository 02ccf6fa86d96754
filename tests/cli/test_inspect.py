"""opreg list, show, explain, plugins and devices, and the help of every subcommand."""

import os
import pty
import subprocess

import pytest

COMMANDS = ["list", "show", "explain", "run", "check", "bench", "tune", "plugins", "devices", "doctor"]
OPERATIONS = {
    *("copy", "astype", "add", "subtract", "multiply", "exp", "sum", "max"),
    *("softmax", "matmul", "nonzero", "concat", "split", "spmv"),
}


@pytest.fixture
def with_acme(build):
    return {"OPREG_PLUGIN_PATH": build / "examples" / "acme.so"}


@pytest.fixture
def with_rubbish(tmp_path):
    (tmp_path / "rubbish.so").write_text("not a library")
    return {"OPREG_PLUGIN_PATH": tmp_path / "rubbish.so"}


@pytest.mark.parametrize("command", COMMANDS)
def test_every_subcommand_has_help(opreg, command):
    assert f"\n  {command} " in opreg("--help").stdout
    text = opreg(command, "--help").stdout
    assert text.startswith(f"usage: opreg {command}")
    assert opreg("help", command).stdout == text == opreg(command, "-h").stdout


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ([], "usage: opreg COMMAND"),
        (["lsit"], "'list'"),
        (["list", "--jsno"], "'--json'"),
        (["list", "--device"], "--device"),
        (["list", "a", "b"], "'b'"),
        (["list", "--dtype", "flaot32"], "float32"),
        (["show"], "OP"),
        (["explain"], "OP"),
        (["plugins", "cpu"], "'cpu'"),
    ],
)
def test_wrong_usage_has_status_2(opreg, words, message):
    done = opreg(*words, status=2)
    assert message in done.stderr
    assert done.stdout == ""


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["show", "sofmax"], "'softmax'"),
        (["explain", "matmull"], "'matmul'"),
        (["explain", "add", "--device", "cpuu"], "'cpu'"),
        (["explain", "spmv", "--format", "cs"], "csr"),
        (["list", "--device", "cpuu"], "'cpu'"),
        (["list", "--provider", "refrence"], "'reference'"),
    ],
)
def test_an_unknown_name_fails_and_names_the_nearest(opreg, words, message):
    done = opreg(*words, status=1)
    assert message in done.stderr
    assert done.stdout == ""


def test_list_has_one_item_for_each_kernel(opreg):
    kernels = opreg.json("list")
    for provider in ("cpu", "reference"):
        assert {kernel["op"] for kernel in kernels if kernel["provider"] == provider} >= OPERATIONS
    assert len({tuple(kernel.values()) for kernel in kernels}) == len(kernels)
    key = {"op": "spmv", "device": "cpu", "dtype": "float32", "format": "csr", "available": True}
    listed = opreg.json("list", "spmv", "--dtype", "float32", "--device", "cpu")
    assert {kernel["format"] for kernel in listed} >= {"csr", "coo", "ell", "hybrid", "banded"}
    assert [kernel for kernel in listed if kernel["format"] == "csr"] == [
        key | {"provider": "cpu", "priority": 400},
        key | {"provider": "reference", "priority": 100},
    ]


def test_list_filters_by_glob_and_by_names_in_any_case(opreg):
    kernels = opreg.json("list", "s[ou]*", "--device", "CPU:0", "--dtype=BF16", "--provider", "reference")
    assert [(kernel["op"], kernel["dtype"], kernel["provider"]) for kernel in kernels] == [
        (op, "bfloat16", "reference") for op in ("softmax", "softplus", "sort", "subtract", "sum")
    ]


def test_an_empty_list_is_no_failure_but_says_why(opreg):
    assert opreg.json("list", "zz*") == []
    assert "'softmax'" in opreg("list", "sofmax").stderr


def test_the_tables_of_list_group_dtypes(opreg):
    assert [line.split() for line in opreg("list", "exp", "--provider", "cpu").stdout.splitlines()] == [
        ["OPERATION", "DEVICE", "FORMAT", "PROVIDER", "PRIORITY", "DTYPES"],
        ["exp", "cpu", "dense", "cpu", "400", "floating"],
        ["exp", "cpu", "dense", "cpu", "300", "complex"],
    ]
    matrix = opreg(
        "list", "softmax", "--matrix", env={"OPREG_DISABLE": "opencl,cuda,cublas,hip,sycl,webgpu"}
    ).stdout
    assert matrix.split() == ["OPERATION", "cpu", "softmax", "floating"]


def test_show_gives_the_declaration(opreg):
    shown = opreg.json("show", "softmax")
    assert shown["inputs"] == [{"name": "x", "type": "tensor<T>", "required": True, "default": None}]
    assert shown["attributes"] == [
        {"name": "axis", "type": "int32", "required": False, "default": "-1"},
        {"name": "dtype", "type": "dtype?", "required": False, "default": None},
    ]
    assert [output["name"] for output in shown["outputs"]] == ["out"]
    assert shown["variables"] == {"T": ["float16", "bfloat16", "float32", "float64"]}
    assert shown["kernels"] == opreg.json("list", "softmax")
    text = opreg("show", "softmax").stdout
    assert "softmax(x: tensor<T>; axis: int32 = -1, dtype: dtype?) -> (out: tensor<dtype or T>)" in text
    assert shown["doc"] in text


def test_explain_names_the_provider_that_a_run_gets(opreg, with_acme):
    for dtype, providers in [("float32", ["acme", "cpu", "reference"]), ("float64", ["cpu", "reference"])]:
        [answer] = opreg.json("explain", "exp", "--dtype", dtype, env=with_acme)
        assert [candidate["provider"] for candidate in answer["candidates"]] == providers
        assert [candidate["provider"] for candidate in answer["candidates"] if candidate["chosen"]] == [
            providers[0]
        ]
        ran = opreg.json("run", "exp", "[0]", "--dtype", dtype, env=with_acme)
        assert ran["provider"] == answer["provider"] == providers[0]
    text = opreg("explain", "exp", env=with_acme).stdout
    assert "exp on cpu with float32 (dense) runs the kernel of acme" in text
    assert "examples/plugin/acme.c:" in text


def test_explain_follows_a_pin(opreg):
    [answer] = opreg.json("explain", "add", "--dtype", "i64", "--provider", "reference")
    assert (answer["dtype"], answer["provider"]) == ("int64", "reference")


def test_explain_fails_with_the_message_of_a_call(opreg):
    explained = opreg("explain", "softmax", "--dtype", "int32", status=1).stderr
    assert "no kernel for softmax on cpu with int32" in explained
    assert "float16, bfloat16, float32, float64" in explained
    assert explained == opreg("run", "softmax", "[1]", "--dtype", "int32", status=1).stderr


def test_plugins_gives_each_its_status_and_reason(opreg, build, with_rubbish):
    found = opreg.json("plugins", env=with_rubbish | {"OPREG_DISABLE": "reference"})
    plugins = {plugin["name"]: plugin for plugin in found}
    path = build / "lib" / "opreg" / "plugins" / "cpu.so"
    assert plugins["cpu"] == {"name": "cpu", "path": str(path), "status": "loaded", "reason": None}
    assert plugins["reference"]["status"] == "disabled"
    assert plugins["rubbish"]["status"] == "failed"
    assert plugins["rubbish"]["reason"] in opreg("plugins", env=with_rubbish).stdout


def test_list_mentions_a_failed_plugin_on_stderr(opreg, with_rubbish):
    done = opreg("list", env=with_rubbish)
    assert "the plugin rubbish failed to load" in done.stderr
    assert done.stdout == opreg("list").stdout


def test_devices_has_the_cpu_first(opreg):
    assert opreg.json("devices")[0] == {"name": "cpu", "status": "available", "reason": None}
    assert opreg("devices").stdout.splitlines()[1].split() == ["cpu", "available"]


@pytest.mark.parametrize(("env", "coloured"), [({}, True), ({"NO_COLOR": "1"}, False)])
def test_colour_is_for_terminals(opreg, env, coloured):
    assert "\x1b" not in opreg("devices").stdout
    ours, theirs = pty.openpty()
    plain = {name: value for name, value in opreg.env.items() if name != "NO_COLOR"}
    subprocess.run([opreg.path, "devices"], stdout=theirs, env=plain | {"TERM": "xterm"} | env, check=True)
    assert (b"\x1b[" in os.read(ours, 4096)) == coloured
    os.close(ours)
    os.close(theirs)


def test_results_that_cannot_be_written_are_a_failure(opreg):
    with open("/dev/full", "w") as full:
        done = subprocess.run([opreg.path, "list"], stdout=full, stderr=subprocess.PIPE, env=opreg.env)
    assert done.returncode == 1
    assert b"cannot write the results" in done.stderr
