"""Compile MLIR kernels to SPIR-V, and run them on NumPy arrays.

module = spv_opt.Module.parse(text)
module.run(2.5, x, y, grid=1, device="vulkan")
module.compile("vulkan1.1")
binary = module.to_bytes()
"""

import json
import operator
import sys
import warnings
from collections.abc import Iterable, Sequence
from typing import Any, SupportsIndex, TypeAlias

from . import _native
from ._errors import Diagnostic, DiagnosticWarning, Error, InternalError, diagnostics_of

__all__ = ["Diagnostic", "DiagnosticWarning", "Error", "Extent", "InternalError", "Module"]
__version__: str = _native.VERSION

Extent: TypeAlias = SupportsIndex | Sequence[SupportsIndex]
"""The size of a grid or a block along x, or along up to three axes."""


def _extent(extent: Extent | None) -> str | None:
    if extent is None:
        return None
    sizes = extent if isinstance(extent, Iterable) else [extent]
    return ",".join(str(operator.index(size)) for size in sizes)


def _features(features: str | Sequence[str]) -> list[str]:
    return [name for name in features.split(",") if name] if isinstance(features, str) else list(features)


def _warn(records: Iterable[dict[str, Any]], depth: int) -> tuple[Diagnostic, ...]:
    """Issues the warnings among the diagnostics, as if from `depth` calls further out than the caller."""
    diagnostics = diagnostics_of(records)
    for diagnostic in diagnostics:
        if diagnostic.severity == "warning":
            warnings.warn(str(diagnostic), DiagnosticWarning, stacklevel=2 + depth)
    return diagnostics


def _show(printed: str, records: Iterable[dict[str, Any]]) -> None:
    print(printed, end="", file=sys.stdout)
    _warn(records, depth=2)


class Module:
    """A unit of IR. A method that fails raises `Error` and leaves the module as it was.

    Every method releases the GIL while it works. Threads that share a module take turns.
    """

    def __init__(self, native: _native.Module) -> None:
        """Use `Module.parse`."""
        if not isinstance(native, _native.Module):
            raise TypeError("use Module.parse to read a module")
        self._native = native

    @classmethod
    def parse(cls, source: str | bytes, name: str = "<string>") -> "Module":
        """Reads and verifies MLIR text, MLIR bytecode or a SPIR-V binary. Diagnostics show `name`."""
        return cls(_native.Module(name, source.encode() if isinstance(source, str) else bytes(memoryview(source))))

    def copy(self) -> "Module":
        """A module that later changes to this one do not reach."""
        return Module(self._native.copy())

    __copy__ = copy

    def run_passes(self, passes: str) -> tuple[Diagnostic, ...]:
        """Runs passes, named as inside --pass-pipeline: "canonicalize,cse". Returns their warnings and remarks."""
        return _warn(self._native.run_passes(passes), depth=1)

    def compile(
        self,
        target: str,
        *,
        features: str | Sequence[str] = (),
        block: Extent | None = None,
        kernel: str | None = None,
        fast_math: bool = False,
        subgroup_size: int | None = None,
    ) -> tuple[Diagnostic, ...]:
        """Lowers the kernels to one spirv.module, as spv-opt's flags of these names do. Returns the warnings."""
        options = {
            "name": target,
            "features": _features(features),
            "block": _extent(block),
            "kernel": kernel,
            "fast_math": fast_math,
            "subgroup_size": subgroup_size,
        }
        return _warn(self._native.compile(options), depth=1)

    def to_text(self) -> str:
        """The MLIR text."""
        return self._native.to_text()

    __str__ = to_text

    def to_bytes(self) -> bytes:
        """The binary of the one spirv.module within."""
        return self._native.to_bytes()

    def to_bytecode(self) -> bytes:
        """The MLIR bytecode."""
        return self._native.to_bytecode()

    def reflection(self) -> dict[str, Any]:
        """How a host calls the compiled kernels: the JSON of --emit=reflect."""
        reflection: dict[str, Any] = json.loads(self._native.reflection())
        return reflection

    def weights(self) -> bytes:
        """The constants that the launch plans of a compiled tensor program read."""
        return self._native.weights()

    def run(
        self,
        *arguments: object,
        kernel: str | None = None,
        grid: Extent | None = None,
        block: Extent | None = None,
        device: str = "cpu",
        target: str | None = None,
        features: str | Sequence[str] = (),
        fast_math: bool = False,
        subgroup_size: int | None = None,
        check: bool = False,
        rtol: float | None = None,
        atol: float | None = None,
        index_width: int = 64,
        max_memory: int | None = None,
        max_branches: int | None = None,
        threads: int | None = None,
    ) -> Any:
        """Runs a kernel or a function, as spv-run's flags of these names do.

        A memref takes a NumPy array, which changes in place. Returns None, the one result, or a tuple of several.
        What is compiled for a device is kept until the module changes.
        """
        # The tools import this file too, and should not wait for NumPy.
        from ._arrays import Call

        options = {
            "kernel": kernel,
            "grid": _extent(grid),
            "block": _extent(block),
            "device": device,
            "target": target,
            "features": _features(features),
            "fast_math": fast_math,
            "subgroup_size": subgroup_size,
            "check": check,
            "rtol": rtol,
            "atol": atol,
            "index_width": index_width,
            "max_memory": max_memory,
            "max_branches": max_branches,
            "threads": threads,
        }
        signature = self._native.signature(options)
        call = Call(arguments, signature["parameters"])
        return call.finish(self._native.run(call.given, options, _show), signature["results"])
