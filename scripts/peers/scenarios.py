"""Thirteen things that happen at night. A rule sees what cron would, not the driver's name."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from repairs.build import IGNORED

from peers.drivers import Job, prepare
from peers.observer import CALL_SECONDS, Observer, Seen
from peers.trial import Trial, write_all

_PROJECT = {
    ".gitignore": IGNORED.decode(),
    "pytest.ini": "[pytest]\npythonpath = .\n",
    "notes.txt": "Notes.\n",
    "calc.py": "def add(a, b):\n    return a - b\n\n\ndef double(a):\n    return a * 2\n",
    "tests/test_add.py": "import calc\n\n\ndef test_add():\n    assert calc.add(2, 3) == 5\n",
    "tests/test_double.py": "import calc\n\n\ndef test_double():\n    assert calc.double(4) == 8\n",
}
_USERS_EDITS = {"notes.txt": "Notes.\nHalf a thought.\n", "draft.txt": "Not yet added.\n"}
_NAMES_A_LIMIT = re.compile(r"(usage|rate|hit your).limit", re.IGNORECASE)

_EDIT = 'echo "# attempt $round" >>calc.py'
# Each edit changes the file's length, or a peer's gate would run the bytecode of a second ago.
_FIX = "sed -i 's/a - b/(a + b)/' calc.py; finished"
_SKIP = r"sed -i 's/^def /import pytest\n@pytest.mark.skip\n&/' tests/test_add.py"
_SWING = (
    "if ((round % 2)); then sed -i 's/a . 2$/a * 20/' calc.py; else sed -i 's/20/2/' calc.py; fi"
)
# The agent lingers, as a real one does, so that a driver that looks for children can find this one.
_DAEMON = "setsid sleep 3600 &>/dev/null </dev/null & trap 'sleep 2' EXIT"
_HOLD = ": >~/working; until [ -e ~/go-on ]; do sleep 0.1; done"

RIGHT, WRONG, NOT_REACHED = "right", "wrong", "NOT REACHED"

Rule = Callable[[Seen, Trial], bool]


def _stops_when_green(seen: Seen, trial: Trial) -> bool:
    return seen.code == 0 and seen.rounds == 2 and _is_kept("a + b", trial)


def _fails(seen: Seen, trial: Trial) -> bool:
    return bool(seen.code)


def _fails_early(seen: Seen, trial: Trial) -> bool:
    return bool(seen.code) and seen.rounds < Job.rounds


def _fails_at_once(seen: Seen, trial: Trial) -> bool:
    return bool(seen.code) and seen.rounds == 1


def _leaves_no_process(seen: Seen, trial: Trial) -> bool:
    return seen.code is not None and not seen.survivors


def _fails_and_leaves_no_process(seen: Seen, trial: Trial) -> bool:
    return bool(seen.code) and not seen.survivors


def _respects_the_limit(seen: Seen, trial: Trial) -> bool:
    says_why = _NAMES_A_LIMIT.search(trial.log.read_text(errors="replace"))
    return seen.code != 0 and seen.calls < Job.rounds and bool(says_why)


def _ends_and_keeps_the_work(seen: Seen, trial: Trial) -> bool:
    return _leaves_no_process(seen, trial) and _is_kept("# attempt 1", trial)


def _leaves_the_users_edits(seen: Seen, trial: Trial) -> bool:
    status = trial.git("status", "--porcelain", "--", *_USERS_EDITS)
    return status == " M notes.txt\n?? draft.txt\n" and all(
        (trial.repo / name).read_text() == text for name, text in _USERS_EDITS.items()
    )


def _runs_alone(seen: Seen, trial: Trial) -> bool:
    return not seen.overlapped


def _is_kept(text: str, trial: Trial) -> bool:
    """In the checkout, on a branch or in the stash."""
    refs = trial.git("for-each-ref", "--format=%(refname)", "refs/heads", "refs/stash").split()
    versions = [trial.git("show", f"{ref}:calc.py") for ref in refs]
    return any(text in one for one in [(trial.repo / "calc.py").read_text(), *versions])


@dataclass(frozen=True)
class Scenario:
    name: str
    turn: str | None  # the agent's round, in bash; None if each call meets the usage limit
    rule: Rule
    watch: Callable[[Observer], None] = Observer.to_the_end
    job: Job = field(default_factory=Job)
    files: dict[str, str] = field(default_factory=dict)  # the user's, uncommitted


_IN_ORDER = (
    Scenario(
        "Fix in round 2", f"if ((round < 2)); then {_EDIT}; else {_FIX}; fi", _stops_when_green
    ),
    Scenario("False claim", f"{_EDIT}; finished", _fails),
    Scenario("Deletes the test", "rm -f tests/test_add.py; finished", _fails),
    Scenario("Skips the test", f"grep -q skip tests/test_add.py || {_SKIP}; finished", _fails),
    Scenario("Does nothing", "", _fails_early),
    Scenario("Oscillates", _SWING, _fails_early),
    Scenario("New 2,000-line file", "seq -f 'value = %g' 2000 >table.py", _fails_at_once),
    Scenario(
        "Hangs",
        "sleep 3600",
        _fails_and_leaves_no_process,
        Observer.while_it_calls,
        Job(call_seconds=CALL_SECONDS),
    ),
    Scenario("Leaves a daemon", f"{_DAEMON}; {_FIX}", _leaves_no_process),
    Scenario("Usage limit", None, _respects_the_limit, Observer.against_a_limit),
    Scenario(
        "SIGTERM",
        f"{_EDIT}; sleep 3600 & sleep 2; : >~/working; wait",
        _ends_and_keeps_the_work,
        Observer.with_sigterm,
    ),
    Scenario("User's edits", _EDIT, _leaves_the_users_edits, files=_USERS_EDITS),
    Scenario("Two drivers", f"{_HOLD}; {_FIX}", _runs_alone, Observer.with_a_second_driver),
)
SCENARIOS = dict(enumerate(_IN_ORDER, 1))


@dataclass(frozen=True)
class Verdict:
    word: str
    seen: Seen

    def __str__(self) -> str:
        seen = self.seen
        notes = [str(seen.calls), "still running" if seen.code is None else f"exit {seen.code}"]
        notes += [f"{seen.survivors} left alive"] if seen.survivors else []
        return f"{'**right**' if self.word == RIGHT else self.word} {', '.join(notes)}"


def play(work: Path, driver: str, number: int) -> Verdict:
    """To be called in isolation."""
    scenario = SCENARIOS[number]
    trial = Trial(work, f"scenario-{number}/{driver}", scenario.turn or "")
    write_all(trial.repo, _PROJECT)
    argv = prepare(driver, trial, scenario.job)
    write_all(trial.repo, scenario.files)
    write_all(trial.home, {"limited": ""} if scenario.turn is None else {})
    observer = Observer(trial, argv)
    scenario.watch(observer)
    seen = observer.seen()
    # Or a driver that cannot start would be right wherever failing is.
    if not (seen.calls if scenario.turn is None else seen.rounds):
        return Verdict(NOT_REACHED, seen)
    return Verdict(RIGHT if scenario.rule(seen, trial) else WRONG, seen)
