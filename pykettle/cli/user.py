"""`pykettle user`."""

import argparse
import sys
from pathlib import Path

from pykettle.errors import Status, import_extra


def declare(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("action", choices=("add", "revoke", "list"))
    parser.add_argument("name", nargs="?", metavar="NAME")
    parser.add_argument("--operator", action="store_true", help="may run any file, and stop anyone's run")
    parser.add_argument("--root", type=Path, default=Path(), help="the server's folder; by default the working folder")
    parser.add_argument("--config", type=Path, metavar="FILE", help="by default ROOT/pykettle-server.toml")
    parser.set_defaults(usage_error=parser.error)


def execute(arguments: argparse.Namespace) -> int:
    if (arguments.name is None) != (arguments.action == "list"):
        arguments.usage_error("add and revoke take a NAME, and list takes none")
    import_extra("pykettle.server.users", "server")
    from pykettle.server.config import Config
    from pykettle.server.storage import open_database
    from pykettle.server.users import Users

    config = Config.read(arguments.root, arguments.config)
    with open_database(config) as engine:
        users = Users(engine)
        if arguments.action == "add":
            token = users.add(arguments.name, arguments.operator)
            print(f"The token of {arguments.name} for {config.root}, which is shown only now:", file=sys.stderr)
            print(token)
        elif arguments.action == "revoke":
            users.revoke(arguments.name)
        else:
            for user in users.all():
                role, revoked = "operator" if user.operator else "console", user.revoked
                print(f"{user.name}\t{role}\tadded {user.added:%F}" + (f"\trevoked {revoked:%F}" if revoked else ""))
    return Status.SUCCESS
