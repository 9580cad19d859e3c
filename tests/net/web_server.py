"""A real HTTP server on loopback that records what it is sent."""

import json
import ssl
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    wbufsize = -1

    def answer(self):
        body = self.rfile.read(int(self.headers.get("Content-Length") or 0))
        seen = SimpleNamespace(
            method=self.command, path=self.path, headers=self.headers, body=body, port=self.client_address[1]
        )
        self.server.seen.append(seen)
        if self.path == "/hang":
            self.server.released.wait(30)
        status, headers, reply = self.server.pages.get(self.path, (200, {}, json.dumps({"ok": True}).encode()))
        self.send_response(status)
        for name, value in {**headers, "Content-Length": len(reply)}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(reply)

    do_GET = do_POST = do_PUT = do_DELETE = answer

    def log_message(self, *args):
        pass


@contextmanager
def web_server(certificate_and_key=None):
    """`pages` maps a path to (status, headers, body); `seen` lists the requests."""
    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    server.seen, server.pages, server.released = [], {}, threading.Event()
    server.handle_error = lambda *args: None  # clients here hang up on purpose
    server.url = f"{'https' if certificate_and_key else 'http'}://127.0.0.1:{server.server_port}"
    if certificate_and_key:
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(certificate_and_key)
        server.socket = context.wrap_socket(server.socket, server_side=True)
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    try:
        yield server
    finally:
        server.released.set()
        server.shutdown()
        server.server_close()
