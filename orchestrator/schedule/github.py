"""A GitHub Actions workflow."""

import json
import shlex
from collections.abc import Sequence
from importlib.metadata import distribution
from pathlib import Path
from urllib.parse import unquote, urlsplit

from jinja2 import Environment, StrictUndefined

from orchestrator.agents.roster import Agent
from orchestrator.git import Repo
from orchestrator.outcomes import EXIT_CODES, Outcome
from orchestrator.publish.remote import without_login
from orchestrator.schedule.when import When
from orchestrator.settings import Settings
from orchestrator.text import one_line

MAX_DEADLINE_SECONDS = 5 * 3600  # GitHub kills a job after six hours
# For each agent's program: how to install it, and the variable that pays for it.
_AGENTS = {
    "claude": ("npm install -g @anthropic-ai/claude-code", "ANTHROPIC_API_KEY"),
    "codex": ("npm install -g @openai/codex", "CODEX_API_KEY"),
    "gemini": ("npm install -g @google/gemini-cli", "GEMINI_API_KEY"),
    "opencode": ("npm install -g opencode-ai", "OPENCODE_API_KEY"),
    "copilot": ("npm install -g @github/copilot", "COPILOT_GITHUB_TOKEN"),
    "aider": ("pipx install --python 3.12 --fetch-missing-python aider-chat", "ANTHROPIC_API_KEY"),
}
_VERSION_FILES = {"python": [".python-version"], "node": [".node-version", ".nvmrc"]}
_VENV, _ON_PATH = "python3 -m venv .venv", 'echo "$PWD/.venv/bin" >> "$GITHUB_PATH"'
# In each group, the first file that the project has decides.
_DEPENDENCIES = (
    {
        "uv.lock": ["pipx install uv", "uv sync --all-extras", _ON_PATH],
        "poetry.lock": [
            "pipx install poetry",
            "POETRY_VIRTUALENVS_IN_PROJECT=true poetry install",
            _ON_PATH,
        ],
        **{
            name: [_VENV, f".venv/bin/pip install pytest -r {name}", _ON_PATH]
            for name in ("requirements-dev.txt", "requirements.txt")
        },
        **{
            name: [_VENV, ".venv/bin/pip install pytest -e '.[dev,test]'", _ON_PATH]
            for name in ("pyproject.toml", "setup.py")
        },
    },
    {
        "pnpm-lock.yaml": ["npm install -g pnpm", "pnpm install --frozen-lockfile"],
        "yarn.lock": ["yarn install --frozen-lockfile"],
        "package-lock.json": ["npm ci"],
        "package.json": ["npm install --no-package-lock"],
    },
)


def workflow(
    repo: Repo,
    settings: Settings,
    agents: Sequence[Agent],
    when: When,
    arguments: list[str],
    source: str | None,
) -> str:
    programs = list(dict.fromkeys(agent.adapter.PROGRAM for agent in agents))
    known = [_AGENTS[program] for program in programs if program in _AGENTS]
    keys = list(dict.fromkeys(key for _, key in known))
    if settings.forbid_api_key:
        keys = [key.replace("ANTHROPIC_API_KEY", "CLAUDE_CODE_OAUTH_TOKEN") for key in keys]
    source, preparations = (source, []) if source else _own_source()
    preparations += [f"Add the repository secret {key}." for key in keys]
    if len(known) < len(programs):
        preparations.append("See that the runner has your agent and its key.")
    if settings.pr:
        preparations.append("Under Settings, Actions, let GitHub Actions create pull requests.")
    installs = [
        f"pipx install --python python3.15 {shlex.quote(source)}",
        *(install for install, _ in known),
    ]
    if settings.sandbox:
        installs.append("sudo apt-get update -q && sudo apt-get install -qy bubblewrap")
    if settings.sandbox or "codex" in programs:
        installs.append("sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0")
    template = Path(__file__).with_name("workflow.yml.jinja").read_text()
    environment = Environment(
        "<%",
        "%>",
        "<<",
        ">>",
        trim_blocks=True,
        undefined=StrictUndefined,
        keep_trailing_newline=True,
    )
    return environment.from_string(template).render(
        preparations=[*preparations, "Commit this file under .github/workflows/."],
        when=when,
        pull_request=settings.pr,
        subfolder=repo.subfolder,
        ref=_ref(repo, settings.start_from),
        installs=installs,
        dependencies=[] if settings.setup else _dependencies(repo.cwd),
        version_files=_version_files(repo),
        secrets=keys,
        # GitHub would evaluate `${{ }}` even within the shell's quotes.
        command=shlex.join(["untilgreen", *arguments]).replace("${{", "$''{{"),
        repeat=EXIT_CODES[Outcome.REPEAT],
    )


def _ref(repo: Repo, start: str | None) -> str | None:
    """The runner has one remote, and checks its branch out."""
    remote, _, branch = (start or "").partition("/")
    if remote in (*repo.git("remote").splitlines(), "origin"):
        return None if branch == "HEAD" else branch
    return start


def _version_files(repo: Repo) -> dict[str, str]:
    """For each language, the nearest file that pins its version."""
    return {
        language: f"{folder}{name}"
        for language, names in _VERSION_FILES.items()
        for folder in ("", repo.subfolder)
        for name in names
        if (repo.root / folder / name).is_file()
    }


def _dependencies(folder: Path) -> list[str]:
    return [
        line
        for group in _DEPENDENCIES
        for line in next((group[name] for name in group if (folder / name).exists()), [])
    ]


def _own_source() -> tuple[str, list[str]]:
    """untilgreen is not on PyPI, where its name would fetch a stranger's code."""
    installed = distribution("untilgreen")
    origin = json.loads(installed.read_text("direct_url.json") or "{}")
    url = without_login(origin.get("url", ""))
    if url.startswith("https://"):
        commit = origin.get("vcs_info", {}).get("commit_id")
        return f"git+{url}@{commit}" if commit else url, []
    path = unquote(urlsplit(url).path) if url.startswith("file:") else "UNTILGREEN_SOURCE_FOLDER"
    build = one_line(f"pip wheel --no-deps -w .github {shlex.quote(path)}", 2000)
    wheel = f".github/untilgreen-{installed.version}-py3-none-any.whl"
    return wheel, [f"Commit untilgreen's wheel. In the repo's root: {build}"]
