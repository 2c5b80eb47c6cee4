"""Taichi's benchmarks on cpu-omp, eager, against Taichi 1.7 on the CPU with as many threads.

Taichi does the same work on the same shapes, is verified and warmed up, and is timed from Python,
so each of its launches includes a call from there. bench/peers/taichi_programs.py has its kernels.
"""

import functools
import os
from pathlib import Path

from comparisons import Comparison, GeometricMean, Ratio
from sources import Figures, Program, case, run_program

PEER = Path(__file__).parent.parent / "peers" / "taichi_peer.py"
THREADS = len(os.sched_getaffinity(0))
MI = 1 << 20


def run_taichi(keys: dict[str, object], build: Path) -> Figures:
    home = build / "bench" / "taichi-venv"
    settings = [f"{name}={value}" for name, value in keys.items()]
    output = run_program([home / "bin/python", "-B", PEER, home / "cache", str(THREADS), *settings])
    return {"median_us": float(output.split()[-1])}


def against_taichi(workload: str, shape: int | str, dtype: str = "f32", **keys: object) -> Ratio:
    shared = {"workload": workload, "dtype": dtype} | keys
    extent = {"shape" if isinstance(shape, str) else "elements": shape}
    ours = case("cpu-omp", {"threads": THREADS}, None, max_time="0.2s", **shared, **extent)
    measure = functools.partial(run_taichi, shared | {"shape": shape})
    theirs = Program("Taichi", measure, ("bench/taichi-venv/installed",))
    work = " ".join([workload, *(f"{name}={value}" for name, value in keys.items())])
    return Ratio(f"{work}, {shape} {dtype}", ours, "Taichi", [theirs], 1)


def fill2d(layout: str, order: str, block: int = 8) -> Ratio:
    blocks = {} if layout == "flat" else {"block": block}
    return against_taichi("fill2d", "4096x4096", "f32", layout=layout, order=order, **blocks)


# The microbenchmarks take 64 MiB or 4 MiB, two of Taichi's sizes; the rest, our default shapes.
RATIOS = [
    against_taichi("fill", 16 * MI),
    against_taichi("copy", 8 * MI),
    against_taichi("scale", 16 * MI),
    against_taichi("saxpy", 16 * MI // 3),
    against_taichi("reduce", 16 * MI, op="add", method="tree"),
    against_taichi("reduce", MI, op="add", method="atomic"),
    against_taichi("reduce", MI, "i32", op="min", method="atomic"),
    against_taichi("reduce", MI, "i32", op="or", method="atomic"),
    against_taichi("stencil2d", "2048x4096", layout="dense", mode="gather"),
    against_taichi("stencil2d", "512x1024", layout="dense", mode="scatter"),
    against_taichi("stencil2d", "512x1024", layout="sparse", mode="gather"),
    against_taichi("stencil2d", "512x1024", layout="sparse", mode="scatter"),
    fill2d("flat", "storage"),
    fill2d("flat", "rows"),
    fill2d("blocked", "storage"),
    fill2d("blocked", "columns"),
    fill2d("blocked", "blocks"),
    fill2d("blocked", "list"),
    fill2d("blocked", "list", 16),
    fill2d("sparse", "rows"),
    against_taichi("chain", 2 * MI, "i32"),
    against_taichi("increments", 2 * MI, "i32", times=10),
    against_taichi("repeated_fill", 20 * MI, "i32", times=10),
    against_taichi("repeated_fill", 1, "i32", times=1000),
    against_taichi("autodiff", 2 * MI, times=10),
    against_taichi("sparse_stencil_reduce", MI),
    against_taichi("sparse_saxpy", "2048x2048"),
    against_taichi("deep_hierarchy", MI // 2, levels=8),
    against_taichi("multires", MI),
]

# A fill of one element measures little but Python's calls, and would flatter the mean.
WITH_WORK = [ratio for ratio in RATIOS if "times=1000" not in ratio.work]

COMPARISONS: list[Comparison] = [
    *RATIOS,
    GeometricMean("Taichi's workloads", "Taichi", WITH_WORK, 2),
]
