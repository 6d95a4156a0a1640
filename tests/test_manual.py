"""The manual's links, and the pages that the code points to."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_no_link_is_dead(page):
    for path, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        target = page.parent / path if path else page
        assert target.exists()
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"


def test_the_code_names_only_pages_that_exist():
    packages = "engine", "shredtui", "benchmarks", "training"
    sources = (path.read_text(encoding="utf-8") for name in packages for path in (ROOT / name).rglob("*.py"))
    named = {page for source in sources for page in re.findall(r"docs/[\w-]+\.md", source)}
    assert named
    assert [page for page in named if not (ROOT / page).exists()] == []
