"""Works out the tiling workloads from their definitions, and compares what `--dump` wrote.

tiling.py stencil3d FOLDER right|left IxJxK
tiling.py pipeline FOLDER 2|3 ROWSxCOLUMNS
"""

import array
import ast
import itertools
import sys
from pathlib import Path


def load(path):
    """The cells of a .npy file by their index, and its shape."""
    data = path.read_bytes()
    end = 10 + int.from_bytes(data[8:10], "little")
    header = ast.literal_eval(data[10:end].decode())
    values = array.array({"<f8": "d", "<f4": "f", "<i4": "i"}[header["descr"]], data[end:])
    indices = itertools.product(*map(range, header["shape"]))
    return dict(zip(indices, values, strict=True))


def stencil3d(folder, layout, shape):
    order = -1 if layout == "left" else 1
    b = {index[::order]: value for index, value in load(folder / "b.in.npy").items()}
    a = {index[::order]: value for index, value in load(folder / "a.out.npy").items()}
    assert max(b) == tuple(extent + 1 for extent in shape)

    def expected(i, j, k):
        steps = (b[i + n, j, k] + b[i, j + n, k] + b[i, j, k + n] for n in (1, 2))
        return 0.25 * (b[i, j, k] + sum(steps))

    assert a == {index: expected(*index) for index in itertools.product(*map(range, shape))}


def pipeline(folder, stages, shape):
    def f(x, y):
        return x + y

    def g(x, y):
        return f(x - 1, y + 1) + f(x + 1, y - 1) + x

    def out(x, y):
        return f(x, y) + x if stages == "2" else g(x + 1, y - 1) + g(x - 1, y + 1) + y

    cells = itertools.product(*map(range, shape))
    assert load(folder / "out.out.npy") == {(y, x): out(x, y) for y, x in cells}


if __name__ == "__main__":
    check = {"stencil3d": stencil3d, "pipeline": pipeline}[sys.argv[1]]
    check(Path(sys.argv[2]), sys.argv[3], [int(extent) for extent in sys.argv[4].split("x")])
