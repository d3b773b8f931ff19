"""Writes one text in the ways that editors save it, to files that start with the given prefix."""

import sys
from pathlib import Path

TEXT = """// café
module attributes {a.b = "日🙂"} {}
// -----
// expected-error@+1 {{public visibility}}
func.func @f()"""

FILES = {
    "clean": TEXT.encode() + b"\n",
    "bom": TEXT.encode("utf-8-sig"),
    "utf16le": ("\ufeff" + TEXT).encode("utf-16-le"),
    "utf16be": ("\ufeff" + TEXT).encode("utf-16-be"),
    "crlf": TEXT.replace("\n", "\r\n").encode(),
    "cr": TEXT.replace("\n", "\r").encode(),
    "latin1-comment": TEXT.encode().replace("é".encode(), b'"\xe9'),
    "latin1-string": b'module attributes {a.b = "//caf\xe9"} {}',
    "latin1-code": b"module \xe9 {}",
    "bytecode": b"ML\xefR\x0dMLIR22",
}

for name, content in FILES.items():
    Path(f"{sys.argv[1]}.{name}").write_bytes(content)
