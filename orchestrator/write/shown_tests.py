"""Which tests a model with no tools is shown, the most telling first."""

import re
from contextlib import suppress
from posixpath import basename, dirname, normpath

from orchestrator.gate.verdict import Verdict
from orchestrator.guard import names
from orchestrator.outcomes import CannotProceed
from orchestrator.secrets import is_env_file
from orchestrator.session import Session
from orchestrator.text import read_user_file
from orchestrator.write.order import Order

MAX_TEST_BYTES = 1_000_000
MAX_UNRELATED_BYTES = 12_000  # of tests that neither fail nor mention the file


def shown_tests(session: Session, order: Order, start: Verdict) -> dict[str, str]:
    """The text of each, by its path as the gate sees it."""
    root, subfolder = session.workspace.root, session.repo.subfolder
    if order.tests:
        texts = {}
        for path in order.tests:
            with suppress(CannotProceed):  # a folder of tests may hold images too
                texts[path] = read_user_file(root / path, MAX_TEST_BYTES)
        if not texts:
            cause = f"No file of --tests is UTF-8 text of at most {MAX_TEST_BYTES:,} bytes."
            raise CannotProceed(cause, "Save them with the encoding UTF-8, or name others.")
    else:
        texts = _of_the_gate(session, order.file, start)
    return {path.removeprefix(subfolder): text for path, text in texts.items()}


def _of_the_gate(session: Session, target: str, start: Verdict) -> dict[str, str]:
    subfolder, files = session.repo.subfolder, session.trees.files(session.workspace.base)
    words = (word for line in session.run.gate for word in _words(line))
    mentioned = dict.fromkeys(normpath(subfolder + word) for word in words)
    named = [path for path in mentioned if path in files and path != target]
    folders = tuple(f"{path}/" for path in mentioned if f"{path}/" != subfolder)
    tests = [path for path in session.judge.guard.protected if _is_test(path) and path != target]
    collected = [path for path in tests if path.startswith(folders)]
    if not (collected or any(map(names.named_as_test, named))):
        collected = [path for path in tests if path.startswith(subfolder)] or tests
    paths = [path for path in dict.fromkeys([*named, *collected]) if not is_env_file(path)]
    contents = zip(paths, session.trees.read(files[path] for path in paths), strict=True)
    texts = {
        path: content.decode("utf-8-sig", "replace").replace("\r\n", "\n")
        for path, content in contents
        if content.strip() and b"\0" not in content
    }
    return _most_telling(texts, named, target, start)


def _words(command: str) -> list[str]:
    """Among them the paths that it names, in quotes or as Python modules too."""
    plain = re.findall(r"[\w./@+-]+", command)
    quoted = [match[2] for match in re.finditer(r"""(["'])(.+?)\1""", command)]
    return [*plain, *quoted, *(f"{word.replace('.', '/')}.py" for word in plain)]


def _is_test(path: str) -> bool:
    among_tests = any(map(names.USUALLY_TEST_FOLDER.fullmatch, path.split("/")[:-1]))
    return names.named_as_test(path) or ((among_tests or "__" in path) and names.is_code(path))


def _most_telling(
    texts: dict[str, str], named: list[str], target: str, start: Verdict
) -> dict[str, str]:
    module = names.stem(target)
    if module in ("__init__", "index", "mod"):
        module = basename(dirname(target)) or module
    reading = start.last.reading
    failures = (*reading.failures, *reading.load_errors)
    failing = " ".join(f"{one.name} {one.place} {one.suite}" for one in failures)

    def weight(path: str) -> int:
        mentions = module in basename(path) or module in texts[path]
        return (path in named) + 2 * (basename(path) in failing) + 2 * mentions

    weights = {path: weight(path) for path in texts}
    room = MAX_UNRELATED_BYTES if any(weights.values()) else MAX_TEST_BYTES
    shown = {}
    for path in sorted(texts, key=lambda path: -weights[path]):
        room -= 0 if weights[path] else len(texts[path])
        if weights[path] or room >= 0:
            shown[path] = texts[path]
    return shown
