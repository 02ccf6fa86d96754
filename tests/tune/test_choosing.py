"""What opreg tune chooses. The kernels differ a hundredfold or more, so no verdict rests on fine timing."""

import json

import pytest

SLOW, FAST, WRONG, CRASHES, FAILS, HANGS, WRONG_TAIL, WRONG_PREPARED, SLOW_WHEN_LARGE, NEEDS_BLOCK = range(10)
KEY = {"op": "exp", "device": "cpu", "dtype": "float32"}


@pytest.fixture
def tune(tunable, settings, quick):
    def run(*arguments, mode=SLOW, status=0):
        [key] = tunable.json(*quick, "--dtype", "f32", *arguments, env={"TUNABLE_MODE": mode}, status=status)
        return key

    return run


def tuned(settings):
    return json.loads(settings.read_text()).get("tuned", [])


def failures(key):
    return {each["parameters"].get("mode"): each["failure"] for each in key["candidates"] if each["failure"]}


def test_a_faster_provider_is_saved_and_later_calls_get_it(tune, tunable, settings, explain):
    key = tune()
    assert (key["result"], key["default"]) == ("faster", "tunable")
    assert key["provider"] in ("cpu", "reference")
    [size] = key["sizes"]
    assert key["gain"] == pytest.approx(size["default_ns"] / size["ns"])
    assert tuned(settings) == [KEY | {"prefer": key["provider"]}]
    assert tunable.json("run", "exp", "[0]", "--dtype", "f32")["provider"] == key["provider"]
    assert explain()["preference"] == {"settings": str(settings), "tuned": True}
    assert (explain("f64")["provider"], explain("f64")["preference"]) == ("tunable", None)


def test_a_second_run_measures_against_the_default_and_not_the_saved_winner(tune, settings, keep_provider):
    assert [(key["result"], key["default"]) for key in (tune(), tune())] == [("faster", "tunable")] * 2
    assert len(tuned(settings)) == 1
    keep_provider()
    assert [tune("--parameter", "mode=1")["parameters"] for _ in range(2)] == [{"mode": FAST}] * 2


def test_the_text_has_the_choice_the_gain_and_the_file(tunable, settings, keep_provider, quick):
    keep_provider()
    lines = tunable(*quick, "--dtype", "f32", "--parameter", "mode=1,4").stdout.splitlines()
    assert lines[0].startswith("exp float32 on cpu: tunable mode=1, ")
    assert "x as fast as by default (small " in lines[0]
    assert lines[1].startswith("  passed over tunable mode=4: error: ")
    assert lines[-1] == f"1 of 1 key improved; saved in {settings}"


def test_candidates_that_are_wrong_crash_or_hang_are_passed_over_and_named(tune, settings, keep_provider):
    keep_provider()
    key = tune("--parameter", "mode=2,3,4,5,1", "--timeout", 3)
    kinds = {mode: failure.split(":")[0] for mode, failure in failures(key).items()}
    assert kinds == {WRONG: "value", CRASHES: "crash", FAILS: "error", HANGS: "hang"}
    assert "no such mode" in failures(key)[FAILS]
    assert tuned(settings) == [KEY | {"provider": "tunable", "parameters": {"mode": FAST}}]


def test_a_winner_must_also_be_right_on_odd_sizes_and_in_a_prepared_call(tune, settings, keep_provider):
    keep_provider()
    key = tune("--parameter", "mode=6,7")
    assert (key["result"], key["parameters"], tuned(settings)) == ("default", {}, [])
    assert failures(key)[WRONG_TAIL].startswith("value in the case ")
    assert "in the case" in failures(key)[WRONG_PREPARED]


def test_a_candidate_that_loses_badly_at_one_size_does_not_win(tune, tunable, settings, keep_provider):
    keep_provider()
    [key] = tunable.json("tune", "exp", "--dtype", "f32", "--time", 1, "--parameter", "mode=8")
    assert [size["size"] for size in key["sizes"]] == ["small", "medium", "large"]
    assert (key["result"], failures(key), tuned(settings)) == ("default", {}, [])
    assert tune("--parameter", "mode=8")["parameters"] == {"mode": SLOW_WHEN_LARGE}


