"""Real outputs of real tools, with their right readings."""

import json
from pathlib import Path

from orchestrator.gate.readers import read_output

FOLDER = Path(__file__).parents[1] / "data/gate-output"
COUNTS = ("failing", "passed", "skipped", "broken", "partial")


def _cases(folder):
    lines = (folder / "expected.jsonl").read_bytes().splitlines()
    return {case["file"]: case for case in map(json.loads, lines)}


CASES, VARIANTS = _cases(FOLDER), _cases(FOLDER / "variants")


def read_case(name):
    return read_output(FOLDER / name, CASES[name]["exit_code"])


def read_text(folder, text, exit_code=1, **options):
    (folder / "log").write_bytes(text if isinstance(text, bytes) else text.encode())
    return read_output(folder / "log", exit_code, **options)


def facts(reading, exit_code):
    """In the terms of the labels."""
    return {key: getattr(reading, key) for key in COUNTS} | {
        "green": reading.objection(exit_code) is None,
        "failing_names": sorted(reading.failing_names),
    }


def labels(name):
    case = CASES[name]
    names = sorted(case["failing_names"])
    return {key: case[key] for key in (*COUNTS, "green")} | {"failing_names": names}
