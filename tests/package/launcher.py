"""Tests of a package's launcher, among scripts that print their own names: launcher.py LAUNCHER."""

import os
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

LAUNCHER = sys.argv.pop(1)
LEVELS = ["x86-64", "x86-64-v3", "x86-64-v4"]
LIMIT = "STARLING_MAX_INSTRUCTION_SET"


def host_level() -> str:
    """By the kernel's list, which leaves out what it has not enabled."""
    flags = set(Path("/proc/cpuinfo").read_text().split())
    if not flags >= {"avx", "avx2", "bmi1", "bmi2", "f16c", "fma", "abm", "movbe", "xsave"}:
        return LEVELS[0]
    return LEVELS[2] if flags >= {"avx512f", "avx512bw", "avx512cd", "avx512dq", "avx512vl"} else LEVELS[1]


class Launcher(unittest.TestCase):
    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory(suffix=" with blanks")
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        self.program = self.folder / "usr/bin/starling"
        self.program.parent.mkdir(parents=True)
        shutil.copy(LAUNCHER, self.program)
        (self.folder / "usr/libexec").mkdir()
        for level in LEVELS:
            script = self.folder / f"usr/libexec/starling-{level}"
            script.write_text(f'#!/bin/sh\nprintf "%s|" {level} "$@"\ncat\nexit 3\n')
            script.chmod(0o755)

    def launch(self, *command: str | Path, text: str = "", **variables: str) -> subprocess.CompletedProcess[str]:
        environment = {name: value for name, value in os.environ.items() if name != LIMIT} | variables
        return subprocess.run(command, cwd=self.folder, env=environment, input=text, capture_output=True, text=True)

    def level(self, *command: str | Path, **variables: str) -> str:
        ended = self.launch(*command, **variables)
        self.assertEqual(ended.returncode, 3, ended.stderr)
        return ended.stdout.split("|")[0]

    def test_only_knn_and_segment_leave_the_baseline(self) -> None:
        for command in ("knn", "segment"):
            self.assertEqual(self.level(self.program, command), host_level())
        for words in ([], ["--help"], ["optimize", "--", "knn"], ["work"], ["serve"], ["report", "knn"]):
            self.assertEqual(self.level(self.program, *words), "x86-64")

    def test_passes_on_arguments_and_input(self) -> None:
        ended = self.launch(self.program, "knn", "a b", "", "-k", text="1,2")
        self.assertEqual(ended.stdout, f"{host_level()}|knn|a b||-k|1,2")

    def test_finds_its_programs_however_it_is_called(self) -> None:
        (self.folder / "links").mkdir()
        (self.folder / "links/other").symlink_to("../usr/bin/starling")
        (self.folder / "bin").symlink_to("usr/bin")
        path = f"{self.folder}/links:bin:{os.defpath}"
        for name in ("usr/bin/starling", "bin/starling", "links/other", "other", "starling"):
            self.assertEqual(self.level(name, "knn", PATH=path), host_level())
        self.assertEqual(self.level("bash", "-c", "exec -a false usr/bin/starling knn"), host_level())

    def test_the_variable_lowers_the_level(self) -> None:
        for limit in LEVELS:
            self.assertEqual(self.level(self.program, "knn", **{LIMIT: limit}), min(limit, host_level()))
        self.assertEqual(self.level(self.program, "knn", **{LIMIT: ""}), host_level())
        ended = self.launch(self.program, "knn", **{LIMIT: "avx2"})
        self.assertEqual(ended.returncode, 2)
        self.assertIn(f"{LIMIT} = 'avx2' is unknown; use x86-64, x86-64-v3 or x86-64-v4", ended.stderr)

    def test_names_a_missing_program(self) -> None:
        (self.folder / "usr/libexec/starling-x86-64").unlink()
        ended = self.launch(self.program, "optimize")
        self.assertEqual(ended.returncode, 1)
        self.assertIn("usr/libexec/starling-x86-64: cannot be run (No such file or directory)", ended.stderr)

    @unittest.skipUnless(shutil.which("qemu-x86_64"), "needs qemu-user")
    def test_picks_what_an_emulated_processor_runs(self) -> None:
        old = ["Opteron_G1", "Nehalem", "SandyBridge"]
        masked = [f"Haswell,-{feature}" for feature in ("xsave", "avx2", "fma", "f16c", "movbe", "abm", "cx16")]
        for processor, expected in (dict.fromkeys(old + masked, "x86-64") | {"Haswell": "x86-64-v3"}).items():
            with self.subTest(processor):
                command = ["qemu-x86_64", "-cpu", processor, str(self.program), "knn"]
                self.assertEqual(self.level(*command), expected)
                self.assertEqual(self.level(*command, **{LIMIT: "x86-64-v4"}), expected)


if __name__ == "__main__":
    unittest.main()
