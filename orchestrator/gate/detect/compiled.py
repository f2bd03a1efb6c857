"""Go, Rust and Maven: each has one way to run its tests."""

import os

from orchestrator.gate.detect.site import Detected, Site
from orchestrator.settings import Stage


def find_go(site: Site) -> Detected | None:
    if not site.nearest("go.mod") or not any(f.name.endswith("_test.go") for f in site.files):
        return None
    # Only -v names the tests that passed or were skipped, which the roll call needs.
    return _tested_by(site, "a Go module", "go", "test -v ./...")


def find_rust(site: Site) -> Detected | None:
    manifest = site.table("Cargo.toml")
    if not manifest:
        return None
    # Cargo stops at the first red binary, and a count of that one alone would hide progress.
    if "workspace" in manifest:
        return _tested_by(site, "a Cargo workspace", "cargo", "test --workspace --no-fail-fast")
    return _tested_by(site, "a Rust crate", "cargo", "test --no-fail-fast")


def find_maven(site: Site) -> Detected | None:
    if not site.has("pom.xml"):
        return None
    arguments = "-B test --fail-at-end" if "<modules>" in site.text("pom.xml") else "-B test"
    if wrapper := site.nearest("mvnw"):
        start = "./mvnw" if wrapper.parent == site.folder else site.word(wrapper)
        start = start if os.access(wrapper, os.X_OK) else f"sh {start}"
        stage = Stage(name="mvn test", run=f"{start} {arguments}")
        return Detected("a Maven project with a wrapper", [stage])
    return _tested_by(site, "a Maven project", "mvn", arguments)


def _tested_by(site: Site, why: str, tool: str, arguments: str) -> Detected:
    installed = site.tool(tool)
    stage = Stage(name=f"{tool} test", run=f"{installed or tool} {arguments}")
    return Detected(why, [stage], ready=bool(installed))
