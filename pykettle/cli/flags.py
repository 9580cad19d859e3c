"""Kitchen's and Pan's command line."""

import re
import sys
from dataclasses import dataclass, field

from pykettle.errors import KettleError

_VALUED = {"rep", "user", "pass", "dir", "file", "level", "logfile", "log", "initialDir", "uuid", "zip"}
_VALUED |= {"maxloglines", "maxlogtimeout", "param"}
_SWITCHES = {"listdir", "listrep", "norep", "version", "listparam", "trustuser"}
# For each kind of file, the flags that take a value and those that need none.
KNOWN = {
    "job": (_VALUED | {"job", "export", "custom"}, _SWITCHES | {"listjobs"}),
    "transformation": (_VALUED | {"trans", "jarfile", "exprep"}, _SWITCHES | {"listtrans", "safemode", "metrics"}),
}


class UsageError(KettleError):
    pass


@dataclass
class Flags:
    values: dict[str, str] = field(default_factory=dict)
    parameters: dict[str, str] = field(default_factory=dict)
    arguments: list[str] = field(default_factory=list)

    def __getitem__(self, name: str) -> str:
        return self.values.get(name, "")

    def is_on(self, name: str) -> bool:
        return self[name].upper() in ("Y", "TRUE")


def parse_flags(words: list[str], kind: str) -> Flags:
    """A flag starts with - or /, and its value follows =, : or a space. Any other word is an argument."""
    valued, switches = KNOWN[kind]
    flags, rest = Flags(), iter(words)
    for word in rest:
        found = re.fullmatch(r"[-/](\w+)(?:[=:](.*))?", word.strip(), re.DOTALL)
        name, value = found.groups() if found else ("", None)
        if name in switches:
            flags.values[name] = "Y" if value is None else value
        elif name not in valued:
            flags.arguments += [word] if word.strip() else []
        elif value is None and (value := next(rest, None)) is None:
            raise UsageError(f"-{name} needs a value")
        elif name == "param":
            _add_parameter(flags, value)
        else:
            flags.values[name] = value
    return flags


def _add_parameter(flags: Flags, text: str) -> None:
    name, equals, value = text.partition("=")
    if not (name := name.strip()) or not equals:
        raise UsageError("-param needs the form -param:NAME=VALUE")
    if name in flags.parameters:
        print(f"Parameter '{name}' is specified multiple times, first occurrence is used.", file=sys.stderr)
    flags.parameters.setdefault(name, value)
