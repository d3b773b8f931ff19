"""Configures lit for the tests under test/. docs/testing.md lists the features and substitutions."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import lit.formats

# lit puts both into this file's globals before it runs it.
config: Any = globals()["config"]
lit_config: Any = globals()["lit_config"]

ROOT = Path(__file__).resolve().parent
BIN = Path(lit_config.params.get("bin", ROOT / "target" / "release")).resolve()
LLVM_VERSION = 22
OLDEST_SPIRV_TOOLS = 2025  # Earlier validators miss errors that the tests rely on.
DRIVER_VARIABLES = ("OCL_ICD_", "POCL_", "VK_", "XDG_", "CUDA_VISIBLE_DEVICES")


def output_of(*command: str | Path) -> str:
    """What the command prints, or nothing if it cannot run."""
    try:
        return subprocess.run(command, capture_output=True, text=True, timeout=60, check=False).stdout
    except (OSError, subprocess.TimeoutExpired):
        return ""


def llvm_tool(name: str) -> str | None:
    """The tool from the release of LLVM that spv-opt follows."""
    if versioned := shutil.which(f"{name}-{LLVM_VERSION}"):
        return versioned
    plain = shutil.which(name)
    return plain if plain and f"version {LLVM_VERSION}." in output_of(plain, "--version") else None


def opencl_compiler() -> dict[str, str | None]:
    """The newest clang that has an llvm-spirv of its own version to read its bitcode."""
    for suffix in [*(f"-{version}" for version in range(LLVM_VERSION, 13, -1)), ""]:
        pair = {f"%{name}": shutil.which(name + suffix) for name in ("clang", "llvm-spirv")}
        if all(pair.values()):
            break
    return pair


def has_recent_spirv_tools() -> bool:
    year = re.search(r"SPIRV-Tools v?(20\d\d)\.\d", output_of("spirv-val", "--version"))
    return year is not None and int(year[1]) >= OLDEST_SPIRV_TOOLS


def offer(feature: str, present: object) -> None:
    if present:
        config.available_features.add(feature)


def offer_tools(feature: str, tools: dict[str, str | None]) -> None:
    """Turns the feature on if every tool was found, and substitutes each tool's path for its name."""
    offer(feature, all(tools.values()))
    config.substitutions += [(name, shlex.quote(path)) for name, path in tools.items() if path]


if not (BIN / "spv-filecheck").exists():
    lit_config.fatal(f"{BIN} has no spv-filecheck: run test/run, or pass --param bin=DIR")

config.name = "spv-opt"
config.test_format = lit.formats.ShTest()
config.suffixes = [".mlir", ".test", ".spvasm", ".comp", ".vert", ".frag", ".cl"]
config.excludes = ["Inputs", "crates", "docs", "target", "tools"]
config.test_source_root = str(ROOT)
config.test_exec_root = str(ROOT / "target" / "lit")

config.environment |= {name: value for name, value in os.environ.items() if name.startswith(DRIVER_VARIABLES)}
config.environment["PATH"] = os.pathsep.join([str(BIN), str(ROOT / "test/tools/bin"), config.environment["PATH"]])

# lit's own `not` takes a panic for the failure that the test asked for.
config.substitutions.append((r"(?<=[|&){] )not ", "expect-failure "))

offer("spirv-val", has_recent_spirv_tools())
offer("glslang", shutil.which("glslangValidator"))
offer_tools("mlir-opt", {"%mlir-opt": llvm_tool("mlir-opt"), "%mlir-translate": llvm_tool("mlir-translate")})
offer_tools("mlir-opt-19", {"%opt-19": shutil.which("mlir-opt-19")})
offer_tools("iree-opt", {"%iree-opt": shutil.which("iree-opt")})
offer_tools("lli", {"%lli": llvm_tool("lli")})
offer_tools("llvm-filecheck", {"%llvm-filecheck": llvm_tool("FileCheck")})
offer_tools("llvm-spirv", opencl_compiler())
offer_tools("examples", {"%run-model": shutil.which("run_model", path=BIN.parent / "debug" / "examples")})
offer("numpy", find_spec("numpy"))
offer("wgpu", find_spec("wgpu"))
offer("cc", shutil.which("cc"))
offer("cmake", shutil.which("cmake"))
config.substitutions.append(("%python", shlex.quote(sys.executable)))

devices = output_of(BIN / "spv-run", "--list-devices").splitlines()
for api in ("vulkan", "opencl"):
    offer(api, any(line.startswith(api) for line in devices))
