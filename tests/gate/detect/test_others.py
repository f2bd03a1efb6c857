import json

import pytest

from tests.support.folders import Folder, needs

PYTEST = "def test_a(): assert False\n"
NODE_TEST = "require('node:test')('a', () => { throw new Error('no') })\n"


def package(test=None, **fields):
    return json.dumps({"scripts": {"test": test} if test else {}, **fields})


def commands(tmp_path, files, subfolder="", programs=()):
    tools = [f".bin/{name}" for name in ("node", "npm", "pnpm", "yarn", "bun", "go", "cargo")]
    project = Folder(tmp_path, files).with_programs(*tools, ".bin/mvn", ".bin/make", *programs)
    return project.commands(subfolder, {"PATH": f"{tmp_path}/.bin"})


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"README.md": ""}, None),
        ({"package.json": package('echo "Error: no test specified" && exit 1')}, None),
        ({"package.json": package("echo testing && mocha")}, ["npm test"]),
        ({"package.json": package("jest"), "pnpm-lock.yaml": ""}, ["pnpm test"]),
        ({"package.json": package("jest", packageManager="yarn@4.1.0")}, ["yarn test"]),
        ({"package.json": package("jest"), "bun.lock": ""}, ["bun run test"]),
        ({"package.json": package(), "bun.lock": "", "a.test.ts": ""}, ["bun test"]),
        ({"package.json": package("vitest")}, ["CI=true npm test"]),
        ({"package.json": package("jest --watchAll=false")}, ["npm test"]),
        (
            {"package.json": package("ng test")},
            ['export PATH="$PWD"/node_modules/.bin:"$PATH" && ng test --watch=false'],
        ),
        ({"package.json": package("react-scripts test")}, ["CI=true npm test"]),
        (
            {"package.json": '{"scripts": {"test": "jest --watch", "test:ci": "jest"}}'},
            ["npm run test:ci"],
        ),
        (
            {
                "package.json": package(workspaces=["packages/*"]),
                "yarn.lock": "",
                "packages/a/package.json": package("jest"),
                "packages/b/package.json": package(),
            },
            ["cd packages/a && yarn test"],
        ),
        ({"go.mod": "", "a/a_test.go": ""}, ["go test -v ./..."]),
        ({"go.mod": "", "main.go": ""}, None),
        ({"go.work": "", "a/go.mod": "", "a/a_test.go": ""}, ["cd a && go test -v ./..."]),
        ({"Cargo.toml": "[package]"}, ["cargo test --no-fail-fast"]),
        (
            {"Cargo.toml": "[workspace]", "a/Cargo.toml": "[package]"},
            ["cargo test --workspace --no-fail-fast"],
        ),
        ({"pom.xml": "<project/>"}, ["mvn -B test"]),
        ({"pom.xml": "<modules>", "mvnw": ""}, ["sh ./mvnw -B test --fail-at-end"]),
        ({"Makefile": "all:\n\tcc a.c\ntest := 1\n"}, None),
        ({"Makefile": ".PHONY: check\ncheck: all\n\t./a.out\n"}, ["make check"]),
        (
            {"Cargo.toml": "[package]", "Makefile": "test:\n\tcargo test\n"},
            ["cargo test --no-fail-fast"],
        ),
        (
            {"Cargo.toml": "[package]", "Makefile": "test:\n\tdocker run x cargo test\n"},
            ["cargo test --no-fail-fast"],
        ),
        ({"Cargo.toml": "[package]", "Makefile": "test: data\n\tcargo test\n"}, ["make test"]),
        (
            {"go.mod": "", "a_test.go": "", "web/package.json": package("jest")},
            ["go test -v ./...", "cd web && npm test"],
        ),
        (
            {
                "go.mod": "",
                "a_test.go": "",
                "web/package.json": package("jest", devDependencies={"jest": "*"}),
                "examples/package.json": package("jest"),
            },
            ["go test -v ./..."],
        ),
    ],
)
def test_the_gate_of_each_kind_of_project(tmp_path, files, expected):
    assert commands(tmp_path, files) == expected


def test_a_workspace_member_uses_the_manager_of_the_root(tmp_path):
    files = {"pnpm-lock.yaml": "", "a/package.json": package("jest"), "a/src/x.js": ""}
    assert commands(tmp_path, files, "a") == ["pnpm test"]
    assert commands(tmp_path, files, "a/src") == ["cd .. && pnpm test"]


def test_only_installed_checks_that_rewrite_nothing_join_the_full_gate(tmp_path):
    scripts = {"test": "jest", "lint": "eslint --fix .", "typecheck": "tsc", "type-check": "flow"}
    programs = ["node_modules/.bin/eslint", "node_modules/.bin/tsc"]
    found = commands(tmp_path, {"package.json": json.dumps({"scripts": scripts})}, "", programs)
    assert found == ["npm test", "npm run typecheck"]


def test_a_tool_outside_the_path_is_found_in_its_usual_home(tmp_path):
    project = Folder(tmp_path, {"Cargo.toml": "[package]"}).with_programs(".cargo/bin/cargo")
    env = {"PATH": "/nonexistent", "HOME": str(tmp_path)}
    [line] = project.commands(env=env)
    assert project.run(line, env=env)[0] == 0


def test_verify_scripts_come_first_and_need_not_be_executable(tmp_path):
    files = {
        "scripts/verify-fast.sh": "#!/usr/bin/env bash\n[[ 1 ]] && exit 7\n",
        "scripts/verify.sh": "exit 8\n",
        "test_a.py": PYTEST,
    }
    project = Folder(tmp_path, files)
    found = project.detect()
    assert [project.run(stage.run)[0] for stage in found.gate] == [7]
    assert [project.run(stage.run)[0] for stage in found.full_gate] == [8]


@needs("make")
def test_make_gets_the_virtualenv(tmp_path):
    files = {"Makefile": "test:\n\tpython -c 'import sys; print(sys.prefix)' > prefix\n"}
    Folder(tmp_path, files).with_venv(dev_tools=False).run_detected()
    assert (tmp_path / "prefix").read_text().strip() == str(tmp_path / ".venv")


@needs("npm")
def test_a_script_that_watches_is_run_once(tmp_path):
    files = {"package.json": package("node --test --watch"), "a.test.js": NODE_TEST}
    project = Folder(tmp_path, files)
    [line] = project.commands()
    assert project.run(line)[0] == 1


@needs("npm")
def test_each_part_of_a_mixed_project_runs_in_its_own_folder(tmp_path):
    files = {
        "api/pyproject.toml": "",
        "api/test_a.py": PYTEST,
        "web app/package.json": package("node --test"),
        "web app/a.test.js": NODE_TEST,
    }
    assert Folder(tmp_path, files).run_detected() == [(1, 0), (1, 0)]
