"""The man pages, and completion in each shell."""

import os
import shutil
import sys

import pytest


def need(tool):
    if not shutil.which(tool):
        pytest.skip(f"{tool} is not installed")


@pytest.mark.parametrize(
    ("words", "offered"),
    [
        (["d"], ["devices", "doctor"]),
        (["--v"], ["--version"]),
        (["help", "ru"], ["run"]),
        (["run", "softm"], ["softmax"]),
        (["run", "--dtype", "f32", "--json", "softm"], ["softmax"]),
        (["run", "add", "softm"], []),
        (["run", "add", "-o", ""], []),
        (["run", "add", "--d"], ["--device", "--dtype"]),
        (["check", "--dtype", "bf"], ["bfloat16"]),
        (["check", "--dtype=bf"], ["--dtype=bfloat16"]),
        (["check", "--dtype", "=", "bf"], ["bfloat16"]),
        (["list", "--device", "c"], ["cpu", "cuda"]),
        (["bench", "--against", "ref"], ["reference"]),
        (["new", ""], ["device", "kernel", "op"]),
        (["new", "kernel", "softm"], ["softmax"]),
        (["new", "device", ""], []),
        (["plugins", ""], []),
        (["nothing", ""], []),
    ],
)
def test_what_a_word_may_become(opreg, words, offered):
    assert opreg("--complete", *words).stdout.split() == offered


def test_a_plugins_names_are_offered_and_broken_settings_are_silent(opreg, plugin_path, tmp_path):
    env = {"OPREG_PLUGIN_PATH": plugin_path("awkward"), "OPREG_TRACE": "trace.json"}
    assert opreg("--complete", "show", "awk", env=env).stdout == "awkward.control\n"
    assert not (tmp_path / "trace.json").exists()
    done = opreg("--complete", "show", "", env={"OPREG_CONFIG": "absent.json"})
    assert done.stdout == done.stderr == ""


@pytest.fixture
def shell(prefix, program):
    def run(name, *arguments):
        need(name)
        return program(name)(
            *arguments, env={"PATH": f"{prefix}/bin:{os.environ['PATH']}"}, timeout=120
        ).stdout

    return run


def test_bash(shell, prefix):
    script = 'source "$0"; COMP_WORDS=(opreg run softm); COMP_CWORD=2; _opreg; echo "${COMPREPLY[@]}"'
    assert shell("bash", "-c", script, prefix / "share/bash-completion/completions/opreg") == "softmax\n"


def test_zsh(shell, prefix):
    script = """fpath=("$1"); autoload _opreg; compadd() { print -l ${(P)2} }; _files() { print files }
        words=(opreg run softm); CURRENT=3; _opreg; words=(opreg run add ""); CURRENT=4; _opreg"""
    assert shell("zsh", "-fc", script, "zsh", prefix / "share/zsh/site-functions") == "softmax\nfiles\n"


def test_fish(shell, prefix, tmp_path):
    (tmp_path / "x.npy").touch()
    script = "source $argv[1]; complete -C 'opreg run softm'; complete -C 'opreg run add x.'"
    assert (
        shell("fish", "-Nc", script, prefix / "share/fish/vendor_completions.d/opreg.fish")
        == "softmax\nx.npy\n"
    )


@pytest.mark.parametrize("name", ["opreg.1", "opreg-declc.1"])
def test_a_man_page_is_current_and_well_formed(name, prefix, root, program, tmp_path):
    program(sys.executable)(root / "tools/dev/manpage.py", prefix / "bin", ".")
    page = prefix / "share/man/man1" / name
    assert page.read_text() == (tmp_path / name).read_text(), "run ./dev docs"
    need("groff")
    done = program("groff")("-man", "-Tascii", "-ww", "-P-cbou", page)
    assert done.stderr == ""
    assert "--dir DIR" in done.stdout
