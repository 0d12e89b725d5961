"""BOINC's real client and API, against a mock of its server."""

import json
import math
import os
import shutil
import signal
from pathlib import Path

from mock_project import Project
from support import Processes

DECAY = ["--name", "decay", "--param", "height=0:10", "--param", "rate=0.01:10:log"]

CLIENT_FILES = {
    "cc_config.xml": """<cc_config><options>\n<dont_contact_ref_site>1</dont_contact_ref_site>
        <report_results_immediately>1</report_results_immediately>\n</options></cc_config>""",
    "global_prefs_override.xml": """<global_preferences>\n<suspend_cpu_usage>0</suspend_cpu_usage>
        <run_if_user_active>1</run_if_user_active>\n<run_on_batteries>1</run_on_batteries>
        <disk_min_free_gb>0.01</disk_min_free_gb>\n</global_preferences>""",
}

APP_INFO = """<app_info>\n<app>\n<name>decay</name>\n</app>
    <file_info>\n<name>decay_app</name>\n<executable/>\n</file_info>
    <app_version>\n<app_name>decay</app_name>\n<version_num>100</version_num>
    <file_ref>\n<file_name>decay_app</file_name>\n<main_program/>\n</file_ref>\n</app_version>\n</app_info>\n"""


def misfit(height, rate):
    return sum((height * math.exp(-rate * t) - 3 * math.exp(-0.7 * t)) ** 2 for t in range(10))


class Boinc(Processes):
    def setUp(self):
        super().setUp()
        self.project = Project(self.folder / "it's a project")

    def serve(self, *flags):
        command = ["starling", "serve", self.project.folder, "--boinc", "decay", *DECAY]
        return self.start(*command, "--journal", "run.csv", "--json", "--quiet", *flags)

    def compute(self, unit):
        """Runs the application alone, and gives its output's path."""
        slot = self.folder / unit
        slot.mkdir()
        shutil.copy(self.project.folder / "download" / unit, slot / "in")
        self.finish(self.start("decay_app", 0, cwd=slot))
        return slot / "out"

    def test_the_real_client_advances_a_search(self):
        server, url = self.project.serve()
        self.addCleanup(server.server_close)
        self.addCleanup(server.shutdown)
        home = self.folder / "client"
        name = f"127.0.0.1_{server.server_port}"
        own = home / "projects" / name
        own.mkdir(parents=True)
        for file, text in CLIENT_FILES.items():
            (home / file).write_text(text)
        account = f"<account>\n<master_url>{url}</master_url>\n<authenticator>x</authenticator>\n</account>\n"
        (home / f"account_{name}.xml").write_text(account)
        (own / "app_info.xml").write_text(APP_INFO)
        shutil.copy(shutil.which("decay_app"), own)

        generator = self.serve("--units", 2, "--jobs-per-unit", 5, "--max-evaluations", 20)
        self.until(self.project.units)
        flags = ["--no_gui_rpc", "--no_gpus", "--no_info_fetch", "--skip_cpu_benchmarks", "--allow_multiple_clients"]
        self.start("boinc", "--dir", home, *flags)
        found = json.loads(self.finish(generator))
        self.assertEqual(found["evaluations"], 20)
        self.assertAlmostEqual(found["value"], misfit(*found["x"]), places=12)
        self.assertLess(found["value"], float(self.results()[0]["value"]))
        self.assertEqual({row["worker"] for row in self.results()}, {"1"})

    def test_a_generator_survives_kills_lost_units_and_bad_output(self):
        flags = ["--units", 4, "--jobs-per-unit", 2, "--max-evaluations", 8, "--create-work=--priority,it's $x"]
        generator = self.serve(*flags)
        self.until(lambda: len(list(self.project.folder.glob("starling/decay/sent/*"))) == 4)
        generator.kill()
        generator.wait()
        self.assertIn("--min_quorum 1", (self.project.folder / "arguments").read_text())
        self.assertIn("--priority it's $x --stdin", (self.project.folder / "arguments").read_text())

        good, lost, garbled, late = self.project.units()
        self.project.assimilate(good, "1", self.compute(good), host=5)
        self.project.assimilate("--error", "2", lost, "9", "0")
        self.project.assimilate(garbled, "2", self.project.folder / "config.xml")
        generator = self.serve(*flags)
        self.until(lambda: len(self.project.units()) == 6)
        for unit in [late, *self.project.units()[4:]]:
            self.project.assimilate(unit, "3", self.compute(unit), host=6)
        self.finish(generator, 0, "no Starling work unit")
        self.assertEqual([row["worker"] for row in self.results()], ["5"] * 2 + ["6"] * 6)
        self.assertEqual(len(self.project.units()), 6)

    def test_a_host_cannot_confirm_itself(self):
        generator = self.serve("--units", 1, "--max-evaluations", 1000, "--validator", "optimistic", "--target", 1e9)
        for turn, host in enumerate([1, 1, 1, 2]):
            self.until(lambda turn=turn: len(self.project.units()) > turn)
            unit = self.project.units()[turn]
            self.project.assimilate(unit, "1", self.compute(unit), host=host)
        self.assertEqual(json.loads(self.finish(generator))["evaluations"], 4)

    def test_a_run_whose_units_all_fail_ends(self):
        generator = self.serve("--units", 20)
        for turn in range(40):
            self.until(lambda turn=turn: len(self.project.units()) > turn)
            self.project.assimilate("--error", "2", self.project.units()[turn], "9", "0")
        self.finish(generator, 1, "starling: 40 work units in a row have failed")

    def test_a_failing_command_is_reported(self):
        (self.project.folder / "bin/create_work").write_text("#!/bin/sh\necho app not found; exit 1\n")
        self.finish(self.serve(), 1, "app not found")

    def test_format_1_goes_on_from_a_checkpoint_and_another_problem_is_refused(self):
        slot = self.folder / "slot"
        shutil.copytree(Path(os.environ["STARLING_FIXTURES"]) / "version-1.boinc", slot)
        self.finish(self.start("decay_app", 100_000, cwd=slot))  # from its first stage, that would take hours
        results = (slot / "out").read_text().splitlines()[1:]
        self.assertEqual(results[0], "value 42")
        self.assertAlmostEqual(float(results[1].split()[1]), misfit(2, 0.5), places=12)

        (slot / "in").write_text((slot / "in").read_text().replace("decay", "growth"))
        self.finish(self.start("decay_app", cwd=slot), 1)
        self.assertIn("for another problem: 'growth'", (slot / "stderr.txt").read_text())

    def test_a_long_evaluation_keeps_a_checkpoint(self):
        slot = self.folder / "slot"
        slot.mkdir()
        shutil.copy(Path(os.environ["STARLING_FIXTURES"]) / "version-1.boinc/in", slot)
        (slot / "init_data.xml").write_text(
            "<app_init_data>\n<checkpoint_period>1</checkpoint_period>\n</app_init_data>\n"
        )
        app = self.start("decay_app", 100_000, cwd=slot)
        self.until((slot / "starling_checkpoint").exists)
        app.send_signal(signal.SIGKILL)
        self.assertRegex((slot / "starling_checkpoint").read_text(), r"\nstate '\d+\n$")
