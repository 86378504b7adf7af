"""A TCP relay that drops the connection once, after a given number of bytes."""

import select
import socket
import struct
from socketserver import BaseRequestHandler

from servers.base import Server


class Relay(BaseRequestHandler):
    def handle(self):
        with socket.create_connection(self.server.target.server_address) as far:
            other_end = {self.request: far, far: self.request}
            for end in other_end:
                end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            while True:
                for ready in select.select(list(other_end), [], [])[0]:
                    data = ready.recv(65536)
                    passed = self.server.let_through(data)
                    other_end[ready].sendall(passed)
                    if not data or passed != data:
                        if self.server.rudely:
                            self.request.setsockopt(
                                socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0)
                            )
                            self.request.close()
                        return


class Cutter(Server):
    """Bytes are counted over all connections and both ways. `rudely` resets where it would close."""

    def __init__(self, target):
        super().__init__(handler=Relay)
        self.target = target
        self.cut_after(None)

    def cut_after(self, count, rudely=False):
        self.seen, self.limit, self.rudely = 0, count, rudely

    def let_through(self, data):
        if self.limit is not None and self.seen + len(data) > self.limit:
            data, self.limit = data[: self.limit - self.seen], None
        self.seen += len(data)
        return data
