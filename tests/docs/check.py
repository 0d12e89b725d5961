"""Checks the docs' links, and compiles their C++ blocks with the command in its arguments."""

import re
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]
PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")]


def anchors(page):
    titles = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles}


def broken_links(page):
    for path, anchor in re.findall(r"(?<!\[)(?<!\[&)\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            yield f"{page}: the link to {path}#{anchor} is broken"


def program():
    """Each block is a function of its own, after all their headers."""
    headers, functions = ['#include "tests/docs/given.hpp"'], []
    for page in PAGES:
        text = page.read_text()
        for block in re.finditer(r"```cpp\n(.*?)```", text, re.DOTALL):
            headers += re.findall(r"#include <.*>", block[1])
            line = text.count("\n", 0, block.start(1)) + 1
            code = f'#line {line} "{page}"\n' + re.sub(r"#include <.*>", "", block[1])
            if "int main(" not in code:
                code = f"void block() {{\n{code};}}"
            functions.append(f"namespace block_{len(functions)} {{\n{code.replace('int main(', 'auto entry(')}\n}}")
    assert len(functions) > 20
    return "\n".join(headers + functions)


if __name__ == "__main__":
    status = subprocess.run([*sys.argv[1:], "-x", "c++", "-"], input=program(), text=True).returncode
    sys.exit("\n".join(problem for page in PAGES for problem in broken_links(page)) or status)
