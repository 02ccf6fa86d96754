"""Fixtures that compile plugins on the spot, and read what became of them."""

import shutil

import pytest

# A plugin whose float64 exp gives MARK. LOAD runs in its entry function.
SOURCE = """
#include <opreg/ops.h>
#include <stdlib.h>

{prelude}

static opreg_status mark(opreg_context *ctx, const opreg_tensor *x, opreg_tensor *out) {{
    *(double *)opreg_tensor_data(out) = {mark};
    return OPREG_OK;
}}

static opreg_status load(const opreg_host *host, opreg_plugin *plugin) {{
    static opreg_kernel rows[] = {{OPREG_KERNEL(exp, "cpu", OPREG_FLOAT64, mark)}};
    {load}
    return host->add_kernels(plugin, rows, 1);
}}

OPREG_PLUGIN({name}, load)
"""


@pytest.fixture
def cc(root, build, program):
    """Runs a compiler with the include path, and nothing else."""
    return lambda *words, compiler="cc": program(compiler)(
        "-I", root / "include", "-I", build / "include", *words
    )


@pytest.fixture(scope="session")
def compiled():
    """The libraries made so far, by source and flags."""
    return {}


@pytest.fixture
def plugin(cc, compiled, tmp_path):
    """Builds a plugin at `path` in the test's folder. `mark` is a C expression; `source` replaces all."""

    def make(path="p/acme.so", name="acme", mark="7", load="", prelude="", source=None, flags=(), **options):
        source = source or SOURCE.format(name=name, mark=mark, load=load, prelude=prelude)
        file, key = tmp_path / path, (source, tuple(flags), options.get("compiler"))
        file.parent.mkdir(parents=True, exist_ok=True)
        if key not in compiled:
            (tmp_path / "source.c").write_text(source)
            cc("-shared", "-fPIC", "source.c", *flags, "-o", file, **options)
            compiled[key] = file.read_bytes()
        file.write_bytes(compiled[key])
        file.chmod(0o755)
        return file

    return make


@pytest.fixture
def opreg(opreg, tmp_path):
    """The command, which also searches the folder p."""
    (tmp_path / "p").mkdir(exist_ok=True)
    opreg.env["OPREG_PLUGIN_PATH"] = str(tmp_path / "p")
    opreg.env.pop("OMP_NUM_THREADS", None)
    return opreg


@pytest.fixture
def found(opreg, tmp_path):
    """Gives the records of the plugins under the test's folder, in order, by their paths from there."""

    def run(**env):
        start = f"{tmp_path}/"
        records = [each for each in opreg.json("plugins", env=env) if each["path"].startswith(start)]
        by_path = {each["path"].removeprefix(start): each for each in records}
        assert len(by_path) == len(records)
        return by_path

    return run


@pytest.fixture
def exp_of_zero(opreg):
    """Gives the mark of the kernel that runs, which is 1 for a built-in one."""
    return lambda **env: float(opreg("run", "exp", "0", env=env).stdout.split()[-1])


@pytest.fixture
def refusal(found, exp_of_zero):
    """Gives the reason why the one plugin failed, having checked that the others work."""

    def run():
        (record,) = found().values()
        assert record["status"] == "failed"
        assert exp_of_zero() == 1
        return record["reason"]

    return run


@pytest.fixture
def needs():
    def check(tool):
        if not shutil.which(tool):
            pytest.skip(f"{tool} is not installed")
        return tool

    return check


@pytest.fixture
def host(build, cc, program, tmp_path):
    """Builds C text into a program that links libopreg, shared or static."""

    def make(text, *inputs, static=False):
        cache = (build / "CMakeCache.txt").read_text().splitlines()
        (sanitizers,) = [line.partition("=")[2] for line in cache if line.startswith("OPREG_SANITIZE:")]
        lib = build / "lib"
        link = [lib / "libopreg.a", "-lcjson"] if static else [lib / "libopreg.so", f"-Wl,-rpath,{lib}"]
        (tmp_path / "host.c").write_text(text)
        flags = [f"-fsanitize={sanitizers}"] if sanitizers else []
        cc("host.c", *inputs, *link, *flags, "-lm", "-pthread", "-ldl", "-o", "host")
        return program(tmp_path / "host")

    return make
