"""Checks the docs' links, and compiles their C++ blocks."""

import re
import sys
from pathlib import Path

import joined

ROOT = Path(__file__).parents[2]


def anchors(page):
    titles = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles}


def broken_links(page):
    for path, anchor in re.findall(r"(?<!\[)(?<!\[&)\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            yield f"{page}: the link to {path}#{anchor} is broken"


if __name__ == "__main__":
    given = joined.arguments(__doc__).parse_args()
    headers, code = joined.blocks(ROOT, given.without)
    status = 0 if joined.compiles(given.compiler, headers, [code]) else 1
    sys.exit("\n".join(problem for page in joined.pages(ROOT) for problem in broken_links(page)) or status)
