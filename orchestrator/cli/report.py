"""`untilgreen report`."""

import argparse
import sys
from pathlib import Path

from orchestrator.cli import options
from orchestrator.git import Repo
from orchestrator.record.lock import live_run
from orchestrator.record.store import Store
from orchestrator.report import html, markdown
from orchestrator.report.masks import mask_for
from orchestrator.report.story import story_of
from orchestrator.text import printable, write_user_file

EXAMPLES = """\
examples:
  untilgreen report                      Markdown, on standard output
  untilgreen report --html night.html    one page that needs no other file
  untilgreen report -o night.md"""

_STDOUT = Path("-")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_run_id(parser)
    parser.add_argument(
        "--html", nargs="?", const=_STDOUT, type=Path, metavar="FILE", help="write an HTML page"
    )
    parser.add_argument(
        "-o", "--output", type=Path, metavar="FILE", help="write to FILE; HTML if it ends in .html"
    )


def main(args: argparse.Namespace) -> int:
    repo = Repo.find(Path.cwd())
    store = Store(repo)
    if not args.run and str(args.html) in store.ids():  # `report --html RUN`
        args.run, args.html = str(args.html), _STDOUT
    run, target = store.find(args.run), args.output or args.html or _STDOUT
    story = story_of(repo.git, run, mask_for(repo, run), live=live_run(store) == run.id)
    as_html = args.html or target.suffix.lower() in (".html", ".htm")
    data = (html.run_page(story) if as_html else printable(markdown.report(story))).encode()
    if target == _STDOUT:
        sys.stdout.buffer.write(data)
        return 0
    write_user_file(target, data)
    print(printable(f"Wrote {target}"))
    return 0
