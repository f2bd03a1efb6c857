"""What a path's name says about its part in a check. Needs no repository."""

import re
from fnmatch import fnmatchcase
from posixpath import basename, splitext


def set_of(words: str) -> frozenset[str]:
    return frozenset(words.split())


SCRIPT_SUFFIXES = (".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts")
CODE_SUFFIXES = (
    *SCRIPT_SUFFIXES,
    *(".py", ".pyi", ".pyx", ".rs", ".go", ".rb", ".php", ".java", ".kt", ".scala", ".cs"),
    *(".c", ".h", ".cc", ".cpp", ".hpp", ".swift", ".ex", ".exs", ".dart", ".lua", ".pl", ".pm"),
    *(".sh", ".bash", ".bats", ".vue", ".svelte", ".zig", ".hs", ".ml", ".clj", ".jl", ".R"),
)
MAKEFILES = ("GNUmakefile", "makefile", "Makefile")  # in the order that make tries them

_TEST_FILE = re.compile(
    r"(test_.*|.*_tests?|tests?|conftest)\.(py|rs|c|cc|cpp|sh|lua|rb|exs|dart|zig)"
    r"|.*_test\.go|.*_spec\.(rb|lua)|.*\.(bats|snap|ambr|feature|t)|.*\.(approved|golden)(\.\w+)?"
    r"|(.*[._-](test|spec|test-d|cy|e2e)|tests?|test-.*|setupTests)\.[cm]?[jt]sx?"
    r"|\w*[a-z0-9]Tests?\.(java|kt|scala|cs|php|swift)"
)
_SURELY_TEST_FILE = re.compile(r"conftest\.py|.*_test\.go|.*\.(test|spec)\.\w+|tests?\.rs")
ALWAYS_TEST_FOLDER = re.compile(r"__(tests?|snapshots|mocks|fixtures)__|test[_-]?data")
USUALLY_TEST_FOLDER = re.compile(r"[Tt]ests?")
MAYBE_TEST_FOLDER = re.compile(
    r"specs?|t|e2e|testing|features|integration|(unit)?test(s|suite)|.+[._-][Tt]ests?|tests?[_-].+"
)
_CASES_FOLDER = re.compile(r"checks?|qa|smoke|regress(ions?)?|acceptance|conformance|cases")

