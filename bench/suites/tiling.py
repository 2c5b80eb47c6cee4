"""stencil3d against a plain OpenMP loop and its own tile search, and pipeline against Halide.

The peers get huge pages, as our backends do. Halide runs on its own thread pool.
"""

from comparisons import Comparison, Ratio
from sources import PINNED, Case, case

HUGE = {"pages": "huge"}


def cube(side: int) -> dict[str, str]:
    return {"workload": "stencil3d", "dtype": "f64", "shape": f"{side}x{side}x{side}"}


def ours(side: int, tile: str | None = None, backend: str = "cpu-omp") -> Case:
    tiling = {"policy": "tiled", "tile": tile} if tile else {}
    return case(backend, None, None, **cube(side), **tiling)


def against_plain(
    side: int, target: float, tile: str | None = None, backend: str = "cpu-omp"
) -> Ratio:
    plain = case("bench/peers/plain_stencil3d.so", HUGE, PINNED, **cube(side))
    work = f"{backend} stencil3d {tile or 'auto'}, {side}^3"
    return Ratio(work, ours(side, tile, backend), "plain loop", [plain], target)


def against_tiles(side: int) -> Ratio:
    """A whole search takes too long here. These are the kinds of tile that win it."""
    half = side // 2
    tiles = ["auto", "8x8x0", f"8x{half}x0", f"{half}x32x0", f"{half}x{half}x0", f"8x{half}x{side}"]
    work = f"cpu-omp stencil3d auto, {side}^3, tiles"
    return Ratio(work, ours(side), "our best tile", [ours(side, tile) for tile in tiles], 0.95)


def against_copy(side: int) -> Ratio:
    copy = case("cpu-omp", workload="copy", dtype="f64", elements=side**3)
    work = f"cpu-omp stencil3d auto, {side}^3, copy"
    return Ratio(work, ours(side), "our copy", [copy], 0.8, "gb_per_s")


def against_halide(peer: str, producer_tile: str) -> Ratio:
    keys = {"workload": "pipeline", "schedule": "tiled", "tile": "8x8"}
    halide = case("bench/peers/halide.so", HUGE, None, producer_tile=producer_tile, **keys)
    mine = case("cpu-omp", None, None, **keys)
    return Ratio("cpu-omp pipeline tiled 8x8", mine, peer, [halide], 1.0)


# Rows that share a case are neighbours, so that each ratio is of runs close in time.
COMPARISONS: list[Comparison] = [
    against_plain(128, 1.0, "16x16x0"),
    against_plain(128, 1.0),
    against_tiles(128),
    against_plain(256, 0.8, backend="opencl"),
    against_plain(256, 1.0, "16x16x0"),
    against_plain(256, 1.2),
    against_copy(256),
    against_tiles(256),
    against_halide("Halide, g in memory", "1x8"),
    against_halide("Halide, g in registers", "auto"),
]
