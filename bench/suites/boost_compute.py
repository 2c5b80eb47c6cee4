"""opencl's parallel primitives against Boost.Compute, on the same device with the same buffers.

Both are timed by the wall clock, since the library waits on the host between its launches. A sample
of the sizes and dtypes keeps the suite under three minutes; PRIMITIVES=all in the environment has
them all.
"""

import os

from comparisons import Comparison, Ratio
from sources import case

SORTS = ["sort", "sort_by_key"]
OTHERS = ["scan_inclusive", "copy_if", "unique", "reduce_by_key", "lower_bounds"]
TWINS = ["scan_exclusive", "upper_bounds"]


def row(workload: str, dtype: str, elements: str) -> Ratio:
    settings = {"workload": workload, "dtype": dtype, "elements": elements, "max_time": "0.1s"}
    return Ratio(
        f"opencl {workload}, {dtype}, {elements}",
        case("opencl", None, None, **settings),
        "Boost.Compute",
        [case("bench/peers/boost-compute.so", None, None, **settings)],
        3.0 if workload in SORTS else 1.0,
        "wall_us",
    )


def rows() -> list[Comparison]:
    if os.environ.get("PRIMITIVES") == "all":
        return [
            row(workload, dtype, elements)
            for workload in OTHERS + TWINS + SORTS
            for elements in ("2^21", "2^25")
            for dtype in ("u32", "i64", "f32", "f64")
        ]
    return [
        *(row(workload, dtype, "2^21") for workload in OTHERS + SORTS for dtype in ("u32", "f64")),
        *(row(workload, "u32", "2^25") for workload in ("scan_inclusive", "reduce_by_key")),
    ]


COMPARISONS = rows()
