"""Each page of docs/guides works as it is written. tests/pytorch follows the one that needs PyTorch."""

from pathlib import Path

import pytest

from support.guides import follow

GUIDES = Path(__file__).resolve().parents[2] / "docs" / "guides"
PAGES = sorted(page for page in GUIDES.glob("*.md") if page.stem != "gpt2")


@pytest.mark.parametrize("page", PAGES, ids=[page.stem for page in PAGES])
def test_a_guide_works_as_written(page, prefix, sanitizers, program, tmp_path):
    if sanitizers:
        pytest.skip("the guides' commands link no sanitizer")
    follow(page, prefix, program, tmp_path)
