"""Joins a manual's C++ blocks and examples into one file, so that the headers are parsed once, and compiles that."""

import argparse
import re
import subprocess

INCLUDE = re.compile(r"^#include <.*>", re.MULTILINE)

# What shows that some code needs a back end.
BACK_ENDS = {
    "mpi": r"mpi\.hpp|mpi_\w|MPI_|\bon_(ranks|groups|islands)\b|distributed",
    "nats": r"nats\.hpp|\bnats_\w",
    "boinc": r"boinc\.hpp|\bboinc_task\b",
}


def arguments(description):
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--without", action="append", default=[], choices=BACK_ENDS, help="a missing back end")
    parser.add_argument("compiler", nargs="+", help="the command that checks a file's syntax, after --")
    return parser


def can_compile(place, code, missing):
    """Says so if the code needs a back end that is missing."""
    needed = [name for name in missing if re.search(BACK_ENDS[name], re.sub(r"//.*", "", code))]
    if needed:
        print(f"{place} is left out: it needs {' and '.join(needed)}")
    return not needed


def pages(root):
    return sorted(
        [*root.glob("*.md"), *root.glob("docs/**/*.md"), *root.glob("benchmarks/*.md"), *root.glob("examples/*.md")]
    )


def blocks(root, missing):
    """The headers of the manual's blocks, and the blocks, each as a function of its own after `given.hpp`."""
    given = root / "tests/docs/given.hpp"
    headers, functions = INCLUDE.findall(given.read_text()), []
    for page in pages(root):
        text = page.read_text()
        for block in re.finditer(r"```cpp\n(.*?)```", text, re.DOTALL):
            line = text.count("\n", 0, block.start(1)) + 1
            if not can_compile(f"{page.relative_to(root)}:{line}", block[1], missing):
                continue
            headers += INCLUDE.findall(block[1])
            code = f'#line {line} "{page}"\n' + INCLUDE.sub("", block[1])
            if "int main(" not in code:
                code = f"void block() {{\n{code};}}"
            functions.append(f"namespace block_{len(functions)} {{\n{code.replace('int main(', 'auto entry(')}\n}}")
    assert len(functions) > 20
    return headers, "\n".join(["namespace manual {", f'#include "{given}"', *functions, "}"])


def compiles(compiler, headers, code):
    program = "\n".join([*headers, *code])
    return subprocess.run([*compiler, "-x", "c++", "-"], input=program, text=True).returncode == 0
