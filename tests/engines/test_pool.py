"""Searches on a pool, with a real broker."""

import json
import os
import shutil
import time
import unittest

from pool_case import BOWL, NAP, SPACE, SPHERE, WAIT, Pool


class Searches(Pool):
    def test_choices_residuals_and_extras_pass_through_the_pool(self):
        space = ("--param", "k=flat,line", "--param", "a=0:9", "--when", "a:k=line")
        model = 'BEGIN { OFMT = "%.17g"; s = "{k}" == "line" ? {a} : 0; print s - 1, s - 3; print "twice:", 2 * s }'
        worker = self.work(
            self.enroll_and_wait("ann"), *space, "--residuals", 2, "--extra", "twice", "--", "awk", model
        )
        result = json.loads(self.finish(self.serve(*space, "--max-evaluations", 60)))
        self.finish(worker)
        self.assertAlmostEqual(result["extras"]["twice"], 4, 4)
        self.assertAlmostEqual(result["fit"]["standard_errors"][1], 1, 4)

    @unittest.skipUnless("STARLING_PYTHON" in os.environ, "the Python package is not built")
    def test_a_python_worker_evaluates_and_keeps_its_exceptions_to_itself(self):
        code = (
            "import starling, sys\n"
            "def cost(p):\n"
            "    assert p['a'] < 4, 'my secret'\n"
            "    return (p['a'] - 1) ** 2 + (p['b'] - 2) ** 2\n"
            "print(starling.work(cost, {'a': (-5, 5), 'b': (-5, 5)}, credentials=sys.argv[1], name='bowl'))"
        )
        worker = self.start(os.environ["STARLING_PYTHON"], "-Bc", code, self.enroll_and_wait("ann"))
        served = self.serve(*SPACE, "--name", "bowl", "--max-evaluations", 60, "--start", "5,0")
        self.assertLess(json.loads(self.finish(served))["value"], 1e-6)
        self.assertGreaterEqual(int(self.finish(worker, message="my secret")), 60)
        journal = (self.folder / "run.csv").read_text()
        self.assertIn("the fitness threw", journal)
        self.assertNotIn("secret", journal)

    def test_an_idle_worker_far_from_the_broker_asks_for_one_job_at_a_time(self):
        client = self.bare_client("bare")
        self.serve(*SPHERE, "--max-evaluations", 1, "--lease", 600)
        client.take_job()
        self.work(self.enroll_behind_link("far", delay=0.05)[0], *SPHERE)
        self.until(client.open_pull_requests)
        for _ in range(40):  # each request lasts a second
            self.assertLessEqual(client.open_pull_requests(), 1)
            time.sleep(0.1)

    def test_liars_and_kills(self):
        credentials = [self.enroll(f"w{i}") for i in range(32)]
        lies = [["awk", f"BEGIN {{ print -{i + 1} - ({{a}} - {{b}}) ^ 2 }}"] for i in range(2)]
        workers = [self.work(own, *SPACE, "--", *(lies[i] if i < 2 else BOWL)) for i, own in enumerate(credentials)]
        flags = [*SPACE, "--updater", "differential-evolution", "--validator", "optimistic", "--lease", 3]
        flags += ["--target", 1e-16, "--max-evaluations", 100_000]
        server = self.serve(*flags)

        self.until(lambda: len(self.results()) > 400)
        for worker in workers[2:12]:
            worker.kill()
        self.until(lambda: len(self.results()) > 800)
        self.broker.kill()
        self.broker.wait()
        self.until(lambda: "cannot reach the broker" in self.errors(server))
        self.start_broker()
        self.until(lambda: len(self.results()) > 1400)
        server.kill()
        self.finish(server, -9)
        recorded = self.results()

        found = json.loads(self.finish(self.serve(*flags)))
        a, b = found["x"]
        self.assertEqual(found["value"], (a - 1) ** 2 + (b - 2) ** 2)
        self.assertLessEqual(found["value"], 1e-16)
        self.assertEqual(found["resumed"], len(recorded))
        results = self.results()
        self.assertEqual(results[: len(recorded)], recorded)
        self.assertEqual(len({row["job"] for row in results}), len(results))
        for liar in workers[:2]:
            self.finish(liar, 1, "has been shut out")
        for worker in workers[12:]:
            self.finish(worker, 0, "results")

    def test_a_job_outlives_a_worker_that_drops_it_or_dies_and_a_long_one_is_not_repeated(self):
        client = self.bare_client("bare")
        server = self.serve(*SPACE, "--max-evaluations", 1, "--lease", 2)
        client.publish(client.take_job()[1], "+ACK")
        calls = self.folder / "calls"
        slow = [*SPACE, "--", "sh", "-c", "echo {a} {b} >> calls; sleep 5; echo 1"]
        first = self.work(self.enroll("first"), *slow)
        self.until(calls.exists)
        first.kill()
        for name in ["second", "third"]:
            self.work(self.enroll(name), *slow)
        self.finish(server)
        self.assertEqual(calls.read_text().splitlines(), calls.read_text().splitlines()[:1] * 2)

    def test_no_job_is_left_behind_by_a_broker_that_is_killed_or_loses_its_queues(self):
        server = self.serve(*SPACE, "--max-evaluations", 120, "--lease", 2)
        for name in ["ann", "bob", "cy"]:
            self.work(self.enroll(name), *SPACE, "--", "sh", "-c", "sleep 0.1; echo {a}; : {b}")
        for results in [20, 50, 80]:
            self.until(lambda results=results: len(self.results()) > results)
            self.broker.kill()
            self.broker.wait()
            if results == 20:
                shutil.rmtree(self.folder / "pool/jetstream")
            self.broker = self.start_broker()
        self.assertEqual(json.loads(self.finish(server))["evaluations"], 120)

    def work_on_bowl(self, name, before=":", extra="0"):
        script = f"{before}; awk 'BEGIN {{ printf \"%.17g\\n\", ({{a}} - 1) ^ 2 + ({{b}} - 2) ^ 2 + {extra} }}'"
        return self.work(self.enroll(name), *SPACE, "--", "sh", "-c", script)

    def serve_once_all_are_there(self, workers, *flags):
        """The workers' programs are to wait for the file "go"."""
        server = self.serve(*SPACE, *flags)
        self.until(lambda: sum(one["state"] == "present" for one in self.status()["workers"]) == workers)
        (self.folder / "go").touch()
        return server

    def test_a_broken_worker_costs_no_budget_and_keeps_its_secrets(self):
        for late in [False, True]:
            with self.subTest(late=late):
                (self.folder / "run.csv").unlink(missing_ok=True)
                (self.folder / "tries").write_text("")
                # The sound worker is as slow as it takes for the broken one to fail many times.
                slow = (
                    f"touch began{late}; until [ {{job}} -lt {6 * late} ] || [ $(wc -l < tries) -ge 3 ]; do {NAP}; done"
                )
                self.work_on_bowl(f"sound{late}", slow)
                server = self.serve(*SPACE, "--max-evaluations", 20)
                self.until(
                    lambda late=late: (self.folder / f"began{late}").exists() and len(self.results()) >= 3 * late
                )
                broken = self.work_on_bowl(f"broken{late}", "echo >> tries; echo key=hunter2 >&2; exit 127")
                output = self.finish(server, 0, f"worker broken{late} fails at a point that is known to work")
                self.assertEqual([json.loads(output)[count] for count in ["evaluations", "failures"]], [20, 0])
                self.assertNotIn("hunter2", (self.folder / "run.csv").read_text() + self.errors(server))
                self.finish(broken, 0, "hunter2")

    def test_an_outage_is_outlived_after_a_worker_has_left(self):
        trouble = f"{WAIT}; if [ -e down ]; then echo >> tries; exit 1; fi"
        workers = [self.work_on_bowl(name, trouble) for name in ["ann", "bob"]]
        server = self.serve_once_all_are_there(2, "--max-evaluations", 10**6, "--lease", 2)
        self.until(lambda: len({row["worker"] for row in self.results()}) == 2)
        workers[1].terminate()
        tries = self.folder / "tries"
        tries.touch()
        (self.folder / "down").touch()
        self.until(lambda: tries.stat().st_size >= 10)
        before = len(self.results())
        (self.folder / "down").unlink()
        self.until(lambda: len(self.results()) > before + 10)
        self.assertIsNone(server.poll())

    def test_a_worker_with_another_model_is_an_error_that_names_it(self):
        for name, extra in [("ann", "0"), ("bob", "0"), ("cy", "-3")]:
            self.work_on_bowl(name, WAIT, extra)
        server = self.serve_once_all_are_there(3, "--max-evaluations", 200)
        self.finish(server, 1, "worker cy gave")

    def test_two_workers_with_a_shared_bug_never_give_the_result(self):
        for name, extra in [("ann", "1"), ("bob", "1"), ("cy", "-3"), ("di", "-3")]:
            self.work_on_bowl(name, WAIT, extra)
        server = self.serve_once_all_are_there(4, "--validator", "optimistic", "--max-evaluations", 150)
        self.until(lambda: server.poll() is not None)
        if server.returncode != 1:
            self.assertGreaterEqual(json.loads(self.finish(server))["value"], 1)

    def test_workers_that_round_differently_stay_and_the_audit_is_printed(self):
        for name, extra in enumerate(["0", "20.3 - 20.3", "0.7 - 0.7", "3.1 - 3.1"]):
            self.work_on_bowl(f"w{name}", WAIT, extra)
        server = self.serve_once_all_are_there(4, "--validator", "optimistic", "--max-evaluations", 200)
        found = json.loads(self.finish(server))
        self.assertLess(found["value"], 1e-12)
        self.assertEqual([found["audit"][count] for count in ["wrong", "undecided", "shut_out"]], [0, 0, 0])

    def test_a_job_that_ends_its_workers_is_given_up(self):
        server = self.serve(*SPACE, "--max-evaluations", 1, "--start", "1,1", "--lease", 1)
        program = ["sh", "-c", "test {a},{b} != 1,1 || kill -9 $PPID; echo 7"]
        credentials = self.enroll("ann")
        for _ in range(3):
            self.finish(self.work(credentials, *SPACE, "--", *program), -9)
        self.work(credentials, *SPACE, "--", *program)
        self.assertEqual(json.loads(self.finish(server, 0, "given up"))["value"], 7)

    def test_a_deadline_that_no_job_meets_ends_the_run(self):
        self.work(self.enroll("ann"), *SPACE, "--", "sh", "-c", "sleep 3; echo {a}; : {b}")
        self.finish(self.serve(*SPACE, "--deadline", 1), 1, "keep passing the deadline")

    def test_a_worker_fills_templates_with_the_pools_rounding(self):
        (self.folder / "deck").write_text("loss = {a:.1f}\n")
        own, program = self.enroll("ann"), ["--template", "deck", "--value-key", "loss", "--", "cat", "deck"]
        self.finish(self.work(own, "--param", "a=0.12:5", *program), 2, "write --param a=0.12:5:.1f")
        self.work(own, "--param", "a=0.12:5:.1f", *program)
        result = json.loads(self.finish(self.serve("--param", "a=0.12:5:.1f", "--target", 0.2)))
        self.assertEqual((result["x"], result["value"]), ([0.2], 0.2))

    def test_the_example_runs_on_the_pool(self):
        for name in ["ann", "bob"]:
            self.start("everywhere", "work", self.enroll(name))
        self.assertIn("misfit", self.run_to_end("everywhere", "serve", "pool"))
