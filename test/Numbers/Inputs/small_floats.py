"""Converts to and from every float format of 8 bits or fewer, and compares the results with those of ml_dtypes.

Usage: small_floats.py PREFIX SPV_RUN_FLAG...
"""

import subprocess
import sys
from pathlib import Path
from typing import Any

import ml_dtypes
import numpy as np

NAMES = (
    "4E2M1FN",
    "6E2M3FN",
    "6E3M2FN",
    "8E3M4",
    "8E4M3",
    "8E4M3FN",
    "8E4M3FNUZ",
    "8E4M3B11FNUZ",
    "8E5M2",
    "8E5M2FNUZ",
)
SIZE = 4096


def kernel() -> str:
    """Row 0 holds floats and row 1 codes. Each format adds a float rounded, a code extended, and the square of that."""
    memory = f"memref<?x{SIZE}xi32>"
    lines = [
        "%id = gpu.global_id x",
        *(f"%row{row} = arith.constant {row} : index" for row in range(2 + 3 * len(NAMES))),
    ]
    lines += [f"%word{row} = memref.load %data[%row{row}, %id] : {memory}" for row in (0, 1)]
    lines.append("%x = arith.bitcast %word0 : i32 to f32")
    for number, name in enumerate(NAMES):
        ty, bits = f"f{name}", f"i{name[0]}"
        lines += [
            f"%rounded{ty} = arith.truncf %x : f32 to {ty}",
            f"%code{ty} = arith.trunci %word1 : i32 to {bits}",
            f"%given{ty} = arith.bitcast %code{ty} : {bits} to {ty}",
            f"%square{ty} = arith.mulf %given{ty}, %given{ty} : {ty}",
        ]
        for row, value in enumerate(("rounded", "given", "square"), 2 + 3 * number):
            lines += [
                f"%single{row} = arith.extf %{value}{ty} : {ty} to f32",
                f"%word{row} = arith.bitcast %single{row} : f32 to i32",
                f"memref.store %word{row}, %data[%row{row}, %id] : {memory}",
            ]
    signature = f"@convert(%data: {memory}) kernel attributes {{known_block_size = array<i32: 64, 1, 1>}}"
    return "\n".join(["gpu.module @kernels {", f"gpu.func {signature} {{", *lines, "gpu.return", "}", "}"])


def main() -> int:
    prefix, *flags = sys.argv[1:]
    np.seterr(all="ignore")
    # Six bits of fraction reach every value and every tie. The last bit makes a near miss of some.
    steps = np.arange(SIZE // 2, dtype=np.uint32)
    magnitudes = ((127 - 20) << 23) + (steps * 77 // 64 << 17) + (steps % 3 == 0)
    magnitudes[:2] = 0, 0x7F80_0000
    data = np.zeros((2 + 3 * len(NAMES), SIZE), np.uint32)
    data[0] = np.concatenate([magnitudes, magnitudes | 1 << 31])
    data[1] = np.arange(SIZE)
    Path(f"{prefix}.mlir").write_text(kernel())
    np.save(f"{prefix}.npy", data.view(np.int32))
    files = [f"{prefix}.mlir", f"--arg={prefix}.npy", f"--out-dir={prefix}.out"]
    subprocess.run(["spv-run", *files, f"--grid={SIZE // 64}", *flags], check=True)
    results = np.load(f"{prefix}.out/arg0.npy").view(np.float32)[2:].reshape(len(NAMES), 3, SIZE)

    failures = 0
    for name, rows in zip(NAMES, results, strict=True):
        dtype: Any = getattr(ml_dtypes, f"float{name[0]}_{name[1:].lower()}")
        given = (data[1] % (1 << int(name[0]))).astype(np.uint8).view(dtype).astype(np.float32)
        for source, got in zip((data[0].view(np.float32), given, given * given), rows, strict=True):
            wanted = source.astype(dtype).astype(np.float32)
            wrong = np.flatnonzero(
                (got.view(np.uint32) != wanted.view(np.uint32)) & ~(np.isnan(got) & np.isnan(wanted))
            )
            for at in wrong[:3]:
                print(f"f{name}: {source[at]} gives {got[at]}, not {wanted[at]}")
            failures += len(wrong)
    return int(failures > 0)


if __name__ == "__main__":
    sys.exit(main())
