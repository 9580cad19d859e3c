"""`pykettle serve`."""

import argparse
import logging
from pathlib import Path

from pykettle.errors import Status, import_extra


def declare(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("root", type=Path, metavar="ROOT", help="the folder of Kettle files; nothing outside it is run")
    parser.add_argument("--port", type=int, default=8080, metavar="N", help="8080 by default; 0 takes a free one")
    parser.add_argument("--host", default="127.0.0.1", metavar="ADDRESS", help="where to listen; loopback by default")
    parser.add_argument("--config", type=Path, metavar="FILE", help="by default ROOT/pykettle-server.toml")
    parser.add_argument("--first-user", metavar="NAME", help="if nobody can sign in, add this user and print the token")


def execute(arguments: argparse.Namespace) -> int:
    import_extra("pykettle.server.app", "server")
    from pykettle.server.app import serve
    from pykettle.server.config import Config
    from pykettle.server.storage import open_database
    from pykettle.server.users import Users

    logging.basicConfig(format="%(asctime)s - pykettle - %(message)s", datefmt="%Y/%m/%d %H:%M:%S")
    logging.getLogger("pykettle").setLevel(logging.INFO)
    config = Config.read(arguments.root, arguments.config)
    with open_database(config) as engine:

        def announce(url: str) -> None:
            users, how = Users(engine), f"pykettle user add NAME --root {arguments.root}"
            how += f" --config {arguments.config}" if arguments.config else ""
            if any(not user.revoked for user in users.all()):
                print(f"To let someone in: {how}")
            elif arguments.first_user:
                print(f"Sign in with this token, which is shown only now: {users.add(arguments.first_user)}")
            else:
                print(f"Nobody can sign in yet. Run: {how}")
            print(f"Serving {config.root} at {url}", flush=True)

        serve(config, engine, arguments.host, arguments.port, announce)
    return Status.SUCCESS
