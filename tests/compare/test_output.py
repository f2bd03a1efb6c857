import csv
import html
import json
import os
import re
import shutil
import subprocess
import tempfile

import pytest

from tests.support.comparing import FIX, agents, paid_agent

SECRET = "sk-very-secret-value"
# The report runs no script, so a page around it does the clicking.
VISITOR = """\
<iframe src="page.html" width="360" height="700"></iframe><pre></pre>
<script>
onload = async () => {
  const page = frames[0].document, seen = {};
  const click = async (selector) => {
    const moved = new Promise((done) => (frames[0].onhashchange = done));
    page.querySelector(selector).click();
    await moved;
    return [...page.querySelectorAll(".trial")].filter((one) => one.checkVisibility());
  };
  seen.fits = page.documentElement.scrollWidth <= page.documentElement.clientWidth;
  seen.points = ["#intervals", "#cost"].map((id) => page.querySelectorAll(`${id} circle`).length);
  seen.images = page.images.length;
  seen.opened = (await click(".grid td:nth-child(2) a")).map((one) => one.innerText);
  seen.closed = (await click(":target .back")).length;
  document.querySelector("pre").textContent = JSON.stringify(seen);
};
</script>
"""


def visit(folder):
    (folder / "visitor.html").write_text(VISITOR)
    offline = ("--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND")
    options = ("--headless", "--no-sandbox", "--allow-file-access-from-files", *offline)
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home:
        done = subprocess.run(
            ["chromium", *options, "--virtual-time-budget=5000", "--dump-dom", "visitor.html"],
            cwd=folder,
            env={"PATH": os.environ["PATH"], "HOME": home},
            capture_output=True,
            text=True,
            timeout=180,
        )
    return json.loads(html.unescape(re.search("<pre>(.*?)</pre>", done.stdout, re.DOTALL)[1]))


def test_the_table_the_spreadsheet_and_the_page(shop):
    words = "<img src=x> [red] $API_KEY"
    meddle = "echo true > scripts/verify.sh"
    agents(shop, odd=f'{FIX}; echo "{words}" | tee note; {meddle}')
    named = ("--agent", "odd", *paid_agent(shop, "paid", cost=0.25, bugs="2"))
    files = ("--html", "../page.html", "--csv", "../rows.csv")
    done = shop.untilgreen(
        "compare", "=1+1", "--trials", 1, *named, *files, env={"API_KEY": SECRET}
    )
    assert re.search(r"Green +1 of 1 +0 of 1", done.stdout)
    assert re.search(r"Guard stepped in +100% +0%", done.stdout)
    assert "No winner" in done.stdout

    with (shop.outside / "rows.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = [(row["task"], row["green"], row["cost_usd"]) for row in csv.DictReader(file)]
    assert rows == [("'=1+1", "1", ""), ("'=1+1", "0", "0.25")]
    stored = shop.root.glob(".git/untilgreen/comparisons/*/*")
    assert not any(SECRET in path.read_text() for path in (shop.outside / "page.html", *stored))

    if not shutil.which("chromium"):
        pytest.skip("the rest needs Chromium")
    seen = visit(shop.outside)
    (opened,) = seen.pop("opened")
    assert seen == {"fits": True, "points": [2, 1], "images": 0, "closed": 0}
    for text in ("odd on =1+1", "Round 1", "\n+0\n", "+<img src=x> [red] [secret: API_KEY]"):
        assert text in opened
