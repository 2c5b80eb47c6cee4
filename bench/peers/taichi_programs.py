"""Taichi's own programs for ksweep's workloads, doing the same work as our eager schedules.

Each function builds its fields and kernels for one case, and returns a run and a check.
"""

# Taichi fails on a kernel that is annotated `-> None`.
# mypy: allow-untyped-defs, allow-untyped-decorators
# ruff: noqa: ANN202

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import taichi as ti

Field = Any
Array = Any
OFFSETS = ((0, 0), (0, -1), (0, 1), (1, 0))
TYPES = {"f32": ti.f32, "f64": ti.f64, "i32": ti.i32, "i64": ti.i64}


@dataclass(frozen=True)
class Case:
    dtype: Any
    shape: tuple[int, ...]
    parameters: dict[str, str]


@dataclass(frozen=True)
class Program:
    run: Callable[[], object]
    is_right: Callable[[], bool]  # after the first run


def addends(shape: tuple[int, ...]) -> Array:
    """Whole numbers, small enough that every sum is exact."""
    return np.random.default_rng(1).integers(-3, 4, shape, dtype=np.int32)


def dense(case: Case, values: Array = None) -> Field:
    field = ti.field(case.dtype, shape=case.shape)
    if values is not None:
        field.from_numpy(values)
    return field


def activate(field: Field) -> None:
    """Activates every block, since loading a sparse field visits only the active ones."""

    @ti.kernel
    def loop():
        for index in ti.grouped(ti.ndrange(*field.shape)):
            field[index] = 0

    loop()


def holds(field: Field, expected: Array) -> bool:
    return bool(np.all(field.to_numpy() == expected))


def repeated(times: int, *steps: Callable[[], object]) -> Callable[[], None]:
    def run() -> None:
        for _ in range(times):
            for step in steps:
                step()

    return run


# ---- Streaming ----------------------------------------------------------------------------------


def fill(case: Case) -> Program:
    y = dense(case)

    @ti.kernel
    def loop():
        for i in y:
            y[i] = 2

    return Program(repeated(int(case.parameters.get("times", 1)), loop), lambda: holds(y, 2))


def copy(case: Case) -> Program:
    values = addends(case.shape)
    x, y = dense(case, values), dense(case)

    @ti.kernel
    def loop():
        for i in x:
            y[i] = x[i]

    return Program(loop, lambda: holds(y, values))


def scale(case: Case) -> Program:
    values = addends(case.shape)
    x = dense(case, values)

    @ti.kernel
    def loop():
        for i in x:
            x[i] = -1 * x[i]

    return Program(loop, lambda: holds(x, -values))


def saxpy(case: Case) -> Program:
    values = addends(case.shape)
    x, y, z = dense(case, values), dense(case, values + 1), dense(case)

    @ti.kernel
    def loop():
        for i in x:
            z[i] = 17 * x[i] + y[i]

    return Program(loop, lambda: holds(z, 18 * values + 1))


def reduce(case: Case) -> Program:
    """Taichi turns these atomics into a tree unless `make_thread_local` is off."""
    op = case.parameters["op"]
    values = addends(case.shape)
    identity, fold = {"add": (0, np.add), "min": (2**30, np.minimum), "or": (0, np.bitwise_or)}[op]
    x, total = dense(case, values), ti.field(case.dtype, shape=())

    @ti.kernel
    def loop():
        total[None] = identity
        for i in x:
            if ti.static(op == "add"):
                ti.atomic_add(total[None], x[i])
            elif ti.static(op == "min"):
                ti.atomic_min(total[None], x[i])
            else:
                ti.atomic_or(total[None], x[i])

    return Program(loop, lambda: holds(total, fold.reduce(values)))


# ---- stencil2d ----------------------------------------------------------------------------------


def stencil_of(values: Array, sign: int) -> Array:
    """The gather of `values`; with a sign of -1, their scatter into zeros."""
    rows, columns = values.shape
    padded = np.pad(values, 1)
    corners = [(1 + sign * down, 1 + sign * right) for down, right in OFFSETS]
    return sum(padded[top : top + rows, left : left + columns] for top, left in corners)


