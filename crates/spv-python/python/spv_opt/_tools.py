"""The entry points of the four tools, which all lie in the extension."""

import signal
import sys

from . import _native


def _run(name: str) -> int:
    # Python's own handler would wait for the tool to finish.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    return _native.run_tool(name, sys.argv)


def filecheck() -> int:
    return _run("spv-filecheck")


def opt() -> int:
    return _run("spv-opt")


def run() -> int:
    return _run("spv-run")


def translate() -> int:
    return _run("spv-translate")
