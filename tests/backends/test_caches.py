"""Built programs on disk."""

import json
import os
from concurrent.futures import ThreadPoolExecutor

import pytest

ADD = ("run", "add", "[1,2]", "[3,4]", "--dtype", "int32", "--device")
COMPILED = [("compile", "ok"), ("cache write", "ok")]
READ = [("cache read", "ok")]


@pytest.fixture
def builds(traced):
    """Adds, and gives what was done to get the program."""

    def run(device="plain", **env):
        output, events = traced(*ADD, device, **env)
        assert output == "[4, 6]\n"
        return [(e["cat"], e["args"]["status"]) for e in events if e["cat"].startswith(("compile", "cache"))]

    return run


@pytest.fixture
def folder(on, tmp_path):
    on("plain").env["OPREG_PLAIN_IDENTITY"] = "first"
    return tmp_path / "cache" / "opreg" / "programs"


@pytest.mark.parametrize("device", ["opencl", "cuda", "hip"])
def test_a_second_process_compiles_nothing(on, builds, device):
    on(device)
    assert builds(device) == COMPILED
    assert builds(device) == READ


def test_a_compiler_of_two_callbacks_keeps_nothing(on, builds, tmp_path):
    on("plain")
    assert builds() == builds() == [("compile", "ok")]
    assert not (tmp_path / "cache" / "opreg").exists()


def test_another_driver_has_programs_of_its_own(folder, builds):
    assert builds() == COMPILED
    assert builds(OPREG_PLAIN_IDENTITY="second") == COMPILED
    assert builds() == builds(OPREG_PLAIN_IDENTITY="second") == READ
    assert folder.stat().st_mode & 0o077 == 0


def test_processes_share_a_folder_while_its_entries_come_and_go(folder, opreg, plugin_path, tmp_path):
    opreg.env["OPREG_PLUGIN_PATH"] = str(plugin_path("brittle"))  # It compiles at once, so the runs overlap.

    def run(number):
        trace = tmp_path / f"{number}.json"
        assert (
            opreg(
                "run",
                "add",
                "[1]",
                "[2]",
                "--dtype",
                "f32",
                "--device",
                "brittle",
                env={"OPREG_TRACE": trace},
            ).stdout
            == "[3.0]\n"
        )
        for entry in folder.glob("*.program") if number % 3 == 0 else ():
            entry.unlink(missing_ok=True)
        return {
            (e["cat"], e["args"]["status"])
            for e in json.loads(trace.read_text())["traceEvents"]
            if e.get("cat", "").startswith(("compile", "cache"))
        }

    with ThreadPoolExecutor(4) as pool:
        assert set().union(*pool.map(run, range(90))) == {*COMPILED, *READ}
    assert all(each.suffix == ".program" for each in folder.iterdir())


def flip(data, at):
    return data[:at] + bytes([data[at] ^ 1]) + data[at + 1 :]


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"",
        lambda data: data[:20],
        lambda data: data[:-1],
        lambda data: data + b"\n",
        lambda data: b"\xff" * len(data),
        lambda data: flip(data, 15),
        lambda data: flip(data, 100),
        lambda data: flip(data, len(data) - 500),
    ],
    ids=["empty", "header cut", "binary cut", "longer", "overwritten", "length", "key", "binary"],
)
def test_a_damaged_entry_is_reported_and_replaced(folder, builds, damage):
    builds()
    (entry,) = folder.iterdir()
    entry.write_bytes(damage(entry.read_bytes()))
    assert builds() == [("cache read", "bad file"), *COMPILED]
    assert builds() == READ


def test_a_binary_that_the_driver_refuses_is_compiled_again(folder, builds):
    builds(OPREG_PLAIN_IDENTITY="forgetful")
    assert builds(OPREG_PLAIN_IDENTITY="forgetful") == [("cache read", "incompatible"), *COMPILED]


def test_a_folder_that_cannot_be_made_fails_no_call(folder, builds, tmp_path):
    (tmp_path / "file").write_text("")
    assert builds(OPREG_PORTABLE_CACHE=tmp_path / "file" / "programs") == [
        ("compile", "ok"),
        ("cache write", "bad file"),
    ]


def test_a_folder_that_others_can_write_to_is_not_used(folder, builds):
    builds()
    folder.chmod(0o777)
    assert builds() == [("compile", "ok"), ("cache write", "bad file")]


def test_the_cap_removes_what_was_used_longest_ago_and_no_other_file(folder, builds):
    builds()
    (used,) = folder.iterdir()
    older, newer, foreign = (
        folder / name for name in (f"{1:016x}.program", f"{2:016x}.program", "notes.txt")
    )
    for age, file in enumerate((used, foreign, older, newer)):
        if file != used:
            file.write_bytes(bytes(600_000))
        os.utime(file, (age, age))
    assert builds() == READ
    builds(OPREG_PLAIN_IDENTITY="second", OPREG_PORTABLE_CACHE_MIB=1)
    assert [file.exists() for file in (used, foreign, older, newer)] == [True, True, False, True]


def test_a_cap_of_zero_turns_it_off_and_a_bad_one_is_named(folder, builds, opreg):
    assert builds(OPREG_PORTABLE_CACHE_MIB=0) == [("compile", "ok")]
    assert not folder.exists()
    assert (
        "no whole number" in opreg(*ADD, "plain", env={"OPREG_PORTABLE_CACHE_MIB": "1 GB"}, status=1).stderr
    )
