"""Runs a sweep, and prints what its worker gained between an early row and a late one:
descriptors, mappings and resident KiB. Usage: growth.py EARLY LATE RUNNER_ARGUMENT...

The pipe keeps the runner from getting far ahead, so the sweep needs a few hundred rows past LATE.
"""

import os
import subprocess
import sys
import time
from pathlib import Path


def children(process):
    return Path(f"/proc/{process}/task/{process}/children").read_text().split()


def look(process):
    folder = Path("/proc") / process
    pages = int((folder / "statm").read_text().split()[1])
    mappings = len((folder / "maps").read_text().splitlines())
    return len(os.listdir(folder / "fd")), mappings, pages * os.sysconf("SC_PAGESIZE") // 1024


def holdings(supervisor):
    """Takes the least of several readings, so that what the current case holds does not count.
    A worker's copy lasts through built-in cases, and then counts too."""
    (worker,) = children(supervisor)
    copies = [] if any(word.endswith(".kernel") for word in arguments) else children(worker)
    looks = []
    for _ in range(20):
        looks.append([sum(values) for values in zip(*map(look, [worker, *copies]))])
        time.sleep(0.02)
    return [min(values) for values in zip(*looks)]


early, late, *arguments = sys.argv[1:]
seen = []
with subprocess.Popen(
    ["runner", "run", "-q", "-o", "-", *arguments], stdout=subprocess.PIPE
) as run:
    for number, _ in enumerate(run.stdout):
        if number in (int(early), int(late)):
            seen.append(holdings(run.pid))
assert run.returncode == 0, f"the runner exited with {run.returncode}"
print(*(after - before for before, after in zip(*seen, strict=True)))
