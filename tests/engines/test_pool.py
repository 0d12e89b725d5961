"""The pool, on a real broker."""

import hmac
import json
import os
import shutil
import signal
import socket
import ssl
import time
import unittest
from pathlib import Path

from faulty_link import DURING_HANDSHAKE, DURING_LOGIN, FaultyLink
from support import Processes, free_port

SPACE = ["--param", "a=-5:5", "--param", "b=-5:5"]
BOWL = ["awk", 'BEGIN { printf "%.17g\\n", ({a} - 1) ^ 2 + ({b} - 2) ^ 2 }']
SPHERE = ["--function", "sphere", "--dim", "2"]
NAP = "sleep 0.02"
WAIT = f"until [ -e go ]; do {NAP}; done; {NAP}"


class BareClient:
    """Speaks the NATS protocol itself, with a worker's credentials."""

    def __init__(self, path):
        head, _, certificate = path.read_text().partition("-----BEGIN")
        self.fields = dict(line.split(": ") for line in head.splitlines()[1:])
        host, port = self.fields["broker"].split(":")
        plain = socket.create_connection((host, int(port)), timeout=60)
        plain.recv(65536)
        context = ssl.create_default_context(cadata="-----BEGIN" + certificate)
        self.link = context.wrap_socket(plain, server_hostname="starling-broker")
        self.lines = self.link.makefile("rb")
        login = {"user": "member" + self.fields["worker"], "pass": self.fields["password"], "verbose": False}
        self.send(f"CONNECT {json.dumps(login)}")

    def close(self):
        self.lines.close()
        self.link.close()

    def send(self, text):
        self.link.sendall(text.encode() + b"\r\n")

    def publish(self, subject, text, reply=""):
        self.send(f"PUB {subject} {reply} {len(text)}\r\n{text}")

    def report(self, body, key=None):
        signature = hmac.new((key or self.fields["key"]).encode(), body.encode(), "sha256").hexdigest()
        self.publish("starling.report." + self.fields["worker"], f"starling 1 {signature} {body}")

    def receive(self, start):
        """The words of the next line with that start, and its payload."""
        while not (line := self.lines.readline().decode()).startswith(start):
            assert line, "the broker has closed the connection"
            if line.startswith("PING"):
                self.send("PONG")
        return line.split(), self.lines.readline().decode().strip() if line.startswith("MSG") else ""

    def take_job(self):
        inbox = f"_inbox{self.fields['worker']}.jobs"
        self.send(f"SUB starling.news 1\r\nSUB {inbox} 2")
        news = self.receive("MSG starling.news")[1].split()
        self.report(f"here {news[3]} {news[4]} 1")
        self.publish("$JS.API.CONSUMER.MSG.NEXT.JOBS.workers", "1", inbox)
        words = self.receive("MSG starling.job.")[0]
        return words[1].split(".")[-1], words[3]

    def open_pull_requests(self):
        inbox = f"_inbox{self.fields['worker']}.info"
        self.send(f"SUB {inbox} 3")
        self.publish("$JS.API.CONSUMER.INFO.JOBS.workers", "", inbox)
        return json.loads(self.receive(f"MSG {inbox}")[1])["num_waiting"]


