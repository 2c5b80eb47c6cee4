"""What cpu-omp's kernels ask of 64 threads, on any number of cores. bench/peers/counted/ says how.

These are shares of work, and not the times of a machine with 64 cores: barriers, contention for a
cache line and the memory's bandwidth are left out. The threads share one core's caches, so reading
data again costs them more than it would. Each case's figures go to stderr.

    serial     The part that Amdahl's law needs to explain the span, which is the sum over all
               phases of the busiest thread. So it includes work outside regions, work that one
               thread does alone or that all repeat, and imbalance.
    imbalance  The span, over an even share of the 64 threads' work.
    scratch    The resident scratch memory that 64 threads add to that of one, against the buffers.
    remote     Of the pages that kernels use, those that the other half of the team touched first.
"""

import csv
import functools
import io
import os
import re
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

from comparisons import Comparison, Limit
from sources import Failed, Figures, Program, Unavailable, run_program

MOST_ROUNDS = 1
THREADS = 64
PEER = "bench/peers/counted.so"
CONFIGS = Path(__file__).parents[2] / "configs"
BRIEFLY = ("repeat=8", "scale_repeat=no", "warmup=0")

# A launch with less than a microsecond for each thread is nearly all barrier, so `threads = auto`
# gives it fewer. Such a case of a bundled experiment is printed, and not held to the limits.
LEAST_SECONDS_A_LAUNCH = THREADS * 1e-6

# One chain of loads, an empty kernel, and a memcpy by the host.
SERIAL_BY_DEFINITION = ("chase", "launch", "transfer")

# Every thread searches all of x, so no placement can make its pages local.
READ_ANYWHERE = ("lower_bounds", "upper_bounds")

LEFT_OUT = re.compile(
    r"""method=atomic | elements=1\b  # serial by definition too: one address, and one element
    | container=field                # cpu-omp declines it
    | stencil3d.*tile=\d             # a search also tries cuts into fewer tiles than threads
    | percent=(15|20|25)             # the two ends of this range stand for it
    """,
    re.VERBOSE,
)

WORKLOADS = """
    fill copy scale saxpy reduce stencil2d scan_inclusive scan_exclusive copy_if unique
    reduce_by_key lower_bounds upper_bounds sort sort_by_key stencil3d pipeline fill2d
    sparse_stencil_reduce sparse_saxpy deep_hierarchy multires chain increments repeated_fill
    autodiff fma
"""

Settings = tuple[str, ...]  # each KEY=VALUE


def kernels_of(settings: Settings, build: Path, redoers: int) -> list[Figures]:
    """Runs one case, and returns what the peer says of each of its kernels."""
    keys = [f"backend={build / PEER} as counted", *BRIEFLY, *settings]
    done = subprocess.run(
        [build / "runner", "run", "-q", "-o", "-", "--in-process", *(f"--set={k}" for k in keys)],
        env=os.environ
        | {
            "KSWEEP_COUNTED_BACKEND": str(build / "backends/cpu-omp.so"),
            "KSWEEP_COUNTED_REDO": str(redoers),
        },
        capture_output=True,
        text=True,
        check=False,
    )
    row = next(csv.DictReader(io.StringIO(done.stdout)), {"status": "", "message": done.stderr})
    if row["status"] != "ok":
        error = Unavailable if row["status"] == "skipped" else Failed
        raise error(f"{' '.join(settings)}: {row['message']}")
    return [
        {name: float(value) for name, value in (word.split("=") for word in line.split()[2:])}
        for line in done.stderr.splitlines()
        if line.startswith("counted ")
    ]


def count(settings: Settings, build: Path, redoers: int = 0) -> Figures:
    kernels = kernels_of(settings, build, redoers)

    def summed(name: str, weighted: bool = False) -> float:
        return sum(kernel[name] * (kernel["launches"] if weighted else 1) for kernel in kernels)

    alone, total, span = (summed(name, weighted=True) for name in ("alone", "total", "span"))
    figures = {
        "% serial": 100 * (THREADS * span / alone - 1) / (THREADS - 1),
        "x imbalance": THREADS * span / total,
        "x work": total / alone,
        "% scratch": 100 * (summed("scratch") - summed("scratch_alone")) / kernels[0]["data"],
        "us a launch": 1e6 * alone / summed("launches"),
    }
    if summed("uses") > 0:
        figures = {"% remote": 100 * summed("remote") / summed("uses")}
    shown = "  ".join(f"{value:6.1f}{name}" for name, value in figures.items())
    print(f"{shown}  {' '.join(settings)}", file=sys.stderr)
    return figures


@functools.cache
def bundled_cases(build: Path) -> list[Settings]:
    listed = run_program([build / "runner", "list", "workloads"]).splitlines()
    names = {line.split(":")[0] for line in listed if line[:1].isalpha()}
    if missing := names - {*WORKLOADS.split(), *SERIAL_BY_DEFINITION}:
        raise Failed(f"this suite lacks {', '.join(sorted(missing))}")

    cases = [
        tuple(word for word in line.split("] ")[1].split() if word != "backend=cpu-omp")
        for config in sorted(CONFIGS.glob("*.ini"))
        for line in run_program(
            [build / "runner", "run", config, "--dry-run", "--set=backend=cpu-omp"]
        ).splitlines()
        if line.startswith("[")
    ]
    return [each for each in dict.fromkeys(cases) if not LEFT_OUT.search(" ".join(each))]


def at_its_default(workload: str, build: Path) -> Figures:
    settings = (f"workload={workload}",)
    return count(settings, build) | count((*settings, "cpu-omp.pages=small"), build)


def at_its_worst(workload: str, build: Path) -> Figures:
    cases = [count(each, build) for each in bundled_cases(build) if f"workload={workload}" in each]
    large = [each for each in cases if each["us a launch"] >= 1e6 * LEAST_SECONDS_A_LAUNCH]
    if not large:
        raise Unavailable("no bundled case is large enough")
    return {name: max(each[name] for each in large) for name in large[0]}


def misreading(settings: Settings, redoers: int, truth: float, build: Path) -> Figures:
    return {"% of the truth": 100 * abs(count(settings, build, redoers)["% serial"] / truth - 1)}


def program(measure: Callable[..., Figures], *arguments: object) -> Program:
    return Program("counted", functools.partial(measure, *arguments), (PEER,))


def rows(work: str, source: Program, limits: Figures) -> list[Comparison]:
    return [Limit(f"{work}: {name.split()[1]}", source, name, limits[name]) for name in limits]


# An imbalance of 2.26 is what a serial part of 2% would cause.
LIMITS = {"% serial": 2, "x imbalance": 2.26, "% scratch": 25}

COMPARISONS: list[Comparison] = [
    *(
        Limit(f"the error on {what}", program(misreading, *control), "% of the truth", 25)
        for what, *control in [
            ("chase, which is all serial", ("workload=chase", "size=1MiB"), 0, 100),
            ("fma with 5% more for one thread", ("workload=fma", "times=64"), 1, 5),
            ("fma with 5% more for every thread", ("workload=fma", "times=64"), THREADS, 5),
        ]
    ),
    *(
        row
        for name in WORKLOADS.split()
        for limits in [LIMITS if name in READ_ANYWHERE else LIMITS | {"% remote": 10}]
        for row in rows(f"default {name}", program(at_its_default, name), limits)
    ),
    *(
        row
        for name in WORKLOADS.split()
        for row in rows(f"bundled {name}", program(at_its_worst, name), LIMITS)
    ),
]
