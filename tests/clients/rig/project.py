"""A scratch git repository, and the throwaway HOME that goes with it."""

import json
import subprocess
from pathlib import Path

from .paths import SYSTEM_PATH
from .script import Json


class Project:
    def __init__(self, root: Path, home: Path) -> None:
        self.root = root
        self.home = home
        self._bin = home / "bin"
        self.env = {
            "HOME": str(home),
            "PATH": f"{self._bin}:{SYSTEM_PATH}",
            "TMPDIR": str(home / "tmp"),
            "LANG": "C.UTF-8",
            "GIT_CONFIG_NOSYSTEM": "1",
        }
        """The whole environment of everything that runs in the project. A test may add to it."""
        for folder in (root, self._bin, home / "tmp"):
            folder.mkdir(parents=True, exist_ok=True)
        (home / ".gitconfig").write_text("[user]\nname = Test\nemail = test@example.com\n")
        self.git("init", "--quiet", "--initial-branch=main")

    def write(self, path: str | Path, content: str | Json) -> Path:
        """Writes text, or a dict as JSON, creating folders. A relative path starts at the project's root."""
        file = self.root / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(content if isinstance(content, str) else json.dumps(content, indent=2) + "\n", "utf-8")
        return file

    def read(self, path: str | Path) -> str:
        return (self.root / path).read_text("utf-8")

    def git(self, *args: str) -> str:
        return subprocess.check_output(["git", *args], cwd=self.root, env=self.env, text=True)

    def put_on_path(self, name: str, program: Path) -> None:
        link = self._bin / name
        link.unlink(missing_ok=True)
        link.symlink_to(program)

    def take_off_path(self, name: str) -> None:
        (self._bin / name).unlink()
