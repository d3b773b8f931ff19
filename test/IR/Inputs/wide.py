"""Writes a call with as many operands and results as the argument says."""

import sys

count = int(sys.argv[1])
types = ", ".join(["i32"] * count)
names = [f"%a{index}" for index in range(count)]
print(f"""func.func private @many({", ".join(name + ": i32" for name in names)}) -> ({types}) {{
  return {", ".join(names)} : {types}
}}
func.func @last(%x: i32, %y: i32) -> i32 {{
  %r:{count} = call @many({"%x, " * (count - 1)}%y) : ({types}) -> ({types})
  return %r#{count - 1} : i32
}}""")
