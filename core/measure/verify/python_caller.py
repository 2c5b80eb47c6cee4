"""Calls a user's function for the runner, which holds this file as text.

    python -c TEXT SOURCE TERMS

The first line of TERMS is a socket's descriptor and the function's name. Each other is an argument:

    buffer|result TYPE DESCRIPTOR OFFSET BYTES
    scalar|struct TYPE BITS [TYPE BITS]...

Each message on the socket asks for one call, and holds its rounding mode. The reply is 0; or A for a
failed assertion or E for another exception, then one line about it, and then its traceback.
"""

import sys

# The current folder must not hide a module, as it would not from a script elsewhere.
sys.path[:] = [folder for folder in sys.path if folder]

import ctypes
import importlib.machinery
import importlib.util
import mmap
import os
import signal
import socket
import traceback
from collections.abc import Callable
from typing import Any

PR_SET_PDEATHSIG = 1


def make_argument(line: str) -> Any:
    import numpy

    kind, *words = line.split()
    if kind in ("buffer", "result"):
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
    if array.size != result.size or (array.dtype.kind == "f" and result.dtype.kind != "f"):
        raise TypeError(f"it returned {array.dtype}[{array.size}], and not {result.dtype}[{result.size}]")
    result[:] = array


def load(path: str, name: str, lines: "list[str]") -> "Callable[[], None]":
    arguments = [make_argument(line) for line in lines]
    result = arguments.pop() if lines[-1].startswith("result") else None

    sys.path.insert(0, os.path.dirname(path))
    spec = importlib.machinery.ModuleSpec("__ksweep__", importlib.machinery.SourceFileLoader("__ksweep__", path))
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    module.__file__ = path
    sys.argv[:] = [path]
    importlib.machinery.SourceFileLoader(spec.name, path).exec_module(module)
    if not hasattr(module, name):
        raise NameError(f"it has no function {name}")

    def call() -> None:
        # New views, since the function may have changed the shape of the last ones.
        value = getattr(module, name)(*(item.view() if hasattr(item, "view") else item for item in arguments))
        if result is not None and value is not None:
            store(result, value)

    return call


def describe(error: BaseException, path: str) -> str:
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if not frame.filename.startswith("<")]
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
