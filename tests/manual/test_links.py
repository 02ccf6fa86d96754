"""Every relative link of the README, the manual and the examples leads to a file, and to a heading in it."""

import re
from pathlib import Path
from urllib.parse import unquote

import pytest

ROOT = Path(__file__).resolve().parents[2]
PAGES = [
    ROOT / "README.md",
    ROOT / "CONTRIBUTING.md",
    *sorted((ROOT / "docs").rglob("*.md")),
    *sorted((ROOT / "examples").rglob("*.md")),
]


def prose_of(page):
    return re.sub(r"^ *```.*?^ *```$", "", page.read_text(), flags=re.M | re.S)


def anchors_of(page):
    """By GitHub's rule: lower case, no punctuation, dashes for spaces, and a number after a repeat."""
    anchors = []
    for heading in re.findall(r"^#+ +(.*?) *$", prose_of(page), re.M):
        words = re.sub(r"\[([^]]*)\]\([^)]*\)", r"\1", heading)
        anchors.append(re.sub(r"[^\w -]", "", words.lower()).replace(" ", "-"))
    return {f"{each}-{n}" if (n := anchors[:i].count(each)) else each for i, each in enumerate(anchors)}


def broken_links(page):
    text = re.sub(r"(`+)(?:(?!\n\n).)+?\1", "code", prose_of(page), flags=re.S)
    links = re.findall(r"\]\(<?([^)\s>]+)[^)]*\)", text) + re.findall(r"^\[[^]^]+\]: +(\S+)", text, re.M)
    broken = []
    for link in links:
        if re.match(r"[a-z]+:", link):
            continue
        path, _, anchor = unquote(link).partition("#")
        target = page.parent / path if path else page
        if not target.exists() or (anchor and (target.suffix != ".md" or anchor not in anchors_of(target))):
            broken.append(link)
    return broken


@pytest.mark.parametrize("page", PAGES, ids=[str(page.relative_to(ROOT)) for page in PAGES])
def test_the_links_of_a_page_resolve(page):
    assert broken_links(page) == []


def test_broken_links_are_found_and_code_is_passed_over(tmp_path):
    (tmp_path / "b.md").write_text("# The `a.b` call\n\n## Twice\n\n## Twice\n\n```sh\n# comment\n```\n")
    (tmp_path / "a.md").write_text(
        "# Top\n\n[`ok`](b.md#the-ab-call) [ok](b.md#twice-1) [ok](#top) [ok](https://a.example) `f[0](x)`\n"
        "[two\nlines](gone.md) [no](b.md#comment) [no](#twice)\n\n[named]: lost.md\n\n```c\nf[0](y);\n```\n"
    )
    assert broken_links(tmp_path / "a.md") == ["gone.md", "b.md#comment", "#twice", "lost.md"]
