"""The workloads that measure the machine itself, and the time that `runner machine` takes.

likwid-bench repeats its loop within one parallel region, as `passes` does. A plain `reduce` also
pays for a launch and its final sum, and on several cores for a barrier.
"""

import functools
import os
import statistics
import subprocess
import tempfile
from pathlib import Path

import likwid
from comparisons import Comparison, Limit, Ratio
from sources import Figures, Program, case, cost_of, measure_cases, run_program

CORES = len(os.sched_getaffinity(0))
REPEATS = 5


def cache_bytes(name: str) -> int:
    told = subprocess.run(["getconf", name], capture_output=True, text=True, check=False).stdout
    return int(told) if told.strip().isdigit() else 0


# The sizes that fit each cache of one core, as `runner machine` chooses them.
L1 = cache_bytes("LEVEL1_DCACHE_SIZE") or 32 << 10
L2 = cache_bytes("LEVEL2_CACHE_SIZE") or 1 << 20
LEVELS = {"L1": L1 // 2, "L2": 4 * L1, "L3": 4 * L2}


def against_peakflops(backend: str, dtype: str, target: float) -> Ratio:
    name = "peakflops_sp_{}_fma" if dtype == "f32" else "peakflops_{}_fma"
    peers = likwid.variants(name, CORES * (8 << 10), 150_000)
    ours = case(backend, workload="fma", dtype=dtype)
    return Ratio(f"{backend} fma, {dtype}", ours, "likwid-bench", peers, target, "gflop_per_s")


def against_sum(level: str, cores: int, has_passes: bool) -> Ratio:
    size = cores * LEVELS[level]
    peers = likwid.variants("sum_{}", size, cores * (20 << 30) // size, one_core=cores == 1)
    keys = {"dtype": "i64", "passes": "auto"} if has_passes else {"dtype": "f64"}
    options = {"threads": 1} if cores == 1 else None
    ours = case("cpu-omp", options, None, workload="reduce", size=size, **keys)
    work = f"reduce in {level}, {'one core' if cores == 1 else 'all cores'}"
    return Ratio(work + ", passes" * has_passes, ours, "likwid-bench", peers, 0.95, "gb_per_s")


def latency(size: int, build: Path) -> float:
    chase = case("cpu-omp", workload="chase", size=size)
    outcome = measure_cases([chase], build)[chase]
    if isinstance(outcome, Exception):
        raise outcome
    return outcome["latency_ns"]


def off_whole_cycles(build: Path) -> Figures:
    cycles = latency(LEVELS["L1"], build) * float(run_program([build / "bench/peers/clock"]))
    return {"%": 100 * abs(cycles / round(cycles) - 1)}


def spread_of_latency(size: int, build: Path) -> Figures:
    """How far the farthest of several processes is from their median."""
    times = [latency(size, build) for _ in range(REPEATS)]
    return {"%": 100 * max(abs(time / statistics.median(times) - 1) for time in times)}


def time_survey(build: Path) -> Figures:
    with tempfile.TemporaryDirectory() as folder:
        return {"s": cost_of([build / "runner", "machine", "-q", "-o", f"{folder}/m.csv"])[0]}


COMPARISONS: list[Comparison] = [
    *(
        against_peakflops(backend, dtype, target)
        for dtype in ("f32", "f64")
        for backend, target in (("cpu-omp", 0.97), ("opencl", 0.85))
    ),
    *(
        against_sum(level, cores, has_passes)
        for level in LEVELS
        for cores in sorted({1, CORES})
        for has_passes in (True, False)
    ),
    Limit(
        "chase in L1, off a whole number of cycles",
        Program("cycles", off_whole_cycles, ("bench/peers/clock",)),
        "%",
        10,
    ),
    *(
        Limit(
            f"chase in {level}, spread over {REPEATS} sweeps",
            Program(level, functools.partial(spread_of_latency, size)),
            "%",
            10,
        )
        for level, size in (LEVELS | {"L3": 8 * L2, "memory": 256 << 20}).items()
    ),
    Limit("runner machine", Program("runner machine", time_survey), "s", 60),
]
