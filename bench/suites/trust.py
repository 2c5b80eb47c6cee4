"""Whether the warnings tell slow rows from sound ones."""

import contextlib
import csv
import io
import os
import statistics
import subprocess
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from comparisons import Comparison, Limit
from sources import Failed, Figures, Program, run_program

Row = dict[str, str]

TOO_SLOW = 1.5
KEYS = ["workload=saxpy, stencil2d", "size=16KiB..64MiB *8", "rounds=3"]


def sweep(build: Path, repeat: str) -> list[Row]:
    settings = [f"--set={key}" for key in [*KEYS, f"repeat={repeat}"]]
    output = run_program([build / "runner", "run", "-q", "-o", "-", *settings])
    return [row for row in csv.DictReader(io.StringIO(output)) if row["status"] == "ok"]


@contextlib.contextmanager
def busy_loop() -> Iterator[None]:
    """Keeps a busy loop running on the last CPU that this process may use."""
    with subprocess.Popen(["sh", "-c", "while :; do :; done"]) as loop:
        try:
            os.sched_setaffinity(loop.pid, {max(os.sched_getaffinity(0))})
            yield
        finally:
            loop.kill()


def percent(flags: list[bool]) -> float:
    return 100 * statistics.mean(flags)


def trial(repeat: str) -> Program:
    """Judges each row against the median of the same case on the idle machine."""

    def measure(build: Path) -> Figures:
        idle = sweep(build, repeat)
        with busy_loop():
            busy = sweep(build, repeat)

        usual = defaultdict(list)
        for row in idle:
            usual[row["case"]].append(float(row["median_us"]))
        slow = [
            row
            for row in busy
            if float(row["median_us"]) > TOO_SLOW * statistics.median(usual[row["case"]])
        ]
        if not slow:
            raise Failed("the busy loop slowed no row")
        return {
            "% missed": percent(["disturbed" not in row["warnings"] for row in slow]),
            "% disturbed": percent(["disturbed" in row["warnings"] for row in idle]),
            "% warned": percent([row["warnings"] != "" for row in idle]),
        }

    return Program(f"repeat = {repeat}", measure)


COMPARISONS: list[Comparison] = [
    Limit(f"{work}, {program.name}", program, figure, 5)
    for program in (trial("auto"), trial("10"))
    for work, figure in (
        ("slow rows beside a busy loop", "% missed"),
        ("idle machine: disturbed", "% disturbed"),
        ("idle machine: any warning", "% warned"),
    )
]
