"""Prints a short kernel that asks for much: `kernels.py copy` or `kernels.py lanes`."""

import sys


def copy() -> tuple[str, str]:
    ty = "memref<" + "1x" * 19994 + "2x" * 6 + "f32>"
    return f"%a: {ty}, %b: {ty}", f"memref.copy %a, %b : {ty} to {ty}"


def lanes() -> tuple[str, str]:
    sums = "".join(f"%v{i + 1} = arith.addf %v{i}, %v{i} : vector<4096xf32>\n" for i in range(1200))
    load = "%c0 = arith.constant 0 : index\n%v0 = vector.load %a[%c0] : memref<?xf32>, vector<4096xf32>\n"
    return "%a: memref<?xf32>", f"{load}{sums}vector.store %v1200, %a[%c0] : memref<?xf32>, vector<4096xf32>"


arguments, body = {"copy": copy, "lanes": lanes}[sys.argv[1]]()
print(f"gpu.module @m {{\ngpu.func @k({arguments}) kernel {{\n{body}\ngpu.return\n}}\n}}")
