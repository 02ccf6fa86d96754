"""Each kind of file that opreg writes, when the process is killed halfway and when the disk is full."""

import json
import resource
import signal
import subprocess

import pytest

OLD_SETTINGS = json.dumps(
    {
        "version": 1,
        "disable": ["x" * 60] * 10,
        "tuned": [
            {"op": "exp", "device": "cpu", "dtype": "float32", "format": "dense", "prefer": "reference"}
        ],
    }
)
MANY = str([[each / 7 for each in range(1, 1500)]])
TUNE = ("tune", "exp", "--dtype", "float32", "--size", "medium", "--time", "2")
# The file, what it held, the command's words, and its environment.
WRITERS = {
    "npy": ("disk/y.npy", "old", ("run", "negative", MANY, "-o", "disk/y.npy"), {}),
    "mtx": ("disk/y.mtx", "old", ("run", "negative", MANY, "-o", "disk/y.mtx"), {}),
    "junit": ("disk/r.xml", "old", ("check", "exp", "--quick", "--junit", "disk/r.xml"), {}),
    "trace": ("disk/t.json", "old", ("run", "exp", "1"), {"OPREG_TRACE": "disk/t.json"}),
    "settings": ("disk/s.json", OLD_SETTINGS, TUNE, {"OPREG_CONFIG": "disk/s.json"}),
}
# Mounts a small disk, fills it, runs the command, and copies out what the disk then holds.
ON_A_FULL_DISK = """mv disk before && mkdir disk || exit 99
    mount -t tmpfs -o size=256k,mode=700 none disk && cp -a before/. disk || exit 99
    cat /dev/zero >disk/filler 2>/dev/null; "$@"; status=$?; rm disk/filler; cp -a disk after; exit $status"""


def die_after(count):
    """SIGXFSZ ends the process in the write that passes `count` bytes, as suddenly as SIGKILL."""

    def prepare():
        signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_FSIZE, (count, count))

    return prepare


@pytest.fixture
def full_disk():
    launcher = ("unshare", "--user", "--map-root-user", "--mount")
    if subprocess.run([*launcher, "mount", "-t", "tmpfs", "none", "/mnt"], capture_output=True).returncode:
        pytest.skip("this machine does not let a test mount a disk of its own")
    return (*launcher, "sh", "-c", ON_A_FULL_DISK, "sh")


@pytest.fixture(params=WRITERS)
def writer(request, opreg, tmp_path):
    name, old, words, env = WRITERS[request.param]
    (tmp_path / "disk").mkdir()
    (tmp_path / name).write_text(old)
    opreg.env.update(env, OPREG_DISABLE="opencl,webgpu")
    return tmp_path / name, old, words


def test_a_kill_leaves_the_old_file_and_the_next_run_replaces_it(opreg, writer):
    file, old, words = writer
    for count in (0, 100):
        opreg(*words, preexec_fn=die_after(count), status=-signal.SIGXFSZ)
        assert file.read_text() == old
    opreg(*words)
    assert file.read_bytes() != old.encode()


def test_a_full_disk_is_named_and_leaves_the_old_file_alone(opreg, writer, full_disk, tmp_path):
    file, old, words = writer
    assert "No space left on device" in opreg(*words, before=full_disk, status=1).stderr
    assert [(each.name, each.read_text()) for each in (tmp_path / "after").iterdir()] == [(file.name, old)]


ADD = ("run", "add", "[1]", "[2]", "--dtype", "float32", "--device", "brittle")


@pytest.fixture
def cache(opreg, plugin_path, tmp_path):
    opreg.env.update(OPREG_PLUGIN_PATH=str(plugin_path("brittle")), OPREG_PORTABLE_CACHE="disk")
    (tmp_path / "disk").mkdir(0o700)
    return tmp_path / "disk"


def test_a_kill_leaves_no_half_of_a_cache_entry(opreg, cache):
    opreg(*ADD, preexec_fn=die_after(0), status=-signal.SIGXFSZ)
    opreg(*ADD, preexec_fn=die_after(50), status=None)
    assert not list(cache.glob("*.program"))
    assert opreg(*ADD).stdout == "[3.0]\n"
    assert len(list(cache.glob("*.program"))) == 1


def test_a_full_disk_costs_only_the_cache_entry(opreg, cache, full_disk, tmp_path):
    assert opreg(*ADD, before=full_disk).stdout == "[3.0]\n"
    assert not list((tmp_path / "after").iterdir())
