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
    "latin1-literals": b"""
        "x.a"() {a = @"\xe9", b = dense<"\xe8"> : tensor<!x.s>, c = #x<"\xe7">} : () -> tensor<f32, "\xe6">
        "x.b"() <{s = "\xe5"}> : () -> tensor<f32, "\xe4">
        "x.b"() <{s = "\xe3"}> : () -> tensor<f32, "\xe4">
        "x.c"() {padding = "keeps the lines above from being the last"} : () -> ()""",
    "latin1-column": b'module attributes {a.b = "\xe9\xe9" ?} {}',
    "latin1-code": b"module \xe9 {}",
}

for name, content in FILES.items():
    Path(f"{sys.argv[1]}.{name}").write_bytes(content)
