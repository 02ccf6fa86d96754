"""Where plugins are looked for, and which of several is used."""

import json
import os

import pytest

# A kernel for an older signature of add, which shows only once `operations`, found last, has declared it.
STALE = """
    static opreg_signature old;
    old = opreg_signature_exp, old.op = "add";
    opreg_kernel row = rows[0];
    row.signature = &old;
    OPREG_TRY(host->add_kernels(plugin, &row, 1));
"""


def statuses(records):
    return [(path, record["status"]) for path, record in records.items()]


def test_places_are_searched_in_the_documented_order(opreg, build, tmp_path):
    (tmp_path / "s.json").write_text(json.dumps({"version": 1, "plugin_paths": [str(tmp_path)]}))
    (tmp_path / "q").mkdir()
    env = {"OPREG_PLUGIN_PATH": f"{tmp_path}/q:{tmp_path}/p", "OPREG_CONFIG": "s.json"}
    lines = [line.split() for line in opreg("doctor", env=env).stdout.splitlines()]
    assert [words[1] for words in lines if words[:1] == ["search"]] == [
        *(f"{tmp_path}/q", f"{tmp_path}/p", str(tmp_path), f"{tmp_path}/data/opreg/plugins"),
        *("/usr/local/lib/opreg/plugins", "/usr/lib/opreg/plugins", f"{build}/lib/opreg/plugins"),
    ]


def test_the_first_plugin_of_a_name_is_used(plugin, found, exp_of_zero, tmp_path):
    first = plugin("p/z.so", mark="2")
    plugin("data/opreg/plugins/a.so")
    records = found()
    assert statuses(records) == [("p/z.so", "loaded"), ("data/opreg/plugins/a.so", "disabled")]
    assert records["p/z.so"] == {"name": "acme", "path": str(first), "status": "loaded", "reason": None}
    assert str(first) in records["data/opreg/plugins/a.so"]["reason"]
    assert exp_of_zero() == 2
    first.write_bytes(b"broken")
    assert exp_of_zero() == 7


def test_a_folder_is_read_in_order_of_name_and_only_for_libraries(plugin, found):
    for path in ("b.so", "B.so", "a.so", ".hidden.so", "a.so.bak", "deeper/a.so"):
        plugin(f"p/{path}")
    assert statuses(found()) == [("p/B.so", "loaded"), ("p/a.so", "disabled"), ("p/b.so", "disabled")]


def test_the_working_directory_is_searched_only_when_named(plugin, found, tmp_path):
    for path in ("acme.so", "opreg/plugins/acme.so", ".local/share/opreg/plugins/acme.so"):
        plugin(path)
    for path in ("", ":", "p:", ":p", "p::p"):
        assert not found(OPREG_PLUGIN_PATH=path)
    for base in ("", "."):
        assert not found(XDG_DATA_HOME=base, HOME=base)
    assert statuses(found(OPREG_PLUGIN_PATH="acme.so")) == [("acme.so", "loaded")]
    assert list(found(XDG_DATA_HOME="", HOME=tmp_path)) == [".local/share/opreg/plugins/acme.so"]


def test_a_file_reached_twice_loads_once(opreg, plugin, found, tmp_path):
    file = plugin(load='fputs("entered\\n", stderr);')
    (tmp_path / "p" / "soft.so").symlink_to(file)
    os.link(file, tmp_path / "p" / "hard.so")
    opreg.env["OPREG_PLUGIN_PATH"] = f"p:{file}:p/:p/../p"
    assert statuses(found()) == [("p/acme.so", "loaded")]
    assert opreg("run", "exp", "0").stderr == "entered\n"


def test_a_named_place_that_is_missing_is_reported_and_stops_nothing(opreg, refusal, tmp_path):
    opreg.env["OPREG_PLUGIN_PATH"] = "absent:absent"
    assert refusal().startswith(f"cannot read {tmp_path}/absent: No such file or directory; correct the path")


