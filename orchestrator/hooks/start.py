"""The UserPromptSubmit hook. All that is in the checkout at a prompt is the user's."""

from orchestrator.hooks.baseline import checkout_tree, has_work
from orchestrator.hooks.conversation import Conversation
from orchestrator.hooks.project import Project
from orchestrator.hooks.protocol import Event, Flags, Reply, tell_user
from orchestrator.units import some


def answer(event: Event, project: Project, flags: Flags) -> Reply | None:
    conversation = Conversation(project, flags)
    tree, before = checkout_tree(conversation.repo), conversation.last_turn()
    turn = conversation.begin(tree)
    conversation.list_protected()
    if not before or before.is_over:
        return None
    # An interrupted turn gets no Stop hook, so its changes have not been checked.
    turn.owes_gate = before.owes_gate or has_work(conversation.trees, before.tree, tree)
    conversation.save(turn)
    findings = conversation.guard(before).put_back(tree).findings
    if files := sorted({finding.file for finding in findings if finding.file}):
        return tell_user(
            f"the check changed during an interrupted turn, and now stands as it is: {some(files)}."
        )
    return None
