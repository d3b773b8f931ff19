"""Writes a program that rounds awkward operands by every mode, and prints the bits of each result."""

import random
import sys

FORMATS = {"f16": (5, 10), "bf16": (8, 7), "f32": (8, 23), "f64": (11, 52)}
MODES = ["downward", "upward", "toward_zero", "to_nearest_away", "to_nearest_even"]
COUNT = int(sys.argv[1])


def operands(generator: random.Random, exponent_bits: int, fraction_bits: int) -> list[int]:
    """Three floats with few bits set or many, near each other, near 1, or at an end of the range."""
    top = (1 << exponent_bits) - 1
    base = generator.choice([0, 1, fraction_bits, top // 4, top // 2, top - 1])

    def one() -> int:
        near = base + generator.choice([0, 0, 1, -1, -fraction_bits - 1, generator.randint(-30, 30)])
        exponent = generator.choice([near, near, near, top // 2, top // 2 - 1, generator.randint(0, top)])
        ones = (1 << fraction_bits) - 1
        fraction = generator.choice([0, 1, 3, ones, 1 << (fraction_bits - 1), generator.randint(0, ones)])
        return (generator.getrandbits(1) << exponent_bits | min(max(exponent, 0), top)) << fraction_bits | fraction

    return [one(), one(), one()]


def main() -> None:
    generator = random.Random(0)
    print("func.func @main() {")
    for name, (exponent_bits, fraction_bits) in FORMATS.items():
        floats = f"vector<{COUNT}x{name}>"
        width = 1 + exponent_bits + fraction_bits
        bits = f"vector<{COUNT}xi{width}>"
        columns = zip(*(operands(generator, exponent_bits, fraction_bits) for _ in range(COUNT)), strict=True)
        for letter, column in zip("abc", columns, strict=True):
            print(f"%{letter}{name} = arith.constant dense<[{', '.join(map(hex, column))}]> : {floats}")
        print(f"%one{name} = arith.constant dense<1.0> : {floats}")
        for op in ["arith.addf", "arith.subf", "arith.mulf", "arith.divf", "math.fma"]:
            for mode in MODES:
                if op == "math.fma" and mode == "to_nearest_away" and width >= 32:
                    continue
                result = f"%{op}.{mode}.{name}"
                third = f", %c{name}" if op == "math.fma" else ""
                print(f"{result} = {op} %a{name}, %b{name}{third} {mode} : {floats}")
                # A NaN may have any bits.
                print(f"{result}.nan = math.isnan {result} : {floats}")
                print(
                    f"{result}.number = arith.select {result}.nan, %one{name}, {result} : vector<{COUNT}xi1>, {floats}"
                )
                print(f"{result}.bits = arith.bitcast {result}.number : {floats} to {bits}")
                print(f'vector.print str "{result}\\n"\nvector.print {result}.bits : {bits}')
    print("return\n}")


main()