def test_a_usual_place_that_exists_and_cannot_be_searched_is_reported(refusal, tmp_path):
    (tmp_path / "data" / "opreg").mkdir(parents=True)
    (tmp_path / "data" / "opreg" / "plugins").write_text("")
    assert "data/opreg/plugins: Not a directory" in refusal()


def test_a_stale_copy_does_not_keep_out_the_good_plugin_of_its_name(opreg, plugin):
    plugin(name="cpu", load=STALE)
    stale, good = [each for each in opreg.json("plugins") if each["name"] == "cpu"]
    assert (stale["status"], good["status"]) == ("failed", "loaded")
    assert "rebuild it" in stale["reason"]
    assert {each["provider"] for each in opreg.json("list", "exp", "--device", "cpu")} == {"cpu", "reference"}


def test_a_stale_plugin_does_not_keep_its_operations_from_others(
    opreg, plugin, found, build, program, tmp_path
):
    def declaring(name, attributes, load=""):
        text = (
            f"/// Doc.\nacme.f(x: tensor<T>{attributes}) -> (out: tensor<T>)\n T: float64\n shape: like(x)\n"
        )
        (tmp_path / f"{name}.op").write_text(text)
        program(build / "bin" / "opreg-declc")("--name", name, f"{name}.op")
        load += f"OPREG_TRY(opreg_declare_{name}(host, plugin));"
        plugin(f"p/{name}.so", name, prelude=f'#include "{name}.c"', load=load)

    declaring("aged", "", STALE)
    declaring("fresh", "; gain: float32 = 1")
    assert statuses(found()) == [("p/aged.so", "failed"), ("p/fresh.so", "loaded")]
    assert "gain" in opreg("show", "acme.f").stdout


def test_ties_do_not_depend_on_the_order_of_the_search(opreg, plugin, exp_of_zero):
    one, two = plugin("1/x.so", "zeta", "2"), plugin("2/x.so")
    assert exp_of_zero(OPREG_PLUGIN_PATH=f"{one}:{two}") == exp_of_zero(OPREG_PLUGIN_PATH=f"{two}:{one}") == 7
    opreg.env["OPREG_PLUGIN_PATH"] = f"{one}:{two}"
    kernels = opreg.json("list", "exp", "--dtype", "f64", "--device", "cpu")
    ranking = [("acme", 500), ("zeta", 500), ("cpu", 400), ("reference", 100)]
    assert [(each["provider"], each["priority"]) for each in kernels] == ranking
    assert "the same priority, and later by name" in opreg("explain", "exp", "--dtype", "f64").stdout


def test_a_miss_names_the_plugins_that_failed(opreg, tmp_path):
    (tmp_path / "p" / "acme.so").write_bytes(b"")
    for words in (("run", "acme.blur", "1"), ("run", "exp", "1", "--dtype", "i32"), ("explain", "acme.blur")):
        assert "the plugin acme failed to load: it is empty" in opreg(*words, status=1).stderr
    pinned = opreg("run", "exp", "1", "--provider", "vendor", status=1)
    assert "unknown provider 'vendor'" in pinned.stderr and "acme failed to load" in pinned.stderr


PRIVILEGED_HOST = """
#include <opreg/opreg.h>
#include <sys/auxv.h>
#include <unistd.h>

int main(void) {
    opreg_context *ctx;
    OPREG_TRY(opreg_context_create(NULL, &ctx));
    dprintf(1, "%d %d", getauxval(AT_SECURE) != 0, opreg_context_pin(ctx, "acme") == OPREG_OK);
    _exit(0);
}
"""


def test_a_program_that_runs_with_another_identity_ignores_the_environment(plugin, host):
    if os.geteuid() != 0:
        pytest.skip("only root can hand the program to another group")
    plugin()
    program, env = host(PRIVILEGED_HOST), {"OPREG_PLUGIN_PATH": "p"}
    assert program(env=env).stdout == "0 1"
    os.chown(program.path, -1, 65534)  # The group that owns nothing.
    program.path.chmod(0o2710)
    is_secure, has_plugin = program(env=env).stdout.split()
    program.path.unlink()
    if is_secure == "0":
        pytest.skip("the set-gid bit has no effect here")
    assert has_plugin == "0"
