"""URLs of other schemes, against a real FTP server."""

import threading

import pytest

from tests.files.samples import csv_input, excel_input, excel_writer, text_input, text_output
from tests.kit import grid, step

pytest.importorskip("pyftpdlib")


@pytest.fixture
def ftp(tmp_path):
    from pyftpdlib.authorizers import DummyAuthorizer
    from pyftpdlib.handlers import FTPHandler
    from pyftpdlib.ioloop import IOLoop
    from pyftpdlib.servers import FTPServer

    (home := tmp_path / "home").mkdir()
    (users := DummyAuthorizer()).add_user("ann", "s3cret", str(home), "elradfmw")
    handler = type("Handler", (FTPHandler,), {"authorizer": users})
    server, done = FTPServer(("127.0.0.1", 0), handler, IOLoop()), threading.Event()

    def serve():
        while not done.is_set():
            server.serve_forever(0.01, blocking=False, handle_exit=False)
        server.close_all()

    (thread := threading.Thread(target=serve)).start()
    yield f"ftp://ann:s3cret@127.0.0.1:{server.address[1]}"
    done.set()
    thread.join()


def test_writing_listing_and_reading(plain_lab, ftp):
    lab, rows = plain_lab, grid("rows", "a, b", ("x", "中"))
    lab.rows(rows, text_output(lab, {"name": f"{ftp}/new/out"}, separator=","))
    assert (lab.folder / "home/new/out.txt").read_text("utf-8") == "a,b\nx,中\n"
    listing = step("list", "GetFileNames", file={"name": f"{ftp}/new", "filemask": ".*txt"})
    read = text_input(lab, "", header=True, accept_filenames=True, accept_field="filename", accept_stepname="list")
    assert lab.rows(listing, read) == [("x", "中")]
    lab.rows(rows, excel_writer(lab.folder / "x.xlsx", {"name": f"{ftp}/x"}))
    assert lab.rows(excel_input(f"{ftp}/x.xlsx", "a, b")) == [("x", "中")]
    assert "s3cret" not in lab.failure(csv_input(lab, "") | {"filename": f"{ftp}/none.csv"}) + "".join(lab.log)
