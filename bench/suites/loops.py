"""A kernel file's loop of 1,000 small launches, against the same loop written by hand."""

from functools import partial
from pathlib import Path

from comparisons import Comparison, Ratio
from sources import Figures, Program, Source, case, run_program

KERNELS = Path(__file__).resolve().parent.parent / "kernels"
HOST_LOOP = "bench/peers/host_loop"


def host_loop(elements: int, build: Path) -> Figures:
    output = run_program([build / HOST_LOOP, KERNELS / "steps.cl", str(elements)])
    return {"wall_us": float(output)}


def by_hand(backend: str, elements: int) -> Source:
    if backend == "opencl":
        return Program("host_loop", partial(host_loop, elements), (HOST_LOOP,))
    return case(backend, workload=KERNELS / "steps_by_hand.kernel", elements=elements)


COMPARISONS: list[Comparison] = [
    Ratio(
        f"1,000 launches of {elements:,} elements on {backend}",
        case(backend, workload=KERNELS / "steps.kernel", elements=elements),
        "a host loop by hand",
        [by_hand(backend, elements)],
        0.95,
        "wall_us",
    )
    for backend in ("cpu-omp", "opencl")
    for elements in (256, 4096)
]
