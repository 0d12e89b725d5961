"""Compiles the C++ blocks of a release's manual, and its examples, unchanged against today's headers."""

import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import joined

ROOT = Path(__file__).parents[2]
SKIPPED = 77


def unpack(commit, folder):
    """False if git does not have the commit, as in a shallow clone or an unpacked archive."""
    if not shutil.which("git"):
        return False
    wanted = ["README.md", "docs", "examples", "tests/docs/given.hpp"]
    archive = subprocess.run(["git", "-C", ROOT, "archive", commit, *wanted], capture_output=True)
    if archive.returncode == 0:
        subprocess.run(["tar", "-x", "-C", folder], input=archive.stdout, check=True)
    return archive.returncode == 0


def own_headers(file):
    return [file.parent / name for name in re.findall(r'^#include "(.*)"', file.read_text(), re.MULTILINE)]


def whole_text(file):
    return "\n".join([file.read_text(), *map(whole_text, own_headers(file))])


def examples(root, missing):
    """Each example's headers, and the example in a namespace of its own."""
    for number, file in enumerate(sorted(root.glob("examples/**/*.cpp"))):
        place, text = file.relative_to(root), whole_text(file)
        if joined.can_compile(place, text, missing):
            headers = joined.INCLUDE.findall(file.read_text()) + [f'#include "{own}"' for own in own_headers(file)]
            yield headers, f'namespace example_{number} {{\n#include "{file}"\n}}'


def main():
    parser = joined.arguments(__doc__)
    parser.add_argument("--commit", required=True, help="the release's")
    parser.add_argument("--apart", action="store_true", help="compile each example alone, which shows a lost include")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        if not unpack(given.commit, folder):
            print(f"skipped: git does not have the release's commit, {given.commit}")
            return SKIPPED
        pieces = [*examples(Path(folder), given.without), joined.blocks(Path(folder), given.without)]
        assert len(pieces) > 10
        groups = [[piece] for piece in pieces] if given.apart else [pieces]
        compiled = [
            joined.compiles(given.compiler, [line for lines, _ in group for line in lines], [code for _, code in group])
            for group in groups
        ]
    return 0 if all(compiled) else 1


if __name__ == "__main__":
    sys.exit(main())
