"""The JSON reports of Jest, Mocha, RSpec, ESLint, ruff, mypy and Pyright."""

import json
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from orchestrator.gate.readers.base import Reader
from orchestrator.gate.readers.jest import JOINT
from orchestrator.gate.readers.output import ESCAPE, pieces_of
from orchestrator.gate.readers.tally import Tally

MOST_BYTES = 5_000_000  # a document is parsed whole
START = re.compile(r'(?m)^(?:\[\s*)?\{\s*"')
MOST_FALSE_STARTS = 100


def read_json(log: Path) -> Iterator[Tally]:
    if log.stat().st_size > MOST_BYTES:
        return
    for document in _documents("".join(pieces_of(log))):
        marks = document[0] if isinstance(document, list) else document
        for key in _FORMATS.keys() & marks.keys():
            reader = Reader(0)
            reader.tool, read = _FORMATS[key]
            # A document of another shape is some test's own output.
            with suppress(LookupError, TypeError, AttributeError):
                read(reader, document)
                reader.end_run()
                yield reader.sure


def _documents(text: str) -> Iterator[Any]:
    position, false_starts, decoder = 0, 0, json.JSONDecoder()
    while false_starts < MOST_FALSE_STARTS and (start := START.search(text, position)):
        try:
            document, position = decoder.raw_decode(text, start.start())
        except ValueError, RecursionError:
            position, false_starts = start.end(), false_starts + 1
        else:
            yield document


def _jest(reader: Reader, report: Any) -> None:
    for file in report["testResults"]:
        if file["status"] == "failed" and not file["assertionResults"]:
            reader.fail_to_load(file["name"], ESCAPE.sub("", file["message"]).partition("\n")[2])
        for test in file["assertionResults"]:
            name = JOINT.join([*test["ancestorTitles"], test["title"]])
            if test["status"] == "failed":
                text = ESCAPE.sub("", "\n".join(test["failureMessages"]))
                reader.fail(name, text, suite=file["name"])
            else:
                (reader.run.note_pass if test["status"] == "passed" else reader.run.note_skip)(name)


def _mocha(reader: Reader, report: Any) -> None:
    for test in report["failures"]:
        reader.fail(test["fullTitle"], test["err"].get("stack") or "")
    for test in report["passes"]:
        reader.run.note_pass(test["fullTitle"])
    for test in report["pending"]:
        reader.run.note_skip(test["fullTitle"])


def _rspec(reader: Reader, report: Any) -> None:
    for test in report["examples"]:
        name = test["full_description"]
        if test["status"] == "failed":
            place = f"{test['file_path']}:{test['line_number']}"
            reader.fail(name, test["exception"]["message"], place=place)
        else:
            (reader.run.note_pass if test["status"] == "passed" else reader.run.note_skip)(name)
    reader.run.unloaded = report["summary"]["errors_outside_of_examples_count"]


def _eslint(reader: Reader, files: Any) -> None:
    found = ((file["filePath"], one) for file in files for one in file["messages"])
    errors = [(f, one.get("line", 1), one["message"]) for f, one in found if one["severity"] == 2]
    _diagnostics(reader, errors)


def _ruff(reader: Reader, found: Any) -> None:
    found = found if isinstance(found, list) else [found]  # json-lines
    _diagnostics(reader, [(e["filename"], e["location"]["row"], e["message"]) for e in found])


def _mypy(reader: Reader, one: Any) -> None:
    errors = [one] if one["severity"] == "error" else []
    _diagnostics(reader, [(e["file"], e["line"], e["message"]) for e in errors])


def _pyright(reader: Reader, report: Any) -> None:
    errors = (one for one in report["generalDiagnostics"] if one["severity"] == "error")
    _diagnostics(
        reader, [(e["file"], e["range"]["start"]["line"] + 1, e["message"]) for e in errors]
    )


def _diagnostics(reader: Reader, errors: list[tuple[str, int, str]]) -> None:
    reader.runs_tests = False
    for file, line, message in errors:
        reader.fail(f"{file}:{line}", message, place=f"{file}:{line}")


_FORMATS: dict[str, tuple[str, Callable[[Reader, Any], None]]] = {
    "numFailedTests": ("jest", _jest),
    "stats": ("mocha", _mocha),
    "summary_line": ("rspec", _rspec),
    "filePath": ("eslint", _eslint),
    "noqa_row": ("ruff", _ruff),
    "hint": ("mypy", _mypy),
    "generalDiagnostics": ("pyright", _pyright),
}
