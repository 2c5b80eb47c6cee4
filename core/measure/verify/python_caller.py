"""Calls a user's function for the runner, which holds this file as text.

    python -c TEXT SOURCE TERMS

The first line of TERMS is a socket's descriptor and the function's name. Each other is an argument:

    buffer|result|verdict TYPE DESCRIPTOR OFFSET BYTES
    scalar|struct TYPE BITS [TYPE BITS]...

Each message on the socket asks for one call, and holds its rounding mode. The reply is 0; or A for
a failed assertion or E for another exception, then one line about it, and then its traceback.
"""

import sys

# The current folder must not hide a module, as it would not from a script elsewhere.
sys.path[:] = [folder for folder in sys.path if folder]

import ctypes
import importlib.machinery
import mmap
import os
import signal
import socket
import traceback
import types
from collections.abc import Callable
from typing import Any

PR_SET_PDEATHSIG = 1
MODULE = "__ksweep__"  # the name of no other module, and not __main__


def make_argument(line: str) -> Any:
    import numpy

    kind, *words = line.split()
    if kind in ("buffer", "result", "verdict"):
        dtype = numpy.dtype(words[0])
        descriptor, offset, size = map(int, words[1:])
        return numpy.ndarray(size // dtype.itemsize, dtype, mmap.mmap(descriptor, 0), offset)
    values = tuple(
        numpy.frombuffer(int(words[index + 1]).to_bytes(8, sys.byteorder), words[index])[0].item()
        for index in range(0, len(words), 2)
    )
    return values if kind == "struct" else values[0]


def store(result: Any, value: Any) -> None:
    import numpy

    array = numpy.ascontiguousarray(value).reshape(-1)
    array = array.view(array.real.dtype) if array.dtype.kind == "c" else array
    if array.size != result.size or array.dtype.kind not in "biu" + result.dtype.kind:
        got = f"{array.dtype}[{array.size}]" if array.dtype.kind in "biuf" else type(value).__name__
        raise TypeError(f"it returned {got}, and not {result.dtype}[{result.size}]")
    result[:] = array
    if result.dtype.kind != "f" and (result.astype(array.dtype) != array).any():
        raise OverflowError(f"it returned a value that {result.dtype} cannot hold")


def refuse_lost_array(value: Any, arguments: "list[Any]") -> None:
    import numpy

    buffers = [item for item in arguments if isinstance(item, numpy.ndarray)]
    if isinstance(value, numpy.ndarray) and not any(
        numpy.may_share_memory(value, item) for item in buffers
    ):
        raise TypeError("it returned a new array; write y[:] = ..., or add the key 'result'")


def load(path: str, name: str, lines: "list[str]") -> "Callable[[], None]":
    arguments = [make_argument(line) for line in lines]
    last = lines[-1].split()[0]
    result = arguments.pop() if last in ("result", "verdict") else None

    sys.path.insert(0, os.path.dirname(path))
    module = sys.modules[MODULE] = types.ModuleType(MODULE)
    module.__file__ = path
    sys.argv[:] = [path]
    importlib.machinery.SourceFileLoader(MODULE, path).exec_module(module)
    if not hasattr(module, name):
        raise NameError(f"it has no function {name}")

    def call() -> None:
        # New views, since the function may have changed the shape of the last ones.
        value = getattr(module, name)(
            *(item.view() if hasattr(item, "view") else item for item in arguments)
        )
        if result is None:
            refuse_lost_array(value, arguments)
        elif value is not None or last == "result":
            store(result, value)

    return call


def describe(error: BaseException, path: str) -> str:
    frames = [
        frame
        for frame in traceback.extract_tb(error.__traceback__)
        if not frame.filename.startswith("<")
    ]
    lines = [frame.lineno for frame in frames if frame.filename == path]
    place = os.path.basename(path) + (f":{lines[-1]}" if lines else "")
    what = " ".join(f"{type(error).__name__}: {error}".split()).rstrip(":")
    if isinstance(error, ModuleNotFoundError):
        what += f"; install it for {sys.executable}, or name another interpreter in PYTHON"

    whole = traceback.TracebackException.from_exception(error)
    whole.stack = traceback.StackSummary.from_list(frames)
    text = "".join(whole.format()) if frames else ""
    return f"{'A' if isinstance(error, AssertionError) else 'E'}{place}: {what[:500]}\n{text}"


def serve(path: str, terms: str) -> None:
    ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, signal.SIGKILL)
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    set_rounding = ctypes.CDLL("libm.so.6").fesetround
    head, *lines = terms.splitlines()
    descriptor, name = head.split(maxsplit=1)
    runner = socket.socket(fileno=int(descriptor))
    call = None

    while request := runner.recv(16):
        reply = "0"
        try:
            call = call or load(path, name, lines)
            set_rounding(int.from_bytes(request, sys.byteorder))
            call()
        except BaseException as error:
            reply = describe(error, path)
        set_rounding(0)
        sys.stdout.flush()
        runner.send(reply.encode(errors="replace")[:60000])


serve(*sys.argv[1:])
