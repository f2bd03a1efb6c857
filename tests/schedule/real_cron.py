"""The printed line under a real cron daemon. It takes up to two minutes, and needs root on Linux:

    pytest tests/schedule/real_cron.py

The daemon gets its own mount namespace, so it sees no crontab of this machine and changes none.
"""

import subprocess

from tests.schedule.test_schedule import AGENT, ODD_NAME, ODD_TASK, printed
from tests.support.hosting import Hosting
from tests.support.project import wait_for

DAEMON = """
for folder in /var/spool/cron/crontabs /etc/cron.d /run; do mount -t tmpfs none $folder; done
mount --bind /dev/null /etc/crontab
crontab "$0"
exec cron -f
"""


def test_cron_repairs_a_remote_branch_and_is_then_silent(make_project):
    project = make_project({"bugs": "0\n", "untilgreen.toml": "gate = 'grep -qx 0 bugs'"}, ODD_NAME)
    host, before = Hosting(project), project.state()
    host.colleague_pushes("main", {"bugs": "1\n"})
    options = ("--every=1m", "--start-from=origin/main", "--pr", *AGENT)
    line = printed(project, *options, "--", ODD_TASK)
    # In place of mail, the job's output and exit code go to a file.
    log, table = project.outside / "log", project.outside / "crontab"
    project.program("logging-sh", f'/bin/sh "$@" >> {log} 2>&1; echo "exit $?" >> {log}')
    table.write_text(f"SHELL={project.bin}/logging-sh\n{line}")
    daemon = subprocess.Popen(["unshare", "--mount", "sh", "-ec", DAEMON, table])
    try:
        wait_for(
            lambda: daemon.poll() or (log.exists() and log.read_text().count("exit ") > 1), 180
        )
    finally:
        daemon.terminate()
        daemon.wait()
    assert log.read_text().endswith(f"{host.pulls[0]['url']}\nexit 0\nexit 11\n")
    assert project.json("show")["task"] == ODD_TASK
    assert project.state() == before
