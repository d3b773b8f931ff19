"""Writes response files, and the input that they name, to the current folder."""

import os
from pathlib import Path

GENERIC = b" --mlir-print-op-generic"

FILES = {
    b"in put.mlir": b"module {}",
    b"plain": b"# A comment.\n'in put.mlir'" + GENERIC,
    b"crlf": b"in\\ put.mlir\r\n" + GENERIC + b"\r\n",
    b"utf16": '"in put.mlir" --mlir-print-op-generic'.encode("utf-16"),
    b"latin1": b"'in put.mlir' -o caf\xe9.mlir",
    b"read-latin1": b"caf\xe9.mlir" + GENERIC,
    b"joined": b"'in put.mlir' -o=th\xe9.mlir",
    b"read-joined": b"th\xe9.mlir" + GENERIC,
    b"\xe9.rsp": b"@plain",
    b"nested": b"@\xe9.rsp",
    b"open-quote": b"'in put.mlir",
    b"option": b"--canonicalize=\xe9",
}

for name, content in FILES.items():
    Path(os.fsdecode(name)).write_bytes(content)
