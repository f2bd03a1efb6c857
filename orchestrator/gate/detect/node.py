"""Node: the package's test script, through the package manager that the project uses."""

import re

from orchestrator.gate.detect.site import Detected, Site
from orchestrator.settings import Stage

_LOCK_FILES = {
    "pnpm-lock.yaml": "pnpm",
    "pnpm-workspace.yaml": "pnpm",
    "yarn.lock": "yarn",
    "bun.lock": "bun",
    "bun.lockb": "bun",
    "package-lock.json": "npm",
}
_TEST_SCRIPTS = ("test", "test:ci", "test:run", "test:unit")
_CHECK_SCRIPTS = ("lint", "typecheck", "type-check")
_PLACEHOLDER = re.compile(
    r"""\s*(echo( +("[^"]*"|'[^']*'|[^\s&;|]+))*)?[\s&;]*(exit \d|true)?\s*"""
)
_WATCH_OPTION = re.compile(
    r"( --watch(All)?(=true)?|(?<=vitest) (watch|dev|-w)|(?<=mocha) -w)(?!\S| false)"
)
_WATCHES_UNLESS_TOLD = re.compile(r"\bng test\b(?!.*watch)")
_WATCHES_OUTSIDE_CI = re.compile(r"\bvitest\b(?! run)|\b(react-scripts|craco) test")
_REWRITES = re.compile(r"--(fix|write|apply)\b")
_TEST_FILE = re.compile(r"(.*[._-](test|spec)|test(-.*)?)\.[cm]?[jt]sx?")


def find(site: Site) -> Detected | None:
    scripts = {
        name: script
        for name, script in site.table("package.json", "scripts").items()
        if isinstance(script, str) and not _PLACEHOLDER.fullmatch(script)
    }
    manager = _manager(site)
    found = _test_script(site, manager, scripts) or _bare_runner(site, manager)
    if not found:
        return None
    installed = bool(site.nearest("node_modules", ".pnp.cjs"))
    checks = [
        Stage(name=name, run=_run_script(site, manager, name))
        for name in _CHECK_SCRIPTS
        if name in scripts and _only_checks(site, scripts[name])
    ]
    needs_install = {"dependencies", "devDependencies"} & site.table("package.json").keys()
    ready = bool(site.tool("node") or site.tool("bun")) and (installed or not needs_install)
    return Detected(f"a Node project with {found.name}", [found], checks, ready)


def _manager(site: Site) -> str:
    declared = (s.table("package.json").get("packageManager") for s in (site, *site.above()))
    lock = site.nearest(*_LOCK_FILES)
    name = str(next(filter(None, declared), "")).partition("@")[0]
    name = name if name in _LOCK_FILES.values() else _LOCK_FILES[lock.name] if lock else "npm"
    # npm can run the scripts of any project whose packages are in node_modules.
    return name if site.tool(name) or not site.nearest("node_modules") else "npm"


def _run_script(site: Site, manager: str, name: str) -> str:
    shortcut = name == "test" and manager != "bun"  # `bun test` is bun's own runner
    return f"{site.tool(manager) or manager} {name if shortcut else f'run {name}'}"


def _test_script(site: Site, manager: str, scripts: dict[str, str]) -> Stage | None:
    names = [name for name in _TEST_SCRIPTS if name in scripts]
    if not names:
        return None
    name = next((name for name in names if not _WATCH_OPTION.search(scripts[name])), names[0])
    script, run = scripts[name], _run_script(site, manager, name)
    once = _WATCHES_UNLESS_TOLD.sub(r"\g<0> --watch=false", _WATCH_OPTION.sub("", script))
    if once != script:
        tools = site.nearest("node_modules/.bin") or site.folder / "node_modules/.bin"
        run = f"export {site.with_on_path(tools)} && {once}"
    if _WATCHES_OUTSIDE_CI.search(script):
        run = f"export CI=true && {run}" if "&&" in run else f"CI=true {run}"
    return Stage(name=f"{manager} {name}", run=run)


def _bare_runner(site: Site, manager: str) -> Stage | None:
    """With no test script: the runner that the test files are written for."""
    if site.below(["package.json"]):
        return None
    tests = [path for path in site.files if _TEST_FILE.fullmatch(path.name)]
    if any("node:test" in site.text(path) for path in tests):
        return Stage(name="node --test", run=f"{site.tool('node') or 'node'} --test")
    if not tests or not site.has("package.json"):
        return None
    for runner, arguments in (("vitest", " run"), ("jest", "")):
        if path := site.nearest(f"node_modules/.bin/{runner}"):
            return Stage(name=runner, run=site.word(path) + arguments)
    if manager == "bun":
        return Stage(name="bun test", run=f"{site.tool('bun') or 'bun'} test")
    return None


def _only_checks(site: Site, script: str) -> bool:
    installed = site.nearest(f"node_modules/.bin/{script.split()[0]}")
    return bool(installed) and not (_REWRITES.search(script) or _WATCH_OPTION.search(script))
