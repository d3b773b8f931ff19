"""Python's values as the arguments of a run, and its outcome as Python's values."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import ml_dtypes
import numpy as np
from numpy.typing import NDArray

from ._errors import Error

if TYPE_CHECKING:
    from ._native import _Given, _Outcome, _Packed, _Port


def extra_dtype(scalar: str) -> np.dtype[Any] | None:
    """The dtype of ml_dtypes for a float that NumPy lacks, such as bf16 or f8E4M3FN."""
    name = "bfloat16" if scalar == "bf16" else re.sub(r"^f(\d)E", r"float\1_e", scalar).lower()
    return np.dtype(getattr(ml_dtypes, name)) if "float" in name and hasattr(ml_dtypes, name) else None


def literals(value: object, port: _Port) -> str:
    """A number, or the lanes of a vector, as the text of --arg."""
    # As objects, integers keep their value whatever their neighbours are.
    lanes = np.asarray(value, object).ravel().tolist()
    lanes = [lane.item() if isinstance(lane, np.generic) else lane for lane in lanes]
    if not all(isinstance(lane, int | float | complex) for lane in lanes):
        raise TypeError(f"expected a number, not {type(value).__name__}")
    if port["is_complex"]:
        lanes = [part for lane in lanes for part in (lane.real, lane.imag)]
    return ",".join(str(int(lane) if isinstance(lane, int) else lane) for lane in lanes)


def pack(value: object, port: _Port) -> _Packed:
    if port["kind"] == "memref" and not isinstance(value, np.ndarray):
        raise TypeError(f"a memref changes in place, so it takes a NumPy array, not {type(value).__name__}")
    array = np.asarray(value)
    dtype = array.dtype.str
    if array.dtype.type.__module__ == ml_dtypes.__name__:
        # NumPy spells most of these alike, so their names decide.
        is_same_integer = re.sub("^u?int", "i", array.dtype.name) == port["scalar"]
        is_same_float = array.dtype.type is getattr(extra_dtype(port["scalar"]), "type", None)
        dtype = f"|V{array.itemsize}" if is_same_integer or is_same_float else array.dtype.name
    return dtype, array.shape, array.tobytes()


def unpack(packed: _Packed, port: _Port) -> Any:
    dtype, shape, data = packed
    array = np.frombuffer(bytearray(data), extra_dtype(port["scalar"]) or dtype).reshape(shape)
    return array[()] if port["kind"] == "scalar" else array


class Call:
    """The arguments of one run, which works on copies of the arrays among them."""

    def __init__(self, values: Sequence[object], parameters: Sequence[_Port]) -> None:
        if len(values) != len(parameters):
            types = ", ".join(port["name"] for port in parameters)
            raise TypeError(f"expected {len(parameters)} arguments ({types}), but got {len(values)}")
        self.given: list[_Given] = []
        self.memrefs: dict[int, NDArray[Any]] = {}
        # The first memref with each view of memory and each type.
        originals: dict[tuple[object, ...], int] = {}
        for index, (value, port) in enumerate(zip(values, parameters, strict=True)):
            if port["kind"] == "memref" and isinstance(value, np.ndarray):
                view = (value.ctypes.data, value.shape, value.strides, value.dtype, port["name"])
                if originals.setdefault(view, index) != index:
                    self.given.append(originals[view])
                    continue
                self.memrefs[index] = value
            try:
                self.given.append(literals(value, port) if port["kind"] == "scalar" else pack(value, port))
            except TypeError as error:
                raise TypeError(f"argument {index}, of type {port['name']}: {error}") from None

    def finish(self, outcome: _Outcome, results: Sequence[_Port]) -> Any:
        """Updates the memrefs that have changed, all or none, and gives the results."""
        changed = {}
        for index, (before, after) in enumerate(zip(self.given, outcome["memrefs"], strict=True)):
            if after is not None and isinstance(before, tuple) and after[2] != before[2]:
                self.check_change(index)
                changed[index] = after[2]
        for index, data in changed.items():
            array = self.memrefs[index]
            array[...] = np.frombuffer(data, array.dtype).reshape(array.shape)
        values = tuple(map(unpack, outcome["results"], results))
        return values[0] if len(values) == 1 else values or None

    def check_change(self, index: int) -> None:
        array = self.memrefs[index]
        if not array.flags.writeable:
            raise Error(f"argument {index} is changed, but its array is read-only")
        for other, neighbour in self.memrefs.items():
            if other != index and np.shares_memory(array, neighbour):
                raise Error(
                    f"argument {index} is changed, and overlaps argument {other}; "
                    "two memrefs can share memory only as the same view with the same type"
                )
