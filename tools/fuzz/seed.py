#!/usr/bin/env python3
"""Fill tools/fuzz/corpus from the tests: seed.py PATH_TO_SPV_OPT [FOLDER...]"""

import hashlib
import re
import shutil
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

HERE = Path(__file__).resolve().parent
MAX_BYTES = 6000
TARGETS = ["vulkan1.0", "opencl2.2"]
FLAG = re.compile(r"""\s--?([a-z][\w-]+)(?:=(?:"([^"]*)"|'([^']*)'|(\S+)))?""")


def save(target: str, data: bytes) -> None:
    if 0 < len(data) <= MAX_BYTES:
        folder = HERE / "corpus" / target
        folder.mkdir(parents=True, exist_ok=True)
        (folder / hashlib.sha1(data).hexdigest()).write_bytes(data)


def pieces(text: str) -> Iterator[str]:
    """The sections without their comments; of a long one, the top-level ops."""
    for section in text.split("// -----"):
        section = re.sub(r"(?m)^\s*//.*\n", "", section)
        yield from re.split(r"(?<=\n}\n)", section) if len(section) > MAX_BYTES else [section]


def pipelines(text: str, passes: set[str]) -> Iterator[str]:
    yield "inline, canonicalize, cse"
    for line in re.findall(r"RUN:.*", text):
        if steps := [f"{name}{{{''.join(options)}}}" for name, *options in FLAG.findall(line) if name in passes]:
            yield ", ".join(steps)


def upstream_bytecode(text: str) -> Iterator[bytes]:
    """Other writers use encodings that spv-opt only reads."""
    for tool in filter(shutil.which, ["mlir-opt-19", "mlir-opt-22", "iree-opt"]):
        command = [tool, "--emit-bytecode", "--allow-unregistered-dialect"]
        yield subprocess.run(command, input=text.encode(), capture_output=True, check=False).stdout


def main() -> None:
    def spv_opt(*flags: str, text: str = "") -> bytes:
        return subprocess.run([sys.argv[1], *flags], input=text.encode(), capture_output=True, check=False).stdout

    passes = set(re.findall(r"(?m)^\s*-*([a-z][\w-]+)", spv_opt("--list-passes").decode()))
    for folder in sys.argv[2:] or [str(HERE.parent.parent / "test")]:
        for path in Path(folder).rglob("*.mlir"):
            text = path.read_text(errors="replace")
            generic = spv_opt("--split-input-file", "--mlir-print-op-generic", text=text).decode(errors="replace")
            for piece in pieces(generic):
                save("text", piece.encode())
            for piece in pieces(text):
                save("text", piece.encode())
                for bytecode in (spv_opt("--emit-bytecode", text=piece), *upstream_bytecode(piece)):
                    save("bytecode", bytecode)
                targets = [f"--target {target}" for target in TARGETS if "gpu." in piece]
                for pipeline in {*pipelines(text, passes), *targets}:
                    save("passes", f"// {pipeline}\n{piece}".encode())
                if "requires #spirv.vce" in piece:
                    save("binary", spv_opt("--emit=spv", text=piece))
                elif " kernel" in piece:
                    for target in TARGETS:
                        save("binary", spv_opt(f"--target={target}", "--block=8,1,1", "--emit=spv", text=piece))


if __name__ == "__main__":
    main()
