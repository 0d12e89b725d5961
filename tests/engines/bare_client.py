"""A client of a pool that needs nothing of Starling's."""

import hmac
import json
import socket
import ssl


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
