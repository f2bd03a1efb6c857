"""Rules on changes to tests: in their own files, beside the source, and in documentation."""

import re
from posixpath import splitext

from orchestrator.guard import doctests, inline, names, syntax
from orchestrator.guard.growth import MUZZLES, Comparison, cut
from orchestrator.guard.roles import Role, Roles
from orchestrator.guard.rulings import Edit, Rulings, first_difference, inserted_lines
from orchestrator.guard.start import as_text

_COMMENT = re.compile(rb"\s*(#(?!\[)|//|/?\*|--)")
_SWITCHES_OFF = re.compile(
    rb"(?i)\b(skip\w*|pending|assume\w*|disabled\w*|ignore|exit 0|return( 0)?;?$)|#if 0|/\*|=begin"
)
_DOCUMENTS = (".py", ".rs", ".md", ".rst", ".txt")


def judge_test(edit: Edit, roles: Roles, rulings: Rulings) -> None:
    if not edit.change.old:
        if MUZZLES.search(as_text(edit.new)):
            rulings.put_back_whole(edit, "a way to overrule what the other tests find")
        else:
            rulings.on_trial[edit.path] = None
    elif not edit.is_plain:
        rulings.put_back_whole(edit, Role.TEST.value)
    elif syntax.understands(edit.path):
        _judge_parsed(edit, roles, rulings)
    else:
        _judge_by_lines(edit, rulings)


def _defeats_the_grammar(edit: Edit) -> bool:
    """It may be newer than the grammar. If it is really malformed, the gate says so."""
    return syntax.parse(edit.path, edit.new).has_error and bool(inserted_lines(edit.old, edit.new))


def _judge_by_lines(edit: Edit, rulings: Rulings) -> None:
    code = _inserted_code(edit)
    if code and not any(map(_SWITCHES_OFF.search, code)):
        rulings.on_trial[edit.path] = edit.change.old
    else:
        rulings.put_back_whole(edit, Role.TEST.value)


def _inserted_code(edit: Edit) -> list[bytes] | None:
    inserted = inserted_lines(edit.old, edit.new)
    return inserted and [line for line in inserted if not _COMMENT.match(line) or b"/*" in line]


def _judge_parsed(edit: Edit, roles: Roles, rulings: Rulings) -> None:
    comparison = Comparison(edit.old, edit.new)
    growth = comparison.growth
    try:
        comparable = comparison.files(edit.path)
    except RecursionError:
        comparable = False
    # A linter or a formatter in the gate can ask for a test to be tidied.
    may_tidy = roles.gate.runs(names.CHECKERS)
    if (growth.undo or not comparable) and _defeats_the_grammar(edit):
        _judge_by_lines(edit, rulings)
    elif comparable and growth.undo and any(item.is_test for item in growth.added):
        reason = "changes to the tests of the start were put back; the new tests here were kept"
        content = syntax.spliced(edit.new, growth.undo)
        rulings.put_back(edit.path, content, reason, _line_at(edit.new, growth.undo))
    elif not comparable or growth.undo:
        rulings.put_back_whole(edit, Role.TEST.value)
    elif growth.added and not (may_tidy and growth.tidied):
        rulings.on_trial[edit.path] = edit.change.old
    elif _only_comments_added(edit) or not (may_tidy or _is_laid_out_anew(edit)):
        rulings.put_back_whole(edit, Role.TEST.value)
    elif not may_tidy or (growth.widened and not growth.tidied):
        rulings.on_trial[edit.path] = edit.change.old
    elif (bare := comparison.without_additions()) != edit.new:
        rulings.on_trial[edit.path] = bare


def _only_comments_added(edit: Edit) -> bool:
    return bool(inserted_lines(edit.old, edit.new)) and not _inserted_code(edit)


def _is_laid_out_anew(edit: Edit) -> bool:
    return inserted_lines(edit.old, edit.new) is None


def _line_at(content: bytes, splices: list[syntax.Splice]) -> int:
    return first_difference(content, syntax.spliced(content, splices))


