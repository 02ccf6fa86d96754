"""opreg doctor, on installations that are sound and that are not."""

import re

import pytest


def test_a_sound_installation_has_no_problem(opreg, build):
    text = opreg("doctor").stdout
    assert str(build / "lib" / "opreg" / "plugins") in text
    assert "gives the right sum" in text
    assert "problem:" not in text


@pytest.mark.parametrize(
    ("fault", "finding"),
    [("load-crash", "it crashes while it loads"), ("load-refusal", "no driver today")],
)
def test_a_plugin_that_cannot_load_is_named_and_stops_no_other(opreg, plugin_path, fault, finding):
    env = {"OPREG_PLUGIN_PATH": plugin_path("broken"), "OPREG_BROKEN_FAULT": fault}
    done = opreg("doctor", env=env, status=1)
    assert finding in done.stdout
    assert f"failed to load from {plugin_path('broken')}" in done.stdout
    assert "whose kernel is from cpu, gives the right sum" in done.stdout
    assert "doctor found 1 problem\n" in done.stderr


def test_malformed_settings_are_named(opreg, tmp_path):
    (tmp_path / "settings.json").write_text('{\n"version": 1,\n"threads": }')
    message = opreg("doctor", env={"OPREG_CONFIG": "settings.json"}, status=1).stderr
    assert re.search(r"settings\.json(:|: line )3\b", message)


def test_having_no_operations_is_a_problem(opreg):
    text = opreg("doctor", env={"OPREG_DISABLE": "operations"}, status=1).stdout
    assert "no plugin declares a built-in operation" in text
    assert "cpu has a kernel for matmul, which no plugin declares" in text


def test_having_no_kernels_is_a_problem(opreg):
    text = opreg(
        "doctor", env={"OPREG_DISABLE": "cpu,reference,portable,opencl,cuda,hip,sycl,webgpu"}, status=1
    ).stdout
    assert "softmax is declared, but has no kernel" in text
    assert "a trial of add on cpu, whose kernel is from no plugin: it fails" in text


def test_the_json_has_what_the_text_has(opreg):
    report = opreg.json("doctor")
    assert (report["abi"], report["findings"]) == (1, [])
    assert opreg("--version").stdout == f"opreg {report['version']}\n"
    assert {"name": "search", "value": "/usr/lib/opreg/plugins"} in report["settings"]
    assert (report["plugins"], report["devices"]) == (opreg.json("plugins"), opreg.json("devices"))
    findings = opreg.json("doctor", env={"OPREG_DISABLE": "operations"}, status=1)["findings"]
    assert (findings[0]["kind"], findings[0]["text"]) == (
        "problem",
        "no plugin declares a built-in operation",
    )
    assert "is not disabled" in findings[0]["remedy"]
    note = "cpu has a kernel for matmul, which no plugin declares"
    assert {"kind": "note", "text": note, "remedy": None} in findings
