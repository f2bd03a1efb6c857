"""The folder around a private copy. Tools look there for settings and packages too."""

from pathlib import Path

from orchestrator.workspace.files import remove_tree
from orchestrator.workspace.repoint import startup_folder


class Surroundings:
    def __init__(self, root: Path) -> None:
        self._folder, self._startup = root.parent, startup_folder(root)
        self._startup_files = self._read_startup()
        self.accept()

    def accept(self) -> None:
        self._entries = set(self._folder.iterdir())

    def put_back(self) -> list[str]:
        """Return what had changed, as paths from the copy."""
        changed = sorted(set(self._folder.iterdir()) - self._entries)
        for path in changed:
            remove_tree(path)
        if self._read_startup() != self._startup_files:
            remove_tree(self._startup)
            self._startup.mkdir()
            for path, content in self._startup_files.items():
                path.write_bytes(content)
            changed.append(self._startup)
        return [f"../{path.name}" for path in changed]

    def _read_startup(self) -> dict[Path, bytes]:
        remove_tree(self._startup / "__pycache__")
        return {
            path: path.read_bytes() if path.is_file() else b"" for path in self._startup.glob("*")
        }
