"""A plugin, a program and files that were written against 0.1, and are never changed."""

import shutil
from pathlib import Path

import pytest

FROZEN = Path(__file__).parent / "0.1"
PRINTED = """threads: 3
name: 9 11 13
typed: 10 13 16
failure: invalid argument
prepared: 17 27 37
explained: frozen factor 500
counts: 1234 ns, 1 between peers, 1 fell back
device: -1 -2 -3
fallback: -5 -2 -3
"""


@pytest.fixture
def compile_with(build, sanitizers, program, tmp_path):
    """Builds the plugin and the program from a folder of sources, and gives the program."""

    def run(sources, *includes):
        (tmp_path / "plugins").mkdir()
        shutil.copy(FROZEN / "frozen.json", tmp_path / "plugins")
        shutil.copy(FROZEN / "settings.json", tmp_path)
        flags = ["-std=c11", "-D_GNU_SOURCE", "-Werror", *sanitizers, *(f"-I{each}" for each in includes)]
        plugin = [sources / "plugin.c", sources / "generated/frozen.c"]
        program("cc")(*flags, "-shared", "-fPIC", *plugin, "-o", "plugins/frozen.so", "-lm")
        libraries = [f"-L{build}/lib", f"-Wl,-rpath,{build}/lib", "-lopreg_files", "-lopreg"]
        program("cc")(*flags, sources / "program.c", "-o", "program", *libraries)
        return program(tmp_path / "program")

    return run


@pytest.mark.parametrize("structs", ["whole", "shorter", "longer"])
def test_what_was_built_with_the_frozen_headers_runs(compile_with, opreg, structs):
    env = {"FROZEN_STRUCTS": structs, "OPREG_CONFIG": "settings.json"}
    assert compile_with(FROZEN, FROZEN / "include")(env=env).stdout == PRINTED
    assert opreg("run", "frozen.stretch", "[1]", "--dtype", "f32", env=env).stdout == "[9.0]\n"
    assert opreg.json("show", "frozen.stretch", env=env)["attributes"][0]["default"] == "2"


def test_the_same_sources_build_with_todays_headers_and_compiler(
    compile_with, build, root, program, tmp_path
):
    sources = shutil.copytree(FROZEN, tmp_path / "sources", ignore=shutil.ignore_patterns("include"))
    program(build / "bin/opreg-declc")(
        "--name", "frozen", "--dir", sources / "generated", sources / "frozen.op"
    )
    assert compile_with(sources, root / "include")().stdout == PRINTED


def test_every_setting_of_the_frozen_file_takes_effect(compile_with, opreg):
    compile_with(FROZEN, FROZEN / "include")
    opreg.env["OPREG_CONFIG"] = "settings.json"
    assert {each["name"]: each["status"] for each in opreg.json("plugins")}["blas"] == "disabled"
    for op, dtype, tuned in ("exp", "float64", False), ("log", "float32", True):
        (chosen,) = opreg.json("explain", op, "--dtype", dtype)
        assert (chosen["provider"], chosen["preference"]["tuned"]) == ("reference", tuned)
    (chosen,) = opreg.json("explain", "add", "--dtype", "float32", "--device", "frozen")
    assert [(each["name"], each["value"]) for each in chosen["parameters"]] == [("block", 2)]
