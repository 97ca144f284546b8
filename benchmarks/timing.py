"""CPU time and peak memory of calls and processes. On a shared machine, wall time varies more."""

import subprocess
import sys
import time
from typing import NamedTuple

# A child process inherits its parent's peak RSS, so a small process has to launch it.
_LAUNCHER = """
import resource, subprocess, sys
process = subprocess.run([sys.executable, *sys.argv[1:]], stdout=subprocess.PIPE, text=True)
usage = resource.getrusage(resource.RUSAGE_CHILDREN)
megabytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
print(process.returncode, usage.ru_utime + usage.ru_stime, megabytes, process.stdout, end="")
"""


class ProcessUsage(NamedTuple):
    cpu_seconds: float
    peak_megabytes: float
    stdout: str


def time_call(function, *arguments, **keywords):
    start_time = time.process_time()
    function(*arguments, **keywords)
    return time.process_time() - start_time


def measure_process(*arguments, expected_status=0, directory=None):
    """Runs a new Python process with `arguments`, in `directory`."""
    command = [sys.executable, "-c", _LAUNCHER, *arguments]
    launcher = subprocess.run(command, cwd=directory, capture_output=True, text=True, check=True)
    status, cpu_seconds, peak_megabytes, stdout = launcher.stdout.split(" ", 3)
    if int(status) != expected_status:
        raise RuntimeError(f"{arguments} exited with status {status}:\n{launcher.stderr}")
    return ProcessUsage(float(cpu_seconds), float(peak_megabytes), stdout)
