"""Runs seeded random tensor programs, and compares the results with the CPU reference's on the program as written.

A column is a device of spv-run, or passes whose output the CPU reference runs: `bufferized` is upstream's pipeline
without fusion, and `scheduled` makes the kernels, in which the reference finds races and accesses out of bounds.
Every fourth program has sizes that are large enough for teams and tiles.
"""

import argparse
import math
import random
import subprocess
import sys
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

SIZES = [1, 1, 2, 3, 3, 4, 5, 7, 12]
LARGE_SIZES = [1, 2, 9, 16, 20, 33, 36, 64, 70, 132]
MAX_ELEMENTS = 600
MAX_LARGE_ELEMENTS = 10_000
PASSES = {
    "bufferized": [
        "--convert-elementwise-to-linalg",
        "--one-shot-bufferize=bufferize-function-boundaries deallocate",
        "--convert-linalg-to-loops",
    ],
    "scheduled": ["--convert-tensors-to-gpu"],
}


@dataclass(frozen=True)
class Size:
    number: int
    is_dynamic: bool

    def __str__(self) -> str:
        return "?" if self.is_dynamic else str(self.number)


Shape = tuple[Size, ...]


@dataclass(frozen=True)
class Tensor:
    name: str
    shape: Shape


def affine_map(loops: int, indices: Sequence[object]) -> str:
    return f"affine_map<({', '.join(f'd{at}' for at in range(loops))}) -> ({', '.join(f'd{at}' for at in indices)})>"


def count(shape: Shape) -> int:
    return math.prod(size.number for size in shape)


