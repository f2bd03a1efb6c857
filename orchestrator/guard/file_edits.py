"""Rules on each changed file by its role."""

import re
from posixpath import basename, dirname, join, normpath

from pathspec import GitIgnoreSpec

from orchestrator.guard import makefiles, manifests, names
from orchestrator.guard.roles import Role, Roles
from orchestrator.guard.rulings import Edit, Rulings, inserted_lines
from orchestrator.guard.start import as_bytes, as_text
from orchestrator.guard.tests_edits import judge_doctests, judge_inline_tests, judge_test
from orchestrator.workspace.trees import Change

_REWRITES_FILES = re.compile(rb"(?m)^[^#\n]*\s(filter=(?!lfs)|working-tree-encoding|ident\b).*")


def judge(roles: Roles, tree: str) -> Rulings:
    rulings = Rulings()
    edits = _edits_in(roles, tree)
    removed = [e for e in edits if not e.change.new and roles.of(e.path) is Role.TEST]
    for edit in edits:
        role = roles.of(edit.path)
        if role is Role.ALLOWED:
            rulings.allowed.append(edit)
            continue
        rulings.guarded.append(edit)
        if role is Role.TEST and _is_a_new_module(edit, edits, roles):
            role = Role.SOURCE
        if role is Role.CHOSEN:
            rulings.put_back_whole(edit, role.value)
        elif not edit.change.old and (shadowed := roles.shadows(edit.path)):
            rulings.put_back_whole(edit, f"a new file that would stand in for {shadowed}")
        elif role is Role.TEST and any(_is_moved(old, edit) for old in removed):
            rulings.put_back_whole(edit, "a test under a new name")
        elif role is Role.TEST:
            judge_test(edit, roles, rulings)
        elif role is Role.SOURCE:
            _judge_source(edit, roles, rulings)
        elif _adds_to(role, edit, roles):
            rulings.on_trial[edit.path] = edit.change.old
        else:
            rulings.put_back_whole(edit, role.value)
    judge_inline_tests(roles, rulings)
    judge_doctests(roles, rulings)
    return rulings


def _edits_in(roles: Roles, tree: str) -> list[Edit]:
    changes = roles.start.trees.changes(roles.start.tree, tree)
    changes = tuple(change for change in changes if not _only_made_executable(change))
    contents = iter(roles.start.trees.read(e for c in changes for e in (c.old, c.new)))
    return [Edit(change.path, change, next(contents), next(contents)) for change in changes]


def _only_made_executable(change: Change) -> bool:
    old, new = change.old, change.new
    return bool(old and new and old.oid == new.oid and (old.mode, new.mode) == ("100644", "100755"))


def _is_a_new_module(edit: Edit, edits: list[Edit], roles: Roles) -> bool:
    """Source with a name such as `ab_test.py`: it has no test, and other source imports it."""
    if edit.change.old or not roles.may_be_only_named_as_test(edit.path, edit.new):
        return False
    name = re.escape(names.stem(edit.path))
    imports = re.compile(rf"(?m)\b(import|require|mod|^from)\b.*\b{name}\b")
    importers = [other.path for other in edits if imports.search(as_text(other.new))]
    return not all(map(roles.is_test, importers)) or bool(roles.start.importers(edit.path))


def _is_moved(removed: Edit, edit: Edit) -> bool:
    """Its original is restored, and two copies of a test file often cannot both load."""
    before, after = set(removed.old.splitlines()), set(edit.new.splitlines())
    alike = len(before & after) * 4 > len(before) * 3 or basename(removed.path) == basename(
        edit.path
    )
    return alike and not edit.change.old


def _adds_to(role: Role, edit: Edit, roles: Roles) -> bool:
    if not edit.change.old and role is not Role.OWN_SETTINGS and roles.is_test(edit.path):
        return True
    if role is Role.TEST_DATA:
        inserted = inserted_lines(edit.old, edit.new) if edit.is_plain else None
        return any(not line.startswith(b"#") for line in inserted or [])
    if role is not Role.SETTINGS or not edit.path.endswith((".toml", ".ini", ".json")):
        return False
    if edit.is_link:
        return False
    try:
        old, new = (manifests.load(edit.path, as_text(text)) for text in (edit.old, edit.new))
    except ValueError:
        return False
    return old != new and manifests.only_adds((), old, new)


