"""Credentials, masking and the sandbox."""

import shutil
import socket
import subprocess
import sys

import pytest

from orchestrator.secrets import Secrets
from tests.support.project import bugs

KEYS = {"ANTHROPIC_API_KEY": "dummy-a-123456", "OPENAI_API_KEY": "dummy-o-123456"}


def test_the_gate_gets_no_agent_credentials_unless_a_setting_passes_them(counter):
    gate = ["--gate", '[ -z "$ANTHROPIC_API_KEY$OPENAI_API_KEY" ] && sh scripts/verify.sh']
    agent = ['[ "$OPENAI_API_KEY" ] && echo 0 > bugs']
    assert counter.run(*gate, rounds=agent, env=KEYS)["outcome"] == "green"
    passed = KEYS | {"UNTILGREEN_PASS_TO_GATE": "OPENAI_API_KEY"}
    assert counter.json("gate", "--gate", '[ "$OPENAI_API_KEY" ]', env=passed)["green"]


def test_the_gate_does_not_get_the_key_of_codexs_provider(counter):
    (counter.home / ".codex").mkdir()
    provider = 'model_provider = "own"\n[model_providers.own]\nenv_key = "OWN_KEY"\n'
    (counter.home / ".codex/config.toml").write_text(provider)
    assert counter.json("gate", "--gate", '[ -z "$OWN_KEY" ]', env={"OWN_KEY": "dummy"})["green"]


def test_secret_values_are_masked_everywhere(counter):
    values = ["hunter2-from-file", "pw-in-a-url", "from-the-environment"]
    counter.write({".env": f"export DB_PASSWORD='{values[0]}'\nURL=pg://me:{values[1]}@db/x\n"})
    leak = 'echo "FAIL login: $(cat .env | xargs) $DEPLOY_TOKEN"'
    done = counter.untilgreen(
        *("run", f"The password is {values[0]}", "--gate", f"{leak}; false"),
        *counter.agent(f"{leak}; {leak} >&2; touch new"),
        env={"DEPLOY_TOKEN": values[2]},
    )
    records = [path for path in (counter.root / ".git/untilgreen").rglob("*") if path.is_file()]
    history = counter.git("log", "-p", "--glob=refs/untilgreen")
    texts = [done.stdout, done.stderr, counter.prompt(2), history]
    everything = "".join([*texts, *(path.read_text() for path in records)])
    assert "[secret: DB_PASSWORD]" in counter.prompt(2)
    assert not [value for value in values if value in everything]


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("ANTHROPIC_CUSTOM_HEADERS", "X-Gateway: {}"),
        ("MIRROR", "https://{}@git.example.invalid/x"),
        ("ENDPOINT", "https://example.invalid/x?v=1&api_key={}"),
        ("GATEWAY", "Bearer {}"),
    ],
)
def test_a_token_inside_a_value_is_a_secret(name, value):
    value = value.format(token := "dummy0123456789abcdefgh")
    assert token not in Secrets({name: value}).mask(f"sent {value}")


def can_confine():
    trial = ["bwrap", "--ro-bind", "/", "/", "--unshare-net", "--unshare-pid", "true"]
    return shutil.which("bwrap") and not subprocess.run(trial, capture_output=True).returncode


@pytest.mark.skipif(not can_confine(), reason="bubblewrap is missing or cannot start")
def test_the_sandbox_confines_writes_and_the_gates_network(counter):
    before = counter.state()
    escape = f'touch "{counter.root}/escaped" "$HOME/escaped"'
    with socket.create_server(("127.0.0.1", 0)) as server:
        address = server.getsockname()
        connect = f'"{sys.executable}" -c "import socket; socket.create_connection({address})"'
        gate = f"{escape} 2>/dev/null; mktemp && ! {connect} 2>/dev/null && sh scripts/verify.sh"
        agent = f"{escape}; {connect} && echo 0 > bugs"
        result = counter.run("--sandbox", "--gate", gate, "--agent-cmd", agent)
    assert result["outcome"] == "green"
    assert counter.state() == before and not (counter.home / "escaped").exists()


def test_without_bubblewrap_the_sandbox_is_refused(counter):
    (counter.bin / "bwrap").unlink(missing_ok=True)
    result = counter.run("--sandbox", rounds=bugs(0))
    assert result["exit_code"] == 64 and "bubblewrap" in result["next_step"]
