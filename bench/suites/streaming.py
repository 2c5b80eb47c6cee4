"""The streaming kernels and the 2D stencil, from memory and from the second cache, on all cores.

The plain loops are built with -O3 -march=native. Their memory is what BabelStream's is: aligned to
2 MiB, first touched in parallel, with the page size that the system gives unasked. Their threads
are pinned. likwid-bench pins its own, and has no barrier between iterations; ours has one.
"""

import functools
import os
import re
from pathlib import Path

from comparisons import Comparison, Ratio
from sources import PINNED, Case, Failed, Figures, Program, Unavailable, case, run_program

MEMORY = 768 << 20
CACHE = 768 << 10
SIZE_NAMES = {MEMORY: "768 MiB", CACHE: "768 KiB"}

# likwid-bench's name for each workload, and the CPU flag that each of its vector variants needs.
LIKWID_KERNELS = {"copy": "copy", "fill": "store", "reduce": "sum"}
LIKWID_VECTORS = {"avx512": "avx512f", "avx": "avx", "sse": "sse2"}

# About a quarter of a second, as the runner takes.
LIKWID_ITERATIONS = {MEMORY: 12, CACHE: 50000}


def run_likwid(kernel: str, vectors: str, size: int, _build: Path) -> Figures:
    if LIKWID_VECTORS[vectors] not in Path("/proc/cpuinfo").read_text(encoding="utf-8").split():
        raise Unavailable(f"this CPU does not have {vectors}")

    siblings = "/sys/devices/system/cpu/cpu{}/topology/thread_siblings_list"
    cpus = os.sched_getaffinity(0)
    cores = len({Path(siblings.format(cpu)).read_text(encoding="utf-8") for cpu in cpus})
    group = f"N:{size}B:{cores}:1:{len(cpus) // cores}"
    iterations = str(LIKWID_ITERATIONS[size])
    output = run_program(["likwid-bench", "-t", kernel, "-w", group, "-i", iterations])

    rate = re.search(r"^MByte/s:\s*([\d.]+)", output, re.MULTILINE)
    if rate is None:
        raise Failed(f"likwid-bench printed no rate for {kernel}")
    return {"gb_per_s": float(rate[1]) / 1000}


def likwid_variants(workload: str, size: int) -> list[Program]:
    """Its variants with streaming stores are called _mem. They never lead in a cache."""
    stores = ["", "_mem"] if size == MEMORY and workload != "reduce" else [""]
    return [
        Program(kernel, functools.partial(run_likwid, kernel, vectors, size))
        for store in stores
        for vectors in LIKWID_VECTORS
        for kernel in [f"{LIKWID_KERNELS[workload]}{store}_{vectors}"]
    ]


def ours(workload: str, size: int = MEMORY, dtype: str = "f64", **keys: str) -> Case:
    return case("cpu-omp", None, None, workload=workload, size=size, dtype=dtype, **keys)


def against_plain(backend: str, workload: str, target: float) -> Ratio:
    mine = case(backend, workload=workload, size=MEMORY, dtype="f64")
    plain = case("bench/peers/plain.so", None, PINNED, **dict(mine.settings))
    work = f"{backend} {workload}, {SIZE_NAMES[MEMORY]}"
    return Ratio(work, mine, "plain loops", [plain], target, "gb_per_s")


def against_likwid(workload: str, size: int) -> Ratio:
    work = f"cpu-omp {workload}, {SIZE_NAMES[size]}, likwid"
    peers = likwid_variants(workload, size)
    return Ratio(work, ours(workload, size), "likwid-bench", peers, 0.97, "gb_per_s")


def against_copy(layout: str, mode: str, target: float) -> Ratio:
    stencil = ours("stencil2d", dtype="f32", layout=layout, mode=mode)
    work = f"cpu-omp stencil2d {layout} {mode}, {SIZE_NAMES[MEMORY]}"
    return Ratio(work, stencil, "our copy", [ours("copy")], target, "gb_per_s")


# Rows that share a case are neighbours, so that each ratio is of runs close in time.
COMPARISONS: list[Comparison] = [
    against_copy("dense", "gather", 0.9),
    against_copy("sparse", "gather", 0.6),
    against_copy("dense", "scatter", 0.6),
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
