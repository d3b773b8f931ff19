"""Runs every arith and math op on a device, for corner and random values, and compares the results with Python's.

Usage: elementwise.py PREFIX TARGET TYPE...
Each type gets one kernel, in which thread i applies all ops to the i-th pair of operands.
"""

import itertools
import json
import math
import operator
import random
import struct
import subprocess
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

CAPABILITIES = {
    "minimal": "Shader",
    "full": "Shader, Int8, Int16, Int64, Float16, Float64",
    "half-only": "Shader, Float16, Float64",
    "short-only": "Shader, Int16, Float64",
    "opencl": "Kernel, Addresses, Int8, Int16, Int64, Float64",
}
THREADS = 1024
Function = Callable[..., Any]
FORMATS = {"f16": "e", "f32": "f", "f64": "d"}


@dataclass
class Case:
    """`text` defines %r from %a and %b. `expect` gives its value, or None where that is undefined."""

    text: str
    result: str
    expect: Function
    error: float = 0


def width(ty: str) -> int:
    return int(ty.lstrip("bfi"))


def signed(bits: int, count: int) -> int:
    return (bits + (1 << count - 1)) % (1 << count) - (1 << count - 1)


def encode(value: float, ty: str) -> int:
    if ty == "bf16":
        single = encode(value, "f32")
        return 0x7FC0 if math.isnan(value) else single + 0x7FFF + (single >> 16 & 1) >> 16
    try:
        return int.from_bytes(struct.pack(FORMATS[ty], value), "little")
    except OverflowError:
        return encode(math.copysign(math.inf, value), ty)