def judge_inline_tests(roles: Roles, rulings: Rulings) -> None:
    gate = roles.gate
    everywhere = bool(re.search(r"python_files.*[\s\"'=]\*\.py", gate.settings_text + gate.text))
    found = {}
    for edit in rulings.source:
        run = everywhere or edit.path in gate.named
        before, after = (inline.tests_in(edit.path, text, run) for text in (edit.old, edit.new))
        if (before or after) and edit.path not in rulings.undone:
            found[edit] = before, after
    left, arrived = set(), set()
    for sides in found.values():
        old, new = map(inline.all_single_tests, sides)
        left |= old - new
        arrived |= new - old
    rehoused = _tests_in_new_files(rulings) if left else set()
    for edit, (before, after) in found.items():
        old, new = map(inline.all_single_tests, (before, after))
        growth = inline.compare(edit.old, edit.new, before, after, left & arrived)
        if growth.undo and not edit.is_plain:
            rulings.put_back_whole(edit, "a file that holds tests")
        elif growth.undo and old - new and old - new <= rehoused:
            rulings.on_trial[edit.path] = syntax.spliced(edit.new, growth.undo)
        elif growth.undo:
            reason = "changes to the tests in this file were put back; the rest was kept"
            content = syntax.spliced(edit.new, growth.undo)
            rulings.put_back(edit.path, content, reason, _line_at(edit.new, growth.undo))
        elif growth.added or growth.imports:
            cuts = (cut(edit.new, item) for item in (*growth.added, *growth.imports))
            rulings.on_trial.setdefault(edit.path, syntax.spliced(edit.new, cuts))


def _tests_in_new_files(rulings: Rulings) -> set[tuple[str, ...]]:
    new = [e for e in rulings.guarded if not e.change.old and e.path in rulings.on_trial]
    items = [item for e in new for item in inline.tests_in(e.path, e.new, run_by_gate=False)]
    return inline.all_single_tests(items)


def judge_doctests(roles: Roles, rulings: Rulings) -> None:
    """Prose and examples are mixed, and whether the gate runs one shows only in its verdict."""
    edits = [edit for edit in rulings.source if edit.path.endswith(_DOCUMENTS)]
    holders = [e for e in edits if doctests.may_hold_examples(e.path, e.old)]
    holders = [edit for edit in holders if _runs_doctests(edit.path, roles)]
    if not holders:
        return
    contents = {}
    for edit in edits:
        bare = rulings.on_trial.get(edit.path, edit.new)
        if isinstance(bare, bytes) and edit.change.new:
            contents[edit.path] = bare
    docs = {path: doctests.docs_in(path, content) for path, content in contents.items()}
    splices: dict[str, dict[int, syntax.Splice]] = {}
    for edit in holders:
        original = doctests.docs_in(edit.path, edit.old)
        elsewhere = [e.path for e in edits if not e.change.old and e.path in docs]
        homes = [p for p in (edit.path, *elsewhere) if splitext(p)[1] == splitext(edit.path)[1]]
        present = {doc.examples for home in homes for doc in docs.get(home, {}).values()}
        for key, doc in original.items():
            if not doc.examples or doc.examples in present:
                continue
            if home := next((path for path in homes if key in docs.get(path, {})), None):
                now = docs[home][key]
                splices.setdefault(home, {})[now.start] = now.start, now.end, doc.text + now.gap
            elif key[0]:
                rulings.retired += [key[0]] * (len(doc.examples) if ".rs" in edit.path else 1)
            elif not edit.change.new:
                rulings.on_trial[edit.path] = edit.change.old
    for path, restoring in splices.items():
        rulings.on_trial[path] = syntax.spliced(contents[path], restoring.values())


def _runs_doctests(path: str, roles: Roles) -> bool:
    gate = roles.gate
    if path.endswith(".rs"):
        return gate.runs(["cargo"])
    if "doctest" in gate.text + gate.settings_text:
        return True
    users = roles.start.grep("import doctest", "from doctest", within=["*.py"])
    return any(roles.is_test(user) or user in gate.named for user in users)
