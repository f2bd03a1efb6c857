"""Finds the gate of a project that has no settings."""

from collections.abc import Callable, Iterator, Mapping
from pathlib import Path

from orchestrator.gate.detect import compiled, node, python, scripts
from orchestrator.gate.detect.site import Detected, Site

__all__ = ["Detected", "detect"]

Finder = Callable[[Site], Detected | None]

_LANGUAGES: dict[Finder, tuple[str, ...]] = {
    python.find: python.MANIFESTS,
    node.find: ("package.json",),
    compiled.find_go: ("go.mod",),
    compiled.find_rust: ("Cargo.toml",),
    compiled.find_maven: ("pom.xml",),
}


def detect(
    folder: Path, root: Path, env: Mapping[str, str], *, portable: bool = False
) -> Detected | None:
    """The gate of `folder`, or else of the nearest folder above it that has one."""
    start = Site.at(folder.resolve(), root.resolve(), env, portable)
    for site in (start, *start.above()):
        if found := scripts.find_verify(site) or _make_or_languages(site):
            return found.seen_from(start, site)
    return None


def _make_or_languages(site: Site) -> Detected | None:
    """A Makefile knows the project's set-up, but a runner called directly is easier to narrow."""
    make = scripts.find_make(site)
    if make and scripts.make_adds_something(site):
        return make
    return _languages(site) or make


def _languages(site: Site) -> Detected | None:
    here = {find: find(site) for find in _LANGUAGES}
    own = [found for found in here.values() if found]
    nested = [found for find in here if not here[find] for found in _nested(site, find)]
    # Beside a project that can be tested, one that was never set up is not the user's concern.
    ready = [found for found in own + nested if found.ready]
    return Detected.joined(ready or own or nested)


def _nested(site: Site, find: Finder) -> Iterator[Detected]:
    claimed: list[Path] = []
    for inner in site.below(_LANGUAGES[find]):
        if not any(map(inner.folder.is_relative_to, claimed)) and (found := find(inner)):
            claimed.append(inner.folder)
            yield found.seen_from(site, inner)
