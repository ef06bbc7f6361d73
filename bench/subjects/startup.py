"""What importing Lusine adds to importing NumPy."""

import subprocess
import sys
from collections.abc import Callable

from harness import Call, Row, Target

SCRIPT = """
import time, numpy
start = time.perf_counter()
import lusine
print(time.perf_counter() - start)
"""


def seconds_to_import() -> float:
    return float(subprocess.check_output([sys.executable, "-c", SCRIPT]))


class SelfTimed(Call):
    def repeater(self, clock: Callable[[], float]) -> Callable[[int], float]:
        return lambda times: sum(self.function() for _ in range(times))


ROWS = [
    Row(
        "import after NumPy",
        inputs=lambda case: (),
        ours=lambda: SelfTimed(seconds_to_import),
        sizes=[1],
        threaded_sizes=[],
        target=Target(seconds=0.02),
    )
]
