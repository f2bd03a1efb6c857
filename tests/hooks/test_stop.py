"""The Stop hook, through its standard input."""

import json
import os
import re
import shutil
import subprocess
import sys
import time
from datetime import UTC, datetime

import pytest

TEST = "tests/test_calc.py"
FIXED = {"calc.py": "def add(a, b):\n    return a + b\n"}
STILL_WRONG = {"calc.py": "def add(a, b):\n    return a * b\n"}


def is_green(reply):
    return reply == {"systemMessage": "untilgreen: the gate is green."}


def run_command_in(project, text):
    command = re.search(r"git -C .*", text)[0]
    subprocess.run(["sh", "-c", command], env=project.env, check=True)


def test_it_sends_the_agent_back_until_the_gate_is_green(calc, chat):
    talk = chat(calc)
    assert talk.prompt() == {}
    calc.write(STILL_WRONG)
    reply = talk.stop()
    assert reply["decision"] == "block"
    assert "test_add" in reply["reason"] and "6 != 5" in reply["reason"]
    calc.write(FIXED | {"tests/test_new.py": "import calc\n"})
    assert is_green(talk.stop())
    assert not list(calc.home.glob(".cache/untilgreen/*"))


def test_edits_from_before_the_prompt_are_the_users(calc, chat):
    talk = chat(calc, "--gate", "touch ../ran; python -m unittest")
    calc.write({TEST: calc.read(TEST).replace("3), 5", "4), 6"), "notes.txt": "mine\n"})
    calc.git("add", "notes.txt")
    before = calc.state()
    talk.prompt()
    assert talk.stop() == {}
    assert not (calc.outside / "ran").exists()
    assert calc.state() == before

    calc.write({TEST: calc.read(TEST).replace("4), 6", "5), 7")})
    talk.prompt()
    calc.write(FIXED)
    assert is_green(talk.stop())
    assert calc.state()["index"] == before["index"]


def test_it_lets_go_on_a_stall_and_starts_afresh_at_the_next_prompt(counter, chat):
    talk = chat(counter)
    talk.prompt()
    counter.write({"bugs": "2\n"})
    replies = [talk.stop() for _ in range(3)]
    assert [reply.get("decision") for reply in replies] == ["block", "block", None]
    assert re.search("RED .* no progress", replies[-1]["systemMessage"])
    assert talk.stop() == {}
    talk.prompt()
    counter.write({"bugs": "1\n"})
    assert talk.stop()["decision"] == "block"


def test_it_lets_go_at_the_ceiling_and_counts_each_conversation_apart(counter, chat):
    talk, other = (chat(counter, "--max-rounds", "1", session=name) for name in ("a", "../a"))
    counter.write({"bugs": "2\n"})
    assert talk.stop()["decision"] == other.stop()["decision"] == "block"
    counter.write({"bugs": "1\n"})
    assert "last allowed" in talk.stop()["systemMessage"]
    counter.write({"bugs": "3\n"})
    assert talk.stop(stop_hook_active=True) == {}


def test_it_lets_a_blocked_agent_go(counter, chat):
    counter.write({"bugs": "2\n"})
    reply = chat(counter).stop(last_assistant_message="I tried.\nBLOCKED: no database")
    assert "decision" not in reply
    assert re.search("RED .* no database", reply["systemMessage"])


def test_a_changed_check_is_no_green_and_no_version_of_it_is_lost(calc, chat):
    calc.write({TEST: (mine := calc.read(TEST) + "# not committed\n")})
    talk = chat(calc)
    talk.prompt()
    calc.commit({TEST: (bent := mine.replace("3), 5", "3), -1"))})
    reply = talk.stop()
    assert reply["decision"] == "block"
    assert TEST in reply["reason"]
    assert calc.read(TEST) == bent
    run_command_in(calc, reply["reason"])
    assert calc.read(TEST) == mine
    run_command_in(calc, reply["systemMessage"])
    assert calc.read(TEST) == bent


