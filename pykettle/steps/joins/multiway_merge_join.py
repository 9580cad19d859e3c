import itertools

from pykettle.engine import setting, step
from pykettle.errors import KettleError
from pykettle.model.xml import Element
from pykettle.steps.joins.sorted_join import Joined, SortedJoin


def _numbered_steps(element: Element) -> list[str]:
    names = (element.findtext(f"step{number}") for number in itertools.count())
    return [name or "" for name in itertools.takewhile(lambda name: name is not None, names)]


@step("MultiwayMergeJoin")
class MultiwayMergeJoin(SortedJoin):
    """Joins any number of streams that are sorted on their keys. A stream behind a disabled hop is left out."""

    join_type: str = setting("join_type", inject="JOIN_TYPE")
    steps: list[str] = setting(
        *(f"step{number}" for number in range(32)), read=_numbered_steps, role="info_step", inject="INPUT_STEPS"
    )
    keys: list[str] = setting("keys/key", inject="KEY_FIELDS")  # for each step, names with commas between them

    ignores = ("number_input",)
    first_varies_fastest = True

    def joined(self) -> list[Joined]:
        if self.join_type.upper() not in ("INNER", "FULL OUTER"):
            raise KettleError(f"the join type {self.join_type!r} is neither INNER nor FULL OUTER")
        if len(self.keys) < len(self.steps):
            raise KettleError(f"it names no key for step [{self.steps[len(self.keys)]}]")
        hops = [hop for hop in self.transformation.definition.hops if hop.target.lower() == self.name.lower()]
        disabled = {hop.source.lower() for hop in hops if not hop.enabled}
        return [
            Joined(name, [key.strip() for key in keys.split(",") if key], self.join_type.upper() == "INNER")
            for name, keys in zip(self.steps, self.keys, strict=False)
            if name.lower() not in disabled
        ]
