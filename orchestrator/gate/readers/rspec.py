"""RSpec."""

import re

from orchestrator.gate.readers.base import Reader, on
from orchestrator.gate.readers.excerpts import message_in, numbers


class Rspec(Reader):
    tool = "rspec"

    def reset(self) -> None:
        self.section = ""

    @on(r"(Pending): \(Failures listed|(Failures):$")
    def section_title(self, pending: str, failures: str) -> None:
        self.section = pending or failures

    @on(r"  \d+\) (.+)", opens=False)
    def report(self, name: str) -> None:
        if self.section == "Pending":
            self.run.skipped_names.keep(name)
        elif self.section:
            name = name.removesuffix(" FIXED")  # a pending example that passed
            text = self.following(r"  \d+\) |Finished in")
            self.fail(name, text, message_in(re.sub(r"^ *Failure/Error: .*\n\n", "", text)))

    @on(r"An error occurred (?:while loading (\S+?)\.$|in an? (.*) hook)")
    def outside_examples(self, file: str, hook: str) -> None:
        self.fail_to_load(file or hook, self.following("Finished in|An error|No examples"))

    @on(r"Finished in .*\n(\d+ examples?, \d+ failures?.*)")
    def summary(self, totals: str) -> None:
        counts = numbers(totals)
        passed = counts["example"] - counts["failure"] - counts["pending"]
        self.run.count(counts["failure"], passed, counts["pending"])
        self.run.unloaded = counts["error"]
        self.end_run()
