"""The .deb, unpacked outside the checkout. ./dev check-packages runs this."""

import re

import pytest


@pytest.fixture
def deb(build, program, tmp_path):
    program("cpack")("--config", build / "CPackConfig.cmake", "-B", "packed")
    (made,) = (tmp_path / "packed").glob("opreg_*.deb")
    return made


def test_the_package_holds_a_working_opreg(deb, program, tmp_path):
    depends = program("dpkg-deb")("--field", deb, "Depends").stdout
    assert {"libc6", "libcjson1", "libgomp1", "zlib1g"} <= set(re.findall(r"[\w.+-]+", depends))
    assert not re.search("cuda|hip|opencl|python", depends), "it must install without any driver"
    program("dpkg-deb")("--extract", deb, "root")
    usr = tmp_path / "root/usr"
    assert [each.name for each in usr.parent.iterdir()] == ["usr"]
    assert not list(usr.rglob("_core*"))
    for file in ("man/man1/opreg.1.gz", "zsh/vendor-completions/_opreg", "doc/opreg/copyright"):
        assert (usr / "share" / file).is_file()

    opreg = program(usr / "bin/opreg")
    assert all(each["path"].startswith(str(usr)) for each in opreg.json("plugins"))
    assert opreg("run", "matmul", "[[1,2]]", "[[3],[4]]").stdout == "[[11.0]]\n"
    opreg("new", "device", "acme")
    program("cmake")("-S", "acme", "-B", "acme/build", f"-DCMAKE_PREFIX_PATH={usr}")
    program("cmake")("--build", "acme/build")
    opreg("check", "--plugin", "acme/build/acme.so", "--quick")
