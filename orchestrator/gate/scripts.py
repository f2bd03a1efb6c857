"""The shell scripts, Makefile and package scripts that a gate's commands lead to."""

import json
import re
from collections.abc import Iterable
from contextlib import suppress
from enum import IntEnum
from pathlib import Path

EXCUSE = (
    r"(?i:\b(?:advisory|informational|non-?blocking|non-?fatal|not enforced|FYI|negative tests?)\b"
    r"|\b(?:must|should|expected to) (?:fail|panic|crash|be rejected|report an error)"
    r"|\bexpect(?:ed|ing) (?:an? )?(?:failure|crash))"
)
_ADVICE = r"\b(?:flake8|pylint)\b.*--exit-zero|\brubocop\b.*--fail-level"
_TASK_FILES = {"tox": "tox.ini", "nox": "noxfile.py", "pre-commit": ".pre-commit-config.yaml"}
_MAX_SCRIPT_BYTES = 200_000
_MAX_DEPTH = 4
_PIPE = r"(?m)^(?!\s*(?:echo|printf) [^|;&]*\|[^|]*$).*(?<!\|)\|(?!\|| *(?:diff|cmp|grep -q))"
_BACKGROUND = r"(?m)(?<![&>|])&[ \t]*(?:$|[^&>\d\s-])"
_SEMICOLON = r";(?![\s\\]*(?:then|else|fi|do|done|esac|exit|\}|;))"
_STOPS_AT_AN_ERROR = r"(?m)^\s*set .*(?:-[a-z]*e|errexit)|\A#!.* -[a-z]*e"
_TESTS_A_STEP = r"\|\| *(?!true|:|exit|echo|\w+=)\S|(?<!\S)(?<!if )! |\bif (?![!\[])|&& exit 1"


class Excused(IntEnum):
    """What may stand in a command's output after exit 0. Failed tests never may."""

    NOTHING = 0
    CRASHES = 1  # also errors of a compiler, as in a probe for a feature
    FINDINGS = 2  # those, and a linter's


def scripts_of(commands: Iterable[str], folder: Path) -> dict[str, str]:
    words = {word for command in commands for word in re.findall(r"[\w./-]+", command)}
    names = {word for word in words if word.endswith(".sh")} | (
        {"Makefile"} if "make" in words else set()
    )
    return _read(names, folder)


def _read(names: Iterable[str], folder: Path) -> dict[str, str]:
    found = {}
    for name in sorted(names):
        with suppress(OSError), (folder / name).open(errors="replace") as file:
            found[name] = file.read(_MAX_SCRIPT_BYTES)
    return found


def excused_by(command: str, folder: Path) -> Excused:
    """Its scripts may say that a step can fail, or test for that and stop at any other error."""
    scripts = _all_scripts(command, folder)
    text = "\n".join([command, *scripts.values()])
    tasks = _read([_TASK_FILES[word] for word in text.split() if word in _TASK_FILES], folder)
    if re.search(_ADVICE, text) or re.search(rf"""(?:\becho | ["']).*{EXCUSE}""", text):
        return Excused.FINDINGS
    if any("--exit-zero" in settings for settings in tasks.values()):
        return Excused.FINDINGS
    all_read = scripts.keys() >= set(re.findall(r"[\w./-]+\.sh\b", text))
    on_purpose = (
        all_read
        and "||" not in command
        and any(re.search(_TESTS_A_STEP, script) for script in scripts.values())
        and all(_is_careful(*script) for script in (scripts | {"": command}).items())
    )
    return Excused.CRASHES if on_purpose else Excused.NOTHING


def _all_scripts(command: str, folder: Path) -> dict[str, str]:
    """Without their comments."""
    scripts: dict[str, str] = {}
    for _ in range(_MAX_DEPTH):
        texts = [command, *scripts.values()]
        new = _package_scripts(texts, folder) | scripts_of(texts, folder)
        if new.keys() <= scripts.keys():
            break
        scripts |= {name: re.sub(r"(?m)^\s*#(?!!).*", "", text) for name, text in new.items()}
    return scripts


def _is_careful(name: str, text: str) -> bool:
    if name == "Makefile":
        text = "\n".join(re.findall(r"(?m)^(?:\t|.*SHELL).*", text))
    goes_on = name.endswith(".sh") or re.search(_SEMICOLON, text)
    return not (
        (goes_on and not re.search(_STOPS_AT_AN_ERROR, text))
        or (re.search(_PIPE, text) and "pipefail" not in text)
        or re.search(_BACKGROUND, text)
        or text.rfind("set +e") > text.rfind("set -e")
        or _tests_a_group(text)
    )


def _tests_a_group(script: str) -> bool:
    """The shell switches `set -e` off within a function or group whose result is tested."""
    group = "|".join([r"[(){}]", *re.findall(r"(?m)^\s*(?:function )?(\w+) ?\(\)", script)])
    tested = rf"(?m)\b(?:if|until|while) (?:! )?(?:{group})(?!\w)|(?:^|\s)(?:{group}) *(?:\|\||&&)"
    return re.search(tested, script) is not None


def _package_scripts(texts: list[str], folder: Path) -> dict[str, str]:
    if any(re.search(r"\b(?:npm|pnpm|yarn|bun) ", text) for text in texts):
        with suppress(OSError, ValueError, LookupError, TypeError, AttributeError):
            scripts = json.loads((folder / "package.json").read_bytes())["scripts"]
            return {"package.json": "\n".join(scripts.values())}
    return {}
