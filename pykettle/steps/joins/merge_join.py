from pykettle.engine import setting, step
from pykettle.errors import KettleError
from pykettle.steps.joins.sorted_join import Joined, SortedJoin

_REQUIRED = {
    "INNER": (True, True),
    "LEFT OUTER": (True, False),
    "RIGHT OUTER": (False, True),
    "FULL OUTER": (False, False),
}


@step("MergeJoin")
class MergeJoin(SortedJoin):
    """Joins two streams that are sorted on their keys. Null keys match each other."""

    join_type: str = setting("join_type", inject="JOIN_TYPE")
    first: str = setting("step1", role="info_step")
    second: str = setting("step2", role="info_step")
    first_keys: list[str] = setting("keys_1/key", inject="KEY_FIELD1")
    second_keys: list[str] = setting("keys_2/key", inject="KEY_FIELD2")

    first_varies_fastest = False

    def joined(self) -> list[Joined]:
        if not (self.first and self.second):
            raise KettleError("it needs the names of both steps to join")
        if not (required := _REQUIRED.get(self.join_type.upper())):
            raise KettleError(f"the join type {self.join_type!r} is none of {', '.join(_REQUIRED)}")
        return [Joined(self.first, self.first_keys, required[0]), Joined(self.second, self.second_keys, required[1])]