class Pool(Processes):
    def setUp(self):
        super().setUp()
        self.broker = self.start_broker("--listen", f"127.0.0.1:{free_port()}")

    def start_broker(self, *flags):
        broker = self.start("starling", "broker", "pool", *flags)
        self.until(lambda: "Server is ready" in self.errors(broker))
        return broker

    def enroll(self, name):
        self.run_to_end("starling", "enroll", "pool", name)
        return self.folder / f"{name}.credentials"

    def work(self, credentials, *flags):
        return self.start("starling", "work", credentials, "--threads", 1, *flags)

    def serve(self, *flags):
        return self.start("starling", "serve", "pool", "--journal", "run.csv", "--json", "--quiet", *flags)

    def status(self):
        self.until((self.folder / "pool/status.json").exists)
        return json.loads(self.run_to_end("starling", "status", "pool", "--json"))

    def enroll_and_wait(self, name):
        reloads = self.errors(self.broker).count("Reloaded server configuration")
        credentials = self.enroll(name)
        self.until(lambda: self.errors(self.broker).count("Reloaded server configuration") > reloads)
        return credentials

    def bare_client(self, name):
        client = BareClient(self.enroll_and_wait(name))
        self.addCleanup(client.close)
        return client

    def enroll_behind_link(self, name, **faults):
        """Enrol all before any link stalls: the broker takes in no change while a handshake is open."""
        credentials = self.enroll_and_wait(name)
        text = credentials.read_text()
        port = text.split("broker: 127.0.0.1:")[1].split()[0]
        link = self.enterContext(FaultyLink(int(port), **faults))
        credentials.write_text(text.replace(f"127.0.0.1:{port}", f"127.0.0.1:{link.port}"))
        return credentials, link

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

    def test_a_worker_whose_login_stalls_can_be_stopped(self):
        members = [self.enroll_behind_link(f"w{stage}", stall=stage) for stage in [DURING_HANDSHAKE, DURING_LOGIN]]
        for credentials, link in members:
            worker = self.work(credentials, *SPHERE)
            self.until(link.stalled.is_set)
            worker.terminate()
            self.finish(worker, -signal.SIGTERM, "reported 0 results")

    def test_a_login_that_stalls_is_tried_again(self):
        self.serve(*SPACE, "--max-evaluations", 10**6)
        program = [*SPACE, "--", "sh", "-c", "sleep 0.2; echo {a}; : {b}"]
        stages = [DURING_HANDSHAKE, DURING_LOGIN, None, None]
        members = [self.enroll_behind_link(f"w{i}", stall=stage) for i, stage in enumerate(stages)]
        links = [link for _, link in members]
        for credentials, _ in members:
            self.work(credentials, *program)
        self.until(lambda: {"3", "4"} <= {row["worker"] for row in self.results()})
        for link, stage in zip(links[2:], [DURING_HANDSHAKE, DURING_LOGIN], strict=True):
            link.stall = stage
            link.disconnect()
        for link in links:
            self.until(link.stalled.is_set)
        before = len(self.results())
        for link in links:
            link.stall = None  # for new connections; the stalled ones stay open
        self.until(lambda: all(link.attempts_after_stall for link in links))
        self.until(lambda: len({row["worker"] for row in self.results()[before:]}) == 4)

    def test_both_forms_of_acknowledgement_are_allowed_also_in_an_older_folder(self):
        self.enroll("ann")
        self.broker.kill()
        self.broker.wait()
        settings = self.folder / "pool/broker.conf"
        settings.write_text(settings.read_text().replace("$JS.ACK.*.*.", "$JS.ACK."))
        self.broker = self.start_broker()
        client = BareClient(self.folder / "ann.credentials")
        self.addCleanup(client.close)
        for start in ["JOBS.workers", "_.account.JOBS.workers"]:
            client.publish(f"$JS.ACK.{start}.1.2.3.4.5", "+ACK")
        for rest in ["_.account.REPORTS.coordinator.1.2.3.4.5", "REPORTS.coordinator.JOBS.workers.3.4.5"]:
            client.publish(f"$JS.ACK.{rest}", "+ACK")
            self.assertIn(rest, " ".join(client.receive("-ERR")[0]))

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

    def test_bad_messages_are_dropped_and_counted(self):
        client = self.bare_client("bare")
        server = self.serve(*SPHERE, "--max-evaluations", 5)
        tag, _ = client.take_job()
        client.publish("starling.report.1", "nonsense")
        client.report(f"result {tag} value many")
        client.report(f"result {tag} value " + "1" * 255_000)
        client.report(f"result {tag} value -7", key="another's")
        client.report(f"result {tag} value 1e+09")
        client.report(f"result {tag} value 1e+09")
        expected = {"malformed": 2, "oversized": 1, "repeated": 1, "forged": 1, "refused": 0}
        self.until(lambda: self.status()["dropped"] == expected)
        self.assertEqual([row["value"] for row in self.results()], ["1e+09"])
        self.assertIn("1 oversized", self.run_to_end("starling", "status", "pool"))

        for subject in ["starling.report.2", "starling.job.x", "starling.news", "$JS.API.CONSUMER.CREATE.REPORTS"]:
            client.publish(subject, "x")
            self.assertIn("Permissions", client.receive("-ERR")[0][1])
        self.work(self.enroll("honest"), *SPHERE)
        self.assertEqual(json.loads(self.finish(server))["evaluations"], 5)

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

    def test_workers_are_told_why_they_are_turned_away(self):
        self.serve(*SPHERE, "--max-evaluations", 10**9, "--updater", "particle-swarm")
        credentials = self.enroll("ann")
        self.finish(self.work(credentials, *SPHERE[:3], 3), 1, "another problem: 'sphere' on box -100:100 -100:100.")
        self.finish(self.work(credentials, *SPHERE, "--name", "v2"), 1, "This worker's is 'v2'")
        self.finish(self.serve(*SPHERE), 1, "another run is using")
        self.run_to_end("starling", "broker", "pool", status=1, message="running already")

        worker = self.work(credentials, *SPHERE)
        self.until(self.results)
        self.run_to_end("starling", "revoke", "pool", "ann")
        self.finish(worker, 1, "refuses these credentials")
        self.finish(self.work(credentials, *SPHERE), 1, "refuses these credentials")
        self.until(lambda: self.status()["workers"][0]["state"] == "revoked")

    def test_another_protocol_is_named(self):
        credentials = self.enroll("ann")
        secret = (self.folder / "pool/members").read_text().split("secret: ")[1].split()[0]
        password = hmac.new(secret.encode(), b"password 0", "sha256").hexdigest()
        text = credentials.read_text()
        own = self.folder / "own"
        own.write_text(text.replace("worker: 1", "worker: 0").replace(text.split("password: ")[1].split()[0], password))
        coordinator = BareClient(own)
        self.addCleanup(coordinator.close)
        worker = self.work(credentials, *SPHERE)
        self.until(lambda: coordinator.publish("starling.news", "starling 3 anything") or worker.poll())
        self.finish(worker, 1, "the pool speaks protocol 3 and this worker 2")

    def test_secrets_stay_with_their_owner(self):
        credentials = self.enroll("ann")
        self.work(credentials, *SPHERE)
        self.finish(self.serve(*SPHERE, "--max-evaluations", 5))
        for path in [
            credentials,
            *(self.folder / "pool" / name for name in [".", "members", "broker.conf", "broker.pem"]),
        ]:
            self.assertEqual(path.stat().st_mode & 0o77, 0, path)
        logs = "".join(
            path.read_text() for pattern in ["*.log", "*.out", "*.csv"] for path in self.folder.glob(pattern)
        )
        for line in credentials.read_text().splitlines()[3:5]:
            self.assertNotIn(line.split()[1], logs)
        self.run_to_end("starling", "enroll", "pool", "ann", status=2, message="enrolled already")
        credentials.write_text(credentials.read_text().replace("key: ", "key: 0"))
        self.finish(self.work(credentials, *SPHERE), 1, "its key is damaged")
        credentials.chmod(0o644)
        self.finish(self.work(credentials, *SPHERE), 1, "chmod 600")

    def test_format_1_opens_and_trusts_only_its_own_broker(self):
        address = (self.folder / "pool/members").read_text().split("listen: ")[1].split()[0]
        stored = Path(os.environ["STARLING_FIXTURES"]) / "version-1.pool"
        credentials = self.folder / "old.credentials"
        credentials.touch(0o600)
        credentials.write_text((stored / "ann.credentials").read_text().replace("127.0.0.1:4222", address))
        self.finish(self.work(credentials, *SPHERE), 1, "does not show this pool's certificate")

        old = shutil.copytree(stored, self.folder / "old")
        (old / "members").chmod(0o600)
        self.run_to_end("starling", "enroll", "old", "bob")
        self.assertIn("worker: 3", (self.folder / "bob.credentials").read_text())
        self.assertIn(credentials.read_text().split("password: ")[1].split()[0], (old / "broker.conf").read_text())
        self.assertNotIn("member2", (old / "broker.conf").read_text())

    def test_an_unreachable_broker_is_tried_again(self):
        self.broker.kill()
        self.broker.wait()
        worker = self.work(self.enroll("ann"), *SPHERE)
        server = self.serve(*SPHERE, "--max-evaluations", 5)
        self.until(lambda: all("cannot reach the broker at 127.0.0.1" in self.errors(one) for one in [worker, server]))
        self.start_broker()
        self.finish(server)
        self.finish(worker, 0, "reported 5 results")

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
