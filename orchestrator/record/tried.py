"""Which starts were already paid for. The list outlives the runs' records."""

import hashlib
import json
from contextlib import suppress

from orchestrator.outcomes import Outcome
from orchestrator.progress import failure_signature
from orchestrator.record.model import Round, Run
from orchestrator.record.store import Store

MAX_REMEMBERED = 2000
_NO_FAIR_TRY = (Outcome.INTERRUPTED, Outcome.AGENT_UNAVAILABLE, Outcome.FAULT, Outcome.BAD_INPUT)


def fingerprint(start: Round, run: Run) -> str:
    verdict = start.verdict
    failures = sorted(verdict.failing_names) or [verdict.headline]
    if verdict.last.reading.load_errors:
        failures.append(failure_signature(verdict))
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
