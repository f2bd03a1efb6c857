"""What the agent is told in each phase. An agent that is a plain command learns it from here."""

from orchestrator.prompt import RULES, Phase

_BLOCKED = """end your answer with a line that starts with `BLOCKED:` and gives the reason."""

RED = Phase(
    "red",
    "Write failing tests for the task below. Do not carry the task out.",
    f"""\
- Write the tests from the task alone: one for each rule, each boundary and each input that must \
be rejected. If the task is a bug report, write a test that shows the bug, and leave the bug in.
- Do not read the implementation. You may read the existing tests; follow their style, and put \
yours where the check finds them.
- Write no implementation. Add only the stubs that the tests need in order to load: functions \
whose whole body raises a "not implemented" error. If a stub belongs in a file that you cannot \
open, leave it out; that file is opened for you in your next turn.
- The new tests must fail on an assertion or on a stub, not on an import, name or syntax error. \
The existing tests must stay as they are, and pass. Skip none, and mark none as expected to fail.
- Do not commit. If the task is too unclear to test, stop, and {_BLOCKED}""",
    check="These are run after your turn, and must fail on your new tests alone:",
)
GREEN = Phase(
    "green",
    "The tests for the task below are written, approved and frozen. Write the smallest "
    "implementation that does the task and makes them pass.",
    f"{RULES.replace(' New tests are welcome.', '')}\n"
    f"- If you think that a test is wrong, do not work around it: stop, explain, and {_BLOCKED}",
)
REFACTOR = Phase(
    "refactor",
    "The task below is done, and the check passes. Improve the structure of the code that was "
    "written for it, without changing its behaviour.",
    """\
- Remove duplication, improve names and simplify. Add no feature, and leave the tests and \
unrelated code alone. If nothing needs it, change nothing.
- You have one turn. If the check fails after it, your changes are dropped. Do not commit.
- Answer with a sentence or two on what you restructured; they go into the commit message.""",
)
