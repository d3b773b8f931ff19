"""The four tools, and the page about the package."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[3]
SCRIPTS = dict(re.findall(r'^(spv-\w+) = "(.*)"', (ROOT / "crates/spv-python/pyproject.toml").read_text(), re.M))


def tool(name: str, *arguments: str | Path, given: bytes = b"") -> subprocess.CompletedProcess[bytes]:
    """Calls a tool as the script does that pip writes for it."""
    module, function = SCRIPTS[name].split(":")
    script = f"import sys, {module}; sys.exit({module}.{function}())"
    return subprocess.run([sys.executable, "-c", script, *arguments], input=given, capture_output=True, check=False)


def test_the_tools_make_a_pipeline(tmp_path: Path) -> None:
    binary = tool("spv-opt", ROOT / "docs/examples/saxpy.mlir", "--target=vulkan1.1", "--emit=spv").stdout
    text = tool("spv-translate", "--deserialize-spirv", given=binary).stdout
    (tmp_path / "checks").write_text('CHECK: spirv.EntryPoint "GLCompute" @saxpy')
    assert tool("spv-filecheck", tmp_path / "checks", given=text).returncode == 0
    assert tool("spv-filecheck", tmp_path / "checks", given=b"other").returncode == 1


def test_spv_run_prints_to_the_end() -> None:
    program = b'func.func @main() { vector.print str "no line break"\n return }'
    assert tool("spv-run", "-", given=program).stdout == b"no line break"


def test_a_tool_reports_an_error() -> None:
    done = tool("spv-opt", given=b"nonsense")
    assert done.returncode == 1 and done.stderr.startswith(b"<stdin>:1:1: error: ")


@pytest.mark.usefixtures("vulkan")
def test_the_examples_of_the_page_run(monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.chdir(ROOT)
    blocks = re.findall(r"^```python\n(.*?)^```", (ROOT / "docs/python.md").read_text(), re.S | re.M)
    assert blocks
    exec("".join(blocks), {})
