"""cpu-omp's parallel primitives against Thrust, std::execution::par and vqsort, on all cores.

Peers get huge pages for their buffers and their scratch, as we do. Inputs are the workloads'
defaults: random, with percent = 10. A sample of the sizes and dtypes keeps the suite to a few
minutes; with PRIMITIVES=all in the environment it has them all, and takes about an hour.
"""

import os

from comparisons import Comparison, Ratio
from sources import PINNED, Case, case

SMALL = "2^21"
LARGE = "2^25"
SCALARS = ["u32", "i64", "f32", "f64"]
OTHERS = ["u8", "i32x2", "u8x4", "f64x3", "f32x4"]

THRUST = ["thrust-omp", "thrust-tbb"]
LIBRARIES = [*THRUST, "std-par"]
VQSORT = ["vqsort", "vqsort-avx2"]

# The targets for scalar dtypes, against the best of LIBRARIES. The other dtypes only have to be as
# fast.
TARGETS = {
    "scan_inclusive": 1.5,
    "scan_exclusive": 1.5,
    "copy_if": 3.0,
    "unique": 3.0,
    "reduce_by_key": 1.5,
    "lower_bounds": 3.5,
    "upper_bounds": 3.5,
    "sort": 3.0,
    "sort_by_key": 2.0,
}


def peer(name: str, ours: Case) -> Case:
    # OpenMP's binding would confine TBB's threads, which inherit it, to one core.
    environment = {"GLIBC_TUNABLES": "glibc.malloc.hugetlb=1"} | (
        PINNED if name == "thrust-omp" else {}
    )
    return case(f"bench/peers/{name}.so", {"pages": "huge"}, environment, **dict(ours.settings))


def rows(workload: str, dtype: str, elements: str) -> list[Ratio]:
    ours = case("cpu-omp", workload=workload, dtype=dtype, elements=elements, max_time="0.1s")
    work = f"cpu-omp {workload}, {dtype}, {elements}"
    libraries = THRUST if workload == "reduce_by_key" else LIBRARIES
    target = TARGETS[workload] if dtype in SCALARS else 1.0
    ratios = [Ratio(work, ours, "best library", [peer(name, ours) for name in libraries], target)]

    if workload == "sort" and dtype in SCALARS:
        sorters = [peer(name, ours) for name in VQSORT]
        ratios.append(Ratio(f"{work}, vqsort", ours, "one thread", sorters, 1.3))
    return ratios


def points() -> list[tuple[str, str, str]]:
    if os.environ.get("PRIMITIVES") == "all":
        chosen = [(dtype, size) for size in (SMALL, LARGE) for dtype in SCALARS]
        chosen += [(dtype, SMALL) for dtype in OTHERS]
        return [(workload, dtype, size) for workload in TARGETS for dtype, size in chosen]

    distinct = [name for name in TARGETS if name not in ("scan_exclusive", "upper_bounds")]
    return [
        *((workload, dtype, SMALL) for workload in distinct for dtype in ("u32", "f64")),
        ("scan_inclusive", "f64x3", SMALL),
        ("reduce_by_key", "u8", SMALL),
        ("sort", "f32x4", SMALL),
        ("scan_inclusive", "u32", LARGE),
        ("copy_if", "f64", LARGE),
    ]


COMPARISONS: list[Comparison] = [row for point in points() for row in rows(*point)]
