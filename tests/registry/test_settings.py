"""The settings file and the environment, as the command sees them."""

import json
import os
import subprocess

import pytest


@pytest.fixture
def settings(opreg, tmp_path):
    """Writes the user's settings file from keys, or from its text or bytes."""
    file = tmp_path / "config" / "opreg" / "settings.json"
    file.parent.mkdir(parents=True)

    def write(text=None, **keys):
        text = json.dumps({"version": 1, **keys}, indent=1) if text is None else text
        file.write_bytes(text if isinstance(text, bytes) else text.encode())
        return file

    return write


@pytest.fixture
def threads(plugin, exp_of_zero):
    """Gives the number of threads that a kernel is offered."""
    plugin(mark="ctx->threads")
    return exp_of_zero


def test_the_file_is_the_named_one_or_else_the_users(settings, threads, tmp_path):
    settings(threads=3)
    (tmp_path / "named.json").write_text('{"version": 1, "threads": 4}')
    (tmp_path / ".config" / "opreg").mkdir(parents=True)
    (tmp_path / ".config" / "opreg" / "settings.json").write_text('{"version": 1, "threads": 5}')
    assert threads(HOME=tmp_path, OPREG_CONFIG="") == 3
    assert threads(OPREG_CONFIG="named.json") == 4
    assert threads(HOME=tmp_path, XDG_CONFIG_HOME="") == 5
    assert threads(OPREG_THREADS=" 6\r") == 6


def test_the_default_is_the_processors_that_may_be_used(opreg, threads):
    one = {min(os.sched_getaffinity(0))}
    done = opreg("run", "exp", "0", preexec_fn=lambda: os.sched_setaffinity(0, one))
    assert float(done.stdout.split()[-1]) == 1
    assert threads(OMP_NUM_THREADS="nonsense") == threads() <= len(os.sched_getaffinity(0))


@pytest.mark.parametrize("value", ["0", "-1", "2.5", "2,5", "four", "4097", "99999999999999999999"])
def test_a_wrong_thread_count_names_its_variable(opreg, value):
    assert f"OPREG_THREADS is '{value}'" in opreg("plugins", env={"OPREG_THREADS": value}, status=1).stderr


def test_plugin_paths_start_from_the_file_or_from_home(settings, plugin, found, tmp_path):
    paths = ["config/opreg/near/acme.so", "home/mine/acme.so", "far/one.so"]
    for path in (*paths, "near/acme.so"):
        plugin(path)
    settings(plugin_paths=["near", "~/mine", str(tmp_path / "far" / "one.so")])
    assert list(found(HOME=tmp_path / "home")) == paths


def test_the_file_and_the_environment_both_disable_plugins(opreg, settings, plugin):
    plugin("p/other_name.so")
    settings(disable=["cpu"])
    records = opreg.json("plugins", env={"OPREG_DISABLE": "absent, acme"})
    wanted = {"acme": "disabled", "cpu": "disabled", "operations": "loaded", "reference": "loaded"}
    assert {each["name"]: each["status"] for each in records}.items() >= wanted.items()


REPORTS_ITS_OPTION = """
    const char *value = host->option(plugin, "block-size");
    return host->refuse(plugin, OPREG_FAILED, value ? value : "unset");
"""


@pytest.mark.parametrize(
    ("value", "text"), [("caf\u00e9", "caf\u00e9"), (64, "64"), (0.5, "0.5"), (True, "true")]
)
def test_a_plugins_option_comes_from_the_environment_or_else_the_file(settings, plugin, found, value, text):
    plugin(load=REPORTS_ITS_OPTION)
    settings(plugins={"cpu": {"block-size": 1}})
    assert found()["p/acme.so"]["reason"].startswith("unset; ")
    settings(plugins={"acme": {"block-size": value}})
    assert found()["p/acme.so"]["reason"].startswith(f"{text}; ")
    assert found(OPREG_ACME_BLOCK_SIZE="8")["p/acme.so"]["reason"].startswith("8; ")


def test_a_later_rule_that_applies_chooses_the_provider(opreg, settings):
    settings(
        kernels=[
            {"op": "*", "prefer": "reference"},
            {"op": "e[wx]p", "device": "CPU", "dtype": "F32", "prefer": "cpu"},
            {"op": "*", "device": "npu", "prefer": "cpu"},
            {"op": "*", "prefer": "not_installed"},
        ]
    )
    for op, dtype, provider in (
        ("exp", "f32", "cpu"),
        ("exp", "f64", "reference"),
        ("add", "f32", "reference"),
    ):
        assert opreg.json("list", op, "--dtype", dtype)[0]["provider"] == provider


