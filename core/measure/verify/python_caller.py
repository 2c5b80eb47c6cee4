"""Calls a user's functions for the runner, which holds this file as text.

Standard input is a socket. Each message on it asks for a helper, and brings descriptors: a socket
for that helper, and then its buffers. Its lines are the source, the function, and the arguments:

    buffer|result|verdict TYPE INDEX OFFSET BYTES
    scalar|struct TYPE BITS [TYPE BITS]...

Each message on a helper's socket asks for one call, and holds its rounding mode. The reply is 0; or
A for a failed assertion or E for another failure, then one line about it, and then any traceback.
"""

import sys

# The current folder must not hide a module, as it would not from a script elsewhere.
sys.path[:] = [folder for folder in sys.path if folder]

import contextlib
import ctypes
import functools
import importlib.machinery
import mmap
import os
import re
import select
import signal
import socket
import traceback
import types
import warnings
from collections.abc import Callable
from typing import Any

MODULE = "__ksweep__"  # the name of no other module, and not __main__


def make_argument(line: str, buffers: "list[int]") -> Any:
    import numpy

    kind, *words = line.split()
    if kind in ("buffer", "result", "verdict"):
        dtype = numpy.dtype(words[0])
        index, offset, size = map(int, words[1:])
        return numpy.ndarray(size // dtype.itemsize, dtype, mmap.mmap(buffers[index], 0), offset)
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


def load(path: str, name: str, lines: "list[str]", buffers: "list[int]") -> "Callable[[], None]":
    arguments = [make_argument(line, buffers) for line in lines]
    last = lines[-1].split()[0]
    result = arguments.pop() if last in ("result", "verdict") else None

    if "numpy.random" in sys.modules:  # or every fork would draw the same numbers
        sys.modules["numpy.random"].seed()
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


def answer(runner: socket.socket, terms: str, buffers: "list[int]") -> None:
    path, name, *lines = terms.split("\n")
    set_rounding = ctypes.CDLL("libm.so.6").fesetround
    call = None

    while request := runner.recv(16):
        reply = "0"
        try:
            call = call or load(path, name, lines, buffers)
            set_rounding(int.from_bytes(request, sys.byteorder))
            call()
        except BaseException as error:
            reply = describe(error, path)
        set_rounding(0)
        sys.stdout.flush()
        runner.send(reply.encode(errors="replace")[:60000])


def in_child(work: "Callable[[], None]") -> int:
    child = os.fork()
    if child == 0:
        try:
            work()
        finally:
            os._exit(0)
    return child


def watch(terms: str, files: "list[int]") -> None:
    """Stops a helper when the runner hangs up. One that dies is reported, and replaced."""
    runner = socket.socket(fileno=files[0])
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    while True:
        ending, alive = os.pipe()
        helper = in_child(lambda: answer(runner, terms, files[1:]))
        os.close(alive)

        poll = select.poll()
        poll.register(runner, select.POLLHUP)
        poll.register(ending, select.POLLHUP)
        poll.poll()
        os.close(ending)
        os.kill(helper, signal.SIGKILL)
        code = os.waitstatus_to_exitcode(os.waitpid(helper, 0)[1])
        how = f"with exit code {code}" if code >= 0 else f"by a signal: {signal.strsignal(-code)}"
        runner.send(f"EPython ended {how}".encode())  # raises if the runner has hung up


def import_ahead(path: str) -> None:
    """These imports are slow, and bear a fork. Any failure shows again in the helper."""
    with contextlib.suppress(Exception), open(path, errors="replace") as source:
        names = re.findall(r"^(?:import|from) ((?:numpy|scipy|torch)\b[\w.]*)", source.read(), re.M)
        for name in ["numpy", *names]:
            importlib.import_module(name)


def serve() -> None:
    runner = socket.socket(fileno=os.dup(0))
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    while True:
        message, files, *_ = socket.recv_fds(runner, 1 << 17, 64)
        if not message:
            os._exit(0)
        terms = os.fsdecode(message)
        import_ahead(terms.split("\n")[0])
        in_child(functools.partial(watch, terms, files))
        for file in files:
            os.close(file)


warnings.filterwarnings("ignore", ".*fork.*", DeprecationWarning)  # BLAS has idle threads
serve()
