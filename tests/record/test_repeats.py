import pytest


def outcome(project, *args, rounds=("true",)):
    result = project.run("--skip-repeats", "--max-rounds=1", *args, rounds=rounds)
    assert (result["agent_calls"] == 0) == (result["outcome"] == "repeat")
    return result["outcome"]


def test_only_the_same_tree_task_and_failures_are_a_repeat(counter):
    assert [outcome(counter), outcome(counter)] == ["ceiling", "repeat"]
    counter.git("commit", "-q", "--allow-empty", "-m", "The same tree")
    counter.untilgreen("clean", "--all", "--force")
    assert outcome(counter) == "repeat"
    assert outcome(counter, "A task") == "ceiling"
    counter.write({"new": "file"})
    assert outcome(counter) == "ceiling"
    assert counter.run("--max-rounds=1", rounds=["true"])["agent_calls"] == 1


def test_other_failures_on_the_same_tree_are_tried(counter):
    (failure := counter.outside / "failure").write_text("FAIL one: no\n")
    gate = ("--gate", f'cat "{failure}"; false')
    assert outcome(counter, *gate) == "ceiling"
    failure.write_text("FAIL two: no\n")
    assert outcome(counter, *gate) == "ceiling"


@pytest.mark.parametrize(
    "gate",
    [
        'echo "$PWD/a.c:3:1: error: no, at $(date +%N)"; false',
        "python -m unittest missing_module",
    ],
)
def test_times_and_the_workspaces_path_do_not_make_it_new(counter, gate):
    assert [outcome(counter, "--gate", gate) for _ in range(2)] == ["ceiling", "repeat"]


def test_green_work_is_not_paid_for_twice(counter):
    assert [outcome(counter, rounds=["echo 0 > bugs"]) for _ in range(2)] == ["green", "repeat"]


def test_an_agent_that_was_unavailable_has_not_tried(counter):
    assert counter.run("--skip-repeats", rounds=["exit 127"])["outcome"] == "agent_unavailable"
    assert outcome(counter) == "ceiling"
