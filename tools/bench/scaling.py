#!/usr/bin/env python3
"""Shows how spv-opt's time and memory grow with ten times the input, on ordinary and on awkward shapes."""

import argparse
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from statistics import median

from compare import VULKAN, measure, output, peak_mib

RUNS = 7
CLEAN_UP = ["--canonicalize", "--cse"]


def kernels(size: int) -> Iterator[str]:
    yield output([sys.executable, Path(__file__).with_name("gen.py"), "kernels", f"--size={size}"]).decode()


def one_value_used_everywhere(size: int) -> Iterator[str]:
    yield "func.func @f(%x: i32, %v0: i32) -> i32 {"
    for i in range(size):
        yield f"  %v{i + 1} = arith.muli %v{i}, %x : i32"
    yield f"  return %v{size} : i32\n}}"


def blocks(size: int) -> Iterator[str]:
    yield "func.func @f(%c: i1, %m: memref<i32>, %x: i32) {\n  cf.br ^b0"
    for i in range(size):
        yield f"^b{i}:\n  memref.store %x, %m[] : memref<i32>\n  cf.cond_br %c, ^b{i + 1}, ^b{size}"
    yield f"^b{size}:\n  return\n}}"


def symbols(size: int) -> Iterator[str]:
    for i in range(size):
        yield f"func.func @f{i}() {{\n  call @f{(i + 1) % size}() : () -> ()\n  return\n}}"


def types(size: int) -> Iterator[str]:
    for i in range(size):
        yield f"func.func private @f{i}(memref<{i}xf32>, vector<{i + 1}xi8>)"


def dense_constant(size: int) -> Iterator[str]:
    elements = ", ".join(f"{i % 9973}.5" for i in range(size))
    yield f'memref.global "private" constant @table : memref<{size}xf32> = dense<[{elements}]>'


# Shape -> (its text for a size, the larger size, the passes).
SHAPES: dict[str, tuple[Callable[[int], Iterator[str]], int, list[str]]] = {
    "kernels": (kernels, 12_000, VULKAN),
    "one-block": (one_value_used_everywhere, 1_000_000, CLEAN_UP),
    "blocks": (blocks, 100_000, CLEAN_UP),
    "symbols": (symbols, 100_000, CLEAN_UP),
    "types": (types, 100_000, CLEAN_UP),
    "dense": (dense_constant, 6_400_000, CLEAN_UP),
}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shapes", nargs="*", help=f"default: {' '.join(SHAPES)}")
    parser.add_argument("--bin", type=Path, default=Path("target/release"))
    args = parser.parse_args()
    print(f"{'shape':12}{'MB':>6}{'CPU s':>8}{'growth':>8}{'MiB':>7}{'growth':>8}")
    with tempfile.TemporaryDirectory() as scratch:
        small, large = Path(scratch, "small.mlir"), Path(scratch, "large.mlir")
        for shape in args.shapes or SHAPES:
            text, size, passes = SHAPES[shape]
            small.write_text("\n".join(text(size // 10)))
            large.write_text("\n".join(text(size)))
            pair: list[list[object]] = [[args.bin / "spv-opt", *passes, file] for file in (small, large)]
            # In turn, so that a slow spell of the machine falls on both.
            runs = [[measure(argv)[1] for argv in pair] for _ in range(RUNS)]
            small_cpu, cpu = map(median, zip(*runs, strict=True))
            small_mib, mib = map(peak_mib, pair)
            megabytes = large.stat().st_size / 1e6
            print(
                f"{shape:12}{megabytes:6.0f}{cpu:8.2f}{cpu / small_cpu:7.1f}x{mib:7.0f}{mib / small_mib:7.1f}x",
                flush=True,
            )
    return 0


if __name__ == "__main__":
    sys.exit(main())
