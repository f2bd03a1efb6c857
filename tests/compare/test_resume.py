import json
import signal

import pytest

from tests.support.comparing import FIX, agents, calls, hang, hanging, wait_until_gone
from tests.support.project import wait_for


@pytest.mark.parametrize(
    ("stop", "again"), [(signal.SIGINT, ["--resume"]), (signal.SIGKILL, ["--trials", 2])]
)
def test_a_stopped_comparison_goes_on_without_repeating_a_finished_trial(shop, stop, again):
    shop.write({"notes.txt": "uncommitted\n"})
    second_call = f"[ $(wc -l < {shop.outside}/calls) = 2 ]"
    agents(shop, slow=f"if {second_call}; then {hang(shop)}; fi; {FIX}")
    first = shop.start("compare", "--json", "--trials", 2)
    pid = hanging(shop)
    assert shop.untilgreen("compare", "--resume").returncode == 75
    first.send_signal(stop)
    wait_until_gone(pid)
    printed = first.communicate(timeout=60)[0]
    if stop == signal.SIGINT:
        partial = json.loads(printed)
        assert (first.returncode, partial["not_run"], partial["winner"]) == (130, 1, None)
    wait_for(lambda: not list((shop.home / ".cache/untilgreen").iterdir()))

    done = shop.untilgreen("compare", "--json", *again)
    (slow,) = json.loads(done.stdout)["agents"]
    assert (slow["trials"], slow["green"], len(calls(shop))) == (2, 2, 3)
    assert "1 trial that gave no result will be paid for again" in done.stderr
