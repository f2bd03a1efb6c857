"""Pull requests, through the GitHub CLI."""

import json
import re
import tempfile

from orchestrator.git import Repo
from orchestrator.publish.remote import RemoteBranch, RemoteError, call, without_login
from orchestrator.text import one_line


def open_or_update(repo: Repo, base: RemoteBranch, head: str, title: str, body: str) -> str:
    """Returns the pull request's address."""
    env = _repository(repo, base.remote)
    branches = ("--base", base.name, "--head", head)
    fields = ("--state", "open", "--json", "number,url,isCrossRepository")
    listing = call(repo, "gh", "pr", "list", *branches, *fields, env=env)
    try:
        # A fork's branch of the same name is someone else's.
        ours = [one for one in json.loads(listing) if not one.get("isCrossRepository")]
        number, url = (str(ours[0]["number"]), ours[0].get("url")) if ours else (None, None)
    except ValueError, TypeError, KeyError, AttributeError:
        raise RemoteError(f"`gh pr list` printed `{one_line(listing, 80)}`") from None
    with tempfile.NamedTemporaryFile("w", encoding="utf-8", suffix=".md") as file:
        file.write(body)
        file.flush()
        action = ("edit", number) if number else ("create", *branches)
        said = call(repo, "gh", "pr", *action, "--title", title, "--body-file", file.name, env=env)
    return one_line(url or said.strip().rpartition("\n")[2] or head)


def _repository(repo: Repo, remote: str) -> dict[str, str]:
    """Of several remotes gh prefers `upstream`, which may not be where the branch went."""
    url = without_login(repo.git("remote", "get-url", "--", remote))
    is_one_of_several = len(repo.git("remote").splitlines()) > 1
    return {"GH_REPO": url} if is_one_of_several and re.match(r"https?://|ssh://|git@", url) else {}
