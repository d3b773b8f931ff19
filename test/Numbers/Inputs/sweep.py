"""Runs every float op over its whole range, and holds the results to docs/numbers.md, with numpy as the judge.

Usage: sweep.py PREFIX TYPE[,TYPE...] SPV_RUN_FLAG...
Thread i applies all ops to the i-th triple of operands. SWEEP_SIZE sets how many there are.
"""

import itertools
import math
import os
import subprocess
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path
from typing import Any

import numpy as np

Array = Any
SIZE = int(os.environ.get("SWEEP_SIZE", "8192"))
BLOCK = 64
MODES = ("to_nearest_even", "downward", "upward", "toward_zero", "to_nearest_away")


@dataclass(frozen=True)
class Format:
    """An IEEE 754 format. Its values are held in float64."""

    name: str
    bits: int
    precision: int

    @property
    def bias(self) -> int:
        return (1 << self.bits - self.precision - 1) - 1

    @property
    def least_normal(self) -> float:
        return math.ldexp(1, 1 - self.bias)

    @property
    def least(self) -> float:
        return math.ldexp(1, 2 - self.bias - self.precision)

    @property
    def largest(self) -> float:
        return math.ldexp(2 - math.ldexp(1, 1 - self.precision), self.bias)

    def decode(self, codes: Array) -> Array:
        if self.name == "bf16":
            return (codes.astype(np.uint32) << 16).view(np.float32).astype(np.float64)
        return codes.astype(f"u{self.bits // 8}").view(f"f{self.bits // 8}").astype(np.float64)

    def encode(self, values: Array) -> Array:
        if self.name == "bf16":
            return (values.astype(np.float32).view(np.uint32) >> 16).astype(np.uint64)
        return values.astype(f"f{self.bits // 8}").view(f"u{self.bits // 8}").astype(np.uint64)

    def round(self, values: Array, mode: str = MODES[0]) -> Array:
        unit = np.maximum(np.frexp(values)[1], 2 - self.bias) - self.precision
        whole = dict(zip(MODES, (np.rint, np.floor, np.ceil, np.trunc, round_away), strict=True))[mode]
        rounded = np.ldexp(whole(np.ldexp(values, -unit)), unit)
        inward = {"downward": values > 0, "upward": values < 0, "toward_zero": True}.get(mode, False)
        beyond = np.copysign(np.where(inward & np.isfinite(values), self.largest, np.inf), values)
        return np.where(abs(rounded) > self.largest, beyond, rounded).astype(np.float64)

    def round_exact(self, value: Fraction) -> float:
        exponent = abs(value.numerator).bit_length() - value.denominator.bit_length()
        exponent -= abs(value) < Fraction(2) ** exponent
        unit = Fraction(2) ** (max(exponent, 1 - self.bias) + 1 - self.precision)
        rounded = abs(round(value / unit) * unit)
        return (math.inf if rounded > self.largest else float(rounded)) * (-1 if value < 0 else 1)

    def flush(self, values: Array) -> Array:
        return np.where(abs(values) < self.least_normal, np.copysign(0, values), values)


FORMATS = {
    name: Format(name, bits, precision)
    for name, bits, precision in (("f16", 16, 11), ("bf16", 16, 8), ("f32", 32, 24), ("f64", 64, 53))
}


@dataclass
class Case:
    """`text` computes a `result` from %a, %b, %c and the integer %n. `error` is the relative error that is allowed."""

    text: str
    expect: Callable[..., Array]
    result: str
    error: float = 0
    mode: str = MODES[0]
    promised: Callable[..., Array] = lambda *_: True


def round_away(values: Array) -> Array:
    whole = np.trunc(values)
    return np.copysign(abs(whole) + (abs(values - whole) >= 0.5), values)


def extremum(pick: Callable[[Array, Array], Array], zero: Callable[[Array, Array], Array]) -> Callable[..., Array]:
    """Numpy may pick either of two zeros. `zero` tells from their signs whether the right one is negative."""
    return lambda a, b, *_: np.where(
        (a == 0) & (b == 0), np.where(zero(np.signbit(a), np.signbit(b)), -0.0, 0), pick(a, b)
    )


