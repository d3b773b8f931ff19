"""Writes a module of 100 functions.

Each argument, as `NUMBER=TEXT`, puts a line before the function with that number. `*=TEXT` is a line in each function.
"""

import sys

lines = dict(argument.split("=", 1) for argument in sys.argv[1:])
print("!number = i32\n#one = 1 : i32\nmodule {")
for number in range(100):
    print(lines.get(str(number), ""))
    print(f"  func.func @f{number}(%a: !number) -> !number {{\n    %0 = arith.constant #one")
    for step in range(1, 9):
        print(f"    %{step} = arith.addi %{step - 1}, %a : !number")
    print(f"    {lines.get('*', '')}\n    return %8 : !number\n  }}")
print('}\n#late = loc("late.c":1:2)')
