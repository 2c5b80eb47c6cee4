"""What a kernel file costs beside a backend: in its times, in the runner's, and in memory."""

import os
import tempfile
import time
from pathlib import Path

from comparisons import Comparison, Limit, Ratio
from sources import PINNED, Failed, Figures, Program, case, cost_of, run_program

SAXPY = Path(__file__).resolve().parent.parent / "kernels" / "saxpy.kernel"
CONFIGURATIONS = 1000
FEW = 100


def sweep(build: Path, count: int, cache: str) -> list[str | Path]:
    keys = f"backend=cpu-omp elements=1000 repeat=1 scale_repeat=no VERSION=1..{count}+1"
    settings = [f"--set={key}" for key in keys.split()]
    return ["env", f"XDG_CACHE_HOME={cache}", build / "runner", SAXPY, "-q", "-o", "-", *settings]


def compiled_cases(build: Path) -> Figures:
    """Each configuration has a program of its own, which an earlier run has left in the cache."""
    with tempfile.TemporaryDirectory() as cache:
        run_program(sweep(build, FEW, cache))
        start = time.perf_counter()
        output = run_program(sweep(build, FEW, cache))
        seconds = time.perf_counter() - start
    if output.count(",ok,") != FEW:
        raise Failed(f"not all {FEW} configurations ran")
    return {"ms": 1000 * seconds / FEW}


def growth(build: Path) -> Figures:
    """Peak memory, with every program compiled before, so that no compiler's counts."""
    cache = os.path.join(build, "bench", "kernel-cache")
    run_program(sweep(build, CONFIGURATIONS, cache))
    few, many = (cost_of(sweep(build, count, cache))[1] for count in (FEW, CONFIGURATIONS))
    return {"MiB": many - few}


def same_loop(size: str) -> Ratio:
    """A kernel file's buffers are on huge pages, so the peer is tried with them and without."""
    keys = {"workload": "saxpy", "dtype": "f64", "size": size}
    return Ratio(
        f"a kernel file's saxpy, {size}",
        case("cpu-omp", environment=PINNED, workload=SAXPY, size=size),
        "the same loop as a backend",
        [case("bench/peers/plain.so", {"pages": p}, PINNED, **keys) for p in ("system", "huge")],
        0.97,
    )


COMPARISONS: list[Comparison] = [
    *(same_loop(size) for size in ("768KiB", "768MiB")),
    Limit("the runner's cost of a compiled case", Program("runner", compiled_cases), "ms", 10),
    Limit("memory gained from 100 to 1,000 configurations", Program("runner", growth), "MiB", 1),
]