def fused(form: Format) -> Callable[..., Array]:
    def one(a: float, b: float, c: float) -> float:
        if not (math.isfinite(a) and math.isfinite(b) and a and b):
            return a * b + c
        return form.round_exact(Fraction(a) * Fraction(b) + Fraction(c)) if math.isfinite(c) else c

    return lambda a, b, c, _: np.array(
        [one(*triple) for triple in zip(a.tolist(), b.tolist(), c.tolist(), strict=True)]
    )


def cases(form: Format) -> Iterator[Case]:
    ty = form.name

    def op(name: str, count: int, function: Callable[..., Array], error: float = 0, result: str = ty) -> Case:
        operands = ", ".join(("%a", "%b", "%c")[:count])
        # Extended precision keeps the judge's own error out of the figure.
        widen = np.longdouble if error else np.float64
        return Case(f"{name} {operands} : {ty}", lambda *x: function(*map(widen, x[:count])), result, error)

    for name, binary in {"addf": np.add, "subf": np.subtract, "mulf": np.multiply, "remf": np.fmod}.items():
        yield op(f"arith.{name}", 2, binary)
    maximum, minimum = extremum(np.maximum, np.logical_and), extremum(np.minimum, np.logical_or)
    yield op("arith.maximumf", 2, maximum)
    yield op("arith.minimumf", 2, minimum)
    yield op("arith.maxnumf", 2, extremum(np.fmax, np.logical_and))
    yield op("arith.minnumf", 2, extremum(np.fmin, np.logical_or))
    yield op("arith.negf", 1, np.negative)
    yield Case(f"math.fma %a, %b, %c : {ty}", fused(form), ty)
    yield Case(f"math.copysign %a, %b : {ty}", lambda a, b, *_: np.copysign(a, b), ty, promised=lambda a, b, *_: b == b)
    exact = {
        "absf": abs,
        "floor": np.floor,
        "ceil": np.ceil,
        "trunc": np.trunc,
        "roundeven": np.rint,
        "round": round_away,
    }
    for name, unary in exact.items():
        yield op(f"math.{name}", 1, unary)

    tests: dict[str, Callable[..., Array]] = {
        "oeq": np.equal, "olt": np.less, "oge": np.greater_equal, "one": lambda a, b: (a < b) | (a > b),
        "une": np.not_equal, "ugt": lambda a, b: ~(a <= b), "uno": lambda a, b: np.isnan(a) | np.isnan(b),
    }  # fmt: skip
    for name, test in tests.items():
        yield op(f"arith.cmpf {name},", 2, test, result="i1")
    classes: dict[str, Callable[..., Array]] = {
        "isnan": np.isnan, "isinf": np.isinf, "isfinite": np.isfinite,
        "isnormal": lambda a: np.isfinite(a) & (abs(a) >= form.least_normal),
    }  # fmt: skip
    for name, test in classes.items():
        yield op(f"math.{name}", 1, test, result="i1")

    for other in FORMATS.values():
        if other.bits > form.bits:
            yield Case(f"arith.extf %a : {ty} to {other.name}", lambda a, *_: a, other.name)
        for mode in MODES if other.bits < form.bits else ():
            yield Case(f"arith.truncf %a {mode} : {ty} to {other.name}", lambda a, *_: a, other.name, mode=mode)
    yield Case(f"arith.sitofp %n : i32 to {ty}", lambda *x: x[3].astype(np.float64), ty)
    yield Case(f"arith.uitofp %n : i32 to {ty}", lambda *x: x[3].astype(np.uint32).astype(np.float64), ty)

    # Vulkan allows a quotient 2.5 places, if the divisor is moderate, and a square root what it takes from that.
    place = 0 if form.bits == 16 else 2.0 ** (1 - form.precision)
    quotient = op("arith.divf", 2, np.divide, 2.5 * place)
    if place:
        quotient.promised = lambda a, b, *_: (form.flush(b) == b) & ((abs(b) <= 1 / form.least_normal) | np.isinf(b))
    yield quotient
    yield op("math.sqrt", 1, np.sqrt, 4.5 * place)

    error = 1e-12 if ty == "f64" else 1e-4
    for name in ("cbrt", "exp", "exp2", "expm1", "log", "log2", "log10", "log1p"):
        yield op(f"math.{name}", 1, getattr(np, name), error)
    for name in ("sin", "cos", "tan", "sinh", "cosh", "tanh"):
        yield op(f"math.{name}", 1, getattr(np, name), error)
        yield op(f"math.a{name}", 1, getattr(np, f"arc{name}"), error)
    yield op("math.rsqrt", 1, lambda a: 1 / np.sqrt(a), error)
    yield op("math.erf", 1, np.vectorize(math.erf), error)
    yield op("math.erfc", 1, np.vectorize(math.erfc), error)
    yield op("math.atan2", 2, np.arctan2, error)
    yield op("math.powf", 2, np.power, error)
    yield Case(f"math.fpowi %a, %n : {ty}, i32", lambda a, b, c, n: np.longdouble(a) ** n, ty, error)
    yield Case(f"math.fpowi %a, %minus_three : {ty}, i32", lambda a, *_: np.longdouble(a) ** -3, ty, error)


