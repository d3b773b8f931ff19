"""Runs loads, stores, atomics and wide vectors on a device, and compares the results with numpy's.

Usage: accesses.py PREFIX TARGET TYPE...
Each type gets one kernel, with a row of results for each case. The type `wide` stands for the vector cases.
"""

import json
import subprocess
import sys
from collections.abc import Iterator
from functools import reduce
from pathlib import Path
from typing import Any

import numpy as np

STORAGE = "StorageBuffer8BitAccess, StorageBuffer16BitAccess"
CAPABILITIES = {
    "minimal": "Shader",
    "arithmetic-only": "Shader, Int8, Int16, Float16",
    "storage-only": f"Shader, {STORAGE}",
    "full": f"Shader, Int8, Int16, Int64, Int64Atomics, Float16, Float64, AtomicFloat32AddEXT, {STORAGE}",
    "opencl": "Kernel, Addresses, Int8, Int16, Int64, Int64Atomics, Float64",
}
EXTENSIONS = "SPV_KHR_8bit_storage, SPV_KHR_16bit_storage, SPV_EXT_shader_atomic_float_add"
THREADS = 16
CELLS = 4

# The text of a case, and the row that it leaves. `%row` is that row, and `%x` is the element `%t` of `%in`.
Case = tuple[str, Any]


def unsigned(function: Any) -> Any:
    return lambda a, b: function(a.view(f"u{a.itemsize}"), b.view(f"u{a.itemsize}")).view(a.dtype)


def updates(ty: str) -> dict[str, Any]:
    bitwise = {"andi": np.bitwise_and, "ori": np.bitwise_or, "xori": np.bitwise_xor}
    extremes = {"maximumf": np.maximum, "minimumf": np.minimum, "maxnumf": np.fmax, "minnumf": np.fmin}
    if ty == "i1":
        return bitwise | {"addi": np.bitwise_xor, "maxu": np.maximum}
    if "f" in ty:
        return extremes | {"addf": np.add, "mulf": np.multiply}
    orders = {"maxs": np.maximum, "mins": np.minimum, "maxu": unsigned(np.maximum), "minu": unsigned(np.minimum)}
    return bitwise | orders | {"addi": np.add, "muli": np.multiply}


def access_cases(ty: str, data: Any, start: Any) -> Iterator[Case]:
    yield "memref.store %x, %row[%t] : !row", data
    for allocate, space in (("alloc", "workgroup"), ("alloca", "private")):
        local = f"memref<{THREADS}x{ty}, #gpu.address_space<{space}>>"
        text = f"""%local = memref.{allocate}() : {local}
            memref.store %x, %local[%t] : {local}
            %y = memref.load %local[%t] : {local}
            memref.store %y, %row[%t] : !row"""
        yield text, data
    view = f"memref<{CELLS}x{ty}, strided<[?], offset: ?>>"
    text = f"""%view = memref.subview %in[%quarter][{CELLS}][%c4] : !in to {view}
        %y = memref.load %view[%cell] : {view}
        memref.store %y, %row[%t] : !row"""
    yield text, data.reshape(CELLS, -1).T.ravel()
    text = f"""%first = arith.subi %t, %cell : index
        %v = vector.load %in[%first] : !in, vector<4x{ty}>
        %w = vector.shuffle %v, %v [3, 2, 1, 0] : vector<4x{ty}>, vector<4x{ty}>
        %leads = arith.cmpi eq, %first, %t : index
        scf.if %leads {{ vector.store %w, %row[%first] : !row, vector<4x{ty}> }}"""
    yield text, data.reshape(-1, 4)[:, ::-1].ravel()
    for kind, function in updates(ty).items():
        update = f"%old = memref.atomic_rmw {kind} %x, %row[%{{}}] : ({ty}, !row) -> {ty}"
        yield update.format("cell"), np.r_[reduce(function, data.reshape(-1, CELLS), start[:CELLS]), start[CELLS:]]
        yield update.format("t") + "\nmemref.store %old, %row[%t] : !row", start
    yield f"%old = memref.atomic_rmw assign %x, %row[%t] : ({ty}, !row) -> {ty}", data
    text = f"""%old = memref.generic_atomic_rmw %row[%cell] : !row {{
        ^bb0(%now: {ty}):
          %next = arith.sub{"f" if "f" in ty else "i"} %now, %x : {ty}
          memref.atomic_yield %next : {ty}
        }}"""
    rest = reduce(np.bitwise_xor if ty == "i1" else np.subtract, data.reshape(-1, CELLS), start[:CELLS])
    yield text, np.r_[rest, start[CELLS:]]


