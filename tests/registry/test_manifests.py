"""A manifest is checked before any code of its library runs."""

import json
import platform

import pytest

PRESENT, ABSENT = ("neon", "avx2") if platform.machine() == "aarch64" else ("sse2", "neon")
GOOD = {"version": 1, "name": "acme", "abi": 1}


@pytest.fixture
def described(plugin):
    """Makes a plugin that leaves the file `opened` once it is opened, and its manifest."""

    def make(manifest, path="p/vendor.so"):
        start = '__attribute__((constructor)) static void start(void) { fclose(fopen("opened", "w")); }'
        file = plugin(path, prelude=start)
        data = manifest if isinstance(manifest, bytes) else json.dumps(manifest, indent=1).encode()
        file.with_suffix(".json").write_bytes(data)
        return file

    return make


@pytest.mark.parametrize(
    "manifest",
    [
        GOOD,
        GOOD | {"cpu_features": [PRESENT.upper()]},
        GOOD | {"cpu_features": [], "licence": {"of": "a later release"}},
        b"\xef\xbb\xbf" + json.dumps(GOOD, indent="\t").replace("\n", "\r\n").encode(),
    ],
)
def test_a_plugin_whose_requirements_are_met_loads(described, exp_of_zero, tmp_path, manifest):
    described(manifest)
    assert exp_of_zero() == 7
    assert (tmp_path / "opened").exists()


@pytest.mark.parametrize(
    ("manifest", "reason"),
    [
        (GOOD | {"abi": 2}, "it was built for ABI 2, and this opreg has ABI 1"),
        (
            GOOD | {"cpu_features": [PRESENT, ABSENT]},
            f"line 7: it needs {ABSENT}, which this processor lacks",
        ),
        (GOOD | {"cpu_features": ["sse4_1"]}, "unknown CPU feature 'sse4_1'; did you mean 'sse4.1'?"),
        (GOOD | {"cpu_features": "avx2"}, 'line 5: cpu_features must be an array of texts, not "avx2"'),
        (GOOD | {"cpu_feature": [ABSENT]}, "line 5: unknown key 'cpu_feature' in the file; did you mean"),
        (GOOD | {"abi": "1"}, "line 4: abi must be a whole number"),
        (GOOD | {"name": "acme "}, "line 3: 'acme ' is no name for a provider"),
        (GOOD | {"version": 2}, "its version is 2"),
        ({"version": 1, "abi": 1}, "name is missing"),
        ({"version": 1, "name": "acme"}, "abi is missing"),
        (b'{"version": 1,\n "name": "acme",\n}', "line 3, column"),
        (json.dumps(GOOD).encode("utf-16"), "it is saved as UTF-16"),
        (b"", "the file is empty"),
    ],
)
def test_an_unmet_or_malformed_manifest_keeps_the_library_shut(
    described, refusal, tmp_path, manifest, reason
):
    described(manifest)
    given = refusal()
    assert given.startswith(f"manifest {tmp_path}/p/vendor.json: ")
    assert reason in given
    assert not (tmp_path / "opened").exists()


def test_a_manifest_must_agree_with_its_library(described, refusal, found):
    described(GOOD | {"name": "other"})
    assert refusal().startswith("its manifest calls it 'other', and its library 'acme'; ")
    assert found()["p/vendor.so"]["name"] == "acme"


def test_a_link_to_a_library_has_that_librarys_manifest(described, refusal, tmp_path):
    (tmp_path / "p" / "link.so").symlink_to(described(GOOD | {"cpu_features": [ABSENT]}, "opt/vendor.so"))
    assert "which this processor lacks" in refusal()


def test_a_manifest_that_cannot_be_read_is_not_taken_for_none(plugin, refusal):
    plugin().with_suffix(".json").symlink_to("gone")
    assert "acme.json: it is a link to gone" in refusal()


@pytest.mark.parametrize("manifest", [GOOD, GOOD | {"cpu_features": [ABSENT]}])
def test_a_plugin_that_is_not_wanted_is_not_opened_and_is_no_failure(
    described, plugin, found, tmp_path, manifest
):
    described(manifest)
    assert found(OPREG_DISABLE="acme")["p/vendor.so"]["status"] == "disabled"
    plugin("p/earlier.so")
    assert found()["p/vendor.so"]["status"] == "disabled"
    assert not (tmp_path / "opened").exists()