def operands(form: Format) -> list[Array]:
    """Every pair of corners, then random bits, and ordinary numbers, and those near which a function is hard."""
    rng = np.random.default_rng(1)
    magnitudes = [0, form.least, form.least_normal, 0.5, 1, 2, 2.5, 3, 2**form.precision - 1, form.largest, math.inf]
    corners = [sign * magnitude for magnitude in magnitudes for sign in (1.0, -1.0)] + [math.nan]
    pairs = np.array(list(itertools.product(corners, corners))).T

    def mixture() -> Array:
        wobble = 1 + rng.integers(-4, 5, SIZE) * 2.0 ** -rng.integers(1, form.precision + 1, SIZE)
        kinds = [
            form.decode(rng.integers(0, 1 << form.bits, SIZE, np.uint64)),
            form.decode(rng.integers(0, 1 << form.bits, SIZE, np.uint64)),
            2 ** rng.uniform(-12, 12, SIZE),
            rng.uniform(0, 4, SIZE),
            rng.uniform(0, form.bias + form.precision, SIZE) * rng.choice([1, math.log(2)], SIZE),
            np.rint(2 ** rng.uniform(0, 30, SIZE)) * (math.pi / 2),
            rng.choice(magnitudes, SIZE) * wobble,
            rng.integers(0, 64, SIZE) / 2,
        ]
        return form.round(np.choose(rng.integers(0, len(kinds), SIZE), kinds) * rng.choice([1, -1], SIZE))

    a, b, c = mixture(), mixture(), mixture()
    a[: pairs.shape[1]], b[: pairs.shape[1]] = pairs
    # Sums that cancel, and products that lie on a tie but for a tiny addend, tell an fma from two roundings.
    c[1::4] = form.round(-a * b)[1::4]
    c[2::4] = form.round(a * b * 2.0 ** -rng.integers(form.precision - 2, 3 * form.precision, SIZE))[2::4]
    n = (rng.integers(-(2**31), 2**31, SIZE) >> rng.integers(0, 32, SIZE)).astype(np.int32)
    return [a, b, c, n]


def kernel(form: Format, all_cases: list[Case]) -> str:
    """Operands and results lie in 64 bits each."""
    memory = f"memref<?x{SIZE}xi64>"
    lines = ["%id = gpu.global_id x", "%minus_three = arith.constant -3 : i32"]
    lines += [f"%row{row} = arith.constant {row} : index" for row in range(4 + len(all_cases))]
    for row, (name, ty) in enumerate(zip("abcn", (form.name, form.name, form.name, "i32"), strict=True)):
        bits = width(ty)
        lines.append(f"%word_{name} = memref.load %data[%row{row}, %id] : {memory}")
        lines.append(f"%bits_{name} = arith.{'trunci' if bits < 64 else 'bitcast'} %word_{name} : i64 to i{bits}")
        lines.append(f"%{name} = arith.bitcast %bits_{name} : i{bits} to {ty}")
    for row, case in enumerate(all_cases, 4):
        bits = width(case.result)
        lines.append(f"%result{row} = {case.text}")
        lines.append(f"%bits{row} = arith.bitcast %result{row} : {case.result} to i{bits}")
        lines.append(f"%word{row} = arith.{'extui' if bits < 64 else 'bitcast'} %bits{row} : i{bits} to i64")
        lines.append(f"memref.store %word{row}, %data[%row{row}, %id] : {memory}")
    signature = f"@sweep(%data: {memory}) kernel attributes {{known_block_size = array<i32: {BLOCK}, 1, 1>}}"
    return "\n".join(["gpu.module @kernels {", f"gpu.func {signature} {{", *lines, "gpu.return", "}", "}"])


