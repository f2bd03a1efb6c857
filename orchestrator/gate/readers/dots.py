"""A quiet runner that died among its progress marks, as on `os._exit(0)`."""

import re

from orchestrator.gate.readers.base import Reader, on
from orchestrator.gate.readers.reach import BANNER

ECHOED = r"(?:[+>$] |\S+ commands\[\d+\]> )?(?:\w+=\S* )*(?:(?:uv|poetry) run )?\S*python[\d.]* "
WENT_ON = re.compile(r"(?m)^Ran \d|\d (?:passed|failed)|%\]|^=+ warnings summary|^[.FEsxX]+$")


class Dots(Reader):
    tool = "dots"

    @on(r"[.FEsxX]++(?:\n\0\n\Z|Fatal Python error)")
    def unfinished_line(self) -> None:
        if self._may_be_a_runner():
            self._died()

    @on(rf"{ECHOED}-m (?:unittest|pytest)\b[^>\n]*\n[.FEsxX]++[^\n\[]++$")
    def marks_after_the_command(self) -> None:
        if not WENT_ON.search(self.following(r"\Z")):
            self._died()

    @on(r"\.[.FEsxX]*?(?:[A-Z][a-z]{2}|[=*-]{2}|done)")
    def marks_and_the_next_echo(self) -> None:
        if self._may_be_a_runner():
            self.marks_after_the_command()

    def _may_be_a_runner(self) -> bool:
        echoed = self.preceding(r"\Z").strip()  # make and npm print the command first
        return not echoed or "test" in echoed or bool(re.match(BANNER, echoed.rpartition("\n")[2]))

    def _died(self) -> None:
        self.run.doubtful = True
        self.end_crashed_run()
