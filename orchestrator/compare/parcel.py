"""All that a worker needs for a task, since it shares no disk with the client."""

import os
import tarfile
from collections.abc import Callable
from io import BytesIO
from pathlib import Path
from typing import Any

from orchestrator.compare.model import Task
from orchestrator.compare.trial import Place
from orchestrator.gate.plan import project_environment
from orchestrator.git import Git
from orchestrator.outcomes import CannotProceed
from orchestrator.workspace.trees import SUBMODULE, Trees

MAX_BYTES = 500_000_000


def pack(task: Task, specs: list[str], place: Place, target: Path) -> None:
    """The start's files and history. Ignored files, `.env` among them, stay on this machine."""
    _clean(place.root)
    with tarfile.open(target, "w") as parcel:
        parcel.add(place.root, "repo")

        def enclose(path: str) -> str:
            if os.path.exists(path):
                parcel.add(os.path.realpath(path), f"files{path}")
            return path

        for spec in specs:
            _with_paths(task.settings, spec, enclose)
    if (size := target.stat().st_size) > MAX_BYTES:
        raise CannotProceed(
            f"The task `{task.name}` takes {size:,} bytes with its history, "
            f"and at most {MAX_BYTES:,} are sent to a worker.",
            "Start from a shallow clone, or run the trials here with --jobs.",
        )


def unpack(parcel: bytes, task: Task, spec: str, folder: Path) -> tuple[Task, str, Place]:
    with tarfile.open(fileobj=BytesIO(parcel)) as archive:
        archive.extractall(folder, filter="tar")
    root = folder / "copy" / (Path(task.checkout).name or "repo")
    root.parent.mkdir()
    (folder / "repo").rename(root)
    (root / task.subfolder).mkdir(parents=True, exist_ok=True)
    settings, spec = _with_paths(task.settings, spec, lambda path: f"{folder}/files{path}")
    place = Place(folder, root, project_environment())
    return task.model_copy(update={"settings": settings}), spec, place


def _clean(root: Path) -> None:
    Git(root)("clean", "-qffdx")
    for path, entry in Trees(Git(root)).files("HEAD").items():
        if entry.mode == SUBMODULE and (root / path / ".git").is_dir():
            _clean(root / path)


def _with_paths(
    settings: dict[str, Any], spec: str, convert: Callable[[str], str]
) -> tuple[dict[str, Any], str]:
    """Settings name files outside the repo: hidden tests, and the stub's scripts."""

    def agent(spec: str) -> str:
        return f"stub:{convert(spec[5:])}" if spec.startswith("stub:") else spec

    def table(name: str, values: dict[str, Any]) -> dict[str, Any]:
        is_script = values.get("use", name) == "stub" and values.get("model")
        return values | {"model": convert(values["model"])} if is_script else values

    moved = {"agents": {name: table(name, one) for name, one in settings.get("agents", {}).items()}}
    changes = (("hidden_tests", convert), ("reviewer", agent))
    named = {key: change(settings[key]) for key, change in changes if settings.get(key)}
    return settings | moved | named, agent(spec)
