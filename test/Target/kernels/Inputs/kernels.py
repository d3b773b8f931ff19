"""Prints a kernel that tries every op of one family: `kernels.py complex`, or `kernels.py i4` for any width."""

import sys


def kernel(arguments: str, lines: list[str], results: list[str], ty: str) -> str:
    out = f"memref<16x{len(results)}x{ty}>"
    stores = [f"affine.store {result}, %out[symbol(%t), {at}] : {out}" for at, result in enumerate(results)]
    head = f"gpu.func @all({arguments}, %out: {out}) kernel attributes {{known_block_size = array<i32: 16, 1, 1>}} {{"
    return "\n".join(["gpu.module @kernels {", head, "%t = gpu.thread_id x", *lines, *stores, "gpu.return", "}", "}"])


def load_pair(ty: str) -> tuple[str, list[str]]:
    memref = f"memref<16x2x{ty}>"
    return f"%in: {memref}", [f"%{name} = affine.load %in[symbol(%t), {at}] : {memref}" for at, name in enumerate("ab")]


def complex_numbers() -> str:
    ty = "complex<f32>"
    arguments, lines = load_pair(ty)
    unary = ["neg", "conj", "sign", "sqrt", "rsqrt", "exp", "expm1", "log", "log1p", "sin", "cos", "tan", "tanh"]
    binary = ["add", "sub", "mul", "div", "pow", "atan2"]
    lines += [f"%{op} = complex.{op} %a : {ty}" for op in [*unary, "abs", "angle"]]
    lines += [f"%{op} = complex.{op} %a, %b : {ty}" for op in [*binary, "neq"]]
    lines += [
        f"%polar = complex.create %abs, %angle : {ty}",
        "%three = arith.constant -3 : i32",
        f"%powi = complex.powi %a, %three : {ty}, i32",
        f"%chosen = arith.select %neq, %a, %polar : {ty}",
    ]
    return kernel(arguments, lines, [f"%{op}" for op in [*unary, *binary, "polar", "powi", "chosen"]], ty)


def integers(ty: str) -> str:
    arguments, lines = load_pair(ty)
    lines += [f"%{name} = arith.constant {value} : {ty}" for name, value in [("zero", 0), ("one", 1), ("three", 3)]]
    # A sum leaves bits above the width, which no other op may see.
    lines += [f"%x = arith.addi %a, %b : {ty}", f"%y = arith.muli %a, %b : {ty}"]
    lines += [f"%small = arith.andi %y, %three : {ty}", f"%divisor = arith.addi %small, %one : {ty}"]
    ops = {op: f"arith.{op} %x, %y : {ty}" for op in ["subi", "xori", "minsi", "minui", "maxsi", "maxui"]}
    divisions = ["divsi", "divui", "remsi", "remui", "ceildivsi", "ceildivui", "floordivsi"]
    ops |= {op: f"arith.{op} %x, %divisor : {ty}" for op in divisions}
    ops |= {op: f"arith.{op} %x, %small : {ty}" for op in ["shli", "shrsi", "shrui"]}
    ops |= {op: f"math.{op} %y : {ty}" for op in ["absi", "ctlz", "cttz", "ctpop"]}
    lines += [f"%{name} = {op}" for name, op in ops.items()]
    lines += [
        f"%low, %signed = arith.mulsi_extended %x, %y : {ty}",
        f"%same, %unsigned = arith.mului_extended %x, %y : {ty}",
        f"%sum, %carry = arith.addui_extended %x, %y : {ty}, i1",
        f"%less = arith.cmpi slt, %x, %y : {ty}",
        f"%carried = arith.extui %carry : i1 to {ty}",
        f"%is_less = arith.extsi %less : i1 to {ty}",
        f"%float = arith.sitofp %shrsi : {ty} to f32",
        "%half = arith.constant 0.5 : f32",
        "%halved = arith.mulf %float, %half : f32",
        f"%back = arith.fptosi %halved : f32 to {ty}",
        f"%counted = scf.for %i = %zero to %divisor step %three iter_args(%n = %x) -> {ty} : {ty} {{",
        f"%next = arith.subi %n, %i : {ty}",
        f"scf.yield %next : {ty}",
        "}",
        "%c0 = arith.constant 0 : index",
    ]
    others = ["low", "signed", "unsigned", "carried", "is_less", "back", "counted"]
    if int(ty[1:]) < 32:  # A wider atomic needs a capability.
        lines.append(f"%old = memref.atomic_rmw maxs %y, %in[%t, %c0] : ({ty}, memref<16x2x{ty}>) -> {ty}")
        others.append("old")
    return kernel(arguments, lines, [f"%{name}" for name in [*ops, *others]], ty)


print(complex_numbers() if sys.argv[1] == "complex" else integers(sys.argv[1]))
