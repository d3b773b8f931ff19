"""Takes the examples of a folder out through another release's tool and back, as text and as bytecode.

Usage: exchange.py TOOL RELEASE FOLDER. An op that spv-opt says has no form in the release is replaced by an
unregistered one, which leaves the ops around it as they are. So are the few whose form there takes other operands.
The files `spirv*-extra.mlir` hold ops that no release has, and are left out.
"""

import difflib
import re
import subprocess
import sys
from pathlib import Path

GENERIC = ["--mlir-print-op-generic", "--mlir-print-local-scope"]
OP = re.compile(r'^(\s*(?:%[^"]* = )?)"([\w.]+)"(\([^)]*\)(?:\[[^\]]*\])?)(?: <\{.*\}>)?(?= [:({])')

# These come back as other ops that mean the same; test/Releases/write.mlir shows how. And no release reads back the
# generic form of a graph.
RESHAPED = {
    "19": r"affine\.delinearize_index|memref\.assume_alignment",
    "main": r"memref\.reinterpret_cast|spirv\.GroupNonUniformQuadSwap|spirv\.ARM\.Graph\w*"
    r"|linalg\.(abs|add|ceil|div\w*|erf|exp|floor|log|max|min|mul|negf|powf|reciprocal|round|rsqrt|select"
    r"|sqrt|square|sub|tanh)",
}
# Hints that a release lacks, and what it adds without meaning.
IGNORED = {
    "19": "alignment isExact branch_weights no_inline function module overflowFlags noWrapFlags arg_attrs res_attrs "
    "convergent no_unwind will_return in_bounds indexing_maps linalg.memoized_indexing_maps",
    "main": "operandSegmentSizes",
}


def run(command: list[str], data: bytes) -> bytes:
    done = subprocess.run([*command, "--allow-unregistered-dialect"], input=data, capture_output=True, check=False)
    if done.returncode:
        raise ValueError(done.stderr.decode(errors="replace"))
    return done.stdout


def mask(lines: list[str], at: int) -> None:
    """Makes the op on a line an unregistered one without regions. The lines of those are left empty."""
    line = lines[at]
    if line.endswith("({"):
        closing = line[: len(line) - len(line.lstrip())] + "})"
        end = next(number for number in range(at, len(lines)) if lines[number].startswith(closing))
        line = line.removesuffix(" ({") + lines[end].removeprefix(closing)
        lines[at : end + 1] = [""] * (end + 1 - at)
    lines[at] = OP.sub(r'\1"lacking.\2"\3', line)
    # A spirv.module takes no unregistered ops.
    if line.lstrip().startswith('"spirv.'):
        is_last = "sym_name" not in line and lines[at + 1].lstrip().startswith(("}", "^"))
        lines[at] = '"spirv.Return"() : () -> ()' if is_last else ""
    elif line.lstrip().startswith('"lacking.'):
        # What the release lacks is one of its attributes.
        lines[at] = ""
    elif '"spirv.module"' in "".join(lines[:at]) and line.endswith(("i32>", "f32", "i32")):
        lines[at] = re.sub(r'= "spirv\..* -> ', '= "spirv.Undef"() : () -> ', line)


def without_lacking_ops(example: bytes, release: str) -> bytes:
    lines = run(["spv-opt", *GENERIC], example).decode().split("\n")
    for at, line in enumerate(lines):
        if re.search(f'"({RESHAPED[release]})"', line):
            mask(lines, at)
    while True:
        text = "\n".join(lines).encode()
        try:
            run(["spv-opt", f"--mlir-syntax={release}"], text)
        except ValueError as error:
            refused = re.findall(r"<stdin>:(\d+):\d+: error: .* has no form in", str(error))
            for number in map(int, refused):
                mask(lines, number - 1)
            if text == "\n".join(lines).encode():
                raise
        else:
            return text


def normalized(text: bytes, release: str) -> list[str]:
    """The generic form of today, without the ignored attributes."""
    generic = run(["spv-opt", "--mlir-syntax=main", *GENERIC], text).decode()
    names = "|".join(IGNORED[release].split())
    value = r"\[(?:[^\[\]]|\[[^\[\]]*\])*\]|[^,}<]*(?:<[^>]*>)?"
    generic = re.sub(rf"(?<=[{{ ])({names})\b( = ({value}))?(, |(?=\}}))", "", generic).replace(", }", "}")
    return generic.replace(" <{}>", "").replace(" {}", "").splitlines(keepends=True)


def main(tool: str, release: str, folder: str) -> int:
    ours = ["spv-opt", f"--mlir-syntax={release}"]
    paths = [path for path in sorted(Path(folder).glob("*.mlir")) if not path.match("spirv*-extra.mlir")]
    problems = []
    for path in paths:
        for example in path.read_bytes().split(b"// -----"):
            try:
                text = without_lacking_ops(example, release)
                expected = normalized(text, release)
                for flags in [], ["--mlir-print-op-generic"], ["--emit-bytecode"]:
                    # IREE is built without the index dialect, so it reads those ops only as unregistered ones.
                    if not flags and release == "main" and b'"index.' in text:
                        continue
                    back = normalized(run([tool, *flags], run([*ours, *flags], text)), release)
                    problems += difflib.unified_diff(expected, back, path.name, " ".join(flags), n=0)
            except ValueError as error:
                problems.append(f"{path.name}: {str(error)[:600]}\n")
    sys.stdout.writelines(problems)
    return int(bool(problems) or not paths)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