def test_a_later_rule_that_applies_gives_a_parameter(settings, plugin, exp_of_zero):
    plugin(mark='opreg_parameter(ctx, "block", 5) * 100 + opreg_parameter(ctx, "grid", 6)')
    assert exp_of_zero() == 506
    settings(
        kernels=[
            {"op": "*", "parameters": {"block": 1, "grid": 2}},
            {"op": "exp", "dtype": "f64", "device": "cpu", "parameters": {"block": 3}},
            {"op": "exp", "dtype": "f32", "parameters": {"block": 9}},
            {"op": "exp", "device": "npu", "parameters": {"block": 9}},
            {"op": "add", "parameters": {"block": 9}},
        ]
    )
    assert exp_of_zero() == 302


def test_doctor_lists_the_names_that_nothing_answers_to(opreg, settings):
    rules = [{"op": "matmull", "device": "cpuu", "prefer": "refrence"}, {"op": "e*", "prefer": "cpu"}]
    settings(disable=["elsewhere"], plugins={"CPU": {"isa": "avx2", "other": 1}}, kernels=rules)
    lines = [line.split(maxsplit=1) for line in opreg("doctor").stdout.splitlines()]
    assert [words[1] for words in lines if words[:1] == ["unmatched"]] == [
        "disable: no plugin is called 'elsewhere'",
        "plugins: no plugin is called 'CPU'; did you mean 'cpu'?",
        "op: no operation is called 'matmull'; did you mean 'matmul'?",
        "device: no device is called 'cpuu'; did you mean 'cpu'?",
        "prefer: no plugin is called 'refrence'; did you mean 'reference'?",
    ]


def test_doctor_lists_an_option_that_its_plugin_did_not_read(opreg, settings):
    settings(plugins={"cpu": {"iza": "baseline"}})
    assert "cpu: no option read at start-up is called 'iza'; did you mean 'isa'?" in opreg("doctor").stdout
    settings(plugins={"cpu": {"isa": ""}})
    assert "unmatched" not in opreg("doctor", status=None).stdout


CLEAN = '{\n  "version": 1,\n  "plugins": {"a": {"b": "\\"]}\\\\"}},\n  "threads": 3\n}\n'


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text,
        lambda text: "\ufeff" + text,
        lambda text: "\ufeff\ufeff" + text,
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\r"),
        lambda text: text.replace("  ", "\t").rstrip(),
        lambda text: text.replace(": ", ":") + "\n\n\x1a",
    ],
)
def test_a_file_as_editors_save_it_reads_like_a_clean_one(opreg, settings, threads, saved):
    settings(saved(CLEAN))
    assert threads() == 3
    settings(saved(CLEAN.replace("3", "0")))
    assert "line 4: threads must be" in opreg("plugins", status=1).stderr


def second_line(text):
    return '{"version": 1,\n' + text + "\n}"


def second_rule(text):
    return second_line('"kernels": [{"op": "*", "prefer": "cpu"},\n' + text + "]")


MALFORMED = [
    ("", "", "the file is empty"),
    (CLEAN.encode("utf-16"), "", "saved as UTF-16; save it as UTF-8"),
    (CLEAN.encode("utf-16-le"), "", "UTF-16; save it as UTF-8"),
    ("[]", "line 1: ", "the file must be an object"),
    ('{"threads": 2}', "", 'add "version": 1'),
    ('{"version": 2, "new": 1}', "", "its version is 2, and this opreg reads up to version 1"),
    ('{"version": "1"}', "line 1: ", 'version must be a whole number from 1 to 2147483647, not "1"'),
    (second_line('// two\n"threads": 2'), "line 2, ", "JSON has no comments"),
    (second_line('"threads": 2 /* two */'), "line 2, ", "JSON has no comments"),
    ("# mine\n" + CLEAN, "line 1, ", "JSON has no comments"),
    (second_line('"threads": 2,'), "line 3, ", "no comma after the last item"),
    (second_line('"disable": ["a", ]'), "line 2, ", "no comma after the last item"),
    (second_line("'threads': 2"), "line 2, ", "plain double quotes"),
    (second_line("\u201cthreads\u201d: 2"), "line 2, ", "plain double quotes"),
    (second_line("threads: 2"), "line 2, ", "missing quote"),
    (second_line('"threads":\u00a02'), "line 2, ", "no-break space"),
    (second_line('"threads": 2\n"disable": []'), "line 3, ", "comma or a colon missing"),
    (second_line('"plugin_paths": ["C:\\mine"]'), "line 2, ", "a backslash in a text is written twice"),
    (second_line('"plugins": {"a": {"b": True}}'), "line 2, ", "lower case"),
    (second_line('"threads": NaN'), "line 2, ", "a value here is a plain number"),
    (second_line('"plugins": {"cpu": {"isa": avx2}}'), "line 2, ", "or a text in double quotes"),
    (f"```json\n{CLEAN}```", "line 1, ", "the file must begin with {"),
    (CLEAN + CLEAN, "line 6, ", "more follows the closing brace"),
    (CLEAN[:-3], "line 4, ", "the file ends too early"),
    (second_line('"thread": 2'), "line 2: ", "unknown key 'thread' in the file; did you mean 'threads'?"),
    (second_line('"colour": 2'), "line 2: ", "the keys are plugin_paths, disable, threads, plugins, "),
    (second_line('"threads": 2,\n"threads": 3'), "line 3: ", "the key 'threads' stands twice"),
    (second_line('"threads": 2.5'), "line 2: ", "threads must be a whole number from 1 to 4096, not 2.5"),
    (second_line('"plugin_paths": "/opt"'), "line 2: ", 'plugin_paths must be an array of texts, not "/opt"'),
    (second_line('"disable": ["a",\n""]'), "line 3: ", "disable[1] must be a text that is not empty"),
    (second_line('"plugins": {"cpu": "avx2"}'), "line 2: ", "plugins.cpu must be an object"),
    (
        second_line('"plugins": {"cpu": {"isa": null}}'),
        "line 2: ",
        "plugins.cpu.isa must be a text, a number",
    ),
    (second_line('"kernels": {}'), "line 2: ", "kernels must be an array of rules"),
    (second_rule('{"prefer": "cpu"}'), "line 3: ", 'kernels[1] has no "op"'),
    (second_rule('{"op": "add"}'), "line 3: ", "kernels[1] does nothing"),
    (second_rule('{"op": "add", "prefers": "cpu"}'), "line 3: ", "in kernels[1]; did you mean 'prefer'?"),
    (second_rule('{"op": "add", "device": "cpu:0", "prefer": "cpu"}'), "line 3: ", "device's number out"),
    (second_rule('{"op": "add",\n"dtype": "flaot32"}'), "line 4: ", "did you mean 'float32'"),
    (second_rule('{"op": "*", "parameters": {"n": 1e300}}'), "line 3: ", "kernels[1].parameters.n must be"),
]


