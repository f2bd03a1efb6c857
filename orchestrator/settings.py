"""Every setting, once. `settings_sources.py` says where their values come from."""

import re
from typing import Annotated, Any, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    StringConstraints,
    model_validator,
)
from pydantic_settings import BaseSettings, NoDecode, PydanticBaseSettingsSource, SettingsConfigDict

from orchestrator.units import parse_duration

DEFAULT_MAX_COST = 20.0


def _listed(value: Any) -> Any:
    return [value] if isinstance(value, str | dict) else value


def _number(value: Any) -> Any:
    if isinstance(value, bool):
        raise ValueError("give a number")
    return value.strip().removeprefix("$") if isinstance(value, str) else value


def _pattern(value: str) -> str:
    try:
        re.compile(value)
    except re.error as error:
        raise ValueError(f"not a regular expression: {error}") from None
    return value


Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
Texts = Annotated[list[Text], NoDecode, BeforeValidator(_listed)]
Count = Annotated[int, Field(gt=0), BeforeValidator(_number)]
Dollars = Annotated[float, Field(gt=0, allow_inf_nan=False), BeforeValidator(_number)]
Seconds = Annotated[float, Field(gt=0, allow_inf_nan=False), BeforeValidator(parse_duration)]


class Table(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class Stage(Table):
    """One command of a gate. A plain string stands for a stage with only `run`."""

    run: Text
    name: Text | None = None
    timeout: Seconds | None = None
    produces: Texts = []  # globs of files to show the agent and keep as evidence
    junit: Texts = []  # globs of JUnit XML reports that the command writes
    pattern: Annotated[str, AfterValidator(_pattern)] | None = None  # matches a failure's line

    @model_validator(mode="before")
    @classmethod
    def _from_command(cls, value: Any) -> Any:
        return {"run": value} if isinstance(value, str) else value

    @property
    def label(self) -> str:
        return self.name or self.run


Stages = Annotated[list[Stage], NoDecode, BeforeValidator(_listed)]


class AgentSettings(Table):
    """`[agents.NAME]`: a shell command, or a built-in agent with its model and arguments."""

    command: Text | None = None
    use: Text | None = None  # the built-in agent; by default the table's own name
    model: Text | None = None
    args: Annotated[list[str], BeforeValidator(_listed)] = []
    usd_per_million_tokens: Dollars | None = None
    jobs: Count | None = None  # trials of this agent at once in `compare`

    @model_validator(mode="after")
    def _one_kind(self) -> Self:
        if self.command and (self.use or self.model or self.args):
            raise ValueError("give either `command`, or `use`, `model` and `args`")
        return self


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="UNTILGREEN_", extra="forbid", frozen=True)

    agent: Texts = []
    agent_cmd: Text | None = None
    agents: dict[str, AgentSettings] = {}
    allow_commands: Texts = []
    forbid_api_key: bool = False

    gate: Stages = []
    full_gate: Stages = []
    narrow_after: Seconds = 5
    pass_to_gate: Texts = []

    max_rounds: Count = 6
    stall_rounds: Count = 2
    max_added_lines: Annotated[int, Field(ge=0), BeforeValidator(_number)] = 800
    max_forbidden: Count = 3
    max_cost: Dollars | None = None  # None: DEFAULT_MAX_COST, wherever cost is known
    max_tokens: Count | None = None
    deadline: Seconds = 8 * 3600
    round_timeout: Seconds = 30 * 60
    gate_timeout: Seconds = 15 * 60
    idle_timeout: Seconds = 10 * 60
    retry_wait: Seconds = 5

    protect: Texts = []
    allow: Texts = []
    hidden_tests: Text | None = None
    reviewer: Text | None = None

    in_place: bool = False
    start_from: Text | None = None
    setup: Text | None = None
    leave_out: Texts = []
    sandbox: bool = False

    apply: bool = False
    pr: bool = False
    skip_repeats: bool = False
    notify_cmd: Text | None = None
    quiet: bool = False
    keep_runs: Count = 50

    @classmethod
    def settings_customise_sources(
        cls,
        settings_cls: type[BaseSettings],
        init_settings: PydanticBaseSettingsSource,
        *_others: PydanticBaseSettingsSource,
        **_named: PydanticBaseSettingsSource,
    ) -> tuple[PydanticBaseSettingsSource, ...]:
        # Each source is checked by itself, so that an error can name it.
        return (init_settings,)

    @property
    def cost_cap(self) -> float:
        return self.max_cost or DEFAULT_MAX_COST
