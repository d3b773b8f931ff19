#!/usr/bin/env python3
"""Makes seeded changes to the text of valid binaries, and fails if spv-opt writes one that spirv-val rejects.

A change hits an offset, a decoration, a scope or a type. Needs spv-opt and spirv-val on PATH.
"""

import argparse
import random
import re
import subprocess
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

SCOPES = ["CrossDevice", "Device", "Workgroup", "Subgroup", "Invocation", "QueueFamily"]
SEMANTICS = ["None", "Acquire", "Release|UniformMemory", "Acquire|Release", "MakeVisible", "SequentiallyConsistent"]
STORAGE = ["Uniform", "StorageBuffer", "PushConstant", "Input", "Output", "Private", "Workgroup", "UniformConstant"]
SCALARS = ["i1", "i8", "i16", "i32", "si32", "i64", "f16", "f32", "f64"]
FLAGS = ["flat", "non_writable", "restrict", "aliased", "coherent", "no_signed_wrap", "location = 0 : i32", "patch"]
MEMBERS = ["Block", "BufferBlock", "RowMajor", "ColMajor", "NonWritable", "NonReadable", "Flat", "Volatile"]
NUMBERS = ["0", "1", "2", "4", "6", "12", "16", "20", "64"]
MAX_BYTES = 20_000


def one_of(words: list[str]) -> str:
    return rf"\b(?:{'|'.join(words)})\b"


# For each kind: what to look for, what may take its place, and whether all text that is spelled like it changes too.
CHANGES: dict[str, list[tuple[str, list[str], bool]]] = {
    "offset": [(r"(?<= \[)\d+(?=[],])", NUMBERS, True), (r"(?<=[sS]tride=)\d+", NUMBERS, True)],
    "decoration": [
        (one_of(MEMBERS), MEMBERS, True),
        (rf", {one_of(MEMBERS)}| bind\(\d+, \d+\)| built_in\(\S+\)", [""], True),
        (r"(?<=location = )\d+", NUMBERS, False),
        (r'(?<=built_in\(")\w+', ["Position", "FragCoord", "LocalInvocationId", "SubgroupSize"], False),
        (r"(?<=[\w)]) (?=: )", [f" {{{flag}}} " for flag in FLAGS], False),
    ],
    "scope": [
        (rf"(?<=<){one_of(SCOPES)}(?=>)", SCOPES, False),
        (r"(?<=<)(?:None|Acquire|Release)[\w|]*(?=>)", SEMANTICS, False),
    ],
    "type": [
        (one_of(SCALARS), SCALARS, True),
        (one_of(STORAGE), STORAGE, True),
        (r"(?<=vector<)\d", ["2", "3", "4", "8"], True),
    ],
}


def run(*command: str | Path) -> subprocess.CompletedProcess[str]:
    return subprocess.run(command, capture_output=True, text=True, errors="replace", timeout=60, check=False)


def change(text: str, rng: random.Random) -> str | None:
    pattern, replacements, is_everywhere = rng.choice(CHANGES[rng.choice(list(CHANGES))])
    matches = list(re.finditer(pattern, text))
    if not matches:
        return None
    match, new = rng.choice(matches), rng.choice(replacements)
    if not is_everywhere:
        return text[: match.start()] + new + text[match.end() :]
    # A type is spelled out at each use, so a part of it changes in all places that have the same text before it.
    before = text[max(0, match.start() - rng.choice([0, 6, 14])) : match.start()]
    return re.sub(pattern, lambda m: new if m[0] == match[0] and text.endswith(before, 0, m.start()) else m[0], text)


def trial(texts: list[tuple[Path, str]], seed: int, keep: Path) -> str:
    rng = random.Random(seed)
    while True:
        source, text = rng.choice(texts)
        if (changed := change(text, rng)) and changed != text:
            break
    with tempfile.TemporaryDirectory() as folder:
        path, binary = Path(folder, "changed.mlir"), Path(folder, "changed.spv")
        path.write_text(changed)
        written = run("spv-opt", path, "-o", binary)
        if written.returncode == 1:
            return "refused"
        verdict = written if written.returncode else run("spirv-val", binary)
        if not verdict.returncode:
            return "valid"
    keep.mkdir(parents=True, exist_ok=True)
    (keep / f"{seed}.mlir").write_text(changed)
    print(f"seed {seed}, {source.name}: {' '.join(verdict.stderr.split())[:200]}", flush=True)
    return "wrong"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="holds .spv files, at any depth")
    parser.add_argument("--first", type=int, default=0)
    parser.add_argument("--count", type=int, default=5000)
    parser.add_argument("--keep", type=Path, default=Path("target/tmp/validator"), help="gets each text that fails")
    args = parser.parse_args()

    def read(path: Path) -> tuple[Path, str]:
        is_fit = path.stat().st_size <= MAX_BYTES and not run("spirv-val", path).returncode
        return path, run("spv-opt", path, "--strip-debuginfo").stdout if is_fit else ""

    with ThreadPoolExecutor() as pool:
        texts = [(path, text) for path, text in pool.map(read, sorted(args.folder.rglob("*.spv"))) if text]
        if not texts:
            sys.exit("there is no valid binary")
        seeds = range(args.first, args.first + args.count)
        tally = Counter(pool.map(lambda seed: trial(texts, seed, args.keep), seeds))
    print(f"{tally['valid']} valid, {tally['refused']} refused, {tally['wrong']} written and rejected")
    return int(tally["wrong"] > 0)


if __name__ == "__main__":
    sys.exit(main())
