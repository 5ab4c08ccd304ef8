import subprocess
import sys

# Samples frames as Dask's profiler does, while threads come and go and finalisers let them run.
STRESS = """
import gc, sys, threading, time
from paraph.runtime.deadlock import prevent_deadlock
prevent_deadlock()

class Garbage:
    def __init__(self):
        self.cycle = self
    def __del__(self):
        time.sleep(0.0001)

def churn():
    while True:
        (thread := threading.Thread(target=int)).start()
        thread.join()

def sample():
    return sys._current_frames()

threading.Thread(target=churn, daemon=True).start()
for round in range(1500):
    gc.set_threshold(1 + round % 7)
    Garbage()
    sample()
"""


def test_sampling_frames_beside_busy_threads_does_not_freeze():
    assert subprocess.run([sys.executable, "-c", STRESS], timeout=60, check=False).returncode == 0
