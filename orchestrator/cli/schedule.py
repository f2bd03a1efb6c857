"""`untilgreen schedule`."""

import argparse
import os
import re
import shutil
import sys
from pathlib import Path
from typing import Any

from orchestrator.agents.roster import Agent, chosen_agents, named_agent
from orchestrator.cli import options
from orchestrator.gate.plan import plan_gate
from orchestrator.git import Repo
from orchestrator.outcomes import CannotProceed
from orchestrator.schedule import crontab, github, systemd, when
from orchestrator.schedule.local import LocalRun, carried_environment
from orchestrator.secrets import Secrets
from orchestrator.settings import Settings
from orchestrator.settings_sources import load_settings
from orchestrator.text import printable, read_user_file, write_user_file
from orchestrator.units import duration, some

EXAMPLES = """\
The options of `untilgreen run` go into the entry; --skip-repeats and --quiet are added.

examples:
  (crontab -l; untilgreen schedule --start-from origin/main --pr) | crontab -
  untilgreen schedule --systemd --every 6h -o ~/.config/systemd/user
  untilgreen schedule --github -o .github/workflows/untilgreen.yml"""

_KINDS = {
    "cron": "a crontab line (the default)",
    "systemd": "a systemd user service and its timer",
    "github": "a GitHub Actions workflow",
}
_USUAL_PROGRAMS = ("git", "gh", "bash", "bwrap", "node", "python", "python3")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s [--cron | --systemd | --github] [TASK] [options]"
    kinds = parser.add_mutually_exclusive_group()
    for kind, text in _KINDS.items():
        kinds.add_argument(f"--{kind}", dest="kind", action="store_const", const=kind, help=text)
    times = parser.add_mutually_exclusive_group()
    times.add_argument(
        "--at", metavar="HH:MM", default=when.DEFAULT_TIME, help=f"each day ({when.DEFAULT_TIME})"
    )
    times.add_argument("--every", metavar="TIME", help="such as 15m or 6h")
    parser.add_argument(
        "--env-file", type=Path, metavar="F", help="NAME=value lines with keys that the run needs"
    )
    parser.add_argument(
        "--install-from", metavar="URL", help="where a workflow's pipx finds untilgreen"
    )
    parser.add_argument(
        "-o", "--output", type=Path, metavar="PATH", help="a file; for --systemd, a folder"
    )
    options.add_task(parser)
    for title, group in options.LOOP_GROUPS:
        options.add_options(parser, title, group)


def main(args: argparse.Namespace) -> int:
    if args.task in _KINDS and not args.kind:  # `schedule systemd`
        args.kind, args.task = args.task, None
    repo, on_github = Repo.find(Path.cwd()), args.kind == "github"
    flags = {"skip_repeats": True, "quiet": True} | options.flags_of(args)
    settings = load_settings(repo, {"pr": True} | flags if on_github else flags)
    task, secrets = options.task_of(args), Secrets(os.environ, [repo.root, repo.cwd])
    moment = when.every(args.every, 5 if on_github else 1) if args.every else when.daily_at(args.at)
    stages, agents = plan_gate(repo, settings).stages, chosen_agents(settings)
    if on_github:
        agents = agents or [named_agent("claude", settings)]
        arguments = _arguments(_for_github(flags, settings, agents), args, task, secrets)
        agents += [named_agent(settings.reviewer, settings)] if settings.reviewer else []
        text = github.workflow(repo, settings, agents, moment, arguments, args.install_from)
        return _deliver(text, args.output)
    env, withheld = carried_environment(secrets)
    run = LocalRun(repo.cwd, env, _env_file(args), _arguments(flags, args, task, secrets))
    _warn(repo, settings, agents, withheld, has_file=bool(run.env_file))
    if args.kind == "systemd":
        return _deliver_units(systemd.units(moment, run, task), args.output)
    commands = " ".join([*(stage.run for stage in stages), *run.arguments])
    programs = [*_USUAL_PROGRAMS, *(agent.adapter.PROGRAM for agent in agents)]
    text = crontab.entry(moment, run, programs + re.findall(r"\w[\w.-]*", commands))
    return _deliver(text, args.output)


def _for_github(flags: dict[str, Any], settings: Settings, agents: list[Agent]) -> dict[str, Any]:
    """The runner's checkout is the start, and only a later step may push."""
    flags = flags | {"start_from": "HEAD", "pr": False}
    if not (settings.agent or settings.agent_cmd):
        flags["agent"] = [agents[0].name]
    if settings.deadline > github.MAX_DEADLINE_SECONDS:
        flags["deadline"] = duration(github.MAX_DEADLINE_SECONDS)
    return flags


def _arguments(
    flags: dict[str, Any], args: argparse.Namespace, task: str | None, secrets: Secrets
) -> list[str]:
    words = ["run", *options.as_arguments(flags)]
    if args.task_file and str(args.task_file) != "-":
        words.append(f"--task-file={args.task_file}")
    elif task:
        words += ["--", task]
    if found := secrets.found_in(" ".join(words)):
        cause = f"The entry would hold {found[0]}."
        raise CannotProceed(cause, "Write its $NAME in single quotes, and give an --env-file.")
    return words


def _env_file(args: argparse.Namespace) -> Path | None:
    if not args.env_file:
        return None
    read_user_file(args.env_file, 10**6)
    if re.search(rb"\r|\A\xef\xbb\xbf", args.env_file.read_bytes()):
        cause = f"The shell would misread {args.env_file}: it has Windows line ends or a BOM."
        raise CannotProceed(cause, "Save it as plain UTF-8 with LF line ends.")
    return Path(args.env_file).absolute()


def _warn(
    repo: Repo, settings: Settings, agents: list[Agent], withheld: list[str], *, has_file: bool
) -> None:
    keys = [name for agent in agents for name in agent.adapter.CREDENTIALS]
    keys += ["GH_TOKEN", "GITHUB_TOKEN"] if settings.pr else []
    if not has_file and (unset := sorted({*withheld, *filter(os.environ.get, keys)})):
        _say(f"The run will not have {some(unset)}. If it needs that, give an --env-file.")
    if not agents or not all(agent.is_installed for agent in agents):
        _say("The agent is not on PATH. Install it, then print the entry again.")
    if settings.pr and not shutil.which("gh"):
        _say("--pr needs `gh`, which is not on PATH. Install it, then print the entry again.")
    over_ssh = re.search(r"\t(?:ssh://|[^/\s]+@[^/\s]+:)", repo.git("remote", "-v"))
    if (settings.pr or settings.start_from) and over_ssh and "SSH_AUTH_SOCK" in os.environ:
        _say("The run will have no ssh-agent, so git needs a key without a passphrase, or HTTPS.")


def _deliver_units(units: dict[str, str], folder: Path | None) -> int:
    if folder:
        for name, text in units.items():
            _deliver(text, folder / name)
    else:
        texts = (f"# ~/.config/systemd/user/{name}\n{text}" for name, text in units.items())
        _deliver("\n".join(texts), None)
    timer = list(units)[-1]
    _say(f"To start it: systemctl --user daemon-reload && systemctl --user enable --now {timer}")
    _say("To run while you are logged out: loginctl enable-linger")
    return 0


def _deliver(text: str, path: Path | None) -> int:
    if path:
        write_user_file(path, os.fsencode(text))
        _say(f"Wrote {path}")
    else:
        sys.stdout.buffer.write(os.fsencode(text))
    return 0


def _say(text: str) -> None:
    print(printable(text), file=sys.stderr)
