"""Runs as `sitecustomize` in the project's own Python, so it must suit old versions too.

An environment outside the checkout may hold an editable install that points into the checkout.
This points it at the private copy instead.
"""

import os
import sys


def _repoint() -> None:
    here = os.path.dirname(__file__)
    with open(os.path.join(here, "paths"), "rb") as file:
        copy, *checkouts = os.fsdecode(file.read()).split("\0")

    def mapped(path: str) -> str:
        for checkout in checkouts:
            for spelling in (path, os.path.realpath(path) if os.path.isabs(path) else path):
                if (spelling + "/").startswith(checkout + "/"):
                    moved = copy + spelling[len(checkout) :]
                    if os.path.exists(moved) or os.path.exists(moved + ".py"):
                        return moved
        return path

    sys.path[:] = [mapped(path) for path in sys.path if path != here]
    for name, module in list(sys.modules.items()):
        tables = []
        if name.startswith("__editable__"):  # setuptools
            tables.append(getattr(module, "MAPPING", {}))
            for paths in getattr(module, "NAMESPACES", {}).values():
                paths[:] = map(mapped, paths)
        elif name == "editables.redirector":  # hatchling, pdm
            tables.append(module.RedirectingFinder._redirections)
        for table in tables:
            table.update({key: mapped(path) for key, path in table.items()})


def _run_the_hidden_sitecustomize() -> None:
    ours = sys.modules.pop("sitecustomize")
    try:
        __import__("sitecustomize")
    except ImportError:
        sys.modules["sitecustomize"] = ours


if __name__ == "sitecustomize":
    _repoint()
    _run_the_hidden_sitecustomize()
