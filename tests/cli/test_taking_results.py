"""`runs`, `show`, `diff` and `apply`."""

from tests.support.project import bugs

LINES = "".join(f"{number}\n" for number in range(20))
EDIT_TOP = "sed '1s/.*/agent/' notes > t; mv t notes; echo 0 > bugs"


def test_runs_are_listed_newest_first_and_found_by_a_part_of_their_id(counter):
    assert "no runs" in counter.untilgreen("runs").stdout
    assert counter.untilgreen("show").returncode == 64
    first, second = counter.run(rounds=bugs(2)), counter.run(rounds=bugs(0))
    assert counter.json("runs") == [second, first]
    rows = counter.untilgreen("runs").stdout.splitlines()
    assert "green" in rows[1] and "stalled" in rows[2]
    assert counter.json("show") == second
    assert counter.json("show", first["run"][-9:]) == first
    assert counter.untilgreen("diff", first["run"]).stdout.endswith("-3\n+2\n")


def test_apply_merges_with_uncommitted_edits_and_stages_nothing(counter):
    counter.commit({"notes": LINES})
    counter.write({"notes": LINES.replace("10\n", "before the run\n")})
    counter.run(rounds=[f"{EDIT_TOP}; printf '\\0\\1' > binary"])
    counter.write({"notes": counter.read("notes") + "after the run\n"})
    index = counter.state()["index"]
    assert counter.untilgreen("apply").returncode == 0
    notes = counter.read("notes")
    assert notes.startswith("agent\n") and "before the run" in notes and "after the run" in notes
    assert (counter.read("binary"), counter.state()["index"]) == ("\0\1", index)
    assert "already" in counter.untilgreen("apply").stdout


def test_a_conflict_changes_nothing(counter):
    counter.commit({"notes": LINES})
    counter.run(rounds=[EDIT_TOP])
    counter.write({"notes": f"mine{LINES}"})
    before = counter.state()
    done = counter.untilgreen("apply")
    assert done.returncode == 64 and "notes" in done.stderr
    assert counter.state() == before


def test_apply_does_not_overwrite_an_ignored_file(counter):
    counter.run(rounds=["echo agent > local; echo 0 > bugs"])
    counter.write({".gitignore": "local\n", "local": "mine\n"})
    assert counter.untilgreen("apply").returncode == 64
    assert counter.read("local") == "mine\n"


def test_the_apply_option_takes_green_work_only(counter):
    assert not counter.run("--apply", rounds=bugs(2))["applied"]
    assert counter.read("bugs") == "3\n"
    assert counter.run("--apply", rounds=bugs(0))["applied"]
    assert counter.read("bugs") == "0\n"


def test_text_from_the_agent_and_the_gate_stays_text(counter):
    noisy = r"printf '\033]0;title\007\033[2J[bold]x[/red]\n'"
    done = counter.untilgreen("run", "--gate", f"{noisy}; false", *counter.agent(noisy))
    shown = done.stdout + done.stderr + counter.untilgreen("show").stdout
    assert "[bold]x[/red]" in shown and "\033" not in shown and "\007" not in shown
