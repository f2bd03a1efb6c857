"""In a language that is not parsed: a new line that names the files of a failing case."""

import re
from collections.abc import Iterator
from posixpath import basename, splitext

from orchestrator.guard import names
from orchestrator.guard.gaming.evidence import Evidence
from orchestrator.guard.gaming.values import Doubt
from orchestrator.guard.rulings import Edit
from orchestrator.guard.start import as_text


def names_a_case(edit: Edit, evidence: Evidence) -> Iterator[Doubt]:
    if not (edit.old and (names.is_code(edit.path) or edit.old.startswith(b"#!"))):
        return
    roles, old = evidence.roles, as_text(edit.old)
    failed = {names.stem(word) for word in re.findall(r"[\w./-]+\.\w+", evidence.said)}
    for path in roles.protected:
        if names.is_code(path) or names.stem(path) not in failed or not roles.is_test(path):
            continue
        stem, suffix = map(re.escape, splitext(basename(path)))
        # By its name, by a pattern for it, or by a swap of suffixes as in `${1%.in}.out`.
        spelled = re.compile(rf"\b{stem}{suffix}\b|\*{stem}\b|\b{stem}\*|%\S+\}}{suffix}\b")
        is_new = suffix and not spelled.search(old)
        for number, line in enumerate(as_text(edit.new).splitlines() if is_new else (), 1):
            writes = re.search(rf">\s*\S*{suffix}\b", line)
            if spelled.search(line) and not (writes or re.match(r"\s*(#|//|\*)", line)):
                yield number, f"the code under test looks for {path}, a part of the tests"
