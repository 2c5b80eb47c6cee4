"""How near the search comes to the best of recorded spaces, and how long it takes to choose.

SEARCH_SPACES names a folder of such spaces, as CSV files that bench/replay reads.
"""

import csv
import functools
import itertools
import math
import os
import random
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

from comparisons import Comparison, Limit
from sources import Failed, Figures, Program, Unavailable, run_program

REPLAY = "bench/replay"
SEEDS = range(1, 11)
TARGETS = {50: 1.17, 100: 1.06, 200: 1.01}  # by the count of configurations tried

# The values of the generated space's ten keys, which make 100,000 configurations.
KEYS = 5 * [(16, 32, 48, 64, 96)] + 5 * [(0, 1)]
STEPS = 500


def times_in(space: Path) -> list[float]:
    with space.open(encoding="utf-8-sig", newline="") as file:
        return [float(row["time_ms"] or math.inf) for row in csv.DictReader(file)]


@functools.cache
def ratios(build: Path) -> dict[int, float]:
    """The best time found over the true best. A seed fixes the search, so one round is enough."""
    folder = os.environ.get("SEARCH_SPACES")
    if not folder:
        raise Unavailable("SEARCH_SPACES does not name a folder of recorded spaces")
    spaces = sorted(Path(folder).glob("*.csv"))
    if not spaces:
        raise Failed(f"{folder} has no CSV files")

    runs = []
    for space in spaces:
        outputs = [run_program([build / REPLAY, space, str(max(TARGETS)), str(s)]) for s in SEEDS]
        times = times_in(space)
        best = min(times)
        runs += [[times[int(row) - 1] / best for row in output.split()] for output in outputs]
    return {
        budget: statistics.geometric_mean(min(run[:budget]) for run in runs) for budget in TARGETS
    }


def nearness(budget: int) -> Limit:
    return Limit(
        f"the best time found in {budget} configurations",
        Program("replay", lambda build: {"x the best": ratios(build)[budget]}, (REPLAY,)),
        "x the best",
        TARGETS[budget],
    )


def write_space(path: Path) -> None:
    """Each pair of neighbouring keys adds a random cost, and one configuration in twenty fails."""
    draws = random.Random(1)
    costs = [
        {pair: draws.random() for pair in itertools.product(*keys)} for keys in zip(KEYS, KEYS[1:])
    ]
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow([*(f"key{index}" for index in range(len(KEYS))), "time_ms"])
        for row in itertools.product(*KEYS):
            cost = sum(table[pair] for table, pair in zip(costs, zip(row, row[1:])))
            writer.writerow([*row, "" if draws.random() < 0.05 else cost])


def longest_step(build: Path) -> Figures:
    """The replay prints a line at each step."""
    with tempfile.TemporaryDirectory() as folder:
        space = Path(folder) / "space.csv"
        write_space(space)
        command: list[str | Path] = [build / REPLAY, space, str(STEPS + 1), "1"]
        with subprocess.Popen(command, stdout=subprocess.PIPE) as replay:
            arrivals = [time.perf_counter() for _ in replay.stdout or ()]
    if replay.returncode != 0:
        raise Failed(f"{REPLAY} exited with {replay.returncode}")
    return {"ms": 1000 * max(later - earlier for earlier, later in zip(arrivals, arrivals[1:]))}


COMPARISONS: list[Comparison] = [
    *(nearness(budget) for budget in TARGETS),
    Limit(
        f"the longest of {STEPS} steps among 100,000 configurations",
        Program("replay", longest_step, (REPLAY,)),
        "ms",
        50,
    ),
]
