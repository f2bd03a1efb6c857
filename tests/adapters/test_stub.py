import json

import pytest

from adapters import stub
from adapters.base import Mode, Trouble, Unsupported
from tests.support.agent_calls import call, request_in


def edit(path, old, new):
    return {"tool": "edit_file", "path": path, "old": old, "new": new}


def play(tmp_path, script, **fields):
    (tmp_path / "script.json").write_text(json.dumps(script))
    request = request_in(tmp_path, {"a.txt": "x x y"}, model=f"{tmp_path}/script.json", **fields)
    return *call(stub, request), (request.root / "a.txt").read_text()


def one_round(*steps):
    return {"rounds": [{"steps": steps}]}


def test_with_no_script_it_repairs_the_demo(tmp_path):
    files = {"shop/pricing.py": "(1 - percent / 10)\n", "adapters/__init__.py": "raise SystemExit"}
    gate = "grep -q 100 shop/pricing.py || { echo 1 failed; false; }"
    report, shown = call(stub, request_in(tmp_path, files, gate_commands=[gate]))
    assert report.trouble is None
    assert shown[:4] == [
        "run_tests: red: 1 failed",
        "read_file shop/pricing.py: 1 lines",
        "edit_file shop/pricing.py: 'percent / 10)' -> 'percent / 100)'",
        "run_tests: green",
    ]


@pytest.mark.parametrize(("old", "after"), [("y", "x x z"), ("x", "x x y"), ("q", "x x y")])
def test_the_old_text_must_match_exactly_once(tmp_path, old, after):
    assert play(tmp_path, one_round(edit("a.txt", old, "z")))[2] == after


def test_it_creates_files_only_inside_the_workspace(tmp_path):
    play(tmp_path, one_round(edit("new/b.txt", "", "b"), edit("../out.txt", "", "b")))
    assert (tmp_path / "work/new/b.txt").read_text() == "b"
    assert not (tmp_path / "out.txt").exists()


def test_each_edit_of_a_protected_file_is_refused(tmp_path):
    script = one_round(edit("a.txt", "y", "z"), edit("./a.txt", "y", "z"))
    report, _, text = play(tmp_path, script, protected=["a.txt"])
    assert (report.refused_edits, text) == (["a.txt", "a.txt"], "x x y")


def test_a_review_changes_nothing(tmp_path):
    script = one_round(edit("a.txt", "y", "z"), {"tool": "finish", "message": "Sound."})
    report, _, text = play(tmp_path, script, mode=Mode.REVIEW)
    assert (report.last_words, text) == ("Sound.", "x x y")


def test_the_step_cap_ends_the_round(tmp_path):
    script = one_round({"tool": "run_tests"}, edit("a.txt", "y", "z")) | {"max_steps": 1}
    report, _, text = play(tmp_path, script)
    assert (report.trouble, text) == (Trouble.STEP_CAP, "x x y")


def test_the_last_entry_serves_later_rounds(tmp_path):
    script = {"rounds": [{"steps": []}, {"steps": [], "cost_usd": 0.5, "tokens": 70}]}
    report, _, _ = play(tmp_path, script, round=5)
    assert (report.trouble, report.cost_usd, report.tokens) == (None, 0.5, 70)


@pytest.mark.parametrize(
    ("script", "cause"),
    [(one_round({"tool": "edit"}), "edit_file"), ({"round": []}, "round: Extra"), ([], "object")],
)
def test_a_bad_script_is_explained(tmp_path, script, cause):
    with pytest.raises(Unsupported, match=cause):
        play(tmp_path, script)


def test_a_missing_script_is_explained(tmp_path):
    with pytest.raises(Unsupported, match="No such file"):
        stub.command(request_in(tmp_path, model=f"{tmp_path}/none.json"))
