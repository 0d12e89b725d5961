"""BOINC's real client and API, against a mock of its server."""

import json
import math
import os
import shutil
import signal
from pathlib import Path

from mock_project import PASSWORD, Project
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
        command = [
            "env",
            f"PATH={self.project.path}",
            "starling",
            "serve",
            self.project.folder,
            "--boinc",
            "decay",
            *DECAY,
        ]
        return self.start(*command, "--journal", "run.csv", "--json", "--quiet", *flags)

    def units(self, count):
        """Waits until that many have been created."""
        self.until(lambda: len(self.project.units()) >= count)
        return self.project.units()[:count]

    def answer_the_rest(self, generator, first, host=1):
        """Computes the units from number `first` on, and gives the run's report."""
        while True:
            self.until(lambda first=first: len(self.project.units()) > first or generator.poll() is not None)
            if generator.poll() is not None:
                return json.loads(self.finish(generator))
            unit = self.project.units()[first]
            self.project.assimilate(unit, self.compute(unit), host)
            first += 1

    def start_script(self, command):
        return self.start(
            "env", f"PATH={self.project.path}", "sh", "-c", f"exec {command}", cwd=self.project.folder / "tmp"
        )

    def compute(self, unit):
        """Runs the application alone, and gives its output's path."""
        slot = self.folder / unit
        slot.mkdir()
        shutil.copy(self.project.input_of(unit), slot / "in")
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
        self.assertEqual(found["evaluations"], len(self.results()))
        self.assertLessEqual(found["evaluations"], 20)
        self.assertAlmostEqual(found["value"], misfit(*found["x"]), places=12)
        self.assertLess(found["value"], float(self.results()[0]["value"]))
        self.assertEqual({row["worker"] for row in self.results()}, {"1"})
        self.assertNotIn("evaluated height", "".join(self.project.reports))

    def test_a_generator_survives_kills_lost_units_and_bad_output(self):
        flags = ["--units", 4, "--jobs-per-unit", 2, "--max-evaluations", 16, "--create-work=--priority,it's $x"]
        generator = self.serve(*flags)
        self.until(lambda: len(list(self.project.folder.glob("starling/decay/sent/*"))) == 4)
        generator.kill()
        generator.wait()
        self.assertIn("--min_quorum 1", (self.project.folder / "arguments").read_text())
        self.assertIn("--priority it's $x --stdin", (self.project.folder / "arguments").read_text())

        good, lost, garbled, late = self.project.units()
        self.project.assimilate(good, self.compute(good), host=5)
        self.project.assimilate(lost)
        self.project.assimilate(garbled, self.project.folder / "config.xml")
        generator = self.serve(*flags)
        self.project.assimilate(late, self.compute(late), host=7)
        self.answer_the_rest(generator, 4, host=6)
        self.assertIn("no Starling work unit", self.errors(generator))
        workers = [row["worker"] for row in self.results()]
        self.assertEqual([workers.count(host) for host in "157"], [0, 2, 2])
        jobs = [
            line for unit in self.project.units() for line in self.project.input_of(unit).read_text().splitlines()[1:]
        ]
        self.assertEqual(len(set(jobs)), len(jobs))

    def test_late_failed_and_missing_results_on_each_release(self):
        for release in ["1.4", "1.6"]:
            self.project = Project(self.folder / release, release)
            (self.folder / "run.csv").unlink(missing_ok=True)
            generator = self.serve("--units", 3, "--max-evaluations", 6)
            late, failed, missing = self.units(3)
            for host in [2, 3]:
                self.assertTrue(self.project.miss_deadline(late, host))
            self.project.assimilate(late, self.compute(late), host=4)
            self.project.assimilate(failed)
            self.project.assimilate(missing, self.folder / "absent", host=5)
            found = self.answer_the_rest(generator, 3)
            self.assertAlmostEqual(found["value"], misfit(*found["x"]), places=12)
            self.assertEqual({row["worker"] for row in self.results()}, {"1", "4"})
            self.assertIn(f"dropped {missing}: its output file is missing", self.errors(generator))
            self.assertEqual([path.name for path in self.project.download.iterdir()], ["3f"])

    def test_a_host_is_not_stopped_before_the_deadline(self):
        self.serve("--units", 1, "--deadline", 1e6, "--create-work=--rsc_disk_bound,5e9")
        unit = self.project.unit(self.units(1)[0])
        self.assertEqual(unit["delay_bound"], 1e6)
        for flops in [1e9, 5e10]:
            self.assertLess(unit["rsc_fpops_est"] / flops, unit["delay_bound"])
            self.assertGreater(unit["rsc_fpops_bound"] / flops, unit["delay_bound"])
        self.assertEqual(unit["rsc_disk_bound"], 5e9)

    def test_an_outage_of_the_database_loses_nothing(self):
        generator = self.serve("--units", 2, "--max-evaluations", 6)
        first, second = self.units(2)
        generator.send_signal(signal.SIGSTOP)
        self.project.assimilate(first, self.compute(first), host=2)
        outage = self.project.folder / "database_is_down"
        outage.touch()
        generator.send_signal(signal.SIGCONT)
        self.until(lambda: "does not answer" in self.errors(generator))

        command = self.project.script_command(second, self.compute(second), host=3)
        stopping = self.project.folder / "stop_daemons"
        stopping.touch()
        self.finish(self.start_script(command), 1)  # so the unit stays with the server
        stopping.unlink()
        script = self.start_script(command)
        self.until(lambda: "trying again" in self.errors(script))
        outage.unlink()
        self.finish(script)
        self.answer_the_rest(generator, 2)
        self.assertEqual({row["worker"] for row in self.results()}, {"1", "2", "3"})
        self.assertNotIn(PASSWORD[:3], self.errors(generator) + self.errors(script))
        self.assertEqual((self.project.folder / "starling/decay/database.cnf").stat().st_mode & 0o77, 0)

    def test_a_unit_that_is_not_starlings_is_passed_over(self):
        self.serve("--units", 1)
        self.units(1)
        self.project.query("insert into workunit (name) values ('by/hand')")
        self.finish(self.start_script(f"../bin/decay_assimilate {self.project.unit('by/hand')['id']} ../config.xml"))
        self.finish(self.start_script("../bin/decay_assimilate 999 ../config.xml"))

    def test_an_earlier_script_is_replaced_and_a_daemon_with_words_is_refused(self):
        script = self.project.folder / "bin/decay_assimilate"
        script.write_text("#!/bin/sh\nexit 1\n")
        words = "decay_assimilate wu_name result_id files"
        self.project.configure(f'<daemon><cmd>script_assimilator --app decay --script "{words}"</cmd></daemon>')
        generator = self.serve()
        self.finish(generator, 1, "to <cmd>script_assimilator --app decay --script decay_assimilate</cmd>")
        self.assertIn("former text is in decay_assimilate.old", self.errors(generator))
        self.assertEqual(script.with_suffix(".old").read_text(), "#!/bin/sh\nexit 1\n")
        self.assertEqual(self.project.units(), [])
        self.project.query("insert into workunit (name) values ('earlier')")
        command = self.project.script_command("earlier", self.project.folder / "config.xml")
        self.finish(self.start_script(command), 1, "no further words")

    def test_a_project_that_is_not_set_up_is_named(self):
        self.project.configure("")
        generator = self.serve()
        self.until(lambda: "no results will arrive until config.xml has a daemon" in self.errors(generator))
        generator.kill()
        generator.wait()
        (self.project.folder / "database_is_down").touch()
        self.finish(self.serve(), 1, "cannot query the database")
        (self.project.folder / "config.xml").write_text("<boinc><config></config></boinc>")
        self.finish(self.serve(), 1, "it has no <db_name>")
        (self.project.folder / "config.xml").write_text("<boinc><config>")
        self.finish(self.serve(), 1, "config.xml(1)")

    def test_a_host_cannot_confirm_itself(self):
        generator = self.serve("--units", 1, "--max-evaluations", 1000, "--validator", "optimistic", "--target", 1e9)
        for turn, host in enumerate([1, 1, 1, 2]):
            unit = self.units(turn + 1)[turn]
            self.assertIsNone(generator.poll())
            self.project.assimilate(unit, self.compute(unit), host=host)
        self.assertGreaterEqual(self.answer_the_rest(generator, 4, host=3)["evaluations"], 4)

    def test_a_run_whose_units_all_fail_ends(self):
        generator = self.serve("--units", 20)
        for turn in range(40):
            self.project.assimilate(self.units(turn + 1)[turn])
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
        self.assertIn("evaluated height 2", (slot / "stderr_local.txt").read_text())
        self.assertNotIn("evaluated height", (slot / "stderr.txt").read_text())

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
