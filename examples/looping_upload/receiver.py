"""Stands in for the web API: prints each row that upload.kjb posts. Ctrl-C ends it."""

from contextlib import suppress
from http.server import BaseHTTPRequestHandler, HTTPServer


class Receiver(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        print(self.path, self.rfile.read(int(self.headers["Content-Length"])).decode(), flush=True)
        self.send_response_only(204)
        self.end_headers()


if __name__ == "__main__":
    with suppress(KeyboardInterrupt):
        HTTPServer(("127.0.0.1", 8765), Receiver).serve_forever()