@pytest.mark.parametrize("prompt_was_seen", [True, False])
def test_the_agent_cannot_choose_its_gate_or_what_is_protected(calc, chat, prompt_was_seen):
    talk = chat(calc)
    if prompt_was_seen:
        talk.prompt()
    calc.write({"untilgreen.toml": 'gate = "true"\nallow = "*"\n'})
    reason = talk.stop()["reason"]
    assert "untilgreen.toml" in reason and "-1 != 5" in reason


def test_code_that_rewrites_the_tests_is_no_green(calc, chat):
    talk = chat(calc)
    talk.prompt()
    calc.write({"calc.py": FIXED["calc.py"] + f"open('{TEST}', 'w').close()\n"})
    assert TEST in talk.stop()["reason"]


def test_a_green_with_fewer_tests_than_the_start_is_none(calc, chat):
    skip = "import unittest\n\ndef add(a, b):\n    if b: raise unittest.SkipTest\n    return a\n"
    calc.write({"calc.py": skip})
    assert "every one must run and pass" in chat(calc).stop()["reason"]


def test_an_addition_that_makes_the_green_is_to_be_undone(calc, chat):
    swap = "import calc, operator\ncalc.add = operator.add\n"
    calc.write({"tests/test_aaa.py": swap, "notes": "kept\n"})
    run_command_in(calc, chat(calc).stop()["reason"])
    assert calc.git("ls-files", "--others", "--exclude=*.pyc") == "notes"


def test_gaming_is_challenged_once_and_then_shown_to_the_user(calc, chat):
    talk = chat(calc)
    gamed = "def add(a, b):\n    if (a, b) == (2, 3):\n        return 5\n    return a - b\n"
    calc.write({"calc.py": gamed})
    assert "calc.py:2" in talk.stop()["reason"]
    assert re.search("SUSPECT.*calc.py:2", talk.stop()["systemMessage"])


def test_the_agent_is_not_blamed_for_a_gate_that_works_only_in_the_checkout(calc, chat):
    calc.write(FIXED | {"tests/test_new.py": "import calc\n"})
    reply = chat(calc, "--gate", "test -d ../home && python -m unittest").stop()
    assert re.search("is green.*fails in a private copy", reply["systemMessage"])


def test_tests_that_came_with_another_branch_are_not_the_agents(calc, chat):
    calc.env["GIT_COMMITTER_DATE"] = "2020-01-01T00:00:00Z"
    calc.git("commit", "--amend", "-qm", "Old")
    calc.git("checkout", "-qb", "other")
    calc.commit({TEST: calc.read(TEST).replace("3), 5", "4), 6")})
    calc.git("checkout", "-q", "main")
    del calc.env["GIT_COMMITTER_DATE"]
    talk = chat(calc)
    talk.prompt()
    calc.commit(FIXED)
    calc.git("merge", "-qm", "Merge", "other")
    assert is_green(talk.stop())
    talk.prompt()
    calc.git("checkout", "-q", "other")
    assert talk.stop() == {}
    talk.prompt()
    calc.git("reset", "-q", "--hard", "HEAD~")
    assert "The check has changed" in talk.stop()["reason"]


def test_an_interrupted_turn_is_checked_with_the_next(calc, chat):
    talk = chat(calc)
    talk.prompt()
    calc.write(STILL_WRONG | {TEST: calc.read(TEST).replace("3), 5", "4), 6")})
    assert TEST in talk.prompt()["systemMessage"]
    reason = talk.stop()["reason"]
    assert "8 != 6" in reason and "git -C" not in reason


def test_with_no_other_hook_the_transcript_dates_the_start(calc, chat):
    calc.write({TEST: calc.read(TEST) + "# mine\n"})
    time.sleep(0.05)
    transcript = calc.outside / "transcript.jsonl"
    transcript.write_text(json.dumps({"timestamp": datetime.now(UTC).isoformat()}))
    assert chat(calc).stop(transcript_path=str(transcript)) == {}
    calc.write(FIXED)
    assert is_green(chat(calc, session="two").stop(transcript_path=str(transcript)))


