#!/usr/bin/env python3
"""Rewrite tools/common/start_order.ld, which has the linker put the code that a small job runs side by side.

Needs valgrind, and LLD, which is Rust's linker on x86-64 Linux. Patterns that no longer match do no harm.
"""

import bisect
import re
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
HEADER = "/* Written by tools/bench/start_order.py. */\nSECTIONS { .text.start : {\n"
FOOTER = "} } INSERT BEFORE .text;\n"
MAP_LINE = re.compile(r"\s*(?P<start>\w+)\s+\w+\s+(?P<size>\w+)\s+\d+\s+(?P<file>\S+):\((?P<section>\.text\S*)\)")


def jobs(scratch: Path) -> list[list[str]]:
    """The command lines to learn from. The code that the first one needs comes first."""
    kernel = scratch / "kernel.mlir"
    generate = [sys.executable, str(ROOT / "tools/bench/gen.py"), "kernels", "--size=3", "--seed=1"]
    kernel.write_bytes(subprocess.check_output(generate))
    return [
        [str(kernel), "--convert-gpu-to-spirv", "--spirv-lower-abi-attrs", "--spirv-update-vce"],
        [str(ROOT / "docs/examples/row-sums.mlir"), "--target=vulkan1.1", "-o", str(scratch / "kernel.spv")],
    ]


def pattern(file: str, section: str) -> str:
    """What matches `section` in any build: without hashes, and for a routine of glibc with all its processors."""
    if member := re.search(r"\((.*)\)$", file):
        return f"*.a:{re.sub(r'-(sse|avx).*', '-*', member[1])}(.text*)"
    return f"*({re.sub(r'(?<=17h)[0-9a-f]{16}E.*|(?<=Cs)[0-9a-zA-Z]{9,11}(?=_)', '*', section)})"


def executed(command: list[str], profile: Path) -> list[int]:
    """The addresses of the instructions that `command` runs, in ascending order."""
    callgrind = ["valgrind", "-q", "--tool=callgrind", "--dump-instr=yes", "--compress-pos=no"]
    subprocess.run([*callgrind, f"--callgrind-out-file={profile}", *command], stdout=subprocess.DEVNULL, check=True)
    return sorted({int(line.split()[0], 16) for line in profile.read_text().splitlines() if line.startswith("0x")})


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        build = ["cargo", "rustc", "--release", "--target-dir=target", "--package=spv-opt", "--bin=spv-opt"]
        subprocess.run([*build, "--", f"-Clink-arg=-Wl,-Map={scratch / 'map'}"], cwd=ROOT, check=True)
        found = filter(None, map(MAP_LINE.fullmatch, (scratch / "map").read_text().splitlines()))
        sections = [(int(m["start"], 16), int(m["size"], 16), pattern(m["file"], m["section"])) for m in found]
        runs = [executed([str(ROOT / "target/release/spv-opt"), *job], scratch / "profile") for job in jobs(scratch)]

    matched: Counter[str] = Counter()
    for _, size, name in sections:
        matched[name] += size
    ordered: list[str] = []
    for addresses in runs:
        used: Counter[str] = Counter()
        for start, size, name in sections:
            if bisect.bisect_left(addresses, start) < bisect.bisect_left(addresses, start + size):
                used[name] += size
        # A pattern matches every instance of a generic function. Those that bring mostly idle code go last.
        ranked = sorted((2 * used[name] < matched[name], name) for name in used.keys() - {"*(.text)", *ordered})
        ordered += [name for _, name in ranked]
    (ROOT / "tools/common/start_order.ld").write_text(HEADER + "".join(f"{name}\n" for name in ordered) + FOOTER)


if __name__ == "__main__":
    main()
