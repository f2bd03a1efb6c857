"""The red phase: rounds until there are new tests that fail, and nothing else is new."""

from collections.abc import Iterator
from dataclasses import replace

from orchestrator.agents.call import Turn
from orchestrator.findings import Finding, Kind
from orchestrator.gate.reading import Reading
from orchestrator.gate.verdict import StageResult, Verdict
from orchestrator.guard import Confirmed, inline, manifests, names
from orchestrator.guard.file_edits import judge
from orchestrator.guard.rulings import Edit
from orchestrator.job import Job
from orchestrator.prompt import round_prompt
from orchestrator.record.model import Round
from orchestrator.session import Session
from orchestrator.stopping import History
from orchestrator.tdd.files import implementation, new_text, outline, roles_in
from orchestrator.tdd.phases import RED
from orchestrator.tdd.reasons import mistake_in, why_not_red
from orchestrator.tdd.stubs import implemented
from orchestrator.units import counted, some

_STAY_GREEN = "the existing tests must stay green"


class RedJob(Job):
    phase = RED.name

    def __init__(self, session: Session, base: Round, start: Round) -> None:
        """`start` is `base`, or the tests that a person sent back."""
        super().__init__(session, start)
        self._base = base
        self._roles = roles_in(session.trees, self.run, base.tree)
        self._implementation = implementation(self._roles, self.run.task or "")
        self._outline = outline(self._roles, self._implementation)

    @property
    def history(self) -> History:
        """The stopping rules aim at green, so they see the objections in place of the gate."""
        plain = super().history
        start = _as_checked(self._base, ["there is no new test"])
        rounds = [
            _as_checked(one, [finding.reason for finding in one.of_kind(Kind.NOT_RED)])
            for one in plain.rounds
        ]
        return replace(plain, start=start, rounds=rounds)

    @property
    def _gated(self) -> Round:
        """`current`, with the gate's own verdict."""
        verdict = self.session.judge.check(self.current.tree)
        return self.current.model_copy(update={"verdict": verdict})

    def prompt(self) -> str:
        phase = replace(RED, about=("The project's code, in outline", self._outline))
        return round_prompt(self.run, self._base, self._gated, self.session.memory, phase)

    def act(self) -> Turn:
        session = self.session
        # Tests may be added to the old files; the guard puts back any other edit to them.
        protected = [path for path in session.judge.guard.protected if not self._is_test_code(path)]
        unreadable = [*session.env_files, *self._hidden()]
        agent = session.crew.agent
        return session.caller.call(agent, self.prompt(), protected=protected, unreadable=unreadable)

    def assess(self, tree: str) -> Confirmed:
        verdict = self.session.judge.check(tree)
        return Confirmed(self.session.workspace.without_outputs(tree), verdict)

    def look_again(self, played: Round) -> None:
        kept = [finding for finding in played.findings if finding.kind is not Kind.NOT_RED]
        played.findings = kept + [Finding(Kind.NOT_RED, why) for why in self._objections(played)]

    def _is_test_code(self, path: str) -> bool:
        return self._roles.is_test(path) and names.is_code(path)

    def _hidden(self) -> list[str]:
        """A CLI cannot edit a file that it may not read, so one that lacks a stub is opened."""
        session, reading = self.session, self._gated.verdict.last.reading
        tests = new_text(session, self.current.tree)
        lacks_stub = reading.broken or any(mistake_in(one, tests) for one in reading.failures)
        words = names.words_of(tests)
        edited = {
            change.path for change in session.trees.changes(self._base.tree, self.current.tree)
        }
        return [
            path
            for path in self._implementation
            if path not in edited and not (lacks_stub and _module_words(path) <= words)
        ]

    def _objections(self, played: Round) -> Iterator[str]:
        if played.unfinished:
            yield "the turn was cut short, so the tests may not be complete"
        rulings = judge(self._roles, played.tree)
        is_test = roles_in(self.session.trees, self.run, played.tree).is_test
        edits = rulings.guarded
        source = [edit for edit in edits if not is_test(edit.path)]
        for edit in source:
            if functions := implemented(edit.path, edit.old, edit.new):
                yield f"{edit.path} has an implementation in {some(functions)}; leave only stubs"
        wrong = why_not_red(self.session, self._base.verdict, played)
        yield from wrong
        # A new project has no check to keep, and with --allow the user lets it change.
        if self._base.verdict.green and not self.session.settings.allow:
            # Once frozen with the tests, these would count as the original check.
            if settings := [path for path in rulings.on_trial if _holds_settings(path)]:
                yield f"the check's settings must stay as they are, in {some(settings)}"
            if not wrong:
                yield from self._old_tests(played, edits, source)

    def _old_tests(self, played: Round, edits: list[Edit], source: list[Edit]) -> Iterator[str]:
        stage = played.verdict.last
        was = self._base.verdict.stages[len(played.verdict.stages) - 1].reading
        now = stage.reading
        changed = {edit.path.removeprefix(self.run.subfolder) for edit in edits}
        old_files = {path.removeprefix(self.run.subfolder) for path in self._roles.protected}
        files = ((one, one.suite or one.name.partition("::")[0]) for one in now.failures)
        if broken := [one.name for one, file in files if file in old_files - changed]:
            yield f"{_STAY_GREEN}, and these fail: {some(broken)}"
        elif not now.partial and now.passed is not None and now.passed < (was.passed or 0):
            yield f"{_STAY_GREEN}: {counted(was.passed or 0, 'test')} passed, and now {now.passed}"
        elif alone := self._red_without_new_tests(source, stage):
            yield f"{_STAY_GREEN}, and the other changes alone give {alone.headline}"

    def _red_without_new_tests(self, source: list[Edit], stage: StageResult) -> Verdict | None:
        has_inline_tests = any(inline.tests_in(edit.path, edit.new, False) for edit in source)
        if has_inline_tests or not any(edit.change.old for edit in source):
            return None
        stubs = {e.path: e.change.new for e in source if e.change.old or names.is_code(e.path)}
        tree = self.session.trees.edit(self._base.tree, stubs)
        alone = self.session.judge.check(tree, "the stubs, without the new tests")
        reading = alone.last.reading
        # Stubs may well fall short of a coverage threshold, or of a later stage.
        is_broken = reading.failing or reading.broken or not reading.ran_tests
        return alone if not alone.green and alone.last.name == stage.name and is_broken else None


def _holds_settings(path: str) -> bool:
    return bool(names.tools_set_by(path)) or manifests.is_manifest(path)


def _module_words(path: str) -> set[str]:
    module = names.stem(path)
    is_package = module in ("__init__", "index", "mod", "lib") and "/" in path
    return names.words_of(path.split("/")[-2] if is_package else module)


def _as_checked(one: Round, objections: list[str]) -> Round:
    objection = "; ".join(objections) or None
    stage = StageResult("the new tests", "", int(bool(objection)), 0, Reading(), objection)
    return one.model_copy(update={"verdict": Verdict((stage,))})
