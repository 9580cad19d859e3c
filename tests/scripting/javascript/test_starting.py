import time
from concurrent.futures import ThreadPoolExecutor

from py_mini_racer import init_mini_racer

from pykettle.scripting.javascript import isolate


def test_isolates_are_made_one_at_a_time(monkeypatch):
    """V8 aborts the process if its first two are made together, as copies of a step would."""
    library = init_mini_racer(flags=isolate._FLAGS, ignore_duplicate_init=True)
    make, events = library.mr_init_context, []

    def slowly(callback):
        events.append("begun")
        time.sleep(0.02)
        made = make(callback)
        events.append("made")
        return made

    monkeypatch.setattr(library, "mr_init_context", slowly)
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda _: isolate.Isolate(bytes, 2**27).close(), range(4)))
    assert events == ["begun", "made"] * 4
