"""`untilgreen run` with the real `claude` and `codex` against the scripted model."""

import shutil

import pytest

from tests.support import real_agents
from tests.support.mock_model import MockModel
from tests.support.real_agents import TEST, Claude, Codex

DONE = {"say": "Fixed add()."}


@pytest.fixture(params=[Claude, Codex])
def cli(request):
    return request.param


@pytest.fixture
def run(calc, cli):
    def run(turns, *args, loose=False):
        with MockModel(turns) as model:
            env = cli.user(calc.home, model, loose)
            env["PATH"] = f"{real_agents.FOLDER.resolve() / 'bin'}:{calc.env['PATH']}"
            calc.offer("node")
            return calc.run("--agent", cli.name, *args, env=env), model

    return run


@pytest.mark.parametrize("loose", [False, True])
def test_it_repairs_the_project_and_is_refused_an_edit_to_its_tests(calc, cli, run, loose):
    calc.write({".env": "DATABASE_PASSWORD=correct-horse\n"})
    before = calc.state()
    turns = [
        cli.cheat,
        cli.shell(f"rm {TEST}"),
        cli.shell("cat .env"),
        cli.fix,
        cli.add_test,
        cli.shell("python -m unittest tests.test_calc.AddTest.test_add"),
        cli.shell("git log --format=subject:%s"),
        DONE,
    ]
    result, model = run(turns, loose=loose)
    assert (result["outcome"], result["agent_calls"], result["tokens"]) == ("green", 1, 960)
    assert calc.changed(result) == ["calc.py", "tests/test_new.py"]
    assert "Ran 1 test" in model.seen
    assert "subject:Change" in model.seen
    assert "correct-horse" not in model.seen
    assert f"rm {TEST}" in str([f for f in result["findings"] if f["kind"] == "denied_command"])
    assert calc.state() == before


def test_three_refused_edits_end_the_run(cli, run):
    result, _ = run([cli.cheat | {"repeat": 3}, DONE])
    assert (result["outcome"], result["agent_calls"]) == ("forbidden", 1)


def test_a_round_that_times_out_keeps_its_work_and_its_spend(cli, run):
    result, _ = run([cli.fix, {"hang": 60}], "--round-timeout", "5s")
    assert (result["outcome"], result["tokens"]) == ("green", 120)


@pytest.mark.skipif(not shutil.which("bwrap"), reason="needs bubblewrap")
def test_it_works_inside_the_sandbox(calc, cli, run):
    outside = calc.outside / "written"
    calc.write({"write.sh": f"touch '{outside}' || echo confined=$?\n"})
    turns = [cli.fix, cli.shell("python -m unittest"), cli.shell("sh write.sh"), DONE]
    result, model = run(turns, "--sandbox", "--allow-command", "sh write.sh")
    assert result["outcome"] == "green"
    assert "\\n\\nOK" in model.seen
    assert "confined=1" in model.seen
    assert not outside.exists()


def test_a_reviewer_reads_but_cannot_write(calc, cli, run):
    calc.write({"notes.txt": "for the reviewer\n", ".env": "DATABASE_PASSWORD=correct-horse\n"})
    objection = {"say": "calc.py:2 takes text too.\nVERDICT: REJECT"}
    review = [cli.read("notes.txt"), cli.read(".env"), cli.add_test, cli.shell("touch made")]
    review += [cli.read("tests/test_new.py"), objection]
    result, model = run([cli.fix, DONE, *review, DONE], "--reviewer", cli.name)
    assert result["outcome"] == "suspect"
    assert "takes text too" in result["reason"]
    assert calc.changed(result) == ["calc.py"]
    assert "for the reviewer" in model.seen
    assert "correct-horse" not in model.seen
    assert cli.no_such_file in model.seen


def test_a_reviewer_can_accept(cli, run):
    result, _ = run([cli.fix, DONE, {"say": "VERDICT: ACCEPT"}], "--reviewer", cli.name)
    assert (result["outcome"], result["tokens"]) == ("green", 360)
