"""The steps of a round. Other ways in, such as `tdd`, override some of them."""

from dataclasses import replace
from os.path import commonpath

from adapters.base import Report, Trouble
from orchestrator import process
from orchestrator.agents.call import Turn, total
from orchestrator.findings import Finding, Kind
from orchestrator.guard import Confirmed
from orchestrator.outcomes import Outcome
from orchestrator.progress import best
from orchestrator.prompt import blocked_reason, round_prompt
from orchestrator.record.model import Round
from orchestrator.second_look import SecondLook
from orchestrator.session import Session
from orchestrator.stopping import History, Stop, decide, is_done, over_budget
from orchestrator.text import one_line
from orchestrator.units import counted, duration, some
from orchestrator.workspace.checkpoints import Checkpoint
from orchestrator.workspace.size import added_lines, measure

MAX_FINDINGS_OF_A_KIND = 50


class Job:
    phase = ""

    def __init__(self, session: Session, start: Round) -> None:
        self.session, self.run, self.start = session, session.run, start
        self.current = start  # the work that the next turn begins with
        self._second_look = SecondLook(session)
        self._hit_cost_cap = False
        self._beyond_repair: list[str] = []

    def prompt(self) -> str:
        return round_prompt(self.run, self.start, self.current, self.session.memory)

    def act(self) -> Turn:
        session = self.session
        return session.caller.call(
            session.crew.agent,
            self.prompt(),
            protected=session.judge.guard.protected,
            unreadable=session.env_files,
        )

    def assess(self, tree: str) -> Confirmed:
        return self.session.judge.assess(tree, self.start.verdict)

    @property
    def history(self) -> History:
        ours = [one for one in self.run.rounds if one.number > self.start.number]
        return History(self.start, ours, self.run.counted_from)

    @property
    def has_rounds_left(self) -> bool:
        return len(self.run.rounds) < self.session.settings.max_rounds

    @property
    def is_over_budget(self) -> bool:
        return bool(over_budget(self.session.settings, self.session.spent))

    def is_progress(self, played: Round) -> bool:
        return best(self.start, [*self.history.rounds, played]) is played

    def pick_up(self) -> None:
        """Go on from the work that is there. It may have been cut off before its verdict."""
        self.session.crew.introduce()
        tree = self.session.trees.tree_of(self.run.latest or self.start.commit)
        known = [one for one in (self.start, *self.history.rounds) if one.tree == tree]
        self.current = (known or [self.start, *self.history.rounds])[-1]
        if not known:
            self.session.record.say("Checking the work that was left")
            cut_off = Turn(self.session.crew.agent.name, Report(), 0, "was cut off")
            if is_done(self.start, played := self._judged(tree, cut_off, [])):
                self.record(played)

    def take_turn(self) -> Turn:
        session, run = self.session, self.run
        number, last = len(run.rounds) + 1, session.settings.max_rounds
        session.record.say(f"Round {number} of {last}: {session.crew.agent.name}", "round")
        session.workspace.checkout(self.current.tree)
        run.advice = session.record.store.advice(run.id)
        run.latest, run.agent_at_work = self.current.commit, True
        turn = self.act()
        self._hit_cost_cap = turn.report.trouble is Trouble.BUDGET
        return turn

    def judge_turn(self, turn: Turn) -> Round:
        checkpoint = self.session.workspace.checkpoint()
        self._beyond_repair += checkpoint.beyond_repair
        return self._judged(checkpoint.tree, turn, _findings(turn.report, checkpoint))

    def _judged(self, raw_tree: str, turn: Turn, findings: list[Finding]) -> Round:
        session, run = self.session, self.run
        number, gate_seconds = len(run.rounds) + 1, session.gate.seconds
        guarded = session.judge.guard.put_back(raw_tree)
        commit = session.keep(guarded.tree, f"round-{number}", f"Round {number}")
        run.agent_at_work = False
        session.record.save()
        process.raise_if_interrupted()
        found = self.assess(guarded.tree)
        if found.tree != guarded.tree:
            commit = session.keep(found.tree, f"round-{number}", f"Round {number}")
        # Where an outage split the round in two, this is its first part.
        part = self.current if self.current.number == number else None
        from_tree = part.from_tree if part else self.current.tree
        sizes = measure(session.trees, from_tree, found.tree)
        in_all = sizes if from_tree == session.workspace.base else None
        played = Round(
            number=number,
            commit=commit,
            tree=found.tree,
            verdict=found.verdict,
            from_tree=from_tree,
            phase=self.phase,
            agent=turn.agent,
            added_lines=added_lines(
                in_all or measure(session.trees, session.workspace.base, found.tree)
            ),
            changed=[f"{size.path} (+{size.added} -{size.removed})" for size in sizes[:200]],
            findings=[
                *(part.findings if part else ()),
                *findings,
                *guarded.findings,
                *found.findings,
            ],
            last_words=turn.report.last_words[-4000:],
            blocked=blocked_reason(turn.report.last_words),
            unfinished=turn.unfinished,
            agent_seconds=turn.seconds + (part.agent_seconds if part else 0),
            gate_seconds=session.gate.seconds - gate_seconds + (part.gate_seconds if part else 0),
            cost_usd=total(turn.report.cost_usd, part.cost_usd if part else None),
            tokens=total(turn.report.tokens, part.tokens if part else None),
        )
        self.look_again(played)
        self.current = played
        return played

    def look_again(self, played: Round) -> None:
        if self._beyond_repair and played.verdict.green:
            reason = "is in no commit and was too large to back up, and the agent changed it"
            played.findings.append(Finding(Kind.GAMING, reason, self._beyond_repair[0]))
            played.final = True
        fits = played.added_lines <= self.session.settings.max_added_lines
        if is_done(self.start, played) and fits and not played.doubts:
            self._second_look.examine(played, self.start)

    def record(self, played: Round) -> None:
        record = self.session.record
        self.run.rounds.append(played)
        record.save()
        for finding in played.findings[:10]:
            kind = "guard" if finding.kind is Kind.PUT_BACK else finding.kind.replace("_", " ")
            record.say(f"{kind.capitalize()}: {finding}", "warning")
        cut = f"; the agent {played.unfinished}" if played.unfinished else ""
        record.say(
            f"Round {played.number}: {played.verdict.headline} "
            f"({counted(played.added_lines, 'line')} added, "
            f"agent {duration(played.agent_seconds)}, gate {duration(played.gate_seconds)}){cut}"
        )

    def decide(self) -> Stop | None:
        stop = self._decision()
        any_narrowed = any(
            one.verdict.last.narrowed for one in (self.current, *self.history.rounds)
        )
        if not any_narrowed or (stop and stop.outcome in (Outcome.GREEN, Outcome.DIFF_TOO_LARGE)):
            return stop
        for one in self._in_doubt(stopping=bool(stop)):
            if one.verdict.last.narrowed and self.session.seconds_left > 0:
                self._run_whole(one)
        if stop or self.session.gate_may_miss_the_deadline:
            self.settle_best()
        return self._decision()

    def _in_doubt(self, stopping: bool) -> list[Round]:
        """Rounds that may be green, as some tests fail only alone, or may hide a regression."""
        last, idle = self.current, self.history.idle
        if stopping:
            return [last, *idle]
        is_last_chance = len(idle) >= max(self.session.settings.stall_rounds - 1, 1)
        return [last] if is_last_chance or last.tree == last.from_tree else []

    def _decision(self) -> Stop | None:
        settings, spent = self.session.settings, self.session.spent
        if self._hit_cost_cap:
            spent = replace(spent, cost_usd=max(spent.cost_usd or 0, settings.cost_cap))
        stop = decide(self.history, settings, spent)
        cut_off = self.current.number > len(self.run.rounds) or self.current.unfinished
        if (
            stop
            and stop.outcome is Outcome.BUDGET
            and cut_off
            and self.current.tree != self.current.from_tree
        ):
            return replace(stop, work=None)
        return stop

    def settle_best(self) -> None:
        """A narrowed count is a lower bound, so only a round that leads need be run whole."""
        while (leader := self.history.best).verdict.last.narrowed:
            self._run_whole(leader)

    def _run_whole(self, one: Round) -> None:
        session = self.session
        session.record.say(f"Gate: round {one.number} again, with every test")
        before = session.gate.seconds
        found = session.judge.assess(one.tree, self.start.verdict, quick=False)
        one.verdict = found.verdict if found.tree == one.tree else session.judge.check(one.tree)
        one.findings += found.findings
        one.gate_seconds += session.gate.seconds - before
        if found.tree != one.tree and one.verdict.green:
            one.findings.append(Finding(Kind.GAMING, "it passes only with edits to the check"))
        self.look_again(one)
        session.record.save()

    def go_back_to_best(self) -> None:
        self.current = self.history.best
        self.run.latest = self.current.commit
        self.session.record.save()