def decode(bits: int, ty: str) -> Any:
    if ty == "bf16":
        return decode(bits << 16, "f32")
    if ty in FORMATS:
        return np.float64(struct.unpack(FORMATS[ty], bits.to_bytes(width(ty) // 8, "little"))[0])
    return signed(bits, width(ty))


def with_rhs(function: Function, rhs: Function) -> Function:
    return lambda a, b: function(a, rhs(b))


def within(function: Function, limit: float) -> Function:
    return lambda a, _: function(a) if abs(a) < limit else None


def directed(mode: str, ty: str) -> Function:
    def convert(a: Any, _: Any) -> Any:
        nearest = np.dtype(FORMATS[ty]).type(a)
        goal = {"downward": -np.inf, "upward": np.inf, "toward_zero": 0.0}[mode]
        is_wrong = nearest < a <= goal or goal <= a < nearest
        return np.nextafter(nearest, nearest.dtype.type(goal)) if is_wrong else nearest

    return convert


def integer_cases(ty: str, others: list[str]) -> Iterator[Case]:
    bits = width(ty)
    size = 1 << bits

    def unsigned(function: Callable[[int, int], Any]) -> Callable[[int, int], Any]:
        return lambda a, b: function(a % size, b % size)

    def truncated(a: int, b: int) -> int:
        return a // b if (a < 0) == (b < 0) else -(-a // b)

    def power(a: int, b: int) -> int | None:
        return pow(a, b % size, size) if b >= 0 or abs(a) == 1 else 0 if a else None

    plain: dict[str, Function] = {
        "addi": operator.add, "subi": operator.sub, "muli": operator.mul, "andi": operator.and_, "ori": operator.or_,
        "xori": operator.xor, "maxsi": max, "minsi": min, "maxui": unsigned(max), "minui": unsigned(min),
    }  # fmt: skip
    for name, function in plain.items():
        yield Case(f"%r = arith.{name} %a, %b : {ty}", ty, function)

    # %d is %b, but never 0 or -1, and %s is a valid shift.
    divisions: dict[str, Function] = {
        "divsi": truncated, "remsi": lambda a, b: a - b * truncated(a, b), "floordivsi": operator.floordiv,
        "ceildivsi": lambda a, b: -(-a // b), "divui": unsigned(operator.floordiv), "remui": unsigned(operator.mod),
        "ceildivui": unsigned(lambda a, b: -(-a // b)),
    }  # fmt: skip
    shifts: dict[str, Function] = {
        "shli": operator.lshift,
        "shrsi": operator.rshift,
        "shrui": unsigned(operator.rshift),
    }
    for name, divide in divisions.items() if bits > 2 else ():
        yield Case(f"%r = arith.{name} %a, %d : {ty}", ty, with_rhs(divide, lambda b: 3 if b in (0, -1) else b))
    for name, shift in shifts.items():
        yield Case(f"%r = arith.{name} %a, %s : {ty}", ty, with_rhs(shift, lambda b: b % bits))

    for name in ("eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge"):
        test = getattr(operator, name[-2:])
        yield Case(f"%r = arith.cmpi {name}, %a, %b : {ty}", "i1", unsigned(test) if name[0] == "u" else test)
    yield Case(f"%l, %r = arith.addui_extended %a, %b : {ty}, i1", "i1", unsigned(lambda a, b: a + b >= size))
    yield Case(f"%l, %r = arith.mulsi_extended %a, %b : {ty}", ty, lambda a, b: a * b >> bits)
    yield Case(f"%l, %r = arith.mului_extended %a, %b : {ty}", ty, unsigned(lambda a, b: a * b >> bits))
    yield Case(f"%r = math.absi %a : {ty}", ty, lambda a, _: abs(a))
    yield Case(f"%r = math.ctpop %a : {ty}", ty, unsigned(lambda a, _: a.bit_count()))
    yield Case(f"%r = math.ctlz %a : {ty}", ty, unsigned(lambda a, _: bits - a.bit_length()))
    yield Case(f"%r = math.cttz %a : {ty}", ty, lambda a, _: (a & -a).bit_length() - 1 if a else bits)
    yield Case(f"%r = math.ipowi %a, %b : {ty}", ty, power)

    for other in others:
        names = ("sitofp", "uitofp") if "f" in other else ("extsi", "extui") if width(other) > bits else ("trunci",)
        for name, read in zip(names, (lambda a, _: a, lambda a, _: a % size), strict=False):
            if other != ty and not (other == "bf16" and bits > 16):
                yield Case(f"%r = arith.{name} %a : {ty} to {other}", other, read)


def float_cases(ty: str, others: list[str], is_opencl: bool) -> Iterator[Case]:
    epsilon = {"bf16": 2**-7, "f16": 2**-10, "f32": 2**-23, "f64": 2**-52}[ty]
    # Vulkan asks little of its transcendental instructions, so formulas that use them inherit that.
    error = 8 * epsilon if is_opencl or ty == "f64" else max(4 * epsilon, 2e-5)

    def ordinary(function: Function, limit: float) -> Function:
        return lambda a, _: function(a) if is_opencl or (1 / 8 < abs(a) < limit and abs(abs(a) - 1) > 0.1) else None

    def unary(function: Function) -> Function:
        return lambda a, _: function(a)

    function: Function
    for name, function in {"addf": np.add, "subf": np.subtract, "mulf": np.multiply}.items():
        yield Case(f"%r = arith.{name} %a, %b : {ty}", ty, function)
    for name, function in {
        "maximumf": np.maximum,
        "minimumf": np.minimum,
        "maxnumf": np.fmax,
        "minnumf": np.fmin,
    }.items():
        yield Case(f"%r = arith.{name} %a, %b : {ty}", ty, function, sys.float_info.min)
    yield Case(f"%r = arith.divf %a, %b : {ty}", ty, np.divide, 2 * epsilon)
    yield Case(f"%r = arith.cmpf uno, %a, %b : {ty}", "i1", lambda a, b: np.isnan(a) or np.isnan(b))
    yield Case(f"%r = arith.cmpf ule, %a, %b : {ty}", "i1", lambda a, b: not a > b)
    yield Case(f"%r = math.copysign %a, %b : {ty}", ty, lambda a, b: None if np.isnan(b) else np.copysign(a, b))

    def round_away(a: Any) -> Any:
        return np.trunc(a) + np.copysign(abs(a - np.trunc(a)) >= 0.5, a)

    exact: dict[str, Function] = {
        "absf": abs,
        "floor": np.floor,
        "ceil": np.ceil,
        "trunc": np.trunc,
        "roundeven": np.rint,
        "round": round_away,
    }
    for name, function in exact.items():
        yield Case(f"%r = math.{name} %a : {ty}", ty, unary(function), sys.float_info.min)
    least = decode(round(1 / epsilon), ty)
    classes: dict[str, Function] = {
        "isnan": np.isnan,
        "isinf": np.isinf,
        "isfinite": np.isfinite,
        "isnormal": lambda a: least <= abs(a) < np.inf,
    }
    for name, function in classes.items():
        yield Case(f"%r = math.{name} %a : {ty}", "i1", unary(function))

    formulas: dict[str, Function] = {
        "cbrt": np.cbrt,
        "expm1": np.expm1,
        "log1p": np.log1p,
        "erf": math.erf,
        "erfc": math.erfc,
        "exp2": np.exp2,
    }
    for name, function in formulas.items():
        yield Case(f"%r = math.{name} %a : {ty}", ty, unary(function), error)
    for name in (
        "exp",
        "log",
        "log2",
        "log10",
        "sqrt",
        "sinh",
        "cosh",
        "tanh",
        "asin",
        "acos",
        "atan",
        "asinh",
        "acosh",
        "atanh",
    ):
        function = getattr(np, name.replace("a", "arc", 1) if name[0] == "a" else name)
        expect = unary(function) if ty == "f64" else ordinary(function, 4)
        yield Case(f"%r = math.{name} %a : {ty}", ty, expect, error if ty == "f64" else max(4 * error, 1e-3))
    for name in ("sin", "cos", "tan"):
        function = getattr(np, name)
        limit = 1e7 if ty == "f64" else 1.5
        yield Case(f"%r = math.{name} %a : {ty}", ty, within(function, limit), 4 * error)
    yield Case(f"%r = math.atan2 %a, %b : {ty}", ty, np.arctan2, error)
    yield Case(f"%r = math.powf %a, %b : {ty}", ty, np.float_power, 200 * error if ty == "f64" else 2 * error)
    yield Case(f"%r = math.fpowi %a, %three : {ty}, i32", ty, lambda a, _: a**-3.0, error)

    for other in others:
        if "f" in other and width(other) != width(ty) and (ty, other) != ("f64", "bf16"):
            name = "extf" if width(other) > width(ty) else "truncf"
            yield Case(f"%r = arith.{name} %a : {ty} to {other}", other, lambda a, _: a)
            for mode in ("downward", "upward", "toward_zero") if name == "truncf" and other != "bf16" else ():
                yield Case(f"%r = arith.truncf %a {mode} : {ty} to {other}", other, directed(mode, other))
        elif "f" not in other and width(other) > 1:
            bound = 2.0 ** (width(other) - 1)
            yield Case(f"%r = arith.fptosi %a : {ty} to {other}", other, within(int, bound))


def operands(ty: str) -> list[tuple[int, int]]:
    rng, bits = random.Random(1), width(ty)
    if "f" in ty:
        magnitudes = [0, 1, 0.5, 2, 2.5, 3, 1e-7, 0.49999997, 1e-4, 65519.0, 65520.0, 1e10, math.inf]
        corners = [encode(sign * value, ty) for value in magnitudes for sign in (1.0, -1.0)] + [encode(math.nan, ty)]
        others = [
            encode(rng.choice((1, -1)) * 2 ** rng.uniform(*rng.choice([(-3, 3), (-26, 10)])), ty)
            for _ in range(2 * THREADS)
        ]
    else:
        corners = [n % (1 << bits) for base in (0, 1 << bits - 1) for n in range(base - 3, base + 4)]
        others = [rng.getrandbits(bits) >> rng.choice((0, rng.randrange(bits))) for _ in range(2 * THREADS)]
    return [*itertools.product(corners, corners), *zip(others[::2], others[1::2], strict=False)][:THREADS]


def kernel(target: str, ty: str, cases: list[Case]) -> str:
    """Operands and results lie in pairs of 32-bit words."""
    is_opencl, bits = target == "opencl", width(ty)
    storage, id_type = ("CrossWorkgroup", "i64") if is_opencl else ("StorageBuffer", "i32")
    array = f"!spirv.array<{THREADS * (len(cases) + 2)} x vector<2xi32>{'' if is_opencl else ', stride=8'}>"
    pointer = f"!spirv.ptr<{array if is_opencl else f'!spirv.struct<({array} [0])>'}, {storage}>"
    abi = "" if is_opencl else "{spirv.interface_var_abi = #spirv.interface_var_abi<(0, 0)>}"

    def address(name: str, row: int) -> str:
        path, types = ("", "") if is_opencl else ("%zero, ", "i32, ")
        return f"""
        %row{name} = spirv.Constant {row * THREADS} : {id_type}
        %index{name} = spirv.IAdd %row{name}, %id : {id_type}
        %at{name} = spirv.AccessChain %data[{path}%index{name}]
            : {pointer}, {types}{id_type} -> !spirv.ptr<vector<2xi32>, {storage}>"""

    lines = []
    for row, name in enumerate("ab"):
        lines += [address(name, row), f'%pair{name} = spirv.Load "{storage}" %at{name} : vector<2xi32>']
        if bits == 64:
            lines.append(f"%{name} = spirv.Bitcast %pair{name} : vector<2xi32> to {ty}")
            continue
        lines.append(f"%word{name} = spirv.CompositeExtract %pair{name}[0 : i32] : vector<2xi32>")
        if bits < 32:
            # A difference leaves either value in the high bits of an emulated integer.
            lines.append(f"""
            %noise{name} = arith.constant 0x55555555 : i32
            %sum{name} = arith.addi %word{name}, %noise{name} : i32
            %left{name} = arith.trunci %sum{name} : i32 to i{bits}
            %right{name} = arith.trunci %noise{name} : i32 to i{bits}
            %bits{name} = arith.subi %left{name}, %right{name} : i{bits}""")
        lines.append(f"%{name} = arith.bitcast %{'bits' if bits < 32 else 'word'}{name} : i{bits} to {ty}")
    if "f" not in ty:
        lines.append(f"%last = arith.constant {bits - 1} : {ty}\n%s = arith.andi %b, %last : {ty}")
    if "f" not in ty and bits > 2:
        lines.append(f"""
        %one = arith.constant 1 : {ty}
        %safe = arith.constant 3 : {ty}
        %next = arith.addi %b, %one : {ty}
        %unsafe = arith.cmpi ule, %next, %one : {ty}
        %d = arith.select %unsafe, %safe, %b : {ty}""")

    for n, case in enumerate(cases):
        size = width(case.result)
        lines += [case.text.replace("%r", f"%r{n}").replace("%l", f"%l{n}"), address(str(n), n + 2)]
        if size == 64:
            lines.append(f"%out{n} = spirv.Bitcast %r{n} : {case.result} to vector<2xi32>")
        else:
            lines.append(f"%bits{n} = arith.bitcast %r{n} : {case.result} to i{size}")
            lines.append(f"%word{n} = arith.{'extui' if size < 32 else 'bitcast'} %bits{n} : i{size} to i32")
            lines.append(f"%out{n} = spirv.CompositeConstruct %word{n}, %zero : (i32, i32) -> vector<2xi32>")
        lines.append(f'spirv.Store "{storage}" %at{n}, %out{n} : vector<2xi32>')

    body = "\n".join(lines)
    return f"""
    module attributes {{spirv.target_env =
        #spirv.target_env<#spirv.vce<v1.3, [{CAPABILITIES[target]}], []>, #spirv.resource_limits<>>}} {{
        spirv.GlobalVariable @ids built_in("GlobalInvocationId") : !spirv.ptr<vector<3x{id_type}>, Input>
        spirv.func @ops(%data: {pointer} {abi}) "None"
            attributes {{spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [8, 1, 1]>}} {{
          %zero = spirv.Constant 0 : i32
          %three = arith.constant -3 : i32
          %builtin = spirv.mlir.addressof @ids : !spirv.ptr<vector<3x{id_type}>, Input>
          %ids = spirv.Load "Input" %builtin : vector<3x{id_type}>
          %id = spirv.CompositeExtract %ids[0 : i32] : vector<3x{id_type}>
          {body}
          spirv.Return
        }}
    }}"""


def run(prefix: str, target: str, text: str, data: Any) -> Any:
    api, environment = ("opencl", "spv1.3") if target == "opencl" else ("vulkan", "vulkan1.1")
    place = {"parameter": 0} if target == "opencl" else {"set": 0, "binding": 0}
    words = data.view(np.int32).ravel()
    argument = {"kind": "buffer", "element": "i32", "lanes": 1, "element_size": 4, "offset": 0}
    argument |= {"shape": [len(words)], "strides": [1], "places": [place]}
    reflection = {"version": 1, "api": api, "target": environment, "spirv_version": "1.3", "index_width": 32}
    reflection |= {"capabilities": CAPABILITIES[target].split(", "), "extensions": []}
    reflection |= {"entry_points": [{"name": "ops", "block_size": [8, 1, 1], "arguments": [argument]}]}
    Path(f"{prefix}.json").write_text(json.dumps(reflection))
    np.save(f"{prefix}.npy", words)
    lower = ["spv-opt", "--convert-math-to-spirv", "--convert-arith-to-spirv", "--reconcile-unrealized-casts"]
    lowered = subprocess.check_output(lower, input=text, text=True)
    models = "Physical64 OpenCL" if target == "opencl" else "Logical GLSL450"
    Path(f"{prefix}.mlir").write_text(lowered.replace("module", f"spirv.module {models}", 1))
    for command in (
        ["spv-opt", f"{prefix}.mlir", "--spirv-lower-abi-attrs", "--spirv-update-vce", "-o", f"{prefix}.spv"],
        ["spirv-val", "--target-env", environment, f"{prefix}.spv"],
        [
            "spv-run",
            f"{prefix}.spv",
            f"--device={api}",
            f"--grid={THREADS // 8}",
            f"--arg={prefix}.npy",
            f"--out-dir={prefix}.out",
        ],
    ):
        subprocess.run(command, check=True)
    return np.load(f"{prefix}.out/arg0.npy").view(np.uint64).reshape(data.shape)


def matches(case: Case, bits: int, wanted: Any) -> bool:
    if "f" not in case.result:
        return bits == int(wanted) % (1 << width(case.result))
    wanted_bits = encode(
        float(np.float32(wanted)) if isinstance(wanted, int) and case.result == "f32" else float(wanted), case.result
    )
    got, wanted = decode(bits, case.result), decode(wanted_bits, case.result)
    if bits == wanted_bits or (np.isnan(got) and np.isnan(wanted)):
        return True
    # A device may flush subnormal results.
    slack = {"f16": 2.0**-24, "f64": sys.float_info.min}.get(case.result, 2.0**-125) if case.error > 1e-20 else 0
    return bool(case.error and (got == wanted or abs(got - wanted) <= case.error * abs(wanted) + slack < np.inf))


def main() -> int:
    prefix, target, *types = sys.argv[1:]
    np.seterr(all="ignore")
    others = ["i1", "i8", "i16", "i32", "f16", "bf16", "f32"]
    others += [ty for ty, name in (("i64", "Int64"), ("f64", "Float64")) if name in CAPABILITIES[target]]
    failures = 0
    for ty in types:
        cases = list(float_cases(ty, others, target == "opencl") if "f" in ty else integer_cases(ty, others))
        pairs = operands(ty)
        data = np.zeros((len(cases) + 2, THREADS), np.uint64)
        data[:2] = np.array(pairs, np.uint64).T
        results = run(prefix, target, kernel(target, ty, cases), data)[2:].tolist()
        values = [(decode(a, ty), decode(b, ty)) for a, b in pairs]
        for case, row in zip(cases, results, strict=False):
            outcomes = ((pair, bits, case.expect(*pair)) for pair, bits in zip(values, row, strict=False))
            wrong = [entry for entry in outcomes if entry[2] is not None and not matches(case, *entry[1:])]
            for (a, b), bits, wanted in wrong[:2]:
                print(f"{case.text}: {a}, {b} gives {decode(bits, case.result)}, not {wanted} ({len(wrong)} wrong)")
            failures += len(wrong)
    return int(failures > 0)


if __name__ == "__main__":
    sys.exit(main())
