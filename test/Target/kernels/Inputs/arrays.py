"""Writes the inputs of small-types.mlir to a folder, or checks its results there."""

import sys
from pathlib import Path

import numpy

folder = Path(sys.argv[2])
if sys.argv[1] == "write":
    folder.mkdir(exist_ok=True)
    numpy.save(folder / "nibbles.npy", numpy.int8([7, -1]))
    numpy.save(folder / "too-wide.npy", numpy.int8([7, 16]))
    numpy.save(folder / "numbers.npy", numpy.complex64([1 + 2j, -3j]))
else:
    expected = [numpy.int8([2, -6]), numpy.complex64([-2 + 1j, 3]), numpy.uint8([0x2B, 0xF9])]
    for index, wanted in enumerate(expected):
        got = numpy.load(folder / f"arg{index}.npy")
        assert got.dtype == wanted.dtype and (got == wanted).all(), (index, got)
