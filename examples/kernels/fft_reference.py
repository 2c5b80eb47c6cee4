"""The transforms in double precision, whatever the dtype is."""

import numpy as np
from numpy.typing import NDArray


def fft_reference(y: NDArray[np.floating], x: NDArray[np.floating], n: int) -> None:
    signals = x.astype(np.float64).view(np.complex128).reshape(-1, n)
    y[:] = np.fft.fft(signals).view(np.float64).ravel()
