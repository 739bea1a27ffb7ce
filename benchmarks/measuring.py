"""Runs the command line in a process of its own, and says what that cost. Needs a Unix."""

import os
import subprocess
import sys
import tempfile
import time
from typing import NamedTuple


class Cost(NamedTuple):
    seconds: float
    megabytes: float  # the peak of the largest process
    first_line: str


def cost_of(*arguments):
    with tempfile.TemporaryFile() as output:
        began = time.perf_counter()
        command = [sys.executable, "-m", "tieout", *map(str, arguments)]
        with subprocess.Popen(command, stdout=output, stderr=subprocess.DEVNULL) as process:
            usage = os.wait4(process.pid, 0)[2]
            seconds = time.perf_counter() - began
        output.seek(0)
        return Cost(seconds, usage.ru_maxrss / 1024, output.readline().decode())
