"""How saved rules rank, which kernels they reach, and what opreg explain says of them."""

import json

import pytest

FAST, FAILS = 1, 4


@pytest.fixture
def write(settings):
    return lambda **keys: settings.write_text(json.dumps({"version": 1, **keys}))


def test_the_users_rules_outrank_tuned_ones_wherever_they_stand(write, settings, tunable, explain):
    own = [{"op": "*", "dtype": "f32", "prefer": "tunable", "parameters": {"mode": FAST}}]
    saved = [{"op": "exp", "prefer": "reference", "parameters": {"mode": FAILS, "grid": 7}}]
    for keys in ({"kernels": own, "tuned": saved}, {"tuned": saved, "kernels": own}):
        write(**keys)
        assert tunable.json("run", "exp", "[0]", "--dtype", "f32")["provider"] == "tunable"
        assert explain()["preference"] == {"settings": str(settings), "tuned": False}
        assert explain()["parameters"] == [
            {"name": "grid", "value": 7, "settings": str(settings), "tuned": True},
            {"name": "mode", "value": FAST, "settings": str(settings), "tuned": False},
        ]
        assert (explain("f64")["provider"], explain("f64")["preference"]["tuned"]) == ("reference", True)


def test_explain_says_who_saved_what_and_where(write, settings, tunable):
    write(
        kernels=[{"op": "exp", "dtype": "f16", "prefer": "reference"}],
        tuned=[
            {"op": "exp", "dtype": "bf16", "prefer": "reference"},
            {"op": "exp", "dtype": "f64", "provider": "tunable", "parameters": {"mode": FAST}},
        ],
    )
    parts = {part.split()[4]: part for part in tunable("explain", "exp").stdout.split("\n\n")}
    assert f"preference for reference: from your rule in {settings}" in parts["float16"]
    assert f"preference for reference: saved by opreg tune in {settings}" in parts["bfloat16"]
    assert "a saved preference puts it first" in parts["bfloat16"]
    assert f"launch parameter mode=1: saved by opreg tune in {settings}" in parts["float64"]
    assert str(settings) not in parts["float32"]


@pytest.mark.parametrize(
    ("limit", "reaches"),
    [
        ({"provider": "tunable"}, True),
        ({"provider": "cpu"}, False),
        ({"model": "X1"}, False),
        ({"format": "csr"}, False),
    ],
)
def test_parameters_reach_only_the_kernel_that_they_are_for(write, tunable, explain, limit, reaches):
    write(tuned=[{"op": "exp", "parameters": {"mode": FAILS}, **limit}])
    tunable("run", "exp", "[0]", status=int(reaches))
    assert bool(explain()["parameters"]) == reaches


def test_parameters_reach_only_the_model_that_they_were_tuned_on(opreg, write, plugin_path):
    opreg.env.update(
        OPREG_PLUGIN_PATH=str(plugin_path("plain")), OPREG_DISABLE="opencl,cuda,cublas,hip,sycl,webgpu"
    )
    write()
    model = opreg.json("devices")[1]["description"]
    for name, status in ((model, 1), (model + " II", 0)):
        write(tuned=[{"op": "add", "model": name, "parameters": {"block": 0}}])
        opreg("run", "add", "[1]", "[2]", "--device", "plain", status=status)


def test_a_preference_holds_for_its_format_alone(opreg, write):
    for name, provider in (("csr", "reference"), ("coo", "cpu")):
        write(tuned=[{"op": "spmv", "format": name, "prefer": "reference"}])
        assert opreg.json("explain", "spmv", "--dtype", "f32", "--format", "csr")[0]["provider"] == provider


def test_a_provider_without_parameters_is_taken_for_a_slip(opreg, write):
    write(kernels=[{"op": "exp", "provider": "cpu"}])
    assert '"prefer" puts a provider first' in opreg("plugins", status=1).stderr
