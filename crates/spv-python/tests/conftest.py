"""What the tests share. They import the package that is installed, or the one that test/run has staged."""

from collections.abc import Callable
from functools import cache
from pathlib import Path

import pytest
import spv_opt

EXAMPLES = Path(__file__).resolve().parents[3] / "docs" / "examples"


@cache
def is_present(device: str) -> bool:
    try:
        spv_opt.Module.parse("gpu.module @m { gpu.func @f() kernel { gpu.return } }").run(
            grid=1, block=1, device=device
        )
    except spv_opt.Error as error:
        if "install" in str(error):
            return False
        raise
    return True


def require(device: str) -> str:
    if not is_present(device):
        pytest.skip(f"there is no {device} driver")
    return device


@pytest.fixture(params=["cpu", "vulkan", "opencl"])
def device(request: pytest.FixtureRequest) -> str:
    return require(request.param)


@pytest.fixture
def vulkan() -> str:
    return require("vulkan")


@pytest.fixture
def example() -> Callable[[str], spv_opt.Module]:
    """Reads a file of docs/examples."""
    return lambda name: spv_opt.Module.parse((EXAMPLES / name).read_text(), name)
