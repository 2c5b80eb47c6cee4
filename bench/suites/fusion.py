"""What fusion, sparsity and a layout gain or cost on cpu-omp, each against another case of ours."""

import dataclasses

from comparisons import Comparison, GeometricMean, Ratio
from sources import Case, case

TASKS = [
    "chain",
    "increments",
    "repeated_fill",
    "autodiff",
    "sparse_stencil_reduce",
    "sparse_saxpy",
    "deep_hierarchy",
    "multires",
]


def ours(workload: str, **keys: object) -> Case:
    return case("cpu-omp", None, None, workload=workload, max_time="0.15s", **keys)


def fused(workload: str, target: float | None = None, **keys: object) -> Ratio:
    work = ", ".join([f"{workload} fused", *map(str, keys.values())])
    eager = ours(workload, schedule="eager", **keys)
    return Ratio(work, ours(workload, schedule="fused", **keys), "eager", [eager], target)


def thinned(workload: str, **keys: object) -> list[Ratio]:
    """With 1% active, a case may take at most 5% of the time and memory of a full grid."""
    thin, full = (ours(workload, active=active, **keys) for active in (1, 100))
    return [
        Ratio(f"{workload} 1% active, {what}", thin, "all active", [full], 20, figure)
        for what, figure in [("time", "median_us"), ("memory", "size_bytes")]
    ]


def against_fill(layout: str) -> Ratio:
    fill2d = ours("fill2d", layout=layout, order="storage", size="256MiB")
    return Ratio(f"fill2d {layout}, 256MiB", fill2d, "our fill", [ours("fill", size="256MiB")], 0.9)


GAINS = [fused(workload) for workload in TASKS]
LAUNCHES = [dataclasses.replace(gain, figure="launches") for gain in GAINS]

COMPARISONS: list[Comparison] = [
    *GAINS,
    GeometricMean("fused, time", "eager", GAINS, 3),
    GeometricMean("fused, launches", "eager", LAUNCHES, 4),
    fused("increments", 7, size="256MiB"),
    fused("repeated_fill", 7, size="256MiB"),
    *thinned("stencil2d", layout="sparse", shape="8192x8192"),
    *thinned("deep_hierarchy", elements="2^26"),
    *thinned("multires", elements="2^26"),
    against_fill("flat"),
    against_fill("blocked"),
]
