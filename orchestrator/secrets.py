"""Finds secret values in the environment and in `.env` files, and masks them."""

import json
import logging
import os
import re
from collections.abc import Callable, Container, Iterable, Iterator, Mapping
from io import StringIO
from pathlib import Path
from typing import Any

from dotenv import dotenv_values

MIN_LENGTH = 6  # shorter values would mask ordinary words and numbers
_ENV_FILE = re.compile(r"(?:\.env(?:\..+)?|.+\.env|\.envrc)(?<!example)(?<!sample)(?<!template)")
_SECRET_NAME = re.compile(
    r"SECRET|PASSW(?:OR)?D|PASSPHRASE|CREDENTIAL|TOKEN(?![A-Z])|WEBHOOK|AUTHORIZATION"
    r"|(?:API|ACCESS|PRIVATE|SIGNING)KEY|CONNECTION_?STRING|_HEADERS$"
    r"|(?:^|_)(?:KEY|PASS|PAT|AUTH|DSN|SALT|COOKIE)(?:_|$)|_PWD?$",
    re.IGNORECASE,
)
_NAMES_NO_VALUE = re.compile(r"^GIT_CONFIG_KEY_|^UNTILGREEN_|_(?:FILE|PATH|DIR|SOCK|TYPE|MODE)$")
_URL_PASSWORD = re.compile(r"://(?:[^/:@\s]*:|(?=[\w-]{20,}@))([^@\s]+)@")  # or a bare token
_TOKEN_IN_TEXT = re.compile(
    r"(?:Bearer |[?&;](?:\w*(?:token|key|secret|password)|sig)=)([^\s&;]{12,})", re.IGNORECASE
)
_RANDOM_LOOKING = re.compile(r"(?=.*\d)(?=.*[A-Za-z])[\w+=-][\w+/=.-]{15,}")


def is_env_file(path: str) -> bool:
    return "env" in path and bool(_ENV_FILE.fullmatch(os.path.basename(path)))


def _secrets(values: Mapping[str, str | None], from_file: bool) -> Iterator[tuple[str, str]]:
    for name, value in values.items():
        if not value:
            continue
        if password := _URL_PASSWORD.search(value):
            yield f"{name} password", password[1]
        if token := _TOKEN_IN_TEXT.search(value):
            yield f"{name} token", token[1]
        named = _SECRET_NAME.search(name) and not _NAMES_NO_VALUE.search(name)
        is_path = value.startswith("/") and os.path.exists(value)
        if (named or (from_file and _RANDOM_LOOKING.fullmatch(value))) and not is_path:
            yield name, value
            yield f"{name} escaped", json.dumps(value)[1:-1]
            yield f"{name} quoted", json.dumps(value, ensure_ascii=False)[1:-1]
            for number, line in enumerate(value.splitlines(), 1):
                if len(line) >= 20:
                    yield f"{name} line {number}", line


class Secrets:
    def __init__(self, env: Mapping[str, str], folders: Iterable[Path] = ()) -> None:
        self._labels: dict[str, str] = {}
        self._add(_secrets(env, from_file=False))
        files = (path for folder in folders for path in folder.glob("*env*"))
        self.add_files(path for path in files if is_env_file(path.name))

    def add_files(self, env_files: Iterable[Path]) -> None:
        logging.getLogger("dotenv.main").disabled = True  # it warns of each line of an .envrc
        for path in env_files:
            if path.is_file() and os.access(path, os.R_OK):
                text = StringIO(path.read_text("utf-8-sig", errors="replace"))
                self._add(_secrets(dotenv_values(stream=text, interpolate=False), from_file=True))

    def _add(self, found: Iterable[tuple[str, str]]) -> None:
        for name, value in found:
            if len(value) >= MIN_LENGTH:
                self._labels.setdefault(value, f"[secret: {name}]")
        longest_first = sorted(self._labels, key=len, reverse=True)
        self._pattern = re.compile("|".join(map(re.escape, longest_first)) or "(?!)")

    def mask(self, text: str) -> str:
        if not any(value in text for value in self._labels):
            return text
        return self._pattern.sub(lambda match: self._labels[match[0]], text)

    def unmask(self, text: str) -> str:
        for value, label in self._labels.items():
            text = text.replace(label, value)
        return text

    def found_in(self, text: str) -> list[str]:
        """The labels of the secrets that `text` holds."""
        return [label for value, label in self._labels.items() if value in text]


def each_text(data: Any, convert: Callable[[str], str], except_for: Container[str] = ()) -> Any:
    """JSON-like data with every text value converted, but for those of the keys named."""
    if isinstance(data, dict):
        return {
            key: value if key in except_for else each_text(value, convert, except_for)
            for key, value in data.items()
        }
    if isinstance(data, list | tuple):
        return [each_text(value, convert, except_for) for value in data]
    return convert(data) if type(data) is str else data
