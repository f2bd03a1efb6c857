"""The result's commits: one for each phase."""

from orchestrator.handover import title
from orchestrator.record.model import Round
from orchestrator.session import Session
from orchestrator.text import clipped, printable
from orchestrator.units import some


def phase_commits(
    session: Session, red: Round, green: Round | None = None, refactored: Round | None = None
) -> str:
    """The last of them."""
    run = session.run
    failing = "\n".join(f"    {name}" for name in red.verdict.failing_names[:50])
    checks = "\n".join(f"    {command}" for command in run.gate)
    phases = [("Red", red, f"These fail:\n\n{failing or '    ' + red.verdict.headline}")]
    if green:
        phases.append(("Green", green, f"These pass:\n\n{checks}"))
    if refactored:
        changed = f"Changed: {some(refactored.changed, 20)}"
        phases.append(("Refactor", refactored, f"{refactored.last_words.strip()}\n\n{changed}"))
    commit = str(run.base)
    for name, work, body in phases:
        body = clipped(printable(body).strip(), 6000)
        message = f"{name}: {title(run)}\n\n{body}\n\nMade by untilgreen run {run.id}."
        commit = session.trees.commit(work.tree, session.record.secrets.mask(message), commit)
    return commit
