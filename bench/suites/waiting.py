"""How long the bundled experiments and kernels take, against the build that BASELINE names."""

import csv
import io
import os
import time
from functools import cache, partial
from pathlib import Path

from comparisons import Comparison, Ratio
from sources import Failed, Figures, Program, Unavailable, run_program

SOURCE = Path(__file__).parents[2]
TARGETS = {
    "configs/stencil.ini": 2,
    "configs/primitives.ini": 2,
    **{
        str(path.relative_to(SOURCE)): 0.67
        for path in sorted(SOURCE.glob("examples/kernels/*.kernel"))
    },
}


def run_experiment(tree: Path, name: str, *settings: str) -> None:
    output = run_program([tree / "runner", SOURCE / name, *settings, "--quiet", "--output", "-"])
    statuses = {row["status"] for row in csv.DictReader(io.StringIO(output))}
    if statuses - {"skipped"} != {"ok"}:
        raise Failed(f"not all rows of {name} are ok")


@cache
def warm_kernel_cache(tree: Path, name: str) -> None:
    only_opencl = ("--set", "backend=opencl") if name.endswith(".ini") else ()
    run_experiment(tree, name, *only_opencl, "--set", "repeat=1")


def time_experiment(name: str, is_ours: bool, build: Path) -> Figures:
    if "BASELINE" not in os.environ:
        raise Unavailable("BASELINE names no other build")
    tree = build if is_ours else Path(os.environ["BASELINE"])
    warm_kernel_cache(tree, name)
    start = time.perf_counter()
    run_experiment(tree, name)
    return {"s": time.perf_counter() - start}


COMPARISONS: list[Comparison] = [
    Ratio(
        f"the time of {Path(name).name}",
        Program("runner", partial(time_experiment, name, True)),
        "the baseline",
        [Program("baseline", partial(time_experiment, name, False))],
        target,
        "s",
    )
    for name, target in TARGETS.items()
]
