"""How long the bundled experiments take, against the built source tree that BASELINE names."""

import csv
import io
import os
import time
from functools import cache, partial
from pathlib import Path

from comparisons import Comparison, Ratio
from sources import Failed, Figures, Program, Unavailable, run_program

CONFIGS = Path(__file__).parents[2] / "configs"


def run_experiment(tree: Path, name: str, *settings: str) -> None:
    output = run_program([tree / "runner", CONFIGS / name, *settings, "--quiet", "--output", "-"])
    if any(row["status"] != "ok" for row in csv.DictReader(io.StringIO(output))):
        raise Failed(f"not all rows of {name} are ok")


@cache
def warm_kernel_cache(tree: Path, name: str) -> None:
    run_experiment(tree, name, "--set", "backend=opencl", "--set", "repeat=1")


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
        f"the time of {name}",
        Program("runner", partial(time_experiment, name, True)),
        "the baseline",
        [Program("baseline", partial(time_experiment, name, False))],
        2,
        "s",
    )
    for name in ("stencil.ini", "primitives.ini")
]
