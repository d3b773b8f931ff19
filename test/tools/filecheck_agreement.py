#!/usr/bin/env python3
"""Shows that spv-filecheck and LLVM's FileCheck judge alike.

For each RUN line of the form `COMMAND | FileCheck ARGUMENTS` in the given folders, both tools check the command's
output, and then copies of it with seeded damage. They must give the same exit status and the same located errors.
"""

import argparse
import os
import random
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

SUFFIXES = {".mlir", ".test", ".spvasm"}
PIPED_TO_FILECHECK = re.compile(r"(.*)\|\s*(?:not )?FileCheck (.*?)(?: 2>&1 \|.*)?")
TIMEOUT_S = 60

Lines = list[bytes]


def drop_line(lines: Lines, at: int, _rng: random.Random) -> None:
    del lines[at]


def repeat_line(lines: Lines, at: int, _rng: random.Random) -> None:
    lines.insert(at, lines[at])


def move_line(lines: Lines, at: int, rng: random.Random) -> None:
    lines.insert(max(0, at + rng.choice([-2, -1, 1, 2])), lines.pop(at))


def break_line(lines: Lines, at: int, rng: random.Random) -> None:
    cut = rng.randrange(len(lines[at]) + 1)
    lines[at : at + 1] = [lines[at][:cut], lines[at][cut:]]


def join_lines(lines: Lines, at: int, _rng: random.Random) -> None:
    lines[at : at + 2] = [b" ".join(lines[at : at + 2])]


def change_word(lines: Lines, at: int, rng: random.Random) -> None:
    """Swaps in another word from nearby, which is often the name of another value."""
    nearby = re.findall(rb"\w+", b" ".join(lines[max(0, at - 2) : at + 3]))
    if words := list(re.finditer(rb"\w+", lines[at])):
        word = rng.choice(words)
        lines[at] = lines[at][: word.start()] + rng.choice(nearby) + lines[at][word.end() :]


DAMAGES: list[Callable[[Lines, int, random.Random], None]] = [
    drop_line,
    repeat_line,
    move_line,
    break_line,
    join_lines,
    change_word,
]


def damaged(text: bytes, rng: random.Random) -> bytes:
    """Damages about one line in twenty, since the blocks between labels are judged one by one."""
    lines = text.split(b"\n")
    for _ in range(1 + len(lines) // 20):
        at = rng.randrange(len(lines))
        # A missing label ends the whole check, and most labels name a function or a module.
        if not re.search(rb"(func|module) ", lines[at]) or rng.random() < 0.05:
            rng.choice(DAMAGES)(lines, at, rng)
    return b"\n".join(lines)


@dataclass(frozen=True)
class Verdict:
    status: int
    errors: list[str]


def judge(tool: str, arguments: list[str], text: bytes) -> Verdict:
    command = [tool, *arguments, "--dump-input=never"]
    done = subprocess.run(command, input=text, capture_output=True, timeout=TIMEOUT_S, check=False)
    # Notes quote the input, which may hold errors of its own: each quotation has a caret under it.
    said = re.sub(r"(?m)^.*\n *\^~*$", "", done.stderr.decode(errors="replace"))
    return Verdict(done.returncode, re.findall(r"(?m)^.*:\d+:\d+: error: .*", said))


@dataclass(frozen=True)
class Comparison:
    name: str
    text: bytes
    ours: Verdict
    theirs: Verdict


@dataclass(frozen=True)
class Comparer:
    bin: Path
    llvm_filecheck: str
    damages: int
    seed: int

    def outputs(self, test: Path) -> Iterator[tuple[list[str], bytes]]:
        """Runs the test's commands, and yields the arguments and the input of each FileCheck among them."""
        llvm = Path(self.llvm_filecheck).resolve().parent  # For mlir-opt, `not` and split-file.
        env = os.environ | {"PATH": os.pathsep.join([str(self.bin), str(llvm), os.environ["PATH"]])}
        runs = re.findall(r"(?m)^\W*RUN: *(.*?) *$", test.read_text(errors="replace"))
        with tempfile.TemporaryDirectory() as scratch:
            paths = {"%s": str(test), "%S": str(test.parent), "%t": f"{scratch}/t", "%%": "%"}
            for line in "\n".join(runs).replace("\\\n", " ").splitlines():
                command = re.sub("%[sSt%]", lambda found: paths[found[0]], line)
                piped = PIPED_TO_FILECHECK.fullmatch(command)
                shell = ["bash", "-c", piped[1] if piped else command]
                done = subprocess.run(
                    shell, cwd=scratch, env=env, input=b"", capture_output=True, timeout=TIMEOUT_S, check=False
                )
                if piped and done.stdout:
                    yield shlex.split(piped[2]), done.stdout

    def compare(self, test: Path) -> list[Comparison]:
        rng = random.Random(f"{self.seed} {test.name}")
        comparisons = []
        for arguments, right in self.outputs(test):
            for number, text in enumerate([right, *(damaged(right, rng) for _ in range(self.damages))]):
                name = f"FileCheck {shlex.join(arguments)} on " + (f"damaged output {number}" if number else "output")
                ours = judge(str(self.bin / "spv-filecheck"), arguments, text)
                comparisons.append(Comparison(name, text, ours, judge(self.llvm_filecheck, arguments, text)))
        return comparisons


def report(comparison: Comparison) -> None:
    with tempfile.NamedTemporaryFile(prefix="filecheck-input-", delete=False) as saved:
        saved.write(comparison.text)
    print(f"DISAGREE: {comparison.name}, saved as {saved.name}")
    for who, own, other in [("ours", comparison.ours, comparison.theirs), ("LLVM", comparison.theirs, comparison.ours)]:
        print(f"  {who}: status {own.status}", *(error for error in own.errors if error not in other.errors))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path, help="folders of lit tests")
    parser.add_argument("--bin", type=Path, default=Path("target/release"), help="where spv-filecheck is")
    parser.add_argument("--llvm-filecheck", default="FileCheck-22", help="the tool to agree with")
    parser.add_argument("--damages", type=int, default=5, help="damaged copies of each output")
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()

    llvm_filecheck = shutil.which(args.llvm_filecheck) or sys.exit(f"{args.llvm_filecheck} not found")
    comparer = Comparer(args.bin.resolve(), llvm_filecheck, args.damages, args.seed)
    tests = sorted(test.resolve() for folder in args.folders for test in folder.rglob("*") if test.suffix in SUFFIXES)
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        comparisons = [comparison for found in pool.map(comparer.compare, tests) for comparison in found]

    disagreements = [comparison for comparison in comparisons if comparison.ours != comparison.theirs]
    for comparison in disagreements:
        report(comparison)
    accepted = sum(comparison.theirs.status == 0 for comparison in comparisons)
    errors = sum(len(comparison.theirs.errors) for comparison in comparisons)
    print(
        f"{len(comparisons) - len(disagreements)} of {len(comparisons)} verdicts agree: LLVM accepts {accepted} inputs"
        f" and reports {errors} errors in the other {len(comparisons) - accepted}"
    )
    # Agreement shows nothing unless there are inputs of both kinds.
    return int(bool(disagreements) or not 0 < accepted < len(comparisons))


if __name__ == "__main__":
    sys.exit(main())
