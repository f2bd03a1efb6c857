"""`untilgreen write`: a model with no tools returns the code of one file, until the gate passes."""

import re
from dataclasses import replace
from functools import partial
from posixpath import basename

from adapters.base import Mode
from orchestrator import loop
from orchestrator.agents.call import Turn
from orchestrator.findings import Finding, Kind
from orchestrator.job import Job
from orchestrator.opening import gate_the_start, stop_if_tried
from orchestrator.outcomes import CannotProceed
from orchestrator.record.model import Round
from orchestrator.secrets import each_text
from orchestrator.session import Session
from orchestrator.stopping import Stop
from orchestrator.workspace.trees import Entry
from orchestrator.write.answer import read_answer
from orchestrator.write.order import Order
from orchestrator.write.prompt import Attempt, require_room, write_prompt
from orchestrator.write.shown_tests import shown_tests

_EXECUTABLE = "100755"
_NO_CODE = "the answer held no code for the file, so it was left as it was"


def play_write(session: Session) -> Stop:
    order = Order.model_validate(session.run.extra)
    if order.file in session.judge.protected:
        raise CannotProceed(
            f"{order.file} is part of the check, so the model may not write it.",
            f"Name another --file, or if that is the task, add --allow {order.file}.",
        )
    is_new = order.file not in session.trees.files(session.workspace.base)
    start = gate_the_start(
        session,
        # Without the file, the gate may have nothing to start or to find tests in.
        excused=lambda stage: (
            is_new and basename(order.file) in f"{stage.command} {stage.cannot_start}"
        ),
    )
    return stop_if_tried(session, start) or loop.play(WriteJob(session, start, order))


class WriteJob(Job):
    def __init__(self, session: Session, start: Round, order: Order) -> None:
        super().__init__(session, start)
        self._order = order
        self._name = order.file.removeprefix(session.repo.subfolder)
        self._tests = shown_tests(session, order, start.verdict)
        self._original = self._code_in(start.tree)
        self._notes: list[Finding] = []
        require_room(self.run, self._name, self._original, order.prompt_bytes)

    def prompt(self) -> str:
        rounds = map(self._with_short_paths, (self.start, *self.history.rounds))
        attempts = [Attempt(one, self._code_in(one.tree)) for one in rounds]
        return write_prompt(self.run, self._name, self._tests, attempts, self._order.prompt_bytes)

    def act(self) -> Turn:
        session, workspace = self.session, self.session.workspace
        self.run.agent_at_work = False  # what a command writes by itself is no part of its answer
        try:
            turn = session.caller.call(
                session.crew.agent, self.prompt(), Mode.COMPLETE, unreadable=session.env_files
            )
        finally:
            workspace.checkpoint()
        code, chatter = read_answer(turn.report.last_words, self._order.file)
        if code.strip() in map(str.strip, self._tests.values()):  # a small model may echo a test
            code = ""
        self._notes = [] if code or turn.unfinished else [Finding(Kind.NOTE, _NO_CODE)]
        # An answer that was cut off may hold half a file.
        is_whole = code and not turn.unfinished
        workspace.checkout(self._tree_with(code) if is_whole else self.current.tree)
        # Only the chatter can say `BLOCKED:`; in the code, that is a name.
        return replace(turn, report=replace(turn.report, last_words=chatter))

    def look_again(self, played: Round) -> None:
        played.findings += self._notes
        self._notes = []
        super().look_again(played)

    def _with_short_paths(self, played: Round) -> Round:
        """The workspace's long path fills tracebacks, and a small model repeats it."""
        folder = re.compile(f"(file://)?{re.escape(str(self.session.workspace.cwd))}/")
        return Round(**each_text(played.model_dump(mode="json"), partial(folder.sub, "")))

    def _code_in(self, tree: str) -> str:
        trees = self.session.trees
        return trees.read([trees.files(tree).get(self._order.file)])[0].decode(errors="replace")

    def _tree_with(self, code: str) -> str:
        trees, path = self.session.trees, self._order.file
        if "\r\n" in self._original:
            code = code.replace("\n", "\r\n")
        tree = trees.edit(self.current.tree, {path: code.encode()})
        if code.startswith("#!") and not self._original:
            return trees.edit(tree, {path: Entry(_EXECUTABLE, trees.files(tree)[path].oid)})
        return tree
