"""What goes wrong around a run ends in a clear error, a status other than 0, and nothing lost."""

import json
import random
import re
import resource
import shutil
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import openpyxl
import psutil
import pytest
from lxml import etree

from pykettle import LoadError
from pykettle.testing import Failure, Kettle
from tests import servers
from tests.kit import fields, step
from tests.net.web_server import web_server

COMMAND = [sys.executable, "-m", "pykettle", "run"]
EXAMPLES = Path(__file__).parents[1] / "examples"
PYTHONS_OWN = re.compile(r"\b(Type|Attribute|Key|Index|Value|Assertion|Recursion|Name)Error\b|Traceback")


def noise(count):
    return step("rows", "RowGenerator", limit=count), step(
        "id", "RandomValue", fields=fields({"name": "id", "type": "random uuid4"})
    )


@pytest.mark.parametrize(
    "writer",
    [
        step("write", "TextFileOutput", file={"name": "out"}),
        step(
            "write",
            "TypeExitExcelWriterStep",
            file={"name": "book", "extention": "xlsx", "sheetname": "a", "if_file_exists": "new"},
        ),
        step("write", "TableOutput", connection="db", table="ids"),
        step("write", "SortRows", fields=fields({"name": "id"})),
    ],
    ids=lambda writer: writer["type"],
)
def test_a_full_disk(plain_lab, sqlite, writer):
    folder = plain_lab.folder
    sqlite.table("ids", "id TEXT")
    (folder / "book.xlsx").write_bytes(old := (EXAMPLES / "looping_upload/tables.xlsx").read_bytes())
    (folder / "pykettle.toml").write_text("memory_mb = 1")
    file = plain_lab.transformation(*noise(100_000), writer, connection=sqlite.connection())

    def no_room():
        resource.setrlimit(resource.RLIMIT_FSIZE, (200_000, 200_000))

    done = subprocess.run([*COMMAND, file], cwd=folder, capture_output=True, text=True, preexec_fn=no_room)
    assert done.returncode == 1 and re.search(r"step \[write\]: .*(too large|disk)", done.stderr)
    assert not PYTHONS_OWN.search(done.stderr)
    assert (folder / "book.xlsx").read_bytes() == old and sqlite.rows("ids") == []


@pytest.mark.parametrize("fixture", [servers.postgresql, servers.mariadb], ids=["postgresql", "mariadb"])
def test_a_database_killed_in_the_middle_of_a_load(plain_lab, fixture):
    with contextmanager(fixture.__wrapped__)() as server:
        server.table("ids", "id VARCHAR(40)")
        write = step("write", "TableOutput", connection="db", table="ids", commit=1000, use_batch=True)
        execution = plain_lab.load(
            plain_lab.transformation(*noise(10**12), write, connection=server.connection())
        ).start()
        while not server.execute("SELECT * FROM ids LIMIT 1"):
            assert not execution.poll()
            time.sleep(0.02)
        [own] = [
            child
            for child in psutil.Process().children()
            if re.search(rf"(-p |--port=){server.address.port}\b", " ".join(child.cmdline()))
        ]
        for process in (*own.children(), own):
            with suppress(psutil.NoSuchProcess):
                process.kill()
        outcome = execution.wait(60)
    [error] = outcome.errors
    assert not outcome.ok and "step [write]" in error and "[db]" in error and not PYTHONS_OWN.search(error)


def test_the_looping_upload_misses_no_row_however_often_it_is_killed(tmp_path):
    shutil.copytree(EXAMPLES / "looping_upload", folder := tmp_path / "upload")
    with web_server() as api:
        command = [
            *COMMAND,
            folder / "upload.kjb",
            f"--param=API_URL={api.url}",
            "--param=BLOCK_SIZE=2",
            "--level=Error",
        ]
        for requests, delay in ((2, 0.005), (5, 0.02), (9, 0), (12, 0.04)):
            with subprocess.Popen(command) as process:
                while len(api.seen) < requests and process.poll() is None:
                    time.sleep(0.001)
                time.sleep(delay)
                process.kill()
            assert openpyxl.load_workbook(folder / "tables.xlsx").active.max_row == 3
        subprocess.run(command, check=True)
    received = {(request.path, json.loads(request.body)["id"]) for request in api.seen}
    assert received == {("/customers", n) for n in range(1, 4)} | {("/orders", n) for n in range(1, 13)}


def mangled(data, chance):
    if chance.random() < 0.1:
        return data[: chance.randrange(len(data))]
    root = etree.fromstring(data)
    for element in chance.sample(list(root.iter())[1:], 3):
        if chance.random() < 0.5:
            element.getparent().remove(element)
        else:
            element.text = chance.choice(["", "-1", "Y", "北", "${NONE}", "1e999", "'", "9" * 30])
    return etree.tostring(root)


@pytest.mark.parametrize("seed", range(40))
def test_a_mangled_file_runs_or_fails_clearly(tmp_path, seed):
    chance = random.Random(seed)
    file = chance.choice(sorted((EXAMPLES / "looping_upload").glob("*.k??")))
    kettle = Kettle(file.parent, tmp_path, tmp_path / "unused")
    kettle.database("shop")
    kettle.http("*", status=204, times=40)  # and so a loop that no longer ends is stopped
    kettle.file(file.name, mangled(file.read_bytes(), chance))
    try:
        errors = kettle.run("upload.kjb", ok=None, timeout=5).errors
    except (Failure, LoadError) as error:
        errors = [str(error)]
    assert not PYTHONS_OWN.search("\n".join(errors))
