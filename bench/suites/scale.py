"""A whole run's time and peak memory at ten times the size, and at ten times the cases.

Each figure is for a unit of work, so a ratio of 1 or more says that cost grows no faster than work.
"""

import functools
from pathlib import Path

from comparisons import Comparison, Ratio
from sources import Figures, Program, cost_of

USUAL_ELEMENTS = 1 << 21
USUAL_SIZES = 5  # of 100 cases each


def sweep(keys: dict[str, object], work: int, build: Path) -> Figures:
    settings = [f"--set={name}={value}" for name, value in keys.items()]
    brief = ["--set=backend=cpu-omp", "--set=repeat=1", "--set=scale_repeat=no"]
    seconds, mib = cost_of([build / "runner", "run", "-q", "-o", "-", *brief, *settings])
    return {"ms_a_tenth": 1000 * seconds / work, "MiB_a_tenth": mib / work}


def by_size(workload: str, times: int) -> Program:
    keys: dict[str, object] = {"workload": workload, "elements": times * USUAL_ELEMENTS}
    return Program(workload, functools.partial(sweep, keys, times))


def by_cases(times: int) -> Program:
    sizes = f"1001..{1000 + times * USUAL_SIZES} +1"
    keys: dict[str, object] = {"workload": "copy_if", "percent": "1..100 +1", "elements": sizes}
    return Program("cases", functools.partial(sweep, keys, times))


def rows(work: str, usual: Program, tenfold: Program) -> list[Ratio]:
    return [
        Ratio(f"{work}: {what}", tenfold, "a tenth of it", [usual], 0.7, figure)
        for what, figure in [("time", "ms_a_tenth"), ("memory", "MiB_a_tenth")]
    ]


COMPARISONS: list[Comparison] = [
    *(
        row
        for workload in ("stencil2d", "sort_by_key", "multires")
        for row in rows(
            f"running {workload}, 10 x 2^21", by_size(workload, 1), by_size(workload, 10)
        )
    ),
    *rows("running 5,000 cases", by_cases(1), by_cases(10)),
]