def stencil2d(case: Case) -> Program:
    """A dense neighbour field has a margin, so that the loop needs no test at the edges."""
    rows, columns = case.shape
    gathers = case.parameters["mode"] == "gather"
    is_sparse = case.parameters["layout"] == "sparse"
    values = addends(case.shape)
    margin = 0 if is_sparse else 1

    if is_sparse:
        visited, neighbours = ti.field(case.dtype), ti.field(case.dtype)
        table = ti.root.pointer(ti.ij, (rows // 8, columns // 8))
        table.dense(ti.ij, 8).place(visited)
        table.dense(ti.ij, 8).place(neighbours)
        activate(visited)
    else:
        visited = dense(case)
        neighbours = ti.field(case.dtype, shape=(rows + 2, columns + 2))

    if gathers:
        neighbours.from_numpy(np.pad(values, margin))
    else:
        visited.from_numpy(values)

    @ti.func
    def apply(i: ti.i32, j: ti.i32):  # type: ignore[no-untyped-def]
        total = ti.cast(0, case.dtype)
        for down, right in ti.static(OFFSETS):
            if margin == 1 or (i + down < rows and 0 <= j + right < columns):
                if ti.static(gathers):
                    total += neighbours[i + down + margin, j + right + margin]
                else:
                    neighbours[i + down + margin, j + right + margin] += visited[i, j]
        if ti.static(gathers):
            visited[i, j] = total

    @ti.kernel
    def loop():
        if ti.static(is_sparse):
            for i, j in visited:
                apply(i, j)
        else:
            # Faster on a CPU than a loop over the field.
            for i in range(rows):
                for j in range(columns):
                    apply(i, j)

    def is_right() -> bool:
        if gathers:
            return holds(visited, stencil_of(values, 1))
        inner = neighbours.to_numpy()[margin : margin + rows, margin : margin + columns]
        return bool(np.all(inner == stencil_of(values, -1)))

    return Program(loop, is_right)


# ---- fill2d -------------------------------------------------------------------------------------


def fill2d(case: Case) -> Program:
    """`list` and `storage` are one loop; `demote_dense_struct_fors` decides if it has a list."""
    rows, columns = case.shape
    layout, order = case.parameters["layout"], case.parameters["order"]
    side = int(case.parameters.get("block", 1))
    across = columns // side

    if layout == "flat":
        y = dense(case)
    else:
        y = ti.field(case.dtype)
        outer = ti.root.pointer if layout == "sparse" else ti.root.dense
        outer(ti.ij, (rows // side, across)).dense(ti.ij, side).place(y)

    if layout == "sparse" and order in ("storage", "list"):
        activate(y)

    @ti.kernel
    def loop():
        if ti.static(order == "rows"):
            for i in range(rows):
                for j in range(columns):
                    y[i, j] = 2
        elif ti.static(order == "columns"):
            for j in range(columns):
                for i in range(rows):
                    y[i, j] = 2
        elif ti.static(order == "blocks"):
            for block in range(rows // side * across):
                for i in range(side):
                    for j in range(side):
                        y[block // across * side + i, block % across * side + j] = 2
        else:
            for i, j in y:
                y[i, j] = 2

    return Program(loop, lambda: holds(y, 2))


# ---- Dense tasks --------------------------------------------------------------------------------


def chain(case: Case) -> Program:
    values = addends(case.shape)
    x, y, z = dense(case, values), dense(case), dense(case)

    @ti.kernel
    def first():
        for i in x:
            y[i] = x[i] + 1

    @ti.kernel
    def second():
        for i in y:
            z[i] = y[i] + 4

    return Program(repeated(1, first, second), lambda: holds(z, values + 5))


def increments(case: Case) -> Program:
    times = int(case.parameters["times"])
    values = addends(case.shape)
    x = dense(case, values)

    @ti.kernel
    def loop():
        for i in x:
            x[i] = x[i] + 1

    return Program(repeated(times, loop), lambda: holds(x, values + times))


def autodiff(case: Case) -> Program:
    """The adjoint is written out, as ours is: a tape would add its own work in Python."""
    times = int(case.parameters["times"])
    values = addends(case.shape)
    a, grad, b = dense(case, values), dense(case), dense(case, values)
    loss = ti.field(case.dtype, shape=())

    @ti.kernel
    def steps():
        for i in grad:
            grad[i] = 0
        loss[None] = 0
        for i in a:
            loss[None] += a[i]
        for i in grad:
            grad[i] = grad[i] + 1
        for i in b:
            b[i] = b[i] + grad[i]

    return Program(
        repeated(times, steps), lambda: holds(b, values + times) and holds(loss, values.sum())
    )


# ---- Sparse tasks -------------------------------------------------------------------------------


def sparse_stencil_reduce(case: Case) -> Program:
    leaf, (count,) = 1024, case.shape
    values = addends(case.shape)
    source, total = dense(case, values), ti.field(case.dtype, shape=())
    a, b = ti.field(case.dtype), ti.field(case.dtype)
    table = ti.root.pointer(ti.i, count // leaf)
    table.dense(ti.i, leaf).place(a)
    table.dense(ti.i, leaf).place(b)

    @ti.kernel
    def run():
        total[None] = 0
        for _ in ti.static(range(2)):
            for i in range(leaf, count - leaf):
                a[i] = source[i]
            for i in a:
                b[i] = a[i - 1] + a[i] + a[i + 1]
            for i in b:
                total[None] += b[i]

    expected = 2 * np.convolve(values[leaf:-leaf], [1, 1, 1], "same").sum()
    return Program(run, lambda: holds(total, expected))


def sparse_saxpy(case: Case) -> Program:
    """The first loop covers the active blocks alone, as ours does."""
    leaf, (rows, columns) = 32, case.shape
    a, b = ti.field(case.dtype), ti.field(case.dtype)
    table = ti.root.pointer(ti.ij, (rows // leaf, columns // leaf))
    table.dense(ti.ij, leaf).place(a)
    table.dense(ti.ij, leaf).place(b)
    updates = [(a, b, 2.0)] + 2 * [(b, a, 1.5)] + 3 * [(a, b, 1.5)]

    @ti.kernel
    def run():
        for top, turn, down, right in ti.ndrange(rows // leaf, columns // leaf // 4, leaf, leaf):
            i = top * leaf + down
            j = (4 * turn + -top % 4) * leaf + right
            a[i, j] = (i + j) % 4096
            b[i, j] = 0
        for x, y, alpha in ti.static(updates):
            for i, j in x:
                y[i, j] = alpha * x[i, j] + y[i, j]

    row, column = np.indices(case.shape)
    ramp = (row + column) % 4096 * ((row // leaf + column // leaf) % 4 == 0)
    return Program(run, lambda: holds(a, 7 * ramp) and holds(b, 33.5 * ramp))


def deep_hierarchy(case: Case) -> Program:
    levels = int(case.parameters["levels"])
    values = addends(case.shape)
    x = ti.field(case.dtype)
    node = ti.root
    for _ in range(levels):
        node = node.pointer(ti.i, 4)
    node.dense(ti.i, case.shape[0] // 4**levels).place(x)
    activate(x)
    x.from_numpy(values)

    @ti.kernel
    def loop():
        for i in x:
            if i % 2 == 0:
                x[i] = x[i] + x[i + 1]

    values[::2] += 5 * values[1::2]
    return Program(repeated(5, loop), lambda: holds(x, values))


def multires(case: Case) -> Program:
    values = addends(case.shape)
    grids = [ti.field(case.dtype) for _ in range(4)]
    roots = [ti.root.pointer(ti.i, (case.shape[0] >> level) // 256) for level in range(4)]
    for root, grid in zip(roots, grids, strict=True):
        root.pointer(ti.i, 16).dense(ti.i, 16).place(grid)
    activate(grids[0])
    grids[0].from_numpy(values)

    @ti.kernel
    def halve():
        for level in ti.static(range(3)):
            for i in grids[level]:
                if i % 2 == 0:
                    grids[level + 1][i // 2] = grids[level][i]

    run = repeated(1, *(root.deactivate_all for root in roots[1:]), halve)
    return Program(run, lambda: holds(grids[3], values[::8]))


PROGRAMS: dict[str, Callable[[Case], Program]] = {
    "fill": fill,
    "copy": copy,
    "scale": scale,
    "saxpy": saxpy,
    "reduce": reduce,
    "stencil2d": stencil2d,
    "fill2d": fill2d,
    "chain": chain,
    "increments": increments,
    "repeated_fill": fill,
    "autodiff": autodiff,
    "sparse_stencil_reduce": sparse_stencil_reduce,
    "sparse_saxpy": sparse_saxpy,
    "deep_hierarchy": deep_hierarchy,
    "multires": multires,
}
