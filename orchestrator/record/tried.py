"""Which starts were already paid for. The list outlives the runs' records."""

import hashlib
import json
import re
from contextlib import suppress
from pathlib import Path

from orchestrator.outcomes import Outcome
from orchestrator.record.model import Round, Run
from orchestrator.record.store import Store

MAX_REMEMBERED = 2000
_NO_FAIR_TRY = (Outcome.INTERRUPTED, Outcome.AGENT_UNAVAILABLE, Outcome.FAULT, Outcome.BAD_INPUT)
_ADDRESS = re.compile(r"(?<= at )0x[0-9a-f]+")


def fingerprint(start: Round, run: Run) -> str:
    """Without what differs between two runs on one tree, such as the private copy's path."""

    def steady(text: str) -> str:
        return _ADDRESS.sub("", text.replace(Path(run.scratch).name, ""))

    verdict = start.verdict
    failures = sorted(map(steady, verdict.failing_names)) or [steady(verdict.headline)]
    load_errors = (steady(f"{one.name} {one.message}") for one in verdict.last.reading.load_errors)
    failures += sorted(re.sub(r"\d+", "", error) for error in load_errors)
    facts = [start.tree, run.subfolder, run.task, run.gate, failures]
    return hashlib.sha256(json.dumps(facts).encode()).hexdigest()[:32]


def look_up(store: Store, run: Run) -> str | None:
    return _load(store).get(run.fingerprint or "")


def remember(store: Store, run: Run) -> None:
    if run.fingerprint and run.agent_calls and run.outcome not in _NO_FAIR_TRY:
        where = f", on {run.branch}" if run.branch else ""
        tried = _load(store) | {run.fingerprint: f"run {run.id} ended {run.outcome}{where}"}
        draft = store.folder / "tried.draft"
        draft.write_text(json.dumps(dict(list(tried.items())[-MAX_REMEMBERED:])))
        draft.replace(store.folder / "tried.json")


def _load(store: Store) -> dict[str, str]:
    with suppress(OSError, ValueError):
        return dict(json.loads((store.folder / "tried.json").read_bytes()))
    return {}
