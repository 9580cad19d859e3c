import subprocess
import sys

TOGETHER = """
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

from pykettle.scripting.javascript.isolate import Isolate

def start(_):
    barrier.wait()
    isolate = Isolate(bytes, 2**27)
    isolate.run("1 + 1")
    isolate.close()
    return 1

barrier = Barrier(8)
print(sum(ThreadPoolExecutor(8).map(start, range(8))))
"""


def test_copies_of_a_step_may_start_the_first_isolates_of_a_process_together():
    for _ in range(3):
        done = subprocess.run([sys.executable, "-c", TOGETHER], capture_output=True, text=True, check=False)
        assert (done.returncode, done.stdout) == (0, "8\n"), done.stderr
