"""Print a module with COUNT of something: generate.py KIND COUNT"""

import sys

kind, count = sys.argv[1], int(sys.argv[2])


def repeat(text, separator="\n"):
    return separator.join(text.replace("$", str(index)) for index in range(count))


def shader(body):
    return f"spirv.module Logical GLSL450 requires #spirv.vce<v1.0, [Shader, Linkage], []> {{\n{body}\n}}"


def loops():
    store = "memref.store %x, %m[%n] : memref<?xf32>"
    body = repeat("scf.for %i$ = %n to %n2 step %n {") + store + repeat("}")
    arguments = "%m: memref<?xf32>, %x: f32, %n: index, %n2: index"
    return f"gpu.module @m {{ gpu.func @k({arguments}) kernel {{ {body} gpu.return }} }}"


def cases():
    switch = f"spirv.Switch %x : i32, [default: ^end, {repeat('$: ^end', ', ')}]"
    body = f"spirv.mlir.selection {{ {switch} ^end: spirv.mlir.merge }} spirv.Return"
    return shader(f'spirv.func @f(%x: i32) "None" {{ {body} }}')


def calls(callees):
    """Functions that store, and call those that `callees` gives for their number. Only the first is public."""

    def function(index):
        body = " ".join(f"call @f{callee}(%x, %m) : (f32, memref<f32>) -> ()" for callee in callees(index))
        store = "memref.store %x, %m[] : memref<f32>"
        return f"func.func {'private' if index else ''} @f{index}(%x: f32, %m: memref<f32>) {{ {store} {body} return }}"

    return "\n".join(map(function, range(count)))


KINDS = {
    "doubling": lambda: calls(lambda index: [index + 1] * 2 if index + 1 < count else []),
    "ring": lambda: calls(lambda index: [(index + step) % count for step in (1, 2, 3)]),
    "functions": lambda: repeat("func.func @f$() { %0 = spirv.Undef : !spirv.array<2 x f32> return }"),
    "loops": loops,
    "cases": cases,
    "types": lambda: f"func.func private @f({repeat('!spirv.array<1 x ')}f32{repeat('>')})",
    "members": lambda: shader(f"spirv.GlobalVariable @g : !spirv.ptr<!spirv.struct<({repeat('f32', ',')})>, Private>"),
    "parameters": lambda: shader(f'spirv.func @f({repeat("%a$: f32", ", ")}) "None" {{ spirv.Return }}'),
    "globals": lambda: shader(repeat("spirv.GlobalVariable @g$ : !spirv.ptr<f32, Private>")),
}
print(KINDS[kind]())
