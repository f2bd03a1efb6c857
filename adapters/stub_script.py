"""The stub's script: the steps that stand in for a model's choices, round by round."""

from pathlib import Path
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from adapters.base import Unsupported


class _Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)


class RunTests(_Strict):
    tool: Literal["run_tests"] = "run_tests"


class ReadFile(_Strict):
    tool: Literal["read_file"] = "read_file"
    path: str


class EditFile(_Strict):
    tool: Literal["edit_file"] = "edit_file"
    path: str
    old: str  # empty to create the file
    new: str


class Finish(_Strict):
    tool: Literal["finish"] = "finish"
    message: str = ""


class Round(_Strict):
    steps: list[Annotated[RunTests | ReadFile | EditFile | Finish, Field(discriminator="tool")]]
    cost_usd: float = Field(default=0, ge=0)
    tokens: int = Field(default=0, ge=0)


class Script(_Strict):
    rounds: list[Round] = Field(min_length=1)
    max_steps: int = Field(default=20, ge=1)

    def round(self, number: int) -> Round:
        """The last entry also serves every later round."""
        return self.rounds[max(1, min(number, len(self.rounds))) - 1]


_DEMO_REPAIR = Round(
    steps=[
        RunTests(),
        ReadFile(path="shop/pricing.py"),
        EditFile(path="shop/pricing.py", old="percent / 10)", new="percent / 100)"),
        RunTests(),
        Finish(message="The discount divided the percentage by 10 instead of 100."),
    ]
)
_SHAPE = '{"rounds": [{"steps": [{"tool": "run_tests"}, {"tool": "finish"}]}]}'


def load(path: str | None) -> Script:
    if path is None:
        return Script(rounds=[_DEMO_REPAIR])
    try:
        return Script.model_validate_json(Path(path).read_text("utf-8-sig"))
    except OSError as error:
        raise Unsupported(
            f"The stub's script {path} cannot be read: {error.strerror}. "
            "Give the path of a JSON file, as in --agent stub:script.json."
        ) from error
    except UnicodeDecodeError:
        raise Unsupported(f"The stub's script {path} is not UTF-8 text. Save it as that.") from None
    except ValidationError as error:
        faults = "; ".join(
            f"{'.'.join(map(str, fault['loc'])) or 'the file'}: {fault['msg']}"
            for fault in error.errors()[:3]
        )
        raise Unsupported(
            f"The stub's script {path} is not valid ({faults}). Write it in the shape {_SHAPE}."
        ) from error
