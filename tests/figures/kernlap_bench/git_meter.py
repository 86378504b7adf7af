"""Serves a folder of git repositories on a loopback port, and counts the bytes that it sends."""

import socketserver
import subprocess
import threading
from collections.abc import Callable
from pathlib import Path


def bytes_sent(folder: Path, fetch: Callable[[str], object]) -> int:
    """`fetch` gets the URL of the folder."""
    sizes: list[int] = []

    class Handler(socketserver.BaseRequestHandler):
        def handle(self) -> None:
            command = ["git", "daemon", "--inetd", "--export-all", f"--base-path={folder}"]
            with subprocess.Popen(command, stdin=self.request, stdout=subprocess.PIPE, bufsize=0) as daemon:
                while daemon.stdout and (chunk := daemon.stdout.read(1 << 16)):
                    sizes.append(len(chunk))
                    self.request.sendall(chunk)

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever).start()
        try:
            fetch(f"git://127.0.0.1:{server.server_address[1]}")
        finally:
            server.shutdown()
    return sum(sizes)
