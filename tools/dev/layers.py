"""Checks that dependencies run one way: layers.py ROOT. docs/architecture.md has the rules."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

# What each part may include besides itself and the public headers. The first prefix that matches applies.
MAY_INCLUDE: dict[str, tuple[str, ...]] = {
    "include": (),
    "base": (),
    "registry": ("base",),
    "kernels_decl": (),
    "kernels": (),
    "plugins/cuda": ("plugins/gpu",),
    "plugins/hip": ("plugins/gpu",),
    "plugins/portable": ("kernels", "base/memstream.h"),
    "plugins/webgpu": ("base/memstream.h",),
    "plugins/*": ("kernels",),
    "tools/declc": ("base",),
    "tools/formats": ("base",),
    "tools/check": ("base", "tools/formats"),
    "tools/new": ("base",),
    "tools/cli": ("base", "tools/formats", "tools/check", "tools/new"),
    "bench/sycl": ("bench", "kernels"),
    "bench": ("base", "tools/formats"),
    "examples": (),
    "python": (),
}

# Public headers that a part must do without: plugins do not link libopreg, and it knows no operation.
MUST_NOT_INCLUDE: dict[str, tuple[str, ...]] = {
    "include": ("opreg/ops.h",),
    "base": ("opreg/opreg.h", "opreg/ops.h"),
    "registry": ("opreg/ops.h",),
    "kernels_decl": ("opreg/opreg.h",),
    "kernels": ("opreg/opreg.h",),
    "plugins/cuda": ("opreg/opreg.h",),
    "plugins/hip": ("opreg/opreg.h",),
    "plugins/portable": ("opreg/opreg.h",),
    "plugins/webgpu": ("opreg/opreg.h",),
    "plugins/*": ("opreg/opreg.h",),
}

INCLUDE = re.compile(r'\s*#\s*include\s*[<"]([^>"]+)[>"]')


def part_of(path: Path) -> tuple[str, str] | None:
    """The rule that covers a path, and the folder of the part that it is in."""
    for rule in MAY_INCLUDE:
        folder = Path(*path.parts[: len(Path(rule).parts)])
        if folder.match(rule) and folder != path:
            return rule, folder.as_posix()
    return None


def locate(root: Path, source: Path, part: str, name: str) -> Path | None:
    """The project's file that `name` means in `source`, from the root; None for any other header."""
    for folder in (source.parent, root / part, root, root / "include"):
        found = (folder / name).resolve()
        if found.is_file() and found.is_relative_to(root):
            return found.relative_to(root)
    return None


def faults_of(root: Path, source: Path) -> Iterator[str]:
    path = source.relative_to(root)
    found = part_of(path)
    if found is None:
        yield f"{path}: it is in no part that tools/dev/layers.py knows"
        return
    rule, part = found
    allowed = (part, "include", *MAY_INCLUDE[rule])
    for number, line in enumerate(source.read_text().splitlines(), 1):
        match = INCLUDE.match(line)
        if not match:
            continue
        target = locate(root, source, part, match[1])
        outside = target is not None and not any(target.is_relative_to(folder) for folder in allowed)
        if outside or match[1] in MUST_NOT_INCLUDE.get(rule, ()):
            yield f"{path}:{number}: {part} may not include {match[1]}"


def main(folder: str) -> int:
    root = Path(folder).resolve()
    sources = [
        source
        for top in sorted(root.iterdir())
        if top.name not in ("build", "tests") and not top.name.startswith(".")
        for source in sorted(top.rglob("*"))
        if source.suffix in (".c", ".h", ".cpp", ".hpp", ".cl", ".cu", ".cuh")
    ]
    faults = [fault for source in sources for fault in faults_of(root, source)]
    for fault in faults:
        print(fault, file=sys.stderr)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
