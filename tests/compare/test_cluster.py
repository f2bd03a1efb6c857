"""A real scheduler and two workers, on loopback."""

import json
import subprocess

import pytest

from tests.support.comparing import (
    FIX,
    agents,
    by_name,
    calls,
    hang,
    hanging,
    lines_of,
    paid_agent,
    wait_until_gone,
)
from tests.support.project import BIN, wait_for

LOOPBACK = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")


class Cluster:
    def __init__(self, project):
        self._project, self.processes = project, {}

    def start(self):
        self._start("scheduler", "scheduler", "--port", 0)
        self.address = wait_for(lambda: self._logged("scheduler", "Scheduler at:")).split()[-1]
        for name in ("one", "two"):
            self._start(name, "worker", self.address, "--no-nanny", "--nthreads", 1)
        for name in ("one", "two"):
            wait_for(lambda name=name: self._logged(name, "Registered to:"))

    def _start(self, name, *args):
        home = self._project.outside / f"{name}-home"
        home.mkdir()
        own = {"HOME": str(home), "TMPDIR": str(home), "WORKER": name}
        with (home / "log").open("w") as log:
            self.processes[name] = subprocess.Popen(
                [BIN / "dask", *map(str, args), *LOOPBACK],
                env=self._project.env | own,
                cwd=home,
                stdout=log,
                stderr=log,
            )

    def _logged(self, name, words):
        lines = lines_of(self._project.outside / f"{name}-home/log")
        return next((line for line in lines if words in line), None)


@pytest.fixture
def cluster(shop):
    started = Cluster(shop)
    try:
        started.start()
        yield started
    finally:
        for process in started.processes.values():
            process.kill()
            process.wait()


def test_workers_need_nothing_of_the_clients_disk_or_credentials(shop, cluster):
    shop.commit({".gitignore": ".env\n"})
    shop.write({".env": "API_KEY=from-the-file\n", "notes.txt": "uncommitted\n"})
    # The first call takes the client's files away, and waits for the other worker.
    hide = f"rm -rf {shop.root}/.git/objects {shop.root}/scripts {shop.outside}/paid"
    meet = f"until [ $(wc -l < {shop.outside}/calls) = 2 ]; do sleep 0.05; done"
    look = f'echo "$WORKER $API_KEY" $(cat .env notes.txt) >> {shop.outside}/seen'
    agents(shop, first=f"{hide}; {meet}; {look}; {FIX}", second=f"{meet}; {look}")
    named = ("--agent", "first", "--agent", "second", *paid_agent(shop, "paid", cost=0.25))
    result = shop.json(
        "compare", "--scheduler", cluster.address, "--trials", 1, *named, env={"API_KEY": "client"}
    )
    assert [(one["green"], one["valid_trials"]) for one in result["agents"]] == [
        (1, 1),
        (0, 1),
        (1, 1),
    ]
    assert result["cost_usd"] == 0.25
    assert sorted(lines_of(shop.outside / "seen")) == ["one  uncommitted", "two  uncommitted"]


def test_neither_a_killed_client_nor_a_killed_worker_leaves_an_agent_or_pays_twice(shop, cluster):
    agents(shop, slow=f"echo $WORKER > {shop.outside}/worker; {hang(shop)}", good=FIX)
    args = ("--scheduler", cluster.address, "--trials", 1, "--jobs", 1)
    client = shop.start("compare", "--json", *args)
    pid = hanging(shop)
    client.kill()
    wait_until_gone(pid)
    client.communicate(timeout=60)

    (shop.outside / "hanging").unlink()
    client = shop.start("compare", "--json", "--resume")
    pid = hanging(shop)
    cluster.processes[lines_of(shop.outside / "worker")[0]].kill()
    wait_until_gone(pid)
    result = json.loads(client.communicate(timeout=60)[0])
    assert calls(shop) == ["slow", "slow", "good"]
    assert by_name(result)["slow"]["outcomes"] == {"lost": 1}
    assert (by_name(result)["slow"]["rate"], by_name(result)["good"]["rate"]) == (None, 1)
    assert "worker died" in result["notes"][0]
