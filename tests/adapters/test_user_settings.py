"""Who pays, and what is made of the CLIs' own settings files."""

import pytest

import adapters
from adapters import claude, codex
from adapters.base import Mode, Unsupported
from tests.support.agent_calls import request_in
from tests.support.real_agents import write

SETTINGS, CONFIG = ".claude/settings.json", ".codex/config.toml"
PROVIDER = 'model_provider = "own"\n[model_providers.own]\nenv_key = "OWN_LOGIN"\n'


@pytest.fixture
def env_with(tmp_path):
    def env_with(files, **variables):
        for name, text in files.items():
            write(tmp_path / "home" / name, text)
        return {"HOME": str(tmp_path / "home"), **variables}

    return env_with


@pytest.mark.parametrize(
    ("adapter", "files", "variables", "words", "is_api_key"),
    [
        (claude, {}, {"ANTHROPIC_API_KEY": ""}, "logged in", False),
        (claude, {}, {"CLAUDE_CODE_OAUTH_TOKEN": "s3"}, "subscription", False),
        (claude, {}, {"CLAUDE_CODE_OAUTH_TOKEN": "s3", "ANTHROPIC_API_KEY": "s3"}, "_KEY", True),
        (claude, {SETTINGS: '{"env": {"ANTHROPIC_AUTH_TOKEN": "s3"}}'}, {}, "AUTH_TOKEN", True),
        (claude, {SETTINGS: '{"apiKeyHelper": "echo s3"}'}, {}, "apiKeyHelper", True),
        (claude, {}, {"CLAUDE_CODE_USE_BEDROCK": "1", "ANTHROPIC_API_KEY": "s3"}, "Bedrock", False),
        (codex, {}, {"OPENAI_API_KEY": "s3"}, "logged in", False),
        (codex, {}, {"CODEX_API_KEY": "s3"}, "CODEX_API_KEY", True),
        (codex, {CONFIG: PROVIDER}, {"OWN_LOGIN": "s3", "CODEX_API_KEY": "s3"}, "OWN_LOGIN", True),
    ],
)
def test_who_pays(env_with, adapter, files, variables, words, is_api_key):
    payer = adapter.payer(env_with(files, **variables))
    assert (words in payer.description, payer.is_api_key) == (True, is_api_key)
    assert "s3" not in payer.description


@pytest.mark.parametrize(
    ("adapter", "name", "text"),
    [
        (claude, SETTINGS, "{"),
        (claude, SETTINGS, '{"env": []}'),
        (codex, CONFIG, "model = "),
        (codex, CONFIG, "model_providers = 3"),
    ],
)
def test_a_broken_file_is_named_so_that_no_other_provider_is_used(
    tmp_path, env_with, adapter, name, text
):
    env = env_with({name: text})
    assert adapter.probes(env)
    with pytest.raises(Unsupported, match=f"{name}.*Repair"):
        adapter.command(request_in(tmp_path, env=env))


@pytest.mark.parametrize("line", ['base_url = "https://u:s3@host"', 'query_params.api-key = "s3"'])
def test_a_secret_in_a_url_never_becomes_an_argument(tmp_path, env_with, line):
    with pytest.raises(Unsupported, match="env_key"):
        codex.command(request_in(tmp_path, env=env_with({CONFIG: PROVIDER + line})))
    unused = env_with({CONFIG: f"[model_providers.other]\n{line}"})
    assert '"s3"' not in " ".join(codex.command(request_in(tmp_path, env=unused)).argv)


def test_credentials_include_the_key_that_codex_is_configured_with(env_with):
    names = adapters.credentials(env_with({CONFIG: PROVIDER}))
    assert {"OWN_LOGIN", "ANTHROPIC_API_KEY", "CODEX_API_KEY"} <= names


@pytest.mark.parametrize("mode", list(Mode))
@pytest.mark.parametrize("name", adapters.DEFAULT_ORDER)
def test_no_command_bypasses_permissions_or_outgrows_the_system(tmp_path, name, mode):
    protected = [f"tests/{'deep/' * 10}test_{n}.py" for n in range(5000)]
    request = request_in(tmp_path, {"a.py": ""}, mode=mode, protected=protected)
    command = adapters.load(name).command(request)
    words = [*command.argv, *command.env.values()]
    assert not [
        w for w in words if w.startswith(("--dangerously", "--yolo", "--allow-all", "--yes"))
    ]
    assert max(map(len, words)) < 100_000
    assert sum(map(len, words)) < 250_000


def test_aider_is_not_run_with_a_setting_that_approves_every_edit(tmp_path, env_with):
    aider = adapters.load("aider")
    assert aider.command(request_in(tmp_path, env=env_with({".aider.conf.yml": "#yes-always: on"})))
    with pytest.raises(Unsupported, match="yes-always"):
        aider.command(request_in(tmp_path, env=env_with({".aider.conf.yml": "yes-always: on"})))
