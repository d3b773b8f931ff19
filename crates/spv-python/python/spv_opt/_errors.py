"""Diagnostics, and the exceptions that hold them."""

from collections.abc import Iterable
from typing import Any, Literal, NamedTuple


class Diagnostic(NamedTuple):
    """One message. Lines and columns count from 1, and are None if it has no location."""

    severity: Literal["error", "warning", "remark", "note"]
    message: str
    file: str | None
    line: int | None
    column: int | None
    notes: tuple["Diagnostic", ...]

    def __str__(self) -> str:
        place = "" if self.file is None else f"{self.file}:{self.line}:{self.column}: "
        return "\n".join([f"{place}{self.severity}: {self.message}", *map(str, self.notes)])


def diagnostics_of(records: Iterable[dict[str, Any]]) -> tuple[Diagnostic, ...]:
    """The diagnostics that the extension describes."""
    return tuple(Diagnostic(**record)._replace(notes=diagnostics_of(record["notes"])) for record in records)


class Error(Exception):
    """The input, an option or an argument is at fault, or the program failed. It shows as the tools print it."""

    diagnostics: tuple[Diagnostic, ...]

    def __init__(self, text: str, records: Iterable[dict[str, Any]] = ()) -> None:
        super().__init__(text)
        self.diagnostics = diagnostics_of(records) or (Diagnostic("error", text, None, None, None, ()),)


class InternalError(RuntimeError):
    """A bug in spv-opt. The module is as it was before the call."""


class DiagnosticWarning(UserWarning):
    """A warning of the compiler or of a run."""
