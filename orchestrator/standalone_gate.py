"""The gate outside a run: in the checkout, or on a branch against the check of its base."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from orchestrator import sites
from orchestrator.findings import Finding
from orchestrator.gate.plan import plan_gate, project_environment, site_gate
from orchestrator.gate.stages import Gate
from orchestrator.gate.verdict import Verdict
from orchestrator.git import Repo
from orchestrator.judge import Judge
from orchestrator.outcomes import CannotProceed
from orchestrator.secrets import Secrets
from orchestrator.settings import Settings, Stage
from orchestrator.settings_sources import load_settings
from orchestrator.workspace.byproducts import GateOutputs, drop_stale_bytecode
from orchestrator.workspace.checkpoints import Workspace
from orchestrator.workspace.files import remove_tree
from orchestrator.workspace.in_place import InPlace
from orchestrator.workspace.trees import Trees


def gate_in_checkout(
    repo: Repo, settings: Settings, stages: Sequence[Stage], scratch: Path, secrets: Secrets
) -> Gate:
    sources = repo.git.fields("ls-files", "-z", "-co", "--exclude-standard", "--", "*.py")
    drop_stale_bytecode(repo.root, sources)
    checkout = InPlace(repo, project_environment(), scratch, scratch)
    return site_gate(checkout, repo.subfolder, stages, settings, scratch, scratch, secrets.mask)


def branch_check(
    repo: Repo, ref: str, flags: Mapping[str, Any], secrets: Secrets
) -> tuple[Verdict, list[Finding]]:
    """Judge the checkout as if an agent had made it from where it branched off `ref`."""
    commit = repo.git.resolve(f"{ref}^{{commit}}")
    if not (base := commit and repo.git("merge-base", commit, "HEAD", ok=(0, 1, 128))):
        cause = f"`{ref}` is not a commit that shares history with HEAD."
        raise CannotProceed(cause, "Check its name; in CI, fetch it with full depth.")
    trees, scratch = Trees(repo.git), sites.make_scratch(repo, "gate")
    try:
        found = sites.commit_checkout(repo, trees, None)
        copy = sites.open_copy(repo, load_settings(repo, flags), trees, scratch, found, base)
        # The branch must not choose its own gate, so the settings are the base's.
        at_base = Repo(copy.root, repo.git_dir, repo.common_dir, repo.subfolder)
        settings = load_settings(at_base, flags)
        stages = plan_gate(at_base, settings).stages
        workspace = Workspace(repo, copy, trees, trees.tree_of(base), scratch, GateOutputs())
        gate = site_gate(copy, repo.subfolder, stages, settings, scratch, scratch, secrets.mask)
        judge = Judge(gate, workspace, settings, stages, say=lambda _text: None)
        start = judge.check(workspace.base)
        guarded = judge.guard.put_back(trees.tree_of(found))
        result = judge.assess(guarded.tree, start, quick=False)
        return result.verdict, [*guarded.findings, *result.findings]
    finally:
        remove_tree(scratch)
