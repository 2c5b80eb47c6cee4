"""Whether a time on new data is true, and what finding out costs a kernel that needs none."""

import atexit
import itertools
import random
import shutil
import statistics
import struct
import subprocess
import tempfile
import time
from pathlib import Path

from comparisons import Agreement, Comparison, Limit
from sources import Case, Failed, Figures, Program, case

KERNELS = Path(__file__).resolve().parent.parent / "kernels"
FOLDER = Path(tempfile.mkdtemp())
atexit.register(shutil.rmtree, FOLDER)

BACKENDS = ("cpu-omp", "opencl")
WORKS = ("sine", "sort", "shrink", "filter", "negate")  # in the order of kernels/blocks.h
CASES = 10


def kernel_file(work: str, in_place: bool) -> Path:
    """One kind of the work in kernels/blocks.h, on one buffer or from one into another."""
    path = FOLDER / f"{work}_{'in' if in_place else 'out_of'}_place.kernel"
    buffers = "x = inout f32[n]" if in_place else "y = out f32[n]\nx = in f32[n]"
    path.write_text(
        f"[kernel]\nsource = {KERNELS}/blocks.c, {KERNELS}/blocks.cl\n[buffers]\n{buffers}\n"
        f"[defines]\nWORK = {WORKS.index(work)}\n"
        f"[launch blocks]\narguments = {'x' if in_place else 'y'}, x, i64 n\ngrid = n / 32\n",
        encoding="utf-8",
    )
    return path


def blocks(backend: str, work: str, in_place: bool, elements: int) -> Case:
    return case(backend, workload=kernel_file(work, in_place), elements=elements)


def in_place(backend: str, work: str, elements: int) -> Agreement:
    return Agreement(
        f"{work} in place on {backend}, {elements:,} floats",
        blocks(backend, work, True, elements),
        "out of place",
        blocks(backend, work, False, elements),
        15,
    )


def decaying(backend: str, elements: int) -> Agreement:
    """Out of place it would touch twice the memory, so the peer is in place and never decays."""
    return Agreement(
        f"shrinking to denormals on {backend}, {elements:,} floats",
        blocks(backend, "shrink", True, elements),
        "negating",
        blocks(backend, "negate", True, elements),
        15,
    )


def unlearnt(backend: str, name: str, **keys: object) -> Agreement:
    """Long batches over many sets, each in buffers of its own, need no correction."""
    return Agreement(
        f"{name} on {backend}",
        case(backend, None, None, **keys),
        "inputs = 256",
        case(backend, None, None, inputs=256, **keys),
        15,
    )


def from_file(backend: str, elements: int) -> Agreement:
    """No other inputs can be made of a file's, so the predictor is flushed."""
    values = random.Random(elements)
    header = f"{{'descr': '<f4', 'fortran_order': False, 'shape': ({elements},)}}".ljust(117)
    data = FOLDER / f"{elements}.npy"
    data.write_bytes(
        b"\x93NUMPY\1\0v\0"
        + f"{header}\n".encode()
        + struct.pack(f"<{elements}f", *(values.uniform(-1, 1) for _ in range(elements)))
    )
    path = data.with_name(f"file_{elements}.kernel")
    text = kernel_file("sort", True).read_text(encoding="utf-8")
    path.write_text(text.replace("f32[n]", f"f32[n] from {data.name}"), encoding="utf-8")
    return Agreement(
        f"sort of a file's {elements:,} floats on {backend}",
        case(backend, workload=path, elements=elements),
        "of random ones",
        blocks(backend, "sort", True, elements),
        15,
    )


def streaming(backend: str, size: str) -> Agreement:
    keys = {"workload": KERNELS / "saxpy.kernel", "size": size}
    return Agreement(
        f"saxpy on {backend}, {size}",
        case(backend, None, None, **keys),
        "inputs = 1",
        case(backend, None, None, inputs=1, **keys),
        3,
    )


def delay(backend: str, in_place: bool, elements: int) -> Limit:
    """The peer is out of place with `inputs = 1`, the one kind of case that is never tested.

    A low precision ends all samples at the same time, which leaves little but the test's cost.
    """

    def case_seconds(build: Path, kernel: Path, inputs: str) -> float:
        """The median time from one row to the next. The first also compiles and measures `copy`."""
        keys = f"workload={kernel}\nbackend={backend}\nelements={elements}\ninputs={inputs}\n"
        experiment = FOLDER / "delay.ini"
        experiment.write_text(
            "".join(f"[{index}]\n{keys}precision=50%\n" for index in range(CASES)), encoding="utf-8"
        )
        command = [str(build / "runner"), str(experiment), "-q", "-o", "-"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as runner:
            times = [time.perf_counter() for row in runner.stdout or () if ",ok," in row]
        if len(times) != CASES:
            raise Failed(f"not all {CASES} cases ran")
        return statistics.median(later - sooner for sooner, later in itertools.pairwise(times))

    def measure(build: Path) -> Figures:
        ours = case_seconds(build, kernel_file("negate", in_place), "auto")
        return {"ms": 1000 * (ours - case_seconds(build, kernel_file("negate", False), "1"))}

    return Limit(
        f"delay of negate {'in' if in_place else 'out of'} place on {backend}, {elements:,} floats",
        Program("runner", measure),
        "ms",
        10,
    )


COMPARISONS: list[Comparison] = [
    *(
        in_place(backend, work, elements)
        for backend in BACKENDS
        for work in ("sine", "sort", "filter")
        for elements in (64, 4096, 2**20)
    ),
    *(decaying(backend, elements) for backend in BACKENDS for elements in (4096, 2**20)),
    *(
        unlearnt(backend, name, **keys)
        for backend in BACKENDS
        for name, keys in (
            (
                "a filter of 4,096 floats",
                {"workload": kernel_file("filter", False), "elements": 4096},
            ),
            ("sort of 2,048 keys", {"workload": "sort", "elements": 2048}),
        )
    ),
    *(from_file(backend, elements) for backend in BACKENDS for elements in (1024, 4096)),
    *(streaming(backend, size) for backend in BACKENDS for size in ("24KiB", "768KiB", "64MiB")),
    *(
        delay(backend, is_in_place, elements)
        for backend in BACKENDS
        for is_in_place in (False, True)
        for elements in (2**10, 2**17, 2**23)
    ),
]
