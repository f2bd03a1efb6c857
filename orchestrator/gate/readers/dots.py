"""A quiet runner that died among its progress marks, as on `os._exit(0)`."""

from orchestrator.gate.readers.base import Reader, on


class Dots(Reader):
    tool = "dots"

    @on(r"[.FEsxX]++(?:\n\0\n\Z|Fatal Python error)")
    def unfinished_line(self) -> None:
        echoed = self.preceding(r"\Z").strip()  # make and npm print the command first
        if not echoed or "test" in echoed:
            self.run.doubtful = True
            self.end_crashed_run()
