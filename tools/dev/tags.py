"""Keeps the tags of kernels/statistics true: tags.py [--write] ROOT.

A section depends on just the names that it uses. It provides those that it lists, if it defines them, and
those that another section uses.
"""

import re
import sys
import textwrap
from dataclasses import dataclass
from pathlib import Path

TAG = re.compile(r"^// @(provides|depends)\b(.*)\n", re.M)
START = re.compile(r"(?<=\n\n)(?=(?://.*\n)*// @provides\b)")
FUNCTION = re.compile(r"^(?:FUNCTION|ROUTINE) \w+\s+(\w+)\(", re.M)
OTHER = re.compile(r"^(?:#define |\} |typedef \w+ |CONSTANT \w+ )(\w+)[ ;(\[\n]", re.M)
ENUM = re.compile(r"^enum \{(.*?)\};", re.M | re.S)


@dataclass
class Section:
    path: Path
    text: str

    def __post_init__(self) -> None:
        code = re.sub(r"//.*", "", self.text)
        self.listed = [
            name for tag, names in TAG.findall(self.text) if tag == "provides" for name in names.split()
        ]
        self.functions = FUNCTION.findall(code)
        constants = [name for body in ENUM.findall(code) for name in re.findall(r"(?:^|,)\s*(\w+)", body)]
        self.others = OTHER.findall(code) + constants
        self.called = set(re.findall(r"(?<![\w.>])(\w+)\(", code))
        self.named = set(re.findall(r"(?<![\w.>])[A-Za-z_]\w*", code))

    def uses_of(self, other: "Section") -> set[str]:
        """A function counts only where it is called, since R has both a function and a parameter `df`."""
        return (self.called & set(other.functions)) | (self.named & set(other.others))


def tag_lines(tag: str, names: list[str]) -> str:
    return "".join(f"// @{tag} {line}\n" for line in textwrap.wrap(" ".join(names), 96))


def retagged(section: Section, sections: list[Section]) -> str:
    others = [other for other in sections if other is not section]
    defined = section.functions + section.others
    wanted = set(section.listed).union(*(other.uses_of(section) for other in others))
    provides = [
        name for name in dict.fromkeys(section.listed + defined) if name in wanted and name in defined
    ]
    depends = [min(used) for other in others if (used := section.uses_of(other))]
    if not depends and "same_bits" not in defined:
        depends = ["same_bits"]
    tags = tag_lines("provides", provides or section.functions[-1:] or defined[:1])
    tags += tag_lines("depends", sorted(depends))
    first = TAG.search(section.text)
    return (
        section.text[: first.start()] + tags + TAG.sub("", section.text[first.start() :])
        if first
        else section.text
    )


def faults_of(sections: list[Section], beside: list[Section]) -> list[str]:
    """On the CPU the files are included whole, and all together."""
    faults, owners = [], {name: other for other in beside for name in other.functions + other.others}
    for number, section in enumerate(sections):
        for name in section.functions + section.others:
            if owners.setdefault(name, section) is not section:
                faults.append(f"{section.path}: {name} is defined in {owners[name].path} too")
        for later in sections[number + 1 :]:
            if later.path == section.path and (used := section.uses_of(later)):
                faults.append(f"{section.path}: {min(used)} is used before its section")
    return faults


def main(arguments: list[str]) -> int:
    kernels = Path(arguments[-1]) / "kernels"
    paths = sorted((kernels / "statistics").glob("*.h"))
    generated = sorted((kernels / "coefficients").glob("*.h"))
    sections = [Section(path, text) for path in paths + generated for text in START.split(path.read_text())]
    # A program may hold the launch forms and the rest of the library too.
    beside = [path for folder in ("forms", "library") for path in sorted((kernels / folder).glob("*.h"))]
    faults = faults_of(sections, [Section(path, path.read_text()) for path in beside])
    for path in paths:
        text = "".join(retagged(section, sections) for section in sections if section.path == path)
        if text != path.read_text() and "--write" in arguments:
            path.write_text(text)
        elif text != path.read_text():
            faults.append(f"{path}: its tags are out of date; run: python3 tools/dev/tags.py --write .")
    for fault in faults:
        print(fault, file=sys.stderr)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
