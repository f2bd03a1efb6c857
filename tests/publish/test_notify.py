import json
import signal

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
