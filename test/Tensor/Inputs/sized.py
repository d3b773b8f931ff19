"""Runs a tensor program at several sizes, and compares the kernels' results with the CPU reference's on the program.

In the file, `{M}` stands for a size. A case such as `M=3,N=?70,T=f16` gives each name its text, and with `?` makes a
size dynamic. The kernels run on the CPU reference, which finds races and accesses out of bounds, or on `--device`.
For each case, this prints the kernels that are launched.
"""

import argparse
import re
import subprocess
import sys
import tempfile
from pathlib import Path


def call(*command: object) -> str:
    return subprocess.run(list(map(str, command)), stdout=subprocess.PIPE, text=True, timeout=300, check=True).stdout


def substitute(text: str, names: dict[str, str]) -> str:
    return re.sub(r"\{([A-Z])\}", lambda match: names[match[1]], text)


def trial(template: str, case: str, device: str, options: str, folder: Path) -> list[str]:
    given = {name: text for name, _, text in (part.partition("=") for part in case.split(","))}
    given.setdefault("T", "f32")
    source, kernels = folder / "program.mlir", folder / "kernels.mlir"
    source.write_text(substitute(template, {name: "?" if "?" in text else text for name, text in given.items()}))
    sized = substitute(template, {name: text.removeprefix("?") for name, text in given.items()})
    signature = re.findall(r"@main\((.*?)\)", sized, re.DOTALL)[0]
    shapes = re.findall(r"(?:tensor|memref)<((?:\d+x)*)", signature)
    arguments = [f"--arg=random:{shape[:-1]}".removesuffix(":") for shape in shapes]

    call("spv-run", source, *arguments, "--out-dir", folder / "want")
    expected = [f"--expect={path.stem}={path}" for path in (folder / "want").iterdir()]
    call("spv-opt", source, f"--convert-tensors-to-gpu={options}", "-o", kernels)
    flags = [f"--device={device}", *arguments, *expected, "--rtol=1e-3", "--atol=2e-3"]
    call("spv-run", kernels if device == "cpu" or options else source, *flags)
    return re.findall(r"launch_func +@kernels::@(\w+)", kernels.read_text())


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("cases", nargs="+")
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--options", default="", help="for --convert-tensors-to-gpu")
    args = parser.parse_args()
    for case in args.cases:
        print(f"{case}:", end=" ", flush=True)
        with tempfile.TemporaryDirectory() as folder:
            print(" ".join(trial(args.file.read_text(), case, args.device, args.options, Path(folder))) or "none")
    return 0


if __name__ == "__main__":
    sys.exit(main())
