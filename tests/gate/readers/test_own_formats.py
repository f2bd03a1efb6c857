"""A stage's own `pattern`, and its `junit` reports."""

import pytest

from tests.support.outputs import FOLDER, read_text

PATTERN = r"^BAD (?P<name>\w+) at (?P<place>\S+): (?P<message>.*)"
RED_CASE = (
    '<testcase name="total" classname="Cart"><failure message="want 2">{}</failure></testcase>'
)
GREEN = '<testsuite><testcase name="adds"/></testsuite>'
RED = f'<testsuite><testcase name="adds"/>{RED_CASE.format("at cart.py:7")}</testsuite>'


def read_reports(folder, *reports, console="", exit_code=1):
    paths = [folder / f"{number}.xml" for number in range(len(reports))]
    for path, report in zip(paths, reports, strict=True):
        path.write_bytes(report if isinstance(report, bytes) else report.encode())
    return read_text(folder, console, exit_code, junit=paths)


def test_a_pattern_gives_the_name_place_and_message(tmp_path):
    reading = read_text(
        tmp_path, "GOOD a\nBAD b at x.sql:3: no rows\nBAD c at y:1: ", pattern=PATTERN
    )
    first = reading.failures[0]
    assert (reading.failing, first.name, first.place, first.message) == (
        2,
        "b",
        "x.sql:3",
        "no rows",
    )


def test_a_pattern_adds_to_a_runner_but_counts_no_line_twice(tmp_path):
    text = (FOLDER / "pytest-q.txt").read_text() + "FAILED schema check\n"
    assert read_text(tmp_path, text, pattern="^FAILED ").failing == 2 + 1


def test_a_pattern_from_the_settings_makes_exit_0_red(make_project):
    settings = f"[[gate]]\nrun = 'echo BAD b at x.sql:3: no rows'\npattern = '{PATTERN}'\n"
    result = make_project({"untilgreen.toml": settings}).json("gate")
    assert (result["green"], result["failing_names"]) == (False, ["b"])


def test_reports_are_summed_and_replace_the_console_counts(tmp_path):
    reading = read_reports(tmp_path, RED, GREEN, console="ok adds\nFAIL total: no\n")
    [failure] = reading.failures
    assert (reading.failing, reading.passed) == (1, 2)
    assert (failure.name, failure.message, failure.place) == ("total", "want 2", "cart.py:7")


def test_a_green_report_cannot_hide_a_failure_on_the_console(tmp_path):
    console = (FOLDER / "pytest-q.txt").read_text()
    assert read_reports(tmp_path, GREEN, console=console, exit_code=0).failing == 2


@pytest.mark.parametrize(
    "report",
    [
        RED.replace("at cart", "\x1b[31mat cart"),
        f'<?xml version="1.0"?>\n<!-- made by a tool -->\n  <testsuites>{RED}</testsuites>',
        b"\xef\xbb\xbf" + RED.encode(),
        f'<?xml version="1.0" encoding="UTF-16"?>{RED}'.encode("utf-16"),
        RED.replace("at cart", "a &amp; b " * 600_000),
        RED.replace("<testsuite>", '<testsuite xmlns="urn:example">'),
    ],
    ids=["colour codes", "preamble", "BOM", "UTF-16", "a huge failure", "a namespace"],
)
def test_a_report_as_tools_really_write_it(tmp_path, report):
    reading = read_reports(tmp_path, report, exit_code=0)
    assert (reading.failing, reading.passed, reading.partial) == (1, 1, False)


@pytest.mark.parametrize(
    "report", ["", "not XML", "<testsuite/>", GREEN[:-5], GREEN[:15], GREEN.replace("</t", "<&t")]
)
def test_an_empty_or_damaged_report_is_not_green(tmp_path, report):
    assert read_reports(tmp_path, report, exit_code=0).objection(0)


def test_a_stage_reads_only_reports_that_it_wrote(make_project):
    settings = "[[gate]]\nrun = 'cp red out/new.xml'\njunit = 'out/*.xml'\n"
    project = make_project({"untilgreen.toml": settings, "red": RED, "out/old.xml": RED})
    assert project.json("gate")["failing_names"] == ["total"]
