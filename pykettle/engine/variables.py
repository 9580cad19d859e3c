"""Kettle's variables and their three spellings: %%NAME%%, ${NAME} and $[hex]."""

import re

from pykettle.errors import KettleError

_WINDOWS = re.compile(r"%%(.*?)%%", re.DOTALL)
_UNIX = re.compile(r"\$\{(.*?)\}", re.DOTALL)
_HEX = re.compile(r"\$\[([^\]]+)\]")
_DEEPEST = 50


class Variables(dict[str, str]):
    """One job's, transformation's or step's variables. A child starts from a copy, so nothing flows up by itself."""

    def set(self, name: str, value: str | None) -> None:
        if value is None:
            self.pop(name, None)
        else:
            self[name] = value

    def substitute(self, text: str, hexadecimal: bool = True) -> str:
        """A variable that is not set stays as it is written."""
        if "%%" in text:
            text = self._expand(text, _WINDOWS, 0)
        if "$" in text:
            text = self._expand(text, _UNIX, 0)
            if hexadecimal:
                text = _HEX.sub(lambda found: "".join(map(_character, found[1].split(","))), text)
        return text

    def _expand(self, text: str, spelling: re.Pattern[str], depth: int) -> str:
        def value_of(found: re.Match[str]) -> str:
            value = self.get(found[1])
            if value is None or value == text:
                return found[0] if value is None else value
            if depth > _DEEPEST:
                raise KettleError(f"the variable {found[1]} is defined through itself")
            return self._expand(value, spelling, depth + 1)

        return spelling.sub(value_of, text)


def unresolved(text: str) -> list[str]:
    """The names of the variables that are still in a text."""
    return _UNIX.findall(text) + _WINDOWS.findall(text)


def _character(digits: str) -> str:
    return bytes([int(digits, 16) % 256 if re.fullmatch("[0-9a-fA-F]+", digits) else 0]).decode(errors="replace")