@pytest.mark.parametrize(("text", "place", "cause"), MALFORMED)
def test_a_malformed_file_is_an_error_that_names_place_and_cause(opreg, settings, text, place, cause):
    file = settings(text)
    message = opreg("plugins", status=1).stderr
    assert message.startswith(f"opreg: settings {file}: {place}")
    assert cause in message


def test_a_file_that_cannot_be_read_is_an_error(opreg, settings):
    assert "absent: No such file" in opreg("plugins", env={"OPREG_CONFIG": "absent"}, status=1).stderr
    assert "p: Is a directory" in opreg("plugins", env={"OPREG_CONFIG": "p"}, status=1).stderr
    file = settings(" " * (16 << 20) + CLEAN)
    assert "larger than 16 MiB" in opreg("plugins", status=1).stderr
    file.unlink()
    file.symlink_to("gone")
    assert "settings.json: No such file" in opreg("plugins", status=1).stderr


LOCALISED_HOST = """
#include <opreg/opreg.h>
#include <locale.h>

int main(void) {
    opreg_registry *registry;
    opreg_list *plugins;
    if (!setlocale(LC_NUMERIC, "comma") || opreg_registry_global(NULL, &registry) ||
        opreg_list_plugins(registry, &plugins))
        return puts(opreg_last_error());
    printf("%.1f %s", 0.5, ((const opreg_plugin_info *)opreg_list_item(plugins, 0))->reason);
    opreg_list_destroy(plugins);
}
"""


def test_a_decimal_comma_locale_changes_neither_settings_nor_traces(settings, plugin, host, needs, tmp_path):
    (tmp_path / "rules").write_text(
        'LC_NUMERIC\ndecimal_point ","\nthousands_sep "."\ngrouping 3\nEND LC_NUMERIC\n'
    )
    (tmp_path / "letters").write_text("<code_set_name> ASCII\nCHARMAP\n<U0000>..<U007F> \\x00\nEND CHARMAP\n")
    # It warns of the other categories, and so does not exit with 0.
    define = [needs("localedef"), "-c", "-i", "./rules", "-f", "./letters", "./comma"]
    subprocess.run(define, cwd=tmp_path, check=False, capture_output=True)
    (tmp_path / "lsan").write_text("leak:argz_add_sep\n")  # glibc loses its copy of LOCPATH.
    plugin(load=REPORTS_ITS_OPTION)
    settings('{"version":1,"threads":2.0,"plugins":{"acme":{"block-size":1234.25,"other":1}}}')
    env = {"LOCPATH": tmp_path, "OPREG_PLUGIN_PATH": "p", "OPREG_TRACE": "t.json"}
    assert host(LOCALISED_HOST)(env=env | {"LSAN_OPTIONS": "suppressions=lsan"}).stdout.startswith(
        "0,5 1234.25; "
    )
    assert json.loads((tmp_path / "t.json").read_text())["traceEvents"][0]["dur"] > 0
