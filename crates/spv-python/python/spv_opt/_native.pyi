from collections.abc import Callable, Mapping, Sequence
from typing import Any, Literal, TypeAlias, TypedDict, final

VERSION: str

# A dtype, a shape, and the elements in row-major order.
_Packed: TypeAlias = tuple[str, Sequence[int], bytes]
# The literals of a scalar, the position of an earlier argument with the same memory, or an array.
_Given: TypeAlias = str | int | _Packed
_Diagnostics: TypeAlias = list[dict[str, Any]]

class _Port(TypedDict):
    name: str
    kind: Literal["scalar", "memref", "tensor"]
    scalar: str
    is_complex: bool

class _Signature(TypedDict):
    parameters: list[_Port]
    results: list[_Port]

class _Outcome(TypedDict):
    memrefs: list[_Packed | None]
    results: list[_Packed]

@final
class Module:
    def __new__(cls, name: str, contents: bytes) -> Module: ...
    def copy(self) -> Module: ...
    def run_passes(self, passes: str) -> _Diagnostics: ...
    def compile(self, options: Mapping[str, object]) -> _Diagnostics: ...
    def to_text(self) -> str: ...
    def to_bytes(self) -> bytes: ...
    def to_bytecode(self) -> bytes: ...
    def reflection(self) -> str: ...
    def weights(self) -> bytes: ...
    def signature(self, options: Mapping[str, object]) -> _Signature: ...
    def run(
        self, arguments: Sequence[_Given], options: Mapping[str, object], show: Callable[[str, _Diagnostics], None]
    ) -> _Outcome: ...

def run_tool(name: str, line: Sequence[str]) -> int: ...
