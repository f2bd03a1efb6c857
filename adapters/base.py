"""What an adapter is: it builds a command and interprets its output, and starts no process."""

import signal
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path
from typing import Protocol


class Mode(StrEnum):
    EDIT = "edit"  # a round: may change the workspace
    REVIEW = "review"  # may only read
    COMPLETE = "complete"  # no tools: text in, text out


@dataclass(frozen=True)
class Request:
    """One call of an agent. Paths in the lists are relative to `root`."""

    mode: Mode
    root: Path
    cwd: Path  # `root`, or a folder inside it
    scratch: Path  # an empty private folder outside `root`, removed after the call
    prompt_file: Path  # also the command's standard input
    env: Mapping[str, str]
    round: int = 1
    model: str | None = None
    args: Sequence[str] = ()  # the user's own arguments for the CLI
    protected: Sequence[str] = ()  # existing files that must not be edited
    unreadable: Sequence[str] = ()  # existing files that must not be read
    gate_commands: Sequence[str] = ()  # shell lines, in the order the gate runs them
    extra_commands: Sequence[str] = ()  # further commands that the user allows
    max_cost_usd: float | None = None  # what is left of the run's budget


@dataclass(frozen=True)
class Command:
    argv: Sequence[str]
    env: Mapping[str, str] = field(default_factory=dict)  # added to the request's
    stop_signal: signal.Signals = signal.SIGTERM  # the gentlest way to end it early


class Trouble(StrEnum):
    """Why a call did not finish its turn."""

    MISSING = "missing"  # the program cannot start
    AUTH = "auth"
    NO_CREDIT = "no_credit"
    USAGE_LIMIT = "usage_limit"
    OVERLOADED = "overloaded"  # worth retrying: 429, 5xx, no connection, a hang
    BAD_INVOCATION = "bad_invocation"  # a flag, setting or model that the CLI rejects
    NO_SANDBOX = "no_sandbox"  # the CLI's own sandbox cannot start, so no tool works
    CONTEXT = "context"
    BUDGET = "budget"  # the cost cap that was passed to the CLI
    STEP_CAP = "step_cap"  # the CLI's own limit of turns or steps
    CRASHED = "crashed"


@dataclass(frozen=True)
class Report:
    """What a call's output says. An unknown number is None, never 0."""

    trouble: Trouble | None = None
    detail: str = ""  # the CLI's own words for the trouble
    last_words: str = ""
    cost_usd: float | None = None
    tokens: int | None = None  # input, cached input and output together
    refused_edits: Sequence[str] = ()  # one protected path for each refused attempt
    denied_commands: Sequence[str] = ()
    resets_at: float | None = None  # epoch seconds at which a usage limit ends
    model: str | None = None


class Transcript(Protocol):
    """Reads one call's output as it comes, in bounded memory."""

    @property
    def has_result(self) -> bool:
        """Whether the CLI has given its final event, so that staying alive is lingering."""

    def feed(self, line: str) -> str | None:
        """Take a line of stdout, without its newline; return what the agent is doing, if new."""

    def report(self, exit_code: int, stderr: str) -> Report:
        """Conclude. `exit_code` is negative for a signal; `stderr` may be only its end."""


@dataclass(frozen=True)
class Payer:
    description: str  # such as "the API key in ANTHROPIC_API_KEY"; never a secret's value
    is_api_key: bool


@dataclass(frozen=True)
class Probe:
    """A check for `doctor` that calls no model. It passes on exit 0 with all of `expect` shown."""

    name: str  # "version", "flags", "login" or "sandbox"
    argv: Sequence[str]
    remedy: str
    expect: Sequence[str] = ()


class Adapter(Protocol):
    """Each adapter is a module with these names."""

    PROGRAM: str  # looked up on PATH
    REPORTS_COST: bool
    STREAMS: bool  # prints events as it works, so that a long silence means a hang
    CREDENTIALS: Sequence[str]  # variables that the gate must not see

    def command(self, request: Request) -> Command:
        """May write files under `request.scratch`. Raises `Unsupported` if it cannot be built."""

    def transcript(self, request: Request) -> Transcript: ...

    def payer(self, env: Mapping[str, str]) -> Payer | None: ...

    def probes(self, env: Mapping[str, str]) -> Sequence[Probe]: ...

    def state_paths(self, env: Mapping[str, str]) -> Sequence[Path]:
        """Files and folders outside the workspace that the CLI must be able to write."""


class Unsupported(Exception):
    """The request cannot be served; the message names the cause and the remedy."""
