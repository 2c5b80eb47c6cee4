"""The runner's own cost, from starting it to its exit."""

import time
from pathlib import Path

from comparisons import Comparison, Limit
from sources import Failed, Figures, Program, run_program

SMALL_CASES = 300


def time_runner(build: Path, arguments: list[str], **keys: str) -> tuple[float, str]:
    settings = [part for name, value in keys.items() for part in ("--set", f"{name}={value}")]
    start = time.perf_counter()
    output = run_program(
        [build / "runner", "run", "--set", "backend=cpu-omp", *settings, *arguments]
    )
    return time.perf_counter() - start, output


def small_case(build: Path) -> Figures:
    """One timed run each. Sizes differ, so each case pays for its own `copy` as well."""
    seconds, output = time_runner(
        build,
        ["--quiet", "--output", "-"],
        workload="saxpy",
        elements=f"1001..{1000 + SMALL_CASES} +1",
        repeat="1",
        scale_repeat="no",
    )
    if output.count(",ok,") != SMALL_CASES:
        raise Failed(f"not all {SMALL_CASES} small cases ran")
    return {"ms": seconds * 1000 / SMALL_CASES}


def dry_run(build: Path) -> Figures:
    seconds, _ = time_runner(
        build, ["--dry-run"], workload="saxpy", dtype="f32, f64, i32, i64", elements="1..25000 +1"
    )
    return {"s": seconds}


COMPARISONS: list[Comparison] = [
    Limit("the runner's cost of a small case", Program("runner", small_case), "ms", 5),
    Limit("a dry run of 100,000 cases", Program("runner", dry_run), "s", 1),
]
