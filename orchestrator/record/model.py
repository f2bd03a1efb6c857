"""The state of a run, as it is saved after every step."""

from dataclasses import replace
from typing import Any

from pydantic import BaseModel, ConfigDict, field_serializer

from orchestrator.findings import Finding, Kind
from orchestrator.gate.verdict import Verdict
from orchestrator.outcomes import CannotProceed, Outcome

FORMAT = 1
MAX_SAVED_FAILURES = 100
FETCHED_REFS = "refs/untilgreen/fetched"  # remote branches, as runs last saw them
DOUBTS = (Kind.GAMING, Kind.HIDDEN_TESTS, Kind.REVIEW)


class Round(BaseModel):
    """The work after one turn of the agent. Number 0 is the start."""

    model_config = ConfigDict(defer_build=True)

    number: int
    commit: str
    tree: str
    verdict: Verdict
    from_tree: str = ""  # what the agent was given
    phase: str = ""  # set by commands that have several
    agent: str = ""
    added_lines: int = 0  # since the start
    changed: list[str] = []  # in this round, as "path (+added -removed)"
    findings: list[Finding] = []
    last_words: str = ""
    blocked: str | None = None
    unfinished: str | None = None  # why the agent did not finish its turn
    final: bool = False  # no further round could lift its doubts
    agent_seconds: float = 0
    gate_seconds: float = 0
    cost_usd: float | None = None
    tokens: int | None = None

    @property
    def doubts(self) -> list[Finding]:
        """Why a green gate is not enough."""
        return [finding for finding in self.findings if finding.kind in DOUBTS]

    def of_kind(self, kind: Kind) -> list[Finding]:
        return [finding for finding in self.findings if finding.kind is kind]

    @field_serializer("verdict")
    def _thinned(self, verdict: Verdict) -> Verdict:
        stages = []
        for stage in verdict.stages:
            failures = stage.reading.failures[:MAX_SAVED_FAILURES]
            reading = replace(
                stage.reading, failures=failures, on_console=(), passed_names=(), skipped_names=()
            )
            stages.append(replace(stage, reading=reading))
        return Verdict(tuple(stages))


class Run(BaseModel):
    model_config = ConfigDict(defer_build=True)

    format: int = FORMAT
    id: str
    command: str = "run"
    task: str | None = None
    extra: dict[str, Any] = {}  # what a command needs beyond this to go on
    settings: dict[str, Any] = {}  # those that are not defaults
    gate: list[str] = []
    checkout: str = ""
    subfolder: str = ""
    scratch: str = ""  # holds the private copy until the hand-over
    resumed: bool = False
    started: float = 0
    seconds: float = 0
    seconds_waited: float = 0  # of those, for an outage or a usage limit to end

    base: str | None = None
    upstream: list[str] = []  # the remote and its branch, where the base came from one
    latest: str | None = None  # the commit of the newest work, gated or not
    agent_at_work: bool = False  # the workspace may hold work that is newer than `latest`
    gate_outputs: list[str] = []
    start: Round | None = None
    rounds: list[Round] = []
    counted_from: int = 0  # rounds up to this number were another agent's, or before a resume
    agent_index: int = 0
    handovers: list[str] = []
    advice: list[str] = []
    findings: list[Finding] = []  # those of no finished round
    fingerprint: str | None = None  # of the start's tree, task, gate and failures

    agent_calls: int = 0
    cost_usd: float | None = None
    tokens: int | None = None
    models: dict[str, str] = {}  # as each agent's CLI named it

    outcome: Outcome | None = None
    exit_code: int | None = None
    reason: str | None = None
    next_step: str | None = None
    best_round: int | None = None
    result: str | None = None
    result_tree: str | None = None
    branch: str | None = None
    stash: str | None = None
    pull_request: str | None = None
    applied: bool = False

    @property
    def refs(self) -> str:
        return f"refs/untilgreen/{self.id}"

    @property
    def evidence(self) -> Round | None:
        """The round whose gate output speaks for the result."""
        every = [*([self.start] if self.start else []), *self.rounds]
        handed_over = [one for one in every if one.tree == self.result_tree]
        return (handed_over or every)[-1] if every else None

    def work(self, number: int | None = None) -> str | None:
        """The commit of that round, or else of the result; of a crashed run, the latest."""
        if number is None:
            return self.result if self.outcome and not self.scratch else self.latest
        if not 1 <= number <= len(self.rounds):
            cause = f"Run {self.id} has no round {number}."
            raise CannotProceed(cause, f"It has {len(self.rounds)}; see `untilgreen show`.")
        return self.rounds[number - 1].commit
