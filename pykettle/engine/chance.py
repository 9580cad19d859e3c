"""Random values that a seed makes repeatable."""

from random import Random

from pykettle.engine.component import Component
from pykettle.engine.run import Run


def random_for(user: Component) -> Random:
    """A seeded run has a sequence for each step or entry. With one for all, who got which value would be a race."""
    if (seed := user.run.options.seed) is None:
        return user.run.random
    sources, key = user.run.service(_sources), f"{seed} {user.where} {getattr(user, 'copy_number', 0)}"
    return sources.get(key) or sources.setdefault(key, Random(key))


def _sources(run: Run) -> dict[str, Random]:
    return {}
