"""System properties, the log and waiting."""

import os
import platform

from pykettle.engine.component import Component
from pykettle.engine.log import Level
from pykettle.engine.waiting import Timer


def get_property(component: Component, name: str) -> str | None:
    return component.run.properties.get(name)


def set_property(component: Component, name: str, value: str | None) -> str | None:
    before = get_property(component, name)
    component.run.properties.set(name, value)
    return before


def environment(component: Component, name: str) -> str | None:
    return os.environ.get(name)


def host_name(component: Component) -> str:
    return platform.node()


def sleep(component: Component, millis: int) -> None:
    component.run.service(Timer).wait(component, millis / 1000)


def log(component: Component, level: str, message: str) -> None:
    component.log.write(Level(level), message)
