"""A TCP proxy on the loopback interface that delays or stalls what passes through it."""

import contextlib
import select
import socket
import threading
import time

# The client's write at which a connection stalls: its first is the TLS hello, and its second ends the handshake.
DURING_HANDSHAKE = 1
DURING_LOGIN = 2


class FaultyLink:
    def __init__(self, target_port, delay=0, stall=None):
        self.target_port = target_port
        self.delay = delay
        self.stall = stall
        self.stalled = threading.Event()
        self.attempts_after_stall = 0
        self.sockets = []
        self.listener = socket.create_server(("127.0.0.1", 0))
        self.port = self.listener.getsockname()[1]

    def __enter__(self):
        self.acceptor = threading.Thread(target=self.accept)
        self.acceptor.start()
        return self

    def __exit__(self, *_):
        self.listener.shutdown(socket.SHUT_RDWR)
        self.acceptor.join()
        self.disconnect()
        for one in [self.listener, *self.sockets]:
            one.close()

    def disconnect(self, sockets=None):
        for one in list(sockets or self.sockets):
            with contextlib.suppress(OSError):
                one.shutdown(socket.SHUT_RDWR)

    def accept(self):
        with contextlib.suppress(OSError):
            while True:
                client = self.listener.accept()[0]
                server = socket.create_connection(("127.0.0.1", self.target_port))
                self.sockets += [client, server]
                self.attempts_after_stall += self.stalled.is_set()
                threading.Thread(target=self.forward, args=(client, server, self.stall), daemon=True).start()

    def forward(self, client, server, stall):
        writes = 0
        with contextlib.suppress(OSError, ValueError):
            while data := (source := select.select([client, server], [], [])[0][0]).recv(65536):
                writes += source is client
                if writes == stall:
                    self.stalled.set()
                    return
                time.sleep(self.delay)
                (server if source is client else client).sendall(data)
        self.disconnect([client, server])
