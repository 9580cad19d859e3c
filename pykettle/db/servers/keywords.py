"""Lists of the form name=value;name={value}, in which ODBC, DB2 and SQL Server's JDBC drivers take their options."""

import re
from collections.abc import Mapping

_PAIR = re.compile(r"([^=;]+)=\s*(?:\{((?:[^}]|}})*)}\s*(?=;|$)|([^;]*))")


def parse(text: str) -> dict[str, str]:
    return {name.strip(): braced.replace("}}", "}") or plain.strip() for name, braced, plain in _PAIR.findall(text)}


def joined(keywords: Mapping[str, object]) -> str:
    """Braces keep a value from being read as further options. Some drivers misread them, so others go without."""

    def written(value: str) -> str:
        return "{" + value.replace("}", "}}") + "}" if re.search(r"[;{}]|^\s|\s$", value) else value

    return ";".join(f"{name}={written(str(value))}" for name, value in keywords.items() if value)
