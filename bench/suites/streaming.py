"""The streaming kernels and the 2D stencil, from memory and from the second cache, on all cores.

The plain loops are built with -O3 -march=native. Their memory is what BabelStream's is: aligned to
2 MiB, first touched in parallel, with the page size that the system gives unasked. Their threads
are pinned. likwid-bench pins its own, and has no barrier between iterations; ours has one.
"""

import likwid
from comparisons import Comparison, Ratio
from sources import PINNED, Case, Program, case

MEMORY = 768 << 20
CACHE = 768 << 10
SIZE_NAMES = {MEMORY: "768 MiB", CACHE: "768 KiB"}

# likwid-bench's name for each workload.
LIKWID_KERNELS = {"copy": "copy", "fill": "store", "reduce": "sum"}

# These make likwid-bench run for about a quarter of a second, as the runner does.
LIKWID_ITERATIONS = {MEMORY: 12, CACHE: 50000}


def likwid_variants(workload: str, size: int) -> list[Program]:
    """likwid-bench's variants with streaming stores end in _mem. They never lead in a cache."""
    stores = ["", "_mem"] if size == MEMORY and workload != "reduce" else [""]
    return [
        program
        for store in stores
        for program in likwid.variants(
            f"{LIKWID_KERNELS[workload]}{store}_{{}}", size, LIKWID_ITERATIONS[size]
        )
    ]


def ours(workload: str, size: int) -> Case:
    return case("cpu-omp", workload=workload, size=size, dtype="f64")


def against_plain(backend: str, workload: str, target: float) -> Ratio:
    mine = case(backend, workload=workload, size=MEMORY, dtype="f64")
    plain = case("bench/peers/plain.so", None, PINNED, **dict(mine.settings))
    work = f"{backend} {workload}, {SIZE_NAMES[MEMORY]}"
    return Ratio(work, mine, "plain loops", [plain], target, "gb_per_s")


def against_likwid(workload: str, size: int) -> Ratio:
    work = f"cpu-omp {workload}, {SIZE_NAMES[size]}, likwid"
    peers = likwid_variants(workload, size)
    return Ratio(work, ours(workload, size), "likwid-bench", peers, 0.97, "gb_per_s")


# Rows that share a case are neighbours, so that each ratio is of runs close in time.
COMPARISONS: list[Comparison] = [
    against_plain("cpu-omp", "copy", 1.25),
    against_plain("opencl", "copy", 0.8),
    against_likwid("copy", MEMORY),
    against_plain("cpu-omp", "fill", 1.25),
    against_likwid("fill", MEMORY),
    against_plain("cpu-omp", "saxpy", 1.25),
    against_plain("opencl", "saxpy", 0.8),
    against_likwid("reduce", MEMORY),
    against_plain("opencl", "reduce", 0.8),
    against_plain("opencl", "stencil2d", 0.8),
    *(against_likwid(workload, CACHE) for workload in LIKWID_KERNELS),
]