def vector_cases(data: Any) -> Iterator[Case]:
    flat, grid, tall = "vector<16xi32>", "vector<2x8xi32>", "vector<8x2xi32>"

    def case(text: str, wanted: Any, ty: str = flat) -> Case:
        before = f"%v = vector.load %in[%c0] : !in, {flat}\n%g = vector.shape_cast %v : {flat} to {grid}"
        after = f"%s = vector.shape_cast %r : {ty} to {flat}\nvector.store %s, %row[%c0] : !row, {flat}"
        return f"{before}\n{text}\n{after}", np.broadcast_to(np.ravel(wanted), THREADS)

    yield case(f"%r = vector.transpose %g, [1, 0] : {grid} to {tall}", data.reshape(2, 8).T, tall)
    text = f"""%r = scf.for %i = %c0 to %c4 step %c1 iter_args(%a = %g) -> {grid} {{
        %is_first = arith.cmpi eq, %i, %c0 : index
        %b = scf.if %is_first -> {grid} {{ scf.yield %a : {grid} }} else {{
          %p = arith.muli %a, %g : {grid}
          scf.yield %p : {grid}
        }}
        scf.yield %b : {grid} }}"""
    yield case(text, data**4, grid)
    text = f"""%p = vector.extract_strided_slice %v {{offsets = [3], sizes = [7], strides = [1]}}
          : {flat} to vector<7xi32>
        %m = vector.reduction <maxsi>, %p : vector<7xi32> into i32
        %n = vector.reduction <xor>, %v, %m : {flat} into i32
        %r = vector.broadcast %n : i32 to {flat}"""
    yield case(text, np.bitwise_xor.reduce(data) ^ data[3:10].max())
    text = f"""%a, %b = vector.deinterleave %v : {flat} -> vector<8xi32>
        %r = vector.interleave %b, %a : vector<8xi32> -> {flat}"""
    yield case(text, data.reshape(8, 2)[:, ::-1])
    text = f"""%at = gpu.grid_dim x
        %e = vector.extract %g[%at, 5] : i32 from {grid}
        %r = vector.insert %e, %g[0, %at] : i32 into {grid}"""
    yield case(text, np.r_[data[0], data[13], data[2:]], grid)
    text = f"""%steps = vector.step : vector<16xindex>
        %r = arith.index_cast %steps : vector<16xindex> to {flat}"""
    yield case(text, np.arange(THREADS))


def kernel(target: str, ty: str, texts: list[str]) -> str:
    rows = "\n".join(
        f"""%at{row} = arith.constant {row} : index
        scf.if %always {{
          %row = memref.subview %out[%at{row}, 0][1, {THREADS}][1, 1] : !out to !row
          {text}
        }}"""
        for row, text in enumerate(texts)
    )
    constants = "\n".join(f"%c{number} = arith.constant {number} : index" for number in (0, 1, 4))
    return f"""!in = memref<{THREADS}x{ty}>
    !out = memref<{len(texts)}x{THREADS}x{ty}>
    !row = memref<{THREADS}x{ty}, strided<[1], offset: ?>>
    module attributes {{gpu.container_module, spirv.target_env =
        #spirv.target_env<#spirv.vce<v1.3, [{CAPABILITIES[target]}], [{EXTENSIONS}]>, #spirv.resource_limits<>>}} {{
      gpu.module @device {{
        gpu.func @cases(%in: !in, %out: !out) kernel
            attributes {{spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [{THREADS}, 1, 1]>}} {{
          {constants}
          %always = arith.constant true
          %t = gpu.thread_id x
          %cell = arith.remui %t, %c4 : index
          %quarter = arith.divui %t, %c4 : index
          %x = memref.load %in[%t] : !in
          {rows}
          gpu.return
        }}
      }}
    }}"""


