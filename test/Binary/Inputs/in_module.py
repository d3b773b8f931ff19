"""Prints a file of op examples with its `func.func`s as the functions of one `spirv.module`."""

import re
import sys
from pathlib import Path

text = Path(sys.argv[1]).read_text()
aliases = re.findall(r"^!.*\n", text, re.MULTILINE)
functions = re.findall(r"^func\.func (@.*?) \{\n(.*?)^\}", text, re.MULTILINE | re.DOTALL)

print(*aliases, "spirv.module Physical64 OpenCL requires #spirv.vce<v1.5, [Kernel, Linkage], []> {", sep="")
for signature, body in functions:
    print(f'spirv.func {signature} "None" {{')
    print(re.sub(r"^\s*(func\.)?return$", "spirv.Return", body, flags=re.MULTILINE), "}")
print("}")
