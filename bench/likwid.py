"""likwid-bench as a peer. It pins its own threads, and has no barrier between iterations."""

import functools
import os
import re
from pathlib import Path

from sources import Failed, Figures, Program, Unavailable, run_program

# The CPU flag that each of its vector variants needs.
VECTORS = {"avx512": "avx512f", "avx": "avx", "sse": "sse2"}


def run(kernel: str, flag: str, size: int, iterations: int, one_core: bool, _: Path) -> Figures:
    if flag not in Path("/proc/cpuinfo").read_text(encoding="utf-8").split():
        raise Unavailable(f"this CPU does not have {flag}")

    siblings = "/sys/devices/system/cpu/cpu{}/topology/thread_siblings_list"
    cpus = os.sched_getaffinity(0)
    cores = len({Path(siblings.format(cpu)).read_text(encoding="utf-8") for cpu in cpus})
    group = f"N:{size}B:{1 if one_core else cores}:1:{len(cpus) // cores}"
    output = run_program(["likwid-bench", "-t", kernel, "-w", group, "-i", str(iterations)])

    rates = dict(re.findall(r"^M(Byte|Flops)/s:\s*([\d.]+)", output, re.MULTILINE))
    if len(rates) != 2:
        raise Failed(f"likwid-bench printed no rate for {kernel}")
    return {"gb_per_s": float(rates["Byte"]) / 1000, "gflop_per_s": float(rates["Flops"]) / 1000}


def variants(name: str, size: int, iterations: int, one_core: bool = False) -> list[Program]:
    """`name` has {} where the instruction set goes."""
    return [
        Program(kernel, functools.partial(run, kernel, flag, size, iterations, one_core))
        for vectors, flag in VECTORS.items()
        if vectors != "sse" or not name.endswith("fma")
        for kernel in [name.format(vectors)]
    ]
