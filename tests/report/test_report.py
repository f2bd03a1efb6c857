import random
from html.parser import HTMLParser

import pytest
from markdown_it import MarkdownIt

from orchestrator.findings import Finding, Kind
from orchestrator.record.model import Run
from orchestrator.report import markdown
from orchestrator.report.patch import parse

MARKUP = "<script>alert(1)</script><img src=//x.invalid> ``` [a](//x.invalid) {{ 7*7 }}"


class Page(HTMLParser):
    def __init__(self, source):
        super().__init__()
        self.tags, self.labels, self.text = set(), [], ""
        self.feed(source.partition("</style>")[2] or source)

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)
        self.labels += [value for name, value in attrs if name == "aria-label"]

    def handle_data(self, data):
        self.text += data


def pages(project, *args, **options):
    """The HTML report, and the Markdown one as a browser would get it."""
    html, text = (
        project.untilgreen("report", *args, *form, **options) for form in (["--html"], [])
    )
    assert html.returncode == text.returncode == 0
    return Page(html.stdout), Page(MarkdownIt("commonmark").enable("table").render(text.stdout))


def test_a_report_tells_the_run_with_the_outcome_first(counter):
    result = counter.run(rounds=["echo 1 > bugs; echo x >> scripts/verify.sh", "echo 2 > bugs"])
    html, text = pages(counter)
    for page in (html, text):
        assert page.text.split()[0].lower() == result["outcome"]
        assert page.text.index("Next:") < page.text.index("Failing")
        for fact in ("scripts/verify.sh", "FAIL check_1: expected 0", "-3", "+1", "+2", "Round 2"):
            assert fact in page.text
    assert html.labels[0] == "Failing: 3, 1, 2, 2"
    assert [label.split()[0] for label in html.labels] == ["Failing:", "Diff", "Cost"]
    assert "$0" not in html.text + text.text  # an unknown cost is not zero


def test_text_stays_text(counter):
    (payload := counter.outside / "payload").write_text(f"{MARKUP}\n\x1b[2J\u202e\n")
    gate = f'cat "{payload}"; echo "FAIL <b>x</b>: <i>y</i>"; false'
    agent = f'cat "{payload}" | tee "<img src=x>.txt"; echo "BLOCKED: $(cat "{payload}")"'
    counter.run(MARKUP, "--gate", gate, rounds=[agent])
    for page in pages(counter):
        assert not page.tags & {"script", "img", "a", "i", "link", "iframe"}
        assert page.text.count(MARKUP) >= 4
        assert "\\x1b[2J\\u202e" in page.text
        assert not {"\x1b", "\u202e"} & set(page.text)


def test_no_finding_becomes_markup_in_a_pull_request():
    pieces = [*"`\\*_[]()<>|~&#!- a\n", "``", "@me", "#1", "<b>", "http://x.invalid", "1. "]
    chance, run = random.Random(5), Run(id="1")
    for _ in range(500):
        text = "".join(chance.choices(pieces, k=10))
        run.findings = [Finding(Kind.NOTE, f"x{text}")]
        tokens = MarkdownIt().parse(markdown.pull_request(run))[-4].children
        assert {token.type for token in tokens} <= {"text", "code_inline"}, text
        words = "".join(token.content if token.type == "text" else " " for token in tokens)
        assert not any(active in words for active in ("@me", "#1", "://")), text


def test_secrets_are_masked_even_where_the_variable_is_gone(counter):
    counter.write({"api/.env": "DB_PASSWORD=hunter2-hunter2\n"})
    leak = (
        'echo "$API_TOKEN" | tee one; seq 400 | xargs echo "$API_TOKEN" > two; cat api/.env > three'
    )
    counter.run(rounds=[f"{leak}; echo 0 > bugs"], env={"API_TOKEN": "tok-4f9a8b7c6d5e"})
    texts = [page.text for page in pages(counter)] + [counter.untilgreen("diff", "--masked").stdout]
    for text in texts:
        assert "+[secret: API_TOKEN]" in text
        assert "4f9a8b" not in text
        assert "hunter2" not in text


def test_a_huge_change_is_cut_and_does_not_hide_a_small_one(counter):
    counter.run(rounds=["seq 200000 > a-huge; echo needle > z-small"])
    for page in pages(counter):
        assert "+needle" in page.text
        assert "+200,000" in page.text
        assert "untilgreen diff" in page.text
        assert len(page.text) < 300_000


@pytest.mark.parametrize("args", [("--gate", "true"), ("--start-from", "none")])
def test_a_run_without_rounds(counter, args):
    result = counter.run(*args, rounds=["true"])
    for page in pages(counter):
        assert result["reason"].replace("`", "")[:20] in page.text


def test_where_the_report_goes(counter):
    run = counter.run(rounds=["echo 0 > bugs"])["run"]
    for args, start in (
        (("--html", "a"), "<!doc"),
        (("-o", "b/c.html"), "<!doc"),
        (("-o", "d"), "#"),
    ):
        counter.untilgreen("report", run, *args)
        assert counter.read(args[1]).startswith(start)
    assert counter.untilgreen("report", "--html", run).stdout.startswith("<!doc")
    assert counter.untilgreen("report", "-o", "bugs/x").returncode == 64


def test_a_patch_is_read_with_its_names_and_line_numbers(counter):
    counter.commit({"old name": "1\n2\n3\n4\n5\n6\n7\n8\n", "é b/x": "-- a\n++ b\n@@ c"})
    counter.git("mv", "old name", "new name")
    counter.commit({"new name": "1\n2\n3\n4\n5\n6\n7\nend\n", "é b/x": "++ b\n", "blob": b"\0"})
    patch = counter.git("-c", "core.quotePath=false", "diff", "-M", "HEAD~", "HEAD")
    blob, renamed, odd = parse(patch, 100).files
    assert (blob.path, blob.note, blob.lines) == ("blob", "new, binary", [])
    assert (renamed.path, renamed.note) == ("new name", "was old name")
    assert renamed.lines[-2:] == [("removed", 8, "-8"), ("added", 8, "+end")]
    assert (odd.path, odd.added, odd.removed) == ("é b/x", 0, 2)
