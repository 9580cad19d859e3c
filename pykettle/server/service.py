"""The parts of a running server, as its endpoints get them."""

import asyncio
from dataclasses import dataclass
from typing import Annotated

from fastapi import Depends, Request

from pykettle.server.config import Config
from pykettle.server.guards import Gate
from pykettle.server.history import History
from pykettle.server.supervisor import Supervisor


@dataclass(frozen=True)
class Parts:
    config: Config
    history: History
    gate: Gate
    supervisor: Supervisor

    async def end_of(self, id: int) -> None:
        """Waits for a run without holding a thread, of which there are few."""
        await asyncio.wrap_future(await asyncio.to_thread(self.supervisor.end_of, id))


async def _parts(request: Request) -> Parts:
    return request.app.state.parts


async def _address(request: Request) -> str:
    return request.client.host if request.client else ""


Service = Annotated[Parts, Depends(_parts)]
Address = Annotated[str, Depends(_address)]
