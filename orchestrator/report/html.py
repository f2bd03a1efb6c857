"""Self-contained HTML pages. A template extends `page.html` and draws on `parts.html`."""

import time
from collections.abc import Iterator
from functools import cache
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from orchestrator.report import facts
from orchestrator.report.charts import charts_of
from orchestrator.report.story import Story
from orchestrator.text import one_line, printable
from orchestrator.units import counted, dollars, duration


def render(template: str, **values: Any) -> str:
    """`template` is a file in this package's `templates` folder."""
    return printable(_environment().get_template(template).render(values))


def stream(template: str, **values: Any) -> Iterator[str]:
    """The same in pieces, for a page too large to hold."""
    return map(printable, _environment().get_template(template).generate(values))


def run_page(story: Story) -> str:
    return render("run.html", story=story, run=story.run)


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("orchestrator.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals |= {"facts": facts, "charts_of": charts_of}
    environment.filters |= {"counted": counted, "dollars": dollars, "duration": duration}
    environment.filters |= {"one_line": one_line, "prose": _prose, "moment": _moment}
    environment.filters["printable"] = printable
    return environment


def _prose(text: str) -> Markup:
    """A sentence in which `this` is code."""
    parts = facts.split_code(text)
    return Markup().join(
        Markup("<code>%s</code>") % part if index % 2 else escape(part)
        for index, part in enumerate(parts)
    )


def _moment(seconds: float) -> str:
    return time.strftime("%a %Y-%m-%d %H:%M %Z", time.localtime(seconds))
