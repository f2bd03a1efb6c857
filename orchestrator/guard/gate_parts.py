"""Follows the gate's commands to the scripts, settings and tools that they use."""

import json
import re
import shlex
from collections.abc import Iterable, Iterator
from itertools import pairwise
from posixpath import basename, dirname, join, normpath

from orchestrator.guard import makefiles, names
from orchestrator.guard.start import Start

_INTERPRETER = re.compile(r"(ba|z|da|k)?sh|python[\d.]*|node|tsx|ts-node|ruby|perl|php|source|\.")
_WRAPPER = re.compile(
    r"\w+=.*|-.*|\d+[smh]?|if|then|elif|else|do|while|until|!|\{|env|exec|time|timeout|nice|command"
    r"|uv|poetry|pdm|pipenv|hatch|run|npx|bundle|xvfb-run|cross-env|coverage|c8|nyc"
)
_SETTINGS_OPTION = re.compile(r"-c|-p|--(config(-file)?|rcfile|project|require|import|settings)")
_RUNS_SCRIPTS = frozenset({"npm", "pnpm", "yarn", "bun", "run-s", "run-p", "npm-run-all"})
_TOOL_FOLDERS = frozenset({"scripts", "script", "tools", "hack", "ci", ".ci", ".github", "dev"})
_SETUP = re.compile(r"(?i)setup|teardown|plugin|reporter|runner|environment|preload|register")
_GIVES_A_VERDICT = re.compile(
    r"""(?s)\bnot ok\b|["' ](PASS|ok)\b.*["' ]FAIL|["' ]FAIL.*["' ](PASS|ok)\b"""
    r"""|\$\{?(want|expected)\b|\b(diff|cmp) """
)
_CALLS_A_TOOL = re.compile(r"\b(pytest|unittest|mypy|ruff|jest|vitest|(npm|cargo|go|make) test)\b")


