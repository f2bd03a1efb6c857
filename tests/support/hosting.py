"""A bare remote, a colleague's clone of it, and a `gh` that keeps pull requests in a file."""

import json
import sys

_GH = """\
import argparse, json, os, pathlib, sys

state = pathlib.Path(sys.argv[0]).with_name("pulls.json")
pulls = json.loads(state.read_text())
parser = argparse.ArgumentParser()
parser.add_argument("words", nargs="+")
for flag in ("base", "head", "state", "json", "title", "body-file"):
    parser.add_argument(f"--{flag}")
args = parser.parse_args()
action = args.words[1]
if action == "list":
    found = [one for one in pulls if (one["base"], one["head"]) == (args.base, args.head)]
    print(json.dumps([{key: one[key] for key in args.json.split(",")} for one in found]))
elif action in ("create", "edit"):
    if action == "create":
        number = len(pulls) + 1
        url = f"https://host.invalid/pull/{number}"
        pulls.append(dict(number=number, url=url, base=args.base, head=args.head))
        pulls[-1].update(isCrossRepository=False, repo=os.environ.get("GH_REPO"))
    pull = pulls[int(args.words[2]) - 1 if action == "edit" else -1]
    pull.update(title=args.title, body=pathlib.Path(args.body_file).read_text())
    state.write_text(json.dumps(pulls))
    print(pull["url"])
"""


class Hosting:
    def __init__(self, project):
        self._project = project
        self.bare, self._clone = project.outside / "remote.git", project.outside / "colleague"
        self.state = project.outside / "pulls.json"
        self.state.write_text("[]")
        (project.outside / "gh.py").write_text(_GH)
        self.mend_gh()
        project.git("init", "-q", "--bare", "-b", "main", self.bare)
        project.git("remote", "add", "origin", self.bare)
        project.git("push", "-qu", "origin", "main")

    def mend_gh(self):
        script = self._project.outside / "gh.py"
        self._project.program("gh", f'exec "{sys.executable}" -SI "{script}" "$@"')

    def git(self, *args):
        return self._project.git("-C", self.bare, *args)

    @property
    def pulls(self):
        return json.loads(self.state.read_text())

    @property
    def branches(self):
        """Those beside main, with their commits."""
        rows = self.git("branch", "--format=%(refname:short) %(objectname)").splitlines()
        return {name: commit for name, commit in map(str.split, rows) if name != "main"}

    def colleague_pushes(self, branch, files, *commit_options, onto=None):
        def git(*args):
            identity = ("-c", "user.name=Colleague", "-c", "user.email=colleague@example.invalid")
            return self._project.git("-C", self._clone, *identity, *args)

        if not self._clone.exists():
            self._project.git("clone", "-q", self.bare, self._clone)
        git("fetch", "-q")
        git("checkout", "-q", "--detach", f"origin/{onto or branch}")
        for name, text in files.items():
            (self._clone / name).write_text(text)
        git("add", "-A")
        git("commit", "-q", *(commit_options or ("-m", "A colleague's change")))
        git("push", "-qf", "origin", f"HEAD:refs/heads/{branch}")
        return git("rev-parse", "HEAD")
