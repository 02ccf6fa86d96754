"""How opreg tune changes the settings file."""

import fcntl
import json
import os
import subprocess
import time
from pathlib import Path

import pytest

OWN_RULE = '"kernels": [ {"op":"exp",\t"prefer":"tunable"} ]'
WINNER = (
    '{"op": "exp", "device": "cpu", "dtype": "float32", "provider": "tunable", "parameters": {"mode": 1}}'
)


@pytest.fixture
def tune(tunable, quick):
    return lambda *words, **options: tunable(
        *quick, "--dtype", "f32", "--parameter", "mode=1", *words, **options
    )


def test_the_users_config_folder_is_made(tune, explain, tmp_path):
    tune()
    assert os.listdir(tmp_path / "config" / "opreg") == ["settings.json"]
    tune(env={"XDG_CONFIG_HOME": "", "HOME": tmp_path / "home"})
    assert json.loads((tmp_path / "home" / ".config" / "opreg" / "settings.json").read_text())["tuned"]
    assert explain() != explain(env={"OPREG_CONFIG": "/dev/null"})


def test_a_named_file_is_made_and_the_users_own_is_not_read(tune, tmp_path):
    (tmp_path / "config" / "opreg").mkdir(parents=True)
    (tmp_path / "config" / "opreg" / "settings.json").write_text("rubbish")
    tune(env={"OPREG_CONFIG": "new/deep/s.json"})
    assert json.loads((tmp_path / "new" / "deep" / "s.json").read_text())["tuned"]


def test_a_dry_run_writes_nothing(tune, settings, keep_provider, tmp_path):
    assert "dry run" in tune("--dry-run").stdout
    assert not list(tmp_path.iterdir())
    keep_provider()
    before = settings.read_bytes()
    tune("--dry-run")
    assert settings.read_bytes() == before


@pytest.mark.parametrize(("mark", "newline"), [("", "\n"), ("\ufeff", "\r\n")])
def test_every_byte_that_the_user_wrote_stays(tune, settings, mark, newline):
    options = '"plugins": {"absent": {"tuned": "größe \\u00e9 ]}", "n": 1.50, "big": 12345678901234567890}}'
    head, tail = (
        f'{mark} {{"version":1,{newline}{options},{newline}   {OWN_RULE}',
        f"{newline}}}{newline * 2}",
    )
    settings.write_bytes((head + tail).encode())
    for _ in range(2):
        tune()
        added = f',\n  "tuned": [\n    {WINNER}\n  ]'.replace("\n", newline)
        assert settings.read_bytes() == (head + added + tail).encode()


def test_rules_for_the_key_are_replaced_and_others_kept(tune, tunable, settings, quick):
    outdated = '{"op": "exp", "device": "CPU", "dtype": "f32", "prefer": "reference"}'
    others = [
        '{"op":"exp","device":"cpu","dtype":"float64","prefer":"reference"}',
        '{"op": "exp", "device": "cuda", "dtype": "float32", "prefer": "portable"}',
        '{"op": "exp", "device": "cpu", "dtype": "float32", "model": "another", "parameters": {"mode": 2}}',
        '{"op": "add", "device": "cpu", "dtype": "float32", "prefer": "cpu"}',
    ]
    settings.write_text(
        f'{{"tuned": [{others[0]}, {outdated}, {", ".join(others[1:])}], "version": 1, {OWN_RULE}}}'
    )

    def expected(rules):
        return '{"tuned": [\n    ' + ",\n    ".join(rules) + f'\n  ], "version": 1, {OWN_RULE}}}'

    tune()
    assert settings.read_text() == expected([*others, WINNER])
    # The default is now the only candidate.
    assert "an earlier run is removed" in tunable(*quick, "--dtype", "f32").stdout
    assert settings.read_text() == expected(others)
    assert "removed" not in tunable(*quick, "--dtype", "f32").stdout


def test_a_link_and_the_mode_stay(tune, settings, tmp_path):
    real = tmp_path / "dotfiles" / "real.json"
    settings.symlink_to("dotfiles/real.json")
    tune()
    real.write_text('{"version": 1}')
    real.chmod(0o640)
    tune()
    assert (settings.is_symlink(), real.stat().st_mode & 0o777) == (True, 0o640)
    assert json.loads(real.read_text())["tuned"]
    assert os.listdir(real.parent) == ["real.json"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"version": 1,}', "not valid JSON"),
        ("", "the file is empty"),
        ('{"version": 2, "novelty": 1}', "upgrade opreg"),
        ('{"version": 1, "novelty": 1}', "unknown key 'novelty'"),
        ('{"version": 1, "tuned": {}}', "tuned must be an array"),
        ('{"version": 1, "tuned": [{"op": "exp"}]}', "tuned[0] does nothing"),
    ],
)
def test_a_file_that_cannot_be_read_is_refused_before_measuring(tune, settings, text, message):
    settings.write_text(text)
    done = tune(status=1)
    assert message in done.stderr
    assert (done.stdout, settings.read_text()) == ("", text)


@pytest.mark.parametrize("path", [".", "/dev/null", "file/settings.json"])
def test_a_place_that_cannot_be_written_is_refused_before_measuring(tune, tmp_path, path):
    (tmp_path / "file").touch()
    done = tune(env={"OPREG_CONFIG": path}, status=1)
    assert f" {path}: " in done.stderr
    assert done.stdout == ""


def test_without_a_home_it_asks_for_a_file(tune):
    assert "set OPREG_CONFIG" in tune(env={"XDG_CONFIG_HOME": "", "HOME": ""}, status=1).stderr


def has_open(process, folder):
    try:
        return any(link.samefile(folder) for link in Path(f"/proc/{process}/fd").iterdir())
    except OSError:  # It closed one meanwhile.
        return False


def test_tunes_that_run_at_once_lose_nothing(tunable, settings, keep_provider, quick):
    keep_provider()
    words = [str(word) for word in (tunable.path, *quick, "--parameter", "mode=1", "--dtype")]
    # Both have read the settings by the time that they wait for the folder, and the user edits those then.
    folder = os.open(settings.parent, os.O_RDONLY)
    fcntl.flock(folder, fcntl.LOCK_EX)
    runs = [subprocess.Popen([*words, dtype], env=tunable.env) for dtype in ("f32", "f64")]
    for run in runs:
        while run.poll() is None and not has_open(run.pid, settings.parent):
            time.sleep(0.01)
    assert [run.poll() for run in runs] == [None, None]
    settings.write_text(f'{{"version": 1, "threads": 3, {OWN_RULE}}}')
    os.close(folder)
    assert [run.wait() for run in runs] == [0, 0]
    saved = json.loads(settings.read_text())
    assert (saved["threads"], sorted(rule["dtype"] for rule in saved["tuned"])) == (3, ["float32", "float64"])