class GateParts:
    def __init__(self, start: Start, commands: Iterable[str]) -> None:
        self._start = start
        self.scripts: set[str] = set()  # with the settings files that the commands name
        self.answers: set[str] = set()  # files that the output is compared with
        self.named: set[str] = set()  # every file that a command names
        self.goals: dict[str, set[str]] = {}  # for each Makefile
        self.package_scripts: set[str] = set()
        self.text = ""  # the commands, and all that they lead to
        for command in commands:
            self._follow(command, start.subfolder, decides=True)
        self.words = _words(self.text)
        self.settings_text = self._read_settings()

    def runs(self, tools: Iterable[str]) -> bool:
        return not self.words.isdisjoint(tools)

    def _follow(self, shell: str, folder: str, decides: bool = False) -> None:
        """With `decides`, the exit code of a command is the verdict, unless it is piped."""
        self.text += f"{shell}\n"
        for words, piped in _commands(shell):
            if words[0] == "cd" and len(words) > 1 and "$" not in words[1]:
                folder = normpath(join(folder, words[1]))
            self.named.update(filter(None, (self._find(word, folder) for word in words)))
            while words and _WRAPPER.fullmatch(words[0]):
                words = words[1:]
            if words:
                self._command(words, folder, decides and not piped, piped)

    def _command(self, words: list[str], folder: str, decides: bool, piped: bool) -> None:
        program, arguments = basename(words[0]), words[1:]
        for option, value in zip(words, arguments, strict=False):
            if option == "-c" and program.endswith("sh"):
                self._follow(value, folder, decides)
            path = self._module(value, folder) if _SETTINGS_OPTION.fullmatch(option) else None
            if path and (not names.is_code(path) or _SETUP.search(path) or "config" in path):
                self.scripts.add(path)
        if program in ("make", "gmake"):
            self._make(arguments, folder)
        elif program in _RUNS_SCRIPTS:
            self._package(arguments, folder)
        elif program in ("diff", "cmp"):
            files = [path for word in arguments if (path := self._find(word, folder))]
            self.answers.update(filter(names.named_as_answers, files) if files[1:] else files)
        elif _INTERPRETER.fullmatch(program) or words[0] == ".":
            operand = next((word for word in arguments if not word.startswith("-")), "")
            is_tried = piped or arguments[-1:] != [operand]
            self._executed(self._module(operand, folder), folder, decides, is_tried)
        elif "/" in words[0]:
            self._executed(self._find(words[0], folder), folder, decides, piped or bool(arguments))

    def _executed(
        self, path: str | None, folder: str, decides: bool, is_tried: bool = False
    ) -> None:
        """A file that the gate runs is either a part of the check or the program under repair.

        `is_tried` says that it is given arguments, or that its output is looked at.
        """
        if not path or path in self.scripts:
            return
        text = self._start.text(path)
        is_shell = path.endswith((".sh", ".bash")) or bool(re.match(r"#!.*sh\b", text))
        own_path = path.removeprefix(self._start.subfolder)
        among_tools = own_path.split("/")[0] in _TOOL_FOLDERS
        if is_shell:
            judges = decides or bool(_CALLS_A_TOOL.search(text)) or self._is_sourced(path)
        else:
            judges = decides and (among_tools or self._only_asserts(path, text))
        among_cases = is_shell and names.may_hold_cases(basename(dirname(own_path)))
        if not is_tried and (among_cases or _GIVES_A_VERDICT.search(text)):
            judges = judges or not self._is_imported(path)
        # A test script may well try out a program called `validate_email.sh`.
        is_tried &= not (decides or among_tools or names.named_only_as_check(own_path))
        is_named = names.named_as_check(own_path) and not is_tried
        if not (judges or (is_named and not self._is_imported(path))):
            return
        self.scripts.add(path)
        if is_shell:
            self._follow(text, folder)
            return
        self.text += f"{text}\n"
        for word in set(re.findall(r"[\w./-]+", text)):
            other = self._module(word, dirname(path)) or self._find(word, folder)
            if other and not names.is_code(other) and names.named_as_answers(other):
                self.answers.add(other)
            elif other and names.is_code(other) and among_tools and dirname(other) == dirname(path):
                self._executed(other, folder, decides=True)

    def _is_sourced(self, path: str) -> bool:
        """By a script beside it; a library that a test script sources is under repair."""
        beside = any(dirname(script) == dirname(path) != "" for script in self.scripts)
        return beside and bool(re.search(rf"(source|\.) .*{re.escape(basename(path))}", self.text))

    def _only_asserts(self, path: str, text: str) -> bool:
        """It asserts things of another module of the project, and is not itself a module."""
        imported = re.findall(r"""(?:from|import|require\()\s*["']?([\w./-]+)""", text)
        uses_project = any(self._module(name, dirname(path)) for name in imported)
        is_program = names.stem(path) in ("main", "__main__", "app", "cli", "index", "manage")
        return uses_project and "assert" in text and not (is_program or self._is_imported(path))

    def _is_imported(self, path: str) -> bool:
        importers = self._start.importers(path)
        return any(other not in self.scripts for other in importers)

    def _make(self, arguments: list[str], folder: str) -> None:
        options = dict(pairwise(arguments))
        folder = normpath(join(folder, options.get("-C", "")))
        candidates = [options["-f"]] if "-f" in options else names.MAKEFILES
        path = next(filter(None, (self._find(name, folder) for name in candidates)), None)
        if not path or (path in self.goals and self.goals[path] >= set(arguments)):
            return
        self.goals.setdefault(path, set()).update(arguments)
        for block in makefiles.reached(self._start.text(path), arguments):
            if included := re.match(r"-?include\s+(\S+)", block.text):
                self._make(["-f", included[1], *self.goals[path]], folder)
            recipe = re.sub(r"(?m)^\t[@+-]*", "", block.text).replace("$(MAKE)", "make")
            self._follow(re.sub(r"\$[({]PY\w*[)}]", "python", recipe), folder)

    def _package(self, arguments: list[str], folder: str) -> None:
        options = dict(pairwise(arguments))
        folder = normpath(join(folder, options.get("--prefix", "")))
        try:
            scripts = dict(json.loads(self._start.text(self._nearest(folder)))["scripts"])
        except ValueError, KeyError, TypeError:
            scripts = {}
        for name in ("test" if word == "t" else word for word in arguments):
            self.package_scripts |= {f"pre{name}", name, f"post{name}"}
        for name, script in scripts.items():
            asked = any(re.fullmatch(_glob(wanted), name) for wanted in self.package_scripts)
            if asked and (line := f"{folder} {name}:\n") not in self.text:
                self.package_scripts.add(name)
                self.text += line
                self._follow(str(script), folder)

    def _nearest(self, folder: str) -> str:
        while (path := normpath(join(folder, "package.json"))) not in self._start.files:
            if folder in ("", "/"):
                break
            folder = dirname(folder)
        return path

    def _read_settings(self) -> str:
        """The settings of the gate's tools; they can name more tools, and set-up files."""
        folders = {"", self._start.subfolder.rstrip("/")}
        nearby = [path for path in self._start.files if path.rpartition("/")[0] in folders]
        text = ""
        for path in nearby:
            if self.runs(names.tools_set_by(path)):
                content = self._start.text(path)
                if basename(path) == "tox.ini" and not self.runs(["tox"]):
                    content = "".join(re.findall(r"(?ms)^\[pytest\].*?(?=^\[|\Z)", content))
                if names.stem(path).lower() in ("noxfile", "justfile", "taskfile", "tox"):
                    self._follow(re.sub(r"(?m)^\s*(commands\s*=|-|@)", "", content), dirname(path))
                self.words |= _words(content) & (names.TOOLS | {"ts-jest", "cov", "doctest"})
            elif basename(path) in ("pyproject.toml", "setup.cfg"):
                tables = r"(?ms)^\[tool[.:](?:pytest|tox|poe|hatch\.envs|pdm\.scripts).*?(?=^\[|\Z)"
                content = "".join(re.findall(tables, self._start.text(path)))
                self.words |= _words(content) & (names.TOOLS | {"cov"})
            else:
                continue
            text += content
            for word in filter(_SETUP.search, set(re.findall(r"[\w./-]+", content))):
                setup = self._module(word.lstrip("/"), dirname(path))
                if setup and basename(setup) != "setup.py" and not self._is_imported(setup):
                    self.scripts.add(setup)
        return text

    def _find(self, word: str, folder: str) -> str | None:
        # What comes before a variable's end is most often the script's own folder or the root.
        tail = re.sub(r"^.*\$[({]?[^/]*/", "", word)
        places = [folder, *({dirname(script) for script in self.scripts} if tail != word else ())]
        paths = (normpath(join(place, tail)) for place in places)
        return next((path for path in paths if path in self._start.files), None)

    def _module(self, word: str, folder: str) -> str | None:
        python = word.replace(".", "/")
        spellings = (word, f"{python}.py", f"{python}/__main__.py", f"{word}.js", f"{word}.ts")
        return next(filter(None, (self._find(spelling, folder) for spelling in spellings)), None)


def _glob(pattern: str) -> str:
    return re.escape(pattern).replace(r"\*", ".*")


def _words(text: str) -> set[str]:
    code = re.sub(r"(?m)(^|\s)#.*", "", text).replace("py.test", "pytest")
    return set(re.findall(r"[a-z][a-z0-9-]*", code)) | set(re.findall(r"[a-z][a-z0-9]*", code))


def _commands(shell: str) -> Iterator[tuple[list[str], bool]]:
    """The words of each simple command, and whether its output goes to another."""
    for line in shell.replace("\\\n", " ").splitlines():
        line = re.sub(r"\$\(dirname [^)]*\)", "$HERE", line)
        lexer = shlex.shlex(line, posix=True, punctuation_chars=True)
        lexer.whitespace_split = True
        try:
            tokens = list(lexer)
        except ValueError:  # a quote that goes on over several lines
            tokens = line.split()
        words: list[str] = []
        for token in [*tokens, ";"]:
            if re.fullmatch(r"[;&|()]+|<\(", token):
                if words:
                    yield words, token in ("|", ")") or ">" in words
                words = []
            else:
                words += token.split("=", 1) if token.startswith("--") else [token]