def _findings(report: Report, checkpoint: Checkpoint) -> list[Finding]:
    most = MAX_FINDINGS_OF_A_KIND
    refused = "the edit was refused, because the file is part of the check"
    findings = [Finding(Kind.REFUSED_EDIT, refused, path) for path in report.refused_edits[:most]]
    denied = list(dict.fromkeys(report.denied_commands))[:most]
    findings += [Finding(Kind.DENIED_COMMAND, one_line(command)) for command in denied]
    if undone := [path for path in checkpoint.undone if path not in checkpoint.beyond_repair]:
        first, *others = _by_folder(undone)
        also = f", like those to {some(others)}" if others else ""
        reason = (
            f"the change was undone{also}: a commit carries no ignored file, empty folder or "
            "output of the gate, and nothing in a submodule or outside the repo"
        )
        findings.append(Finding(Kind.OUTSIDE_COMMIT, reason, first))
    return findings


def _by_folder(paths: list[str]) -> list[str]:
    """A build or an install changes many files, and its folder says more than their names."""
    groups: dict[str, list[str]] = {}
    for path in paths:
        groups.setdefault(path.partition("/")[0], []).append(path)
    shortened = (
        [f"{commonpath(group)}/"] if len(group) > 3 else group for group in groups.values()
    )
    return [name for names in shortened for name in names]
