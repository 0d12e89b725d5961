"""What the tests of the pool share."""

import json

from bare_client import BareClient
from faulty_link import FaultyLink
from support import Processes, free_port

SPACE = ["--param", "a=-5:5", "--param", "b=-5:5"]
BOWL = ["awk", 'BEGIN { printf "%.17g\\n", ({a} - 1) ^ 2 + ({b} - 2) ^ 2 }']
SPHERE = ["--function", "sphere", "--dim", "2"]
NAP = "sleep 0.02"
WAIT = f"until [ -e go ]; do {NAP}; done; {NAP}"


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
