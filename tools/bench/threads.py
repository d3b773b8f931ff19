#!/usr/bin/env python3
"""Shows what a second thread does for the wall time of lowering 10 MB of kernels."""

import argparse
import sys
import tempfile
from pathlib import Path
from statistics import median

from compare import VULKAN, measure
from scaling import kernels


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bin", type=Path, default=Path("target/release"))
    parser.add_argument("--runs", type=int, default=21)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        file = Path(scratch, "input.mlir")
        file.write_text("".join(kernels(1200)))
        argv: list[object] = [args.bin / "spv-opt", *VULKAN, file]
        runs = [[measure([*argv, f"--threads={count}"])[0] for count in (1, 2)] for _ in range(args.runs)]
    one, two = (median(run[side] for run in runs) for side in (0, 1))
    print(f"one thread {one:.3f} s, two threads {two:.3f} s: {two / one:.2f}")
    return 0


if __name__ == "__main__":
    sys.exit(main())