def run(prefix: str, target: str, text: str, buffers: list[Any]) -> Any:
    is_opencl = target == "opencl"
    api, environment = ("opencl", "spv1.3") if is_opencl else ("vulkan", "vulkan1.1")
    arguments = []
    for index, buffer in enumerate(buffers):
        words = buffer.ravel().view(np.int32)
        np.save(f"{prefix}.{index}.npy", words)
        place = {"parameter": index} if is_opencl else {"set": 0, "binding": index}
        layout = {"offset": 0, "shape": [len(words)], "strides": [1], "places": [place]}
        arguments.append({"kind": "buffer", "element": "i32", "lanes": 1, "element_size": 4} | layout)
    reflection = {"version": 1, "api": api, "target": environment, "spirv_version": "1.3", "index_width": 32}
    reflection |= {"capabilities": CAPABILITIES[target].split(", ")}
    reflection |= {"extensions": [] if is_opencl else EXTENSIONS.split(", ")}
    reflection |= {"entry_points": [{"name": "cases", "block_size": [THREADS, 1, 1], "arguments": arguments}]}
    Path(f"{prefix}.json").write_text(json.dumps(reflection))
    Path(f"{prefix}.mlir").write_text(text)
    lower = ["--spirv-unroll-vectors", f"--convert-gpu-to-spirv=use-64bit-index={str(is_opencl).lower()}"]
    files = [f"--arg={prefix}.0.npy", f"--arg={prefix}.1.npy", f"--out-dir={prefix}.out"]
    for command in (
        ["spv-opt", f"{prefix}.mlir", *lower, "--spirv-lower-abi-attrs", "--spirv-update-vce", "-o", f"{prefix}.spv"],
        ["spirv-val", "--target-env", environment, f"{prefix}.spv"],
        ["spv-run", f"{prefix}.spv", f"--device={api}", "--grid=1", *files],
    ):
        subprocess.run(command, check=True)
    return np.load(f"{prefix}.out/arg1.npy")


def stored(values: Any, ty: str) -> Any:
    return (values.view(np.uint32) >> 16).astype(np.uint16) if ty == "bf16" else values


def main() -> int:
    prefix, target, *types = sys.argv[1:]
    random = np.random.default_rng(1)
    failures = 0
    for name in types:
        ty = "i32" if name == "wide" else name
        dtype = np.dtype({"i1": "i1", "bf16": "f4"}.get(ty) or f"{ty[0]}{int(ty[1:]) // 8}")
        if "f" in ty:
            # Sums and products of these are exact in any order.
            data, start = random.choice([-2, -1, -0.5, 0.5, 1, 2, 3], (2, THREADS)).astype(dtype)
        else:
            data, start = random.integers(0, 2 if ty == "i1" else 2**63, (2, THREADS)).astype(dtype)
        texts, rows = zip(*(vector_cases(data) if name == "wide" else access_cases(ty, data, start)), strict=True)
        before = stored(np.tile(start, (len(rows), 1)), ty)
        after = run(prefix, target, kernel(target, ty, list(texts)), [stored(data, ty), before])
        for text, got, row in zip(texts, after.view(before.dtype).reshape(before.shape), rows, strict=True):
            wanted = stored(np.array(row, dtype), ty)
            if not np.array_equal(got, wanted):
                print(f"{text}\n  gives {got}\n    not {wanted}")
                failures += 1
    return int(failures > 0)


if __name__ == "__main__":
    sys.exit(main())
