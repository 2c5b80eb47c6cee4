"""`runner tune` on the example's matrix product: its time, its steadiness, and what it finds.

Kernel Tuner searches the same source, space and shape on PoCL, and verifies each configuration too.
The winners of whole spaces are held against the fastest way to call OpenBLAS with as many threads.
"""

import csv
import functools
import json
import os
import re
import statistics
import tempfile
import time
from collections.abc import Mapping, Sequence
from math import prod
from pathlib import Path

from comparisons import Comparison, Limit, Ratio, series
from sources import (
    Case,
    Failed,
    Figures,
    Program,
    Unavailable,
    case,
    measure_round,
    run_program,
)

BENCH = Path(__file__).resolve().parent.parent
EXAMPLES = BENCH.parent / "examples" / "kernels"
MATMUL = EXAMPLES / "matmul.kernel"
PEER = BENCH / "peers" / "kernel_tuner_peer.py"
VENV = "bench/kernel-tuner-venv"
THREADS = len(os.sched_getaffinity(0))

SHAPE = "1024x1024x1024"
BUDGET = 100
SEARCHES = 5
WINNERS_ROUNDS = 30

# The part of the OpenCL space that suits CPUs. All of these meet the kernel file's conditions.
SPACE = {
    "SOLO": [1],
    "BM": [128, 256],
    "BN": [128, 256],
    "BK": [32, 64, 128, 256],
    "TM": [4, 6],
    "TN": [16, 32, 64],
}
CONFIGURATIONS = prod(map(len, SPACE.values()))
SPACE_KEYS = [f"{name}={','.join(map(str, values))}" for name, values in SPACE.items()]

# OpenBLAS takes a CPU that it does not know for an old one, so its kernels are also tried by name.
# Each needs this flag of /proc/cpuinfo.
CORE_TYPES = {"Haswell": "avx2", "SkylakeX": "avx512vl", "Cooperlake": "avx512_bf16"}


def caches_in(folder: Path) -> dict[str, str]:
    """The runner and pyopencl both keep their programs under XDG_CACHE_HOME."""
    return {"XDG_CACHE_HOME": str(folder), "POCL_CACHE_DIR": str(folder / "pocl")}


def warm_caches(build: Path) -> dict[str, str]:
    return caches_in(build / "bench" / "kernel-cache")


def run_with(environment: Mapping[str, str], command: Sequence[str | Path]) -> str:
    return run_program(["env", *(f"{name}={text}" for name, text in environment.items()), *command])


@functools.cache
def backend_for(language: str, build: Path) -> str:
    """PoCL's device is not the first where there is a GPU."""
    if language == "C++":
        return "cpu-omp"
    listing = run_program([build / "runner", "list", "backends"])
    device = re.search(r"device (\d+): .*\n +Portable Computing Language", listing)
    if device is None:
        raise Unavailable("the opencl backend has no device of PoCL")
    return f"opencl:{device[1]}"


def tune(
    build: Path, backend: str, options: Sequence[str], caches: Mapping[str, str], results: Path
) -> None:
    keys = [f"--set=backend={backend}", f"--set=shape={SHAPE}", "--set=dtype=f32"]
    run_with(caches, [build / "runner", "tune", MATMUL, *keys, *options, "-o", results])


def winner_of(build: Path, backend: str, options: Sequence[str]) -> Case:
    with tempfile.TemporaryDirectory() as folder:
        results = Path(folder) / "search.csv"
        tune(build, backend, options, warm_caches(build), results)
        (verdict,) = json.loads(run_program([build / "runner", "best", results, "--format=json"]))
    return case(backend, None, warm_caches(build), workload=MATMUL, shape=SHAPE, **verdict["best"])


def whole_search(seconds: float, verified: int) -> Figures:
    if verified != CONFIGURATIONS:
        raise Failed(f"{verified} configurations were verified, and not {CONFIGURATIONS}")
    return {"s": seconds}


def our_search(build: Path) -> Figures:
    backend = backend_for("OpenCL", build)
    with tempfile.TemporaryDirectory() as folder:
        results = Path(folder) / "search.csv"
        options = [f"--set={key}" for key in SPACE_KEYS]
        start = time.perf_counter()
        tune(build, backend, options, caches_in(Path(folder)), results)
        seconds = time.perf_counter() - start
        with results.open(encoding="utf-8", newline="") as file:
            verified = {row["case"] for row in csv.DictReader(file) if row["verified"]}
    return whole_search(seconds, len(verified))


