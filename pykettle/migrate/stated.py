"""What a file really states in a group of settings, and which of that is a password."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from pykettle.engine.log import Secrets
from pykettle.engine.variables import unresolved
from pykettle.errors import KettleError
from pykettle.model.definition import Definition
from pykettle.model.passwords import PREFIX, decrypt
from pykettle.model.settings import Setting, Settings
from pykettle.steps.generate.data_grid import DataGrid

_ENCRYPTED = re.compile(f"{PREFIX}[0-9a-f]+")
# Stricter than SECRET_NAME, since these names are those of fields too: a passenger's name is no password.
_PASSWORD = r"passw(?:or)?d|pwd|(?<![a-z])pass(?![a-z])|secret(?!a)|api_?key|senha|密码"
_NAMES_A_PASSWORD = re.compile(_PASSWORD, re.IGNORECASE)
_NAMES_A_TOKEN = re.compile(r"token|authorization|(?<![a-z])auth(?![a-z])", re.IGNORECASE)
_TOKEN = re.compile(r"(?:\w+ )?(?=\S*[0-9=])[\w.*+/=#^~-]{16,}", re.ASCII)
_IN_CODE = re.compile(
    rf"""(?:(?:{_PASSWORD}|token)["']?\s*[=:]|identified\s+by)\s*(["'])(?P<password>[^\s"'?+]{{4,}})\1""", re.IGNORECASE
)


def stated(settings: Settings) -> dict[str, Any]:
    """The settings that differ from their defaults."""
    values = ((name, _plain(getattr(settings, name), each), each.default) for name, each in settings.declared.items())
    return {name: value for name, value, default in values if not _same(value, default)}


def password_settings(settings: Settings) -> dict[str, str]:
    """Those that hold a password, each with a word for its purpose.

    Besides the declared ones: any text that Kettle has encrypted, and the value in a line such as DB_PASSWORD = ...
    """
    values = ((name, getattr(settings, name)) for name in settings.declared)
    texts = {
        name: value for name, value in values if isinstance(value, str) and value.strip() not in ("", PREFIX.strip())
    }
    label = next(iter(texts.values()), "")
    found = {}
    for name, text in texts.items():
        if name in ("value", "default", "text") and text is not label and _is_password(label, text):
            found[name] = label
        elif settings.declared[name].role == "password" or _ENCRYPTED.fullmatch(text):
            found[name] = name
    return {name: purpose for name, purpose in found.items() if not unresolved(texts[name])}


def _is_password(label: str, text: str) -> bool:
    return bool(_NAMES_A_PASSWORD.search(label) or (_NAMES_A_TOKEN.search(label) and _TOKEN.fullmatch(text)))


def passwords_in_code(code: str) -> list[str]:
    """Those that SQL or a script spells out, as in `var password = "..."`."""
    found = (each["password"] for each in _IN_CODE.finditer(code))
    return [*(each for each in found if not unresolved(each)), *_ENCRYPTED.findall(code)]


def passwords_in_grid(settings: Settings) -> dict[str, str]:
    """A Data grid's, each with its column's name."""
    if not isinstance(settings, DataGrid):
        return {}
    cells = (pair for line in settings.lines for pair in zip(settings.fields, line.cells, strict=False))
    return {
        text: column.name
        for column, text in cells
        if text and (_ENCRYPTED.fullmatch(text) or _is_password(column.name, text)) and not unresolved(text)
    }


def passwords_in(settings: Settings) -> Iterator[str]:
    """The passwords in these settings and their groups, as stored and as they really are."""
    stored = [*(getattr(settings, name) for name in password_settings(settings)), *passwords_in_grid(settings)]
    for name, declared in settings.declared.items():
        if declared.role in ("sql", "script") and isinstance(code := getattr(settings, name), str):
            stored += passwords_in_code(code)
    for password in stored:
        yield password
        with suppress(KettleError):
            yield decrypt(password)
    for name, declared in settings.declared.items():
        if declared.is_group and (value := getattr(settings, name)):
            for group in value if declared.is_list else [value]:
                yield from passwords_in(group)


def without_secrets(definition: Definition, secrets: Secrets) -> Definition:
    """For drawing, since people write passwords on notes. The file's passwords join `secrets`."""
    for each in (*definition.connections, *definition.parameters):
        for password in passwords_in(each):
            secrets.add(password)
    return definition.with_(notes=[note.with_(text=secrets.hide(note.text)) for note in definition.notes])


def _plain(value: Any, setting: Setting) -> Any:
    """A number that is kept as text in case it holds a variable, as a number if it does not."""
    if isinstance(value, list):
        return [_plain(item, setting) for item in value]
    if isinstance(value, str) and setting.variables and setting.kind is not str and not re.search(r"\$[{\[]|%%", value):
        return setting.from_text(value)
    return "" if isinstance(value, str) and value.strip() == PREFIX.strip() and setting.role == "password" else value


def _same(a: Any, b: Any) -> bool:
    if isinstance(a, Settings) and type(a) is type(b):
        return all(_same(getattr(a, name), getattr(b, name)) for name in a.declared)
    return bool(a == b)