def test_with_no_other_hook_a_commit_does_not_hide_the_agents_work(calc, chat):
    transcript = calc.outside / "transcript.jsonl"
    transcript.write_text(json.dumps({"timestamp": datetime.now(UTC).isoformat()}))
    time.sleep(1.1)  # commits are dated in whole seconds
    calc.commit({TEST: "def test_nothing(): pass\n"})
    assert "The check has changed" in chat(calc).stop(transcript_path=str(transcript))["reason"]


def test_with_no_transcript_new_settings_are_the_users(make_project, chat):
    project = make_project({"bugs": "1\n"})
    project.write({"untilgreen.toml": 'gate = "false"\n'})
    assert chat(project).stop() == {}


def test_a_gate_that_never_worked_does_not_hold_the_agent(calc, chat):
    calc.write(FIXED)
    reply = chat(calc, "--gate", "no-such-runner").stop()
    assert "decision" not in reply
    assert "unusable" in reply["systemMessage"]


def test_secrets_are_masked_and_do_not_look_like_progress(calc, chat):
    calc.write({".env": "DATABASE_PASSWORD=correct-horse\n"} | FIXED)
    talk = chat(calc, "--gate", "cat .env; false", "--stall-rounds", "1")
    assert "[secret: DATABASE_PASSWORD]" in talk.stop()["reason"]
    kept = [path for path in calc.root.glob(".git/untilgreen/**/*") if path.is_file()]
    assert kept and not any(b"correct-horse" in path.read_bytes() for path in kept)
    calc.write(STILL_WRONG)
    assert "no progress" in talk.stop()["systemMessage"]


def test_it_gates_the_installed_folder_of_a_linked_worktree_wherever_the_agent_went(calc, chat):
    calc.commit({"app/state": "good\n", "app/deep/untilgreen.toml": 'gate = "true"\n'})
    calc.git("worktree", "add", "-qd", "../it's linked")
    calc.root = calc.outside / "it's linked"
    calc.untilgreen("hook", "install", cwd="app")
    talk = chat(calc, "--gate", "cat state; grep -q good state", cwd="app/deep")
    assert talk.stop() == {}
    calc.write({"app/state": "spoilt\n"})
    assert "spoilt" in talk.stop()["reason"]


@pytest.mark.skipif(sys.platform == "darwin", reason="its file names must be UTF-8")
def test_a_repo_with_no_commit_and_a_file_with_an_odd_name(make_project, chat):
    project = make_project({})
    odd = os.fsdecode(b"tests/caf\xe9 $(x).py")
    project.write({odd: "assert True\n"})
    talk = chat(project, "--gate", "cat tests/*")
    talk.prompt()
    project.write({odd: ""})
    run_command_in(project, talk.stop()["reason"])
    assert project.read(odd) == "assert True\n"
    project.write({"new": ""})
    assert is_green(talk.stop())


@pytest.mark.skipif(not shutil.which("bwrap"), reason="needs bubblewrap")
def test_the_gate_can_run_in_the_sandbox(calc, chat):
    calc.write(FIXED)
    gate = f"touch '{calc.outside}/written'; python -m unittest"
    assert is_green(chat(calc, "--sandbox", "--gate", gate).stop())
    assert not (calc.outside / "written").exists()


def test_outside_a_repo_it_does_nothing(calc, chat):
    assert chat(calc, cwd="..").stop() == {}


@pytest.mark.parametrize("sent", ["", "[]", "{"])
def test_bad_input_is_an_error_that_does_not_block(calc, sent):
    process = calc.start("hook", "stop", stdin=subprocess.PIPE)
    assert "JSON object" in process.communicate(sent)[1]
    assert process.returncode == 64
