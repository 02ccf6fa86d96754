"""opreg run -o: files are written all together, or left as they were."""

import os
import resource
import signal
import subprocess

import numpy as np
import pytest
import scipy.io

SPLIT = ("run", "split", "[1,2,3]", "sizes=[1,1,1]")


@pytest.fixture
def old(tmp_path):
    """Makes old.npy, and gives a check that the folder is still as it is now."""
    (tmp_path / "old.npy").write_text("precious")
    (tmp_path / "folder.npy").mkdir()

    def assert_untouched():
        assert (tmp_path / "old.npy").read_text() == "precious"
        assert sorted(path.name for path in tmp_path.iterdir()) == ["folder.npy", "old.npy"]

    return assert_untouched


def test_each_file_takes_the_next_output_and_the_rest_are_printed(opreg, tmp_path):
    assert opreg(*SPLIT, "-o", "a.NPY", "-o", "b.mtx").stdout == "out[2] = [3.0]\n"
    assert np.load(tmp_path / "a.NPY").tolist() == [1]
    assert scipy.io.mmread(tmp_path / "b.mtx").tolist() == [[2]]


def test_an_output_may_replace_its_input(opreg, tmp_path):
    np.save(tmp_path / "x.npy", [1, 2])
    opreg("run", "add", "x.npy", "x.npy", "-o", "x.npy")
    assert np.load(tmp_path / "x.npy").tolist() == [2, 4]


@pytest.mark.parametrize(
    ("command", "status", "cause"),
    [
        ("add [1,2] [1,2,3] -o old.npy", 1, "broadcast"),
        ("add missing.npy 1 -o old.npy", 1, "No such file"),
        ("add 1 1 -o old.npy -o new.npy", 1, "add gives 1 output, but -o is given 2 times"),
        ("split [1] sizes=1 -o old.npy -o new.npy", 1, "split gives 1 output"),
        ("split [1,2] sizes=[1,1] -o old.npy -o missing/new.npy", 1, "cannot write missing/new.npy: No such"),
        ("split [1,2] sizes=[1,1] -o old.npy -o folder.npy", 1, "cannot write folder.npy: Is a directory"),
        ("split [[[1]],[[2]]] sizes=[1,1] -o old.npy -o new.mtx", 1, "shape [1, 1, 1]; use .npy"),
        ("split [1,2] sizes=[1,1] -o old.npy -o ./old.npy", 2, "two outputs cannot go to one file"),
        ("split [1,2] sizes=[1,1] -o new.npy -o folder.npy/../new.npy", 2, "two outputs cannot go"),
        ("split [1,2] sizes=[1,1] -o old.npy -o new.txt", 2, "must end in .npy or .mtx"),
    ],
)
def test_a_failed_run_changes_no_file(opreg, old, command, status, cause):
    done = opreg("run", *command.split(), status=status)
    assert cause in done.stderr
    assert done.stdout == ""
    old()


@pytest.mark.parametrize(("action", "status"), [(signal.SIG_IGN, 1), (signal.SIG_DFL, -signal.SIGXFSZ)])
def test_running_out_of_room_changes_no_file(opreg, old, action, status):
    def limit_files():
        signal.signal(signal.SIGXFSZ, action)
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))

    opreg("run", "copy", str([1] * 1000), "-o", "old.npy", status=status, preexec_fn=limit_files)
    old()


def test_failing_to_print_changes_no_file(opreg, old, tmp_path):
    reader, writer = os.pipe()
    os.close(reader)
    with open("/dev/full", "wb") as full, open(writer, "wb") as broken:
        for stdout, status in [(full, 1), (broken, -signal.SIGPIPE)]:
            command = [opreg.path, *SPLIT, "-o", "old.npy"]
            assert (
                subprocess.run(command, cwd=tmp_path, env=opreg.env, stdout=stdout, check=False).returncode
                == status
            )
            old()
