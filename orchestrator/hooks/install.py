"""`untilgreen hook install` and `uninstall`."""

import shlex
import shutil
import sys
from collections.abc import Sequence
from pathlib import Path

from orchestrator.gate.plan import Plan, plan_gate
from orchestrator.git import Repo
from orchestrator.hooks import codeowners
from orchestrator.hooks.baseline import checkout_tree
from orchestrator.hooks.conversation import guard_of
from orchestrator.hooks.project import HOOK_FILES
from orchestrator.hooks.protocol import Flags
from orchestrator.hooks.settings_file import Group, SettingsFile
from orchestrator.settings import Settings
from orchestrator.settings_sources import load_settings
from orchestrator.text import printable
from orchestrator.workspace.trees import Trees

_TOOLS_THAT_WRITE = {
    "claude": "Edit|MultiEdit|Write|NotebookEdit|Bash",
    "codex": "apply_patch|Bash",
}
_NEXT_STEP = {
    "claude": "They apply from the next conversation that starts in this folder.",
    "codex": "Codex runs them once you trust this folder and the hooks; see /hooks there.",
}
# A hook that times out lets the agent through, so the gate's own time limits must come first.
_STOP_SECONDS, _OTHER_SECONDS = 6 * 3600, 120


def install(clis: Sequence[str] | None, flags: Flags) -> str:
    repo = Repo.find(Path.cwd())
    settings = load_settings(repo, flags)
    plan = plan_gate(repo, settings)
    files = _files(repo, clis)
    owners = _codeowners(repo, settings, plan, [HOOK_FILES[cli] for cli in files])
    lines = [f"Gate: {plan}"]
    for cli, file in files.items():
        done = "added to" if file.set_ours(_groups(cli, flags)) else "already in"
        lines.append(f"The hooks are {done} {HOOK_FILES[cli]}. {_NEXT_STEP[cli]}")
    advice = "To have changes to the check reviewed in pull requests, add these to CODEOWNERS:"
    return printable("\n".join([*lines, "", advice, "", *owners]))


def uninstall(clis: Sequence[str] | None) -> str:
    files = _files(Repo.find(Path.cwd()), clis)
    changed = [HOOK_FILES[cli] for cli, file in files.items() if file.set_ours({})]
    if changed:
        return f"The hooks are removed from {' and '.join(changed)}."
    return "No hooks of untilgreen are installed in this folder."


def _files(repo: Repo, clis: Sequence[str] | None) -> dict[str, SettingsFile]:
    """All are read before any is written."""
    return {cli: SettingsFile(repo.cwd / HOOK_FILES[cli]) for cli in clis or HOOK_FILES}


def _groups(cli: str, flags: Flags) -> dict[str, Group]:
    def group(action: str, seconds: int) -> Group:
        command = shlex.join([*_program(), "hook", action, *_as_arguments(flags)])
        return {"hooks": [{"type": "command", "command": command, "timeout": seconds}]}

    return {
        "UserPromptSubmit": group("start", _OTHER_SECONDS),
        "PreToolUse": {"matcher": _TOOLS_THAT_WRITE[cli]} | group("pre-tool-use", _OTHER_SECONDS),
        "Stop": group("stop", _STOP_SECONDS),
    }


def _program() -> list[str]:
    """A bare name, which others can share, unless it is on PATH only through a virtualenv."""
    ours = Path(sys.executable).with_name("untilgreen")
    found = shutil.which("untilgreen")
    if found and not Path(found).absolute().parents[1].joinpath("pyvenv.cfg").exists():
        return ["untilgreen"]
    return [str(ours)] if ours.exists() else [sys.executable, "-P", "-m", "untilgreen"]


def _as_arguments(flags: Flags) -> list[str]:
    arguments = []
    for setting, value in flags.items():
        name = setting.replace("_", "-")
        if isinstance(value, bool):
            arguments.append(f"--{name}" if value else f"--no-{name}")
        else:
            arguments += [f"--{name}={one}" for one in (value if type(value) is list else [value])]
    return arguments


def _codeowners(repo: Repo, settings: Settings, plan: Plan, hook_files: list[str]) -> list[str]:
    trees, tree = Trees(repo.git), checkout_tree(repo)
    protected = guard_of(repo, trees, tree, settings, plan.stages).protected
    ours = [f"{repo.subfolder}{name}" for name in hook_files]
    owner = repo.git("config", "user.email", ok=(0, 1)) or "@OWNER"
    return [f"{one} {owner}" for one in codeowners.patterns([*protected, *ours], trees.files(tree))]
