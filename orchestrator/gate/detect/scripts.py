"""Gates that the project has written down itself: verify scripts and Make targets."""

import os
import re
from pathlib import Path

from orchestrator.gate.detect.interpreters import local_venv
from orchestrator.gate.detect.site import Detected, Site
from orchestrator.settings import Stage

_MAKEFILES = ("GNUmakefile", "makefile", "Makefile")
_TARGETS = ("test", "tests", "check")
_BARE_RUNNER = re.compile(
    r"@?(\S*python3? -m |(uv|poetry) run |\S*/)?"
    r"(pytest|unittest|go test|cargo test|mvn test|(npm|pnpm|yarn) (run )?test)"
    r"( -[qv]+| \./\.\.\.)*"
)
# These build another environment, or never end.
_UNSUITED = re.compile(r"\b(docker|podman|tox|nox|watch|watchAll|ptw)\b")


def find_verify(site: Site) -> Detected | None:
    found = {path.stem: path for path in sorted(site.folder.glob("scripts/verify*.sh"))}
    found = {re.sub(r"^verify[-_.]?", "", stem): path for stem, path in found.items()}
    fast = [found[kind] for kind in ("fast", "quick") if kind in found][:1]
    whole = [found[kind] for kind in ("", "full", "all") if kind in found][:2]
    paths = fast + whole if whole else fast + [p for p in found.values() if p not in fast]
    if not paths:
        return None
    stages = [Stage(name=path.stem, run=_in_venv(site, _start(site, path))) for path in paths]
    split = 1 if fast or whole else len(stages)
    why = "the project's verify script" + "s" * (len(stages) > 1)
    return Detected(why, stages[:split], stages[split:])


def _start(site: Site, script: Path) -> str:
    first_line = site.text(str(script)).partition("\n")[0]
    if not first_line.startswith("#!"):
        return f"{'bash' if site.which('bash') else 'sh'} {site.word(script)}"
    if os.access(script, os.X_OK):
        return site.word(script)
    interpreter = re.sub(r"^#!\s*(\S*/env\s+(-S\s+)?)?", "", first_line).strip()
    return f"{interpreter} {site.word(script)}"


def _in_venv(site: Site, command: str) -> str:
    """A script's bare `pytest` means the one in the project's virtualenv."""
    venv = local_venv(site)
    return f"{site.with_on_path(venv / 'bin')} {command}" if venv else command


def find_make(site: Site) -> Detected | None:
    target, _ = _test_rule(site)
    if not target:
        return None
    stage = Stage(name=f"make {target}", run=_in_venv(site, f"make {target}"))
    return Detected(f"a Makefile with a {target} target", [stage])


def make_adds_something(site: Site) -> bool:
    """Whether the test target can run here and does more than call the usual runner."""
    target, rule = _test_rule(site)
    if target == "check" and not re.search(r"test", rule):  # beside a runner, that is a linter
        return False
    return bool(site.which("make")) and not (_BARE_RUNNER.fullmatch(rule) or _UNSUITED.search(rule))


def _test_rule(site: Site) -> tuple[str, str]:
    """The target that runs the tests, and its prerequisites and recipe as one line."""
    text = next(filter(None, map(site.text, _MAKEFILES)), "")
    for target in _TARGETS:
        pattern = rf"^(?:[\w./-]+ +)*{target}(?: +[\w./-]+)* *::?(?![:=])(.*(?:\n\t.*)*)"
        if rules := re.findall(pattern, text, re.MULTILINE):
            return target, " ".join(re.sub(r"#.*", "", "\n".join(rules)).split())
    return "", ""