def width(ty: str) -> int:
    return int(ty.lstrip("bfi"))


def agrees(case: Case, got: Array, exact: Array, flushes: set[str]) -> Array:
    if case.result == "i1":
        return got == exact
    form = FORMATS[case.result]
    # Anything within the error may be rounded to the format.
    ends = [form.round(exact * (1 + np.longdouble(side * case.error)), case.mode) for side in (-1, 1)]
    low, high = np.minimum(*ends), np.maximum(*ends)
    if case.error and form.bits > 16:
        # The error of a subnormal result is that of the least normal one.
        slack = (exact != 0) * (abs(exact) < form.least_normal) * max(form.least, case.error * form.least_normal)
        low, high = low - slack, high + slack
    is_within = (low <= got) & (got <= high)
    if form.name in flushes:
        is_within |= (got == 0) & (np.minimum(abs(low), abs(high)) <= form.least_normal)
    return is_within & (np.signbit(got) == np.signbit(exact)) | np.isnan(got) & np.isnan(exact)


def sweep(prefix: str, form: Format, flags: list[str]) -> int:
    all_cases = list(cases(form))
    inputs = operands(form)
    data = np.zeros((4 + len(all_cases), SIZE), np.uint64)
    data[:4] = [*map(form.encode, inputs[:3]), inputs[3].astype(np.uint64)]
    Path(f"{prefix}.mlir").write_text(kernel(form, all_cases))
    np.save(f"{prefix}.npy", data.view(np.int64))
    files = [f"{prefix}.mlir", f"--arg={prefix}.npy", f"--out-dir={prefix}.out"]
    subprocess.run(["spv-run", *files, f"--grid={SIZE // BLOCK}", *flags], check=True)
    rows = np.load(f"{prefix}.out/arg0.npy").view(np.uint64)[4:]
    results = [
        row if case.result == "i1" else FORMATS[case.result].decode(row)
        for case, row in zip(all_cases, rows, strict=True)
    ]

    # If the device's own sum keeps subnormals, all else must. The other types of a conversion are not known to.
    keeps = agrees(all_cases[0], results[0], inputs[0] + inputs[1], set()).all()
    flushes = set(FORMATS) - ({form.name} if keeps else set())
    has_subnormals = np.any([(form.flush(x) != x) & (x == x) for x in inputs[:3]], axis=0)
    failures = 0
    for case, got in zip(all_cases, results, strict=True):
        exact = case.expect(*inputs)
        is_right = agrees(case, got, exact, flushes) | ~np.asarray(case.promised(*inputs))
        if not keeps or (case.result not in (form.name, "i1") and form.name == "bf16"):
            is_right |= has_subnormals
        for at in np.flatnonzero(~is_right)[:3]:
            shown = ", ".join(repr(x[at].item()) for x in inputs)
            print(f"{case.text}: {shown} gives {got[at]}, not {exact[at]} ({np.count_nonzero(~is_right)} wrong)")
        failures += np.count_nonzero(~is_right)
    subnormals = "kept" if keeps else "flushed"
    print(f"{form.name}: {len(all_cases)} ops on {SIZE} operands, {failures} wrong; subnormals {subnormals}")
    return int(failures)


def main() -> int:
    prefix, types, *flags = sys.argv[1:]
    np.seterr(all="ignore")
    return int(sum(sweep(prefix, FORMATS[name], flags) for name in types.split(",")) > 0)


if __name__ == "__main__":
    sys.exit(main())
