#!/usr/bin/env python3
"""Runs the commands that a Markdown page shows, and compares what they print with the page.

In a `console` block, a line that starts with `$ ` is a command and the lines after it are its output, where `...`
stands for any text. A command must fail exactly if that output shows an error. `cargo run` stands for the built tool.
An `mlir` block must be part of a file in docs/examples.
"""

import argparse
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

DOCS = Path(__file__).resolve().parents[2] / "docs"
# What a command mentions if it needs one of lit's features.
NEEDS = {"vulkan": "--device=vulkan", "opencl": "--device=opencl", "spirv-val": "spirv-val", "numpy": ".npy"}


def blocks(page: str, language: str) -> list[str]:
    return re.findall(rf"^```{language}\n(.*?)^```", page, re.DOTALL | re.MULTILINE)


def steps(page: str) -> Iterator[tuple[str, str]]:
    """Each command with its output."""
    for block in blocks(page, "console"):
        for step in re.split(r"^\$ ", block.replace("\\\n", ""), flags=re.MULTILINE)[1:]:
            command, _, output = step.partition("\n")
            yield command, output


def matches(shown: str, printed: str) -> bool:
    pieces = re.split(r"^ *\.\.\.\n|\.\.\.", shown, flags=re.MULTILINE)
    return re.fullmatch(".*".join(map(re.escape, pieces)), printed, re.DOTALL) is not None


def run(command: str, folder: str) -> subprocess.CompletedProcess[str]:
    command = re.sub(r"^cargo run .*?--bin (\S+) --", r"\1", command)
    command = re.sub(r"^python3 ", lambda _: f"'{sys.executable}' ", command)
    shell = ["bash", "-o", "pipefail", "-c", command]
    return subprocess.run(shell, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, check=False)


def faults(page: str, features: list[str], folder: str) -> Iterator[str]:
    examples = [path.read_text() for path in (DOCS / "examples").glob("*.mlir")]
    for block in blocks(page, "mlir"):
        if not any(block in example for example in examples):
            yield f"no file in docs/examples holds this:\n{block}"
    if not any(steps(page)):
        yield "the page shows no command"
    for command, shown in steps(page):
        if all(feature in features for feature, mention in NEEDS.items() if mention in command):
            result = run(command, folder)
            if result.returncode != int("error: " in shown) or not matches(shown, result.stdout):
                yield f"$ {command}\nshould print\n{shown}but exits with {result.returncode} after\n{result.stdout}"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("page", type=Path)
    parser.add_argument("features", nargs="*", help=f"what is installed, of {', '.join(NEEDS)}")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "docs").symlink_to(DOCS)
        found = list(faults(arguments.page.read_text(), arguments.features, folder))
    print(*found, sep="\n", file=sys.stderr)
    return int(bool(found))


if __name__ == "__main__":
    sys.exit(main())
