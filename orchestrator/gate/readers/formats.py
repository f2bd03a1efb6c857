"""Every format, and the words without which its reader is not even imported.

The order is that of precedence: what lies within one tool's run is hidden from the readers below.
"""

from importlib import import_module

from orchestrator.gate.readers.base import Reader

CUES = {
    "pytest.Pytest": (
        "%]",
        "==== ",
        " passed",
        " failed",
        " skipped",
        "no tests ran",
        "selected in",
        "conftest '",
    ),
    "unittest.Unittest": ("\nRan ", ") ... ", " ... ok"),
    "ruff.Ruff": (".py:", ".pyi:", "\nFound ", "All checks passed!"),
    "plain.Plain": ("\nok", "FAIL", "PASS", "\nnot ok"),
    "dots.Dots": ("\n\0\n", "Fatal Python error"),
}


def reader_for(name: str) -> type[Reader]:
    module, _, attribute = name.partition(".")
    reader: type[Reader] = getattr(import_module(f"{__package__}.{module}"), attribute)
    return reader
