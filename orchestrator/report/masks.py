"""Masks the secrets in a run's diffs, those too that only the run's own environment knew."""

import hashlib
import json
import os
from contextlib import suppress
from pathlib import Path

from orchestrator.git import Repo
from orchestrator.record.model import Run
from orchestrator.record.store import MASKS, Record, Store
from orchestrator.report.patch import Mask, patch_text
from orchestrator.secrets import Secrets, is_env_file
from orchestrator.workspace.trees import Trees


def remember_masks(repo: Repo, record: Record) -> None:
    """Cron's secrets are not in the shell where the report is written next morning."""
    run, mask = record.run, record.secrets.mask
    pairs = {(one.from_tree, one.tree) for one in run.rounds}
    if run.start and run.result_tree:
        pairs.add((run.start.tree, run.result_tree))
    if not (asked := "".join(f"{old} {new}\n" for old, new in pairs).encode()):
        return
    options = ("--stdin", "-r", "-p", "-M", "--text")
    patch = repo.git.raw("diff-tree", *options, stdin=asked).decode(errors="replace")
    if record.secrets.found_in(patch):
        lines = (line[1:] for line in patch.split("\n"))
        masks = {_key(line): safe[:1000] for line in lines if (safe := mask(line)) != line}
        (record.folder / MASKS).write_text(json.dumps(_saved(record.folder) | masks))


def secrets_of(repo: Repo, run: Run) -> Secrets:
    """Those that can be known now."""
    secrets = Secrets(os.environ, [repo.root, repo.root / run.subfolder])
    listed = repo.git.fields("ls-files", "-z", "--cached", "--others", "--directory")
    secrets.add_files(repo.root / path for path in listed if is_env_file(path))
    return secrets


def mask_for(repo: Repo, run: Run) -> Mask:
    secrets, masks = secrets_of(repo, run), _saved(Store(repo).runs / run.id)

    def mask(text: str) -> str:
        lines = (line[:1] + masks.get(_key(line[1:]), line[1:]) for line in text.split("\n"))
        return secrets.mask("\n".join(lines) if masks else text)

    return mask


def masked_patch(repo: Repo, run: Run, work: str) -> str | None:
    """None if the change holds no secret. Otherwise binary files are only named."""
    mask = mask_for(repo, run)
    whole = Trees(repo.git).patch(str(run.base), work, "--text").decode(errors="replace")
    return None if mask(whole) == whole else mask(patch_text(repo.git, str(run.base), work))


def _saved(folder: Path) -> dict[str, str]:
    with suppress(OSError, ValueError):
        return dict(json.loads((folder / MASKS).read_bytes()))
    return {}


def _key(line: str) -> str:
    return hashlib.sha256(line.encode(errors="replace")).hexdigest()
