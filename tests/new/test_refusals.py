"""`opreg new` refuses bad names, and never replaces a file or leaves half a project."""

import re
import resource
import signal

import pytest


@pytest.mark.parametrize(
    ("words", "status", "message"),
    [
        *[
            (["device", name], 2, "not an identifier")
            for name in ("my-dev", "9x", "a.b", "../x", "a b", "é", "", "a;b")
        ],
        *[
            (["op", name], 2, "not VENDOR.NAME")
            for name in ("blur", "a.", ".a", "a..b", "a.9", "a-b.c", "a/b.c")
        ],
        (["device", "x" * 64], 2, "longer than 63"),
        (["device", "CPU"], 1, "there is a plugin cpu already"),
        (["device", "reference"], 1, "there is a plugin reference already"),
        (["kernel", "../exp"], 2, "not an identifier"),
        (["kernel", "ex"], 1, "did you mean 'exp'"),
        (["kernel", "exp", "--device", "cdua"], 1, "cuda"),
        (["kernel", "exp", "--dtype", "f33"], 2, "f33"),
        (["kernel", "exp", "--name", "a-b"], 2, "not an identifier"),
        (["kernel", "exp", "--name", "cpu"], 1, "--name"),
        (["op", "scaled.sum"], 1, "both scaled.sum and scaled_sum would be scaled_sum"),
        (["op", "a.b", "--like", "matmull"], 1, "did you mean 'matmul'"),
        (["device", "a", "--like", "add"], 2, "--like is not for 'new device'"),
        (["device", "a", "--dir", ""], 2, "--dir needs a value"),
        (["devise", "a"], 2, "did you mean 'device'"),
        (["device"], 2, "opreg new --help"),
    ],
)
def test_a_bad_request_writes_nothing(words, status, message, opreg, tmp_path):
    assert message in opreg("new", *words, status=status).stderr
    assert not list(tmp_path.iterdir())


def test_names_that_an_outside_plugin_has_taken(opreg, plugin_path):
    opreg.env["OPREG_PLUGIN_PATH"] = str(plugin_path("kinds"))
    assert "opreg new kernel kinds.parts" in opreg("new", "op", "kinds.parts", status=1).stderr


def test_the_readme_names_what_another_plugin_must_provide(opreg, plugin_path, tmp_path):
    opreg.env["OPREG_PLUGIN_PATH"] = f"{plugin_path('kinds')}:{plugin_path('flawed')}"
    for folder, words, needed in [
        ("a", ("kernel", "add", "--device", "flawed"), ["the device `flawed`"]),
        ("b", ("op", "my.parts", "--like", "kinds.parts"), ["`kinds.parts`"]),
        ("c", ("kernel", "add"), []),
    ]:
        opreg("new", *words, "--dir", folder)
        assert (
            re.findall(
                r"the plugin that provides (.*), installed", (tmp_path / folder / "README.md").read_text()
            )
            == needed
        )


def test_a_dtype_without_a_reference_kernel_is_noted(opreg):
    assert "no reference kernel for int32" in opreg("new", "kernel", "exp", "--dtype", "int32").stderr


def test_the_folder_is_named_after_the_project_and_may_hold_other_files(opreg, tmp_path):
    (tmp_path / "acme").mkdir()
    (tmp_path / "acme" / "notes.txt").write_text("mine")
    assert "cd acme\n" in opreg("new", "device", "acme").stdout
    names = {file.name for file in (tmp_path / "acme").iterdir()}
    assert names == {
        "notes.txt",
        "device.c",
        "CMakeLists.txt",
        "README.md",
        "package.cmake",
        "pyproject.toml",
    }
    assert "cd 'a/it'\\''s here/'\n" in opreg("new", "device", "acme", "--dir", "a/it's here/").stdout
    assert (tmp_path / "a" / "it's here" / "device.c").is_file()


@pytest.mark.parametrize("link", [False, True])
def test_no_file_is_replaced(link, opreg, tmp_path):
    readme = tmp_path / "README.md"
    readme.symlink_to("nowhere") if link else readme.write_text("mine")
    assert "has README.md already" in opreg("new", "op", "a.b", "--dir", ".", status=1).stderr
    assert list(tmp_path.iterdir()) == [readme]
    assert link or readme.read_text() == "mine"


def test_a_file_in_the_way_of_the_folder(opreg, tmp_path):
    (tmp_path / "acme").write_text("mine")
    assert "acme: Not a directory" in opreg("new", "device", "acme", status=1).stderr
    assert (tmp_path / "acme").read_text() == "mine"


def test_a_write_that_fails_halfway_leaves_nothing(opreg, tmp_path):
    def limit():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (900, 900))  # Its first files are smaller.

    done = opreg("new", "op", "a.b", "--dir", "x/y", status=1, preexec_fn=limit, restore_signals=False)
    assert "cannot write x/y/README.md: File too large" in done.stderr
    assert not list(tmp_path.iterdir())


def test_a_name_that_looks_like_a_blank_is_kept(opreg, tmp_path):
    opreg("new", "device", "NEW_PACKAGE")
    assert "OPREG_PLUGIN(NEW_PACKAGE, load)" in (tmp_path / "NEW_PACKAGE" / "device.c").read_text()
