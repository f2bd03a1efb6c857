"""All that a live run works with, wired together."""

import os
import time
from collections.abc import Sequence
from pathlib import Path

from orchestrator import process
from orchestrator.agents.call import Caller
from orchestrator.agents.crew import Crew
from orchestrator.agents.roster import Agent
from orchestrator.gate.plan import Plan, gate_environment, site_gate
from orchestrator.gate.stages import Gate
from orchestrator.git import Repo
from orchestrator.judge import Judge
from orchestrator.outcomes import CannotProceed, Outcome
from orchestrator.prompt import project_memory
from orchestrator.record.store import Record
from orchestrator.secrets import is_env_file
from orchestrator.settings import Settings
from orchestrator.stopping import Spent, over_budget
from orchestrator.text import ends_of, one_line
from orchestrator.workspace.byproducts import GateOutputs
from orchestrator.workspace.checkpoints import Site, Workspace
from orchestrator.workspace.in_place import InPlace
from orchestrator.workspace.trees import Trees

_PAST_DEADLINE = "the deadline passed"
_MAX_GRACE_SECONDS = 120
_MAX_SAVED_OUTPUTS = 500


class Session:
    def __init__(
        self,
        repo: Repo,
        settings: Settings,
        record: Record,
        trees: Trees,
        site: Site,
        plan: Plan,
        agents: Sequence[Agent],
    ) -> None:
        self.repo, self.settings, self.record, self.trees = repo, settings, record, trees
        self.plan, self.agents, self.run = plan, agents, record.run
        self.scratch = Path(self.run.scratch)
        self._set_up(site)
        base = trees.tree_of(str(self.run.base))
        outputs = GateOutputs(self.run.gate_outputs)
        self.workspace = Workspace(repo, site, trees, base, self.scratch, outputs)
        if isinstance(site, InPlace):
            site.back_up(
                path for path in self.workspace.files() if not self.workspace.is_work(path)
            )
        self.env_files = [path for path in self.workspace.files() if is_env_file(path)]
        record.secrets.add_files(site.root / path for path in self.env_files)
        self.memory = project_memory([self.workspace.cwd, site.root])
        self.gate = self.gate_at(site, record.folder)
        self.gate.runs = len(list(record.folder.glob("gate-*.log")))
        self.judge = Judge(
            self.gate,
            self.workspace,
            settings,
            plan.stages,
            record.say,
            self._after_gate,
            record.run.task or "",
        )
        self.crew = Crew(agents, settings, record)
        self.caller = Caller(
            settings,
            record,
            site.root,
            self.workspace.cwd,
            site.env,
            self.scratch,
            [stage.run for stage in self.gate.stages],
            self.gate.sandbox,
            watch=lambda: _PAST_DEADLINE if self.seconds_left <= 0 else None,
        )

    @property
    def spent(self) -> Spent:
        return Spent(self.run.cost_usd, self.run.tokens, time.time() - self.record.began)

    @property
    def seconds_left(self) -> float:
        return self.settings.deadline - self.spent.seconds

    def gate_at(self, site: Site, logs: Path) -> Gate:
        place, mask = self.repo.subfolder, self.record.secrets.mask
        gate = site_gate(site, place, self.plan.stages, self.settings, self.scratch, logs, mask)
        gate.watch = self._watch_gate
        gate.on_stage = lambda name: self.record.say(f"Running {name}", "activity")
        return gate

    def keep(self, tree: str, name: str, message: str) -> str:
        """Commit `tree` as the latest work, under a ref of this run."""
        parent = self.run.rounds[-1].commit if self.run.rounds else str(self.run.base)
        self.run.latest = self.trees.commit(tree, message, parent)
        self.repo.git("update-ref", f"{self.run.refs}/{name}", self.run.latest)
        return self.run.latest

    @property
    def gate_may_miss_the_deadline(self) -> bool:
        """Whether the next round could leave no time for the whole gate."""
        needed = self._time_for_verdicts
        spare = self.seconds_left - self.settings.round_timeout
        return needed > _MAX_GRACE_SECONDS and spare < needed

    @property
    def _time_for_verdicts(self) -> float:
        """For the last round, and for each narrowed one that may turn out to be the best."""
        if not self.run.start:
            return 0
        ended = [one.verdict for one in self.run.rounds if not one.verdict.last.reading.partial]
        usual = max(one.seconds for one in (self.run.start.verdict, *ended))
        earlier = len(self.run.rounds) if usual >= self.settings.narrow_after else 0
        return (2 + earlier) * usual + 2

    def _watch_gate(self) -> str | None:
        grace = min(self._time_for_verdicts, _MAX_GRACE_SECONDS)
        return _PAST_DEADLINE if self.seconds_left + grace <= 0 else None

    def _after_gate(self, objection: str | None) -> None:
        self.run.gate_outputs = sorted(self.workspace.outputs.known, key=len)[:_MAX_SAVED_OUTPUTS]
        if objection == _PAST_DEADLINE and (stop := over_budget(self.settings, self.spent)):
            raise CannotProceed(stop.reason, stop.next_step, stop.outcome)

    def _set_up(self, site: Site) -> None:
        if not (line := self.settings.setup):
            return
        self.record.say(f"Set-up: {line}")
        env, log = gate_environment(site.env, self.settings), self.scratch / "setup-output"
        timeout = min(self.settings.gate_timeout, self.seconds_left)
        argv, cwd = process.shell(site.mapped(line), env), site.root / self.repo.subfolder
        exit_ = process.run(argv, cwd=cwd, env=env, stdout=log, timeout=timeout)
        process.raise_if_interrupted()
        if exit_.code:
            how = exit_.ended or f"exited with {exit_.code}"
            raise CannotProceed(
                f"The set-up command {how}: {one_line(ends_of(log, 2000)[-300:])}",
                f"Correct `setup`; it runs in the workspace's {self.repo.subfolder or os.curdir}.",
                Outcome.GATE_UNUSABLE,
            )
