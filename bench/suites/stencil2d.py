"""stencil2d on cpu-omp against a copy of as many bytes, and on OpenCL against cpu-omp.

The sizes in a cache suit two cores with 512 KiB of L2 each or more, and 32 MiB of L3.
"""

from comparisons import Comparison, Ratio
from sources import case

CELL_BYTES = {"f32": 4, "i32": 4, "f64": 8}

# For each cache, the rows and their bytes. A ragged row is three cells short of whole cache lines.
GRIDS = {"L2": (256, 1536), "L3": (1024, 4096)}
RAGGED_CELLS = 3


def from_memory(layout: str, mode: str, target: float) -> Ratio:
    size = 768 << 20
    mine = case("cpu-omp", workload="stencil2d", size=size, dtype="f32", layout=layout, mode=mode)
    copy = case("cpu-omp", workload="copy", size=size, dtype="f64")
    work = f"cpu-omp stencil2d {layout} {mode}, 768 MiB"
    return Ratio(work, mine, "our copy", [copy], target, "gb_per_s")


def in_cache(cache: str, dtype: str, is_ragged: bool) -> Ratio:
    rows, row_bytes = GRIDS[cache]
    columns = row_bytes // CELL_BYTES[dtype] - (RAGGED_CELLS if is_ragged else 0)
    mine = case("cpu-omp", workload="stencil2d", shape=f"{rows}x{columns}", dtype=dtype)
    copy = case("cpu-omp", workload="copy", elements=rows * columns, dtype=dtype)
    work = f"cpu-omp stencil2d dense gather in {cache}, {dtype}, {rows}x{columns}"
    return Ratio(work, mine, "our copy", [copy], 0.8, "gb_per_s")


def on_opencl(layout: str, mode: str, dtype: str, shape: str | None = None) -> Ratio:
    keys = {"workload": "stencil2d", "dtype": dtype, "layout": layout, "mode": mode}
    keys |= {"shape": shape} if shape else {"size": "256MiB"}
    mine, peer = (case(backend, None, None, **keys) for backend in ("opencl", "cpu-omp"))
    work = f"opencl stencil2d {layout} {mode}, {dtype}, {shape or '256 MiB'}"
    return Ratio(work, mine, "cpu-omp", [peer], 0.85, "gb_per_s")


COMPARISONS: list[Comparison] = [
    from_memory("dense", "gather", 0.9),
    from_memory("sparse", "gather", 0.6),
    from_memory("dense", "scatter", 0.6),
    *(
        in_cache(cache, dtype, is_ragged)
        for cache in GRIDS
        for dtype in CELL_BYTES
        for is_ragged in (False, True)
    ),
    *(
        on_opencl(layout, mode, dtype)
        for layout in ("dense", "sparse")
        for mode in ("gather", "scatter")
        for dtype in CELL_BYTES
    ),
    on_opencl("dense", "gather", "f32", "4096x8195"),
]
