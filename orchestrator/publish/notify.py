"""`--notify-cmd`: the user's command gets the result. Its failure changes nothing."""

import json
import os
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

from orchestrator import process
from orchestrator.git import Repo
from orchestrator.record.model import Run
from orchestrator.record.result import result_of
from orchestrator.report import facts
from orchestrator.report.patch import Mask
from orchestrator.secrets import Secrets, each_text
from orchestrator.text import ends_of, one_line

TIMEOUT_SECONDS = 30


def send(repo: Repo, command: str, run: Run) -> None:
    mask = Secrets(os.environ, [repo.root, repo.cwd]).mask
    try:
        failure = _call(repo, command, run, mask)
    except OSError as error:
        failure = f"could not run: {error}"
    if failure:
        with suppress(OSError):
            print(one_line(mask(f"untilgreen: --notify-cmd {failure}"), 600), file=sys.stderr)


def _call(repo: Repo, command: str, run: Run, mask: Mask) -> str | None:
    result = result_of(run)
    if not run.id:  # it could not begin, so no record has masked it
        result = each_text(result, mask)
    env = {
        **os.environ,
        "UNTILGREEN_RUN": run.id,
        "UNTILGREEN_OUTCOME": facts.state(run),
        "UNTILGREEN_SUMMARY": _summary(repo, run, mask),
    }
    with tempfile.TemporaryDirectory(prefix="untilgreen-") as folder:
        source, output = Path(folder, "result.json"), Path(folder, "output")
        source.write_text(f"{json.dumps(result)}\n")
        exit_ = process.run(
            process.shell(command, env),
            cwd=repo.cwd,
            env=env,
            stdin=source,
            stdout=output,
            timeout=TIMEOUT_SECONDS,
            alone=False,  # a mailer delivers from a process that outlives it
            interruptible=False,  # an interrupted run is worth a message too
        )
        how = exit_.ended or (exit_.code and f"exited with {exit_.code}")
        return f"{how}. {mask(ends_of(output, 2000))[-300:]}" if how else None


def _summary(repo: Repo, run: Run, mask: Mask) -> str:
    lines = [f"{facts.heading(run)} in {repo.root.name}: {facts.reason(run)}"]
    lines += [f"Cost: {facts.cost(run)}"] if run.agent_calls else []
    lines += [f"Next: {run.next_step}"] if run.next_step else []
    return "\n".join(one_line(mask(line), 800) for line in lines)
