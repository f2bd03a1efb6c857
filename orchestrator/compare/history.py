"""Tasks from past commits: their tests on the source as it was before them."""

from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import islice
from pathlib import Path

from orchestrator import process
from orchestrator.compare.control import objection
from orchestrator.compare.model import Task
from orchestrator.compare.places import Places
from orchestrator.git import Git
from orchestrator.guard.roles import Role, Roles
from orchestrator.guard.start import Start
from orchestrator.outcomes import CannotProceed
from orchestrator.settings import Settings
from orchestrator.text import one_line
from orchestrator.units import counted, some
from orchestrator.workspace.trees import SUBMODULE, Entry, Trees

MAX_COMMITS = 5000
MAX_TRIES_FOR_EACH_TASK = 20
_MIN_TRIES = 100
_PROSE = (".md", ".rst", ".adoc")


def tasks_from_history(
    today: Task, wanted: int, places: Places, jobs: int, say: Callable[[str], None]
) -> list[Task]:
    """The newest that are red at their start and green with the real fix."""
    candidates = islice(_candidates(today), max(_MIN_TRIES, wanted * MAX_TRIES_FOR_EACH_TASK))
    kept: list[Task] = []
    trying: deque[tuple[Task, Future[CannotProceed | None]]] = deque()
    tried = 0
    say(f"Trying past commits with the gate {some([f'`{one}`' for one in today.gate])}")
    with ThreadPoolExecutor(jobs) as pool:
        while len(kept) < wanted:
            more = islice(candidates, min(jobs, wanted - len(kept)) - len(trying))
            trying.extend((task, pool.submit(objection, task, places)) for task in more)
            if not trying:
                break
            task, answer = trying.popleft()
            tried += 1
            if why := answer.result():
                places.forget(task)
                say(f"Skipped {task.name}: {why.cause}")
            else:
                kept.append(task)
                say(f"Task {len(kept)} of {wanted}: {task.name}")
    searched = f"Of {counted(tried, 'commit')} that changed both tests and source"
    if not kept:
        raise CannotProceed(
            f"{searched}, none is red before its fix and green after it.",
            "Fetch the whole history, give a --gate or --setup that suits older commits too, "
            "or list tasks in a file for --tasks.",
        )
    if len(kept) < wanted:
        say(f"{searched}, only {len(kept)} can be used.")
    return kept


def _candidates(today: Task) -> Iterator[Task]:
    git, settings = Git(Path(today.checkout)), Settings(**today.settings)
    trees = Trees(git)
    log = git.using(GIT_LITERAL_PATHSPECS="1").fields(
        *("log", "-z", "--no-merges", "--min-parents=1", "--date-order", "--full-history"),
        *(f"--max-count={MAX_COMMITS}", "--format=%H %h %s", today.start),
        *(("--", today.subfolder) if today.subfolder else ()),
    )
    scripts = _gate_scripts(trees, today)
    for line in log:
        process.raise_if_interrupted()
        fix, label = line.split(" ", 1)
        parent = git("rev-parse", f"{fix}^")
        if missing := {path: scripts[path] for path in scripts.keys() - trees.files(fix).keys()}:
            fix = trees.commit(trees.edit(fix, missing), label, parent)
        changes = trees.changes(parent, fix)
        if any(one and one.mode == SUBMODULE for c in changes for one in (c.old, c.new)):
            continue
        roles = Roles(Start(trees, fix, today.subfolder), today.gate, settings.protect, [])
        # All that the guard would keep from the agent has to be there at the start.
        check = {c.path: c.new for c in changes if roles.of(c.path) is not Role.SOURCE}
        source = [c.path for c in changes if c.path not in check and not c.path.endswith(_PROSE)]
        if source and any(new and roles.is_test(path) for path, new in check.items()):
            start = trees.commit(trees.edit(parent, check), "Add tests", parent)
            yield today.model_copy(update={"name": one_line(label, 60), "start": start, "fix": fix})


def _gate_scripts(trees: Trees, today: Task) -> dict[str, Entry]:
    """A script such as `verify.sh` is often younger than the commits that it can check."""
    roles = Roles(Start(trees, today.start, today.subfolder), today.gate, [], [])
    files = trees.files(today.start)
    return {
        path: files[path]
        for path in roles.protected
        if roles.of(path) is Role.SCRIPT and not roles.is_test(path)
    }