def test_the_block_is_searched_around_the_kernels_own(tune, keep_provider):
    keep_provider()
    key = tune(mode=NEEDS_BLOCK)
    assert [each["parameters"].get("block") for each in key["candidates"]] == [None, 16, 32, 128, 256]
    assert key["parameters"] == {"block": 256}


def test_a_parameter_that_the_user_gives_is_not_searched(tunable, keep_provider, quick):
    keep_provider(parameters={"mode": SLOW})
    done = tunable(*quick, "--dtype", "f32", "--parameter", "mode=1", "--json")
    assert [len(key["candidates"]) for key in json.loads(done.stdout)] == [1]
    assert "mode was not searched" in done.stderr


@pytest.mark.parametrize("mode", [WRONG, CRASHES])
def test_a_default_that_fails_is_replaced(tune, settings, mode):
    key = tune(mode=mode)
    assert (key["result"], key["default"], key["gain"]) == ("replaced", "tunable", None)
    assert tuned(settings) == [KEY | {"prefer": key["provider"]}]
    assert key["provider"] != "tunable"


def test_where_nothing_works_it_fails_and_keeps_the_earlier_rules(tune, settings, keep_provider):
    keep_provider()
    tune("--parameter", "mode=1")
    before = settings.read_bytes()
    assert tune(mode=WRONG, status=1)["result"] == "failed"
    assert settings.read_bytes() == before


def test_a_plugin_that_is_named_has_only_its_keys_tuned(opreg, plugin_path):
    arguments = ("--plugin", plugin_path("tunable"), "--size", "small", "--time", 1, "--dry-run")
    keys = opreg.json("tune", *arguments)
    assert [(key["op"], key["dtype"]) for key in keys] == [("exp", "float32"), ("exp", "float64")]


def test_a_kernel_that_cannot_be_compared_is_not_measured(opreg, plugin_path):
    done = opreg("tune", "--plugin", plugin_path("broken_vendor"), "--dry-run", status=1)
    assert "acme.picky float64 on cpu: not tuned: reference has no kernel" in done.stdout
    assert "nothing was measured" in done.stderr


def test_on_a_device_the_grid_is_searched_and_a_refused_block_is_named(opreg, plugin_path):
    arguments = ("--size", "small", "--time", 1, "--dry-run", "--parameter", "block=0")
    [key] = opreg.json("tune", "add", "--dtype", "f32", "--plugin", plugin_path("plain"), *arguments)
    assert key["device"] == "plain"
    assert any("grid" in each["parameters"] and not each["failure"] for each in key["candidates"])
    [refused] = [each for each in key["candidates"] if each["failure"]]
    assert refused["parameters"] == {"block": 0}
    assert "the block 0" in refused["failure"]


@pytest.mark.parametrize(
    "text", ["mode", "=1", "mode=", "mode=1,", "mode=a", "mode=1.5", "mode=1" + "0" * 19]
)
def test_a_malformed_parameter_is_wrong_usage(opreg, text):
    assert "as in tile=8,16,32" in opreg("tune", "--parameter", text, status=2).stderr


def test_a_parameter_is_named_once(opreg):
    assert "twice" in opreg("tune", "--parameter", "a=1", "--parameter", "a=2", status=2).stderr


def test_the_default_is_the_first_provider_that_takes_the_call(opreg, plugin_path):
    arguments = ("tune", "add", "--plugin", plugin_path("broken"), "--dtype", "int32", "--size", "small")
    [key] = opreg.json(*arguments, "--time", 1, "--dry-run", env={"OPREG_BROKEN_FAULT": "declines-all"})
    assert (key["candidates"][0]["provider"], key["default"]) == ("broken", "cpu")
    assert key["provider"] != "broken"
    assert not failures(key)
