import json
import re
import signal
import time
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from threading import Thread

import pytest

from tests.support.project import wait_for

KEEP = ("--notify-cmd", 'cat > ../told; echo "$UNTILGREEN_SUMMARY" > ../summary')


def told(project):
    return json.loads((project.outside / "told").read_text())


def test_the_command_gets_the_result(counter):
    result = counter.run(*KEEP, "--quiet", rounds=["true"])
    assert told(counter) == result
    assert (counter.outside / "summary").read_text().startswith("Stalled in project: ")


def test_its_failure_and_its_output_change_nothing(counter):
    command = ("--notify-cmd", "echo no route to $API_KEY; exit 9")
    agent = counter.agent("echo 0 > bugs")
    done = counter.untilgreen("run", "--json", *command, *agent, env={"API_KEY": "k-123456"})
    assert (done.returncode, json.loads(done.stdout)["outcome"]) == (0, "green")
    assert "exited with 9. no route to [secret: API_KEY]" in done.stderr


def test_a_mailer_may_deliver_after_the_run_has_ended(counter):
    if not counter.offer("setsid"):
        pytest.skip("needs setsid")
    counter.program(
        "deliver",
        "touch ../queued; for n in $(seq 300); do mv ../go ../sent && break; sleep 0.1; done",
    )
    mailer = "setsid deliver & until [ -e ../queued ]; do sleep 0.1; done"
    counter.run("--gate", "true", "--notify-cmd", mailer)
    time.sleep(0.5)
    (counter.outside / "go").touch()
    wait_for((counter.outside / "sent").exists, 20)


def test_a_run_that_cannot_begin_is_reported(counter):
    assert counter.run("Do it", *KEEP)["outcome"] == told(counter)["outcome"] == "agent_unavailable"


def test_an_interrupted_run_is_reported(counter):
    began = counter.outside / "began"
    process = counter.start("run", *KEEP, *counter.agent(f'touch "{began}"; sleep 60'))
    wait_for(began.exists)
    process.send_signal(signal.SIGTERM)
    assert process.wait(60) == told(counter)["exit_code"] == 143


def test_quiet_sends_nothing_when_there_was_nothing_to_do(counter):
    counter.write({"bugs": "0\n"})
    done = counter.untilgreen("run", "--quiet", *KEEP)
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")
    assert not (counter.outside / "told").exists()
    counter.run(*KEEP)
    assert told(counter)["outcome"] == "already_green"


class Inbox(BaseHTTPRequestHandler):
    def do_POST(self):
        self.server.received = self.rfile.read(int(self.headers["Content-Length"])).decode()
        self.send_response(204)
        self.end_headers()


@pytest.mark.parametrize("service", ["ntfy", "Slack", "mail"])
def test_the_recipes_in_the_docs(counter, service):
    if not counter.offer("curl", "jq", "printenv"):
        pytest.skip("needs curl and jq")
    docs = (Path(__file__).parents[2] / "docs/results.md").read_text()
    recipe = re.search(rf"For {service},.*?```toml\n(.*?)```", docs, re.DOTALL)[1]
    counter.write({"untilgreen.toml": counter.read("untilgreen.toml") + recipe})
    counter.program("mail", "cat > ../mail")
    with HTTPServer(("127.0.0.1", 0), Inbox) as server:
        Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}"
        env = {"NTFY_URL": url, "SLACK_WEBHOOK_URL": url, "MAILTO": "me@example.invalid"}
        counter.run(rounds=["""echo 'BLOCKED: no "key" $(id)'"""], env=env)
        server.shutdown()
    text = (counter.outside / "mail").read_text() if service == "mail" else server.received
    if service == "Slack":
        text = json.loads(text)["blocks"][0]["text"]["text"]
    assert text.startswith("Blocked in project: ")
    assert 'no "key" $(id)' in text