class Program:
    def __init__(self, seed: int) -> None:
        self.rng = random.Random(seed)
        self.element = self.rng.choice(["i32", "i32", "f32", "f32", "i64", "i8"])
        self.dynamic_share = self.rng.choice([0, 0, 0.3, 1])
        self.is_large = seed % 4 == 3
        self.sizes = (LARGE_SIZES if self.is_large else SIZES) + [0] * (seed % 16 in (0, 8, 15))
        self.max_elements = MAX_LARGE_ELEMENTS if self.is_large else MAX_ELEMENTS
        self.lines: list[str] = []
        self.arguments: list[Tensor] = []
        self.tensors: list[Tensor] = []
        self.depth = 0

    def type(self, shape: Shape) -> str:
        return f"tensor<{''.join(f'{size}x' for size in shape)}{self.element}>"

    def emit(self, text: str) -> str:
        name = f"%v{len(self.lines)}"
        self.lines.append(f"{name} = {text}")
        return name

    def make(self, text: str, shape: Shape) -> Tensor:
        return Tensor(self.emit(text), shape)

    def open(self, number: int) -> Size:
        return Size(number, self.rng.random() < self.dynamic_share)

    def size(self) -> Size:
        return self.open(self.rng.choice(self.sizes))

    def value(self, number: int) -> str:
        """An index that no fold can know."""
        return self.emit(f"arith.addi %zero, {self.emit(f'arith.constant {number} : index')} : index")

    def listed(self, sizes: Sequence[Size]) -> str:
        return f"[{', '.join(self.value(size.number) if size.is_dynamic else str(size) for size in sizes)}]"

    def empty(self, shape: Shape) -> Tensor:
        operands = ", ".join(self.value(size.number) for size in shape if size.is_dynamic)
        return self.make(f"tensor.empty({operands}) : {self.type(shape)}", shape)

    def scalar(self) -> str:
        return self.emit(f"arith.constant {self.rng.randint(-3, 3)}{'.0' * (self.element == 'f32')} : {self.element}")

    def filled(self, shape: Shape) -> Tensor:
        ty = self.type(shape)
        return self.make(
            f"linalg.fill ins({self.scalar()} : {self.element}) outs({self.empty(shape).name} : {ty}) -> {ty}", shape
        )

    def cast(self, tensor: Tensor, shape: Shape) -> Tensor:
        if tensor.shape == shape:
            return tensor
        return self.make(f"tensor.cast {tensor.name} : {self.type(tensor.shape)} to {self.type(shape)}", shape)

    def shaped(self, shape: Shape) -> Tensor:
        """An earlier tensor of this shape, or a new argument."""
        numbers = [size.number for size in shape]
        alike = [tensor for tensor in self.tensors if [size.number for size in tensor.shape] == numbers]
        if alike and self.rng.random() < 0.8:
            return self.cast(self.rng.choice(alike), shape)
        self.arguments.append(Tensor(f"%arg{len(self.arguments)}", shape))
        self.tensors.insert(0, self.arguments[-1])
        return self.arguments[-1]

    def any(self) -> Tensor:
        if not self.tensors or self.rng.random() < 0.05:
            shape = tuple(self.size() for _ in range(self.rng.randint(2 * self.is_large, 3)))
            return self.shaped(shape if count(shape) <= self.max_elements else shape[1:])
        return self.rng.choice(self.tensors[-2:] if self.rng.random() < 0.7 else self.tensors)

    def start(self, shape: Shape) -> Tensor:
        return self.filled(shape) if self.rng.random() < 0.6 else self.shaped(shape)

    def operator(self) -> str:
        names = (
            ["addf", "subf", "maximumf", "minimumf"]
            if self.element == "f32"
            else ["addi", "subi", "muli", "xori", "maxsi"]
        )
        return f"arith.{self.rng.choice(names)}"

    def generic(
        self, inputs: list[Tensor], output: Tensor, maps: list[str], kinds: list[str], reads_output: bool
    ) -> Tensor:
        names = [f"%e{len(self.lines)}_{at}" for at in range(len(inputs) + 1)]
        terms = names[: len(inputs) + reads_output]
        body = []
        if kinds and self.rng.random() < 0.2:
            body.append(f"%i = linalg.index {self.rng.randrange(len(kinds))} : index")
            body.append(f"%j = arith.index_cast %i : index to {self.element.replace('f', 'i')}")
            body.append(
                "%k = arith.sitofp %j : i32 to f32"
                if self.element == "f32"
                else f"%k = arith.addi %j, %j : {self.element}"
            )
            terms.insert(0, "%k")
        last = terms[0]
        for at, term in enumerate(terms[1:]):
            body.append(f"%t{at} = {self.operator()} {last}, {term} : {self.element}")
            last = f"%t{at}"
        ty = self.type(output.shape)
        iterators = ", ".join(f'"{kind}"' for kind in kinds)
        return self.make(
            f"linalg.generic {{indexing_maps = [{', '.join(maps)}], iterator_types = [{iterators}]}} "
            f"ins({', '.join(tensor.name for tensor in inputs)} : "
            f"{', '.join(self.type(tensor.shape) for tensor in inputs)}) "
            f"outs({output.name} : {ty}) {{ ^bb0({', '.join(f'{name}: {self.element}' for name in names)}): "
            f"{' '.join(body)} linalg.yield {last} : {self.element} }} -> {ty}",
            output.shape,
        )

    def map(self, source: Tensor) -> Tensor:
        """Transposes, broadcasts and combines."""
        can_grow = len(source.shape) < 3 and count(source.shape) <= MAX_ELEMENTS
        loops = [*source.shape, *[self.size()] * (can_grow and self.rng.random() < 0.2)]
        rank = len(loops)
        order = self.rng.sample(range(rank), rank) if self.rng.random() < 0.4 else range(rank)
        indices = [
            range(len(source.shape)),
            *(self.rng.sample(range(rank), self.rng.randint(0, rank)) for _ in range(self.rng.randint(0, 2))),
        ]
        inputs = [source, *(self.shaped(tuple(loops[at] for at in some)) for some in indices[1:])]
        shape = tuple(loops[at] for at in order)
        updates = self.rng.random() < 0.4
        output = self.shaped(shape) if updates else self.empty(shape)
        maps = [affine_map(rank, some) for some in [*indices, order]]
        return self.generic(inputs, output, maps, ["parallel"] * rank, updates and self.rng.random() < 0.6)

    def arithmetic(self, source: Tensor) -> Tensor:
        return self.make(
            f"{self.operator()} {source.name}, {self.shaped(source.shape).name} : {self.type(source.shape)}",
            source.shape,
        )

    def some_dimensions(self, source: Tensor) -> list[int]:
        return [at for at in range(len(source.shape)) if self.rng.random() < 0.5]

    def reduce(self, source: Tensor) -> Tensor:
        return self.reduce_to(source, self.some_dimensions(source))

    def normalize(self, source: Tensor) -> Tensor:
        """Combines each element with a reduction of its row, once or twice, as a softmax does."""
        rank = len(source.shape)
        kept = self.some_dimensions(source)
        maps = [affine_map(rank, some) for some in (range(rank), kept, range(rank))]
        for _ in range(self.rng.randint(1, 2)):
            self.tensors.append(self.reduce_to(source, kept))
            inputs = [source, self.tensors[-1]]
            source = self.generic(inputs, self.empty(source.shape), maps, ["parallel"] * rank, False)
        return source

    def reduce_to(self, source: Tensor, kept: list[int]) -> Tensor:
        rank = len(source.shape)
        kinds = ["parallel" if at in kept else "reduction" for at in range(rank)]
        maps = [affine_map(rank, range(rank)), affine_map(rank, kept)]
        return self.generic([source], self.start(tuple(source.shape[at] for at in kept)), maps, kinds, True)

    def named(self, name: str, left: Tensor, right: Tensor, shape: Shape) -> Tensor:
        ty = self.type(shape)
        inputs = f"{left.name}, {right.name} : {self.type(left.shape)}, {self.type(right.shape)}"
        return self.make(f"linalg.{name} ins({inputs}) outs({self.start(shape).name} : {ty}) -> {ty}", shape)

    def contract(self, source: Tensor) -> Tensor:
        if len(source.shape) == 1 and source.shape[0].number > 2:
            return self.named("conv_1d", source, self.shaped((self.open(2),)), (self.open(source.shape[0].number - 1),))
        if len(source.shape) not in (2, 3):
            return self.reduce(source)
        *batch, rows, inner = source.shape
        columns = self.size()
        return self.named(
            "batch_matmul" if batch else "matmul",
            source,
            self.shaped((*batch, inner, columns)),
            (*batch, rows, columns),
        )

    def window(self, shape: Shape) -> tuple[str, Shape]:
        """The lists of a random slice, and its shape."""
        offsets, sizes, strides = [], [], []
        for whole in shape:
            stride = self.rng.choice([1, 1, 2])
            offset = self.rng.randrange(whole.number)
            most = (whole.number - offset + stride - 1) // stride
            offsets.append(self.open(offset))
            sizes.append(self.open(self.rng.choice([most, self.rng.randint(1, most)])))
            strides.append(self.open(stride))
        drops_units = self.rng.random() < 0.5
        kept = tuple(size for size in sizes if size != Size(1, False) or not drops_units)
        return " ".join(map(self.listed, (offsets, sizes, strides))), kept

    def extract(self, source: Tensor, lists: str, shape: Shape) -> Tensor:
        return self.make(
            f"tensor.extract_slice {source.name}{lists} : {self.type(source.shape)} to {self.type(shape)}", shape
        )

    def slice(self, source: Tensor) -> Tensor:
        return self.extract(source, *self.window(source.shape)) if count(source.shape) else source

    def insert(self, source: Tensor) -> Tensor:
        if not count(source.shape):
            return source
        lists, shape = self.window(source.shape)
        part = self.arithmetic(self.extract(source, lists, shape)) if self.rng.random() < 0.5 else self.shaped(shape)
        return self.make(
            f"tensor.insert_slice {part.name} into {source.name}{lists} "
            f": {self.type(shape)} into {self.type(source.shape)}",
            source.shape,
        )

    @staticmethod
    def groups(rank: int, at: int) -> list[list[int]]:
        return [[one] for one in range(at)] + [[at, at + 1]] + [[one] for one in range(at + 2, rank)]

    def collapse(self, source: Tensor) -> Tensor:
        if len(source.shape) < 2:
            return self.expand(source)
        at = self.rng.randrange(len(source.shape) - 1)
        outer, inner = source.shape[at : at + 2]
        shape = (
            *source.shape[:at],
            Size(outer.number * inner.number, outer.is_dynamic or inner.is_dynamic),
            *source.shape[at + 2 :],
        )
        groups = self.groups(len(source.shape), at)
        return self.make(
            f"tensor.collapse_shape {source.name} {groups} : {self.type(source.shape)} into {self.type(shape)}", shape
        )

    def expand(self, source: Tensor) -> Tensor:
        if not 0 < len(source.shape) < 4:
            return source
        at = self.rng.randrange(len(source.shape))
        whole = source.shape[at]
        factor = self.rng.choice([one for one in range(1, max(whole.number, 2) + 1) if whole.number % one == 0])
        parts = [
            Size(whole.number // factor, whole.is_dynamic),
            Size(factor, whole.is_dynamic and self.rng.random() < 0.5),
        ]
        self.rng.shuffle(parts)
        shape = (*source.shape[:at], *parts, *source.shape[at + 1 :])
        lists = f"{self.groups(len(shape), at)} output_shape {self.listed(shape)}"
        return self.make(
            f"tensor.expand_shape {source.name} {lists} : {self.type(source.shape)} into {self.type(shape)}", shape
        )

    def pad(self, source: Tensor) -> Tensor:
        low, high = ([self.open(self.rng.choice([0, 0, 1, 2])) for _ in source.shape] for _ in range(2))
        shape = tuple(
            Size(sum(size.number for size in sizes), any(size.is_dynamic for size in sizes))
            for sizes in zip(source.shape, low, high, strict=True)
        )
        indices = ", ".join(f"%p{at}: index" for at in range(len(shape)))
        body = f"{{ ^bb0({indices}): tensor.yield {self.scalar()} : {self.element} }}"
        return self.make(
            f"tensor.pad {source.name} low{self.listed(low)} high{self.listed(high)} {body} "
            f": {self.type(source.shape)} to {self.type(shape)}",
            shape,
        )

    def concat(self, source: Tensor) -> Tensor:
        if not source.shape:
            return source
        at = self.rng.randrange(len(source.shape))
        other = self.shaped((*source.shape[:at], self.size(), *source.shape[at + 1 :]))
        shape = (
            *source.shape[:at],
            self.open(source.shape[at].number + other.shape[at].number),
            *source.shape[at + 1 :],
        )
        return self.make(
            f"tensor.concat dim({at}) {source.name}, {other.name} "
            f": ({self.type(source.shape)}, {self.type(other.shape)}) -> {self.type(shape)}",
            shape,
        )

    def region(self, inner: list[Tensor], shapes: list[Shape]) -> None:
        """Some steps that can use `inner` too, and then a yield."""
        outer = self.tensors
        self.tensors = [*outer, *inner]
        self.depth += 1
        for _ in range(self.rng.randint(0, 3)):
            self.step()
        names = [self.shaped(shape).name for shape in shapes]
        self.lines.append(f"scf.yield {', '.join(names)} : {', '.join(map(self.type, shapes))} }}")
        self.depth -= 1
        self.tensors = outer

    def loop(self, source: Tensor) -> Tensor:
        starts = [source, self.shaped(source.shape)]
        bounds = [self.value(number) for number in (0, self.rng.randint(0, 3), 1)]
        name = f"%v{len(self.lines)}"
        ty = self.type(source.shape)
        carried = [Tensor(f"{name}_{at}", source.shape) for at in range(2)]
        pairs = ", ".join(f"{inner.name} = {start.name}" for inner, start in zip(carried, starts, strict=True))
        self.lines.append(
            f"{name}:2 = scf.for {name}_i = {bounds[0]} to {bounds[1]} step {bounds[2]} "
            f"iter_args({pairs}) -> ({ty}, {ty}) {{"
        )
        self.region(carried, [source.shape] * 2)
        self.tensors.append(Tensor(f"{name}#1", source.shape))
        return Tensor(f"{name}#0", source.shape)

    def choose(self, source: Tensor) -> Tensor:
        condition = self.emit(
            f"arith.cmpi eq, %zero, {self.emit(f'arith.constant {self.rng.randint(0, 1)} : index')} : index"
        )
        result = self.make(f"scf.if {condition} -> {self.type(source.shape)} {{", source.shape)
        self.region([], [source.shape])
        self.lines.append("else {")
        self.region([], [source.shape])
        return result

    def step(self) -> None:
        steps: list[Callable[[Tensor], Tensor]] = [self.map] * 4 + [
            self.arithmetic,
            self.reduce,
            self.normalize,
            self.contract,
            self.slice,
        ]
        steps += [self.insert, self.collapse, self.expand, self.pad, self.concat]
        steps += [self.reduce, self.normalize, self.contract, self.contract] * self.is_large
        if self.depth < 2 and self.rng.random() < 0.5:
            steps += [self.loop, self.choose]
        result = self.rng.choice(steps)(self.any())
        if count(result.shape) <= self.max_elements:
            self.tensors.append(result)

    def text(self) -> tuple[str, int]:
        """The program, and its number of results."""
        for _ in range(self.rng.randint(2, 12)):
            self.step()
        results = [self.any(), *self.tensors[-1:], *(self.any() for _ in range(self.rng.randint(0, 1)))]
        arguments = "".join(f", {tensor.name}: {self.type(tensor.shape)}" for tensor in self.arguments)
        types = ", ".join(self.type(tensor.shape) for tensor in results)
        lines = [f"func.func @main(%zero: index{arguments}) -> ({types}) {{", *self.lines]
        return "\n".join([*lines, f"return {', '.join(tensor.name for tensor in results)} : {types}", "}", ""]), len(
            results
        )

    def flags(self) -> list[str]:
        shapes = ("x".join(str(size.number) for size in tensor.shape) for tensor in self.arguments)
        return ["--arg=0", *(f"--arg=random:{shape}".removesuffix(":") for shape in shapes)]


def call(*command: object) -> None:
    subprocess.run(list(map(str, command)), capture_output=True, text=True, timeout=120, check=True)


def trial(seed: int, columns: list[str], folder: Path) -> None:
    program = Program(seed)
    text, results = program.text()
    path = folder / "program.mlir"
    path.write_text(text)
    call("spv-run", path, *program.flags(), "--out-dir", folder)
    expected = [f"--expect=result{at}={folder}/result{at}.npy" for at in range(results)]
    for column in columns:
        source, device = path, column
        if column in PASSES:
            source, device = folder / "lowered.mlir", "cpu"
            call("spv-opt", path, *PASSES[column], "-o", source)
        call("spv-run", source, f"--device={device}", *program.flags(), *expected, "--rtol=1e-3", "--atol=1e-3")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("columns", nargs="*")
    parser.add_argument("--first", type=int, default=0)
    parser.add_argument("--count", type=int, default=10)
    parser.add_argument("--show", action="store_true", help="print the first program and its arguments")
    args = parser.parse_args()
    if args.show:
        program = Program(args.first)
        print(program.text()[0], "//", *program.flags())
        return 0
    failures = 0
    for seed in range(args.first, args.first + args.count):
        with tempfile.TemporaryDirectory() as folder:
            try:
                trial(seed, args.columns, Path(folder))
            except subprocess.CalledProcessError as error:
                failures += 1
                print(
                    f"seed {seed}: {' '.join(error.cmd[:3])} exits {error.returncode}: {error.stderr[:400]}", flush=True
                )
    print(f"{args.count - failures} of {args.count} programs agree")
    return int(failures > 0)


if __name__ == "__main__":
    sys.exit(main())
