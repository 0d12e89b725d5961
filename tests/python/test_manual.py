"""Runs each page's Python blocks, in order, as one script."""

import re
import textwrap
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
BLOCK = re.compile(r"```python\n(.*?)```", re.DOTALL)
PAGES = [page for page in sorted([ROOT / "README.md", *ROOT.glob("docs/**/*.md")]) if BLOCK.search(page.read_text())]


def test_the_python_page_is_among_them():
    assert ROOT / "docs/python.md" in PAGES


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_its_code_runs(page, script):
    code = "\n".join(BLOCK.findall(page.read_text()))
    ended = script('if __name__ == "__main__":\n' + textwrap.indent(code, "    "))
    assert ended.returncode == 0, ended.stderr
