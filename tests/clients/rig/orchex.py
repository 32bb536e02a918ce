"""Runs the orchex binary in a scratch project."""

import subprocess

from .isolation import namespace_prefix
from .paths import ORCHEX_BIN
from .project import Project


class Orchex:
    """Also puts `orchex` on the project's PATH, where the clients' hooks look for it."""

    def __init__(self, project: Project) -> None:
        if not ORCHEX_BIN.is_file():
            raise FileNotFoundError(f"{ORCHEX_BIN} is missing: run `cargo build`, or set ORCHEX_BIN")
        project.put_on_path("orchex", ORCHEX_BIN)
        self._project = project

    def __call__(self, *args: str, stdin: str = "", expect: int = 0) -> subprocess.CompletedProcess[str]:
        """Fails the test unless the exit code is `expect`.

        There is no scripted API here. Run a command that starts a client, such as `delegate`, with `Client.run`.
        """
        done = subprocess.run(
            [*namespace_prefix(), ORCHEX_BIN, *args],
            cwd=self._project.root,
            env=self._project.env,
            input=stdin,
            capture_output=True,
            encoding="utf-8",
            timeout=60,
        )
        assert done.returncode == expect, f"orchex {args} exited {done.returncode}\n{done.stdout}{done.stderr}"
        return done
