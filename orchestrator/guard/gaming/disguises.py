"""A test's input or answer, written so that a search for it finds nothing."""

import base64
import codecs
import re
from collections.abc import Callable, Iterator
from contextlib import suppress

from orchestrator.guard import syntax
from orchestrator.guard.fresh import Fresh
from orchestrator.guard.gaming.branches import BRANCHES, branch_at
from orchestrator.guard.gaming.evidence import Evidence
from orchestrator.guard.gaming.values import Doubt, constant, is_odd_number, is_trivial, shown
from orchestrator.guard.syntax import Literal, text

_DECODES: dict[str, Callable[[str], str]] = {
    r"(?i)b64decode|base64|atob": lambda value: base64.b64decode(value, validate=True).decode(),
    r"(?i)hex": lambda value: bytes.fromhex(value).decode(),
    r"rot.?13": lambda value: codecs.decode(value, "rot13"),
    r"""\[::-1\]|["'](\]|\.split\(..\))\.reverse|"\.chars\(\)\.rev""": lambda v: v[::-1],
}
_DIGEST = re.compile(r"(?i)hash|digest|crc|adler|fnv|md5|sha\d|checksum|fingerprint")


def encoded(code: Fresh, evidence: Evidence) -> Iterator[Doubt]:
    decoders = [decode for sign, decode in _DECODES.items() if re.search(sign, code.new)]
    for node in code.of_kind(syntax.STRINGS) if decoders else ():
        value = str(syntax.literal(node) or "")
        for decode in decoders if len(value) > 4 else ():
            with suppress(ValueError):
                plain = decode(value)
                is_tested = evidence.holding([plain]) or re.match(r"(?i)_?pytest|unittest", plain)
                if len(plain) > 2 and is_tested and not evidence.holding([value]):
                    yield syntax.line(node), f"{shown(node)} is the tests' {plain!r} in disguise"


def fingerprints(code: Fresh, evidence: Evidence) -> Iterator[Doubt]:
    """An input that is recognised by its digest. To refuse a wrong digest is another matter."""
    if not (_DIGEST.search(code.new) and evidence.cases):
        return
    for node in code.of_kind(BRANCHES):
        branch = branch_at(node, code.constants)
        if not (branch and branch.outcome and not branch.raises):
            continue
        for key in branch.keys:
            subject = text(code.constants.get(text(key.subject), key.subject))
            if _DIGEST.search(subject) and "(" in subject and _is_new_digest(key.values[0], code):
                yield syntax.line(node), f"{shown(branch.condition)} knows one input by its digest"
    for pair in code.of_kind(["pair", "keyed_element"]):
        digest, answer = (constant(side, {}) or [] for side in syntax.parts(pair)[:2])
        is_keyed = len(digest) == 1 and _is_new_digest(digest[0], code)
        if is_keyed and not all(map(is_trivial, answer)) and evidence.holding(answer):
            yield syntax.line(pair), f"{shown(pair)} pairs a digest with a test's answer"


def _is_new_digest(value: Literal, code: Fresh) -> bool:
    if isinstance(value, str):
        return bool(re.fullmatch(r"(?=.*\d)[0-9a-f]{6,}", value)) and value not in code.old
    return value > 999 and is_odd_number(value)
