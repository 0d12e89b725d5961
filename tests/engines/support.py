"""Processes in a scratch folder, which end with their test."""

import csv
import os
import socket
import subprocess
import tempfile
import time
import unittest
from pathlib import Path


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


class Processes(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.logs = {}

    def start(self, *command, cwd=None):
        log = self.folder / f"{len(self.logs)}.log"
        with log.open("w") as errors, log.with_suffix(".out").open("w") as output:
            process = subprocess.Popen(list(map(str, command)), cwd=cwd or self.folder, stdout=output, stderr=errors)
        self.logs[process] = log
        self.addCleanup(process.wait)
        self.addCleanup(process.kill)
        return process

    def errors(self, process):
        return self.logs[process].read_text()

    def finish(self, process, status=0, message=""):
        """Gives its output."""
        self.until(lambda: process.poll() is not None)
        self.assertEqual(process.returncode, status, self.errors(process))
        self.assertIn(message, self.errors(process))
        return self.logs[process].with_suffix(".out").read_text()

    def run_to_end(self, *command, status=0, message=""):
        return self.finish(self.start(*command), status, message)

    def until(self, condition):
        deadline = time.monotonic() + 240
        while not condition():
            if time.monotonic() > deadline:
                self.fail("".join(f"\n== {process.args}\n{self.errors(process)[-1500:]}" for process in self.logs))
            time.sleep(0.02)

    def results(self, journal="run.csv"):
        path = self.folder / journal
        lines = path.read_text().split("\n")[:-1] if path.exists() else []
        return [row for row in csv.DictReader(lines) if row["event"] == "tell"]


def mpirun(ranks):
    return [*os.environ["STARLING_MPIRUN"].split(), "-n", ranks]
