"""How workers get into a pool, and what they may do there."""

import hmac
import json
import os
import shutil
import signal
from pathlib import Path

from bare_client import BareClient
from faulty_link import DURING_HANDSHAKE, DURING_LOGIN
from pool_case import SPACE, SPHERE, Pool


class Access(Pool):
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
