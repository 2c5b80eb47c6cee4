"""cpu-omp's sort with `threads = auto`, against NumPy 2's on one thread and against fixed counts.

NumPy runs with and without AVX-512, which is far slower on Zen 4, and the better counts. It sorts
in place, and is not charged for its copy or for Python's call. Ours writes to a second array.
Both sides take small inputs from several sets in turn, so that no branch predictor learns them.
"""

import functools
import os
from pathlib import Path

from comparisons import Comparison, Ratio
from sources import Case, Figures, Program, case, run_program

PEER = Path(__file__).parent.parent / "peers" / "numpy_sort.py"
VENV = "bench/numpy-venv"
DISABLED_FEATURES = {"widest": "", "no AVX-512": "X86_V4 AVX512_ICL AVX512_SPR"}
CPUS = len(os.sched_getaffinity(0))

DTYPES = ["u32", "f32", "f64"]

# The target for each length, keyed by the length's base-2 logarithm.
TARGETS = {8: 1, 10: 1, 12: 1, 14: 1, 16: 1.3, 17: 1.3, 19: 1.3, 21: 2, 24: 2}
SPECIAL_INPUTS = [
    {"pattern": "sorted"},
    {"pattern": "reversed"},
    *({"distinct": count} for count in ("3", "16", "100", "1000")),
]


def inputs_for(power: int) -> int:
    return max(1, min(2**18 >> power, 256))


def ours(workload: str, dtype: str, power: int, threads: int | str, **keys: str) -> Case:
    size = {"dtype": dtype, "elements": 2**power, "inputs": inputs_for(power), "max_time": "0.1s"}
    return case("cpu-omp", {"threads": threads}, None, workload=workload, **size, **keys)


def run_numpy(disabled: str, arguments: list[str], build: Path) -> Figures:
    # NumPy gets huge pages, as we do.
    variables = [f"NPY_DISABLE_CPU_FEATURES={disabled}", "GLIBC_TUNABLES=glibc.malloc.hugetlb=1"]
    output = run_program(["env", *variables, build / VENV / "bin/python", "-B", PEER, *arguments])
    return {"median_us": float(output.split()[-1])}


def against_numpy(dtype: str, power: int, target: float, **keys: str) -> Ratio:
    arguments = [dtype, str(2**power), str(inputs_for(power))]
    arguments += [keys.get("pattern", "random"), keys.get("distinct", "any")]
    peers = [
        Program(name, functools.partial(run_numpy, disabled, arguments), (f"{VENV}/installed",))
        for name, disabled in DISABLED_FEATURES.items()
    ]
    kind = " ".join(f"{name}={value}" for name, value in keys.items()) or "random"
    work = f"sort, {dtype}, 2^{power}, {kind}"
    return Ratio(work, ours("sort", dtype, power, "auto", **keys), "NumPy", peers, target)


def against_fixed_counts(workload: str, dtype: str, power: int) -> Ratio:
    counts = sorted({CPUS, *(2**step for step in range(CPUS.bit_length()))})
    fixed = [ours(workload, dtype, power, count) for count in counts]
    work = f"{workload}, {dtype}, 2^{power}, threads=auto"
    return Ratio(work, ours(workload, dtype, power, "auto"), "best fixed count", fixed, 0.9)


COMPARISONS: list[Comparison] = [
    *(against_numpy(dtype, power, target) for power, target in TARGETS.items() for dtype in DTYPES),
    *(
        against_numpy(dtype, power, 1, **keys)
        for keys in SPECIAL_INPUTS
        for power in (12, 16, 21)
        for dtype in DTYPES
    ),
    *(against_fixed_counts("sort", "u32", power) for power in (11, 13, 15, 16, 17, 18)),
    *(against_fixed_counts("sort", "f64", power) for power in (10, 12, 14, 15, 16, 17)),
    *(against_fixed_counts("sort_by_key", "u32", power) for power in (10, 12, 14, 15, 16, 17)),
]
