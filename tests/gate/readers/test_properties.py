"""Seeded changes to real outputs, which must not change the reading or break a reader."""

import random
from pathlib import Path

import pytest

from orchestrator.gate.readers import output
from tests.support.outputs import CASES, FOLDER, facts, labels, read_text

TEXTS = {name: (FOLDER / name).read_bytes() for name in CASES}
CONSOLE = [name for name in CASES if name.endswith(".txt")]
LINES = b"".join(map(Path.read_bytes, sorted(FOLDER.rglob("*.txt")))).splitlines(keepends=True)
NOISE = b"2024-05-01 12:00:00 INFO a worker handled a request\n"


def assert_reads_as(name, text, folder):
    code = CASES[name]["exit_code"]
    assert facts(read_text(folder, text, code), code) == labels(name), name


def test_windows_line_ends_and_a_byte_order_mark_change_nothing(tmp_path):
    for name, text in TEXTS.items():
        assert_reads_as(
            name,
            b"\xef\xbb\xbf" + b"\r\n".join(text.split(b"\n")).replace(b"\r\r", b"\r"),
            tmp_path,
        )


def test_colours_change_nothing(tmp_path):
    rng = random.Random(1)
    for name in CONSOLE:
        words = TEXTS[name].split(b" ")
        text = b" ".join(b"\x1b[%dm%s\x1b[0m" % (rng.randrange(108), word) for word in words)
        assert_reads_as(name, text, tmp_path)


@pytest.mark.parametrize("margin", [b"    ", b"Jan 08 14:11:17 ", b"[2027-01-08T14:11:17.5Z] "])
def test_a_margin_before_each_line_changes_nothing(tmp_path, margin):
    for name in ("pytest-default.txt", "unittest-mixed.txt", "jest-mixed.txt", "mypy-errors.txt"):
        lines = TEXTS[name].splitlines(keepends=True)
        assert_reads_as(name, b"$ check\n" + b"".join(margin + line for line in lines), tmp_path)


def test_it_does_not_matter_where_a_block_ends(tmp_path, monkeypatch):
    monkeypatch.setattr(output, "BLOCK", 8192)
    rng = random.Random(2)
    for name in CONSOLE:
        if not CASES[name]["partial"]:  # a few dots alone are no runner's after a long log
            before = NOISE * (
                (2 * 8192 - rng.randrange(min(len(TEXTS[name]) + 1, 8192))) // len(NOISE)
            )
            assert_reads_as(name, before + TEXTS[name] + NOISE * 300, tmp_path)


def test_runs_in_a_row_are_summed(tmp_path):
    rng = random.Random(3)
    red = [
        name
        for name in CONSOLE
        if CASES[name]["failing"] and not (CASES[name]["partial"] or CASES[name]["broken"])
    ]
    wrong = []
    for _ in range(400):
        names = rng.choices(red, k=2)
        reading = read_text(tmp_path, b"".join(TEXTS[name] for name in names))
        if reading.failing != sum(CASES[name]["failing"] for name in names):
            wrong.append(names)
    assert not wrong


def test_a_red_run_that_is_cut_anywhere_stays_red(tmp_path):
    rng = random.Random(4)
    for text in TEXTS.values():
        for _ in range(3):
            assert read_text(tmp_path, text[: rng.randrange(len(text) + 1)]).objection(1)


@pytest.mark.parametrize("seed", range(4))
def test_any_mixture_of_lines_gives_sane_counts(tmp_path, seed):
    rng = random.Random(seed)
    for _ in range(60):
        starts = rng.choices(range(len(LINES)), k=30)
        text = bytearray(b"".join(b"".join(LINES[at : at + rng.randrange(12)]) for at in starts))
        for _ in range(20):
            text[rng.randrange(len(text))] = rng.randrange(256)
        reading = read_text(tmp_path, bytes(text), rng.randrange(2))
        assert min(reading.failing or 0, reading.passed or 0, reading.skipped or 0) >= 0, text
        assert all("\n" not in failure.message for failure in reading.failures), text
        assert "\x1b" not in reading.tail


@pytest.mark.parametrize("filler", [" ", "=", "_ ", "a:1:", "[", "1 failed, ", "\x1b[", "a::b "])
def test_a_very_long_line_hides_nothing(tmp_path, filler):
    text = (filler * (600_000 // len(filler)) + "\n").encode() + TEXTS["script-three-tools.txt"]
    assert_reads_as("script-three-tools.txt", text, tmp_path)


def test_labelled_runs_are_summed_however_their_lines_interleave(tmp_path, monkeypatch):
    monkeypatch.setattr(output, "BLOCK", 2048)
    rng = random.Random(5)
    names = ["pytest-default.txt", "jest-mixed.txt", "vitest-mixed.txt", "go-plain.txt"]
    streams = [iter(TEXTS[name].splitlines(keepends=True)) for name in names]
    turns = [n for n, name in enumerate(names) for _ in TEXTS[name].splitlines()]
    rng.shuffle(turns)
    text = b"".join(b"[%d] %s" % (turn, next(streams[turn])) for turn in turns)
    assert read_text(tmp_path, text).failing == sum(CASES[name]["failing"] for name in names)
