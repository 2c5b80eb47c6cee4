"""Searches the example's matrix product with Kernel Tuner, and prints how many it verified.

Usage: kernel_tuner_peer.py SOURCE.cl MxNxK TUNABLE=VALUE,VALUE ...

The tunables must include SOLO=1, since each group gets one work-item. Kernel Tuner keeps its
defaults: it tries every configuration, and times each seven times.
"""

import sys
from pathlib import Path

import kernel_tuner
import numpy as np
import pyopencl

POCL = "Portable Computing Language"
TOLERANCE = 1e-4  # the runner's for f32, as a share of the answer's root mean square


def main() -> int:
    source, shape, *settings = sys.argv[1:]
    m, n, k = (int(extent) for extent in shape.split("x"))
    tunables = {
        name: [int(value) for value in values.split(",")]
        for name, values in (setting.split("=") for setting in settings)
    }

    draws = np.random.default_rng(1)
    a = draws.uniform(-1, 1, (m, k)).astype(np.float32)
    b = draws.uniform(-1, 1, (k, n)).astype(np.float32)
    answer = a @ b

    # A wrong result raises an exception, and a configuration that fails has no time.
    results, _ = kernel_tuner.tune_kernel(
        "matmul",
        Path(source).read_text(encoding="utf-8"),
        (n, m),
        [np.zeros_like(answer), a, b, np.int32(m), np.int32(n), np.int32(k)],
        tunables | {"block_size_x": [1]},
        grid_div_x=["BN"],
        grid_div_y=["BM"],
        answer=[answer, None, None, None, None, None],
        atol=TOLERANCE * float(np.sqrt(np.mean(answer**2))),
        lang="OpenCL",
        platform=[platform.name for platform in pyopencl.get_platforms()].index(POCL),
        compiler_options=["-DKS_T=float", "-w"],
        quiet=True,
    )
    print(sum(isinstance(result.get("time"), float) for result in results))
    return 0


if __name__ == "__main__":
    sys.exit(main())