def their_search(build: Path) -> Figures:
    """PoCL's threads are bound wherever the runner would bind them, since that is faster."""
    backend_for("OpenCL", build)
    binding = {"POCL_AFFINITY": "1"} if os.cpu_count() == THREADS else {}
    command = [build / VENV / "bin/python", "-B", PEER, EXAMPLES / "matmul.cl", SHAPE, *SPACE_KEYS]
    with tempfile.TemporaryDirectory() as folder:
        start = time.perf_counter()
        output = run_with(caches_in(Path(folder)) | binding, list(map(str, command)))
        seconds = time.perf_counter() - start
    return whole_search(seconds, int(output.split()[-1]))


def disagreement(build: Path) -> Figures:
    """How much slower the worst of the winners is than the best, measured in the same rounds."""
    options = [f"--set={key}" for key in SPACE_KEYS]
    backend = backend_for("OpenCL", build)
    winners = list(dict.fromkeys(winner_of(build, backend, options) for _ in range(SEARCHES)))
    if len(winners) == 1:
        return {"%": 0}

    rounds = [
        measure_round(winners[:: -1 if number % 2 else 1], build)
        for number in range(WINNERS_ROUNDS)
    ]
    times = [series(winner, "median_us", rounds) for winner in winners]

    # Each time is divided by its round's mean, which takes out the machine's drift.
    means = [statistics.geometric_mean(in_round) for in_round in zip(*times)]
    shares = [statistics.median(us / mean for us, mean in zip(own, means)) for own in times]
    return {"%": 100 * (max(shares) / min(shares) - 1)}


@functools.cache
def need_openblas() -> None:
    with tempfile.TemporaryDirectory() as folder:
        source = BENCH / "kernels" / "sgemm.c"
        try:
            run_program(
                ["cc", "-shared", "-fPIC", "-o", f"{folder}/sgemm.so", source, "-lopenblas"]
            )
        except Failed as error:
            raise Unavailable("OpenBLAS is not installed") from error


def figures_of(wanted: Case, build: Path) -> Figures:
    outcome = measure_round([wanted], build)[wanted]
    if isinstance(outcome, Exception):
        raise outcome
    return outcome


def openblas(core_type: str | None, own_threads: bool) -> Program:
    def measure(build: Path) -> Figures:
        need_openblas()
        environment = warm_caches(build) | {"OPENBLAS_NUM_THREADS": str(THREADS)}
        if core_type:
            if CORE_TYPES[core_type] not in Path("/proc/cpuinfo").read_text("utf-8").split():
                raise Unavailable(f"this CPU cannot run the kernels for {core_type}")
            environment["OPENBLAS_CORETYPE"] = core_type

        workload = BENCH / "kernels/sgemm.kernel" if own_threads else EXAMPLES / "openblas.kernel"
        wanted = case("cpu-omp", {}, environment, workload=workload, shape=SHAPE)
        return figures_of(wanted, build)

    return Program(f"{core_type or 'detected'}, {'its' if own_threads else 'our'} threads", measure)


OPENBLAS = [openblas(core, own) for core in (None, *CORE_TYPES) for own in (True, False)]


def against_openblas(language: str, target: float) -> Ratio:
    """The first round searches, and every round measures that one winner."""

    @functools.cache
    def winner(build: Path) -> Case:
        need_openblas()
        return winner_of(build, backend_for(language, build), [f"--budget={BUDGET}"])

    ours = Program(language, lambda build: figures_of(winner(build), build))
    work = f"matmul in {language}, the best of {BUDGET} configurations"
    return Ratio(work, ours, "OpenBLAS", OPENBLAS, target, "gflop_per_s")


COMPARISONS: list[Comparison] = [
    Ratio(
        f"a search of {CONFIGURATIONS} configurations from cold caches",
        Program("runner", our_search),
        "Kernel Tuner",
        [Program("Kernel Tuner", their_search, (f"{VENV}/installed",))],
        1.67,  # at most 0.6 of its time
        "s",
    ),
    Limit(
        f"the gap among the winners of {SEARCHES} searches", Program("runner", disagreement), "%", 5
    ),
    against_openblas("C++", 0.8),
    against_openblas("OpenCL", 0.6),
]
