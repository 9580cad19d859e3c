"""A real `pykettle serve` on a free loopback port, and the files that it serves."""

import os
import subprocess
import sys
import time

import psutil
import requests

from pykettle.server.config import Config
from pykettle.server.storage import open_database
from pykettle.server.users import Users
from tests.job_kit import call, falsehood, say
from tests.kit import Lab, entry, grid, step

PRIVATE = ["pr0d-pass!", "db1.internal", "etl_reader", "15432", "hunter2-test"]
CONFIG = """
title = "数据同步"
hosts = ["etl.example"]
recorded_values = ["DAY"]

[jobs.sync]
title = "同步 <b>全部</b>"
file = "同步.kjb"
choices.DATABASE = ["shop", "仓库"]
[jobs.sync.choices."来源"]
PROD = { HOST = "db1.internal", PORT = 15432, LOGIN = "etl_reader", WORD = "${env:PROD_WORD}", PAGE = 5000 }
TEST = { HOST = "test", PORT = 1, LOGIN = "test", PASSWORD = "hunter2-test" }
[jobs.sync.choices."目标"]
LOCAL = {}
TEST = {}

[jobs.slow]
title = "慢任务"
file = "slow.kjb"
choices.N = [1, 2, 3, 4, 5, 6, 7]

[jobs.shared]
file = "slow.kjb"
choices = { FROM = ["a", "b"], TO = ["c", "d"] }
exclusive = ["TO"]
"""


def stock(root, settings="max_runs = 2"):
    lab = Lab(root)
    lab.transformation(
        grid("读取", "id Integer", 1, 2, 3), step("写入", "Dummy"), name="etl/rows", info={"name": "Own name"}
    )
    lab.transformation(grid("grid", "a", "x"), step("abort", "Abort", message="no good", row_threshold=0), name="bad")
    lab.transformation(step("odd", "NoSuchStep"), name="unsupported")
    note = {"notepad": {"note": f"Use {PRIVATE[0]} or {PRIVATE[-1]}"}}
    login = "${LOGIN} ${WORD} at ${HOST}:${PORT} for ${DATABASE} by ${PAGE} <img src=x>"
    lab.job(say("登录", login), call("etl/rows.ktr", "复制"), name="同步", notepads=note)
    lab.job(say("greet", "day ${DAY} var ${OTHER} key -p${DB_PASSWORD}"), name="etl/hello", parameters={"DAY": "none"})
    lab.job(say("begin", "waiting"), entry("等待", "DELAY", maximumTimeout=10, scaletime=1), name="slow")
    lab.job(call("bad.ktr"), name="failing")
    lab.job(falsehood("no"), name="false")
    lab.job(entry("sh", "SHELL", insertScript=True, script="echo waiting\nsleep 600"), name="shell")
    lab.job(call("../outside.kjb"), name="escape")
    endless = step(
        "make", "RowGenerator", limit=1, never_ending=True, interval_in_ms=10, row_time_field="a", last_time_field="b"
    )
    lab.transformation(endless, step("take", "Dummy"), name="endless")
    lab.job(say("outside"), name="../outside")
    (root / "broken.kjb").write_text("<job>")
    (root / "pykettle-server.toml").write_text(settings + CONFIG, "utf-8")
    return root


def until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "it never came about"
        time.sleep(0.05)
    return found


def is_gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


class Served:
    """`olga` is an operator; `ada` and `李雷` use the console."""

    def __init__(self, root, *arguments, tokens=None):
        self.root, self.tokens = root, tokens
        self.output = root.parent / "output.txt"
        if tokens is None:
            self.tokens = {name: self.as_admin(Users.add, name, name == "olga") for name in ("olga", "ada", "李雷")}
        environment = os.environ | {"PROD_WORD": PRIVATE[0], "KETTLE_HOME": str(root.parent), "PYTHONUTF8": "1"}
        with self.output.open("w") as output:
            command = [sys.executable, "-m", "pykettle", "serve", root, "--port", "0", *arguments]
            self.process = subprocess.Popen(command, stdout=output, stderr=output, env=environment)

    def __enter__(self):
        until(lambda: "Serving" in self.printed or self.process.poll() is not None)
        assert self.process.poll() is None, self.printed
        self.url = next(line for line in self.printed.splitlines() if "Serving" in line).split()[-1].rstrip("/")
        return self

    def __exit__(self, *_):
        self.process.terminate()
        self.process.wait(60)
        assert "Traceback" not in self.printed, self.printed

    @property
    def printed(self):
        return self.output.read_text("utf-8")

    def as_admin(self, method, *arguments):
        with open_database(Config(root=self.root, secrets=[])) as engine:
            return method(Users(engine), *arguments)

    def call(self, path, body=None, user="olga", headers=None, **query):
        headers = {"Authorization": f"Bearer {self.tokens.get(user, user)}"} | (headers or {})
        method = "GET" if body is None else "POST"
        return requests.request(method, f"{self.url}/api/{path}", json=body, headers=headers, params=query, timeout=400)

    def start(self, user="olga", **body):
        response = self.call("runs", body, user)
        assert response.status_code == 201, response.text
        return response.json()["id"]

    def run(self, id, **query):
        return self.call(f"runs/{id}", **query).json()

    def ended(self, id):
        return self.run(id, wait=300)

    def log(self, id):
        return "\n".join(line["text"] for line in self.call(f"runs/{id}/log").json()["lines"])

    def waiting(self, id):
        until(lambda: "waiting" in self.log(id))
        return id

    def stop(self, id):
        self.call(f"runs/{id}/stop", {})
        return self.ended(id)

    def descendants(self):
        return psutil.Process(self.process.pid).children(recursive=True)