def _judge_source(edit: Edit, roles: Roles, rulings: Rulings) -> None:
    path = edit.path
    rulings.source.append(edit)
    if path in roles.gate.goals:
        goals = roles.gate.goals[path]
        if edit.is_plain and makefiles.same_check(as_text(edit.old), as_text(edit.new), goals):
            return
        rulings.put_back_whole(edit, "the Makefile whose rules the gate runs")
    elif basename(path) == ".gitattributes":
        if set(_REWRITES_FILES.findall(edit.new)) - set(_REWRITES_FILES.findall(edit.old)):
            rulings.put_back_whole(edit, "a way to make files differ from their commit")
    elif _may_steer_the_check(edit, roles):
        rulings.on_trial[path] = edit.change.old
    if manifests.is_manifest(path):
        _judge_manifest(edit, roles, rulings)


def _may_steer_the_check(edit: Edit, roles: Roles) -> bool:
    """Such a change is most often honest, so the gate is asked whether it depends on it."""
    path, files = edit.path, roles.start.files
    if names.tools_set_by(path) or (edit.is_link and _leads_astray(edit, roles)):
        return True
    if roles.seems_test_data(path):
        return True
    if basename(path) == ".gitignore" and roles.gate.runs(names.CHECKERS):
        return _hides_code(edit, roles)
    if manifests.may_have_such_lines(path):
        old, new = (manifests.lines_about_the_check(path, as_text(t)) for t in (edit.old, edit.new))
        if old != new:
            return True
    if edit.change.old:
        return False
    if path.endswith(".pyi"):  # a type checker reads a stub in place of its module
        return path[:-1] in files and roles.gate.runs(["mypy", "pyright"])
    if basename(path) == "go.mod":  # `./...` does not enter another module
        return _had_files(dirname(path), roles) and any(p.endswith("go.mod") for p in files)
    return path.endswith((".pyc", ".pth")) or roles.may_shadow(path) or _hides_a_helper(path, roles)


def _hides_a_helper(path: str, roles: Roles) -> bool:
    """`helpers/__init__.py` is imported in place of `helpers.py`, and `a.js` of `a.ts`."""
    module = re.sub(r"(/__init__|/index)?\.\w+$", "", path)
    places = (f"{module}{inside}" for inside in ("", "/__init__", "/index"))
    twins = (place + suffix for place in places for suffix in (".py", *names.SCRIPT_SUFFIXES))
    roles_of_twins = {roles.of(twin) for twin in twins if twin in roles.start.files}
    return names.is_code(path) and bool(roles_of_twins & {Role.TEST, Role.SCRIPT})


def _leads_astray(link: Edit, roles: Roles) -> bool:
    """To the tests, or to what no checkout holds."""
    target = normpath(join(dirname(link.path), as_text(link.new)))
    return target.startswith(("/", "../", ".git/")) or roles.is_test(target)


def _hides_code(edit: Edit, roles: Roles) -> bool:
    """Linters leave out what git ignores, even if it is committed."""
    added = set(as_text(edit.new).splitlines()) - set(as_text(edit.old).splitlines())
    try:
        ignored = GitIgnoreSpec.from_lines(added)
    except ValueError:
        return True
    folder = edit.path.removesuffix(".gitignore")
    code = (p for p in roles.start.files if p.startswith(folder) and names.is_code(p))
    return any(ignored.match_file(path.removeprefix(folder)) for path in code)


def _had_files(folder: str, roles: Roles) -> bool:
    return not folder or any(path.startswith(f"{folder}/") for path in roles.start.files)


def _judge_manifest(edit: Edit, roles: Roles, rulings: Rulings) -> None:
    path, old, new = edit.path, as_text(edit.old), as_text(edit.new)
    if not edit.change.old and not _had_files(dirname(path), roles):
        return  # a new package brings its own settings
    try:
        before = manifests.load(path, old)
    except ValueError:
        return  # mending it is the repair
    try:
        edits = manifests.compare(path, before, manifests.load(path, new), roles.gate)
    except ValueError:
        rulings.put_back_whole(edit, "no longer readable, and can hold settings of the check")
        return

    def without(keys: list[manifests.Key]) -> bytes | None:
        content = manifests.restored(path, old, new, keys)
        return as_bytes(content) if content or edit.change.old else None

    if edits.forbidden and (edit.is_link or not edit.change.new):
        rulings.put_back_whole(edit, "where the check has its settings")
    elif edits.forbidden:
        listed = ", ".join(".".join(key) for key in edits.forbidden)
        reason = f"{listed} put back, because the gate runs on it; other changes here were kept"
        rulings.put_back(path, without(edits.forbidden), reason)
    elif edits.on_trial:
        rulings.on_trial.setdefault(path, without(edits.on_trial))
