"""A section's throwaway folder, with its own HOME and an environment built from nothing."""

import shutil
from pathlib import Path

from . import programs
from .command import Command

TARGET_SETS = {
    "Claude": ("claude",),
    "six targets": ("claude", "codex", "gemini", "copilot", "cursor", "opencode"),
}


class Scratch:
    def __init__(self, root: Path, with_peers: bool = True) -> None:
        self.root = root
        self.with_peers = with_peers
        self.home = root / "home"
        self.bin = root / "bin"
        self.env = {
            "HOME": str(self.home),
            "PATH": f"{self.bin}:{programs.SYSTEM_PATH}",
            "LANG": "C.UTF-8",
            "GIT_CONFIG_NOSYSTEM": "1",
        }
        write(self.home / ".gitconfig", "[user]\nname = Bench\nemail = bench@example.com\n")
        self.bin.mkdir()
        (self.bin / "orchex").symlink_to(programs.orchex())

    def project(self, name: str) -> Path:
        """An empty git repository, in place of any earlier one of that name."""
        folder = self.root / name
        if folder.exists():
            shutil.rmtree(folder)
        folder.mkdir(parents=True)
        self.git(folder, "init", "--quiet", "--template=", "--initial-branch=main")
        return folder

    def builtin_project(self, targets: str = "Claude") -> Path:
        """After `setup all` for one of `TARGET_SETS`."""
        write(self.bin / "uvx", "#!/bin/sh\n").chmod(0o755)  # Or cocoindex would warn at each start of a session.
        project = self.project(targets.replace(" ", "-"))
        self.orchex(project, "setup", "all", *(f"--target={name}" for name in TARGET_SETS[targets])).run()
        return project

    def git(self, cwd: Path, *args: str) -> None:
        Command([programs.system_program("git"), *args], cwd, self.env).run()

    def commit(self, repository: Path) -> None:
        self.git(repository, "add", "--all")
        self.git(repository, "-c", "gc.auto=0", "commit", "--quiet", "--message=Save")

    def orchex(self, cwd: Path, *args: str | Path, exit_codes: tuple[int, ...] = (0,)) -> Command:
        return Command([programs.orchex(), *args], cwd, self.env, exit_codes=exit_codes)

    def peer(self, name: str, cwd: Path, *args: str | Path, exit_codes: tuple[int, ...] = (0,)) -> Command:
        home = self.root / f"home-{name}"
        home.mkdir(exist_ok=True)
        # rulesync needs the pinned Node. The variable stops APM from asking GitHub for a newer release.
        env = self.env | {"HOME": str(home), "PATH": f"{programs.TOOLS_BIN}:{self.env['PATH']}", "APM_E2E_TESTS": "1"}
        return Command([programs.peer(name), *args], cwd, env, exit_codes=exit_codes)


def write(file: Path, text: str) -> Path:
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(text, "utf-8")
    return file


def append(file: Path, text: str) -> None:
    write(file, file.read_text("utf-8") + text)
