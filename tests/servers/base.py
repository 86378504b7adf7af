"""An HTTP server on a free loopback port, with TLS if it is given a certificate."""

import ssl
import subprocess
import threading
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def make_certificate(folder):
    """Returns the path of a self-signed certificate for localhost. Its key is beside it."""
    subprocess.run(
        ["openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-days", "2", "-subj", "/CN=localhost"]
        + ["-addext", "subjectAltName=DNS:localhost", "-keyout", "localhost.key", "-out", "localhost.pem"],
        cwd=folder,
        check=True,
        capture_output=True,
    )
    return folder / "localhost.pem"


@dataclass
class Request:
    method: str
    path: str
    headers: object
    body: bytes


@dataclass
class Reply:
    status: int = 200
    body: bytes = b""
    headers: dict = None


HANG_UP = object()
STAY_SILENT = object()


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def read_body(self):
        if self.headers.get("Transfer-Encoding") != "chunked":
            return self.rfile.read(int(self.headers.get("Content-Length", 0)))
        body = b""
        while size := int(self.rfile.readline(), 16):
            body += self.rfile.read(size + 2)[:-2]
        self.rfile.readline()
        return body

    def serve(self):
        request = Request(self.command, self.path, self.headers, self.read_body())
        self.server.requests.append(request)
        reply = self.server.answer(request)
        if reply is STAY_SILENT:
            self.server.stopping.wait()
        if reply is STAY_SILENT or reply is HANG_UP:
            self.close_connection = True
            return
        self.send_response(reply.status)
        for name, value in (reply.headers or {}).items():
            self.send_header(name, value)
        self.send_header("Content-Length", str(len(reply.body)))
        self.end_headers()
        self.wfile.write(reply.body)

    do_GET = do_POST = do_PUT = do_PATCH = serve

    def log_message(self, *_):
        pass


class Server(ThreadingHTTPServer):
    """Subclasses give `answer`, which returns a Reply, HANG_UP or STAY_SILENT."""

    request_queue_size = 128

    def __init__(self, certificate=None, handler=Handler):
        super().__init__(("127.0.0.1", 0), handler)
        self.requests, self.stopping = [], threading.Event()
        self.url = f"http://127.0.0.1:{self.server_port}"
        if certificate:
            self.tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            self.tls.load_cert_chain(certificate, certificate.with_suffix(".key"))
            self.socket = self.tls.wrap_socket(self.socket, server_side=True, do_handshake_on_connect=False)
            self.url = f"https://localhost:{self.server_port}"

    def handle_error(self, *_):
        """Clients hang up on purpose in these tests."""

    def start(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def stop(self):
        self.stopping.set()
        self.shutdown()
        self.server_close()


class Scripted(Server):
    """Gives its replies in turn, and the last one for ever."""

    def __init__(self, *replies, certificate=None):
        super().__init__(certificate)
        self.replies = list(replies) or [Reply()]

    def answer(self, request):
        return self.replies.pop(0) if len(self.replies) > 1 else self.replies[0]
