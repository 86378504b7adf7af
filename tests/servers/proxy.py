"""An HTTPS proxy that tunnels to one server, and notes what it was asked for."""

import base64
import select
import socket

from servers.base import Handler, Server


class Tunnel(Handler):
    def do_CONNECT(self):
        self.server.requests.append(self.path)
        self.close_connection = True
        given = base64.b64decode(self.headers.get("Proxy-Authorization", "").removeprefix("Basic ")).decode()
        if self.server.login and given != self.server.login:
            # As tinyproxy does, it hangs up without saying how long its answer is.
            self.wfile.write(b'HTTP/1.0 407 Login\r\nProxy-Authenticate: Basic realm="p"\r\n\r\nLog in.')
            return
        with socket.create_connection(self.server.target.server_address) as far:
            self.wfile.write(b"HTTP/1.1 200 Connected\r\nContent-Length: 0\r\n\r\n")
            other_end = {self.connection: far, far: self.connection}
            while True:
                for ready in select.select(list(other_end), [], [])[0]:
                    if not (data := ready.recv(65536)):
                        return
                    other_end[ready].sendall(data)


class Proxy(Server):
    def __init__(self, target, login=None):
        super().__init__(handler=Tunnel)
        self.target, self.login = target, login
