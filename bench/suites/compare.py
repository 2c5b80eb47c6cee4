"""`runner compare` as a gate on real kernels, and its time and memory on large files."""

import random
import subprocess
import tempfile
from functools import partial
from pathlib import Path

from comparisons import Comparison, Limit, Ratio
from sources import Failed, Figures, Program, cost_of, run_program

TRIALS = 10
MOST_ROUNDS = 1  # each trial has rounds of its own
BACKEND = "backends/cpu-omp.so"
SLOWED = "bench/peers/slowed.so"


def gate_fails(build: Path, backends: list[str], folder: str) -> bool:
    results = Path(folder) / "gate.csv"
    keys = ["workload=saxpy", "size=768KiB, 12MiB", "max_time=0.02s", "rounds=10"]
    keys.append(f"backend={', '.join(backends)}")
    run_program(
        ["env", f"KSWEEP_SLOWED_BACKEND={build / BACKEND}", f"{build}/runner", "run"]
        + ["--quiet", "--force", "--output", str(results)]
        + [f"--set={key}" for key in keys]
    )

    command = [f"{build}/runner", "compare", str(results), "--by=backend", "--baseline=old"]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode not in (0, 1):
        raise Failed(done.stderr)
    return done.returncode == 1


def wrong_verdicts(new: str, build: Path) -> Figures:
    """Counts the wrong verdicts of TRIALS gates, which alternate the side that goes first."""
    backends = [f"{build / BACKEND} as old", f"{build / new} as new"]
    with tempfile.TemporaryDirectory() as folder:
        failures = sum(
            gate_fails(build, backends[:: -1 if trial % 2 else 1], folder)
            for trial in range(TRIALS)
        )
    return {"trials": TRIALS - failures if new == SLOWED else failures}


def write_large_file(path: Path, rows: int, build: Path) -> None:
    """Repeats a real row, each time as a different case, which is what costs `compare` most."""
    keys = ["--set=workload=saxpy", "--set=backend=cpu-omp", "--set=size=4096", "--set=repeat=10"]
    header, row = run_program([build / "runner", "run", "-q", "-o", "-", *keys]).splitlines()
    sizes = list(range(rows))
    random.Random(1).shuffle(sizes)
    with path.open("w", encoding="utf-8") as file:
        file.write(f"{header}\n")
        file.writelines(row.replace("size=4096", f"size={size}") + "\n" for size in sizes)


def cost(rows: int, build: Path) -> Figures:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "large.csv"
        write_large_file(path, rows, build)
        seconds, mib = cost_of([build / "runner", "compare", path, path])
    return {"s": seconds, "MiB": mib, "us_a_row": seconds * 1e6 / rows}


UNCHANGED = Program("unchanged", partial(wrong_verdicts, BACKEND))
SLOWER = Program("slowed", partial(wrong_verdicts, SLOWED), (SLOWED,))
LARGE = Program("100,000 rows", partial(cost, 100_000))
HUGE = Program("1,000,000 rows", partial(cost, 1_000_000))

COMPARISONS: list[Comparison] = [
    Limit(f"false alarms on one build loaded twice, of {TRIALS}", UNCHANGED, "trials", 2),
    Limit(f"misses of a kernel slowed by 25%, of {TRIALS}", SLOWER, "trials", 2),
    Limit("comparing two files of 100,000 rows: time", LARGE, "s", 2),
    Limit("comparing two files of 100,000 rows: memory", LARGE, "MiB", 200),
    Ratio("comparing 1,000,000 rows: time a row", HUGE, "100,000 rows", [LARGE], 0.7, "us_a_row"),
    Limit("comparing 1,000,000 rows: memory", HUGE, "MiB", 2000),
]
