"""What Kettle's JavaScript functions do beyond V8. The rest is in scripting/javascript/runtime/functions/."""

import ipaddress
import os
import socket
import subprocess
from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pykettle.engine import Step
from pykettle.engine.scope import Scope
from pykettle.errors import KettleError
from pykettle.files import moving
from pykettle.files.paths import extension_of, name_of
from pykettle.scripting.java.library import crossing
from pykettle.steps.filesystem.programs import start_program
from pykettle.values import Batch, charsets

if TYPE_CHECKING:
    from pykettle.db import Database

_LEVELS_ABOVE = {"p": 1, "g": 2}


class ScriptServices:
    def __init__(self, step: Step) -> None:
        self._step = step
        self._databases: dict[str, Database] = {}

    def by_name(self) -> dict[str, Callable[..., Any]]:
        return {name: getattr(self, name) for name in vars(ScriptServices) if not name.startswith("_")}

    def set_variable(self, name: str, value: str, reach: str) -> None:
        """Unlike the step Set variables, it counts transformations as levels, and a missing level is no error."""
        scopes: list[Scope] = [self._step.scope]
        while (parent := scopes[-1].parent) and len(scopes) != _LEVELS_ABOVE.get(reach, -1) + 1:
            scopes.append(parent)
        spaces = [self._step.variables, *(scope.variables for scope in scopes)]
        for variables in spaces + [self._step.run.properties] * (reach == "s"):
            variables.set(name, value)

    def query(self, connection: str, sql: str) -> dict[str, Any]:
        from pykettle.db import Database

        if connection not in self._databases:  # Kettle connects anew for each call
            self._databases[connection] = self._step.cleanup.enter_context(Database(self._step, connection))
        return crossing(Batch.concat(list(self._databases[connection].query(sql))))

    def file_facts(self, name: str) -> dict[str, Any] | None:
        if not (path := self._step.path(name)).exists():
            return None
        status = path.stat()
        return {
            "isFile": path.is_file(),
            "isFolder": path.is_dir(),
            "size": status.st_size * path.is_file(),
            "name": path.name,
            "extension": extension_of(path),
            "parent": name_of(path.parent),
            "modified": int(status.st_mtime * 1000),
        }

    def read_text(self, name: str, charset: str) -> str:
        return charsets.decode(self._step.path(name).read_bytes(), charset)

    def append_to_file(self, name: str, text: str) -> None:
        """Kettle writes the low byte of each character, whatever the run's encoding."""
        if not self._step.run.conventions.replace_characters:
            charsets.encode(text, "ISO-8859-1")  # fails where Kettle would write another character
        with self._step.path(name, writing=True).open("ab") as file:
            file.write(text.encode("utf-16-le")[::2])

    def touch(self, name: str) -> None:
        path = self._step.path(name, writing=True)
        path.touch()
        os.utime(path, (self._step.run.now() / 1000,) * 2)

    def create_folder(self, name: str) -> None:
        if not self._step.path(name).exists():
            self._step.path(name, writing=True).mkdir(parents=True, exist_ok=True)

    def delete_file(self, name: str) -> None:
        if self._step.path(name).is_file():
            self._step.path(name, writing=True).unlink()

    def copy_file(self, source: str, target: str, overwrites: bool) -> None:
        if ends := self._ends(source, target, overwrites):
            moving.copy_file(*ends, self._step.stop.check)

    def move_file(self, source: str, target: str, overwrites: bool) -> None:
        if ends := self._ends(source, target, overwrites):
            self._step.path(source, writing=True)
            moving.move_file(*ends, self._step.stop.check)

    def _ends(self, source_name: str, target_name: str, overwrites: bool) -> tuple[Path, Path] | None:
        """Of a copy or a move, unless there is nothing to do."""
        source, target = self._step.path(source_name), self._step.path(target_name)
        if not source.is_file() or source == target or (target.exists() and not overwrites):
            return None
        self._step.path(target_name, writing=True).parent.mkdir(parents=True, exist_ok=True)
        return source, target

    def is_codepage(self, text: str, charset: str) -> bool:
        with suppress(UnicodeError, KettleError):
            text.encode(charsets.codec(), "replace").decode(charsets.codec(charset))
            return True
        return False

    def exec_process(self, command: str) -> str:
        """What the program prints, without its line ends."""
        with ExitStack() as cleanup:
            printed, _ = start_program(self._step, command.split(), cleanup, stderr=subprocess.DEVNULL).communicate()
        return charsets.decode(printed).replace("\r", "").replace("\n", "")

    def resolve(self, name: str, to_host_name: bool) -> str:
        self._step.run.permit("http", name)

        def lookup() -> str:
            """Java asks for a name only if it was given an address."""
            return (
                socket.gethostbyaddr(str(ipaddress.ip_address(name)))[0] if to_host_name else socket.gethostbyname(name)
            )

        with suppress(OSError, ValueError):
            if (found := self._step.interruptibly(lookup)) != name:
                return found
        return "-"

    def send_mail(self, server: str, sender: str, recipients: str, subject: str, text: str) -> None:
        from email.message import EmailMessage

        from pykettle.net.mail import MailServer, Outbox

        message = EmailMessage()
        try:
            message["From"], message["To"], message["Subject"] = sender, recipients, " ".join(subject.splitlines())
        except ValueError as error:
            raise KettleError(f"sendMail: {error}") from None
        message.set_content(text)
        self._step.interruptibly(lambda: self._step.run.service(Outbox).send(message, MailServer(server)))
