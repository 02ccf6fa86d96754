"""Follows a page of docs/guides from top to bottom, in an empty folder, with opreg installed.

The word after a block's language says what is done with it:

    ```sh               runs it; all blocks share one shell, which stops at the first failure
    ```console          runs each line after "$ ", which must print the lines below; "..." is any text
    ```c file=PATH      writes that file
    ```c from=PATH      asserts that the file holds these lines, however they are indented
    ```diff             applies the patch, with paths from the shell's folder

$PREFIX is where opreg is installed. Its bin is on the PATH, and CMake and pkg-config find it.
"""

import os
import re
import shlex

import pytest

BLOCK = re.compile(r"^```(\w*) *(.*)\n((?:.*\n)*?)```$", re.M)


def lines_of(text):
    return "".join(line.strip() + "\n" for line in text.splitlines())


def shows(expected):
    pattern = re.escape(lines_of(expected)).replace(re.escape("...\n"), "(?:.*\n)*").replace(r"\.\.\.", ".*")
    return lambda output: re.fullmatch(pattern, lines_of(output))


def steps_of(page):
    """Yields a piece of shell, and then either None or a test of its output and the text that is expected."""
    for language, note, text in BLOCK.findall(page.read_text()):
        action, _, path = note.partition("=")
        if action == "file":
            yield f'mkdir -p "$(dirname "{path}")"; printf %s {shlex.quote(text)} >"{path}"', None
        elif action == "from":
            yield f'cat "{path}"', (lambda output, text=text: lines_of(text) in lines_of(output), text)
        elif language == "sh":
            yield text, None
        elif language == "diff":
            yield f"printf %s {shlex.quote(text)} | patch -p0 --fuzz=0 --batch", None
        elif language == "console":
            for command, expected in re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", text, re.M):
                yield f"{{ {command}\n}} 2>&1 || true", (shows(expected), expected)
        else:
            pytest.fail(f"nothing tries this block of {page.name}:\n{text}")


def follow(page, prefix, program, tmp_path, **more):
    """`more` adds to the environment."""
    steps = list(steps_of(page))
    script = "".join(
        f"{{ {text}\n}} >{shlex.quote(str(tmp_path))}/{number}.out\n" if check else f"{text}\n"
        for number, (text, check) in enumerate(steps)
    )
    # A user's prefix has no space, which the shell would split pkg-config's flags at.
    link = tmp_path / "prefix"
    link.symlink_to(prefix)
    env = {
        "PREFIX": link,
        "CMAKE_PREFIX_PATH": link,
        "PATH": f"{link}/bin:{more.pop('PATH', os.environ['PATH'])}",
        "HOME": tmp_path,
    }
    env["PKG_CONFIG_PATH"] = link / next(prefix.rglob("opreg.pc")).parent.relative_to(prefix)
    program("bash")("-euo", "pipefail", "-c", f"mkdir work; cd work\n{script}", env=env | more)
    for number, (text, check) in enumerate(steps):
        if check:
            output, (holds, expected) = (tmp_path / f"{number}.out").read_text(), check
            assert holds(output), f"{text}\nexpected:\n{expected}\ngot:\n{output}"
