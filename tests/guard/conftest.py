"""The guard on trees of a real repo. Its reading of a change needs no gate."""

import subprocess
from dataclasses import dataclass
from functools import cache

import pytest

from orchestrator.gate.reading import Failure, Reading
from orchestrator.gate.verdict import StageResult, Verdict
from orchestrator.git import Git
from orchestrator.guard import Guard
from orchestrator.settings import Settings, Stage
from orchestrator.workspace.trees import FILE, Entry, Trees

GREEN = Verdict((StageResult("gate", "gate", 0, 0, Reading(), None),))


@dataclass
class Seen:
    kept: dict  # the files once edits of the check are put back
    put_back: list
    tried: list  # the files of each further tree that the gate was asked about
    doubts: list


@pytest.fixture(scope="session")
def trees(tmp_path_factory):
    folder = tmp_path_factory.mktemp("objects")
    subprocess.run(["git", "init", "-q", folder], check=True)
    return Trees(Git(folder))


@pytest.fixture(scope="session")
def guard(trees):
    empty = trees.git("mktree")

    @cache
    def blob(content):
        return Entry(FILE, trees.git("hash-object", "-w", "--stdin", stdin=content))

    def tree_of(files):
        contents = {path: text.encode() for path, text in files.items()}
        return trees.edit(empty, {path: blob(content) for path, content in contents.items()})

    def files_of(tree):
        entries = trees.files(tree)
        return dict(zip(entries, map(bytes.decode, trees.read(entries.values())), strict=True))

    def judge(
        files,
        changes,
        gate="pytest",
        message="AssertionError",
        tool="",
        failing="a test",
        task="",
        **settings,
    ):
        def check(tree, _why):
            tried.append(files_of(tree))
            return GREEN

        tried = []
        place = f"{next(iter(files))}:1"
        failure = Failure(place if tool else failing, message, place, tool=tool)
        red = Verdict((StageResult("gate", gate, 1, 0, Reading(failures=(failure,)), "red"),))
        guard = Guard(
            trees, tree_of(files), "", Settings(**settings), [Stage(run=gate)], check, task
        )
        guarded = guard.put_back(tree_of(files | changes))
        doubts = guard.confirm(guarded.tree, GREEN, red).findings
        put_back = [finding.file for finding in guarded.findings]
        return Seen(files_of(guarded.tree), put_back, tried, list(doubts))

    return judge
