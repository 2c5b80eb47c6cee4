"""How long `runner check` takes on each example, with nothing compiled before."""

import tempfile
import time
from functools import partial
from pathlib import Path

from comparisons import Comparison, Limit
from sources import Figures, Program, run_program

EXAMPLES = Path(__file__).resolve().parents[2] / "examples" / "kernels"


def check(kernel: Path, build: Path) -> Figures:
    """Any fault that it finds makes the row fail."""
    with tempfile.TemporaryDirectory() as cache:
        start = time.perf_counter()
        run_program(["env", f"XDG_CACHE_HOME={cache}", build / "runner", "check", kernel, "-q"])
        return {"s": time.perf_counter() - start}


COMPARISONS: list[Comparison] = [
    Limit(f"check {kernel.name}", Program("runner", partial(check, kernel)), "s", 20)
    for kernel in sorted(EXAMPLES.glob("*.kernel"))
]
