"""What a JVM keeps for the whole process, and pykettle for one run: locale, zone, encoding and Kettle's switches."""

import time
from collections.abc import Callable, Mapping
from contextvars import ContextVar
from dataclasses import dataclass, field


@dataclass(frozen=True, eq=False)
class Conventions:
    locale: str = "en_US"
    zone: str = "UTC"
    encoding: str = "UTF-8"
    replace_characters: bool = False  # for those that do not decode or encode, as Kettle does
    properties: Mapping[str, str] = field(default_factory=dict)
    clock: Callable[[], float] = time.time  # decides the century of a two-digit year

    def switch(self, name: str) -> bool:
        """A yes-or-no setting of kettle.properties."""
        return self.properties.get(name, "").upper() in ("Y", "YES", "TRUE", "1")

    @property
    def empty_differs_from_null(self) -> bool:
        return self.switch("KETTLE_EMPTY_STRING_DIFFERS_FROM_NULL")


# Each of a run's threads inherits its run's, so no conversion needs them passed in.
active: ContextVar[Conventions] = ContextVar("conventions", default=Conventions())  # noqa: B039 (it is immutable)
conventions = active.get