_JS_RUNNERS = "jest vitest mocha ava tap jasmine karma playwright cypress react-scripts"
TYPE_SCRIPT = "tsc vue-tsc ts-node ts-jest tsx tsd typescript svelte-check next"
_COVERAGE = "coverage cov pytest-cov"
# Files of nothing but settings, and the words by which a gate names the tools that read them.
_SETTINGS = {
    "pytest.ini .pytest.ini pytest.toml .pytest.toml": "pytest",
    "tox.ini": "tox pytest flake8 pycodestyle isort coverage",
    "tox.toml": "tox",
    "noxfile.py": "nox",
    "ruff.toml .ruff.toml": "ruff",
    "mypy.ini .mypy.ini": "mypy",
    "pyrightconfig.json": "pyright basedpyright",
    "ty.toml": "ty",
    ".flake8": "flake8",
    ".pylintrc pylintrc pylintrc.toml": "pylint",
    ".isort.cfg": "isort",
    ".bandit": "bandit",
    ".coveragerc": _COVERAGE,
    ".pre-commit-config.y*ml": "pre-commit prek",
    "jest.config.* jest.setup.* jest-setup.*": "jest react-scripts",
    "babel.config.* .babelrc* .swcrc": "jest mocha ava",
    "vitest.config.* vitest.workspace.* vitest.setup.* vite.config.*": "vitest",
    ".mocharc* mocha.opts": "mocha",
    "ava.config.* .taprc karma.conf.* playwright.config.* cypress.config.*": _JS_RUNNERS,
    ".nycrc* nyc.config.* .c8rc*": "nyc c8",
    "tsconfig*.json jsconfig.json": TYPE_SCRIPT,
    "eslint.config.* .eslintrc* .eslintignore": "eslint xo standard next",
    ".prettierrc* prettier.config.* .prettierignore .editorconfig": "prettier",
    "biome.json*": "biome",
    ".oxlintrc.json": "oxlint",
    ".npmrc .yarnrc* .pnpmfile.cjs pnpm-workspace.yaml": "npm npx pnpm yarn",
    "bunfig.toml": "bun",
    "deno.json*": "deno",
    "clippy.toml .clippy.toml": "clippy",
    "rustfmt.toml .rustfmt.toml": "rustfmt fmt",
    ".cargo/config .cargo/config.toml rust-toolchain rust-toolchain.toml": "cargo",
    "nextest.toml": "nextest",
    "go.work": "go",
    ".golangci.*": "golangci-lint",
    "staticcheck.conf": "staticcheck",
    ".rspec": "rspec",
    ".rubocop*.yml": "rubocop",
    "phpunit.xml* phpunit.dist.xml": "phpunit pest",
    "phpstan*.neon*": "phpstan",
    ".shellcheckrc": "shellcheck",
    ".clang-tidy": "clang-tidy",
    "maven.config": "mvn mvnw",
    "justfile Justfile .justfile": "just",
    "Taskfile.y*ml": "task",
    "Rakefile": "rake",
    ".ignore": "ruff",
}
_SETTINGS_FILE = re.compile(
    "|".join(
        re.escape(basename(glob)).replace(r"\*", ".*") for row in _SETTINGS for glob in row.split()
    )
)
PYTHON_TOOLS = set_of(
    "pytest _pytest pluggy unittest doctest nose2 tox nox coverage pytest_cov xdist hypothesis"
    " ruff mypy flake8 pyflakes pycodestyle pylint black isort pyright bandit"
)
CHECKERS = set_of(
    "ruff mypy flake8 pyflakes pycodestyle pylint black isort pyright basedpyright ty bandit lint"
    " eslint prettier biome oxlint xo standard tsc vue-tsc typecheck clippy fmt rustfmt gofmt"
    " gofumpt goimports vet staticcheck golangci-lint pre-commit shellcheck rubocop"
)
TOOLS = PYTHON_TOOLS | CHECKERS | {*_JS_RUNNERS.split(), "rspec", "phpunit", "bats"}

_CHECK_WORDS = set_of(
    "check checks verify test tests runtests runtest lint ci gate validate grade grader qa smoke"
    " spec specs selftest e2e typecheck presubmit regress regression acceptance conformance"
)
_ANSWER_WORDS = set_of(
    "expected expect golden goldens gold snapshot snapshots baseline baselines approved answers"
    " fixture fixtures cases testcases vectors want wanted reference oracle"
)


def words_of(text: str) -> set[str]:
    return set(re.findall(r"[a-z]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text).lower()))


def stem(path: str) -> str:
    return splitext(basename(path))[0]


def is_code(path: str) -> bool:
    return path.endswith(CODE_SUFFIXES)


def named_as_test(path: str) -> bool:
    return bool(_TEST_FILE.fullmatch(path.rpartition("/")[2]))


def surely_named_as_test(path: str) -> bool:
    """No module of a product has such a name, whereas one may be called `test_runner.py`."""
    return bool(_SURELY_TEST_FILE.fullmatch(basename(path))) or not is_code(path)


def named_as_check(path: str) -> bool:
    return not _CHECK_WORDS.isdisjoint(words_of(path))


def named_only_as_check(path: str) -> bool:
    return words_of(stem(path)) <= _CHECK_WORDS | {"run", "all", "unit"}


def may_hold_cases(folder: str) -> bool:
    return bool(MAYBE_TEST_FOLDER.fullmatch(folder) or _CASES_FOLDER.fullmatch(folder))


def named_as_answers(path: str) -> bool:
    return not _ANSWER_WORDS.isdisjoint(words_of(path))


def tools_set_by(path: str) -> set[str]:
    """The tools whose settings this file is; empty for any other file."""
    if not _SETTINGS_FILE.fullmatch(path.rpartition("/")[2]):
        return set()
    return {
        tool
        for globs, tools in _SETTINGS.items()
        if any(fnmatchcase(f"/{path}", f"*/{glob}") for glob in globs.split())
        for tool in tools.split()
    }
